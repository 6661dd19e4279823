"""Drawing each kind of plotly trace on a plot."""

import textwrap

import numpy as np
import pandas as pd

from ratingkit.study.printing.plot import Plot, Positions, line_style
from ratingkit.study.printing.styles import colour_of, colour_scale, draw_colour_bar, plain
from ratingkit.study.result import Spec
from ratingkit.study.traces import COLOURS
from ratingkit.text.language import format_argument

SYMBOLS = {
    "circle": "o",
    "x": "X",
    "cross": "P",
    "triangle-up": "^",
    "triangle-down": "v",
    "square": "s",
    "diamond": "D",
    "star": "*",
}
_POINTS_A_PIXEL = 0.55
_FEW_POINTS = 20
"""Unless a trace says otherwise, plotly marks each point of a line that has fewer than this."""


def draw_traces(plot: Plot) -> None:
    """Draw all of a plot's traces. A kind that has no drawing is a `LookupError`, and so is a second pair of axes."""
    drawings = {
        "scatter": _draw_scatter,
        "bar": _draw_bars,
        "box": _draw_boxes,
        "heatmap": _draw_heatmap,
        "pie": _draw_pie,
    }
    for number, trace in enumerate(plot.traces):
        if (trace.get("xaxis", "x"), trace.get("yaxis", "y")) != ("x", "y"):
            raise LookupError("a second pair of axes")
        colour = trace.get("line", {}).get("color") or trace.get("marker", {}).get("color")
        label = plain(trace.get("name", "")) if trace.get("showlegend", True) else ""
        draw = drawings[trace.get("type", "scatter").removesuffix("gl")]
        draw(plot, trace, colour_of(colour, COLOURS[number % len(COLOURS)]), textwrap.fill(label, 50))


def _marker_colours(plot: Plot, marker: Spec, colour: str) -> object:
    """Return the colour of a trace's points or bars, or one for each. Numbers are coloured by their scale."""
    given = marker.get("color")
    if not isinstance(given, list):
        return colour_of(given, colour)
    if any(isinstance(shade, str) for shade in given):
        return [colour_of(shade, colour) for shade in given]
    options = plot.layout.get(marker["coloraxis"], {}) if "coloraxis" in marker else marker
    scale = colour_scale(options, np.array(given, float), "c")
    if options.get("showscale", "coloraxis" in marker or "colorbar" in marker):
        draw_colour_bar(plot.figure, scale, options)
    return scale.to_rgba(np.array(given, float))


def _marker_areas(marker: Spec) -> Positions:
    sizes = np.array(marker.get("size", 6), float)
    if sizes.ndim:
        sizes = sizes / marker.get("sizeref", 1)
        sizes = np.sqrt(2 * sizes) if marker.get("sizemode") == "area" else sizes
    areas: Positions = np.square(sizes * _POINTS_A_PIXEL)
    return areas


def _draw_error_bars(plot: Plot, trace: Spec, x: Positions, y: Positions) -> None:
    for letter in "xy":
        if "array" in (error := trace.get(f"error_{letter}", {})) and error.get("visible", True):
            lengths = np.abs(np.array([error.get("arrayminus") or error["array"], error["array"]], float))
            x_error, y_error = (lengths, None) if letter == "x" else (None, lengths)
            plot.axes.errorbar(x, y, y_error, x_error, fmt="none", ecolor="#333333", elinewidth=0.8, capsize=2)


def _draw_scatter(plot: Plot, trace: Spec, colour: str, label: str) -> None:
    """Draw a trace as a shaded area, or as lines and markers with their labels and error bars."""
    x, y = (plot.trace_positions(trace, letter) for letter in "xy")
    if trace.get("fill") == "toself":
        plot.axes.fill(x, y, color=colour_of(trace.get("fillcolor"), colour), alpha=trace.get("opacity", 0.2), lw=0)
        return
    if trace.get("stackgroup") or trace.get("fill") == "tozeroy":
        y = _draw_area(plot, trace, x, y, colour)
    mode = trace.get("mode", "lines+markers" if len(x) < _FEW_POINTS and not trace.get("stackgroup") else "lines")
    marker, stroke = trace.get("marker", {}), trace.get("line", {})
    if "lines" in mode:
        steps = "steps-post" if stroke.get("shape") == "hv" else "default"
        plot.axes.plot(
            x, y, color=colour, label=label, linestyle=line_style(stroke), drawstyle=steps, alpha=trace.get("opacity")
        )
    if "markers" in mode and len(x):
        style: Spec = {
            "c": _marker_colours(plot, marker, colour),
            "marker": SYMBOLS.get(str(marker.get("symbol")), "o"),
            "alpha": marker.get("opacity", trace.get("opacity")),
        }
        plot.axes.scatter(x, y, _marker_areas(marker), label="" if "lines" in mode else label, lw=0, zorder=3, **style)
    if "text" in mode:
        for text_x, text_y, words in zip(x, y, _texts(trace, len(x)), strict=False):
            plot.axes.text(text_x, text_y, words, fontsize=7, ha="center", va="bottom")
    _draw_error_bars(plot, trace, x, y)


def _texts(trace: Spec, count: int) -> list[str]:
    given = trace.get("text", "")
    texts = given if isinstance(given, list) else [given] * count
    return ["" if text is None else plain(format_argument(text)) for text in texts]


def _draw_area(plot: Plot, trace: Spec, x: Positions, y: Positions, colour: str) -> Positions:
    """Shade the area under a line, on top of any that it is stacked on, and return the line's heights."""
    base = plot.stacked(trace["stackgroup"], x, y) if trace.get("stackgroup") else np.zeros(len(x))
    plot.axes.fill_between(x, base, base + y, color=colour_of(trace.get("fillcolor"), colour), alpha=0.5, linewidth=0)
    heights: Positions = base + y
    return heights


