"""plotly counts a histogram in the browser, so for print it is counted here."""

from typing import Any

import numpy as np
import pandas as pd

from ratingkit.study.result import Spec

_FUNCTIONS = {"count": "size", "sum": "sum", "avg": "mean", "min": "min", "max": "max"}
_MOST_BINS = 200


def with_histograms_as_bars(chart: Spec) -> Spec:
    """The same chart, with each histogram as bars. All of them share their bins."""
    histograms = [trace for trace in chart["data"] if trace.get("type") == "histogram"]
    if not histograms:
        return chart
    first = histograms[0]
    along, across = "yx" if first.get("orientation") == "h" or "x" not in first else "xy"
    values = pd.Series([value for trace in histograms for value in trace[along]])
    bins, width = _bins(values, first.get(f"nbins{along}"), first.get(f"{along}bins", {}))
    data, start = [], 0
    for trace in chart["data"]:
        if trace.get("type") == "histogram":
            heights = _heights(trace, bins[start : start + len(trace[along])], across, width)
            start += len(trace[along])
            places = {along: heights.index.tolist(), across: heights.tolist()}
            trace = {**trace, **places, "type": "bar", "orientation": "v" if along == "x" else "h"}
        data.append(trace)
    return {**chart, "data": data}


def _bins(values: pd.Series, wanted: int | None, given: Spec) -> tuple["pd.Categorical[Any]", float]:
    """Each value's bin, named by its middle, and the bins' width. A name is a bin of its own."""
    if values.dtype.kind not in "iuf":
        days = pd.to_datetime(values, errors="coerce", format="ISO8601", utc=True)
        if days.count() < values.count():
            return pd.Categorical(values, values.dropna().unique()), 1
        long = days.max() - days.min() > pd.Timedelta(days=90)
        return pd.Categorical(days.dt.strftime("%Y-%m-15" if long else "%Y-%m-%d")), 1
    known = values.dropna()
    edges = np.histogram_bin_edges(known, min(wanted or int(np.sqrt(len(known))) + 1, wanted or 40, _MOST_BINS))
    if given.get("size"):
        start = given.get("start", known.min())
        edges = start + given["size"] * np.arange(min((known.max() - start) // given["size"], _MOST_BINS) + 2)
    codes = np.searchsorted(edges[:-1], values, "right") - 1
    middles = pd.Index((edges[1:] + edges[:-1]) / 2)
    return pd.Categorical.from_codes(np.where(values.isna(), -1, codes), middles), float(edges[1] - edges[0])


def _heights(trace: Spec, bins: pd.Categorical, across: str, width: float) -> "pd.Series[float]":
    weights = pd.Series(trace.get(across) or np.ones(len(bins)))
    heights: pd.Series[float] = weights.groupby(pd.Series(bins), observed=False).agg(
        _FUNCTIONS[trace.get("histfunc", "count")]
    )
    norm = trace.get("histnorm", "")
    if "percent" in norm or "probability" in norm:
        heights = heights / heights.sum() * (100 if norm == "percent" else 1)
    if trace.get("cumulative", {}).get("enabled"):
        return heights.cumsum()
    return heights / width if "density" in norm else heights
