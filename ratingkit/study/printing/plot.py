"""The axes of a printed chart: where values go on them, their ticks, and what is drawn across them."""

import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter
from matplotlib.transforms import Transform, blended_transform_factory
from numpy.typing import NDArray

from ratingkit.study.printing.styles import colour_of, plain, title_of
from ratingkit.study.result import Spec
from ratingkit.text.language import format_argument, say

_LETTERS_ACROSS = 85
"""About how many letters fit under the horizontal axis."""
Positions = NDArray[Any]
"""The positions of a trace's values along an axis, as numbers or dates."""


class Plot:
    """One plotly chart being drawn on matplotlib axes.

    For each axis, "x" or "y", `categories` maps its names to positions, and `date_axes` says whether it holds dates.
    """

    def __init__(self, figure: Figure, chart: Spec) -> None:
        """Take the chart's layout, its visible traces, and the order of any categories on its axes."""
        self.figure = figure
        self.axes = figure.axes[0]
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
        self._stack_tops: dict[tuple[object, float], float] = {}

    def _axis_options(self, letter: str) -> Spec:
        axis: Spec = self.layout.get(f"{letter}axis", {})
        return axis

    def stacked(self, pile: object, positions: Positions, sizes: Positions) -> Positions:
        """Put values on top of those that a pile has at their positions, and return the heights that they stand on."""
        bases = np.zeros(len(positions))
        for index, position in enumerate(positions):
            bases[index] = self._stack_tops.get((pile, position), 0)
            self._stack_tops[pile, position] = bases[index] + sizes[index]
        return bases

    def has(self, kind: str) -> bool:
        """Return whether any trace is of this kind."""
        return any(trace.get("type") == kind for trace in self.traces)

    def finish(self) -> None:
        """Draw all that surrounds the traces: lines across the plot, remarks, the axes and the legend."""
        self._draw_reference_lines()
        self._draw_annotations()
        self.axes.set_axisbelow(True)
        # Names beside the plot leave it less room.
        label_width = 100 - min(45, max(map(len, self.categories["y"]), default=0))
        self.axes.set(
            xlabel=textwrap.fill(title_of(self._axis_options("x")), label_width),
            ylabel=textwrap.fill(title_of(self._axis_options("y")), 30),
        )
        for letter in "xy":
            self._finish_axis(letter)
        labels = self.axes.get_legend_handles_labels()[1]
        if labels and self.layout.get("showlegend", len(self.traces) > 1):
            self.figure.legend(loc="outside lower center", ncols=3 if max(map(len, labels)) < 32 else 2, frameon=False)

    def _draw_reference_lines(self) -> None:
        """Draw the straight lines across the plot that plotly's `add_hline` and `add_vline` make."""
        for shape in self.layout.get("shapes", ()):
            stroke = shape.get("line", {})
            style: Spec = {
                "color": colour_of(stroke.get("color"), "#555555"),
                "linewidth": 1,
                "linestyle": line_style(stroke),
            }
            for letter, other, draw_line in (("y", "x", self.axes.axhline), ("x", "y", self.axes.axvline)):
                if shape.get("type") == "line" and is_share(shape, other):
                    draw_line(self.positions([shape[f"{letter}0"]], letter)[0], **style)

    def _draw_annotations(self) -> None:
        for remark in self.layout.get("annotations", ()):
            x, y = (remark[at] if is_share(remark, at) else self.positions([remark[at]], at)[0] for at in "xy")
            has_arrow = remark.get("showarrow", True)
            self.axes.annotate(
                plain(remark.get("text", "")),
                (x, y),
                (remark.get("ax", -10) / 2, -remark.get("ay", -30) / 2) if has_arrow else (0, 0),
                blended_transform_factory(self._coordinates(remark, "x"), self._coordinates(remark, "y")),
                "offset points",
                {"arrowstyle": "-"} if has_arrow else None,
                ha={"auto": "center"}.get(anchor := remark.get("xanchor", "auto"), anchor),
                va={"auto": "center", "middle": "center"}.get(anchor := remark.get("yanchor", "auto"), anchor),
            )

    def _coordinates(self, remark: Spec, letter: str) -> Transform:
        return self.axes.transAxes if is_share(remark, letter) else self.axes.transData

    def _finish_axis(self, letter: str) -> None:
        """Set an axis's grid, ticks, scale and range."""
        axis = getattr(self.axes, f"{letter}axis")
        options = self._axis_options(letter)
        axis.grid(not self.has("heatmap"))
        axis.set_tick_params(grid_color="#e8e8e8")
        if names := self.categories[letter]:
            self._label_ticks(letter, [plain(name) for name in names])
            if limits := options.get("range"):
                self.axes.set(**{f"{letter}lim": limits})
        elif letter in self.date_axes:
            self._finish_dates(letter)
        elif options.get("type") == "log":
            self._finish_logarithms(letter)
        else:
            self._finish_numbers(letter)
        if options.get("autorange") == "reversed":
            axis.set_inverted(True)

    def _finish_dates(self, letter: str) -> None:
        """Label a date axis in figures, since matplotlib would name the months in English."""
        from matplotlib.dates import AutoDateFormatter, AutoDateLocator

        axis = getattr(self.axes, f"{letter}axis")
        axis.set_major_locator(locator := AutoDateLocator(minticks=3, maxticks=8))  # type: ignore[no-untyped-call]
        axis.set_major_formatter(formatter := AutoDateFormatter(locator))  # type: ignore[no-untyped-call]
        formatter.scaled |= {1: say("%Y-%m-%d"), 30: say("%Y-%m")}
        if limits := self._axis_options(letter).get("range"):
            self.axes.set(**{f"{letter}lim": self.positions(limits, letter)})

    def _finish_logarithms(self, letter: str) -> None:
        axis = getattr(self.axes, f"{letter}axis")
        self.axes.set(**{f"{letter}scale": "log"})
        if powers := self._axis_options(letter).get("range"):
            self.axes.set(**{f"{letter}lim": 10.0 ** np.array(powers)})
        decades = np.ptp(np.log10(axis.get_view_interval()))
        axis.set_major_locator(LogLocator(subs=(1,) if decades > 3 else (1, 2, 5) if decades > 1 else range(1, 10)))
        axis.set_major_formatter(lambda value, _: format_argument(value, "g" if value < 0.001 else ""))
        axis.set_minor_formatter(NullFormatter())

    def _finish_numbers(self, letter: str) -> None:
        axis = getattr(self.axes, f"{letter}axis")
        options = self._axis_options(letter)
        spec = options.get("tickformat", "")
        axis.set_major_formatter(lambda value, _: format_argument(value, spec))
        axis.get_major_locator().set_params(integer=spec == "d", min_n_ticks=1 if spec == "d" else 2)
        low, high = options.get("range") or axis.get_view_interval()
        if options.get("rangemode") == "tozero":
            low, high = min(low, 0), max(high, 0)
        self.axes.set(**{f"{letter}lim": (low, high)})
        if low < 0 < high and not self.has("heatmap"):
            (self.axes.axvline if letter == "x" else self.axes.axhline)(0, color="#999999", linewidth=0.7, zorder=1)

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

    def trace_positions(self, trace: Spec, letter: str) -> Positions:
        """Return a trace's positions along an axis, or 0, 1, 2, … if it gives none."""
        other = trace.get("y" if letter == "x" else "x") or ()
        return self.positions(trace.get(letter) or range(len(other)), letter)

    def positions(self, values: Sequence[object], letter: str) -> Positions:
        """Convert numbers, dates or names to positions along an axis, recording any new names."""
        categorical = self._axis_options(letter).get("type") == "category"
        if not categorical and not any(isinstance(value, str) for value in values):
            return np.array(values, float)
        cells = pd.Series(np.array(values, object), dtype="str")
        dates = pd.to_datetime(cells, errors="coerce", format="ISO8601", utc=True)
        if not categorical and dates.count() == cells.count() and cells.dropna().str.contains("-").all():
            self.date_axes.add(letter)
            return dates.dt.tz_localize(None).to_numpy()
        names = self.categories[letter]
        return np.array([names.setdefault(format_argument(value), len(names)) for value in values], float)

    def grouped_positions(self, trace: Spec, positions: Positions, letter: str) -> tuple[Positions, float]:
        """Return the positions and width of a trace's bars or boxes, shifted to stand beside those of other traces."""
        from matplotlib.dates import date2num

        if positions.dtype.kind == "M":
            (self.axes.xaxis if letter == "x" else self.axes.yaxis).axis_date()
            positions = date2num(positions)  # type: ignore[no-untyped-call]
        gaps = np.diff(np.unique(positions[~np.isnan(positions)]))
        width = (1 - self.layout.get("bargap", 0.15)) * (gaps.min() if len(gaps) and not self.categories[letter] else 1)
        if self.layout.get(f"{trace['type']}mode", "group" if trace["type"] == "bar" else "") != "group":
            return positions, width
        same_type = [id(other) for other in self.traces if other.get("type") == trace["type"]]
        return positions + width / len(same_type) * (
            same_type.index(id(trace)) - (len(same_type) - 1) / 2
        ), width / len(same_type)


def is_share(part: Spec, letter: str) -> bool:
    """Return whether a shape or a remark is placed along an axis as a share of the plot, and not by a value."""
    return part.get(f"{letter}ref") in (f"{letter} domain", "paper")


def line_style(stroke: Spec) -> str:
    return {"solid": "-", "dot": ":", "dashdot": "-."}.get(stroke.get("dash", "solid"), "--")
