"""Charts as pictures, for a report or a file."""

import base64
import io
import json
import textwrap
from functools import lru_cache
from pathlib import Path

import numpy as np

from ratingkit.errors import InputError
from ratingkit.storage import PathLike, save
from ratingkit.study import charts
from ratingkit.study.printing.histograms import with_histograms_as_bars
from ratingkit.study.result import Spec
from ratingkit.text.language import msg, say

WIDTH = 7.0
"""The width of a picture, in inches."""
_NOT_PRINTABLE = msg(
    "This chart cannot be printed without a browser. Show it with widgets.show, and add it to the report there. "
    "Or use one plot of lines, points, bars, boxes, a histogram, a heatmap or a pie."
)


def chart_png(chart: Spec) -> bytes:
    """Render a chart as a PNG. If it cannot be drawn, as may happen with an old pin, render its title and a notice."""
    try:
        return _cached_png(json.dumps(chart))
    except InputError:
        layout = {"title": chart.get("layout", {}).get("title", {}), "height": 100}
        return _render_png({"data": [], "layout": layout}, say("This chart can be seen only on the screen."))


def check_printable(chart: Spec) -> None:
    """Raise an `InputError` unless a report can print the chart as it looks on screen."""
    from ratingkit.study.printing.support import unprinted_options

    if options := unprinted_options(chart):
        raise InputError(
            _NOT_PRINTABLE, msg("These options of the chart cannot be printed: {names}.", names=options[:5])
        )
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


@lru_cache(64)
def _cached_png(chart: str) -> bytes:
    """A report is often wanted in several formats, and drawing takes most of its time."""
    return _render_png(json.loads(chart))


def _render_png(chart: Spec, notice: str = "") -> bytes:
    """Render a chart as a PNG. If a `notice` is given, it is printed in place of the plot."""
    # matplotlib takes half a second to import, and most pages never print.
    import matplotlib
    from matplotlib.figure import Figure

    from ratingkit.study.printing.plot import Plot
    from ratingkit.study.printing.styles import title_of
    from ratingkit.study.printing.traces import draw_traces

    layout = chart.get("layout", {})
    buffer = io.BytesIO()
    with matplotlib.rc_context(
        {"text.parse_math": False, "font.size": 8.5, "axes.spines.top": False, "axes.spines.right": False}
    ):
        figure = Figure(figsize=(WIDTH, np.clip(layout.get("height", 380) / 125, 0.8, 8)), layout="constrained")
        axes = figure.subplots()
        figure.suptitle(textwrap.fill(title_of(layout), 85), x=0.01, ha="left")
        try:
            plot = Plot(figure, with_histograms_as_bars(chart))
            draw_traces(plot)
            if notice:
                axes.set_axis_off()
                axes.text(0, 0.5, notice)
            elif not plot.has("pie"):
                plot.finish()
            figure.savefig(buffer, format="png", dpi=200)
        except (ArithmeticError, LookupError, TypeError, ValueError) as error:  # a user's figure may hold anything
            raise InputError(_NOT_PRINTABLE) from error
    return buffer.getvalue()
