"""The check-up's figures year by year, and its charts."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from ratingkit.study import drift
from ratingkit.study.balance import levels
from ratingkit.study.examination import Examination, estimate_in
from ratingkit.study.games import RECENT_YEARS, scored_games
from ratingkit.study.quality import ERROR_AXIS
from ratingkit.study.regression import Regression
from ratingkit.study.result import NO_ESTIMATE, Estimate, Spec, Study
from ratingkit.study.traces import COLOURS, CURRENT, Marker, bars, figure, line, points, with_intervals
from ratingkit.text.headings import heading, register_headings
from ratingkit.text.language import Text, msg

MOST_ROWS = 12
ABOVE_RATINGS = msg("Better (+) or worse (−) than their ratings, points")
_AXES = {
    "advantage": msg("Advantage that the rules do not allow for, points"),
    "gaps": msg("What a gap of 100 points is really worth"),
    "k": ERROR_AXIS,
    "islands": msg("Games against others, %"),
}
_COLUMNS = ["year", "games", "size", "low", "high"]

register_headings(
    size=msg("Size"),
    years=msg("Years"),
    from_juniors=msg("Against juniors"),
    from_newcomers=msg("Against newcomers"),
    from_others=msg("Other games"),
    from_rules=msg("Other rules"),
)


def term_by_year(examination: Examination, name: str) -> pd.DataFrame:
    """Return one of the regression's terms for each year that has enough games."""
    return _by_year(examination, lambda regression: regression.estimate(name))


def group_by_year(examination: Examination, row: int) -> pd.DataFrame:
    """Return the figure of the group in one row of the examination's `groups`, for each year that has enough games."""
    members = examination.members(row)

    def estimate(regression: Regression) -> Estimate:
        table = regression.by_group(members[regression.sides.player])
        return estimate_in(table.iloc[0]) if len(table) else NO_ESTIMATE

    return _by_year(examination, estimate)


def _by_year(examination: Examination, estimate: Callable[[Regression], Estimate]) -> pd.DataFrame:
    """Return a row for each year. If most have too few games, a row is for the five `years` up to its `year`."""
    table = pd.DataFrame(columns=_COLUMNS)
    for length in (1, RECENT_YEARS) if examination.run.history.dated else ():
        regressions = examination.regressions_by_years(length)
        rows = [(year, len(regression.games), *estimate(regression)) for year, regression in regressions.items()]
        table = pd.DataFrame(rows, columns=_COLUMNS).dropna(ignore_index=True)
        if length > 1:
            table.insert(1, "years", length)
        elif 2 * len(table) >= len(rows):
            break
    return table


def drift_by_year(examination: Examination) -> pd.DataFrame:
    """Return the established players' change in each year that has enough games, with its sources."""
    years = examination.player_years(scored_games([examination.run], examination.window).duels())
    rows = [
        (year, rows["games"].sum(), *drift.yearly_change(rows), *rows[[*drift.SOURCES]].sum() / rows["length"].sum())
        for year, rows in years.groupby("year")
    ]
    return pd.DataFrame(rows, columns=[*_COLUMNS, *drift.SOURCES]).dropna(ignore_index=True)


def draw_years(study: Study, question: str, years: pd.DataFrame, name: Text = "") -> Spec:
    """Draw a figure for each year, with its interval. The line shows where a fair rating would have it."""
    scale, fair = (100, 100) if question == "gaps" else (1, 0)
    size, low, high = (fair + scale * years[column] for column in ("size", "low", "high"))
    ends = [years["year"].min() - 0.5, years["year"].max() + 0.5]
    traces = [
        line(ends, [fair, fair], msg("As the ratings promise"), COLOURS[6], dash="dash"),
        with_intervals(points(years["year"], size, name or msg("The results"), Marker(CURRENT)), size, low, high),
    ]
    return _yearly_figure(study, traces, _AXES.get(question, ABOVE_RATINGS), years)


def draw_drift(study: Study, examination: Examination) -> Spec:
    """Draw each year's change by its sources, and beside it that of the 10th and the 100th rating."""
    years = study.table
    traces = [
        bars(years["year"], years[source], heading(source), colour)
        for source, colour in zip(drift.SOURCES, (COLOURS[4], COLOURS[5], "#C8CDD3", COLOURS[3]), strict=True)
        if years[source].abs().max() >= 0.5
    ]
    total = points(years["year"], years["size"], msg("Experienced players"), Marker("#000000"))
    traces.append(with_intervals(total, years["size"], years["low"], years["high"]))
    window = examination.window
    level = levels(examination.run, list=window.list, until=window.until).table
    changes = level.filter(like="rank_").groupby(level["date"].dt.year).last().diff().reindex(years["year"])
    names = {"rank_10": msg("Rating in 10th place"), "rank_100": msg("Rating in 100th place")}
    for (rank, change), colour in zip(changes.items(), (CURRENT, COLOURS[2]), strict=False):
        traces.append(line(years["year"], change, names[str(rank)], colour, dash="dot"))
    chart = _yearly_figure(study, traces, msg("Change in the year, points"), years)
    chart["layout"]["barmode"] = "relative"
    return chart


def _yearly_figure(study: Study, traces: list[Spec], axis: Text, years: pd.DataFrame) -> Spec:
    chart = figure(study.title, traces, msg("Five years up to") if "years" in years else msg("Year"), axis)
    chart["layout"]["xaxis"] |= {"tickformat": "d"} | ({"dtick": 1} if np.ptp(years["year"]) < MOST_ROWS else {})
    return chart


def draw_rows(study: Study, question: str) -> Spec:
    """Draw the first rows of a study's table, each as a point with its interval."""
    table = study.table.head(MOST_ROWS)
    trace = points(table["size"], table["group"], "", Marker(CURRENT, 11))
    traces = [with_intervals(trace, table["size"], table["low"], table["high"], "x")]
    axis = _AXES.get(question, ABOVE_RATINGS)
    chart = figure(study.title, traces, axis, "", category_axes="y", height=190 + 30 * len(table))
    chart["layout"]["xaxis"]["rangemode"] = "tozero"
    return chart
