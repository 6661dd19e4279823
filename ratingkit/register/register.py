"""A register: one body's results, its rules in force, its proposals and its approvals."""

import secrets
from collections.abc import Collection, Mapping
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path

import pandas as pd

from ratingkit.days import Day, parse_day
from ratingkit.engine.run import Book, Run, replay
from ratingkit.errors import InputError
from ratingkit.history import History
from ratingkit.history.sheets import load
from ratingkit.papers.approval import Approval, frozen_at, signed, verify
from ratingkit.papers.changes import changes_since
from ratingkit.papers.dossier import Dossier, Pin
from ratingkit.papers.draft import Draft, Result, draft_of, following, replacing, runs_of
from ratingkit.register import chain, periods, rules
from ratingkit.register.chain import Chain
from ratingkit.register.files import KeptResults
from ratingkit.register.rules import Proposal
from ratingkit.register.state import INNER, Adoption, Link, SavedProposal, State
from ratingkit.register.store import Exhibit, Store
from ratingkit.rules import RuleBook, load_rules
from ratingkit.storage import PathLike
from ratingkit.text.language import Message, Text, counted, msg

Document = Proposal | Day | None
"""What a pin belongs to: a proposal, the approved list of a day, or with None the next list."""
Events = Collection[str] | None
"""Events that are not over. With None, those that the approved list of that day left for later."""


