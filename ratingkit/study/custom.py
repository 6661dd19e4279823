"""A reader's own figures as a study, which a panel can show and a dossier can keep."""

from collections.abc import Iterable, Sequence
from html import unescape

import pandas as pd
from numpy.typing import ArrayLike

from ratingkit.study.drawings import LineChart
from ratingkit.study.result import Spec, Study
from ratingkit.text.headings import HEADINGS
from ratingkit.text.language import Text

Columns = dict[Text, ArrayLike | Sequence[Text]]


def answer(title: Text, finding: Text, table: pd.DataFrame | Columns | None = None) -> Study:
    """A sentence, and perhaps a table under it.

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
    """A sentence, and a chart of every column against the first. `y` names the upright axis. A mark is (x, y, name).

    >>> lines("Squares", "They grow.", {"n": [1, 2, 3], "n²": [1, 4, 9]}).finding
    'They grow.'
    """
    frame = pd.DataFrame(table)
    x = HEADINGS.get(frame.columns[0], frame.columns[0])
    return Study(title, finding, frame, draw=LineChart((x, y), tuple(marks)))


def figure_study(drawn: Spec, title: Text, finding: Text) -> Study:
    """A plotly figure's JSON, with its points as the table. Its own title goes before the one that is given."""
    layout = drawn["layout"]
    layout.setdefault("height", 380)
    title = unescape(layout.setdefault("title", {}).setdefault("text", str(title)))
    points = [_points(trace) for trace in drawn["data"]]
    table = pd.concat(points, ignore_index=True).dropna(axis=1, how="all") if points else pd.DataFrame()
    return Study(title, finding, table, draw=lambda _: dict(drawn))


def _points(trace: Spec) -> pd.DataFrame:
    places = pd.DataFrame({axis: pd.Series(trace[axis]) for axis in "xy" if axis in trace})
    return places.assign(group=trace.get("name") or None)
