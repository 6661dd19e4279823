"""The charts that several studies share, as plotly's JSON."""

from dataclasses import dataclass
from itertools import cycle

import numpy as np
import pandas as pd

from ratingkit.study.gains import is_gained, is_lost
from ratingkit.study.result import Spec, Study
from ratingkit.study.traces import (
    COLOURS,
    CURRENT,
    MAX_POINTS,
    REFORM,
    Marker,
    bars,
    by_book,
    figure,
    json_values,
    line,
    points,
    with_intervals,
)
from ratingkit.text.headings import heading, term
from ratingkit.text.language import Text, msg

MAX_BARS = 24
_MEASURES = {"change": msg("Change, points"), "rank_change": msg("Places gained")}
_GROUPINGS = {"rating": msg("Rating, points"), "age": msg("Age, years"), "activity": msg("Games played")}
_MOST_BARS = 10
"""More would not fit on a page's first screen."""
_STATUS_COLOURS = {"rises above": COLOURS[2], "falls below": REFORM, "indirectly": COLOURS[4]}


def draw_list(study: Study) -> Spec:
    """Draw a bar for each player of a short rating list, or a histogram of a long one."""
    table = study.table.dropna(subset="rating")
    if len(table) <= _MOST_BARS and table["list"].nunique() <= 1:
        trace = bars(table["player"], table["rating"], "", CURRENT, horizontal=True)
        chart = figure(
            study.title, [trace], msg("Rating, points"), "", category_axes="y", height=max(260, 110 + 24 * len(table))
        )
        low, high = np.nan_to_num([table["rating"].min(), table["rating"].max()])
        chart["layout"]["xaxis"] |= {"range": [low - (high - low) / 4 - 10, high + 10]} if low > 0 else {}
        return chart
    edges = np.histogram_bin_edges(table["rating"], 30)
    traces = [
        bars((edges[1:] + edges[:-1]) / 2, np.histogram(part["rating"], edges)[0], term(name), colour)
        for (name, part), colour in zip(table.groupby("list", sort=False), cycle(COLOURS), strict=False)
    ]
    chart = figure(study.title, traces, msg("Rating, points"), msg("Players"), barmode="relative", bargap=0.05)
    if np.histogram(table["rating"], edges)[0].max() < 5:
        chart["layout"]["yaxis"]["dtick"] = 1  # plotly would mark half a player
    return chart


