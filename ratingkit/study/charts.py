"""Results in, plotly figures out. Each chart is defined once, as JSON, for the screen and for print."""

from collections.abc import Iterator
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd

from ratingkit.engine.run import Run
from ratingkit.engine.study import Study
from ratingkit.errors import InputError
from ratingkit.rules import shown
from ratingkit.study.comparison import Comparison
from ratingkit.study.sweeps import sweep_study
from ratingkit.study.traces import (
    CHARTS,
    COLOURS,
    CURRENT,
    MOST_POINTS,
    REFORM,
    Spec,
    band,
    bars,
    draws,
    figure,
    heatmap,
    line,
    points,
    values,
)
from ratingkit.text.headings import heading, term
from ratingkit.text.language import Message, msg

CONFIG = {"displaylogo": False, "showSendToCloud": False, "responsive": True, "typesetMath": False}


def chart(result: Any) -> Any:
    """The plotly figure of a run, a comparison, a sweep, or any other study.

    >>> import ratingkit as rk
    >>> rk.chart(rk.replay(rk.sample("hand"), "elo")).data[0].type
    'bar'
    """
    import plotly.graph_objects as go
    import plotly.io as pio

    for name in ("plotly_mimetype", "jupyterlab", "notebook", "browser"):
        pio.renderers[name].config = {**CONFIG, **pio.renderers[name].config}
    drawn = spec(result)
    return go.Figure(drawn["data"], {**drawn["layout"], "template": "none"})


def as_study(result: Any) -> Study:
    """Any result as a title, a finding and a table."""
    if isinstance(result, Run):
        return Study("list", result.title, result.finding, result.ratings)
    if isinstance(result, Comparison):
        return Study("comparison", result.title, result.finding, result.players, {"comparison": result})
    if isinstance(result, pd.DataFrame) and "sweep" in result.attrs:
        return sweep_study(result)
    result = getattr(result, "error", result)
    if not isinstance(result, Study):
        raise InputError(msg("Give a run, a comparison, a sweep or a study, not {kind}.", kind=type(result).__name__))
    return result


def spec(result: Any) -> Spec:
    study = as_study(result)
    if study.kind not in CHARTS:
        raise InputError(msg("This result is a table, and has no chart."))
    return CHARTS[study.kind](study)


def has_chart(study: Study) -> bool:
    return study.kind in CHARTS


def _by_book(table: pd.DataFrame, first: int = 0) -> Iterator[tuple[str, str, pd.DataFrame]]:
    names = table["book"].astype("str") if "book" in table else pd.Series("", table.index)
    for (name, part), colour in zip(table.groupby(names, sort=False), cycle(COLOURS[first:]), strict=False):
        yield str(name), colour, part


@draws("list")
def _list(study: Study) -> Spec:
    table = study.table.dropna(subset="rating")
    if len(table) <= 25 and table["list"].nunique() <= 1:
        trace = bars(table["player"], table["rating"], "", CURRENT, flat=True)
        drawn = figure(
            study.title, [trace], msg("Rating, points"), "", names="y", height=max(260, 110 + 24 * len(table))
        )
        low, high = np.nan_to_num([table["rating"].min(), table["rating"].max()])
        drawn["layout"]["xaxis"] |= {"range": [low - (high - low) / 4 - 10, high + 10]} if low > 0 else {}
        return drawn
    edges = np.histogram_bin_edges(table["rating"], 30)
    traces = [
        bars((edges[1:] + edges[:-1]) / 2, np.histogram(part["rating"], edges)[0], term(name), colour)
        for (name, part), colour in zip(table.groupby("list", sort=False), cycle(COLOURS), strict=False)
    ]
    return figure(study.title, traces, msg("Rating, points"), msg("Players"), barmode="relative", bargap=0.05)


@draws("comparison")
def _comparison(study: Study) -> Spec:
    traces = []
    for name, colour, part in _by_book(study.table.dropna(subset="change"), 1):
        if len(part) > MOST_POINTS:
            # An even draw from the list, with the extremes that the finding names.
            order = np.argsort(part["change"].to_numpy())
            part = part.iloc[
                np.unique(np.r_[order[:50], order[-50:], np.linspace(0, len(part) - 1, MOST_POINTS - 100).astype(int)])
            ]
        traces.append(points(part["before"].round(1), part["change"].round(2), name, colour, part["player"]))
    return figure(study.title, traces, msg("Rating under the current rules, points"), msg("Change, points"))


