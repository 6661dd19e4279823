"""Where forecasts miss: by rating gap, band against band, and by group. All rest on the check-up's regression."""

from dataclasses import replace
from functools import partial
from numbers import Real

import numpy as np
import pandas as pd

from ratingkit.days import Day
from ratingkit.engine.run import Run
from ratingkit.errors import InputError
from ratingkit.study.bands import ACTIVITY_BANDS, column_groups, rating_band_starts, require_ages, to_bands
from ratingkit.study.drawings import draw_groups
from ratingkit.study.examination import Reading, most_striking, read_term
from ratingkit.study.games import WARM_UP, Games, Window, recent_games
from ratingkit.study.intervals import MIN_GAMES
from ratingkit.study.quality import NO_FORECASTS
from ratingkit.study.regression import JUNIOR_AGE, Regression
from ratingkit.study.result import Spec, Study, sentences
from ratingkit.study.scales import home_ground
from ratingkit.study.traces import COLOURS, CURRENT, Marker, figure, heatmap, line, points
from ratingkit.study.verdicts import CLEAR_VERDICTS
from ratingkit.study.wording import TOO_FEW, describe_gaps, describe_groups
from ratingkit.text.headings import heading, register_headings
from ratingkit.text.language import Message, format_argument, msg

MAX_BANDS = 100
LAST_GAP_BAND = 16
_AGE_BANDS = (0, JUNIOR_AGE + 1, 26, 41, 61)
_SAME_QUESTION = {"age": "juniors", "activity": "newcomers", "rating": "gaps"}
"""The term that a grouping takes the place of. Beside that term, its groups would show only what it leaves."""
_WHO = {
    "age": msg("Players aged {group}"),
    "activity": msg("Players who have had {group} games"),
    "rating": msg("Players rated {group}"),
}

register_headings(clear=msg("Beyond chance"))


def calibration(
    run: Run, *, step: float = 50,
    list: str | None = None, since: Day | None = None, until: Day | None = None, warm_up: float = WARM_UP,
) -> Study:  # fmt: skip
    """Compare favourites' actual scores with their expected scores, by rating gap.

    Args:
        run: The replay whose forecasts are checked.
        step: The width of each band of gaps, in points.
        list, since, until, warm_up: Which games to look at: see "Which games" in docs/studies.md.

    Returns:
        A `Study` with a row for each band of gaps. Its `surprise` is how many points above their ratings the
        favourites play. Its `estimate` is the check-up's figure for `gaps`.

    >>> import ratingkit as rk
    >>> run = rk.replay(rk.sample("hand"), "elo")
    >>> rk.calibration(run).table.columns.tolist()[:5]
    ['gap_from', 'games', 'expected', 'actual', 'surprise']
    """
    _check_step(step)
    regression = _regression(run, Window(list, since, until, warm_up), "gaps")
    gaps = np.abs(np.subtract(*np.split(regression.sides.rating, 2)))
    table = regression.by_favourite(np.nan_to_num(np.minimum(gaps / step, LAST_GAP_BAND), nan=-1).astype(int))
    table.insert(0, "gap_from", step * table.index)
    reading = read_term(Regression(regression.games, home_ground(run)), "gaps")
    finding = TOO_FEW if np.isnan(reading.estimate.low) else describe_gaps(reading)
    title = msg("Do favourites score what they should?")
    study = Study(title, finding, table.drop(columns="players"), draw=partial(_calibration_chart, step=step))
    return _with_reading(study, reading, regression.games)


