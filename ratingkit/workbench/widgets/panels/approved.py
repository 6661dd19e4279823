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
from ratingkit.reports.writing import FORMATS, Reportable, report_bytes
from ratingkit.text.language import LANGUAGES, Message, current_language, msg, say
from ratingkit.workbench.chosen import name_of
from ratingkit.workbench.widgets.club import ClubPanel
from ratingkit.workbench.widgets.controls import choice, fold, live_text, text, tick
from ratingkit.workbench.widgets.elements import Content, Element
from ratingkit.workbench.widgets.layout import button, hint, row, words
from ratingkit.workbench.widgets.parts import download, file_drop


def report_buttons(
    panel: ClubPanel, paper: Callable[[], Reportable], record: Record, name: str, where: ListFilter
) -> Element:
    """Describe a button for a report in each format, with the choice of its language."""
    stem = file_name(f"{name} {describe_filter(where)}".replace(": ", " "))
    label = say("Language of the report")
    language = choice(panel.screen, "language", label, LANGUAGES, current_language(), style="buttons")
    names = tick(panel.screen, "names", say("With the annex that names players"), True)

    def make(kind: str) -> tuple[str, bytes]:
        has_names = record.is_list or names.value
        return f"{stem}.{kind}", report_bytes(paper(), kind, lang=language.value, where=where, names=has_names)

    return row(
        language, (download(kind.upper(), partial(make, kind)) for kind in FORMATS), names if record.study else None
    )


def downloading(panel: ClubPanel, where: ListFilter) -> Iterator[Content]:
    """Describe a choice among the approvals, and the chosen one's files. A list's reports show the players `where`."""
    chain = panel.register.chain
    if not (made := chain.approvals):
        yield hint(say("Nothing has been approved yet."))
        return
    by_day = sorted(made, key=lambda approval: approval.record.day or date.min)[::-1]
    papers = {approval.fingerprint: approval for approval in by_day}
    labels = {key: approval.label for key, approval in papers.items()}
    # A new approval takes the place of whichever was chosen before it.
    screen = panel.screen.under(made[-1].fingerprint)
    chosen = choice(screen, "approval", say("Approval"), labels, made[-1].fingerprint, style="field wide")
    paper = papers[chosen.value]
    yield row(chosen), (words(mark, "asked") for mark in paper.marks)
    yield hint(f"{paper.record.signed} {say('Fingerprint: {fingerprint}', fingerprint=paper.fingerprint)}")
    if paper.path:
        yield _files(panel, paper, paper.path, where if paper.record.is_list else {})
    if paper in chain.current_lists[-1:]:
        yield fold(screen.under(paper.fingerprint), say("This list was a mistake"), partial(_annulling, panel, paper))


def verifying(panel: ClubPanel) -> Iterator[Content]:
    """Describe a place to drop an approval, and what its check finds."""
    screen = panel.screen.under("verifying")
    fingerprint = live_text(screen, "fingerprint", say("The fingerprint on the signed paper, if you have it"))
    yield file_drop(say("Drop an approval here, or click to choose"), lambda uploads: screen.set("file", uploads[0]))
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
        yield words(say("The reports show only some of the players: {cut}.", cut=describe_filter(where)), "asked")
    yield report_buttons(
        panel, partial(Registers(panel.visit.workspace.folder).verify, path), paper.record, name, where
    )
    yield row(download(say("The approval, ZIP"), lambda: (f"{file_name(name)}.zip", path.read_bytes())))
    if paper.is_current:
        yield hint(say("Sign the report, and publish the ZIP beside it. The fingerprint ties the two together."))
