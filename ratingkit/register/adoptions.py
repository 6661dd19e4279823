"""The rules of a register: those in force, proposals to change them, and pending fixes."""

import secrets
from collections.abc import Collection
from datetime import date, timedelta

from ratingkit.days import Day, parse_day
from ratingkit.engine.run import Book, Run, replay
from ratingkit.errors import InputError
from ratingkit.register import fixes, periods, rules
from ratingkit.register.chain import Chain, chain_of
from ratingkit.register.files import ResultsMixin
from ratingkit.register.fixes import Fix
from ratingkit.register.memo import memoized
from ratingkit.register.periods import next_list_day
from ratingkit.register.rereading import with_files_reread
from ratingkit.register.rules import Proposal
from ratingkit.register.state import Adoption, RegisterState, SavedProposal
from ratingkit.rules import RuleBook, load_rules
from ratingkit.rules.reform import rebased, same_rules, without_repeats
from ratingkit.text.language import msg, say

Events = Collection[str] | None
"""Names of events that are not over. None means those that the approved list of that day left for later."""


def _saved(state: RegisterState, proposal_id: str) -> SavedProposal:
    for saved in state.proposals:
        if saved.id == proposal_id:
            return saved
    raise InputError(msg("This proposal belongs to another club."))


class RulesMixin(ResultsMixin):
    """The part of `Register` that manages rules, and keeps them from changing approved lists."""

    @property
    @memoized
    def chain(self) -> Chain:
        """All approvals, unverified, including annulled ones and those whose files are lost."""
        return chain_of(self.store.folder, self.store.state())

    @property
    def next_day(self) -> date | None:
        """The day proposed for the next list: the month's end, or the book's own first day that counts every game."""
        return next_list_day(self.history, self.rules, self.chain.last_day)

    def run(self, on: Day | None = None, unfinished: Events = None) -> Run:
        """Compute the rating list of a day under the rules in force.

        Args:
            on: The day of the list, by default `next_day`.
            unfinished: Events to leave for a later list, by default those that this day's approved list left.

        Returns:
            The run, whose `ratings` are the list.
        """
        day = parse_day(on) if on else self.next_day
        return replay(periods.without_events(self.history, self.unfinished(day, unfinished)), self.rules, day)

    def unfinished(self, day: date | None, given: Events = None) -> Collection[str]:
        """Return the events to leave for later: those `given`, or else those that this day's approved list left."""
        if given is not None:
            return given
        approved = self.chain.of_day(day)
        event_names = self.history.games["event"].cat.categories
        return [name for name in approved.record.unfinished if name in event_names] if approved else []

    @property
    @memoized
    def rules(self) -> RuleBook:
        """The rules in force: `elo`, until another book is adopted."""
        return rules.rules_taken_from(self.store.folder, self.store.state())

    @property
    def adoptions(self) -> list[Adoption]:
        """Each adoption of rules with its day and reason, oldest first."""
        return self.store.state().active_adoptions

    @property
    def confirmed(self) -> bool:
        """False while the rules are only those that an earlier workspace had chosen. Adopting confirms them."""
        return self.store.state().confirmed

    @property
    def first_free_day(self) -> date | None:
        """The day after the last approved list, from which new rules move no approved figure."""
        last = self.chain.last_day
        return last + timedelta(1) if last else None

    def adopt(self, book: Book | Proposal, reason: str = "", *, backdate: bool = False, confirm: bool = False) -> None:
        """Put rules in force.

        Args:
            book: A rule book, its name or file, or a saved proposal.
            reason: Why it is adopted, by default the book's own reason.
            backdate: Allow rules that would move an approved figure.
            confirm: Adopt without raising a `Question`.

        Raises:
            Question: The book is a change to `rules`, and would undo an adoption made since they were read.
        """
        with self.store.editing() as state:
            old = self.rules
            new = without_repeats(self.proposal(book.id).book if isinstance(book, Proposal) else load_rules(book), old)
            text = rules.book_text(new)
            if (
                state.active_adoptions
                and state.confirmed
                and rules.parse_book(text) in (old, old.titled("", old.reason))
            ):
                return
            if not confirm:
                rules.refuse_outdated(new, state, self.store.folder)
            if not backdate and (approved := self.chain.current_lists):
                rules.refuse_moving(self.history, old, new, approved)
            reason = str(reason or new.reason)
            state.adoptions.append(Adoption(book=text, reason=reason, when=date.today(), backdated=backdate))
            state.confirmed = True

    @property
    def proposals(self) -> list[Proposal]:
        """The saved proposals, each applied to the rules that are in force now."""
        return [proposal for proposal in self._proposals() if not proposal.removed]

    @property
    def removed_proposals(self) -> list[Proposal]:
        """The proposals that have been removed."""
        return [proposal for proposal in self._proposals() if proposal.removed]

    def proposal(self, id: str) -> Proposal:
        """Return the proposal with this id, even if it was removed."""
        return rules.proposal_of(_saved(self.store.state(), id), self.rules)

    def rules_to_compare(self, proposal: Proposal) -> tuple[RuleBook, RuleBook]:
        """Return the rules in force and a proposal's. For an adopted one, both are as they stood before that."""
        state = self.store.state()
        return rules.rules_to_compare(state, _saved(state, proposal.id))

    def save_proposal(self, book: Book, over: Proposal | None = None) -> Proposal:
        """Save a change to the rules in force as a proposal.

        Args:
            book: The proposed rules.
            over: A saved proposal to overwrite, whose pins are kept.

        Returns:
            The saved proposal.
        """
        with self.store.editing() as state:
            book = load_rules(book)
            in_force = self.rules
            text, base = rules.book_text(book), rules.book_text(in_force)
            proposed = rebased(rules.parse_book(text), in_force, in_force)
            existing = over or next((proposal for proposal in self.proposals if proposal.book == proposed), None)
            if existing and same_rules(proposed, in_force):  # it is adopted, and keeps the rules that came before it
                base = _saved(state, existing.id).base
            saved = SavedProposal(id=existing.id if existing else secrets.token_hex(4), book=text, base=base)
            state.proposals = list(({stored.id: stored for stored in state.proposals} | {saved.id: saved}).values())
        return self.proposal(saved.id)

    def remove_proposal(self, proposal: Proposal, *, removed: bool = True) -> None:
        """Move a proposal to the `removed_proposals`.

        Args:
            proposal: One of `proposals`.
            removed: False brings it back.
        """
        with self.store.editing() as state:
            for saved in state.proposals:
                if saved.id == proposal.id:
                    saved.removed = removed

    def _proposals(self) -> list[Proposal]:
        in_force = self.rules
        return [rules.proposal_of(saved, in_force) for saved in self.store.state().proposals]

    @property
    def pending_fix(self) -> Fix | None:
        """What a later release has corrected since these files and rules were stored, and who would move."""
        state = self.store.state()
        if not fixes.fix_reasons(state):
            return None
        return fixes.pending_fix(self.store.folder, state, self.store.reading(state), self.next_day)

    def accept_fix(self) -> None:
        """Apply the `pending_fix`. No approval changes, and the next list shows what has moved as corrections."""
        with self.store.editing() as state:
            if not fixes.fix_reasons(state):
                return
            new = with_files_reread(self.store.folder, fixes.fixed_state(state, self.store.reading(state)))
            if rules.rules_in_force(new) != rules.rules_in_force(state):
                reason = say("A fix in ratingkit")
                adoption = Adoption(
                    book=new.active_adoptions[-1].book, reason=reason, when=date.today(), backdated=True
                )
                state.adoptions.append(adoption)
            state.proposals = new.proposals
            state.corrections = new.corrections
            state.files, state.layouts = new.files, new.layouts
            state.fix_declined = False

    def decline_fix(self) -> None:
        """Stop the warnings about the `pending_fix` without applying it. It can still be accepted later."""
        with self.store.editing() as state:
            state.fix_declined = True
