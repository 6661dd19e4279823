"""A plotly chart drawn for print by matplotlib, from the same traces."""

import base64
import io
import json
import re
import textwrap
from collections.abc import Sequence
from html import unescape
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ratingkit.errors import InputError
from ratingkit.storage import PathLike, save
from ratingkit.study import charts
from ratingkit.study.histograms import with_histograms_as_bars
from ratingkit.study.result import Spec
from ratingkit.study.traces import COLOURS
from ratingkit.text.language import msg, say, word

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

WIDTH = 7.0
"""Inches."""
_SYMBOLS = {"x": "X", "triangle-up": "^", "square": "s", "diamond": "D"}
_LETTERS_ACROSS = 85
"""About how many letters fit under the horizontal axis."""
_NOT_PRINTABLE = msg(
    "This chart cannot be printed. Use one plot of lines, points, bars, boxes, a histogram or a heatmap."
)
Places = NDArray[Any]
"""Where a trace's values lie along an axis: numbers, or days."""


def picture(chart: Spec) -> bytes:
    """The chart as a PNG. One that cannot be drawn, as an old pin may hold, leaves its title and says so."""
    try:
        return _png(chart)
    except InputError:
        layout = {"title": chart.get("layout", {}).get("title", {}), "height": 100}
        return _png({"data": [], "layout": layout}, say("This chart can be seen only on the screen."))


def refuse_unprintable(chart: Spec) -> None:
    """Raise an `InputError` unless a report can print the chart."""
    _png(chart)


def save_chart(result: object, path: PathLike) -> Path:
    """Save a plotly figure, or the chart of any result, as a PNG file."""
    if Path(path).suffix.lower() != ".png":
        raise InputError(msg("{file}: a chart is saved as a picture. End the name with .png.", file=path))
    return save(path, _png(plain_figure(result) if hasattr(result, "to_plotly_json") else charts.spec(result)))


def plain_figure(figure: object) -> Spec:
    """A plotly figure as JSON that needs nothing to read it: plotly itself packs arrays as base64."""
    from plotly.io import to_json

    def unpacked(part: Spec) -> object:
        if "bdata" not in part:
            return part
        shape = [int(size) for size in str(part.get("shape", -1)).split(",")]
        array = np.frombuffer(base64.b64decode(part["bdata"]), part["dtype"]).reshape(shape)
        return np.where(np.isfinite(array), array.astype(object), np.array(None)).tolist()

    drawn: Spec = json.loads(to_json(figure), object_hook=unpacked)
    drawn["layout"].pop("template", None)
    return drawn


def _png(chart: Spec, instead: str = "") -> bytes:
    import matplotlib
    from matplotlib.figure import Figure

    layout, target = chart.get("layout", {}), io.BytesIO()
    with matplotlib.rc_context(
        {"text.parse_math": False, "font.size": 8.5, "axes.spines.top": False, "axes.spines.right": False}
    ):
        figure = Figure(figsize=(WIDTH, np.clip(layout.get("height", 380) / 125, 0.8, 8)), layout="constrained")
        axes = figure.subplots()
        figure.suptitle(textwrap.fill(_title(layout), 85), x=0.01, ha="left")
        try:
            if instead:
                axes.set_axis_off()
                axes.text(0, 0.5, instead)
            else:
                _Drawing(figure, axes, with_histograms_as_bars(chart)).draw()
            figure.savefig(target, format="png", dpi=200)
        except (ArithmeticError, LookupError, TypeError, ValueError) as error:  # a reader's figure may hold anything
            raise InputError(_NOT_PRINTABLE) from error
    return target.getvalue()


def _plain(text: object) -> str:
    """Text without plotly's markup."""
    return unescape(re.sub(r"</?(b|i|sub|sup|span)\b[^>]*>", "", str(text).replace("<br>", "\n")))


def _title(part: Spec) -> str:
    return _plain(part.get("title", {}).get("text", ""))


