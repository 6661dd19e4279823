"""The pins and notes of one document: the next list, an approved list that is corrected, or a proposal."""

from collections.abc import Callable, Iterator
from functools import partial

import ipywidgets as w

from ratingkit.approvals.dossier import Dossier, Pin
from ratingkit.errors import InputError
from ratingkit.register.register import Document, Register
from ratingkit.register.rules import Proposal
from ratingkit.text.language import msg, say
from ratingkit.workbench.widgets.controls import choice, hint, paragraph, row, styled, text
from ratingkit.workbench.widgets.keeping.section import Host, Section, item, latest, not_kept, titled, words


class Annotating(Section):
    def __init__(self, host: Host, document: Callable[[], Document]) -> None:
        super().__init__(host)
        self.document = document
        subjects = {"": say("the whole"), "player": say("a player"), "event": say("an event")}
        self.about, self.subject, self.note = (
            choice(say("A note on"), subjects),
            text(say("Their name")),
            text(say("Note")),
        )

    def parts(self, register: Register) -> Iterator[w.Widget]:
        if not register.writable:
            yield not_kept(register)
            return
        document = self.document()
        dossier, following = register.pins(document), register.pins()
        is_approved = dossier.folder != following.folder and not isinstance(document, Proposal)
        if is_approved:
            yield words(
                say("The list of this day is approved. What you change here goes into a corrected one."), "asked"
            )
        add = self.act(say("Add the note"), partial(self._add, register, document), primary=True)
        yield row(self.about, self.subject, self.note, add)
        yield from self._cards(dossier) or [hint(say("Nothing is pinned yet. Every result has a Pin button."))]
        yield from titled(say("Removed pins and notes"), latest(dossier.removed.pins, partial(self._removed, dossier)))
        if is_approved:
            yield from titled(say("Kept for the next list"), self._cards(following))

    def _add(self, register: Register, document: Document) -> None:
        about, subject = self.about.value, self.subject.value.strip()
        if about and not subject:
            raise InputError(msg("Type the note, and the name that it is about."))
        register.annotate(self.note.value, document, **({about: subject} if about else {}))
        self.note.value = ""

    def _cards(self, dossier: Dossier) -> list[w.Widget]:
        return [self._card(dossier, pin, position) for position, pin in enumerate(dossier.pins)]

    def _card(self, dossier: Dossier, pin: Pin, position: int) -> w.Widget:
        note = styled(w.Textarea(pin.note, placeholder=say("Note"), continuous_update=False), "wide")
        note.observe(lambda _: self.notice.guard(lambda: dossier.edit(pin, note.value)), "value")
        title = paragraph(f"{position + 1}. {pin.shown.title or say('Note')}", "heading")
        about = w.HTML(title + paragraph(pin.shown.finding, "plain") + paragraph(pin.made_from, "quiet"))
        buttons = row(
            self.act(say("Up"), partial(dossier.move, pin, position - 1)),
            self.act(say("Down"), partial(dossier.move, pin, position + 1)),
            self.act(say("Remove"), partial(dossier.remove, pin)),
        )
        return styled(w.VBox([about, note, buttons]), "card")

    def _removed(self, dossier: Dossier, pin: Pin) -> w.Widget:
        return item(in_a_line(pin), self.act(say("Bring back"), partial(dossier.restore, pin)))


def in_a_line(pin: Pin) -> str:
    return " · ".join(filter(None, (pin.shown.title, pin.note, pin.made_from)))
