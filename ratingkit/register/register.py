"""`Register`, which approves and annuls. Its mixins keep a club's results, rules and pins."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from datetime import date
from pathlib import Path

import pandas as pd

from ratingkit.approvals.approval import Approval, lazy_approval, sign_draft, write_approval
from ratingkit.approvals.changes import changes_since
from ratingkit.approvals.draft import Draft, RegisterDetails, Result, draft_of, runs_of, with_previous, with_replaced
from ratingkit.approvals.record import Record
from ratingkit.approvals.status import APPROVED_FOLDER, Annulment
from ratingkit.days import Day, parse_day
from ratingkit.engine.run import Book, Run
from ratingkit.errors import InputError
from ratingkit.history import History, Upload
from ratingkit.register import backup, chain, doubts, periods
from ratingkit.register.adoptions import Events
from ratingkit.register.chain import StoredApproval
from ratingkit.register.housekeeping import HousekeepingMixin
from ratingkit.register.pins import Document
from ratingkit.register.results import corrected_games_up_to
from ratingkit.register.rules import Proposal
from ratingkit.register.state import RegisterState
from ratingkit.register.store import MemoryStore, Store
from ratingkit.rules import RuleBook, load_rules
from ratingkit.storage import PathLike, ensure_folder
from ratingkit.text.language import Text, msg


class Register(HousekeepingMixin):
    """The folder that holds one rating body's results, rules in force, proposals and approvals.

    Reading from a register changes nothing, and only `adopt` changes its rules. A call that fails raises `InputError`
    and changes nothing. One that may be a mistake raises `Question`, whose `answers` give the arguments to retry with.

    Args:
        folder: The register's folder, which is created if it is missing.

    Example:
        Two newcomers start at 1500, and K is 20, so the winner gains 20 × (1 − 0.5) = 10 points.

        >>> import tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     register = Register(folder)
        ...     print(register.add("date,white,black,result\\n2026-03-14,Orlova,Sokolov,1-0").finding)
        ...     print(register.run().ratings.set_index("player")["rating"].to_dict())
        ...     print(register.approve(by="Commission").on)
        Pasted table.txt holds results. Games added: 1; changed: 0; removed: 0.
        {'Orlova': 1510.0, 'Sokolov': 1490.0}
        2026-03-31
    """

    def __init__(self, folder: PathLike) -> None:
        self.store = Store(Path(folder).absolute())

    @staticmethod
    def from_backup(path: PathLike | Upload, folder: PathLike) -> "Register":
        """Restore a whole register from a backup.

        Args:
            path: A file written by `backup`, or any zip of a register's folder.
            folder: Where to restore it. The folder must be missing or empty.

        Returns:
            The restored register.
        """
        backup.restore(path if isinstance(path, Upload) else Path(path), Path(folder).absolute())
        return Register(folder)

    def latest_events(self, on: Day | None = None) -> list[str]:
        """Return the most recent events, which may not be over, if the rules rate each event as a whole.

        Args:
            on: The day of the list, by default `next_day`.

        Returns:
            The names of the events of which the user has to say whether they are over.
        """
        return self.open_events(self.run(on, ()))

    def open_events(self, run: Run) -> list[str]:
        """Return the `latest_events` of a run, except those that the previous list has already rated."""
        previous = self.chain.before(run.on)
        return periods.latest_events(run, previous.record if previous else Record())

    def changes(self, on: Day | None = None, unfinished: Events = None) -> pd.DataFrame:
        """Compare the list of a day with the last list approved by that day.

        Args:
            on: The day of the list, by default `next_day`.
            unfinished: Events to leave for a later list, by default those that this day's approved list left.

        Returns:
            A table of list, player, previous, correction, change and rating.
        """
        run = self.run(on, unfinished)
        approvals = self.chain
        last = approvals.of_day(run.on) or approvals.before(run.on)
        table = changes_since(run, last.summary if last else None)
        return table[["list", "player", "previous", "correction", "change", "rating"]]

    def draft(self, on: Day | None = None, unfinished: Events = None) -> Draft:
        """Prepare the list of a day as `approve` would freeze it.

        Args:
            on: The day of the list, by default `next_day`.
            unfinished: Events to leave for a later list, by default those that this day's approved list left.

        Returns:
            An unsigned draft, which `report` accepts.
        """
        run = self.run(on, unfinished)
        approvals = self.chain
        previous = approvals.before(run.on)
        replaced = approvals.of_day(run.on)
        draft = self._draft(run, run.on, self.unfinished(run.on, unfinished))
        return with_replaced(
            with_previous(draft, previous.summary if previous else None), replaced.summary if replaced else None
        )

    def draft_of(self, result: Result, proposal: Proposal | None = None) -> Draft:
        """Prepare a proposal or a health report for approval.

        Args:
            result: A comparison, an assessment or a check-up of this register.
            proposal: The proposal whose pins to include, if any.

        Returns:
            An unsigned draft, which `report` and `approve_paper` accept.
        """
        draft = self._draft(result, proposal, ())
        return (
            replace(draft, doubts=tuple(self._stale_pin_doubts(proposal))) if proposal else replace(draft, pin_files={})
        )

    def _draft(self, result: Result, document: Document, unfinished: Collection[str]) -> Draft:
        """Return the draft of an approval, with the register's corrections, left-out games and annulled approvals."""
        day = runs_of(result)[0].on
        details = RegisterDetails(
            body=self.name,
            corrections=corrected_games_up_to(self.store.reading(), day),
            unfinished=unfinished,
            left_out=self.not_counted(day, unfinished),
        )
        draft = draft_of(result, self._pin_files(document), details)
        annulled = [link.annulment.fingerprint for link in self.store.state().active_links if link.annulment]
        return replace(
            draft, record=draft.record.model_copy(update={"annulled": annulled}), marks=self._conflict_warnings
        )

    def approve(
        self, by: str, on: Day | None = None, *, decision: str = "", note: str = "", unfinished: Events = None,
        confirm: bool = False,
    ) -> Approval:  # fmt: skip
        """Freeze the list of a day. It replaces an approved list of the same day, unless nothing differs.

        Args:
            by: Who approves it.
            on: The day of the list, by default `next_day`.
            decision: The number of the decision.
            note: A note to record with the approval.
            unfinished: Events to leave for a later list, by default those that this day's approved list left.
            confirm: Approve without raising a `Question`.

        Returns:
            The approval.

        Raises:
            Question: The list looks like a mistake, a pin is stale, or some events may not be over.
        """
        with self.store.editing() as state:
            self._refuse_unconfirmed(state)
            if on and self.history.dated:  # checked first, so that no list is computed for a far-off day
                doubts.refuse_day(parse_day(on), self.history, self.chain)
            draft = self.draft(on, unfinished)
            day = draft.record.day
            if runs_of(draft.result)[0].ratings.empty:
                raise InputError(msg("There are no results up to this date. Add a file, or type a later date."))
            parts = sign_draft(draft, by, note, decision)
            if duplicate := self.chain.duplicate_of(parts):
                return self._lazy_approvals([duplicate])[0]
            if not confirm:
                reasons = list(doubts.doubts_about(day, self.history, self.chain, was_given=bool(on))) if day else []
                is_answered = unfinished is not None or not day or self.chain.of_day(day)
                doubts.ask(
                    reasons + self._stale_pin_doubts(day, unfinished),
                    [] if is_answered else self.open_events(runs_of(draft.result)[0]),
                )
            return self._save_approval(state, draft, parts, self._dossier(state, day).folder.name)

    def _refuse_unconfirmed(self, state: RegisterState) -> None:
        if not state.confirmed:
            raise InputError(
                msg(
                    "This club's rules are not confirmed yet: {rules}. "
                    "Confirm them on the Start page, or adopt others, before the first approval.",
                    rules=self.rules.label,
                )
            )

    def approve_paper(
        self, draft: Draft, by: str, *, decision: str = "", note: str = "", confirm: bool = False
    ) -> Approval:
        """Freeze a proposal or a health report. This adopts no rules and approves no rating.

        It replaces an earlier one of the same day and rules.

        Args:
            draft: A draft from `draft_of`.
            by: Who approves it.
            decision: The number of the decision.
            note: A note to record with the approval.
            confirm: Approve without raising a `Question`.

        Returns:
            The approval.

        Raises:
            Question: A pin is stale.
        """
        if draft.record.is_list:
            raise InputError(msg("To approve a club's rating list, give its date instead of a calculation."))
        doubts.ask([] if confirm else [*draft.doubts], ())
        with self.store.editing() as state:
            if replaced := self.chain.replaced_by(draft):
                draft = with_replaced(draft, replaced.summary)
            parts = sign_draft(draft, by, note, decision)
            duplicate = self.chain.duplicate_of(parts)
            return self._lazy_approvals([duplicate])[0] if duplicate else self._save_approval(state, draft, parts, "")

    def _save_approval(self, state: RegisterState, draft: Draft, parts: Mapping[str, bytes], pins: str) -> Approval:
        """Write an approval's file and add it to the chain. `pins` is the name of its dossier's folder."""
        path = chain.new_path(self.folder, chain.file_name_of(parts))
        approval = write_approval(path, parts, draft.result)
        state.approvals.append(chain.link_to(self.folder, path, parts, pins))
        return replace(approval, marks=self._conflict_warnings)

    def annul(self, day: Day | None, reason: str) -> None:
        """Annul the last approved list. It stays on file, marked, among the `annulled`.

        A list that it had replaced is in force again. Otherwise its pins go to the next list.

        Args:
            day: The day of that list.
            reason: Why it is annulled, for the record.
        """
        day = parse_day(day) if day else None
        reason = str(reason or "").strip()
        if not reason:
            raise InputError(msg("Type the reason for annulling the list. It will be recorded."))
        with self.store.editing() as state:
            annulment = self._repeated_annulment(day, reason)
            if annulment is None:
                last = self._last_list_of(day)
                annulment = Annulment(fingerprint=last.fingerprint, when=date.today(), reason=reason)
                for pin in () if last.record.replaces else self._dossier_named(last.link.pins).pins:
                    self._dossier_named(state.next_pins).take(pin)
                state.approvals[state.approvals.index(last.link)].annulment = annulment
        annulment.save_in(ensure_folder(self.folder / APPROVED_FOLDER))

    def _repeated_annulment(self, day: date | None, reason: str) -> Annulment | None:
        """Return the annulment with this day and reason, if no list in force is newer: a second click repeats it."""
        for approval in (approval for approval in reversed(self.chain.approvals) if approval.record.is_list):
            annulment = approval.link.annulment
            if annulment is None or (approval.record.day, annulment.reason) == (day, reason):
                return annulment
        return None

    def _last_list_of(self, day: date | None) -> StoredApproval:
        """Return the last approved list, and raise if it is not the list of this day."""
        if not (lists := self.chain.current_lists):
            raise InputError(msg("Nothing has been approved yet."))
        if lists[-1].record.day != day:
            raise InputError(msg("Only the last approved list can be annulled: {paper}.", paper=lists[-1].record.label))
        return lists[-1]

    @property
    def approvals(self) -> list[Approval]:
        """The approved lists, oldest first. A list that was replaced says so in its `marks`.

        Each is opened and verified when its contents are first used. One whose file is lost is among the `warnings`.
        """
        return self._lazy_approvals(self.chain.lists)

    @property
    def last_list(self) -> Approval | None:
        """The latest approved list that is in force, or None if there is none or its file is lost."""
        return next(iter(self._lazy_approvals(self.chain.current_lists[-1:])), None)

    @property
    def annulled(self) -> list[Approval]:
        """The lists that were annulled, oldest first."""
        return self._lazy_approvals([approval for approval in self.chain.approvals if approval.link.annulment])

    def _lazy_approvals(self, approvals: Iterable[StoredApproval]) -> list[Approval]:
        """Return an `Approval`, verified on first use, for each of these whose file exists."""
        conflicts = self._conflict_warnings
        return [
            lazy_approval(approval.path, approval.fingerprint, approval.record, approval.marks + conflicts)
            for approval in approvals
            if approval.path
        ]

    def __repr__(self) -> str:
        return f"<Register {self.name}>"


class ReadOnlyRegister(Register):
    """A register that cannot be changed, made from a sample or from any history and rule book."""

    def __init__(self, history: History, book: Book, name: Text) -> None:
        self.store = MemoryStore(history)
        self._book = load_rules(book)
        self._name = name

    @property
    def name(self) -> Text:
        return self._name

    @property
    def rules(self) -> RuleBook:
        return self._book
