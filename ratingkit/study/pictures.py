"""Drawing a plotly chart for print with matplotlib, from the same traces."""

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
from ratingkit.text.language import format_argument, msg, say

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

WIDTH = 7.0
"""The width of a picture, in inches."""
_SYMBOLS = {"x": "X", "triangle-up": "^", "square": "s", "diamond": "D"}
_LETTERS_ACROSS = 85
"""About how many letters fit under the horizontal axis."""
_NOT_PRINTABLE = msg(
    "This chart cannot be printed. Use one plot of lines, points, bars, boxes, a histogram or a heatmap."
)
Positions = NDArray[Any]
"""The positions of a trace's values along an axis, as numbers or dates."""


def chart_png(chart: Spec) -> bytes:
    """Render a chart as a PNG. If it cannot be drawn, as may happen with an old pin, render its title and a notice."""
    try:
        return _render_png(chart)
    except InputError:
        layout = {"title": chart.get("layout", {}).get("title", {}), "height": 100}
        return _render_png({"data": [], "layout": layout}, say("This chart can be seen only on the screen."))


def check_printable(chart: Spec) -> None:
    """Raise an `InputError` unless a report can print the chart."""
    _render_png(chart)


def save_chart(result: object, path: PathLike) -> Path:
    """Save a chart as a PNG file, as reports print it. No browser is needed.

    Args:
        result: A plotly figure, or any result that `chart` takes.
        path: The file to write. Its name must end in ".png".

    Returns:
        The path of the file.

    >>> import ratingkit as rk
    >>> run = rk.replay(rk.sample("hand"), "elo")
    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as folder:
    ...     rk.save_chart(run, f"{folder}/ratings.png").name
    'ratings.png'
    """
    if Path(path).suffix.lower() != ".png":
        raise InputError(msg("{file}: a chart is saved as a picture. End the name with .png.", file=path))
    return save(
        path, _render_png(figure_json(result) if hasattr(result, "to_plotly_json") else charts.chart_spec(result))
    )


def figure_json(figure: object) -> Spec:
    """Convert a plotly figure to plain JSON, with lists in place of the arrays that plotly packs as base64."""
    from plotly.io import to_json

    def unpack(part: Spec) -> object:
        if "bdata" not in part:
            return part
        shape = [int(size) for size in str(part.get("shape", -1)).split(",")]
        array = np.frombuffer(base64.b64decode(part["bdata"]), part["dtype"]).reshape(shape)
        return np.where(np.isfinite(array), array.astype(object), np.array(None)).tolist()

    chart: Spec = json.loads(to_json(figure), object_hook=unpack)
    chart["layout"].pop("template", None)
    return chart


def _render_png(chart: Spec, notice: str = "") -> bytes:
    """Render a chart as a PNG. If a `notice` is given, it is printed in place of the plot."""
    import matplotlib
    from matplotlib.figure import Figure

    layout = chart.get("layout", {})
    buffer = io.BytesIO()
    with matplotlib.rc_context(
        {"text.parse_math": False, "font.size": 8.5, "axes.spines.top": False, "axes.spines.right": False}
    ):
        figure = Figure(figsize=(WIDTH, np.clip(layout.get("height", 380) / 125, 0.8, 8)), layout="constrained")
        axes = figure.subplots()
        figure.suptitle(textwrap.fill(_title(layout), 85), x=0.01, ha="left")
        try:
            if notice:
                axes.set_axis_off()
                axes.text(0, 0.5, notice)
            else:
                _Drawing(figure, axes, with_histograms_as_bars(chart)).draw()
            figure.savefig(buffer, format="png", dpi=200)
        except (ArithmeticError, LookupError, TypeError, ValueError) as error:  # a user's figure may hold anything
            raise InputError(_NOT_PRINTABLE) from error
    return buffer.getvalue()


def _strip_markup(text: object) -> str:
    """Remove plotly's HTML tags and entities from a text."""
    return unescape(re.sub(r"</?(b|i|sub|sup|span)\b[^>]*>", "", str(text).replace("<br>", "\n")))


def _title(part: Spec) -> str:
    return _strip_markup(part.get("title", {}).get("text", ""))


