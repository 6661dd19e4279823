"""What has been approved: its reports, and the check of an approval's file."""

from collections.abc import Callable, Iterator
from datetime import date
from functools import partial
from pathlib import Path

from ratingkit.approvals.filters import ListFilter, describe_filter
from ratingkit.approvals.record import Record
from ratingkit.folders import file_name
from ratingkit.history import Upload
from ratingkit.register.chain import StoredApproval
from ratingkit.register.registers import Registers
from ratingkit.reports.website.publishing import website_zip
from ratingkit.reports.writing import FORMATS, Reportable, draft_or_approval, names_warning, report_bytes
from ratingkit.storage import file_stamp
from ratingkit.text.headings import heading
from ratingkit.text.language import LANGUAGES, Message, current_language, msg, say
from ratingkit.workbench.chosen import name_of
from ratingkit.workbench.widgets.club import ClubPanel
from ratingkit.workbench.widgets.controls import choice, fold, live_text, text, tick
from ratingkit.workbench.widgets.elements import Content, Element
from ratingkit.workbench.widgets.layout import button, column, hint, row, words
from ratingkit.workbench.widgets.parts import download, file_drop


def report_buttons(
    panel: ClubPanel, paper: Callable[[], Reportable], record: Record, name: str, where: ListFilter
) -> Element:
    """Describe a button for a report in each format, with the choice of its language."""
    stem = file_name(f"{name} {describe_filter(where)}".replace(": ", " "))
    label = say("Language of the report")
    language = choice(panel.screen, "language", label, LANGUAGES, current_language(), style="buttons")
    names = tick(panel.screen, "names", say("With the names of players"), True)
    calculation = tick(panel.screen, "calculation", say("With each player's calculation, which is long"), True)

    def make(kind: str) -> tuple[str, bytes]:
        has_names = record.is_list or names.value
        return f"{stem}.{kind}", report_bytes(
            paper(), kind, lang=language.value, where=where, names=has_names, calculation=calculation.value
        )

    def still_named() -> Content:
        return words(names_warning(draft_or_approval(paper(), None)) or "", "asked")

    buttons = (download(kind.upper(), partial(make, kind)) for kind in FORMATS)
    warning = None if record.is_list or names.value else panel.part(f"names in {name}", still_named)
    contents = calculation if record.is_list else names
    return column(row(language, None if where else contents), warning, row(buttons))


def downloading(panel: ClubPanel, where: ListFilter, opened: StoredApproval | None) -> Iterator[Content]:
    """Describe a choice among the approvals, and the chosen one's files. A list's reports show the players `where`.

    It begins on the approval of the document that is `opened`, or else on the latest.
    """
    chain = panel.register.chain
    if not (made := chain.approvals):
        yield hint(say("Nothing has been approved yet."))
        return
    by_day = sorted(made, key=lambda approval: approval.record.day or date.min)[::-1]
    papers = {approval.fingerprint: approval for approval in by_day}
    labels = {key: approval.label for key, approval in papers.items()}
    # A new approval takes the place of whichever was chosen before it.
    usual = (opened or made[-1]).fingerprint
    screen = panel.screen.under(f"{made[-1].fingerprint} {usual}")
    chosen = choice(screen, "approval", say("Approval"), labels, usual, style="field wide")
    paper = papers[chosen.value]
    yield words(
        ""
        if opened
        else say("The open document is not approved yet. This is another one, which was approved earlier."),
        "asked",
    )
    yield row(chosen), (words(mark, "asked") for mark in paper.marks)
    yield hint(f"{paper.record.signed} {say('Fingerprint: {fingerprint}', fingerprint=paper.fingerprint)}")
    if paper.path:
        yield _files(panel, paper, paper.path, where if paper.record.is_list else {})
    if paper in chain.current_lists[-1:]:
        yield fold(screen.under(paper.fingerprint), say("This list was a mistake"), partial(_annulling, panel, paper))


def verifying(panel: ClubPanel) -> Iterator[Content]:
    """Describe a place to drop an approval, and what its check finds."""
    screen = panel.screen.under("verifying")
    fingerprint = live_text(screen, "fingerprint", say("The fingerprint on the signed report, if you have it"))
    yield file_drop(
        say("Drop an approval's ZIP file here, or choose it"), lambda uploads: screen.set("file", uploads[0])
    )
    yield fingerprint
    upload: Upload | None = screen.get("file", None)
    if upload:
        verify = partial(Registers(panel.visit.workspace.folder).verify, upload, fingerprint.value or None)
        approval = panel.cached((upload, fingerprint.value, panel.register.store.state()), verify)
        yield words(approval, "error" if approval.marks else "done")


def _annulling(panel: ClubPanel, paper: StoredApproval) -> Iterator[Content]:
    register, typed = panel.register, panel.draft.under("annulling")
    reason = text(typed, paper.fingerprint, say("Why it is annulled"))

    def annul() -> Message:
        if paper.fingerprint not in (last.fingerprint for last in register.chain.current_lists[-1:]):
            return msg("This is no longer the last approved list, so nothing was annulled now.")
        register.annul(paper.record.day, reason.value)
        typed.clear()
        return msg("Annulled: {paper}.", paper=paper.record.label)

    yield hint(say("An annulled list no longer counts. It stays on file, marked, with your reason."))
    yield reason, row(button(say("Annul this list"), annul, about=paper.fingerprint))


def _files(panel: ClubPanel, paper: StoredApproval, path: Path, where: ListFilter) -> Iterator[Content]:
    name = f"{name_of(panel.register)} {path.stem}"
    name = say("{paper} (replaced)", paper=name) if paper.replaced else name
    name = say("{paper} (annulled)", paper=name) if paper.link.annulment else name
    if where:
        yield words(say("The reports show only these players: {cut}.", cut=describe_filter(where)), "asked")
    verify = partial(Registers(panel.visit.workspace.folder).verify, path)
    verified = partial(panel.cached, (path, file_stamp(path), paper.marks), verify)
    yield words(say("The report, to print and sign"), "heading")
    yield report_buttons(panel, verified, paper.record, name, where)
    if paper.record.is_list and paper.is_current:
        yield _website(panel, verified, name)
    yield words(say("The file that anyone can check"), "heading")
    yield row(download(say("The approval, ZIP"), lambda: (f"{file_name(name)}.zip", path.read_bytes())))
    if paper.is_current:
        yield hint(say("Keep it with the signed report, and give it to whoever checks. It has all the players' data."))


def _website(panel: ClubPanel, approval: Callable[[], Reportable], name: str) -> Iterator[Content]:
    """Describe a button for a list's website, and the choice of the players' columns that it shows."""
    state = panel.draft.under("website")
    ticks = {
        column: tick(state, column, heading(column)) for column in map(str, panel.history.people.columns.drop("player"))
    }
    language = panel.screen.get("language", current_language())

    def make() -> tuple[str, bytes]:
        columns = [column for column, is_shown in ticks.items() if is_shown.value]
        return f"{file_name(say('{paper} website', paper=name))}.zip", website_zip(approval(), language, columns)

    yield words(say("A website for the players"), "heading")
    yield row(
        download(say("The website, ZIP"), make),
        hint(say("Unpack it and open index.html, or copy the folder to your site.")),
    )
    if ticks:
        yield fold(
            panel.screen,
            say("Publish more than names, ratings and games"),
            lambda: row(ticks.values()),
            any(is_shown.value for is_shown in ticks.values()),
        )
