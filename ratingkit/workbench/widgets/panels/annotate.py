"""The contents of one report: that of the next list, of an approved list that is corrected, or of a proposal."""

from collections.abc import Iterator
from functools import partial

from ratingkit.approvals.dossier import Dossier, Pin
from ratingkit.errors import InputError
from ratingkit.register.pins import Document
from ratingkit.register.register import Register
from ratingkit.register.rules import Proposal
from ratingkit.text.language import msg, say
from ratingkit.workbench.widgets.club import ClubPanel
from ratingkit.workbench.widgets.controls import choice, latest, text
from ratingkit.workbench.widgets.elements import Content, Element
from ratingkit.workbench.widgets.layout import box, button, column, form_row, hint, item, row, titled, words
from ratingkit.workbench.widgets.pinning import document_of, list_reports
from ratingkit.workbench.widgets.sources import can_update, update
from ratingkit.workbench.widgets.state import State


def not_kept(register: Register) -> Element:
    """Say why nothing can be kept with these results."""
    if register.history.invented:
        return hint(say("This is an invented sample, which cannot be changed. Start a club of your own."))
    return hint(say("These results belong to no club, so nothing can be kept. Add them to one."))


def annotating(panel: ClubPanel, document: Document) -> Iterator[Content]:
    """Describe a form for a note, and all that the report of a document holds."""
    register = panel.register
    if not register.writable:
        yield not_kept(register)
        return
    dossier, following = register.pins(document), register.pins()
    is_approved = dossier.folder != following.folder and not isinstance(document, Proposal)
    warning = say("The list of this date is already approved. What you change here goes into a corrected list.")
    stale = panel.cached(
        ("stale", register.history, register.store.state(), dossier.files(), panel.unfinished),
        partial(register.stale_pins, document, panel.unfinished),
    )
    yield column(stale_pins(panel, document, stale) if stale else None), _note_form(panel, document, is_approved)
    if is_approved:
        yield titled(say("Kept for the next list"), _cards(following))
    cards = _cards(dossier)
    yield words(warning if is_approved and cards else "", "asked"), cards
    yield hint(
        ""
        if cards or (is_approved and following.pins)
        else say("Nothing has been added yet. Under each chart and table there is a link, “Add to the report”.")
    )
    yield titled(say("Removed from the report"), latest(panel.screen, dossier.removed.pins, partial(_removed, dossier)))


def stale_pins(panel: ClubPanel, document: Document, pins: list[Pin]) -> Iterator[Content]:
    """Describe the results of a report that are out of date, with what can be done about each."""
    dossier = panel.register.pins(document)
    yield words(say("The games or the rules have changed since these items were added to the report."), "asked")
    for pin in pins:
        yield item(
            in_a_line(pin),
            button(say("Update"), partial(update, panel, document, pin), about=pin.id)
            if can_update(panel, pin)
            else None,
            button(say("Remove"), partial(dossier.remove, pin), about=pin.id),
            button(say("Keep it as it is"), partial(dossier.keep, pin), "link", about=pin.id),
        )


def in_a_line(pin: Pin) -> str:
    """Return a result's title, note and origin as one line."""
    return " · ".join(filter(None, (_title_of(pin), pin.note, pin.made_from)))


def _title_of(pin: Pin) -> str:
    """Return a result's title. Its table is told from its chart, since both may have been added."""
    content = pin.shown
    return say("{title} (table)", title=content.title) if content.table and not content.chart else content.title


def _note_form(panel: ClubPanel, document: Document, is_approved: bool) -> Element:
    typed = panel.draft.under("note")
    subjects = {"": say("the whole report"), "player": say("a player"), "event": say("an event")}
    about = choice(typed, "about", say("A note on"), subjects)
    subject = text(typed, "subject", say("Their name"))
    note = text(typed, "text", say("Note"))

    report = choice(panel.screen, "report", say("Which report"), list_reports(panel)) if is_approved else None

    def add() -> None:
        if about.value and not subject.value:
            raise InputError(msg("Type the note, and the name of the player or event."))
        target = document_of(panel, report.value) if report else document
        panel.register.annotate(note.value, target, **({about.value: subject.value} if about.value else {}))
        typed.forget("text", "subject")

    return form_row(about, subject if about.value else None, note, report, button(say("Add the note"), add))


def _cards(dossier: Dossier) -> list[Element]:
    return [_card(dossier, pin, position) for position, pin in enumerate(dossier.pins)]


def _card(dossier: Dossier, pin: Pin, position: int) -> Element:
    note = text(State(), "note", say("Note"), pin.note, rows=2).element
    note.on_change = partial(dossier.edit, pin)  # the report itself keeps what is typed
    buttons = row(
        button(say("Up"), partial(dossier.move, pin, position - 1)),
        button(say("Down"), partial(dossier.move, pin, position + 1)),
        button(say("Remove"), partial(dossier.remove, pin)),
    )
    title = words(f"{position + 1}. {_title_of(pin) or say('Note')}", "heading")
    return box("card", title, words(pin.shown.finding), hint(pin.made_from), note, buttons, key=pin.id)


def _removed(dossier: Dossier, pin: Pin) -> Element:
    return item(in_a_line(pin), button(say("Bring back"), partial(dossier.restore, pin)))
