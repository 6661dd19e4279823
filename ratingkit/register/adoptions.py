"""The rules of a register: those in force, the proposals to change them, and the fixes that it has not taken."""

import secrets
from datetime import date, timedelta

from ratingkit.engine.run import Book
from ratingkit.errors import InputError
from ratingkit.register import fixes, rules
from ratingkit.register.chain import Chain, chain_of
from ratingkit.register.files import ResultsMixin
from ratingkit.register.fixes import Fix
from ratingkit.register.periods import next_list_day
from ratingkit.register.rules import Proposal
from ratingkit.register.state import Adoption, SavedProposal
from ratingkit.rules import RuleBook, load_rules
from ratingkit.rules.reform import rebased, without_repeats
from ratingkit.text.language import msg, say


class RulesMixin(ResultsMixin):
    """The part of a `Register` that holds rules, and knows which lists they must not move."""

    @property
    def chain(self) -> Chain:
        """All approvals as they describe themselves, with the annulled ones and those whose files are lost."""
        return chain_of(self.store.folder, self.store.state())

    @property
    def next_day(self) -> date | None:
        """The day proposed for the next list: the month's end, or the book's own first day that counts every game."""
        return next_list_day(self.history, self.rules, self.chain.last_day)

    @property
    def rules(self) -> RuleBook:
        """The rules in force: `elo`, until another book is adopted."""
        return rules.rules_taken_from(self.store.folder, self.store.state())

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

    def adopt(self, book: Book | Proposal, reason: str = "", *, backdate: bool = False, confirm: bool = False) -> None:
        """Make these the rules in force. Rules that would move an approved figure need `backdate`.

        A change to `rules` that would undo an adoption made since they were read is a `Question`.
        """
        with self.store.editing() as state:
            old = self.rules
            new = without_repeats(self.proposal(book.id).book if isinstance(book, Proposal) else load_rules(book), old)
            text = rules.text_of(new)
            if state.adopted and state.confirmed and rules.book_of(text) in (old, old.titled("", old.reason)):
                return
            if not confirm:
                rules.refuse_outdated(new, state, self.store.folder)
            if not backdate and (standing := self.chain.standing):
                rules.refuse_moving(self.history, old, new, standing)
            reason = str(reason or new.reason)
            state.adoptions.append(Adoption(book=text, reason=reason, when=date.today(), backdated=backdate))
            state.confirmed = True

    @property
    def proposals(self) -> list[Proposal]:
        """Each as a change to the rules that are in force now."""
        return [proposal for proposal in self._proposals() if not proposal.removed]

    @property
    def removed_proposals(self) -> list[Proposal]:
        return [proposal for proposal in self._proposals() if proposal.removed]

    def proposal(self, id: str) -> Proposal:
        for proposal in self._proposals():
            if proposal.id == id:
                return proposal
        raise InputError(msg("This proposal belongs to another register."))

    def save_proposal(self, book: Book, over: Proposal | None = None) -> Proposal:
        """Keep a change to the rules in force, as a new proposal or `over` a saved one, whose pins it keeps."""
        with self.store.editing() as state:
            book, in_force = load_rules(book), self.rules
            text, base = rules.text_of(book), rules.text_of(in_force)
            proposed = rebased(rules.book_of(text), in_force, in_force)
            twin = over or next((proposal for proposal in self.proposals if proposal.book == proposed), None)
            saved = SavedProposal(id=twin.id if twin else secrets.token_hex(4), book=text, base=base)
            state.proposals = list(({stored.id: stored for stored in state.proposals} | {saved.id: saved}).values())
        return self.proposal(saved.id)

    def remove_proposal(self, proposal: Proposal, *, removed: bool = True) -> None:
        """Put a proposal out of sight, or with `removed=False` bring it back."""
        with self.store.editing() as state:
            for saved in state.proposals:
                if saved.id == proposal.id:
                    saved.removed = removed

    def _proposals(self) -> list[Proposal]:
        in_force = self.rules
        return [rules.proposal_of(saved, in_force) for saved in self.store.state().proposals]

    @property
    def pending_fix(self) -> Fix | None:
        """What a later release has corrected since these rules and corrections were stored, and who would move."""
        state = self.store.state()
        if not (reasons := fixes.fix_reasons(state)):
            return None
        return Fix(reasons, fixes.moved_by_fix(self.store.folder, state, self.store.reading(state), self.next_day))

    def accept_fix(self) -> None:
        """Take the `pending_fix`. No approval changes, and the next list shows what has moved as corrections."""
        with self.store.editing() as state:
            if not fixes.fix_reasons(state):
                return
            new = fixes.fixed(state, self.store.reading(state))
            if rules.rules_in_force(new) != rules.rules_in_force(state):
                reason = say("A fix in ratingkit")
                adoption = Adoption(book=new.adopted[-1].book, reason=reason, when=date.today(), backdated=True)
                state.adoptions.append(adoption)
            state.proposals, state.corrections, state.fix_declined = new.proposals, new.corrections, False

    def decline_fix(self) -> None:
        """Go on as before, with no more warnings. The `pending_fix` can still be accepted."""
        with self.store.editing() as state:
            state.fix_declined = True
