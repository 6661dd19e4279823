"""Where forecasts miss: by rating gap, band against band, and by group of players."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from numbers import Real

import numpy as np
import pandas as pd

from ratingkit.days import Day
from ratingkit.engine.run import Run
from ratingkit.errors import InputError
from ratingkit.kernel import Floats
from ratingkit.study.bands import AGES, GAMES_SO_FAR, banded, column_groups, need_ages, rating_bands
from ratingkit.study.drawings import draw_groups
from ratingkit.study.games import WARM_UP, Games, Sides, Window, scored_games
from ratingkit.study.intervals import CHANCE, FEWEST_GAMES, Numbers, clustered_means
from ratingkit.study.quality import NO_FORECASTS, SETTLING
from ratingkit.study.result import Estimate, Spec, Study, sentences
from ratingkit.study.traces import COLOURS, CURRENT, GREY, figure, heatmap, line, points, with_intervals
from ratingkit.study.twin import IN_SECTIONS, healthy_twins, in_sections
from ratingkit.text.headings import heading, name_columns
from ratingkit.text.language import Message, msg, word

Grouping = Callable[[Sides], Numbers]
"""Gives the number of each side's group, or `NO_GROUP`."""
NO_GROUP = -1
MOST_BANDS, WIDEST_STEP = 100, 16
TWIN_ERROR = 1.0
"""How far a twin may be from the healthy pool that it stands for, in points per 100 games."""
_TOO_FEW = msg("There is no clear sign: there are too few games to tell.")

name_columns(healthy=msg("In a healthy pool"), clear=msg("Beyond chance"))


def _misses(
    games: Games,
    sides: Sides,
    grouping: Grouping,
    count: int,
    clusters: Numbers,
    twins: Sequence[Sides] = (),
    chance: float = CHANCE,
) -> pd.DataFrame:
    """A row for each of `count` groups: its score over expectation per 100 games, and how far its interval reaches.

    With twins, `healthy` is the same figure in them.
    """
    groups = grouping(sides)
    kept = groups != NO_GROUP
    groups, expected, over = groups[kept], sides.expected[kept], sides.surprise[kept]
    means = clustered_means(over, groups, clusters[kept], count)
    with np.errstate(invalid="ignore", divide="ignore"):
        # A favourite's run of wins shows no scatter, so no error is taken as less than chance alone would give.
        scatter = expected * (1 - expected)
        least = np.sqrt(np.bincount(groups, scatter, count) * min(1, (over**2).sum() / scatter.sum())) / means.size
        error = np.where(means.size >= FEWEST_GAMES, np.maximum(means.error, least), np.nan)
    table = pd.DataFrame({"games": means.size, "expected": _means(expected, groups, count)})
    table["actual"], table["surprise"] = table["expected"] + means.mean, 100 * means.mean
    table["reach"] = 100 * means._replace(error=error).reach(chance)
    if twins:
        sums, sizes = np.sum([_totals(twin.surprise, grouping(twin), count) for twin in twins], axis=0)
        with np.errstate(invalid="ignore", divide="ignore"):
            table["healthy"], table["healthy_reach"] = 100 * sums / sizes, np.sqrt(1 + means.size / sizes)
    if games.settling:
        late = sides.row[kept] >= games.span.late
        for name, part in (("early", ~late), ("late", late)):
            table[name] = 100 * _means(over[part], groups[part], count)
    return table


def _totals(values: Floats, groups: Numbers, count: int) -> Floats:
    """Each group's sum of the values that are known, and their number."""
    bins = np.where(np.isnan(values), NO_GROUP, groups) - NO_GROUP
    return np.array([np.bincount(bins, values, count + 1)[1:], np.bincount(bins, minlength=count + 1)[1:]])


def _means(values: Floats, groups: Numbers, count: int) -> Floats:
    sums, sizes = _totals(values, groups, count)
    return np.where(sizes > 0, sums / np.maximum(sizes, 1), np.nan)