def band_grid(
    run: Run, *, step: float = 200,
    list: str | None = None, since: Day | None = None, until: Day | None = None, warm_up: float = WARM_UP,
) -> Study:  # fmt: skip
    """Measure how many points above their ratings the players of each rating band play against each other band.

    Args:
        run: The replay whose forecasts are checked.
        step: The width of each band, in points.
        list, since, until, warm_up: Which games to look at: see "Which games" in docs/studies.md.

    Returns:
        A `Study` with a row for each pair of different bands, each way round. `own` and `against` are the ratings
        at which the two start.

    >>> import ratingkit as rk
    >>> run = rk.replay(rk.sample("hand"), "elo")
    >>> rk.band_grid(run).table.columns.tolist()[:6]
    ['own', 'against', 'games', 'expected', 'actual', 'surprise']
    """
    _check_step(step)
    regression = _regression(run, Window(list, since, until, warm_up), "gaps")
    bands = regression.sides.rating // step
    lowest = np.nanmin(bands)
    if np.nanmax(bands) - lowest >= MAX_BANDS:
        raise InputError(msg("That makes over {n} rating levels. Choose wider ones.", n=MAX_BANDS))
    lower, higher = bands - lowest, regression.sides.opponent_rating // step - lowest
    table = regression.by_group(np.where(lower < higher, lower * MAX_BANDS + higher, -1).astype(int))
    table.insert(0, "own", step * (lowest + table.index // MAX_BANDS))
    table.insert(1, "against", step * (lowest + table.index % MAX_BANDS))
    reading = most_striking(table)
    pairs = zip(table["own"], table["against"], strict=True)
    names = [msg("{a} against those rated {b}", a=_band_label(a, step), b=_band_label(b, step)) for a, b in pairs]
    finding = describe_groups(table.assign(group=np.array(names)), reading, _WHO["rating"])
    table = pd.concat([table, _from_the_other_side(table)]).drop(columns="players").sort_values(["own", "against"])
    study = Study(msg("Each rating level against each other"), finding, table, draw=partial(_grid_chart, step=step))
    return _with_reading(study, reading, regression.games)


def surprise(
    run: Run, by: str = "age", *,
    list: str | None = None, since: Day | None = None, until: Day | None = None, warm_up: float = WARM_UP,
) -> Study:  # fmt: skip
    """Find which groups of players are underrated or overrated, and by how many points.

    Args:
        run: The replay whose forecasts are checked.
        by: "age", "rating" or "activity", each as it was at the game, or a column of the players table. Or else a
            column of the games, such as the surface: the groups are then the favourites in each kind of game.
        list, since, until, warm_up: Which games to look at: see "Which games" in docs/studies.md.

    Returns:
        A `Study` with a row for each group that meets others. Its `surprise` is how many points above their ratings
        they play.

    >>> import ratingkit as rk
    >>> rk.surprise(rk.replay(rk.sample("club"), "elo"), "age").table["group"].tolist()[:2]
    ['0–18', '19–25']
    """
    regression = _regression(run, Window(list, since, until, warm_up), _SAME_QUESTION.get(by, ""))
    history = run.history
    if by in _WHO or by in history.people or by not in history.games:
        groups = _groups_of_sides(regression, by)
        table = regression.by_group(groups.codes)
        who = _WHO.get(by)
    else:
        groups = column_groups(history.games, by)[regression.games.rows]
        table = regression.by_favourite(groups.codes)
        who = msg("Compared with their other games, favourites in “{group}”")
    table.insert(0, "group", groups.categories[table.index])
    reading = most_striking(table)
    title = msg("Who scores more than their rating says?")
    study = Study(
        title, describe_groups(table, reading, who), table, draw=partial(draw_groups, value="surprise", by=by)
    )
    return _with_reading(study, reading, regression.games)


def _check_step(step: float) -> None:
    if not isinstance(step, Real) or not 1 <= step < np.inf:
        raise InputError(msg("The width of a rating level is a number of points, 1 or more."))


def _regression(run: Run, window: Window, without: str) -> Regression:
    games = recent_games([run], window)
    if not len(games):
        has_forecasts = not np.isnan(run.marks.forecast).all()
        needs_singles = msg("This needs rated games of one player against one.")
        raise InputError(needs_singles if has_forecasts and run.history.teams else NO_FORECASTS)
    return Regression(games, home_ground(run), without)


def _groups_of_sides(regression: Regression, by: str) -> pd.Categorical:
    sides = regression.sides
    if by == "rating":
        return to_bands(sides.rating, rating_band_starts(sides.rating))
    if by == "activity":
        return to_bands(sides.games, ACTIVITY_BANDS)
    if by == "age":
        require_ages(sides.run.history)
        # Newcomers of any age have their own term, as in the check-up.
        return to_bands(np.where(sides.is_new, np.nan, sides.age), _AGE_BANDS)
    return column_groups(sides.run.history.people, by).take(sides.player)


def _with_reading(study: Study, reading: Reading, games: Games) -> Study:
    """Return a study with its verdict and its scope, and with its table's public columns."""
    table = study.table.rename(columns={"size": "surprise"}).reset_index(drop=True)
    table["clear"] = (table["low"] > 0) | (table["high"] < 0)
    finding = sentences(
        study.finding.source,
        msg("That is more than chance, but too small to matter.") if reading.verdict == "small" else None,
    )
    estimate = None if np.isnan(reading.estimate.low) else reading.estimate
    clear = reading.verdict in CLEAR_VERDICTS
    return games.with_scope(replace(study, finding=finding, table=table, clear=clear, estimate=estimate))


def _from_the_other_side(cells: pd.DataFrame) -> pd.DataFrame:
    turned = cells.rename(columns={"own": "against", "against": "own", "low": "high", "high": "low"})
    turned[["expected", "actual"]] = 1 - turned[["expected", "actual"]]
    turned[["size", "low", "high"]] *= -1
    return turned


def _band_label(start: float, step: float) -> str:
    return f"{start:.0f}–{start + step - 1:.0f}"


def _calibration_chart(study: Study, step: float) -> Spec:
    table = study.table[study.table["games"] >= min(MIN_GAMES, study.table["games"].max())]
    gap = table["gap_from"] + step / 2
    traces = [
        line(gap, 100 * table["expected"], heading("expected"), CURRENT),
        points(gap, 100 * table["actual"], heading("actual"), Marker(COLOURS[2], 10)),
    ]
    return figure(study.title, traces, msg("Rating gap, points"), msg("The favourite's score, %"))


def _grid_chart(study: Study, step: float) -> Spec:
    """Draw a heatmap whose cells show the surprise, its margin and the games. Only clear cells are coloured."""
    table = study.table.dropna(subset="low")
    labels = [
        f"{format_argument(round(size), '+')} ±{format_argument(high - size, '.0f')}<br>({format_argument(games, ',')})"
        for size, high, games in zip(table["surprise"], table["high"], table["games"], strict=True)
    ]
    cells = table.assign(shade=table["surprise"] * table["clear"], label=labels).set_index(["own", "against"])
    names = {start: _band_label(start, step) for start in (*table["own"], *table["against"])}
    shades, texts = (cells[name].unstack().rename(index=names, columns=names) for name in ("shade", "label"))
    trace = heatmap(shades, "", signed=True, labels=texts)
    trace["showscale"] = bool(table["clear"].any())
    axis = msg("Opponent's rating (games)")
    title = Message("{a}: {b}", {"a": study.title, "b": msg("points above their ratings")})
    return figure(title, [trace], axis, msg("Own rating"), category_axes="xy", height=max(380, 170 + 42 * len(shades)))
