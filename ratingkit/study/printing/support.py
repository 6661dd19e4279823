"""Which of plotly's options the printed chart follows. A user's figure with any other would not look the same."""

import re
from collections.abc import Callable, Iterator, Mapping

from ratingkit.study.printing.plot import is_share
from ratingkit.study.printing.traces import SYMBOLS
from ratingkit.study.result import Spec

_SCALE = "colorscale|reversescale|showscale|colorbar.*|[cz](min|mid|max)|coloraxis"
_FOLLOWED = re.compile(
    "type|name|[xyz]|visible|showlegend|orientation|mode|opacity|text|textposition|base|width|stackgroup|fillcolor"
    rf"|line\.(color|dash)|marker\.(color|colors|size|sizeref|sizemode|opacity|{_SCALE})|{_SCALE}"
    r"|error_[xy]\.(array|arrayminus|symmetric|visible)|labels|values|hole|sort"
    r"|nbins[xy]|[xy]bins\.(start|size)|histfunc|histnorm|cumulative\.enabled"
    rf"|layout\.(showlegend|barmode|boxmode|coloraxis\.({_SCALE})|[xy]axis\.(range|rangemode|categoryarray))"
)
_ONLY_STYLE = re.compile(
    r"hover.*|customdata|meta|uid|ids|(legend|alignment|offset|bin)group|cliponaxis|[xy]gap|textfont.*"
    r"|line\.width|marker\.line\..*|error_[xy]\.(color|thickness|width)"
    r"|layout\.((title|legend|margin|font|hover|colorway|bargap|bargroupgap|modebar).*|height|width|autosize|separators|.*_bgcolor)"
    r"|layout\.[xy]axis\.(title.*|.*(color|width|font).*|anchor|domain|automargin|show(grid|line)|zeroline|dtick|nticks"
    r"|tickangle|tickformatstops|hoverformat|exponentformat|scaleanchor|constrain)"
)
_ONLY_VALUES: Mapping[str, Callable[[object], bool]] = {
    r"[xy]axis": ("x", "y").__contains__,
    r"[xy]0": (" ",).__contains__,
    r"domain\.[xy]": ([0, 1],).__contains__,
    r"fill": ("none", "toself", "tozeroy").__contains__,
    r"line\.shape": ("linear", "hv").__contains__,
    r"marker\.symbol": [*SYMBOLS].__contains__,
    r"(marker\.pattern|fillpattern)\.shape|notched|.*autocolorscale": lambda value: not value,
    r"error_[xy]\.type": ("data",).__contains__,
    r"texttemplate": ("%{text}",).__contains__,
    r"layout\.[xy]axis\.type": ("-", "linear", "log", "date", "category").__contains__,
    r"layout\.[xy]axis\.autorange": (True, False, "reversed").__contains__,
    r"layout\.[xy]axis\.categoryorder": ("array", "trace").__contains__,
    r"layout\.[xy]axis\.tickformat": lambda value: bool(re.fullmatch(r",?(d|\.\d[f%])", str(value))),
}
"""The options of which only some values are followed."""


def unprinted_options(chart: Spec) -> list[str]:
    """Return the names of a chart's options that print would not follow.

    >>> unprinted_options({"data": [{"y": [1, 2], "line": {"shape": "spline", "color": "red"}}], "layout": {}})
    ['line.shape']
    """
    layout = dict(chart.get("layout", {}))
    layout.pop("annotations", None)
    shapes = layout.pop("shapes", ())
    options = [*_flattened(layout, "layout."), *(option for trace in chart["data"] for option in _flattened(trace))]
    names = [name for name, value in options if not _is_followed(name, value)]
    names += ["layout.shapes" for shape in shapes if not _is_reference_line(shape)]
    names += ["histogram" for trace in chart["data"] if _bins_dates(trace)]
    names += ["pie"] if len(chart["data"]) > 1 and any(trace.get("type") == "pie" for trace in chart["data"]) else []
    names += ["frames"] if chart.get("frames") else []
    return list(dict.fromkeys(names))


def _flattened(options: Spec, prefix: str = "") -> Iterator[tuple[str, object]]:
    for name, value in options.items():
        yield from _flattened(value, f"{prefix}{name}.") if isinstance(value, dict) else [(prefix + name, value)]


def _is_followed(name: str, value: object) -> bool:
    for pattern, is_allowed in _ONLY_VALUES.items():
        if re.fullmatch(pattern, name):
            return is_allowed(value)
    return bool(_FOLLOWED.fullmatch(name) or _ONLY_STYLE.fullmatch(name))


def _is_reference_line(shape: Spec) -> bool:
    is_across = (is_share(shape, other) and shape.get(f"{at}0") == shape.get(f"{at}1") for at, other in ("xy", "yx"))
    return shape.get("type") == "line" and any(is_across)


def _bins_dates(trace: Spec) -> bool:
    """Return whether a trace is a histogram of dates, which plotly bins by the calendar."""
    values = (*trace.get("x", ()), *trace.get("y", ())) if trace.get("type") == "histogram" else ()
    return any(isinstance(value, str) and re.match(r"\d{4}-\d\d", value) for value in values)