def draw_changes(study: Study, measure: str = "change") -> Spec:
    """Plot each player's change against their rating. Lost and gained ratings are marked on the zero line."""
    traces = []
    for name, colour, part in by_book(study.table.dropna(subset=measure), 1):
        if len(part) > MAX_POINTS:
            # An evenly spaced sample of the list, plus the extremes that the finding names.
            order = np.argsort(part[measure].to_numpy(float))
            even = np.linspace(0, len(part) - 1, MAX_POINTS - 100)
            part = part.iloc[np.unique(np.r_[order[:50], order[-50:], even.astype(int)])]
        traces.append(
            points(
                part["before"].round(1),
                part[measure].round(2),
                name or heading(measure),
                Marker(colour),
                part["player"],
            )
        )
    for status, rows, rating, symbol in (
        ("loses a rating", is_lost(study.table), "before", "x"),
        ("gains a rating", is_gained(study.table), "after", "triangle-up"),
    ):
        if len(part := study.table[rows].iloc[:: 1 + rows.sum() // MAX_POINTS]):
            traces.append(points(part[rating], np.zeros(len(part)), term(status), Marker("#000000", 9), part["player"]))
            traces[-1]["marker"]["symbol"] = symbol
    axis = msg("Rating under the current rules, points")
    if study.scope:
        axis = msg("Rating under “{book}”, points", book=study.scope.rules[0])
    return figure(study.title, traces, axis, _MEASURES[measure])


def draw_movers(study: Study, measure: str = "change") -> Spec:
    """Draw a bar for each player's change. One who loses or gains a rating has no bar, and their label says why."""
    table = study.table.reset_index(drop=True)
    lost_or_gained = table[is_lost(table) | is_gained(table)].head(MAX_BARS // 3)
    # Those who rise and those who fall take turns, so that neither crowds the other out.
    sizes = table[measure].dropna().astype(float)
    rank_in_direction = sizes.abs().groupby(sizes > 0).rank(ascending=False, method="first")
    shown = table.loc[rank_in_direction.nsmallest(MAX_BARS - len(lost_or_gained)).index]
    table = pd.concat([lost_or_gained, shown.sort_values(measure, ascending=False)])
    names = table["player"].astype(object)
    if table["list"].nunique() > 1:
        names = names + " · " + table["list"].map(term)
    names = names.mask(is_lost(table), names + ": " + term("loses a rating"))
    names = names.mask(is_gained(table), names + ": " + term("gains a rating"))
    parts = [*by_book(table, 1)]
    if "status" in table and "book" not in table:
        by_status = table.dropna(subset=measure).groupby("status", sort=False)
        parts = [(term(name), _STATUS_COLOURS.get(str(name), REFORM), part) for name, part in by_status]
        parts = parts or [("", REFORM, lost_or_gained)]
    traces = [bars(names[part.index], part[measure], name, colour, horizontal=True) for name, colour, part in parts]
    chart = figure(
        study.title, traces, _MEASURES[measure], "", category_axes="y", height=max(280, 130 + 20 * len(table))
    )
    chart["layout"]["yaxis"] |= {"categoryarray": json_values(names.unique())}
    chart["layout"] |= {"showlegend": True} if "book" in table else {"barmode": "relative"}
    if len(lost_or_gained) and traces:
        # An axis shows only the names that some trace has.
        traces.append(
            bars(names[lost_or_gained.index], np.zeros(len(lost_or_gained)), "", REFORM, horizontal=True)
            | {"showlegend": False}
        )
    return chart


def draw_groups(study: Study, value: str, by: str = "", order: "pd.Index[str] | None" = None) -> Spec:
    """Draw a bar for each group and book, with its interval. If there are many groups, only the largest are drawn.

    `value` is the column to draw, and `by` is what the players are grouped by. `order` is the order of the groups,
    and is given only for a table that has reforms without the current rules.
    """
    table = study.table
    traces = []
    names = table["group"].astype(object).map(term if by == "list" else str)
    if names.nunique() > MAX_BARS:
        table = table[names.isin(table["players"].groupby(names).max().nlargest(MAX_BARS).index)]
    if "lost" in table and table["lost"].any():
        lost = table["lost"].groupby(names).transform("max")
        names = names.mask(lost > 0, names + lost.map(lambda n: f" ({msg('become unrated: {n}', n=n)})"))
    if value == "surprise":
        names = names.mask(
            table["low"].isna().reindex(names.index, fill_value=False), names + f" ({msg('too few to tell')})"
        )
    for name, colour, part in by_book(table, 0 if order is None else 1):
        trace = bars(names[part.index], part[value], name, colour)
        traces.append(with_intervals(trace, part[value], part["low"], part["high"]) if "low" in part else trace)
    label = heading(value) if value in ("surprise", "mean_places") else msg("{measure}, points", measure=heading(value))
    chart = figure(study.title, traces, _GROUPINGS.get(by, ""), label, category_axes="x")
    if order is not None:
        positions = order.get_indexer(pd.Index(table["group"]))
        chart["layout"]["xaxis"]["categoryarray"] = json_values(names[table.index].iloc[np.argsort(positions)].unique())
    return chart


@dataclass(frozen=True)
class LineChart:
    """A callable that draws each column of a study's table against the first.

    `axes` has the titles of the two axes, and each mark is a point to highlight, as (x, y, name).
    """

    axes: tuple[Text, Text]
    marks: tuple[tuple[float, float, Text], ...] = ()

    def __call__(self, study: Study) -> Spec:
        x, *columns = study.table.columns
        traces = [
            line(study.table[x], study.table[name], heading(name), colour, shape="hv" if x == "date" else "linear")
            for name, colour in zip(columns, cycle(COLOURS), strict=False)
        ]
        traces += [points([mark_x], [mark_y], name, Marker("#000000", 13)) for mark_x, mark_y, name in self.marks]
        return figure(study.title, traces, *self.axes, height=340)


@dataclass(frozen=True)
class OwnFigure:
    """A callable that gives a user's own plotly figure. `picture` is the PNG that a browser drew of it, if any."""

    figure: Spec
    picture: bytes = b""

    def __call__(self, study: Study) -> Spec:
        return dict(self.figure)
