"""Pin: keep a result with one document of the register."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import ipywidgets as w

from ratingkit.approvals.dossier import describe_origin, origin_of
from ratingkit.engine.explanation.explaining import Explanation
from ratingkit.register.register import Document, Register
from ratingkit.register.registers import Registers
from ratingkit.study.result import Study
from ratingkit.text.language import Text, msg, say
from ratingkit.workbench.widgets.controls import Notice, button, choice, offer, show, styled
from ratingkit.workbench.workspace import Workspace

if TYPE_CHECKING:
    from ratingkit.workbench.widgets.panel import Panel

_LIST, _NEW = "list", "new"


class Pinning(w.HBox):  # type: ignore[misc]
    """A note, the document that it is for, and the buttons. `panel` knows the register, the rules and the day."""

    def __init__(self, result: Callable[[], Study | Explanation | None], with_table: bool, status: Notice) -> None:
        self.result, self.status = result, status
        self.panel: Panel | None = None
        self.note = w.Text(placeholder=say("A note to go with the pin"))
        self.document, self._usual = choice("", {}), ""
        self.document.tooltip = say("The document that the pin is for")
        self.pin = button(say("Pin"), lambda: self._pin(None if with_table else False), status)
        self.pin_table = button(say("Pin the table"), lambda: self._pin(True), status)
        super().__init__([self.note, self.document, self.pin, self.pin_table])
        styled(self, "row", "pinning")

    def refresh(self) -> None:
        """Offer the register's documents. The usual one is the panel's proposal, or else the rating list."""
        register, saving = self._register, self.panel.saving if self.panel else None
        names: dict[str, Text] = {}
        usual = _LIST
        if register and saving:
            usual = opened.id if (opened := saving.opened) else _NEW
            names[usual] = say("For a new proposal")
        for proposal in register.proposals if register else ():
            names[proposal.id] = say("For the proposal “{title}”", title=proposal.book.label)
        names[_LIST] = say("For the rating list")
        offer(self.document, names, usual if usual != self._usual or self.document.value not in names else None)
        self._usual = usual
        show(self.document, len(names) > 1)

    @property
    def _register(self) -> Register | None:
        results = self.panel.results if self.panel else None
        return results.register if results and results.register.writable else None

    def _pin(self, table: bool | None) -> None:
        self.refresh()
        result, note, register = self.result(), self.note.value, self._register
        pins = register.pins(self._document(register)) if register else Registers(Workspace.at().folder).loose_pins
        pins.pin(result, note, table=table, origin=self._origin(result))
        self.note.value = ""
        self.refresh()
        if register:
            self.status.tell(say("Pinned. See it in Approve and report."))
        else:
            self.status.tell(say("Pinned apart from your registers. See it under earlier work on the Start page."))

    def _document(self, register: Register) -> Document:
        if self.document.value == _LIST:
            return self.panel.on if self.panel else None
        if self.document.value == _NEW and self.panel and self.panel.saving:
            return self.panel.saving.kept()
        return register.proposal(self.document.value)

    def _origin(self, result: Study | Explanation | None) -> Text:
        """A study that knows what it looked at speaks for itself."""
        panel = self.panel
        if not (panel and panel.results):
            return origin_of(result)
        if isinstance(result, Study) and result.scope:
            origin = origin_of(result)
            return msg("{origin} The list of {day}.", origin=origin, day=panel.on) if panel.on else origin
        books = [result.book] if isinstance(result, Explanation) else panel.shown_books
        return describe_origin(panel.results.history.summary, [book.label for book in books], panel.on)
