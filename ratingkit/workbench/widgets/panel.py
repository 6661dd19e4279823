"""A panel connects controls to views. Only the view in sight is computed."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from datetime import date
from typing import TYPE_CHECKING, Any, TypeVar

import ipywidgets as w

from ratingkit.engine.explanation.explaining import Explanation, Selection, explain
from ratingkit.engine.run import Run, replay
from ratingkit.errors import InputError
from ratingkit.history import History
from ratingkit.rules import RuleBook
from ratingkit.study.comparison import Comparison, compare_runs
from ratingkit.text.language import say
from ratingkit.workbench.widgets.controls import Notice, button, choice, inside, row, show, styled
from ratingkit.workbench.widgets.page import Page, in_app
from ratingkit.workbench.widgets.parts import static
from ratingkit.workbench.widgets.pinning import Pinning
from ratingkit.workbench.widgets.view import LongView, bring_up

if TYPE_CHECKING:
    from ratingkit.workbench.widgets.adopting import SaveProposal
    from ratingkit.workbench.widgets.results import Results

T = TypeVar("T")
CACHE_SIZE, LATEST_STEPS = 8, 150


class Panel(w.VBox):  # type: ignore[misc]
    """`tabs` gives a maker for each view, by its title. A change in any of the `controls` refreshes the open one.

    Pins go to the register of `results`: to the proposal of `saving` if there is one, and else to the rating list.
    """

    children: tuple[w.Widget, ...]
    results: "Results | None" = None
    saving: "SaveProposal | None" = None

    def __init__(
        self, controls: Sequence[w.Widget], tabs: Mapping[str, Callable[[], w.Widget]], above: Sequence[w.Widget] = ()
    ) -> None:
        self.makers, self.views, self._cache = tabs, dict[str, w.Widget](), list[tuple[object, Any]]()
        self.tabs = styled(choice("", {title: title for title in tabs}, buttons=True), "tabs")
        show(self.tabs, len(tabs) > 1)
        self.place = w.VBox()
        wide = [control.wide for control in controls if hasattr(control, "wide")]
        main = styled(w.VBox([*wide, *above, self.tabs, self.place]), "main")
        columns = [styled(w.VBox(controls), "side"), main] if controls else [main]
        self.page, self.columns = styled(Page(self.catch_up), "page"), styled(w.HBox(columns), "columns")
        style = w.HTML(f"<style>{static('panel.css')}</style>", layout={"display": "none"})
        super().__init__([style, self.page, self.columns])
        self.add_class("rk")
        self._claim({"owner": main})
        for control in controls:
            if control.has_trait("value") and not isinstance(control, w.HTML):
                control.observe(lambda _: self.refresh(), "value")
        self.tabs.observe(lambda _: self._show_tab(), "value")
        self._note_register()
        if self.results:
            self.results.observe(lambda _: self._note_register(), "value")
        self.refresh()

    @property
    def view(self) -> w.Widget:
        return self.views[self.tabs.value]

    @property
    def on(self) -> date | None:
        """The day of the list that is shown, if one was asked for."""
        return None

    @property
    def shown_books(self) -> list[RuleBook]:
        """The rules that a pin names, if its result does not know its own."""
        return [self.results.rules] if self.results else []

    def go_to(self, title: str) -> w.Widget:
        """Go to a tab, and give its view once that is finished."""
        self.tabs.value = title
        for view in inside(self.view):
            if isinstance(view, LongView):
                view.wait()
        return self.view

    def refresh(self) -> None:
        self._show_tab()

    def catch_up(self) -> None:
        """Another page may have added results, adopted rules, approved a list or started a register."""
        if not self.results:
            return
        self.results.list_registers()
        shown = self._register_shown
        self._note_register()
        if shown != self._register_shown:
            self.results.changed()

    def reload(self, remade: Callable[[], "Panel"]) -> None:
        """Draw the page again, as after a change of language. In JupyterLab, `remade` takes this panel's place."""
        if in_app():
            self.page.go("")
        else:
            self.children = remade().children

    def step_aside(self, other: "Panel") -> None:
        """Show another panel in this one's place, with a way back."""
        children = self.children
        back = button(say("Back"), lambda: setattr(self, "children", children), Notice())
        self.children = (*children[:-1], row(back), other.columns)

    def cached(self, key: object, make: Callable[[], T]) -> T:
        """One of the last few results, if it was made from the same inputs."""
        found = [value for cached_key, value in self._cache if cached_key == key]
        value: T = found[0] if found else make()
        self._cache = [(key, value), *(pair for pair in self._cache if pair[0] != key)][:CACHE_SIZE]
        return value

    def run(self, history: History, book: RuleBook, on: date | None = None) -> Run:
        return self.cached((history, book, on), lambda: replay(history, book, on))

    def compare(self, history: History, *books: RuleBook, on: date | None = None) -> Comparison:
        return compare_runs([self.run(history, book, on) for book in books])

    def _note_register(self) -> None:
        self._register_shown: object = None
        with suppress(InputError):  # a view shows it
            if results := self.results:
                self._register_shown = (
                    results.history,
                    results.rules,
                    results.register.store.state().approvals,
                    results.register.warnings,
                    results.register.waiting,
                )

    def _show_tab(self) -> None:
        bring_up(self.place, self.views, self.tabs.value, self.makers)

    def _claim(self, change: Mapping[str, w.Widget]) -> None:
        """Tell every Pin button whose it is, also those that come into the panel later."""
        for widget in inside(change["owner"]):
            if isinstance(widget, Pinning):
                widget.panel = widget.panel or self
            elif isinstance(widget, w.Box):
                widget.observe(self._claim, "children")


def working(run: Run, picked: Any) -> Explanation:
    """The latest steps of the player in a table's row."""
    list_name = picked.get("list")
    return explain(
        run,
        picked["player"],
        Selection(list=list_name if list_name in run.schedule.lists.names else None, last=LATEST_STEPS),
    )