def _colour(colour: object, default: str) -> str:
    """Convert a plotly colour for matplotlib, or return `default` if that is not possible."""
    from matplotlib.colors import is_color_like

    if isinstance(colour, str) and colour.startswith("rgb"):
        return "#" + "".join(f"{int(float(part)):02x}" for part in re.findall(r"[\d.]+", colour)[:3])
    return colour if isinstance(colour, str) and is_color_like(colour) else default


class _Drawing:
    """One plotly chart being drawn on matplotlib axes.

    For each axis, "x" or "y", `categories` maps its names to positions, and `date_axes` says whether it holds dates.
    `stack_tops` has the height reached so far at each position, separately for positive and negative values.
    """

    def __init__(self, figure: "Figure", axes: "Axes", chart: Spec) -> None:
        """Take the chart's layout, its visible traces, and the order of any categories on its axes."""
        self.figure = figure
        self.axes = axes
        self.layout = chart.get("layout", {})
        self.traces = [trace for trace in chart["data"] if trace.get("visible", True) is True]
        self.categories = {
            letter: {
                format_argument(name): position
                for position, name in enumerate(self._axis_options(letter).get("categoryarray", ()))
            }
            for letter in "xy"
        }
        self.date_axes: set[str] = set()
        self.stack_tops: dict[tuple[float, bool], float] = {}

    def _axis_options(self, letter: str) -> Spec:
        axis: Spec = self.layout.get(f"{letter}axis", {})
        return axis

    def draw(self) -> None:
        """Draw the traces, axes and legend. Raise `InputError` for a kind of trace or an axis that is not supported."""
        drawers = {
            "scatter": self._draw_scatter,
            "bar": self._draw_bars,
            "box": self._draw_boxes,
            "heatmap": self._draw_heatmap,
        }
        for number, trace in enumerate(self.traces):
            kind = trace.get("type", "scatter").removesuffix("gl")
            if kind not in drawers or (trace.get("xaxis", "x"), trace.get("yaxis", "y")) != ("x", "y"):
                raise InputError(_NOT_PRINTABLE)
            colour = trace.get("line", {}).get("color") or trace.get("marker", {}).get("color")
            label = _strip_markup(trace.get("name", "")) if trace.get("showlegend", True) else ""
            drawers[kind](trace, _colour(colour, COLOURS[number % len(COLOURS)]), textwrap.fill(label, 50))
        self._draw_reference_lines()
        self.axes.set_axisbelow(True)
        label_width = 100 - min(
            45, max(map(len, self.categories["y"]), default=0)
        )  # names beside the plot leave it less room
        self.axes.set(
            xlabel=textwrap.fill(_title(self._axis_options("x")), label_width),
            ylabel=textwrap.fill(_title(self._axis_options("y")), 30),
        )
        for letter in "xy":
            self._finish_axis(letter)
        labels = self.axes.get_legend_handles_labels()[1]
        if labels and self.layout.get("showlegend", len(self.traces) > 1):
            self.figure.legend(loc="outside lower center", ncols=3 if max(map(len, labels)) < 32 else 2, frameon=False)

    def _draw_reference_lines(self) -> None:
        """Draw the straight lines across the plot that plotly's `add_hline` and `add_vline` make."""
        for shape in self.layout.get("shapes", ()):
            for letter, other, draw_line in (("y", "x", self.axes.axhline), ("x", "y", self.axes.axvline)):
                if shape.get("type") == "line" and shape.get(f"{other}ref") in (f"{other} domain", "paper"):
                    draw_line(self._to_positions([shape[f"{letter}0"]], letter)[0], color="#555555", linewidth=1)

    def _finish_axis(self, letter: str) -> None:
        """Set an axis's grid, ticks, scale and range."""
        axis = getattr(self.axes, f"{letter}axis")
        options = self._axis_options(letter)
        names = self.categories[letter]
        axis.grid(not any(trace.get("type") == "heatmap" for trace in self.traces))
        axis.set_tick_params(grid_color="#e8e8e8")
        if names:
            self._label_ticks(letter, [_strip_markup(name) for name in names])
        elif options.get("type") == "log":
            self.axes.set(**{f"{letter}scale": "log"})
        elif letter not in self.date_axes:
            axis.set_major_formatter(lambda value, _: format_argument(value))
            axis.get_major_locator().set_params(integer=options.get("tickformat") == "d")
            low, high = options.get("range") or axis.get_view_interval()
            if options.get("rangemode") == "tozero":
                low, high = min(low, 0), max(high, 0)
            self.axes.set(**{f"{letter}lim": (low, high)})
            if low < 0 < high:
                (self.axes.axvline if letter == "x" else self.axes.axhline)(0, color="#999999", linewidth=0.7, zorder=1)
        if options.get("autorange") == "reversed":
            axis.set_inverted(True)

    def _label_ticks(self, letter: str, names: Sequence[str]) -> None:
        """Label the ticks with names, which are wrapped, slanted or thinned out so that none overlap."""
        positions = np.arange(len(names))[:: 1 + len(names) // 45]
        shown = [names[position] for position in positions]
        room = _LETTERS_ACROSS // len(positions) - 1
        if letter == "y":
            self.axes.set_yticks(positions, [textwrap.fill(name, 45) for name in shown])
            self.axes.set_ylim(-0.6, len(names) - 0.4)
        elif (
            max(len(part) for name in shown for part in (*name.split(), "")) <= room
            and max(map(len, shown)) <= 3 * room
        ):
            self.axes.set_xticks(positions, [textwrap.fill(name, max(room, 1)) for name in shown])
        else:
            short = [name if len(name) <= 28 else name[:27] + "…" for name in shown]
            self.axes.set_xticks(positions, short, rotation=45, ha="right", rotation_mode="anchor")

    def _trace_positions(self, trace: Spec, letter: str) -> Positions:
        """Return a trace's positions along an axis, or 0, 1, 2, … if it gives none."""
        other = trace.get("y" if letter == "x" else "x") or ()
        return self._to_positions(trace.get(letter) or range(len(other)), letter)

    def _to_positions(self, values: Sequence[object], letter: str) -> Positions:
        """Convert numbers, dates or names to positions along an axis, recording any new names."""
        categorical = self._axis_options(letter).get("type") == "category"
        if not categorical and not any(isinstance(value, str) for value in values):
            return np.array(values, float)
        cells = pd.Series(np.array(values, object), dtype="str")
        dates = pd.to_datetime(cells, errors="coerce", format="ISO8601", utc=True)
        if not categorical and dates.count() == cells.count():
            self.date_axes.add(letter)
            return dates.dt.tz_localize(None).to_numpy()
        names = self.categories[letter]
        return np.array([names.setdefault(format_argument(value), len(names)) for value in values], float)

    def _draw_error_bars(self, trace: Spec, x: Positions, y: Positions) -> None:
        for letter in "xy":
            if "array" in (error := trace.get(f"error_{letter}", {})):
                lengths = np.abs(np.array([error.get("arrayminus") or error["array"], error["array"]], float))
                x_error, y_error = (lengths, None) if letter == "x" else (None, lengths)
                self.axes.errorbar(x, y, y_error, x_error, fmt="none", ecolor="#333333", elinewidth=0.8, capsize=2)

    def _draw_scatter(self, trace: Spec, colour: str, label: str) -> None:
        """Draw a trace as a shaded area, or as lines and markers with their labels and error bars."""
        x = self._trace_positions(trace, "x")
        y = self._trace_positions(trace, "y")
        mode = trace.get("mode", "lines+markers")
        if trace.get("fill") == "toself":
            shade = _colour(trace.get("fillcolor"), colour)
            self.axes.fill(x, y, color=shade, alpha=trace.get("opacity", 0.2), linewidth=0)
            return
        if trace.get("stackgroup"):
            y = y + [self.stack_tops.get((position, True), 0) for position in x]
            self.stack_tops |= {(position, True): top for position, top in zip(x, y, strict=True)}
        marker = trace.get("marker", {})
        stroke = trace.get("line", {})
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
            for text_x, text_y, words in zip(x, y, trace["text"], strict=False):
                self.axes.text(text_x, text_y, _strip_markup(words), fontsize=7, ha="center", va="bottom")
        self._draw_error_bars(trace, x, y)

    def _grouped_positions(self, trace: Spec, positions: Positions, letter: str) -> tuple[Positions, float]:
        """Return the positions and width of a trace's bars or boxes, shifted to stand beside those of other traces."""
        from matplotlib.dates import date2num

        if positions.dtype.kind == "M":
            (self.axes.xaxis if letter == "x" else self.axes.yaxis).axis_date()
            positions = date2num(positions)  # type: ignore[no-untyped-call]
        gaps = np.diff(np.unique(positions[~np.isnan(positions)]))
        width = 0.85 * (gaps.min() if len(gaps) and not self.categories[letter] else 1)
        if self.layout.get(f"{trace['type']}mode", "group" if trace["type"] == "bar" else "") != "group":
            return positions, width
        same_type = [id(other) for other in self.traces if other.get("type") == trace["type"]]
        return positions + width / len(same_type) * (
            same_type.index(id(trace)) - (len(same_type) - 1) / 2
        ), width / len(same_type)

    def _draw_bars(self, trace: Spec, colour: str, label: str) -> None:
        """Draw a trace as bars, grouped, stacked or overlaid as the layout says."""
        horizontal = trace.get("orientation") == "h"
        position_axis, value_axis = "yx" if horizontal else "xy"
        positions, width = self._grouped_positions(trace, self._trace_positions(trace, position_axis), position_axis)
        sizes = np.nan_to_num(np.array(trace[value_axis], float))
        base = np.zeros(len(positions))
        if self.layout.get("barmode") in ("relative", "stack"):
            for index, key in enumerate(zip(positions, sizes > 0, strict=True)):
                base[index] = self.stack_tops.get(key, 0)
                self.stack_tops[key] = base[index] + sizes[index]
        bars = (self.axes.barh if horizontal else self.axes.bar)(
            positions, sizes, width, base, color=colour, label=label
        )
        opacity = trace.get("marker", {}).get("opacity", 0.6 if self.layout.get("barmode") == "overlay" else 1)
        for bar, alpha in zip(bars, np.broadcast_to(opacity, len(positions)), strict=True):
            bar.set_alpha(alpha)
        self._draw_error_bars(trace, *((base + sizes, positions) if horizontal else (positions, base + sizes)))

    def _draw_boxes(self, trace: Spec, colour: str, label: str) -> None:
        """Draw a box plot for each category of a trace."""
        horizontal = trace.get("orientation") == "h" or "y" not in trace
        position_axis, value_axis = "yx" if horizontal else "xy"
        values = pd.Series(trace[value_axis], dtype=float)
        names = trace.get(position_axis) or [trace.get("name") or " "] * len(values)
        positions, width = self._grouped_positions(trace, self._to_positions(names, position_axis), position_axis)
        for index, (position, group) in enumerate(values.groupby(positions)):
            self.axes.boxplot(
                group.dropna(),
                positions=np.array([position]),
                widths=0.8 * width,
                orientation="horizontal" if horizontal else "vertical",
                manage_ticks=False,
                patch_artist=True,
                boxprops={"facecolor": colour, "alpha": 0.6},
                medianprops={"color": "black"},
                label="" if index else label,
            )

    def _draw_heatmap(self, trace: Spec, colour: str, label: str) -> None:
        """Draw a trace as a grid of colours, with its colour bar and the cells' texts if it has them."""
        from matplotlib.colors import LinearSegmentedColormap

        z = np.array(trace["z"], float)
        if not z.size:
            return
        x, y = (
            self._to_positions(trace.get(letter) or range(size), letter)
            for letter, size in zip("xy", z.shape[::-1], strict=True)
        )
        scale: Spec = {"vmin": trace.get("zmin"), "vmax": trace.get("zmax")}
        if "zmid" in trace:
            limit = trace.get("zmax", np.nanmax(np.abs(z), initial=1e-9))
            shades = [_colour(shade, "white") for _, shade in trace["colorscale"]]
            scale = {"cmap": LinearSegmentedColormap.from_list("", shades), "vmin": -limit, "vmax": limit}
        mesh = self.axes.pcolormesh(x, y, z, shading="nearest", **scale)
        if trace.get("showscale", True):
            bar = self.figure.colorbar(mesh, label=textwrap.fill(_title(trace.get("colorbar", {})), 40))
            bar.ax.yaxis.set_major_formatter(lambda value, _: format_argument(value))
        if trace.get("texttemplate") == "%{text}":
            for (row, column), words in np.ndenumerate(np.array(trace["text"], object)):
                size = min(7.5, 58 / len(x))
                self.axes.text(
                    x.item(column), y.item(row), _strip_markup(words), ha="center", va="center", fontsize=size
                )
