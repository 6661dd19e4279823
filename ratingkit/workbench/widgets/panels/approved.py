"""What has been approved: its reports, and the check of an approval's file."""

from collections.abc import Callable, Iterator
from datetime import date
from functools import partial
from pathlib import Path

import ipywidgets as w

from ratingkit.approvals.filters import ListFilter, describe_filter
from ratingkit.approvals.record import Record
from ratingkit.folders import file_name
from ratingkit.history import Upload
from ratingkit.register.chain import StoredApproval
from ratingkit.register.register import Register
from ratingkit.register.registers import Registers
from ratingkit.reports.writing import FORMATS, Reportable, report_bytes
from ratingkit.text.language import LANGUAGES, Message, current_language, msg, say
from ratingkit.workbench.chosen import name_of
from ratingkit.workbench.widgets.controls import Notice, choice, fold, hint, paragraph, row, styled, text
from ratingkit.workbench.widgets.keeping.section import Host, Section, words
from ratingkit.workbench.widgets.parts import Download, FileDrop


class Reports:
    """Makes rows of buttons for a report in each format, all in the language that was last chosen."""

    def __init__(self, notice: Notice) -> None:
        self.notice = notice
        self.language = choice(say("Language of the report"), LANGUAGES, current_language(), buttons=True)
        self.names = w.Checkbox(True, description=say("With the annex that names players"), indent=False)

    def of(self, paper: Callable[[], Reportable], record: Record, name: str, where: ListFilter) -> w.HBox:
        stem = file_name(f"{name} {describe_filter(where)}".replace(": ", " "))

        def make(kind: str) -> tuple[str, bytes]:
            names = record.is_list or self.names.value
            return f"{stem}.{kind}", report_bytes(paper(), kind, lang=self.language.value, where=where, names=names)

        buttons = (Download(kind.upper(), partial(make, kind), self.notice.guard) for kind in FORMATS)
        return row(self.language, *buttons, *([self.names] if record.study else []))


class Downloading(Section):
    def __init__(self, host: Host, where: Callable[[], ListFilter]) -> None:
        super().__init__(host)
        self.where, self.reports = where, Reports(self.notice)
        self._papers: list[str] = []
        self._chosen = ""

    def parts(self, register: Register) -> Iterator[w.Widget]:
        made = register.chain.approvals
        if not made:
            yield hint(say("Nothing has been approved yet."))
            return
        by_day = sorted(made, key=lambda approval: approval.record.day or date.min)[::-1]
        papers = {approval.fingerprint: approval for approval in by_day}
        if list(papers) != self._papers:
            self._papers, self._chosen = list(papers), made[-1].fingerprint
        chosen = choice(say("Approval"), {key: approval.label for key, approval in papers.items()}, self._chosen)
        chosen.observe(lambda _: self._choose(chosen.value), "value")
        yield styled(chosen, "wide")
        paper = papers[self._chosen]
        yield from (words(mark, "asked") for mark in paper.marks)
        yield hint(f"{paper.record.signed} {say('Fingerprint: {fingerprint}', fingerprint=paper.fingerprint)}")
        if paper.path:
            yield from self._files(register, paper, paper.path)
        if paper in register.chain.current_lists[-1:]:
            yield fold(say("This list was a mistake"), partial(self._annulling, register, paper))

    def _annulling(self, register: Register, paper: StoredApproval) -> Iterator[w.Widget]:
        def annul() -> Message:
            if paper.fingerprint not in (last.fingerprint for last in register.chain.current_lists[-1:]):
                return msg("This is no longer the last approved list, so nothing was annulled now.")
            register.annul(paper.record.day, reason.value)
            return msg("Annulled: {paper}.", paper=paper.record.label)

        reason = styled(text(say("Why it is annulled")), "wide")
        yield hint(say("An annulled list no longer counts. It stays on file, marked, with your reason."))
        yield from (reason, row(self.act(say("Annul this list"), annul)))

    def _choose(self, fingerprint: str) -> None:
        self._chosen = fingerprint
        self.refresh()

    def _files(self, register: Register, paper: StoredApproval, path: Path) -> Iterator[w.Widget]:
        name = f"{name_of(register)} {path.stem}"
        name = say("{paper} (replaced)", paper=name) if paper.replaced else name
        name = say("{paper} (annulled)", paper=name) if paper.link.annulment else name
        whole = Download(
            say("The approval, ZIP"), lambda: (f"{file_name(name)}.zip", path.read_bytes()), self.notice.guard
        )
        where = self.where() if paper.record.is_list else {}
        if where:
            yield words(say("The reports show only some of the players: {cut}.", cut=describe_filter(where)), "asked")
        yield self.reports.of(partial(Registers(self.host.workspace.folder).verify, path), paper.record, name, where)
        yield row(whole)
        if paper.is_current:
            yield hint(say("Sign the report, and publish the ZIP beside it. The fingerprint ties the two together."))


class Verifying(Section):
    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self.given: list[Upload] = []
        self.drop = FileDrop(say("Drop an approval here, or click to choose"), self._receive, self.notice.guard)
        self.fingerprint = styled(text(say("The fingerprint on the signed paper, if you have it")), "wide")
        self.fingerprint.observe(lambda _: self.refresh(), "value")

    def parts(self, register: Register) -> Iterator[w.Widget]:
        yield from (self.drop, self.fingerprint)
        for upload in self.given:
            approval = Registers(self.host.workspace.folder).verify(upload, self.fingerprint.value.strip() or None)
            yield w.HTML(paragraph(approval, "error" if approval.marks else "done"))

    def _receive(self, uploads: list[Upload]) -> None:
        self.given = uploads[:1]
        self.refresh()