def _draw_bars(plot: Plot, trace: Spec, colour: str, label: str) -> None:
    """Draw a trace as bars, grouped, stacked or overlaid as the layout says, unless it has its own `base`."""
    horizontal = trace.get("orientation") == "h"
    position_axis, value_axis = "yx" if horizontal else "xy"
    positions, width = plot.grouped_positions(trace, plot.trace_positions(trace, position_axis), position_axis)
    sizes = np.nan_to_num(np.array(trace[value_axis], float))
    base = np.zeros(len(positions)) + np.nan_to_num(np.array(trace.get("base", 0), float))
    mode = plot.layout.get("barmode", "group")
    if mode != "overlay" and "base" not in trace:  # even in a group, a trace's own bars at one place are stacked
        for has_sign in [np.ones(len(sizes), bool)] if mode == "stack" else [sizes > 0, sizes <= 0]:
            pile = id(trace) if mode == "group" else mode, mode == "stack" or bool((sizes[has_sign] > 0).any())
            base[has_sign] = plot.stacked(pile, positions[has_sign], sizes[has_sign])
    marker = trace.get("marker", {})
    bars = (plot.axes.barh if horizontal else plot.axes.bar)(
        positions, sizes, trace.get("width", width), base, color=_marker_colours(plot, marker, colour), label=label
    )
    opacity = marker.get("opacity", trace.get("opacity", 0.6 if plot.layout.get("barmode") == "overlay" else 1))
    for bar, alpha in zip(bars, np.broadcast_to(opacity, len(positions)), strict=True):
        bar.set_alpha(alpha)
    if "text" in trace and trace.get("textposition") != "none":
        plot.axes.bar_label(bars, _texts(trace, len(sizes)), fontsize=7)
    _draw_error_bars(plot, trace, *((base + sizes, positions) if horizontal else (positions, base + sizes)))


def _draw_boxes(plot: Plot, trace: Spec, colour: str, label: str) -> None:
    """Draw a box plot for each category of a trace."""
    horizontal = trace.get("orientation") == "h" or "y" not in trace
    position_axis, value_axis = "yx" if horizontal else "xy"
    values = pd.Series(trace[value_axis], dtype=float)
    names = trace.get(position_axis) or [trace.get("name") or str(plot.traces.index(trace) + 1)] * len(values)
    positions, width = plot.grouped_positions(trace, plot.positions(names, position_axis), position_axis)
    for index, (position, group) in enumerate(values.groupby(positions)):
        plot.axes.bxp(
            [_box_figures(group.dropna().to_numpy())],
            positions=np.array([position]),
            widths=0.8 * width,
            orientation="horizontal" if horizontal else "vertical",
            manage_ticks=False,
            patch_artist=True,
            boxprops={"facecolor": colour, "alpha": 0.6},
            medianprops={"color": "black"},
            label="" if index else label,
        )


def _box_figures(values: Positions) -> Spec:
    """Return what a box shows, with the quartiles as plotly takes them."""
    low, median, high = np.quantile(values, [0.25, 0.5, 0.75], method="hazen")
    is_near = (values >= low - 1.5 * (high - low)) & (values <= high + 1.5 * (high - low))
    whiskers = {"whislo": values[is_near].min(), "whishi": values[is_near].max()}
    return {"q1": low, "med": median, "q3": high, **whiskers, "fliers": values[~is_near]}


def _draw_heatmap(plot: Plot, trace: Spec, colour: str, label: str) -> None:
    """Draw a trace as a grid of colours, with its colour bar and the cells' texts if it has them."""
    z = np.array(trace["z"], float)
    if not z.size:
        return
    x, y = (
        plot.positions(trace.get(letter) or range(size), letter)
        for letter, size in zip("xy", z.shape[::-1], strict=True)
    )
    options = plot.layout.get(trace["coloraxis"], {}) if "coloraxis" in trace else trace
    scale = colour_scale(options, z, "c" if "coloraxis" in trace else "z")
    plot.axes.pcolormesh(
        x, y, z, shading="nearest", cmap=scale.cmap, vmin=scale.get_clim()[0], vmax=scale.get_clim()[1]
    )
    if options.get("showscale", True):
        draw_colour_bar(plot.figure, scale, options)
    if trace.get("texttemplate") == "%{text}":
        for (row, column), words in np.ndenumerate(np.array(trace["text"], object)):
            size = min(7.5, 58 / len(x))
            plot.axes.text(x.item(column), y.item(row), plain(words), ha="center", va="center", fontsize=size)


def _draw_pie(plot: Plot, trace: Spec, colour: str, label: str) -> None:
    """Draw a pie with each slice's name and share. As on screen, slices of one name are added up."""
    names = [plain(format_argument(name)) for name in trace.get("labels") or range(len(trace["values"]))]
    sizes = pd.Series(trace.get("values") or 1, names, float).groupby(level=0, sort=False).sum()
    sizes = (
        sizes[sizes > 0].sort_values(ascending=False, kind="stable") if trace.get("sort", True) else sizes[sizes > 0]
    )
    given = dict(zip(names, trace.get("marker", {}).get("colors", ()), strict=False))
    plot.axes.pie(
        sizes,
        labels=[*sizes.index],
        colors=[colour_of(given.get(name), COLOURS[at % len(COLOURS)]) for at, name in enumerate(sizes.index)],
        autopct=lambda share: format_argument(float(f"{share:.3g}")) + "%",
        startangle=90,
        counterclock=False,
        wedgeprops={"width": 1 - trace.get("hole", 0), "alpha": 0.7},
    )
