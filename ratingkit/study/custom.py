"""Studies made from a user's own numbers, which a panel can show and a dossier can keep."""

from collections.abc import Iterable, Sequence
from html import unescape
from numbers import Real

import pandas as pd
from numpy.typing import ArrayLike

from ratingkit.engine.explanation.explaining import Explanation
from ratingkit.study.charts import as_study
from ratingkit.study.drawings import LineChart, OwnFigure
from ratingkit.study.pictures import figure_json
from ratingkit.study.result import Spec, Study
from ratingkit.study.sweeps import is_sweep
from ratingkit.text.headings import HEADINGS
from ratingkit.text.language import Message, Text, counted

Columns = dict[Text, ArrayLike | Sequence[Text]]


def answer(title: Text, finding: Text, table: pd.DataFrame | Columns | None = None) -> Study:
    """Make a study from a sentence and an optional table.

    Args:
        title: The question, or what the table shows.
        finding: The answer in a sentence or two.
        table: A DataFrame, or a dict of columns.

    Returns:
        A `Study` with no chart.

    >>> answer("Stakes", "A win gains 8.", {"win": [8], "defeat": [-12]}).table.shape
    (1, 2)
    """
    return Study(title, finding, pd.DataFrame(table))


def lines(
    title: Text,
    finding: Text,
    table: pd.DataFrame | Columns,
    y: Text = "",
    *,
    marks: Iterable[tuple[float, float, Text]] = (),
) -> Study:
    """Make a study whose chart draws every column of a table as a line against the first column.

    Args:
        title: The question, or what the chart shows.
        finding: The answer in a sentence or two.
        table: A DataFrame, or a dict of columns.
        y: The title of the vertical axis.
        marks: Points to highlight, each as (x, y, name).

    Returns:
        A `Study` with a line chart.

    >>> lines("Squares", "They grow.", {"n": [1, 2, 3], "n²": [1, 4, 9]}).finding
    'They grow.'
    """
    frame = pd.DataFrame(table)
    x = HEADINGS.get(frame.columns[0], frame.columns[0])
    return Study(title, finding, frame, draw=LineChart((x, y), tuple(marks)))


def study_of(value: object, title: Text, about: Text = "") -> Study | Explanation:
    """Make a study of a plotly figure, a DataFrame, a Series, a text or a number. Any other result keeps its own words.

    Args:
        value: What is to be shown. A table's index becomes a column, unless it only numbers the rows.
        title: The title, unless a figure has its own.
        about: The finding of a figure or a table. A table with none says how many rows it has.

    Raises:
        InputError: The value is none of these, nor an explanation or anything that `as_study` takes.

    >>> study_of(pd.Series({"Orlova": 3, "Sokol": 1}, name="wins"), "Wins").finding
    '2 rows.'
    """
    if hasattr(value, "to_plotly_json"):
        return figure_study(figure_json(value), title, about)
    if isinstance(value, pd.Series | pd.DataFrame) and not is_sweep(value):
        numbered = value.index.names == [None] and value.index.dtype.kind == "i"
        table = pd.DataFrame(value).reset_index(drop=numbered, allow_duplicates=True)
        return answer(title, about or counted("{n:,} row.", "{n:,} rows.", len(table)), table)
    if isinstance(value, Message | str | Real):
        return answer(title, Message("{result}", {"result": value}))
    return value if isinstance(value, Explanation) else as_study(value)


def figure_study(figure: Spec, title: Text, finding: Text) -> Study:
    """Make a study from a plotly figure's JSON, with the figure's points as its table.

    `title` is used only if the figure has no title.
    """
    layout = figure["layout"]
    layout.setdefault("height", 380)
    title = unescape(layout.setdefault("title", {}).setdefault("text", str(title)))
    points = [_points_table(trace) for trace in figure["data"]]
    table = pd.concat(points, ignore_index=True).dropna(axis=1, how="all") if points else pd.DataFrame()
    return Study(title, finding, table, draw=OwnFigure(figure))


def _points_table(trace: Spec) -> pd.DataFrame:
    coordinates = pd.DataFrame(
        {axis: pd.Series(trace[axis]) for axis in ("x", "y", "labels", "values") if axis in trace}
    )
    return coordinates.assign(group=trace.get("name") or None)
