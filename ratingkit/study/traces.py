"""The building blocks of every chart, as plotly's JSON. Users' text is escaped here, once."""

import math
import re
from collections.abc import Iterable, Iterator
from html import escape
from itertools import cycle
from typing import NamedTuple

import numpy as np
import pandas as pd

from ratingkit.study.result import Spec
from ratingkit.text.language import Text, current_language

Column = Iterable[object]
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#7F7F7F", "#000000", "#F0E442")
"""Okabe and Ito's colour-blind-safe set. The current rules have the first, and the reform the second."""
CURRENT, REFORM, GREY = COLOURS[0], COLOURS[1], COLOURS[6]
MAX_POINTS = 600
"""A chart shows no more points than this: more would only hide each other, and slow a slider down."""


class Marker(NamedTuple):
    """How the points of a scatter trace look."""

    colour: str
    size: int = 7


def by_book(table: pd.DataFrame, first_colour: int = 0) -> Iterator[tuple[str, str, pd.DataFrame]]:
    """Yield each book's name, colour and rows. `first_colour` is 1 for a table that has only reforms."""
    names = table["book"].astype("str") if "book" in table else pd.Series("", table.index)
    for (name, part), colour in zip(table.groupby(names, sort=False), cycle(COLOURS[first_colour:]), strict=False):
        yield str(name), colour, part


def escape_text(value: object) -> str:
    """Escape a value so that plotly shows it literally, and not as HTML, TeX or a template."""
    return escape(str(value), quote=False).replace("$", "&#36;").replace("%{", "%&#123;")


def json_values(column: Column) -> list[float | str | None]:
    """Convert a column of numbers, dates or names to a list that JSON can hold."""
    series = pd.Series(column)
    if series.dtype.kind in "iuf":
        numbers = series.to_numpy(float, na_value=np.nan).round(6)
        return [number if math.isfinite(number) else None for number in numbers.tolist()]
    return [*series.dt.strftime("%Y-%m-%d")] if series.dtype.kind == "M" else [escape_text(value) for value in series]


def line(x: Column, y: Column, name: Text, colour: str, *, markers: bool = False, **style: str) -> Spec:
    """Return a line trace. `style` is added to plotly's line options."""
    mode = "lines+markers" if markers else "lines"
    return {
        "type": "scatter",
        "mode": mode,
        "x": json_values(x),
        "y": json_values(y),
        "name": escape_text(name),
        "line": {"color": colour, "width": 2, **style},
    }


def points(x: Column, y: Column, name: Text, marker: Marker, labels: Column | None = None) -> Spec:
    """Return a scatter trace. `labels` are shown on hovering."""
    trace = {"type": "scatter", "mode": "markers", "x": json_values(x), "y": json_values(y), "name": escape_text(name)}
    hover = {} if labels is None else {"hovertext": json_values(labels)}
    return {**trace, **hover, "marker": {"color": marker.colour, "size": marker.size, "opacity": 0.75}}


def bars(x: Column, y: Column, name: Text, colour: str, *, horizontal: bool = False) -> Spec:
    """Return a trace with a bar of length `y` at each `x`."""
    coordinates = (
        {"y": json_values(x), "x": json_values(y), "orientation": "h"}
        if horizontal
        else {"x": json_values(x), "y": json_values(y)}
    )
    return {"type": "bar", **coordinates, "name": escape_text(name), "marker": {"color": colour}}


def with_intervals(
    trace: Spec, value: "pd.Series[float]", low: "pd.Series[float]", high: "pd.Series[float]", axis: str = "y"
) -> Spec:
    """Add error bars from `low` to `high` along an axis. A bar or point that has no interval is drawn faint."""
    lengths = {"array": json_values(high - value), "arrayminus": json_values(value - low), "symmetric": False}
    marker = {**trace.get("marker", {}), "opacity": np.where(pd.isna(low), 0.35, 1).tolist()}
    return {**trace, "marker": marker, f"error_{axis}": {**lengths, "color": "#333333", "thickness": 1.2, "width": 3}}


