"""One result on a page: its finding, chart and table, with ways to download it and to add it to a report."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import pandas as pd

from ratingkit.engine.explanation.explaining import Explanation, Selection, explain
from ratingkit.engine.run import Run
from ratingkit.folders import file_name
from ratingkit.io.writers.tables import export_displayed_table
from ratingkit.study.charts import as_study, chart_spec, has_chart
from ratingkit.study.drawings import OwnFigure
from ratingkit.study.pictures import chart_png
from ratingkit.study.result import Spec, Study
from ratingkit.text.language import say
from ratingkit.workbench.widgets.controls import Sections, fold, folds
from ratingkit.workbench.widgets.elements import Content, Element
from ratingkit.workbench.widgets.layout import box, button, hint, html, row, words
from ratingkit.workbench.widgets.panel import Panel
from ratingkit.workbench.widgets.parts import Row, chart, download, table
from ratingkit.workbench.widgets.pinning import picture_of, pin_form
from ratingkit.workbench.widgets.state import State

LATEST_STEPS = 150
_BLOCKS_IN_SIGHT = 3


@dataclass(frozen=True)
class Display:
    """How a study is shown.

    Attributes:
        finding: Whether the finding stands above it. If the page's heading has said as much, it is a click away.
        rows: How many rows of the table are in sight at a time, beside the chart. With 0 the table is a click away.
        run_of: Gives the replay that explains a player whose row is clicked.
    """

    finding: bool = True
    rows: int = 8
    run_of: Callable[[], Run] | None = None


USUAL = Display()
CHART_ONLY = Display(rows=0)


def view(panel: Panel, name: str, compute: Callable[[], object], display: Display = USUAL) -> Element:
    """Describe the result of `compute`, or in its place what went wrong. `name` tells it from the panel's others."""

    def describe() -> Content:
        result = compute()
        if isinstance(result, Explanation):
            panel.results[name] = result
            return box("result card", html(result._repr_html_()), _footer(panel, name, result, {}))
        return None if result is None else box("result", _study(panel, name, as_study(result), display))

    return panel.part(name, describe)


def calculation(run: Run, picked: Row) -> Explanation:
    """Return the latest steps of the player in a table's row."""
    list_name = picked.get("list")
    only_list = list_name if list_name in run.schedule.lists.names else None
    return explain(run, picked["player"], Selection(list=only_list, last=LATEST_STEPS))


def _study(panel: Panel, name: str, study: Study, display: Display) -> Iterator[Content]:
    figure = chart_spec(study) if has_chart(study) else None
    panel.results[name] = study
    screen = panel.screen.under(name)
    rows = display.rows or (0 if figure else USUAL.rows)
    picked: Row = screen.get("picked", {})
    drawn = _chart(screen, study, figure) if figure else None
    beside = box("beside card", drawn) if drawn else None
    if display.run_of and picked and "player" in study.table and (study.table["player"] == picked["player"]).any():
        run_of = display.run_of
        explained = panel.part(f"{name} player", lambda: _player(panel, name, run_of(), picked))
        beside = box("calculation card", explained)
    listed = None
    if rows and len(study.table):
        on_pick = partial(_pick, screen) if display.run_of else None
        advice = hint(say("Click a player to see the calculation.") if on_pick else "")
        listed = box("listing card", table(study.table, rows, on_pick), advice)
    yield words(study.finding if display.finding else "", "finding")
    yield box("pair", listed, beside)
    sections: dict[str, Callable[[], Content]] = {}
    if about := [part for part in (None if display.finding else study.finding, study.scope) if part]:
        sections[say("Details")] = lambda: map(words, about)
    if not rows:
        sections[say("Table")] = lambda: box("listing card", table(study.table))
    if len(study.table.columns):
        sections[say("Download")] = lambda: _downloads(screen, study, figure)
    yield _footer(panel, name, study, sections, with_table=bool(display.rows))


def _pick(screen: State, picked: Row) -> None:
    screen.set("picked", {column: str(picked[column]) for column in ("list", "player") if column in picked})


def _chart(screen: State, study: Study, figure: Spec) -> Element:
    """Describe a chart. While the links under a user's own figure are open, the browser sends its picture of it."""
    is_wanted = isinstance(study.draw, OwnFigure) and bool(screen.get("footer", ""))
    return chart(figure, (lambda drawn, png: screen.set("picture", OwnFigure(drawn, png))) if is_wanted else None)


def _player(panel: Panel, name: str, run: Run, picked: Row) -> Iterator[Content]:
    """Describe a player's calculation with its latest lines first."""
    screen = panel.screen.under(name)
    yield button("×", partial(screen.forget, "picked"), "link close", tooltip=say("Close"))
    if run.history.match_players(pd.Series([picked["player"]]))["person"].iloc[0] < 0:
        yield hint(say("{player} is not in the club's results, so there is no calculation.", player=picked["player"]))
        return
    explanation = calculation(run, picked)
    panel.results[f"{name} player"] = explanation
    blocks = explanation.blocks[::-1]
    recent = replace(explanation, blocks=blocks[:_BLOCKS_IN_SIGHT])
    earlier = replace(explanation, title="", blocks=blocks[_BLOCKS_IN_SIGHT:])
    yield html(recent._repr_html_())
    if earlier.blocks:
        yield fold(screen, say("Earlier games"), lambda: html(earlier._repr_html_()))
    yield _footer(panel, f"{name} player", explanation, {})


def _footer(
    panel: Panel,
    name: str,
    result: Study | Explanation,
    sections: dict[str, Callable[[], Content]],
    with_table: bool = True,
) -> Element:
    """Describe the line of links under a result."""
    adding: Sections = {say("Add to the report"): partial(pin_form, panel, name, result, with_table)}
    return folds(panel.screen.under(name), "footer", {**sections, **adding})


def _downloads(screen: State, study: Study, figure: Spec | None) -> Element:
    stem = file_name(str(study.title))

    def table_file(frame: pd.DataFrame, kind: str) -> tuple[str, bytes]:
        return f"{stem}.{kind}", export_displayed_table(frame, kind, str(study.title))

    return row(
        download("Excel", partial(table_file, study.table, "xlsx")),
        download("CSV", partial(table_file, study.table, "csv")),
        download(say("Picture"), lambda: (f"{stem}.png", picture_of(screen, study) or chart_png(figure)))
        if figure
        else None,
    )
