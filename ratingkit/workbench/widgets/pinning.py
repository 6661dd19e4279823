"""Adding a result to one of the club's reports."""

from ratingkit.approvals.dossier import origin_of
from ratingkit.engine.explanation.explaining import Explanation
from ratingkit.register.register import Document
from ratingkit.register.registers import Registers
from ratingkit.study.result import Study
from ratingkit.text.language import Message, Text, msg, say
from ratingkit.workbench.widgets.club import ClubPanel
from ratingkit.workbench.widgets.controls import choice, text
from ratingkit.workbench.widgets.elements import Content
from ratingkit.workbench.widgets.layout import button, form_row
from ratingkit.workbench.widgets.panel import Panel

_LIST, _NEW = "list", "new"


def pin_form(panel: Panel, name: str, result: Study | Explanation, with_table: bool) -> Content:
    """Describe a note, the report that it is for, and the buttons that add the result to it."""
    club = panel if isinstance(panel, ClubPanel) and panel.shows_club else None
    typed = panel.draft.under("report").under(name)
    note = text(typed, "note", say("A note to go with it"))
    reports = _reports(club) if club and club.register.writable else {}
    report = choice(panel.screen, "report", say("Which report"), reports) if reports else None

    def pin(table: bool | None) -> Message:
        if club and report:
            dossier = club.register.pins(_document(club, report.value))
            done = msg("Added. You will find it on the page “Approve and report”.")
        else:
            dossier = Registers(panel.visit.workspace.folder).loose_pins
            done = msg("Added, apart from your clubs. You will find it under “Earlier work” on the Start page.")
        dossier.pin(result, note.value, table=table, origin=club.origin_of(result) if club else origin_of(result))
        typed.clear()
        panel.screen.forget("report")
        return done

    has_both = with_table and isinstance(result, Study) and result.draw and len(result.table)
    return form_row(
        note,
        report if len(reports) > 1 else None,
        button(say("Add the chart") if has_both else say("Add"), lambda: pin(None if with_table else False)),
        button(say("Add the table"), lambda: pin(True)) if has_both else None,
    )


def _reports(panel: ClubPanel) -> dict[str, Text]:
    """Return the reports that a result can go into, the usual one first: the panel's proposal, or else the list."""
    names: dict[str, Text] = {_LIST: say("The rating list")}
    if saving := panel.saving:
        names = {saving.opened.id if saving.opened else _NEW: say("A new proposal"), **names}
    for proposal in panel.register.proposals:
        names[proposal.id] = say("Proposal: {title}", title=proposal.book.label)
    return names


def _document(panel: ClubPanel, report: str) -> Document:
    if report == _LIST:
        return panel.on
    if report == _NEW and panel.saving:
        return panel.saving.kept()
    return panel.register.proposal(report)
