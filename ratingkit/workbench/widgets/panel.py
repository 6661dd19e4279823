"""A panel connects controls to views. Only the view in sight is computed."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import ipywidgets as w

from ratingkit.engine.explanation.explaining import Explanation, explain
from ratingkit.engine.run import Run, replay
from ratingkit.history import History
from ratingkit.rules import RuleBook
from ratingkit.study.comparison import Comparison, compared
from ratingkit.workbench.widgets.controls import choice, show, styled
from ratingkit.workbench.widgets.page import Page, in_app
from ratingkit.workbench.widgets.parts import static
from ratingkit.workbench.widgets.view import LongView

T = TypeVar("T")
KEPT, LATEST_STEPS = 8, 150


class Panel(w.VBox):  # type: ignore[misc]
    """`tabs` gives a maker for each view, by its title. A change in any of the `controls` refreshes the open one."""

    children: tuple[w.Widget, ...]

    def __init__(self, controls: Sequence[Any], tabs: Mapping[str, Callable[[], Any]]) -> None:
        self.makers, self.views, self._kept = tabs, dict[str, Any](), list[tuple[Any, Any]]()
        self.tabs = styled(choice("", {title: title for title in tabs}, buttons=True), "tabs")
        show(self.tabs, len(tabs) > 1)
        self.place = w.VBox()
        above = [control.wide for control in controls if hasattr(control, "wide")]
        columns = [styled(w.VBox(controls), "side")] * bool(controls) + [
            styled(w.VBox([*above, self.tabs, self.place]), "main")
        ]
        self.page, self.columns = styled(Page(), "page"), styled(w.HBox(columns), "columns")
        style = w.HTML(f"<style>{static('panel.css')}</style>", layout={"display": "none"})
        super().__init__([style, self.page, self.columns])
        self.add_class("rk")
        for control in (*controls, self.tabs):
            if control.has_trait("value") and not isinstance(control, w.HTML):
                control.observe(lambda _: self.refresh(), "value")
        self.refresh()

    @property
    def view(self) -> Any:
        return self.views[self.tabs.value]

    def go_to(self, title: str) -> Any:
        """Go to a tab, and give its view once that is finished."""
        self.tabs.value = title
        return self.view.wait() if isinstance(self.view, LongView) else self.view

    def refresh(self) -> None:
        if self.tabs.value not in self.views:
            self.views[self.tabs.value] = self.makers[self.tabs.value]()
        for view in self.views.values():
            if view is not self.view and isinstance(view, LongView):
                view.abandon()
        self.view.add_class("rk-stale")
        self.place.children = [self.view]
        self.view.refresh()

    def reload(self, remade: Callable[[], "Panel"]) -> None:
        """Draw the page again, as after a change of language. In JupyterLab, `remade` takes this panel's place."""
        if in_app():
            self.page.go("")
        else:
            self.children = remade().children

    def kept(self, key: Any, make: Callable[[], T]) -> T:
        """One of the last few results, if it was made from the same inputs."""
        found = [value for own, value in self._kept if own == key]
        value: T = found[0] if found else make()
        self._kept = [(key, value), *(pair for pair in self._kept if pair[0] != key)][:KEPT]
        return value

    def run(self, history: History, book: RuleBook, on: Any = None) -> Run:
        return self.kept((history, book, on), lambda: replay(history, book, on))

    def compare(self, history: History, *books: RuleBook, on: Any = None, warm_up: float = 0.2) -> Comparison:
        return compared([self.run(history, book, on) for book in books], warm_up)


def working(run: Run, picked: Any) -> Explanation:
    """The latest steps of the player in a table's row."""
    own_list = picked.get("list")
    return explain(
        run,
        picked["player"],
        None,
        None,
        own_list if own_list in run.engine.schedule.lists.names else None,
        LATEST_STEPS,
    )
