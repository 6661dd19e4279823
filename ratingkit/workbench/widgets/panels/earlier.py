"""What was approved, saved or pinned outside any register. It can be attached to the one that is shown."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import ipywidgets as w

from ratingkit.approvals.approval import open_approval_file
from ratingkit.approvals.changes import EarlierApproval
from ratingkit.approvals.dossier import Pin
from ratingkit.approvals.record import Record
from ratingkit.errors import InputError
from ratingkit.register.register import Document, Register
from ratingkit.register.registers import Registers, attach_approval, attach_pin, attach_reform, detach_approval
from ratingkit.rules import load_rules
from ratingkit.text.language import Message, msg, say
from ratingkit.workbench.chosen import name_of
from ratingkit.workbench.widgets.controls import fold, hint
from ratingkit.workbench.widgets.keeping.section import FEW, Host, Section, item, titled
from ratingkit.workbench.widgets.panels.annotate import in_a_line
from ratingkit.workbench.widgets.panels.approved import Reports


class EarlierWork(Section):
    def __init__(self, host: Host, document: Callable[[], Document]) -> None:
        super().__init__(host)
        self.document, self.reports = document, Reports(self.notice)

    def parts(self, register: Register) -> Iterator[w.Widget]:
        work = Registers(self.host.workspace.folder).earlier_work
        approvals = sorted(work.approvals.items(), key=lambda pair: (pair[1].on or "", str(pair[1].when)))
        attached = (
            item(approval.label, self.act(say("Undo"), partial(detach_approval, register, approval.path)))
            for approval in register.chain.approvals
            if approval.link.attached and approval.path
        )
        found = [
            *titled(say("Approvals"), (self._approval(register, *pair) for pair in approvals)),
            *titled(say("Approvals that you attached"), attached),
            *titled(say("Saved reforms"), (self._reform(register, path) for path in work.reforms)),
            *titled(
                say("Pins and notes"), (self._pin(register, pin) for dossier in work.dossiers for pin in dossier.pins)
            ),
        ]
        if not found:
            yield hint(say("There is no earlier work: all that this workspace holds is in its registers."))
        elif register.writable:
            yield hint(say("This belongs to no register. Attach what belongs to “{name}”.", name=name_of(register)))
        else:
            yield hint(say("This belongs to no register. Choose one of your own to attach it to."))
        yield from found

    def _attaching(self, register: Register, action: Callable[[], Message]) -> list[w.Widget]:
        return [self.act(say("Attach"), action)] if register.writable else []

    def _approval(self, register: Register, path: Path, record: Record) -> w.Widget:
        def attach() -> Message:
            attach_approval(register, path)
            return msg("Attached. It is now among this register's approvals.")

        registers = Registers(self.host.workspace.folder)
        about = " ".join(map(str, (f"{record.label} ({path.name}).", record.signed, *registers.warnings_for(path))))

        def contents() -> Iterator[w.Widget]:
            names = self.notice.guard(
                lambda: EarlierApproval(open_approval_file(path)).ratings["player"][:FEW].tolist()
            )
            yield hint(say("It begins with these players: {names}.", names=names or ["—"]))
            yield self.reports.of(partial(registers.verify, path), record, path.stem, {})

        return w.VBox([item(about, *self._attaching(register, attach)), fold(say("Its players and report"), contents)])

    def _reform(self, register: Register, path: Path) -> w.Widget:
        def attach() -> Message:
            return msg("Attached as the proposal “{title}”.", title=attach_reform(register, path).book.label)

        try:
            return item(load_rules(path).label, *self._attaching(register, attach))
        except InputError as error:
            return item(error)

    def _pin(self, register: Register, pin: Pin) -> w.Widget:
        def attach() -> Message:
            attach_pin(register, pin, self.document())
            return msg("Pinned. See it in Approve and report.")

        return item(in_a_line(pin), *self._attaching(register, attach))
