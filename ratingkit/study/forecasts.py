"""Where forecasts miss: by rating gap, band against band, and by group of players."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from numbers import Real
from typing import NamedTuple

import numpy as np
import pandas as pd

from ratingkit.days import Day
from ratingkit.engine.run import Run
from ratingkit.errors import InputError
from ratingkit.kernel import Floats
from ratingkit.study.bands import ACTIVITY_BANDS, AGE_BANDS, column_groups, rating_band_starts, require_ages, to_bands
from ratingkit.study.drawings import draw_groups
from ratingkit.study.games import WARM_UP, Games, Sides, Window, scored_games
from ratingkit.study.intervals import ALPHA, MIN_GAMES, Numbers, clustered_means
from ratingkit.study.quality import NO_FORECASTS, SETTLING
from ratingkit.study.result import Estimate, Spec, Study, sentences
from ratingkit.study.traces import COLOURS, CURRENT, GREY, Marker, figure, heatmap, line, points, with_intervals
from ratingkit.study.twin import IN_SECTIONS, healthy_twins, in_sections
from ratingkit.text.headings import heading, register_headings
from ratingkit.text.language import Message, format_argument, msg

NO_GROUP = -1
MAX_BANDS = 100
LAST_GAP_BAND = 16
TWIN_ERROR = 1.0
"""How far a twin may be from the healthy pool that it stands for, in points per 100 games."""
_TOO_FEW = msg("There is no clear sign: there are too few games to tell.")

register_headings(healthy=msg("In a healthy pool"), clear=msg("Beyond chance"))


class _Grouping(NamedTuple):
    """A way to put sides into `group_count` groups.

    `group_of` returns each side's group number, or `NO_GROUP`. `clusters` has the cluster of each real side.
    """

    group_of: Callable[[Sides], Numbers]
    group_count: int
    clusters: Numbers


def _surprise_table(
    games: Games, sides: Sides, grouping: _Grouping, twins: Sequence[Sides], alpha: float = ALPHA
) -> pd.DataFrame:
    """Return a row for each group, with its `surprise`: the points scored over expectation per 100 games.

    The column `reach` is the margin of error. With twins, `healthy` is their surprise, and `healthy_reach` is the
    factor by which the margin grows when the two are compared.
    """
    group_of, count, clusters = grouping
    groups = group_of(sides)
    in_group = groups != NO_GROUP
    groups = groups[in_group]
    expected = sides.expected[in_group]
    residuals = sides.surprise[in_group]
    means = clustered_means(residuals, groups, clusters[in_group], count)
    with np.errstate(invalid="ignore", divide="ignore"):
        # A favourite's run of wins shows no variance, so no error is taken as less than chance alone would give.
        variance = expected * (1 - expected)
        min_error = (
            np.sqrt(np.bincount(groups, variance, count) * min(1, (residuals**2).sum() / variance.sum())) / means.size
        )
        error = np.where(means.size >= MIN_GAMES, np.maximum(means.error, min_error), np.nan)
    table = pd.DataFrame({"games": means.size, "expected": _means(expected, groups, count)})
    table["actual"] = table["expected"] + means.mean
    table["surprise"] = 100 * means.mean
    table["reach"] = 100 * means._replace(error=error).margin(alpha)
    if twins:
        sums, sizes = np.sum([_sums_and_counts(twin.surprise, group_of(twin), count) for twin in twins], axis=0)
        with np.errstate(invalid="ignore", divide="ignore"):
            table["healthy"] = 100 * sums / sizes
            table["healthy_reach"] = np.sqrt(1 + means.size / sizes)
    if games.settling:
        late = sides.row[in_group] >= games.span.late
        for name, part in (("early", ~late), ("late", late)):
            table[name] = 100 * _means(residuals[part], groups[part], count)
    return table


def _sums_and_counts(values: Floats, groups: Numbers, count: int) -> Floats:
    """Return two rows: each group's sum of the values that are not NaN, and how many there are."""
    bins = np.where(np.isnan(values), NO_GROUP, groups) - NO_GROUP
    return np.array([np.bincount(bins, values, count + 1)[1:], np.bincount(bins, minlength=count + 1)[1:]])


def _means(values: Floats, groups: Numbers, count: int) -> Floats:
    sums, sizes = _sums_and_counts(values, groups, count)
    return np.where(sizes > 0, sums / np.maximum(sizes, 1), np.nan)