def _judged(table: pd.DataFrame) -> pd.DataFrame:
    """The groups that have games. One is clear if it differs from zero, and in that direction from the twins."""
    surprise, reach = table["surprise"], table.pop("reach")
    at = list(table.columns).index("surprise") + 1
    table.insert(at, "low", surprise - reach)
    table.insert(at + 1, "high", surprise + reach)
    table["clear"] = surprise.abs() > reach
    if "healthy" in table:
        doubt = np.hypot(reach * table.pop("healthy_reach"), TWIN_ERROR)
        table["clear"] &= np.sign(surprise) * (surprise - table["healthy"]) > doubt
    return table[table["games"] > 0].reset_index(drop=True)


def _estimate(row: "pd.Series[float]") -> Estimate:
    return Estimate(float(row["surprise"]), float(row["low"]), float(row["high"]))


def _figures(row: "pd.Series[float]") -> Message:
    found = msg(
        "{surprise:+.1f} points per 100 games against expectation ({low:+.1f} to {high:+.1f})",
        surprise=row["surprise"],
        low=row["low"],
        high=row["high"],
    )
    if "healthy" not in row:
        return found
    return msg("{figures}, where a healthy pool would show {healthy:+.1f}", figures=found, healthy=row["healthy"])


def _no_sign(table: pd.DataFrame, sentence: Message) -> Message:
    """That nothing is clear, and how much the best-known group could still hide."""
    if table["low"].isna().all():
        return _TOO_FEW
    if "healthy" in table and ((table["low"] > 0) | (table["high"] < 0)).any():
        return sentences(
            sentence, msg("Some figures are not zero, but under these rules a healthy pool shows much the same.")
        )
    hidden = msg(
        "A difference of under {size:.1f} points per 100 games would not show.",
        size=(table["high"] - table["surprise"]).min(),
    )
    return sentences(sentence, hidden)


def _scored(run: Run, window: Window) -> tuple[Games, Sides]:
    games = scored_games([run], window)
    if not len(games):
        raise InputError(NO_FORECASTS)
    sides = games.sides()
    if not len(sides):
        raise InputError(msg("This study needs rated games of single players."))
    return games, sides


def _twins(games: Games) -> list[Sides]:
    """Noise alone makes the high-rated score too little, so groups by rating are judged against healthy pools."""
    return [games.sides(twin) for twin in healthy_twins(games.runs[0])]


def _by_rating(games: Games, sides: Sides, study: Study) -> Study:
    """A study of groups by rating, which claims nothing where the twins cannot imitate the pairings."""
    if study.table["low"].isna().all() or not in_sections(sides.rating, sides.opponent_rating):
        return study
    table = study.table.drop(columns="healthy", errors="ignore").assign(clear=False)
    return games.with_scope(Study(study.title, IN_SECTIONS, table, draw=study.draw))


def _check_step(step: float) -> None:
    if not isinstance(step, Real) or not 1 <= step < np.inf:
        raise InputError(msg("The width of a band is a number of points, 1 or more."))


def calibration(
    run: Run, *, step: float = 50,
    list: str | None = None, since: Day | None = None, until: Day | None = None, warm_up: float = WARM_UP,
) -> Study:  # fmt: skip
    """The favourite's actual score against the expected, by rating gap."""
    _check_step(step)
    games, sides = _scored(run, Window(list, since, until, warm_up))

    @cache
    def by_gap(own: Sides) -> Numbers:
        gap = own.rating - own.opponent_rating
        return np.where(gap > 0, np.minimum(gap / step, WIDEST_STEP), NO_GROUP).astype(int)

    events, twins = games.events[np.cumsum(games.rows)[sides.row] - 1], _twins(games)
    table = _misses(games, sides, by_gap, WIDEST_STEP + 1, events, twins)
    table.insert(0, "gap_from", step * table.index)
    overall = _judged(_misses(games, sides, lambda own: np.minimum(by_gap(own), 0), 1, events, twins))
    title, table = msg("Do favourites score what they should?"), _judged(table)
    if overall["low"].isna().all():
        return games.with_scope(Study(title, _TOO_FEW, table, draw=partial(_calibration_chart, step=step)))
    row = overall.iloc[0]
    scores = msg(
        "Favourites score {actual:.1f}% where the ratings expect {expected:.1f}%: {figures}.",
        actual=100 * row["actual"],
        expected=100 * row["expected"],
        figures=_figures(row),
    )
    verdict = msg("There is no clear sign that the gaps mislead more than they would in a healthy pool.")
    if row["clear"]:
        verdict = msg("The gaps promise too little.") if row["surprise"] > 0 else msg("The gaps promise too much.")
    finding = sentences(verdict, scores, SETTLING if games.settling else None)
    study = games.with_scope(
        Study(
            title,
            finding,
            table,
            draw=partial(_calibration_chart, step=step),
            clear=row["clear"],
            estimate=_estimate(row),
        )
    )
    return _by_rating(games, sides, study)