@draws("movers")
def _movers(study: Study) -> Spec:
    table = study.table.dropna(subset="change")
    table = table.loc[table["change"].abs().nlargest(24).index].sort_values("change", ascending=False)
    names = (
        table["player"] + (" · " + table["list"].map(term) if table["list"].nunique() > 1 else "")
        if len(table)
        else table["player"]
    )
    parts = (
        table.groupby("status", sort=False)
        if "status" in table
        else ((name, part) for name, _, part in _by_book(table))
    )
    traces = [
        bars(names[part.index], part["change"], term(name), colour, flat=True)
        for (name, part), colour in zip(parts, cycle(COLOURS[1:]), strict=False)
    ]
    return figure(study.title, traces, msg("Change, points"), "", names="y", height=max(280, 130 + 20 * len(table)))


@draws("groups")
def _groups(study: Study) -> Spec:
    value = study.facts["value"]
    traces = [
        bars(part["group"].astype(object), part[value], name, colour)
        for name, colour, part in _by_book(study.table, value == "mean_change")
    ]
    label = heading(value) if value == "surprise" else msg("{measure}, points", measure=heading(value))
    return figure(study.title, traces, "", label, names="x")


@draws("path")
def _path(study: Study) -> Spec:
    dated = study.table["date"].notna().all()
    traces = [
        line(
            part["date"] if dated else np.arange(1, len(part) + 1),
            part["rating"],
            name,
            colour,
            shape="hv",
            markers=len(part) < 30,
        )
        for name, colour, part in _by_book(study.table)
    ]
    return figure(study.title, traces, msg("Date") if dated else msg("Games"), msg("Rating, points"))


@draws("quality")
def _quality(study: Study) -> Spec:
    table = (
        study.table.reindex(columns=["book", "loss_change", "loss_low", "loss_high"]).astype({"book": "str"}).fillna(0)
    )
    traces = []
    for name, colour, part in _by_book(table):
        trace = points(part["loss_change"], part["book"], name, colour, size=12)
        reach = {
            "array": values(part["loss_high"] - part["loss_change"]),
            "arrayminus": values(part["loss_change"] - part["loss_low"]),
        }
        traces.append({**trace, "showlegend": False, "error_x": {**reach, "symmetric": False, "color": colour}})
    return figure(
        study.title,
        traces,
        msg("Change of log loss, with its 95% interval (left is better)"),
        "",
        names="y",
        height=200 + 35 * len(table),
    )


@draws("calibration")
def _calibration(study: Study) -> Spec:
    table = study.table[study.table["games"] >= min(10, study.table["games"].max())]
    gap = table["gap_from"] + study.facts["step"] / 2
    traces = [
        line(gap, 100 * table["expected"], heading("expected"), CURRENT),
        points(gap, 100 * table["actual"], heading("actual"), COLOURS[2], size=10),
    ]
    return figure(study.title, traces, msg("Rating gap, points"), msg("The favourite's score, %"))


@draws("grid")
def _grid(study: Study) -> Spec:
    table = study.table[study.table["games"] >= min(20, study.table["games"].max())]
    step = study.facts["step"]
    grid = table.pivot_table(index="own", columns="against", values="surprise")
    bands = {start: f"{start:.0f}–{start + step - 1:.0f}" for start in (*grid.index, *grid.columns)}
    trace = heatmap(grid.rename(index=bands, columns=bands), heading("surprise"), signed=True)
    return figure(study.title, [trace], msg("Opponent's rating"), msg("Own rating"), names="xy")


@draws("balance")
def _balance(study: Study) -> Spec:
    table = study.table
    sources = [name for name in table.columns[2:-2] if table[name].any()]
    traces = [
        bars(table["year"], table[name], heading(name), colour)
        for name, colour in zip(sources, cycle(COLOURS[2:7] + COLOURS[:2]), strict=False)
    ]
    traces.append(points(table["year"], table["change"], msg("Total"), "#000000"))
    return figure(
        study.title,
        traces,
        msg("Year"),
        msg("Change of the mean, points"),
        barmode="relative",
        names="x" * (len(table) < 15),
    )