def _colour(given: object, otherwise: str) -> str:
    from matplotlib.colors import is_color_like

    if isinstance(given, str) and given.startswith("rgb"):
        return "#" + "".join(f"{int(float(part)):02x}" for part in re.findall(r"[\d.]+", given)[:3])
    return given if isinstance(given, str) and is_color_like(given) else otherwise


class _Drawing:
    def __init__(self, figure: "Figure", axes: "Axes", chart: Spec) -> None:
        self.figure, self.axes, self.layout = figure, axes, chart.get("layout", {})
        self.traces = [trace for trace in chart["data"] if trace.get("visible", True) is True]
        self.names = {
            letter: {word(name): at for at, name in enumerate(self._axis(letter).get("categoryarray", ()))}
            for letter in "xy"
        }
        self.dated: set[str] = set()
        self.stacks: dict[tuple[float, bool], float] = {}

    def _axis(self, letter: str) -> Spec:
        axis: Spec = self.layout.get(f"{letter}axis", {})
        return axis

    def draw(self) -> None:
        drawers = {"scatter": self._scatter, "bar": self._bar, "box": self._box, "heatmap": self._heatmap}
        for number, trace in enumerate(self.traces):
            kind = trace.get("type", "scatter").removesuffix("gl")
            if kind not in drawers or (trace.get("xaxis", "x"), trace.get("yaxis", "y")) != ("x", "y"):
                raise InputError(_NOT_PRINTABLE)
            given = trace.get("line", {}).get("color") or trace.get("marker", {}).get("color")
            label = _plain(trace.get("name", "")) if trace.get("showlegend", True) else ""
            drawers[kind](trace, _colour(given, COLOURS[number % len(COLOURS)]), textwrap.fill(label, 50))
        self._rules()
        self.axes.set_axisbelow(True)
        across = 100 - min(45, max(map(len, self.names["y"]), default=0))  # names beside the plot leave it less room
        self.axes.set(
            xlabel=textwrap.fill(_title(self._axis("x")), across), ylabel=textwrap.fill(_title(self._axis("y")), 30)
        )
        for letter in "xy":
            self._finish_axis(letter)
        labels = self.axes.get_legend_handles_labels()[1]
        if labels and self.layout.get("showlegend", len(self.traces) > 1):
            self.figure.legend(loc="outside lower center", ncols=3 if max(map(len, labels)) < 32 else 2, frameon=False)

    def _rules(self) -> None:
        """The straight lines across the plot that `add_hline` and `add_vline` make."""
        for shape in self.layout.get("shapes", ()):
            for letter, across, rule in (("y", "x", self.axes.axhline), ("x", "y", self.axes.axvline)):
                if shape.get("type") == "line" and shape.get(f"{across}ref") in (f"{across} domain", "paper"):
                    rule(self._placed([shape[f"{letter}0"]], letter)[0], color="#555555", linewidth=1)

    def _finish_axis(self, letter: str) -> None:
        axis, given, names = getattr(self.axes, f"{letter}axis"), self._axis(letter), self.names[letter]
        axis.grid(not any(trace.get("type") == "heatmap" for trace in self.traces))
        axis.set_tick_params(grid_color="#e8e8e8")
        if names:
            self._name_ticks(letter, [_plain(name) for name in names])
        elif given.get("type") == "log":
            self.axes.set(**{f"{letter}scale": "log"})
        elif letter not in self.dated:
            axis.set_major_formatter(lambda value, _: word(value))
            low, high = given.get("range") or axis.get_view_interval()
            if given.get("rangemode") == "tozero":
                low, high = min(low, 0), max(high, 0)
            self.axes.set(**{f"{letter}lim": (low, high)})
            if low < 0 < high:
                (self.axes.axvline if letter == "x" else self.axes.axhline)(0, color="#999999", linewidth=0.7, zorder=1)
        if given.get("autorange") == "reversed":
            axis.set_inverted(True)

    def _name_ticks(self, letter: str, names: Sequence[str]) -> None:
        """Names are wrapped, slanted, and at last thinned, so that none prints over another."""
        places = np.arange(len(names))[:: 1 + len(names) // 45]
        shown, room = [names[at] for at in places], _LETTERS_ACROSS // len(places) - 1
        if letter == "y":
            self.axes.set_yticks(places, [textwrap.fill(name, 45) for name in shown])
            self.axes.set_ylim(-0.6, len(names) - 0.4)
        elif (
            max(len(part) for name in shown for part in (*name.split(), "")) <= room
            and max(map(len, shown)) <= 3 * room
        ):
            self.axes.set_xticks(places, [textwrap.fill(name, max(room, 1)) for name in shown])
        else:
            short = [name if len(name) <= 28 else name[:27] + "…" for name in shown]
            self.axes.set_xticks(places, short, rotation=45, ha="right", rotation_mode="anchor")

    def _places(self, trace: Spec, letter: str) -> Places:
        other = trace.get("y" if letter == "x" else "x") or ()
        return self._placed(trace.get(letter) or range(len(other)), letter)

    def _placed(self, values: Sequence[object], letter: str) -> Places:
        named = self._axis(letter).get("type") == "category"
        if not named and not any(isinstance(value, str) for value in values):
            return np.array(values, float)
        cells = pd.Series(np.array(values, object), dtype="str")
        dates = pd.to_datetime(cells, errors="coerce", format="ISO8601", utc=True)
        if not named and dates.count() == cells.count():
            self.dated.add(letter)
            return dates.dt.tz_localize(None).to_numpy()
        names = self.names[letter]
        return np.array([names.setdefault(word(value), len(names)) for value in values], float)

    def _whiskers(self, trace: Spec, x: Places, y: Places) -> None:
        for letter in "xy":
            if "array" in (given := trace.get(f"error_{letter}", {})):
                reach = np.abs(np.array([given.get("arrayminus") or given["array"], given["array"]], float))
                across, upward = (reach, None) if letter == "x" else (None, reach)
                self.axes.errorbar(x, y, upward, across, fmt="none", ecolor="#333333", elinewidth=0.8, capsize=2)

    def _scatter(self, trace: Spec, colour: str, label: str) -> None:
        x, y, mode = self._places(trace, "x"), self._places(trace, "y"), trace.get("mode", "lines+markers")
        if trace.get("fill") == "toself":
            shade = _colour(trace.get("fillcolor"), colour)
            self.axes.fill(x, y, color=shade, alpha=trace.get("opacity", 0.2), linewidth=0)
            return
        if trace.get("stackgroup"):
            y = y + [self.stacks.get((at, True), 0) for at in x]
            self.stacks |= {(at, True): top for at, top in zip(x, y, strict=True)}
        marker, stroke = trace.get("marker", {}), trace.get("line", {})
        size = marker.get("size", 6)
        self.axes.plot(
            x,
            y,
            color=colour,
            label=label,
            linestyle=("-" if stroke.get("dash", "solid") == "solid" else "--") if "lines" in mode else "",
            marker=_SYMBOLS.get(str(marker.get("symbol")), "o") if "markers" in mode else "",
            markersize=size * 0.55 if isinstance(size, int | float) else 3,
            alpha=1 if "lines" in mode else 0.75,
            drawstyle="steps-post" if stroke.get("shape") == "hv" else "default",
        )
        if "text" in mode and isinstance(trace.get("text"), list):
            for across, up, words in zip(x, y, trace["text"], strict=False):
                self.axes.text(across, up, _plain(words), fontsize=7, ha="center", va="bottom")
        self._whiskers(trace, x, y)

    def _side_by_side(self, trace: Spec, places: Places, letter: str) -> tuple[Places, float]:
        """Where a trace's bars or boxes stand among those of the others, and how wide they are."""
        from matplotlib.dates import date2num

        if places.dtype.kind == "M":
            (self.axes.xaxis if letter == "x" else self.axes.yaxis).axis_date()
            places = date2num(places)  # type: ignore[no-untyped-call]
        gaps = np.diff(np.unique(places[~np.isnan(places)]))
        width = 0.85 * (gaps.min() if len(gaps) and not self.names[letter] else 1)
        if self.layout.get(f"{trace['type']}mode", "group" if trace["type"] == "bar" else "") != "group":
            return places, width
        alike = [id(own) for own in self.traces if own.get("type") == trace["type"]]
        return places + width / len(alike) * (alike.index(id(trace)) - (len(alike) - 1) / 2), width / len(alike)

    def _bar(self, trace: Spec, colour: str, label: str) -> None:
        flat = trace.get("orientation") == "h"
        along, across = "yx" if flat else "xy"
        places, width = self._side_by_side(trace, self._places(trace, along), along)
        sizes = np.nan_to_num(np.array(trace[across], float))
        base = np.zeros(len(places))
        if self.layout.get("barmode") in ("relative", "stack"):
            for at, key in enumerate(zip(places, sizes > 0, strict=True)):
                base[at] = self.stacks.get(key, 0)
                self.stacks[key] = base[at] + sizes[at]
        drawn = (self.axes.barh if flat else self.axes.bar)(places, sizes, width, base, color=colour, label=label)
        opacity = trace.get("marker", {}).get("opacity", 0.6 if self.layout.get("barmode") == "overlay" else 1)
        for bar, alpha in zip(drawn, np.broadcast_to(opacity, len(places)), strict=True):
            bar.set_alpha(alpha)
        self._whiskers(trace, *((base + sizes, places) if flat else (places, base + sizes)))

    def _box(self, trace: Spec, colour: str, label: str) -> None:
        flat = trace.get("orientation") == "h" or "y" not in trace
        along, across = "yx" if flat else "xy"
        figures = pd.Series(trace[across], dtype=float)
        names = trace.get(along) or [trace.get("name") or " "] * len(figures)
        places, width = self._side_by_side(trace, self._placed(names, along), along)
        for at, (place, own) in enumerate(figures.groupby(places)):
            self.axes.boxplot(
                own.dropna(),
                positions=np.array([place]),
                widths=0.8 * width,
                orientation="horizontal" if flat else "vertical",
                manage_ticks=False,
                patch_artist=True,
                boxprops={"facecolor": colour, "alpha": 0.6},
                medianprops={"color": "black"},
                label="" if at else label,
            )

    def _heatmap(self, trace: Spec, colour: str, label: str) -> None:
        from matplotlib.colors import LinearSegmentedColormap

        z = np.array(trace["z"], float)
        if not z.size:
            return
        x, y = (self._placed(trace.get(own) or range(size), own) for own, size in zip("xy", z.shape[::-1], strict=True))
        scale: Spec = {"vmin": trace.get("zmin"), "vmax": trace.get("zmax")}
        if "zmid" in trace:
            reach = trace.get("zmax", np.nanmax(np.abs(z), initial=1e-9))
            shades = [_colour(shade, "white") for _, shade in trace["colorscale"]]
            scale = {"cmap": LinearSegmentedColormap.from_list("", shades), "vmin": -reach, "vmax": reach}
        mesh = self.axes.pcolormesh(x, y, z, shading="nearest", **scale)
        if trace.get("showscale", True):
            bar = self.figure.colorbar(mesh, label=textwrap.fill(_title(trace.get("colorbar", {})), 40))
            bar.ax.yaxis.set_major_formatter(lambda value, _: word(value))
        if trace.get("texttemplate") == "%{text}":
            for (row, column), words in np.ndenumerate(np.array(trace["text"], object)):
                size = min(7.5, 58 / len(x))
                self.axes.text(x.item(column), y.item(row), _plain(words), ha="center", va="center", fontsize=size)
