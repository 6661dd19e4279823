"""One result on the page: its finding, chart and table, with ways to download and to pin it."""

import threading
from collections.abc import Callable
from functools import partial
from typing import Any

import ipywidgets as w
import pandas as pd

from ratingkit.engine.explanation.explaining import Explanation
from ratingkit.engine.study import Study
from ratingkit.folders import file_name
from ratingkit.history.writers.tables import csv_bytes, xlsx_bytes
from ratingkit.papers.dossier import Dossier
from ratingkit.papers.reports.pictures import picture
from ratingkit.study import charts
from ratingkit.study.work import Cancelled, Progress
from ratingkit.text.headings import worded
from ratingkit.text.language import current_language, say
from ratingkit.workbench.widgets.controls import Notice, button, hint, paragraph, row, show, styled
from ratingkit.workbench.widgets.parts import Chart, Download, Table
from ratingkit.workbench.workspace import Workspace


def open_dossier() -> Dossier:
    """The dossier that Pin buttons add to."""
    workspace = Workspace.at()
    return Dossier(workspace.folder / "dossiers" / file_name(workspace.settings.get("dossier", "dossier")))


class View(w.VBox):  # type: ignore[misc]
    """Shows what `compute` gives, again whenever one of its controls moves.

    The browser sends a control's next value only when the kernel is idle, so quick changes do not queue up.
    `detail` makes a second result from a row that is clicked.
    """

    def __init__(
        self,
        compute: Callable[..., Any],
        *controls: Any,
        detail: Callable[[Any], Any] | None = None,
        table: bool = True,
    ) -> None:
        self.compute, self.with_table = compute, table
        self.result: Study | Explanation | None = None
        self.notice, self.status, self.words, self.chart = Notice(), Notice(), w.HTML(), Chart()
        self.scope = w.HTML()
        self.picked: Any = None
        self.detail = styled(View(lambda: detail(self.picked)), "card") if detail else None
        self.table = Table(self._pick if detail else None)
        self.note = w.Text(placeholder=say("A note for the dossier"))
        self.pin = button(say("Pin"), self._pin, self.status)
        self.downloads = {
            kind: Download(kind.upper(), partial(self._file, kind), self.status.guard)
            for kind in ("xlsx", "csv", "png")
        }
        self.pin_table = button(say("Pin the table"), lambda: self._pin(table=True), self.status)
        actions = row(*self.downloads.values(), self.note, self.pin, self.pin_table)
        pair = styled(w.HBox([styled(self.chart, "chart"), styled(self.table, "rows")]), "pair")
        below = [hint(say("Click a row to see its working.")), self.detail] if self.detail else []
        self.body = styled(
            w.VBox([self.words, self.scope, pair, *below[:1], actions, self.status, *below[1:]]), "result"
        )
        self.above = [*([row(*controls)] if controls else []), self.notice]
        super().__init__([*self.above, self.body])
        show(self.body, False)
        if self.detail:
            show(self.detail, False)
        for control in controls:
            if control.has_trait("value") and not isinstance(control, w.HTML | w.HTMLMath):
                control.observe(lambda _: self.refresh(), "value")

    def refresh(self) -> None:
        self.add_class("rk-stale")
        self.present(self.compute)

    def present(self, make: Callable[[], Any]) -> None:
        """Show a result, or in its place what went wrong."""
        self.notice.guard(lambda: self._draw(make()))
        if self.notice.error:
            self.result = None
        show(self.body, self.result is not None)
        self.status.value = ""
        self.remove_class("rk-stale")

    def _draw(self, result: Any) -> None:
        self.result = result if result is None or isinstance(result, Explanation) else charts.as_study(result)
        study = self.result if isinstance(self.result, Study) else None
        self.chart.figure = charts.spec(study) if study and charts.has_chart(study) and len(study.table) else {}
        self.words.value = paragraph(study.finding, "finding") if study else result._repr_html_() if result else ""
        self.scope.value = paragraph(study.scope or "", "quiet") if study else ""
        self.table.show(study.table if study and self.with_table else pd.DataFrame())
        for widget, visible in (
            (self.chart, self.chart.figure),
            (self.downloads["xlsx"], study),
            (self.downloads["csv"], study),
            (self.downloads["png"], self.chart.figure),
            (self.pin_table, self.chart.figure and self.with_table),
        ):
            show(widget, visible)
        if self.detail and self.picked is not None:
            still_there = (
                study is not None and "player" in study.table and (study.table["player"] == self.picked["player"]).any()
            )
            show(self.detail, still_there)
            if still_there:
                self.detail.refresh()

    def _pick(self, picked: "pd.Series[Any]") -> None:
        assert self.detail
        self.picked = picked
        show(self.detail, True)
        self.detail.refresh()

    def _pin(self, table: bool | None = None) -> None:
        open_dossier().pin(self.result, self.note.value, table=table if self.with_table else False)
        self.note.value = ""
        self.status.tell(say("Pinned. See it in Approve and report."))

    def _file(self, kind: str) -> tuple[str, bytes]:
        assert isinstance(self.result, Study)
        name = f"{file_name(str(self.result.title))}.{kind}"
        if kind == "png":
            return name, picture(self.chart.figure)
        table = worded(self.result.table)
        return name, xlsx_bytes({say("Table"): table}) if kind == "xlsx" else csv_bytes(
            table, russian=current_language() == "ru"
        )