@draws("levels")
def _levels(study: Study) -> Spec:
    table = study.table
    traces = [band(table["date"], table["mean"] - table["spread"], table["mean"] + table["spread"], CURRENT)]
    traces.append(line(table["date"], table["mean"], msg("Mean ± spread"), CURRENT))
    traces += [
        line(table["date"], table[name], heading(name), colour)
        for name, colour in (("rank_10", COLOURS[2]), ("rank_100", COLOURS[3]))
        if name in table
    ]
    return figure(study.title, traces, msg("Date"), msg("Rating, points"))


@draws("sweep")
def _sweep(study: Study) -> Spec:
    keys, table = list(study.facts), study.table
    measure = "log_loss" if "log_loss" in table and table["log_loss"].notna().any() else "jump"
    label = msg("Log loss (lower is better)") if measure == "log_loss" else msg("Mean jump, points a game")
    table = table.assign(**{key: table[key].map(shown).map(str) for key in keys if table[key].dtype.kind not in "iuf"})
    labels = [Message(study.facts[key][0]) for key in keys]
    if len(keys) > 1:
        grid = table.pivot_table(index=keys[1], columns=keys[0], values=measure, aggfunc="min")
        return figure(study.title, [heatmap(grid, label, signed=False)], labels[0], labels[1], height=440)
    x, numeric = table[keys[0]], table[keys[0]].dtype.kind in "iuf"
    traces = [
        line(x, table[measure], heading(measure), COLOURS[6])
        if numeric
        else points(x, table[measure], heading(measure), COLOURS[6], size=10)
    ]
    now = study.facts[keys[0]][1]
    marked = [
        (msg("Current"), CURRENT, x == (now if numeric else str(shown(now)))),
        (msg("Best"), REFORM, (table[measure] == table[measure].min()) & (measure == "log_loss")),
    ]
    traces += [
        points(x[rows], table[measure][rows], name, colour, size=13) for name, colour, rows in marked if rows.any()
    ]
    return figure(study.title, traces, labels[0], label, names="" if numeric else "x")


@draws("tuning")
def _tuning(study: Study) -> Spec:
    traces = [
        points(part["log_loss"], part["part"], name, colour, size=14) for name, colour, part in _by_book(study.table)
    ]
    return figure(study.title, traces, msg("Log loss (lower is better)"), "", names="y", height=280)


@draws("table")
def _table(study: Study) -> Spec:
    table, names = study.table, study.facts["names"]
    traces = [
        line(table["gap"], table["table"], names[0], CURRENT, shape="hv"),
        line(table["gap"], table["curve"], names[1], REFORM),
    ]
    return figure(study.title, traces, msg("Rating gap, points"), msg("The favourite's score, %"))


@draws("origin")
def _origin(study: Study) -> Spec:
    trace = bars(study.table["curve"], study.table["differing"], "", CURRENT, flat=True)
    return figure(study.title, [trace], heading("differing"), "", names="y")


@draws("bands")
def _bands(study: Study) -> Spec:
    _, along, value = study.table.columns[:3]
    traces = []
    for name, colour, part in _by_book(study.table):
        traces += [band(part[along], part["low"], part["high"], colour), line(part[along], part[value], name, colour)]
    return figure(study.title, traces, heading(along), msg("{measure}, points", measure=heading(value)))


@draws("reconciliation")
def _reconciliation(study: Study) -> Spec:
    table = study.facts["readings"].head(8)
    trace = bars(table["reading"], table["matches"], "", CURRENT, flat=True)
    return figure(
        msg("Which reading of the rules fits best?"),
        [trace],
        msg("Ratings that match"),
        "",
        names="y",
        height=150 + 28 * len(table),
    )


@draws("lines")
def _lines(study: Study) -> Spec:
    """Each column against the first, on the axes that the study names."""
    x, *columns = study.table.columns
    traces = [
        line(study.table[x], study.table[name], heading(name), colour, shape="hv" if x == "date" else "linear")
        for name, colour in zip(columns, cycle(COLOURS), strict=False)
    ]
    traces += [points([at], [value], name, "#000000", size=13) for at, value, name in study.facts.get("marks", ())]
    drawn = figure(study.title, traces, *study.facts["axes"], height=340)
    for axis, limits in zip(("xaxis", "yaxis"), study.facts.get("ranges", ()), strict=False):
        drawn["layout"][axis]["range"] = limits
    return drawn