def band(x: Column, low: Column, high: Column, colour: str) -> Spec:
    """Return a trace that shades the area between `low` and `high`."""
    outline = {
        "x": json_values(x) + json_values(x)[::-1],
        "y": json_values(low) + json_values(high)[::-1],
        "line": {"width": 0},
    }
    return {
        "type": "scatter",
        "mode": "lines",
        **outline,
        "fill": "toself",
        "fillcolor": colour,
        "opacity": 0.15,
        "showlegend": False,
        "hoverinfo": "skip",
    }


def heatmap(grid: pd.DataFrame, name: Text, *, signed: bool, labels: pd.DataFrame | None = None) -> Spec:
    """Return a heatmap trace, whose colours are centred on zero if it is `signed`.

    `labels` are written in the cells unescaped, so they must not hold users' text.
    """
    scale: Spec = (
        {"colorscale": [[0, "#67A9CF"], [0.5, "#F2F2F2"], [1, "#EF8A62"]], "zmid": 0}
        if signed
        else {"colorscale": "Viridis"}
    )
    coordinates = {
        "x": json_values(grid.columns),
        "y": json_values(grid.index),
        "z": [json_values(row) for row in grid.to_numpy(float)],
    }
    if signed:
        limit = max(1, np.nanmax(np.abs(grid.to_numpy(float)), initial=0))
        scale |= {"zmin": -limit, "zmax": limit}
    if labels is not None:
        scale |= {"text": labels.fillna("").to_numpy().tolist(), "texttemplate": "%{text}", "xgap": 1, "ygap": 1}
    return {
        "type": "heatmap",
        **coordinates,
        **scale,
        "colorbar": {"title": {"text": escape_text(name), "side": "right", "font": {"size": 12}}},
        "hoverongaps": False,
    }


def figure(title: Text, traces: list[Spec], x: Text, y: Text, *, category_axes: str = "", **layout: object) -> Spec:
    """Return a figure with the shared layout. `x` and `y` are the titles of its axes.

    `category_axes` lists the axes, "x" or "y", that hold names, which stay text even if they look like numbers.
    """
    axes: Spec = {
        f"{axis}axis": {
            "title": {"text": escape_text(label), "standoff": 8, "font": {"size": 13}},
            "automargin": True,
            "gridcolor": "#e8e8e8",
            "zerolinecolor": "#999",
            "exponentformat": "none",
        }
        for axis, label in (("x", x), ("y", y))
    }
    if current_language() == "ru" and any(
        re.fullmatch(r"\d{4}-\d\d-\d\d", str(trace["x"][0])) for trace in traces if trace["x"]
    ):
        # plotly would name the months in English.
        steps = (([None, "M1"], "%d.%m.%Y"), (["M1", "M11"], "%m.%Y"), (["M11", None], "%Y"))
        axes["xaxis"] |= {
            "hoverformat": "%d.%m.%Y",
            "tickformatstops": [{"dtickrange": span, "value": form} for span, form in steps],
        }
    for axis in category_axes:
        axes[f"{axis}axis"] |= {"type": "category"} | (
            {"autorange": "reversed", "dtick": 1} if category_axes == "y" else {}
        )
    return {
        "data": traces,
        "layout": {
            "title": {"text": escape_text(title), "x": 0.01, "font": {"size": 15}},
            **axes,
            "showlegend": sum(trace.get("showlegend", True) for trace in traces) > 1,
            "legend": {"orientation": "h", "yref": "container", "y": 0, "yanchor": "bottom"},
            "margin": {"l": 60, "r": 20, "t": 45, "b": 50},
            "height": 380,
            "font": {"size": 13, "family": "system-ui, sans-serif"},
            "paper_bgcolor": "white",
            "plot_bgcolor": "white",
            "separators": ", " if current_language() == "ru" else ".,",
            **layout,
        },
    }
