"""Binning histograms for print, which plotly would otherwise do in the browser."""

from typing import Any

import numpy as np
import pandas as pd

from ratingkit.study.result import Spec

_FUNCTIONS = {"count": "size", "sum": "sum", "avg": "mean", "min": "min", "max": "max"}
_MAX_BINS = 200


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
    return {**chart, "data": data}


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
    known = values.dropna()
    edges = np.histogram_bin_edges(known, min(count or int(np.sqrt(len(known))) + 1, count or 40, _MAX_BINS))
    if options.get("size"):
        start = options.get("start", known.min())
        edges = start + options["size"] * np.arange(min((known.max() - start) // options["size"], _MAX_BINS) + 2)
    codes = np.searchsorted(edges[:-1], values, "right") - 1
    midpoints = pd.Index((edges[1:] + edges[:-1]) / 2)
    return pd.Categorical.from_codes(np.where(values.isna(), -1, codes), midpoints), float(edges[1] - edges[0])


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