def _judge_groups(table: pd.DataFrame) -> pd.DataFrame:
    """Add the columns `low`, `high` and `clear`, and drop the groups that have no games.

    A group is clear if it differs from zero, and in the same direction from the twins.
    """
    surprise = table["surprise"]
    margin = table.pop("reach")
    position = list(table.columns).index("surprise") + 1
    table.insert(position, "low", surprise - margin)
    table.insert(position + 1, "high", surprise + margin)
    table["clear"] = surprise.abs() > margin
    if "healthy" in table:
        combined_margin = np.hypot(margin * table.pop("healthy_reach"), TWIN_ERROR)
        table["clear"] &= np.sign(surprise) * (surprise - table["healthy"]) > combined_margin
    return table[table["games"] > 0].reset_index(drop=True)


def _estimate(row: "pd.Series[float]") -> Estimate:
    return Estimate(float(row["surprise"]), float(row["low"]), float(row["high"]))


def _describe_surprise(row: "pd.Series[float]") -> Message:
    """Describe a row's surprise and interval, with the healthy pool's value if there is one."""
    description = msg(
        "{surprise:+.1f} points per 100 games against expectation ({low:+.1f} to {high:+.1f})",
        surprise=row["surprise"],
        low=row["low"],
        high=row["high"],
    )
    if "healthy" not in row:
        return description
    return msg("{figures}, where a healthy pool would show {healthy:+.1f}", figures=description, healthy=row["healthy"])


def _describe_no_sign(table: pd.DataFrame, sentence: Message) -> Message:
    """Follow a sentence that nothing is clear with how large a difference the best-measured group could hide."""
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


def _scored_sides(run: Run, window: Window) -> tuple[Games, Sides]:
    """Return the scored games and their sides, or raise an `InputError` if there are none."""
    games = scored_games([run], window)
    if not len(games):
        raise InputError(NO_FORECASTS)
    sides = games.sides()
    if not len(sides):
        raise InputError(msg("This study needs rated games of single players."))
    return games, sides


def _twin_sides(games: Games) -> list[Sides]:
    """Return the same games in each healthy twin of the pool.

    Noise alone makes the high-rated score too little, so groups by rating are judged against the twins.
    """
    return [games.sides(twin) for twin in healthy_twins(games.runs[0])]


