"""Adding a result to one of the club's reports."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from ratingkit.approvals.changes import differences_from_approval
from ratingkit.approvals.dossier import origin_of
from ratingkit.engine.explanation.explaining import Explanation
from ratingkit.register.pins import Document
from ratingkit.register.registers import Registers
from ratingkit.register.rules import Proposal
from ratingkit.study.charts import has_chart
from ratingkit.study.drawings import OwnFigure
from ratingkit.study.result import Study
from ratingkit.text.language import Message, Text, msg, say
from ratingkit.workbench.frame import NOTEBOOKS
from ratingkit.workbench.widgets.club import ClubPanel
from ratingkit.workbench.widgets.controls import choice, text
from ratingkit.workbench.widgets.elements import Content
from ratingkit.workbench.widgets.layout import button, form_row, page_link, row
from ratingkit.workbench.widgets.panel import Panel
from ratingkit.workbench.widgets.sources import remember_source
from ratingkit.workbench.widgets.state import State
from ratingkit.workbench.widgets.visit import in_app

APPROVAL_PAGE = "Approve and report"
LIST, _CORRECTED, _NEW = "list", "corrected", "new"


def pin_form(panel: Panel, name: str, result: Study | Explanation, with_table: bool) -> Iterator[Content]:
    """Describe a note, the report that it is for, and the buttons that add the result to it."""
    club = panel if isinstance(panel, ClubPanel) and panel.shows_club else None
    typed = panel.draft.under("report").under(name)
    note = text(typed, "note", say("A note to go with it"))
    reports = _reports(club) if club and club.register.writable else {}
    report = choice(panel.screen, "report", say("Which report"), reports) if reports else None

    def pin(table: bool | None) -> Message:
        origin = club.origin_of(result) if club else origin_of(result)
        seen = _as_seen(panel.screen.under(name), result)
        if not (club and report):
            Registers(panel.visit.workspace.folder).loose_pins.pin(seen, note.value, table=table, origin=origin)
            typed.clear()
            return msg("Added, but not to any club. You will find it under “Earlier work” on the Start page.")
        document = document_of(club, report.value)
        remember_source(
            club,
            club.register.pins(document, club.unfinished).pin(seen, note.value, table=table, origin=origin),
            name,
            table,
        )
        _open_on(club, document)
        typed.clear()
        panel.screen.forget("report")
        panel.screen.set("added", name)
        return msg("Added. You will find it on the page “Approve and report”.")

    is_charted = isinstance(result, Study) and has_chart(result)
    has_both = with_table and is_charted and isinstance(result, Study) and len(result.table) > 0
    yield form_row(
        note,
        report if len(reports) > 1 else None,
        button(
            say("Add the chart") if has_both else say("Add"),
            partial(pin, False if is_charted and not with_table else None),
        ),
        button(say("Add the table"), partial(pin, True)) if has_both else None,
    )
    if panel.screen.get("added", "") == name and in_app() and panel.draft_name != APPROVAL_PAGE:
        go = partial(panel.browser.go, panel.visit.address(APPROVAL_PAGE))
        yield row(button(say("See it in “Approve and report”"), go, "link"))


def picture_of(screen: State, study: Study) -> bytes:
    """Return the browser's picture of a user's own figure, if it has come, from the state of the figure's view."""
    drawn: OwnFigure | None = screen.get("picture", None)
    return drawn.picture if drawn and isinstance(study.draw, OwnFigure) and drawn.figure == study.draw.figure else b""


def _as_seen(screen: State, result: Study | Explanation) -> Study | Explanation:
    if isinstance(result, Study) and isinstance(result.draw, OwnFigure):
        return replace(result, draw=replace(result.draw, picture=picture_of(screen, result)))
    return result


def list_reports(panel: ClubPanel) -> dict[str, Text]:
    """Return the lists that something can be added to. An approved one comes first only if it needs correcting."""
    register, day = panel.register, panel.on or panel.register.chain.last_day
    if not (approved := register.chain.of_day(day)):
        return {LIST: say("The rating list")}
    following, corrected = (
        {LIST: say("The next rating list")},
        {_CORRECTED: say("The corrected list of {day}", day=day)},
    )
    key = "differences", register.history, register.rules, approved.fingerprint
    differs = panel.cached(key, lambda: len(differences_from_approval(register.run(day), approved.summary)))
    return {**corrected, **following} if differs else {**following, **corrected}


def document_of(panel: ClubPanel, report: str) -> Document:
    """Return the document that a choice of report stands for. A new proposal is saved now."""
    register = panel.register
    if report == LIST:
        return None if register.chain.of_day(panel.on) else panel.on
    if report == _CORRECTED:
        return panel.on or register.chain.last_day
    return panel.saving.kept() if report == _NEW and panel.saving else register.proposal(report)


def _reports(panel: ClubPanel) -> dict[str, Text]:
    """Return the reports that a result can go into, the usual one first: the panel's proposal, or else a list."""
    names = list_reports(panel)
    if (saving := panel.saving) and saving.has_subject:
        names = {saving.opened.id if saving.opened else _NEW: say("A new proposal"), **names}
    for proposal in panel.register.proposals:
        names[proposal.id] = say("Proposal: {title}", title=proposal.book.label)
    return names


def _open_on(panel: ClubPanel, document: Document) -> None:
    """Make Approve and report open on the contents of a document, unless that is the page itself."""
    if panel.draft_name != APPROVAL_PAGE:
        _choose_document(panel, document.id if isinstance(document, Proposal) else LIST, shows_contents=True)


def way_to_approve_list(panel: ClubPanel) -> Content:
    """Describe the way to Approve and report. In the app it opens on the list, whatever was open there last."""

    def go() -> None:
        _choose_document(panel, LIST, shows_contents=False)
        panel.browser.go(panel.visit.address(APPROVAL_PAGE))

    label = NOTEBOOKS[APPROVAL_PAGE]
    return button(label, go, "main") if in_app() else page_link(panel.visit, APPROVAL_PAGE, label, "main")


def _choose_document(panel: ClubPanel, key: str, shows_contents: bool) -> None:
    draft = panel.visit.draft_of(APPROVAL_PAGE)
    draft.set("document", key)
    draft.set("shows contents", shows_contents)
    draft.save()
