"""A plotly chart drawn for print by matplotlib, from the same traces."""

import io
import textwrap
from html import unescape
from typing import Any

import numpy as np
import pandas as pd

from ratingkit.errors import InputError
from ratingkit.study.traces import COLOURS, Spec
from ratingkit.text.language import msg, word

WIDTH = 7.0
"""Inches."""


def picture(chart: Spec) -> bytes:
    """The chart as a PNG."""
    import matplotlib
    from matplotlib.figure import Figure

    layout = chart.get("layout", {})
    with matplotlib.rc_context(
        {"text.parse_math": False, "font.size": 8.5, "axes.spines.top": False, "axes.spines.right": False}
    ):
        figure = Figure(figsize=(WIDTH, min(layout.get("height", 380) / 125, 8)), layout="constrained")
        axes = figure.subplots()
        _Drawing(axes, chart).draw()
        axes.set_title(textwrap.fill(_title(layout), 90), loc="left")
        axes.set(xlabel=_title(layout.get("xaxis", {})), ylabel=textwrap.fill(_title(layout.get("yaxis", {})), 40))
        if layout.get("showlegend", len(chart["data"]) > 1) and axes.get_legend_handles_labels()[0]:
            figure.legend(loc="outside lower center", ncols=3, frameon=False)
        target = io.BytesIO()
        figure.savefig(target, format="png", dpi=200)
    return target.getvalue()


def _title(part: Spec) -> str:
    return unescape(part.get("title", {}).get("text", ""))


class _Drawing:
    def __init__(self, axes: Any, chart: Spec) -> None:
        self.axes, self.traces, self.layout = axes, chart["data"], chart.get("layout", {})
        self.names: dict[str, dict[str, int]] = {"x": {}, "y": {}}
        self.dated: set[str] = set()
        self.stacks: dict[tuple[float, bool], float] = {}

    def draw(self) -> None:
        for number, trace in enumerate(self.traces):
            kind = trace.get("type", "scatter").removesuffix("gl")
            if kind not in ("scatter", "bar", "heatmap"):
                raise InputError(
                    msg(
                        "A chart of the kind {kind} cannot be printed. Pin lines, points, bars or a heatmap.", kind=kind
                    )
                )
            colour = trace.get("line", {}).get("color") or trace.get("marker", {}).get("color")
            colour = colour if isinstance(colour, str) and colour.startswith("#") else COLOURS[number % len(COLOURS)]
            label = (
                textwrap.shorten(unescape(trace.get("name", "")), 45, placeholder="…")
                if trace.get("showlegend", True)
                else ""
            )
            getattr(self, f"_{kind}")(trace, self._places(trace, "x"), self._places(trace, "y"), colour, label)
        self.axes.set_axisbelow(True)
        self.axes.grid(color="#e8e8e8")
        for letter, names in self.names.items():
            axis, given = getattr(self.axes, f"{letter}axis"), self.layout.get(f"{letter}axis", {})
            if names:
                axis.set_ticks(
                    list(names.values()), [textwrap.fill(unescape(name), 40 if letter == "y" else 16) for name in names]
                )
            elif letter not in self.dated:
                axis.set_major_formatter(lambda value, _: word(value))
            if "range" in given and letter not in self.dated:
                self.axes.set(**{f"{letter}lim": given["range"]})
            axis.set_inverted(given.get("autorange") == "reversed")

    def _places(self, trace: Spec, letter: str) -> Any:
        values = trace.get(letter) or list(range(len(trace.get("y" if letter == "x" else "x") or ())))
        named = self.layout.get(f"{letter}axis", {}).get("type") == "category"
        if not named and not any(isinstance(value, str) for value in values):
            return np.array(values, float)
        if not named and (dates := pd.to_datetime(pd.Series(values), errors="coerce", format="ISO8601")).notna().all():
            self.dated.add(letter)
            return dates.to_numpy()
        names = self.names[letter]
        return np.array([names.setdefault(word(value), len(names)) for value in values], float)

    def _scatter(self, trace: Spec, x: Any, y: Any, colour: str, label: str) -> None:
        mode = trace.get("mode", "lines")
        if trace.get("fill") == "toself":
            self.axes.fill(x, y, color=trace.get("fillcolor", colour), alpha=trace.get("opacity", 0.2), linewidth=0)
            return
        style = {
            "linestyle": "-" if "lines" in mode else "",
            "marker": "o" if "markers" in mode else "",
            "alpha": 1 if "lines" in mode else 0.75,
        }
        size = trace.get("marker", {}).get("size", 6)
        steps = "steps-post" if trace.get("line", {}).get("shape") == "hv" else "default"
        self.axes.plot(
            x,
            y,
            color=colour,
            label=label,
            markersize=size * 0.55 if isinstance(size, int | float) else 3,
            drawstyle=steps,
            **style,
        )
        if reach := trace.get("error_x"):
            self.axes.errorbar(
                x, y, xerr=np.abs([reach.get("arrayminus", reach["array"]), reach["array"]]), color=colour, capsize=3
            )
            self.axes.margins(y=0.5)

    def _bar(self, trace: Spec, x: Any, y: Any, colour: str, label: str) -> None:
        flat = trace.get("orientation") == "h"
        places, sizes = (y, np.nan_to_num(x)) if flat else (x, np.nan_to_num(y))
        if places.dtype.kind == "M":
            self.axes.bar(places, sizes, color=colour, label=label)
            return
        width, base = (
            0.85 * (1 if self.names["y" if flat else "x"] else np.diff(np.unique(places)).min(initial=1e9) % 1e9 or 1),
            np.zeros(len(places)),
        )
        if self.layout.get("barmode") in ("relative", "stack"):
            for at, key in enumerate(zip(places, sizes > 0, strict=True)):
                base[at] = self.stacks.get(key, 0)
                self.stacks[key] = base[at] + sizes[at]
        else:
            bars = [own for own in self.traces if own.get("type") == "bar"]
            width /= len(bars)
            places = places + width * (next(at for at, own in enumerate(bars) if own is trace) - (len(bars) - 1) / 2)
        (self.axes.barh if flat else self.axes.bar)(places, sizes, width, base, color=colour, label=label)

    def _heatmap(self, trace: Spec, x: Any, y: Any, colour: str, label: str) -> None:
        z = np.array(trace["z"], float)
        reach = np.nanmax(np.abs(z), initial=1e-9)
        scale = {"cmap": "RdBu_r", "vmin": -reach, "vmax": reach} if "zmid" in trace else {}
        x, y = (own if len(own) else np.arange(size) for own, size in zip((x, y), z.shape[::-1], strict=True))
        mesh = self.axes.pcolormesh(x, y, z, shading="nearest", **scale)
        self.axes.figure.colorbar(mesh, label=textwrap.fill(_title(trace.get("colorbar", {})), 40), format=None)
