"""A register: one body's results, its rules in force, its proposals and its approvals."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from datetime import date
from pathlib import Path

import pandas as pd

from ratingkit.approvals.approval import Approval, frozen_at, signed, unopened
from ratingkit.approvals.changes import changes_since
from ratingkit.approvals.dossier import Dossier, Pin
from ratingkit.approvals.draft import Draft, Result, draft_of, following, replacing, runs_of
from ratingkit.approvals.record import Record
from ratingkit.approvals.status import APPROVED, INNER, Annulment, conflict_warnings
from ratingkit.days import Day, parse_day
from ratingkit.engine.run import Book, Run, replay
from ratingkit.errors import InputError
from ratingkit.history import History, Upload
from ratingkit.io.writers.tables import wrong_suffix
from ratingkit.register import backup, chain, doubts, periods
from ratingkit.register.adoptions import RulesMixin
from ratingkit.register.chain import Approved
from ratingkit.register.fixes import fix_reasons
from ratingkit.register.results import corrected_by, left_out_of
from ratingkit.register.rules import Proposal
from ratingkit.register.state import RegisterState
from ratingkit.register.store import MemoryStore, Store
from ratingkit.rules import RuleBook, load_rules
from ratingkit.storage import PathLike, folder_at, save
from ratingkit.text.language import Message, Text, counted, msg

Document = Proposal | Day | None
"""What a pin belongs to: a proposal, the approved list of a day, or with None the next list."""
Events = Collection[str] | None
"""Events that are not over. With None, those that the approved list of that day left for later."""


class Register(RulesMixin):
    """One body's folder, made if it is missing. Looking changes nothing, and only `adopt` changes the rules.

    >>> import tempfile
    >>> register = Register(tempfile.mkdtemp())
    >>> print(register.add("date,white,black,result\\n2026-03-14,Orlova,Sokolov,1-0").finding)
    Pasted table.txt is taken for: results. Games added: 1; changed: 0; dropped: 0.
    >>> register.approve(by="Commission").on
    datetime.date(2026, 3, 31)
    """

    def __init__(self, folder: PathLike) -> None:
        self.store = Store(Path(folder).absolute())

    @staticmethod
    def from_backup(path: PathLike | Upload, folder: PathLike) -> "Register":
        """Restore all of a register from its `backup`, into a folder that is missing or empty."""
        backup.restore(path if isinstance(path, Upload) else Path(path), Path(folder).absolute())
        return Register(folder)

    def backup(self, path: PathLike) -> Path:
        """Write the whole register as one `.zip`. Only an earlier backup is written over."""
        if Path(path).suffix.lower() != ".zip":
            raise wrong_suffix(path, [".zip"])
        if Path(path).resolve().is_relative_to((self.folder / INNER).resolve()):
            raise InputError(msg("A backup cannot be kept among the register's own records. Choose another folder."))
        return save(path, backup.backup_bytes(self.store), replace=backup.is_backup(Path(path)))

    @property
    def writable(self) -> bool:
        return self.store.writable

    @property
    def folder(self) -> Path:
        return self.store.folder

    @property
    def name(self) -> Text:
        return self.store.state().name or self.folder.name

    def rename(self, name: str) -> None:
        """The folder keeps its own name, so that no open page loses it."""
        if not name.strip():
            raise InputError(msg("A register needs a name."))
        with self.store.editing() as state:
            state.name = name.strip()

    @property
    def is_put_away(self) -> bool:
        return self.store.state().put_away

    def put_away(self, away: bool = True) -> None:
        """Take the register out of the pages' choice, or bring it back. Nothing is deleted."""
        with self.store.editing() as state:
            state.put_away = away

    def pins(self, document: Document = None) -> Dossier:
        """The pins and notes of one document. Once a list is approved, the next begins with none."""
        self.store.refuse_if_read_only()
        return self._dossier(self.store.state(), document)

    def annotate(self, note: str, document: Document = None, *, player: str = "", event: str = "") -> Pin:
        """A note on a player or an event of the register, or on the whole document."""
        if not note.strip():
            raise InputError(msg("Type the note first."))
        history = self.history
        player = history.people["player"].iloc[history.find(player)] if player else ""
        return self.pins(document).annotate(note, player=player, event=periods.event_named(history, event))

    def _dossier(self, state: RegisterState, document: Document) -> Dossier:
        if isinstance(document, Proposal):
            name = f"proposal-{self.proposal(document.id).id}"
        else:
            approved = self.chain.of_day(parse_day(document)) if document else None
            name = approved.link.pins if approved else state.next_pins
        return self._pins_in(name)

    def _pins_in(self, name: str) -> Dossier:
        return Dossier(self.folder / INNER / "pins" / name)

    def _pin_files(self, document: Document) -> Mapping[str, bytes]:
        return self._dossier(self.store.state(), document).files() if self.writable else {}

    def run(self, on: Day | None = None, unfinished: Events = None) -> Run:
        """The list of a day, by default of `next_day`. Events that are `unfinished` wait for a later list."""
        day = parse_day(on) if on else self.next_day
        return replay(periods.without_events(self.history, self.unfinished(day, unfinished)), self.rules, day)

    def unfinished(self, day: date | None, given: Events = None) -> Collection[str]:
        if given is not None:
            return given
        approved = self.chain.of_day(day)
        known = self.history.games["event"].cat.categories
        return [name for name in approved.record.unfinished if name in known] if approved else []

    def latest_events(self, on: Day | None = None) -> list[str]:
        """Where events are rated whole: the latest ones, of which the user has to say whether they are over."""
        return self.open_events(self.run(on, ()))

    def open_events(self, run: Run) -> list[str]:
        """The `latest_events` of a run, without those that the list before it has rated already."""
        before = self.chain.before(run.on)
        return periods.latest_events(run, before.record if before else Record())

    def changes(self, on: Day | None = None, unfinished: Events = None) -> pd.DataFrame:
        """List, player, previous, correction, change and rating, against the last list approved by that day."""
        run, approved = self.run(on, unfinished), self.chain
        last = approved.of_day(run.on) or approved.before(run.on)
        table = changes_since(run, last.earlier if last else None)
        return table[["list", "player", "previous", "correction", "change", "rating"]]

    @property
    def warnings(self) -> list[Message]:
        """What is amiss with the register itself: a recovered state, a second copy of it, a lost approval, a fix."""
        state = self.store.state()
        fixes = [] if state.fix_declined else fix_reasons(state)
        return [*self._conflicts, *(self.store.warnings() if self.writable else ()), *self.chain.warnings, *fixes]

    @property
    def _conflicts(self) -> tuple[Message, ...]:
        return conflict_warnings(self.folder / INNER) if self.writable else ()

    def left_out(self, unfinished: Collection[str] = ()) -> list[Message]:
        """What no list counts, and then the `warnings`. A run's `notes` add what its day leaves out."""
        return [*self.not_counted(None, unfinished), *self.warnings]

    def not_counted(self, day: date | None, unfinished: Collection[str] = ()) -> list[Message]:
        """What the results or the folder hold that the list of a day does not count."""
        notes = list(left_out_of(self.store.reading(), day))
        if waiting := [path.name for path in self.waiting]:
            notes.append(
                counted(
                    "{n:,} file in the folder is new or changed, and does not count until it is added: {names}.",
                    "{n:,} files in the folder are new or changed, and do not count until they are added: {names}.",
                    len(waiting),
                    names=waiting[:10],
                )
            )
        if unfinished:
            notes.append(
                counted(
                    "{n:,} event is not over, and waits for a later list: {names}.",
                    "{n:,} events are not over, and wait for a later list: {names}.",
                    len(unfinished),
                    names=list(unfinished),
                )
            )
        return notes

    def draft(self, on: Day | None = None, unfinished: Events = None) -> Draft:
        """The list of a day as `approve` would freeze it, which `report` takes."""
        run, approved = self.run(on, unfinished), self.chain
        before, replaced = approved.before(run.on), approved.of_day(run.on)
        draft = self._draft(run, run.on, self.unfinished(run.on, unfinished))
        return replacing(following(draft, before.earlier if before else None), replaced.earlier if replaced else None)

    def draft_of(self, result: Result, proposal: Proposal | None = None) -> Draft:
        """A comparison, an assessment or a check-up of this register, with a proposal's pins."""
        draft = self._draft(result, proposal, ())
        return draft if proposal else replace(draft, pin_files={})

    def _draft(self, result: Result, document: Document, unfinished: Collection[str]) -> Draft:
        day = runs_of(result)[0].on
        draft = draft_of(
            result,
            self._pin_files(document),
            body=self.name,
            corrections=corrected_by(self.store.reading(), day),
            unfinished=unfinished,
            left_out=self.not_counted(day, unfinished),
        )
        annulled = [link.annulment.fingerprint for link in self.store.state().links if link.annulment]
        return replace(draft, record=draft.record.model_copy(update={"annulled": annulled}), marks=self._conflicts)

    def approve(
        self, by: str, on: Day | None = None, *, decision: str = "", note: str = "", unfinished: Events = None,
        confirm: bool = False,
    ) -> Approval:  # fmt: skip
        """Freeze the list of a day. One of the same day is replaced, unless nothing differs from it.

        A list that looks like a slip is a `Question`, and so are events that may not be over. `confirm` answers yes.
        """
        with self.store.editing() as state:
            self._refuse_unconfirmed(state)
            if on and self.history.dated:  # before the list is worked out for so far a day
                doubts.refuse_day(parse_day(on), self.history, self.chain)
            draft = self.draft(on, unfinished)
            day = draft.record.day
            if runs_of(draft.result)[0].ratings.empty:
                raise InputError(msg("There are no results to approve by this day. Add a file, or give a later day."))
            parts = signed(draft, by, note, decision)
            if twin := self.chain.twin_of(parts):
                return self._unopened([twin])[0]
            if day and not confirm:
                found = list(doubts.doubts_about(day, self.history, self.chain, was_given=bool(on)))
                is_answered = unfinished is not None or self.chain.of_day(day)
                doubts.ask(found, [] if is_answered else self.open_events(runs_of(draft.result)[0]))
            return self._keep(state, draft, parts, self._dossier(state, day).folder.name)

    def _refuse_unconfirmed(self, state: RegisterState) -> None:
        if not state.confirmed:
            raise InputError(
                msg(
                    "The rules, {rules}, are only those that this workspace had chosen. Confirm them with Adopt, "
                    "or adopt others, before the first approval.",
                    rules=self.rules.label,
                )
            )

    def approve_paper(self, draft: Draft, by: str, *, decision: str = "", note: str = "") -> Approval:
        """Freeze a proposal or a health report, in place of an earlier one of the same day and rules.

        That adopts nothing, and approves no rating.
        """
        if draft.record.is_list:
            raise InputError(msg("A rating list is approved by its day, as a link of the register's chain."))
        with self.store.editing() as state:
            if rival := self.chain.rival_of(draft):
                draft = replacing(draft, rival.earlier)
            parts = signed(draft, by, note, decision)
            twin = self.chain.twin_of(parts)
            return self._unopened([twin])[0] if twin else self._keep(state, draft, parts, "")

    def _keep(self, state: RegisterState, draft: Draft, parts: Mapping[str, bytes], pins: str) -> Approval:
        path = chain.new_path(self.folder, chain.file_name_of(parts))
        approval = frozen_at(path, parts, draft.result)
        state.approvals.append(chain.link_to(self.folder, path, parts, pins))
        return replace(approval, marks=self._conflicts)

    def annul(self, day: Day | None, reason: str) -> None:
        """Take back the last approved list, which is that of `day`. It stays on file, marked, among the `annulled`.

        A list that it had replaced stands again, and its pins go to the next list.
        """
        day, reason = parse_day(day) if day else None, str(reason or "").strip()
        if not reason:
            raise InputError(msg("An annulment needs its reason, which the register will record."))
        with self.store.editing() as state:
            annulment = self._same_annulment(day, reason)
            if annulment is None:
                last = self._last_list(day)
                annulment = Annulment(fingerprint=last.fingerprint, when=date.today(), reason=reason)
                for pin in () if last.record.replaces else self._pins_in(last.link.pins).pins:
                    self._pins_in(state.next_pins).take(pin)
                state.approvals[state.approvals.index(last.link)].annulment = annulment
        annulment.save_in(folder_at(self.folder / APPROVED))

    def _same_annulment(self, day: date | None, reason: str) -> Annulment | None:
        """The annulment that a second click would repeat: nothing has been approved since."""
        for paper in (paper for paper in reversed(self.chain.papers) if paper.record.is_list):
            annulment = paper.link.annulment
            if annulment is None or (paper.record.day, annulment.reason) == (day, reason):
                return annulment
        return None

    def _last_list(self, day: date | None) -> Approved:
        if not (standing := self.chain.standing):
            raise InputError(msg("Nothing has been approved yet."))
        if standing[-1].record.day != day:
            raise InputError(
                msg("Only the last approved list can be annulled: {paper}.", paper=standing[-1].record.label)
            )
        return standing[-1]

    @property
    def approvals(self) -> list[Approval]:
        """The approved lists, oldest first. One that was replaced says so in its `marks`.

        Each is opened and verified when its contents are asked for. One whose file is lost is among the `warnings`.
        """
        return self._unopened(self.chain.lists)

    @property
    def annulled(self) -> list[Approval]:
        """The lists that were taken back, oldest first."""
        return self._unopened([paper for paper in self.chain.papers if paper.link.annulment])

    def _unopened(self, papers: Iterable[Approved]) -> list[Approval]:
        """The approvals of those papers whose files are there."""
        conflicts = self._conflicts
        return [
            unopened(paper.path, paper.fingerprint, paper.record, paper.marks + conflicts)
            for paper in papers
            if paper.path
        ]

    def __repr__(self) -> str:
        return f"<Register {self.name}>"


class ReadOnlyRegister(Register):
    """A sample, or a reader's own history and book, shown as a register. It cannot be written to."""

    def __init__(self, history: History, book: Book, name: Text) -> None:
        self.store, self._book, self._name = MemoryStore(history), load_rules(book), name

    @property
    def name(self) -> Text:
        return self._name

    @property
    def rules(self) -> RuleBook:
        return self._book
