"""Binning histograms for print, which plotly would otherwise do in the browser."""

from typing import Any

import numpy as np
import pandas as pd

from ratingkit.kernel import Flags, Floats
from ratingkit.study.result import Spec

_FUNCTIONS = {"count": "size", "sum": "sum", "avg": "mean", "min": "min", "max": "max"}
_MAX_BINS = 2000


def with_histograms_as_bars(chart: Spec) -> Spec:
    """Return the chart with each histogram replaced by bars. All the histograms share the same bins."""
    histograms = [trace for trace in chart["data"] if trace.get("type") == "histogram"]
    if not histograms:
        return chart
    first = histograms[0]
    bin_axis, height_axis = "yx" if first.get("orientation") == "h" or "x" not in first else "xy"
    values = pd.Series([value for trace in histograms for value in trace[bin_axis]])
    bins, width = _bins(values, first.get(f"nbins{bin_axis}"), first.get(f"{bin_axis}bins", {}))
    data = []
    start = 0
    for trace in chart["data"]:
        if trace.get("type") == "histogram":
            heights = _heights(trace, bins[start : start + len(trace[bin_axis])], height_axis, width)
            start += len(trace[bin_axis])
            coordinates = {bin_axis: heights.index.tolist(), height_axis: heights.tolist()}
            trace = {**trace, **coordinates, "type": "bar", "orientation": "v" if bin_axis == "x" else "h"}
        data.append(trace)
    touching = {"bargap": 0} if values.dtype.kind in "iuf" else {}
    return {**chart, "data": data, "layout": touching | chart.get("layout", {})}


def _bins(values: pd.Series, count: int | None, options: Spec) -> tuple["pd.Categorical[Any]", float]:
    """Return each value's bin, labelled by its midpoint, and the bins' width. Each name is a bin of its own.

    `count` and `options` are the trace's `nbinsx` and `xbins`, or their equivalents for y.
    """
    if values.dtype.kind not in "iuf":
        days = pd.to_datetime(values, errors="coerce", format="ISO8601", utc=True)
        if days.count() < values.count():
            return pd.Categorical(values, values.dropna().unique()), 1
        by_month = days.max() - days.min() > pd.Timedelta(days=90)
        return pd.Categorical(days.dt.strftime("%Y-%m-15" if by_month else "%Y-%m-%d")), 1
    known = values.dropna().to_numpy(float)
    width = options.get("size") or _round_width(known, count)
    start = options.get("start", _first_edge(known, width))
    edges = start + width * np.arange(min((known.max() - start) // width, _MAX_BINS) + 2)
    codes = np.searchsorted(edges - width * 1e-9, values, "right") - 1
    midpoints = pd.Index((edges[1:] + edges[:-1]) / 2)
    return pd.Categorical.from_codes(np.where(values.isna(), -1, codes), midpoints), float(width)


def _round_width(values: Floats, count: int | None) -> float:
    """Return the width that plotly gives bins: a rough one, raised to the next 2, 5 or 10 times a power of ten."""
    gaps = np.diff(np.unique(values))
    least = gaps.min() if len(gaps) else 1
    unit = 10 ** np.floor(np.log10(least))
    finest = unit * max(step for step in (0.9, 1.9, 4.9, 9.9) if step <= least / unit)
    rough = (np.ptp(values) / count if count else max(finest, 2 * values.std() / len(values) ** 0.4)) or 0.9
    unit = 10 ** np.floor(np.log10(rough))
    return float(unit * next((step for step in (2, 5) if step > rough / unit), 10))


def _first_edge(values: Floats, width: float) -> float:
    """Return where plotly begins the bins: at a round number, unless many values would then lie on the edges."""
    low = float(values.min())
    start = width * (np.ceil((low - 1e-4 * np.ptp(values)) / width) - 1)

    def is_on_edge(figures: Floats) -> Flags:
        steps = (figures - start) / width
        is_near: Flags = np.abs(steps - steps.round()) < 0.01
        return is_near

    if (values % 1 == 0).all():
        start = low - width / 2 if width < 1 else start - 0.5
    elif is_on_edge(values + width / 2).mean() < 0.1 and (
        is_on_edge(values).mean() > 0.3 or is_on_edge(np.array([low, values.max()])).any()
    ):
        start -= width / 2
    return float(start + width if start + width < low else start)


def _heights(trace: Spec, bins: pd.Categorical, height_axis: str, width: float) -> "pd.Series[float]":
    """Return each bin's height, applying the trace's `histfunc`, `histnorm` and `cumulative` options."""
    weights = pd.Series(trace.get(height_axis) or np.ones(len(bins)))
    heights: pd.Series[float] = weights.groupby(pd.Series(bins), observed=False).agg(
        _FUNCTIONS[trace.get("histfunc", "count")]
    )
    norm = trace.get("histnorm", "")
    if "percent" in norm or "probability" in norm:
        heights = heights / heights.sum() * (100 if norm == "percent" else 1)
    if trace.get("cumulative", {}).get("enabled"):
        return heights.cumsum()
    return heights / width if "density" in norm else heights