class Register(KeptResults):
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

    @property
    def rules(self) -> RuleBook:
        """The rules in force: `elo`, until another book is adopted."""
        return rules.book_of(self.adoptions[-1].book) if self.adoptions else load_rules("elo")

    @property
    def adoptions(self) -> list[Adoption]:
        return self.store.state().adopted

    @property
    def confirmed(self) -> bool:
        """False while the rules are only those that an earlier workspace had chosen. Adopting confirms them."""
        return self.store.state().confirmed

    @property
    def first_free_day(self) -> date | None:
        """The day after the last approved list, from which new rules move no approved figure."""
        last = self.chain.last_day
        return last + timedelta(1) if last else None

    def adopt(self, book: Book | Proposal, reason: str = "", *, backdate: bool = False) -> None:
        """Make these the rules in force. Rules that would move an approved figure need `backdate`."""
        with self.store.editing() as state:
            new = self.proposal(book.id).book if isinstance(book, Proposal) else load_rules(book)
            text, old = rules.text_of(new), self.rules
            if state.adopted and state.confirmed and rules.book_of(text) == old:
                return
            if not backdate and (standing := self.chain.standing):
                rules.refuse_moving(self.history, old, new, standing)
            reason = str(reason or new.reason)
            state.adoptions.append(Adoption(book=text, reason=reason, when=date.today(), backdated=backdate))
            state.confirmed = True

    @property
    def proposals(self) -> list[Proposal]:
        """Each as a change to the rules that are in force now."""
        return [own for own in self._proposals() if not own.removed]

    @property
    def removed_proposals(self) -> list[Proposal]:
        return [own for own in self._proposals() if own.removed]

    def proposal(self, id: str) -> Proposal:
        for own in self._proposals():
            if own.id == id:
                return own
        raise InputError(msg("This proposal belongs to another register."))

    def save_proposal(self, book: Book, over: Proposal | None = None) -> Proposal:
        """Keep a change to the rules in force, as a new proposal or `over` a saved one, whose pins it keeps."""
        with self.store.editing() as state:
            book, in_force = load_rules(book), self.rules
            text, base = rules.text_of(book), rules.text_of(in_force)
            proposed = rules.laid_over(rules.book_of(text), in_force, in_force)
            twin = over or next((own for own in self.proposals if own.book == proposed), None)
            saved = SavedProposal(id=twin.id if twin else secrets.token_hex(4), book=text, base=base)
            state.proposals = list(({own.id: own for own in state.proposals} | {saved.id: saved}).values())
        return self.proposal(saved.id)

    def remove_proposal(self, proposal: Proposal, *, removed: bool = True) -> None:
        """Put a proposal out of sight, or with `removed=False` bring it back."""
        with self.store.editing() as state:
            for own in state.proposals:
                if own.id == proposal.id:
                    own.removed = removed

    def _proposals(self) -> list[Proposal]:
        in_force = self.rules
        return [rules.proposal_of(saved, in_force) for saved in self.store.state().proposals]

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

    def _dossier(self, state: State, document: Document) -> Dossier:
        if isinstance(document, Proposal):
            name = f"proposal-{self.proposal(document.id).id}"
        else:
            approved = self.chain.of_day(parse_day(document)) if document else None
            name = approved.pins if approved else state.next_pins
        return Dossier(self.folder / INNER / "pins" / name)

    def _pin_files(self, document: Document) -> Mapping[str, bytes]:
        return self._dossier(self.store.state(), document).files() if self.writable else {}

    @property
    def next_day(self) -> date | None:
        """The day proposed for the next list: the month's end, or the book's own first day that counts every game."""
        days = (periods.list_day(replay(self.history, self.rules)), self.chain.last_day)
        return max(filter(None, days), default=None) if self.history.dated else None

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
        return periods.latest_events(self.run(on, ()))

    def changes(self, on: Day | None = None, unfinished: Events = None) -> pd.DataFrame:
        """List, player, previous, correction, change and rating, against the last list approved by that day."""
        run, approved = self.run(on, unfinished), self.chain
        last = approved.of_day(run.on) or approved.before(run.on)
        table = changes_since(run, last.earlier if last else None)
        return table[["list", "player", "previous", "correction", "change", "rating"]]

    def left_out(self, unfinished: Collection[str] = ()) -> list[Message]:
        """What the results hold, or the folder, that no list counts. A run's `notes` add what its day leaves out."""
        notes = list(self.store.reading().left_out)
        if waiting := [path.name for path in self.waiting]:
            notes.append(
                counted(
                    "{n:,} file in the folder has not been added, and does not count: {names}.",
                    "{n:,} files in the folder have not been added, and do not count: {names}.",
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
        corrected, left_out = self.store.reading().corrected, self.left_out(unfinished)
        return draft_of(
            result,
            self._pin_files(document),
            body=self.name,
            corrections=corrected,
            unfinished=unfinished,
            left_out=left_out,
        )

    def approve(
        self, by: str, on: Day | None = None, *, decision: str = "", note: str = "", unfinished: Events = None
    ) -> Approval:
        """Freeze the list of a day. One of the same day is replaced, unless nothing differs from it."""
        with self.store.editing() as state:
            if not state.confirmed:
                raise InputError(
                    msg(
                        "The rules, {rules}, are only those that this workspace had chosen. Confirm them with Adopt, "
                        "or adopt others, before the first approval.",
                        rules=self.rules.label,
                    )
                )
            draft, approved = self.draft(on, unfinished), self.chain
            day = draft.record.day
            if runs_of(draft.result)[0].ratings.empty:
                raise InputError(msg("There are no results to approve by this day. Add a file, or give a later day."))
            if day and approved.last_day and day < approved.last_day and not approved.of_day(day):
                raise InputError(
                    msg(
                        "The list of {last} is approved. Give a later day, or the day of a list to correct.",
                        last=approved.last_day,
                    )
                )
            pins = self._dossier(state, day).folder.name
            return self._keep(state, draft, signed(draft, by, note, decision), pins)

    def approve_paper(self, draft: Draft, by: str, *, decision: str = "", note: str = "") -> Approval:
        """Freeze a proposal or a health report. That adopts nothing, and approves no rating."""
        if draft.record.is_list:
            raise InputError(msg("A rating list is approved by its day, as a link of the register's chain."))
        with self.store.editing() as state:
            return self._keep(state, draft, signed(draft, by, note, decision), "")

    def _keep(self, state: State, draft: Draft, parts: Mapping[str, bytes], pins: str) -> Approval:
        if twin := self.chain.twin_of(parts):
            return verify(twin.path)
        path = chain.new_path(self.folder, chain.file_name_of(parts))
        approval = frozen_at(path, parts, draft.result)
        state.approvals.append(Link(path=path.relative_to(self.folder).as_posix(), pins=pins or path.stem))
        return approval

    @property
    def chain(self) -> Chain:
        """The approvals as they describe themselves, which is quick. `approvals` checks their figures too."""
        return chain.chain_of(self.folder, self.store.state())

    @property
    def approvals(self) -> list[Approval]:
        """The approved lists, oldest first. One that was replaced says so in its `marks`."""
        return [replace(verify(load(own.path)), marks=own.marks, path=own.path) for own in self.chain.lists]

    def __repr__(self) -> str:
        return f"<Register {self.name}>"


class Shown(Register):
    """A sample, or a reader's own history and book, shown as a register. It cannot be written to."""

    def __init__(self, history: History, book: Book, name: Text) -> None:
        self.store, self._book, self._name = Exhibit(history), load_rules(book), name

    @property
    def name(self) -> Text:
        return self._name

    @property
    def rules(self) -> RuleBook:
        return self._book
