"""Approve and report: review, annotate, approve, download, verify."""

from collections.abc import Callable
from functools import partial
from html import escape
from pathlib import Path
from typing import Any

import ipywidgets as w

from ratingkit.engine.run import Run
from ratingkit.engine.study import Study
from ratingkit.errors import InputError
from ratingkit.history import Upload
from ratingkit.papers.approval import approve, verify
from ratingkit.papers.changes import changes_since, last_approved
from ratingkit.papers.dossier import Pin
from ratingkit.papers.reports.writing import FORMATS, report_bytes
from ratingkit.study.comparison import Comparison
from ratingkit.text.language import LANGUAGES, current_language, msg, say
from ratingkit.workbench.widgets.controls import Notice, button, choice, fold, hint, offer, paragraph, row, styled, text
from ratingkit.workbench.widgets.panels.rate import Rated
from ratingkit.workbench.widgets.parts import Download, FileDrop
from ratingkit.workbench.widgets.results import Results
from ratingkit.workbench.widgets.rules import RuleControls
from ratingkit.workbench.widgets.view import Board, View, open_dossier
from ratingkit.workbench.workspace import Workspace, file_name, free_path


class ApproveAndReport(Rated):
    def __init__(self) -> None:
        self.folder = Workspace.at().folder / "approved"
        self.kind = choice(
            say("Document"), {"list": say("Rating list"), "proposal": say("Reform proposal")}, buttons=True
        )
        self.language = choice(say("Language of the report"), LANGUAGES, current_language(), buttons=True)
        tabs = {
            say("1. Review"): lambda: View(self._review, detail=self.explained),
            say("2. Annotate"): self._annotate,
            say("3. Approve"): self._approve,
            say("4. Download"): self._download,
            say("5. Verify"): self._verify,
        }
        super().__init__(Results(), RuleControls(first=()), tabs, self.kind)

    @property
    def result(self) -> Run | Comparison:
        if self.kind.value == "list":
            return self.current
        if self.rules.book == self.rules.base:
            raise InputError(msg("A proposal needs a reform. Choose one under Rules, or save one in Try a reform."))
        return self.compare(self.results.history, self.rules.base, self.rules.book, on=self.on)

    @property
    def approved(self) -> dict[Path, str]:
        return {path: path.name for path in sorted(self.folder.glob("*.zip"), key=lambda path: -path.stat().st_mtime)}

    def _review(self) -> Any:
        if not isinstance(run := self.result, Run):
            return run
        table = changes_since(run, last_approved(run))
        return Study("", run.title, run.finding, table)

    def _annotate(self) -> Board:
        self.notice, self.pins = Notice(), w.VBox()
        self.about = choice(
            say("A note on"), {"": say("the whole"), "player": say("a player"), "event": say("an event")}
        )
        self.subject, self.note = text(say("Their name")), text(say("Note"))
        self.add = button(say("Add the note"), self._add_note, self.notice, primary=True)
        name = text(say("Dossier"), open_dossier().folder.name)
        name.observe(lambda change: self._then_list(Workspace.at().remember, dossier=file_name(change["new"])), "value")
        other = fold(
            say("Use another dossier"),
            lambda: [name, hint(say("Type a new name to start an empty one. The old one is kept."))],
        )
        return Board(
            [row(self.about, self.subject, self.note, self.add), self.notice, self.pins, other], self._list_pins
        )

    def _add_note(self) -> None:
        about, subject, history = self.about.value, self.subject.value.strip(), self.results.history
        if not self.note.value.strip() or (about and not subject):
            raise InputError(msg("Type the note, and the name that it is about."))
        subject = history.people["player"].iloc[history.find(subject)] if about == "player" else subject
        open_dossier().annotate(self.note.value, **({about: subject} if about else {}))
        self.note.value = ""
        self._list_pins()

    def _then_list(self, action: Callable[..., Any], *arguments: Any, **named: Any) -> None:
        self.notice.guard(lambda: action(*arguments, **named))
        self.view.refresh()

    def _list_pins(self) -> None:
        pins = open_dossier().pins
        self.pins.children = [self._card(pin, position) for position, pin in enumerate(pins)] or [
            hint(say("Nothing is pinned yet. Every result in every notebook has a Pin button."))
        ]

    def _card(self, pin: Pin, position: int) -> Any:
        dossier, note = (
            open_dossier(),
            styled(w.Textarea(pin.note, placeholder=say("Note"), continuous_update=False), "wide"),
        )
        note.observe(lambda change: self.notice.guard(lambda: dossier.edit(pin, change["new"])), "value")
        actions: dict[str, tuple[Any, ...]] = {
            say("Up"): (dossier.move, pin, position - 1),
            say("Down"): (dossier.move, pin, position + 1),
            say("Remove"): (dossier.remove, pin),
        }
        buttons = [button(label, partial(self._then_list, *action), Notice()) for label, action in actions.items()]
        words = (
            f"<b>{position + 1}. {escape(pin.shown.title or say('Note'))}</b>{paragraph(pin.shown.finding, 'quiet')}"
        )
        return styled(w.VBox([w.HTML(words), note, row(*buttons)]), "card")

    def _reports(
        self, result: Callable[[], Any], name: Callable[[], str], notice: Notice, *, draft: bool
    ) -> dict[str, Download]:
        def make(kind: str) -> tuple[str, bytes]:
            return f"{name()}.{kind}", report_bytes(
                result(), kind, open_dossier() if draft else None, self.language.value
            )

        return {kind: Download(kind.upper(), partial(make, kind), notice.guard) for kind in FORMATS}

    def _approve(self) -> Board:
        notice, self.subject_line = Notice(), w.HTML()
        self.by, self.decision, self.remark = (
            text(say("Approved by")),
            text(say("The decision's number")),
            text(say("Remark")),
        )
        self.replaces = choice(say("It corrects"), {"": "—"})
        self.drafts = self._reports(lambda: self.result, lambda: say("DRAFT"), notice, draft=True)

        def fill() -> None:
            offer(self.replaces, {"": "—", **self.approved})
            self.subject_line.value = ""
            self.subject_line.value = paragraph(
                say("{title}. Pins and notes: {n}.", title=self.result.title, n=len(open_dossier().pins)), "finding"
            )

        def freeze() -> None:
            result = self.result
            path = free_path(self.folder, f"{self.current.on or ''} {self.kind.label}.zip")
            approval = approve(
                result,
                self.by.value,
                path,
                open_dossier(),
                note=self.remark.value,
                decision=self.decision.value,
                replaces=self.replaces.value or None,
            )
            fill()
            notice.tell(
                say("Saved as {file}.", file=f"approved/{path.name}")
                + "\n"
                + say("Fingerprint: {fingerprint}", fingerprint=approval.fingerprint)
            )

        self.freeze = button(say("Approve"), freeze, notice, primary=True)
        draft = row(self.language, hint(say("Read the draft first:")), *self.drafts.values())
        return Board(
            [
                self.subject_line,
                draft,
                row(self.by, self.decision, self.remark, self.replaces),
                row(self.freeze),
                notice,
            ],
            fill,
        )

    def _download(self) -> Board:
        notice, self.chosen = Notice(), styled(choice(say("Approval"), {}), "wide")

        def path() -> Path:
            if self.chosen.value is None:
                raise InputError(msg("Nothing has been approved yet."))
            return Path(self.chosen.value)

        def carry_on() -> None:
            self.results.start_set(path().stem, [Upload(path().name, path().read_bytes())])
            notice.tell(say("It is now the start of a new set of results. Drop the next period's files on the left."))

        self.files = {
            "zip": Download(say("The approval, ZIP"), lambda: (path().name, path().read_bytes()), notice.guard)
        }
        self.files |= self._reports(path, lambda: path().stem, notice, draft=False)
        self.carry_on = button(say("Start the next period from it"), carry_on, notice)
        return Board(
            [self.chosen, row(self.language, *self.files.values()), row(self.carry_on), notice],
            lambda: offer(self.chosen, self.approved, next(iter(self.approved), None)),
        )

    def _verify(self) -> Board:
        self.verdict, self.fingerprint = (
            Notice(),
            styled(text(say("The fingerprint on the signed paper, if you have it")), "wide"),
        )
        given: list[Upload] = []

        def check(uploads: list[Upload]) -> None:
            given[:] = uploads
            if given:
                self.verdict.tell(verify(given[0], self.fingerprint.value.strip() or None))

        self.fingerprint.observe(lambda _: self.verdict.guard(lambda: check(given[:])), "value")
        self.to_verify = FileDrop(say("Drop an approval here, or click to choose"), check, self.verdict.guard)
        return Board([self.to_verify, self.fingerprint, self.verdict])
