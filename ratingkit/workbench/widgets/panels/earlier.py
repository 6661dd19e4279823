"""What was approved, saved or added to a report outside any club. It can be attached to the one that is shown."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from ratingkit.approvals.approval import open_approval_file
from ratingkit.approvals.changes import EarlierApproval
from ratingkit.approvals.dossier import Pin
from ratingkit.approvals.record import Record
from ratingkit.errors import InputError
from ratingkit.register.pins import Document
from ratingkit.register.register import Register
from ratingkit.register.registers import Registers, attach_approval, attach_pin, attach_reform, detach_approval
from ratingkit.rules import load_rules
from ratingkit.text.language import Message, msg, say
from ratingkit.workbench.chosen import name_of
from ratingkit.workbench.widgets.club import ClubPanel
from ratingkit.workbench.widgets.controls import FEW, fold
from ratingkit.workbench.widgets.elements import Content, Element
from ratingkit.workbench.widgets.layout import button, column, hint, item, titled
from ratingkit.workbench.widgets.panels.annotate import in_a_line
from ratingkit.workbench.widgets.panels.approved import report_buttons


def has_earlier_work(panel: ClubPanel) -> bool:
    """Return whether there is anything to attach, or any attachment to undo."""
    has_attached = any(approval.link.attached for approval in panel.register.chain.approvals)
    return has_attached or any(Registers(panel.visit.workspace.folder).earlier_work)


def earlier_work(panel: ClubPanel, document: Document) -> Iterator[Content]:
    """Describe the earlier work. A result that is attached goes into the report of `document`."""
    register = panel.register
    work = Registers(panel.visit.workspace.folder).earlier_work
    approvals = sorted(work.approvals.items(), key=lambda pair: (pair[1].on or "", str(pair[1].when)))
    attached = (
        item(approval.label, button(say("Undo"), partial(detach_approval, register, approval.path)))
        for approval in register.chain.approvals
        if approval.link.attached and approval.path
    )
    if register.writable:
        yield hint(say("This belongs to no club. Attach what belongs to “{name}”.", name=name_of(register)))
    else:
        yield hint(say("This belongs to no club. Choose one of your own to attach it to."))
    yield titled(say("Approvals"), (_approval(panel, *pair) for pair in approvals))
    yield titled(say("Approvals that you attached"), attached)
    yield titled(say("Saved reforms"), (_reform(register, path) for path in work.reforms))
    pins = (pin for dossier in work.dossiers for pin in dossier.pins)
    yield titled(say("Charts, tables and notes for a report"), (_pin(register, pin, document) for pin in pins))


def _attaching(register: Register, action: Callable[[], Message]) -> Element | None:
    return button(say("Attach"), action) if register.writable else None


def _approval(panel: ClubPanel, path: Path, record: Record) -> Element:
    def attach() -> Message:
        attach_approval(panel.register, path)
        return msg("Attached. It is now among this club's approvals.")

    def contents() -> Iterator[Content]:
        names = EarlierApproval(open_approval_file(path)).ratings["player"][:FEW].tolist()
        yield hint(say("It begins with these players: {names}.", names=names or ["—"]))

    def opened() -> Content:
        reports = report_buttons(panel, partial(registers.verify, path), record, path.stem, {})
        return panel.part(path.name, contents), reports

    registers = Registers(panel.visit.workspace.folder)
    about = " ".join(map(str, (f"{record.label} ({path.name}).", record.signed, *registers.warnings_for(path))))
    more = fold(panel.screen.under(path.name), say("Its players and report"), opened)
    return column(item(about, _attaching(panel.register, attach)), more, key=path)


def _reform(register: Register, path: Path) -> Element:
    def attach() -> Message:
        return msg("Attached as the proposal “{title}”.", title=attach_reform(register, path).book.label)

    try:
        return item(load_rules(path).label, _attaching(register, attach))
    except InputError as error:
        return item(error)


def _pin(register: Register, pin: Pin, document: Document) -> Element:
    def attach() -> Message:
        attach_pin(register, pin, document)
        return msg("Added. You will find it on the page “Approve and report”.")

    return item(in_a_line(pin), _attaching(register, attach))
