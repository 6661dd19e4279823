"""Plotly's texts and colours, as matplotlib takes them."""

import re
import textwrap
from html import unescape

import numpy as np
from matplotlib import colormaps
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LinearSegmentedColormap, Normalize, is_color_like
from matplotlib.figure import Figure

from ratingkit.kernel import Floats
from ratingkit.study.result import Spec
from ratingkit.text.language import format_argument


def plain(text: object) -> str:
    """Remove plotly's HTML tags and entities from a text."""
    return unescape(re.sub(r"</?(b|i|sub|sup|span)\b[^>]*>", "", str(text).replace("<br>", "\n")))


def title_of(part: Spec) -> str:
    return plain(part.get("title", {}).get("text", ""))


def colour_of(colour: object, default: str) -> str:
    """Convert a plotly colour for matplotlib, or return `default` if that is not possible.

    >>> colour_of("rgb(255, 0, 16)", "black"), colour_of("rgba(0, 0, 0, 0.2)", "black")
    ('#ff0010', '#00000033')
    """
    if isinstance(colour, str) and colour.startswith("rgb"):
        parts = [float(part) for part in re.findall(r"[\d.]+", colour)]
        return "#" + "".join(f"{round(part):02x}" for part in [*parts[:3], *(255 * alpha for alpha in parts[3:])])
    return colour if isinstance(colour, str) and is_color_like(colour) else default


def colour_scale(options: Spec, values: Floats, prefix: str) -> ScalarMappable:
    """Return the scale that colours these values. The names of its limits begin with `prefix`, as in "zmin"."""
    stops = options.get("colorscale", "plasma")
    if isinstance(stops, str):
        shades = colormaps[stops.lower()]
    else:
        shades = LinearSegmentedColormap.from_list("", [(at, colour_of(shade, "white")) for at, shade in stops])
    known = values[~np.isnan(values)]
    low, high = (known.min(), known.max()) if len(known) else (0, 1)
    if (middle := options.get(f"{prefix}mid")) is not None:
        reach = max(high - middle, middle - low)
        low, high = middle - reach, middle + reach
    limits = Normalize(options.get(f"{prefix}min", low), options.get(f"{prefix}max", high))
    return ScalarMappable(limits, shades.reversed() if options.get("reversescale") else shades)


def draw_colour_bar(figure: Figure, scale: ScalarMappable, options: Spec) -> None:
    """Draw a scale beside the plot, unless one is there already."""
    if len(figure.axes) == 1:
        bar = figure.colorbar(scale, ax=figure.axes[0], label=textwrap.fill(title_of(options.get("colorbar", {})), 40))
        bar.ax.yaxis.set_major_formatter(lambda value, _: format_argument(value))