def band_grid(
    run: Run, *, step: float = 200,
    list: str | None = None, since: Day | None = None, until: Day | None = None, warm_up: float = WARM_UP,
) -> Study:  # fmt: skip
    """How much each rating band scores over its expectation against each other band. A game counts for both sides."""
    _check_step(step)
    games, sides = _scored(run, Window(list, since, until, warm_up))
    lowest = np.nanmin(sides.rating) // step
    count = int(np.nanmax(sides.rating) // step - lowest) + 1
    if count > MOST_BANDS:
        raise InputError(msg("That makes over {n} bands. Choose wider ones.", n=MOST_BANDS))

    def by_bands(own: Sides) -> Numbers:
        row, column = np.floor(own.rating / step) - lowest, np.floor(own.opponent_rating / step) - lowest
        inside = (np.minimum(row, column) >= 0) & (np.maximum(row, column) < count) & (own.opponent_seat >= 0)
        return np.where(inside, row * count + column, NO_GROUP).astype(int)

    # Each pair of bands has two cells, which are one look.
    table = _misses(games, sides, by_bands, count**2, sides.player, _twins(games), 2 * CHANCE)
    # Two bands' games depend on the players of both, so the less certain side speaks for the pair.
    reach = table["reach"].to_numpy().reshape(count, count)
    table["reach"] = np.where(np.eye(count), np.nan, np.maximum(reach, reach.T)).ravel()
    own, against = np.divmod(np.arange(count**2), count)
    table.insert(0, "own", step * (lowest + own))
    table.insert(1, "against", step * (lowest + against))
    table, estimate = _judged(table), None
    clear = table[table["clear"] & (table["surprise"] > 0)]
    if clear.empty:
        finding = _no_sign(table, msg("There is no clear sign that any band scores more than it should."))
    else:
        top = clear.iloc[int(np.argmax(clear["surprise"] / (clear["high"] - clear["low"])))]
        finding = msg(
            "The clearest gap: players rated {own} against those rated {against} score {figures}.",
            own=_band(top["own"], step),
            against=_band(top["against"], step),
            figures=_figures(top),
        )
        estimate = _estimate(top)
    title, finding = msg("Band against band"), sentences(finding, SETTLING if games.settling else None)
    study = games.with_scope(
        Study(title, finding, table, draw=partial(_grid_chart, step=step), clear=not clear.empty, estimate=estimate)
    )
    return _by_rating(games, sides, study)


def _band(start: float, step: float) -> str:
    return f"{start:.0f}–{start + step - 1:.0f}"


def surprise(
    run: Run, by: str = "age", *,
    list: str | None = None, since: Day | None = None, until: Day | None = None, warm_up: float = WARM_UP,
) -> Study:  # fmt: skip
    """Who is underrated: points over expectation, by `age`, `rating` or `activity` at the game, or by a column."""
    games, sides = _scored(run, Window(list, since, until, warm_up))
    grouped = _grouper(sides, by)
    groups = grouped(sides)
    count, codes = len(groups.categories), groups.codes.astype(np.int64)
    twins = _twins(games) if by == "rating" else []
    table = _misses(games, sides, lambda own: grouped(own).codes.astype(np.int64), count, sides.player, twins)
    people = len(run.history.people)
    members = pd.unique((codes * people + sides.player)[codes != NO_GROUP])
    table.insert(0, "group", groups.categories)
    table.insert(1, "players", np.bincount(members // people, minlength=count))
    table = _judged(table)
    finding, estimate = _who_is_misrated(table)
    study = games.with_scope(
        Study(
            msg("Who scores more than their rating says?"),
            sentences(finding, SETTLING if games.settling else None),
            table,
            draw=partial(draw_groups, value="surprise", by=by),
            clear=estimate is not None,
            estimate=estimate,
        )
    )
    return _by_rating(games, sides, study) if by == "rating" else study


def _grouper(sides: Sides, by: str) -> Callable[[Sides], pd.Categorical]:
    if by == "rating":
        starts = rating_bands(sides.rating)
        return lambda own: banded(own.rating, starts)
    if by == "age":
        need_ages(sides.run.history)
        return lambda own: banded(own.age, AGES)
    if by == "activity":
        return lambda own: banded(own.games, GAMES_SO_FAR)
    groups = column_groups(sides.run.history, by)
    return lambda own: groups.take(own.player)


def _who_is_misrated(table: pd.DataFrame) -> tuple[Message, Estimate | None]:
    clear = table[table["clear"]].sort_values("surprise")
    if clear.empty:
        return _no_sign(table, msg("There is no clear sign that any group is underrated or overrated.")), None
    under, over, highest = clear.iloc[-1], clear.iloc[0], table.iloc[int(np.argmax(table["surprise"]))]
    parts = []
    if under["surprise"] > 0 and under["group"] == highest["group"]:
        parts.append(
            msg("The most underrated group is “{group}”: {figures}.", group=under["group"], figures=_figures(under))
        )
    elif under["surprise"] > 0:
        parts += [
            msg("The group “{group}” is underrated: {figures}.", group=under["group"], figures=_figures(under)),
            msg("The higher figure of “{group}” may be chance.", group=highest["group"]),
        ]
    if over["surprise"] < 0:
        parts.append(msg("The group “{group}” is overrated: {figures}.", group=over["group"], figures=_figures(over)))
    return sentences(*parts), _estimate(under if under["surprise"] > 0 else over)


def _calibration_chart(study: Study, step: float) -> Spec:
    table = study.table[study.table["games"] >= min(10, study.table["games"].max())]
    gap, expected = table["gap_from"] + step / 2, 100 * table["expected"]
    actual = points(gap, 100 * table["actual"], heading("actual"), COLOURS[2], size=10)
    traces = [
        line(gap, expected, heading("expected"), CURRENT),
        with_intervals(actual, table["surprise"], table["low"], table["high"]),
    ]
    if "healthy" in table:
        traces.append(line(gap, expected + table["healthy"], heading("healthy"), GREY, dash="dash"))
    return figure(study.title, traces, msg("Rating gap, points"), msg("The favourite's score, %"))


def _grid_chart(study: Study, step: float) -> Spec:
    """Each cell has its figure, its interval's reach and its games. Only those that are clear have a colour."""
    table = study.table[study.table["own"] != study.table["against"]]
    if (table["games"] >= FEWEST_GAMES).any():
        table = table[table["games"] >= FEWEST_GAMES]
    reaches = ["" if np.isnan(reach) else f" ±{word(reach, '.1f')}" for reach in table["high"] - table["surprise"]]
    labels = [
        f"{word(surprise, '+.1f')}{reach}<br>({word(games, ',')})"
        for surprise, reach, games in zip(table["surprise"], reaches, table["games"], strict=True)
    ]
    cells = table.assign(shade=table["surprise"] * table["clear"], label=labels).set_index(["own", "against"])
    names = {start: _band(start, step) for start in (*table["own"], *table["against"])}
    shades, texts = (cells[name].unstack().rename(index=names, columns=names) for name in ("shade", "label"))
    trace = heatmap(shades, "", signed=True, labels=texts)
    trace["showscale"] = bool(table["clear"].any())
    axis = msg("Opponent's rating. In brackets: games. In colour: clear signs")
    title = msg("{title}: points over expectation per 100 games", title=study.title)
    return figure(title, [trace], axis, msg("Own rating"), names="xy", height=max(380, 170 + 42 * len(shades)))
