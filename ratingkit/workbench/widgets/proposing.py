"""Saving rules as a proposal, which changes nothing that is in force."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from ratingkit.errors import InputError
from ratingkit.register.register import Register
from ratingkit.register.rules import Proposal
from ratingkit.rules import RuleBook
from ratingkit.rules.reform import same_rules
from ratingkit.text.language import Message, msg, say
from ratingkit.workbench.widgets.club import ClubPanel
from ratingkit.workbench.widgets.controls import text
from ratingkit.workbench.widgets.elements import Content
from ratingkit.workbench.widgets.layout import button, column, row, words
from ratingkit.workbench.widgets.state import State

Proposed = Callable[[], RuleBook]
"""Returns the rules that a page proposes, or raises `InputError` if what was typed gives none."""
NOTHING_PROPOSED = msg("These are the current rules. Change one of them first.")


def refuse_sample(register: Register) -> None:
    """Raise an error unless the register can keep rules."""
    if not register.writable:
        raise InputError(msg("Only a club of your own can keep rules. Start one on the Start page."))


class SaveProposal:
    """The form that saves a proposal.

    `opened` is the proposal that is being worked on. `saved` is called with one that now holds what was typed.
    """

    def __init__(
        self,
        panel: ClubPanel,
        state: State,
        proposed: Proposed,
        opened: Proposal | None = None,
        saved: Callable[[Proposal], None] = lambda _: None,
    ) -> None:
        self.panel = panel
        self.register = panel.register
        self.state = state
        self.proposed = proposed
        self.opened = opened
        self.saved = saved
        title, reason = (opened.book.reform_title, opened.book.reason) if opened else ("", "")
        self.title = text(state, "title", say("Title"), str(title), placeholder=say("can be left empty"))
        self.reason = text(state, "reason", say("Reason"), str(reason))

    def __iter__(self) -> Iterator[Content]:
        yield self.title, self.reason, row(button(say("Save the proposal"), self._save, "main"))
        yield self.panel.part("rival proposal", self._question)
        if self.opened:
            yield button(say("Remove this proposal"), partial(self._remove, self.opened, True), "link")
        yield column(
            button(say("Bring back “{title}”", title=gone.book.label), partial(self._remove, gone, False), "link")
            for gone in self.register.removed_proposals
        )

    @property
    def has_subject(self) -> bool:
        """Whether there is a proposal to add results to: a saved one, or rules that differ from those in force."""
        with suppress(InputError):  # the page proposes nothing that these rules can take
            return self.opened is not None or not same_rules(self.proposed(), self.register.rules)
        return False

    def kept(self) -> Proposal:
        """Return the proposal that is being worked on, and save it now if it has not been."""
        if self.opened:
            return self.opened
        book = self._book()
        return self._store(book, self._twin(book))

    def _book(self) -> RuleBook:
        refuse_sample(self.register)
        book = self.proposed()
        if same_rules(book, self.register.rules):
            raise InputError(NOTHING_PROPOSED)
        is_opened = self.opened and self.opened.book == book  # an emptied box then means that the title is to go
        title, reason = ("", "") if is_opened else (book.reform_title, book.reason)
        return book.titled(self.title.value or title, self.reason.value or reason)

    def _twin(self, book: RuleBook) -> Proposal | None:
        """Return a saved proposal that this one can be written over with no loss."""
        twins = (twin for twin in self.register.proposals if same_rules(twin.book, book))
        titles = ("", str(book.reform_title))
        return next((twin for twin in twins if self._is_opened(twin) or str(twin.book.reform_title) in titles), None)

    def _rival(self, book: RuleBook) -> Proposal | None:
        """Return a saved proposal of other rules, which has this title or whose report was gathered for this one."""
        title = str(book.reform_title)
        for proposal in self.register.proposals:
            is_claimed = title or (self._is_opened(proposal) and self.register.pins(proposal).pins)
            if is_claimed and str(proposal.book.reform_title) == title and not same_rules(proposal.book, book):
                return proposal
        return None

    def _is_opened(self, proposal: Proposal) -> bool:
        return self.opened is not None and proposal.id == self.opened.id

    def _save(self) -> Message | None:
        book = self._book()
        if self._rival(book):
            self.panel.screen.set("asked about", book)
            return None
        return self._keep(book, self._twin(book))

    def _question(self) -> Iterator[Content]:
        """Ask what to do about a rival, as long as the rules are those that Save was pressed for."""
        book: RuleBook | None = self.panel.screen.get("asked about", None)
        if not (book and same_rules(book, self.proposed()) and (rival := self._rival(book))):
            return
        question = say(
            "“{title}” is already saved with other rules: {rules}. "
            "You can replace those rules, and keep the title and the report. "
            "Or you can keep both, and the new one gets a title of its own.",
            title=rival.book.label,
            rules=rival.book.titled("").label,
        )
        untitled = book.titled("", "" if str(book.reason) == str(rival.book.reason) else book.reason)
        yield words(question, "asked")
        yield row(
            button(say("Replace it"), partial(self._keep, book, rival)),
            button(say("Keep both"), partial(self._keep, untitled, None)),
        )

    def _remove(self, proposal: Proposal, removed: bool) -> Message:
        self.register.remove_proposal(proposal, removed=removed)
        if removed:
            return msg("“{title}” is removed. It can be brought back here.", title=proposal.book.label)
        return msg("“{title}” is among the saved proposals again.", title=proposal.book.label)

    def _keep(self, book: RuleBook, over: Proposal | None) -> Message:
        title = self._store(book, over).book.label
        return msg(
            "Saved: “{title}”. The current rules have not changed. Its report is in “Approve and report”.", title=title
        )

    def _store(self, book: RuleBook, over: Proposal | None) -> Proposal:
        proposal = self.register.save_proposal(book, over)
        self.panel.screen.forget("asked about")
        self.state.clear()
        self.saved(proposal)
        return proposal