class LongView(View):
    """A result that takes a while. `compute` gets a `progress` function, runs beside the page, and can be stopped."""

    def __init__(self, compute: Callable[[Progress], Any], *controls: Any, **options: Any) -> None:
        super().__init__(compute, *controls, **options)
        self.bar = w.FloatProgress(0, max=1)
        self.stop = button(say("Stop"), self._stop, self.status)
        self.again = button(say("Run again"), self.refresh, self.status)
        self.working = row(self.bar, self.stop)
        self.children = [*self.above, self.working, row(self.again), self.body]
        self._turn, self._lock = 0, threading.RLock()
        self._thread: threading.Thread | None = None

    def refresh(self) -> None:
        self.add_class("rk-stale")
        self._thread = threading.Thread(
            target=self._work, args=(self._abandon(working=True), self._thread), daemon=True
        )
        self._thread.start()

    def wait(self) -> "LongView":
        if self._thread:
            self._thread.join()
        return self

    def abandon(self) -> None:
        """Let go of work that nobody is looking at."""
        self._abandon(working=False)

    def _abandon(self, working: bool) -> int:
        with self._lock:
            self._turn += 1
            self.bar.value = 0
            show(self.working, working)
            show(self.again, False)
            return self._turn

    def _stop(self) -> None:
        self.abandon()
        self.present(lambda: None)
        show(self.again, True)

    def _work(self, turn: int, earlier: threading.Thread | None) -> None:
        def progress(done: int, total: int) -> None:
            if turn != self._turn:
                raise Cancelled
            self.bar.value = done / max(total, 1)

        if earlier:
            earlier.join()
        result, failure = None, None
        try:
            progress(0, 1)
            result = self.compute(progress)
        except Exception as error:
            failure = error
        with self._lock:
            if turn == self._turn:
                self.present(lambda: result)
                if failure:
                    self.notice.fail(failure)
                show(self.working, False)


class Board(w.VBox):  # type: ignore[misc]
    """A tab of controls and several views. `fill` brings its other parts up to date."""

    def __init__(self, children: list[Any], fill: Callable[[], None] = lambda: None) -> None:
        self.fill, self.notice = fill, Notice()
        super().__init__([self.notice, *children])

    def refresh(self) -> None:
        self.notice.guard(self.fill)
        for child in self.children:
            if isinstance(child, View):
                child.refresh()
        self.remove_class("rk-stale")