def _withdraw_if_in_sections(games: Games, sides: Sides, study: Study) -> Study:
    """Withdraw a study's claim about rating groups if players are paired in sections, which twins cannot imitate."""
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
    """Compare favourites' actual scores with their expected scores, by rating gap.

    Args:
        run: The replay whose forecasts are checked.
        step: The width of each band of gaps, in points.
        list, since, until, warm_up: Which games to look at: see "Which games" in docs/studies.md.

    Returns:
        A `Study` with a row for each band of gaps. Its `surprise` is the points over expectation per 100 games.

    >>> import ratingkit as rk
    >>> run = rk.replay(rk.sample("hand"), "elo")
    >>> rk.calibration(run).table.columns.tolist()[:5]
    ['gap_from', 'games', 'expected', 'actual', 'surprise']
    """
    _check_step(step)
    games, sides = _scored_sides(run, Window(list, since, until, warm_up))

    @cache
    def by_gap(sides: Sides) -> Numbers:
        gap = sides.rating - sides.opponent_rating
        return np.where(gap > 0, np.minimum(gap / step, LAST_GAP_BAND), NO_GROUP).astype(int)

    events = games.events[np.cumsum(games.rows)[sides.row] - 1]
    twins = _twin_sides(games)
    table = _surprise_table(games, sides, _Grouping(by_gap, LAST_GAP_BAND + 1, events), twins)
    table.insert(0, "gap_from", step * table.index)
    all_favourites = _Grouping(lambda sides: np.minimum(by_gap(sides), 0), 1, events)
    overall = _judge_groups(_surprise_table(games, sides, all_favourites, twins))
    title = msg("Do favourites score what they should?")
    table = _judge_groups(table)
    if overall["low"].isna().all():
        return games.with_scope(Study(title, _TOO_FEW, table, draw=partial(_calibration_chart, step=step)))
    row = overall.iloc[0]
    scores = msg(
        "Favourites score {actual:.1f}% where the ratings expect {expected:.1f}%: {figures}.",
        actual=100 * row["actual"],
        expected=100 * row["expected"],
        figures=_describe_surprise(row),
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
    return _withdraw_if_in_sections(games, sides, study)


def band_grid(
    run: Run, *, step: float = 200,
    list: str | None = None, since: Day | None = None, until: Day | None = None, warm_up: float = WARM_UP,
) -> Study:  # fmt: skip
    """Measure how much each rating band scores over expectation against each other band.

    A game counts for both of its players.

    Args:
        run: The replay whose forecasts are checked.
        step: The width of each band, in points.
        list, since, until, warm_up: Which games to look at: see "Which games" in docs/studies.md.

    Returns:
        A `Study` with a row for each pair of bands. `own` and `against` are the ratings at which the two start.

    >>> import ratingkit as rk
    >>> run = rk.replay(rk.sample("hand"), "elo")
    >>> rk.band_grid(run).table.columns.tolist()[:6]
    ['own', 'against', 'games', 'expected', 'actual', 'surprise']
    """
    _check_step(step)
    games, sides = _scored_sides(run, Window(list, since, until, warm_up))
    lowest = np.nanmin(sides.rating) // step
    count = int(np.nanmax(sides.rating) // step - lowest) + 1
    if count > MAX_BANDS:
        raise InputError(msg("That makes over {n} bands. Choose wider ones.", n=MAX_BANDS))

    def by_bands(sides: Sides) -> Numbers:
        row, column = np.floor(sides.rating / step) - lowest, np.floor(sides.opponent_rating / step) - lowest
        inside = (np.minimum(row, column) >= 0) & (np.maximum(row, column) < count) & (sides.opponent_seat >= 0)
        return np.where(inside, row * count + column, NO_GROUP).astype(int)

    # Each pair of bands has two cells, which count as one comparison.
    table = _surprise_table(games, sides, _Grouping(by_bands, count**2, sides.player), _twin_sides(games), 2 * ALPHA)
    # Two bands' games depend on the players of both, so the less certain side speaks for the pair.
    margin = table["reach"].to_numpy().reshape(count, count)
    table["reach"] = np.where(np.eye(count), np.nan, np.maximum(margin, margin.T)).ravel()
    player_band, opponent_band = np.divmod(np.arange(count**2), count)
    table.insert(0, "own", step * (lowest + player_band))
    table.insert(1, "against", step * (lowest + opponent_band))
    table = _judge_groups(table)
    estimate = None
    clear = table[table["clear"] & (table["surprise"] > 0)]
    if clear.empty:
        finding = _describe_no_sign(table, msg("There is no clear sign that any band scores more than it should."))
    else:
        clearest = clear.iloc[int(np.argmax(clear["surprise"] / (clear["high"] - clear["low"])))]
        finding = msg(
            "The clearest gap: players rated {own} against those rated {against} score {figures}.",
            own=_band_label(clearest["own"], step),
            against=_band_label(clearest["against"], step),
            figures=_describe_surprise(clearest),
        )
        estimate = _estimate(clearest)
    title = msg("Band against band")
    finding = sentences(finding, SETTLING if games.settling else None)
    study = games.with_scope(
        Study(title, finding, table, draw=partial(_grid_chart, step=step), clear=not clear.empty, estimate=estimate)
    )
    return _withdraw_if_in_sections(games, sides, study)


def _band_label(start: float, step: float) -> str:
    return f"{start:.0f}–{start + step - 1:.0f}"


def surprise(
    run: Run, by: str = "age", *,
    list: str | None = None, since: Day | None = None, until: Day | None = None, warm_up: float = WARM_UP,
) -> Study:  # fmt: skip
    """Find which groups of players are underrated or overrated, by the points that they score over expectation.

    Args:
        run: The replay whose forecasts are checked.
        by: "age", "rating" or "activity", each as it was at the game; or a column of the players table.
        list, since, until, warm_up: Which games to look at: see "Which games" in docs/studies.md.

    Returns:
        A `Study` with a row for each group. Its `surprise` is the points over expectation per 100 games.

    >>> import ratingkit as rk
    >>> run = rk.replay(rk.sample("hand"), "elo")
    >>> rk.surprise(run, "activity", warm_up=0).table[["group", "players", "games"]].to_numpy().tolist()
    [['0–9', 4, 12]]
    """
    games, sides = _scored_sides(run, Window(list, since, until, warm_up))
    group_of = _grouper(sides, by)
    groups = group_of(sides)
    count = len(groups.categories)
    codes = groups.codes.astype(np.int64)
    twins = _twin_sides(games) if by == "rating" else []
    table = _surprise_table(
        games, sides, _Grouping(lambda sides: group_of(sides).codes.astype(np.int64), count, sides.player), twins
    )
    people = len(run.history.people)
    members = pd.unique((codes * people + sides.player)[codes != NO_GROUP])
    table.insert(0, "group", groups.categories)
    table.insert(1, "players", np.bincount(members // people, minlength=count))
    table = _judge_groups(table)
    finding, estimate = _describe_misrated(table)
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
    return _withdraw_if_in_sections(games, sides, study) if by == "rating" else study


def _grouper(sides: Sides, by: str) -> Callable[[Sides], pd.Categorical]:
    """Return a function that groups sides by `by`, with the same groups for the real pool and its twins."""
    if by == "rating":
        starts = rating_band_starts(sides.rating)
        return lambda sides: to_bands(sides.rating, starts)
    if by == "age":
        require_ages(sides.run.history)
        return lambda sides: to_bands(sides.age, AGE_BANDS)
    if by == "activity":
        return lambda sides: to_bands(sides.games, ACTIVITY_BANDS)
    groups = column_groups(sides.run.history, by)
    return lambda sides: groups.take(sides.player)


def _describe_misrated(table: pd.DataFrame) -> tuple[Message, Estimate | None]:
    """Say which groups are clearly underrated or overrated, and return the estimate that is quoted."""
    clear = table[table["clear"]].sort_values("surprise")
    if clear.empty:
        return _describe_no_sign(table, msg("There is no clear sign that any group is underrated or overrated.")), None
    under = clear.iloc[-1]
    over = clear.iloc[0]
    highest = table.iloc[int(np.argmax(table["surprise"]))]
    parts = []
    if under["surprise"] > 0 and under["group"] == highest["group"]:
        parts.append(
            msg(
                "The most underrated group is “{group}”: {figures}.",
                group=under["group"],
                figures=_describe_surprise(under),
            )
        )
    elif under["surprise"] > 0:
        parts += [
            msg(
                "The group “{group}” is underrated: {figures}.", group=under["group"], figures=_describe_surprise(under)
            ),
            msg("The higher figure of “{group}” may be chance.", group=highest["group"]),
        ]
    if over["surprise"] < 0:
        parts.append(
            msg("The group “{group}” is overrated: {figures}.", group=over["group"], figures=_describe_surprise(over))
        )
    return sentences(*parts), _estimate(under if under["surprise"] > 0 else over)


def _calibration_chart(study: Study, step: float) -> Spec:
    table = study.table[study.table["games"] >= min(10, study.table["games"].max())]
    gap = table["gap_from"] + step / 2
    expected = 100 * table["expected"]
    actual = points(gap, 100 * table["actual"], heading("actual"), Marker(COLOURS[2], 10))
    traces = [
        line(gap, expected, heading("expected"), CURRENT),
        with_intervals(actual, table["surprise"], table["low"], table["high"]),
    ]
    if "healthy" in table:
        traces.append(line(gap, expected + table["healthy"], heading("healthy"), GREY, dash="dash"))
    return figure(study.title, traces, msg("Rating gap, points"), msg("The favourite's score, %"))


def _grid_chart(study: Study, step: float) -> Spec:
    """Draw a heatmap whose cells show the surprise, its margin and the games. Only clear cells are coloured."""
    table = study.table[study.table["own"] != study.table["against"]]
    if (table["games"] >= MIN_GAMES).any():
        table = table[table["games"] >= MIN_GAMES]
    margins = [
        "" if np.isnan(margin) else f" ±{format_argument(margin, '.1f')}"
        for margin in table["high"] - table["surprise"]
    ]
    labels = [
        f"{format_argument(surprise, '+.1f')}{margin}<br>({format_argument(games, ',')})"
        for surprise, margin, games in zip(table["surprise"], margins, table["games"], strict=True)
    ]
    cells = table.assign(shade=table["surprise"] * table["clear"], label=labels).set_index(["own", "against"])
    names = {start: _band_label(start, step) for start in (*table["own"], *table["against"])}
    shades, texts = (cells[name].unstack().rename(index=names, columns=names) for name in ("shade", "label"))
    trace = heatmap(shades, "", signed=True, labels=texts)
    trace["showscale"] = bool(table["clear"].any())
    axis = msg("Opponent's rating. In brackets: games. In colour: clear signs")
    title = msg("{title}: points over expectation per 100 games", title=study.title)
    return figure(title, [trace], axis, msg("Own rating"), category_axes="xy", height=max(380, 170 + 42 * len(shades)))
