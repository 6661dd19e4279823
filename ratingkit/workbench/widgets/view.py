"""One result on the page: its finding, chart and table, with ways to download and to pin it."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import ipywidgets as w
import pandas as pd

from ratingkit.engine.explanation.explaining import Explanation
from ratingkit.folders import file_name
from ratingkit.io.writers.tables import export_displayed_table
from ratingkit.study import charts
from ratingkit.study.pictures import chart_png
from ratingkit.study.result import Study
from ratingkit.study.work import Progress
from ratingkit.text.language import say
from ratingkit.workbench.widgets.background import Background, Publish, attempt
from ratingkit.workbench.widgets.controls import Notice, button, choice, hint, inside, paragraph, row, show, styled
from ratingkit.workbench.widgets.parts import Chart, Download, PagedTable
from ratingkit.workbench.widgets.pinning import Pinning


class View(w.VBox):  # type: ignore[misc]
    """Shows what `compute` gives, again whenever one of its controls moves.

    The browser sends a control's next value only when the kernel is idle, so quick changes do not queue up.
    `detail` makes a second result from a row that is clicked. `actions` are shown only with a result.
    """

    def __init__(
        self,
        compute: Callable[..., object],
        *controls: w.Widget,
        detail: Callable[[Any], object] | None = None,
        table: bool = True,
        actions: Sequence[w.Widget] = (),
    ) -> None:
        self.compute, self.with_table, self.actions = compute, table, w.VBox(actions)
        self.result: Study | Explanation | None = None
        self.notice, self.status, self.chart = Notice(), Notice(), Chart()
        self.words, self.scope = w.HTML(), w.HTML()
        self.picked: Any = None
        self.detail = styled(View(lambda: detail(self.picked)), "card") if detail else None
        self.table = PagedTable(self._pick if detail else None)
        self.pinning = Pinning(lambda: self.result, table, self.status)
        self.note, self.pin, self.pin_table = self.pinning.note, self.pinning.pin, self.pinning.pin_table
        self.downloads = {
            kind: Download(kind.upper(), partial(self._file, kind), self.status.guard)
            for kind in ("xlsx", "csv", "png")
        }
        pair = styled(w.HBox([styled(self.chart, "chart"), styled(self.table, "rows")]), "pair")
        parts = [self.words, self.actions, pair, self.scope, row(*self.downloads.values(), self.pinning), self.status]
        if self.detail:
            parts.insert(3, hint(say("Click a row to see its working.")))
            parts.append(self.detail)
            show(self.detail, False)
        self.body = styled(w.VBox(parts), "result")
        self.above = [row(*controls), self.notice] if controls else [self.notice]
        super().__init__([*self.above, self.body])
        show(self.body, False)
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
        self.chart.figure = charts.chart_spec(study) if study and study.draw and len(study.table) else {}
        self.words.value = paragraph(study.finding, "finding") if study else result._repr_html_() if result else ""
        self.scope.value = paragraph(study.scope or "", "quiet") if study else ""
        self.table.show(study.table if study and self.with_table else pd.DataFrame())
        has_table = study and len(study.table.columns)
        for widget, visible in (
            (self.chart, self.chart.figure),
            (self.downloads["xlsx"], has_table),
            (self.downloads["csv"], has_table),
            (self.downloads["png"], self.chart.figure),
            (self.pin_table, self.chart.figure and self.with_table),
        ):
            show(widget, visible)
        if self.result is not None:
            self.pinning.refresh()
            for action in inside(self.actions):
                getattr(action, "refresh", lambda: None)()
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

    def _file(self, kind: str) -> tuple[str, bytes]:
        assert isinstance(self.result, Study)
        name = f"{file_name(str(self.result.title))}.{kind}"
        if kind == "png":
            return name, chart_png(self.chart.figure)
        return name, export_displayed_table(self.result.table, kind)


class LongView(View):
    """A result that takes a while. `compute` gets a `progress` function, runs beside the page, and can be stopped."""

    def __init__(self, compute: Callable[[Progress], Any], *controls: Any, **options: Any) -> None:
        super().__init__(compute, *controls, **options)
        self.bar = w.FloatProgress(0, max=1)
        self.stop = button(say("Stop"), self._stop, self.status)
        self.again = button(say("Run again"), self.refresh, self.status)
        self.working = row(self.bar, self.stop)
        self.children = [*self.above, self.working, row(self.again), self.body]
        self.background = Background()

    def refresh(self) -> None:
        self._begin(working=True)
        self.add_class("rk-stale")
        self.background.start(self._work)

    def wait(self) -> "LongView":
        self.background.wait()
        return self

    def abandon(self) -> None:
        """Let go of work that nobody is looking at."""
        self._begin(working=False)

    def _begin(self, working: bool) -> None:
        self.background.abandon()
        self.bar.value = 0
        show(self.working, working)
        show(self.again, False)

    def _stop(self) -> None:
        self.abandon()
        self.present(lambda: None)
        show(self.again, True)

    def _work(self, publish: Publish) -> None:
        def progress(done: int, total: int) -> None:
            publish(lambda: setattr(self.bar, "value", done / max(total, 1)))

        outcome = attempt(lambda: self.compute(progress))
        publish(lambda: self.present(outcome))
        publish(lambda: show(self.working, False))


class Details(w.VBox):  # type: ignore[misc]
    """Several views of one subject, of which the chosen one is computed. `makers` gives each by its title."""

    def __init__(self, makers: Mapping[str, Callable[[], View]]) -> None:
        self.makers, self.views, self.place = makers, dict[str, View](), w.VBox()
        self.choice = styled(choice("", {title: title for title in makers}, buttons=True), "details")
        super().__init__([self.choice, self.place])
        self.choice.observe(lambda _: self.refresh(), "value")

    @property
    def view(self) -> View:
        return self.views[self.choice.value]

    def refresh(self) -> None:
        bring_up(self.place, self.views, self.choice.value, self.makers)
        self.remove_class("rk-stale")


def bring_up(
    place: w.Box, views: dict[str, w.Widget], title: str, makers: Mapping[str, Callable[[], w.Widget]]
) -> None:
    """Show a view, which is made when first wanted, in place of another, whose long work is let go."""
    if title not in views:
        views[title] = makers[title]()
    for view in inside(place):
        if isinstance(view, LongView):
            view.abandon()
    views[title].add_class("rk-stale")
    place.children = [views[title]]
    views[title].refresh()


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
