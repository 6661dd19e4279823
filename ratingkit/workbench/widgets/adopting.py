"""What can be done with better rules: save them as a proposal, or adopt them."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import date
from functools import partial

import ipywidgets as w

from ratingkit.engine.run import replay
from ratingkit.errors import InputError
from ratingkit.register.rules import MovesApproved, Proposal
from ratingkit.rules import RuleBook, by_titles
from ratingkit.rules.reform import Reform, same_rules, undoes
from ratingkit.study.result import sentences
from ratingkit.text.language import msg, say
from ratingkit.workbench.widgets.controls import Day, Notice, button, hint, paragraph, row, show, text
from ratingkit.workbench.widgets.parts import PagedTable
from ratingkit.workbench.widgets.results import Results

Proposed = Callable[[], RuleBook]
NO_DAY_FOR_A_BOOK = msg("Another rule book cannot begin on a day: it rates all the games from the first.")
NOTHING_PROPOSED = msg("These are the rules in force. Change one of them first.")
_MOST_CHANGES = 8


def changes_in_words(proposed: Proposed, current: RuleBook) -> str:
    """Every difference from the rules in force, as HTML. A fault gives nothing, since a view shows it."""
    try:
        with by_titles():
            book = proposed()
    except InputError:
        return ""
    if book.unamended != current.unamended:
        return paragraph(say("In place of {old}: {new}.", old=current.label, new=book.titled("").label), "change")
    lines = []
    for key, label, old, new, day in book.differences(current).itertuples(index=False):
        line = f"{book.rules[key].title if key in book.rules else label}: {old} → {new}"
        lines.append(say("{changes} from {day}", changes=line, day=day) if isinstance(day, date) else line)
    if len(lines) > _MOST_CHANGES:
        lines[_MOST_CHANGES:] = [say("Other changes: {n}", n=len(lines) - _MOST_CHANGES)]
    return "".join(paragraph(line, "change") for line in lines)


def _refuse_sample(results: Results) -> None:
    if not results.register.writable:
        raise InputError(msg("Only a register of your own can keep rules. Start one on the Start page."))


class SaveProposal(w.VBox):  # type: ignore[misc]
    """Saves rules as a proposal, which changes nothing that is in force. `opened` is the one being worked on.

    `saved` is called with a proposal that has been saved, removed or brought back.
    """

    def __init__(
        self, results: Results, proposed: Proposed, saved: Callable[[Proposal], None] = lambda _: None
    ) -> None:
        self.results, self.proposed, self.saved = results, proposed, saved
        self.title, self.reason = text(say("Title"), placeholder=say("made from the rules")), text(say("Reason"))
        self.notice, self.question, self.removal = Notice(), w.VBox(), w.VBox()
        self._opened = ""
        self.save = button(say("Save the proposal"), self._save, self.notice, primary=True)
        super().__init__([self.title, self.reason, row(self.save), self.question, self.notice, self.removal])
        self.title.observe(lambda _: self.refresh(), "value")

    @property
    def opened(self) -> Proposal | None:
        return next((proposal for proposal in self.results.register.proposals if proposal.id == self._opened), None)

    def take_up(self, proposal: Proposal | None) -> None:
        self._opened = proposal.id if proposal else ""
        self.title.value = str(proposal.book.reform_title) if proposal else ""
        self.reason.value = str(proposal.book.reason) if proposal else ""
        lines = []
        if proposal:
            lines.append(button(say("Remove this proposal"), partial(self._remove, proposal, True), self.notice))
        for removed in self.results.register.removed_proposals:
            label = say("Bring back “{title}”", title=removed.book.label)
            lines.append(button(label, partial(self._remove, removed, False), self.notice))
        self.removal.children = lines

    def refresh(self) -> None:
        """What was said or asked was about other rules."""
        self.question.children, self.notice.value = (), ""

    def kept(self) -> Proposal:
        """The proposal that is being worked on, which is saved now if it has not been."""
        if opened := self.opened:
            return opened
        book = self._book()
        return self._keep(book, self._twin(book))

    def _book(self) -> RuleBook:
        _refuse_sample(self.results)
        book = self.proposed()
        if same_rules(book, self.results.rules):
            raise InputError(NOTHING_PROPOSED)
        is_opened = self.opened and self.opened.book == book  # an emptied box then means that the title is to go
        title, reason = ("", "") if is_opened else (book.reform_title, book.reason)
        return book.titled(self.title.value.strip() or title, self.reason.value.strip() or reason)

    def _twin(self, book: RuleBook) -> Proposal | None:
        """A saved proposal that this one can be written over with no loss."""
        twins = [twin for twin in self.results.register.proposals if same_rules(twin.book, book)]
        title = str(book.reform_title)
        return next(
            (twin for twin in twins if twin.id == self._opened or str(twin.book.reform_title) in ("", title)), None
        )

    def _rival(self, book: RuleBook) -> Proposal | None:
        """A saved proposal of other rules, which has this title or whose pins were gathered for this one."""
        register, title = self.results.register, str(book.reform_title)
        for proposal in register.proposals:
            claimed = title or (proposal.id == self._opened and register.pins(proposal).pins)
            if claimed and str(proposal.book.reform_title) == title and not same_rules(proposal.book, book):
                return proposal
        return None

    def _save(self) -> None:
        book = self._book()
        if not (rival := self._rival(book)):
            self._keep(book, self._twin(book))
            return
        question = say(
            "“{title}” is saved with other rules: {rules}. Replace them, and keep its title and pins? "
            "Or keep both, the new one under a title made from its rules?",
            title=rival.book.label,
            rules=rival.book.titled("").label,
        )
        untitled = book.titled("", "" if str(book.reason) == str(rival.book.reason) else book.reason)
        answers = row(
            button(say("Replace it"), partial(self._keep, book, rival), self.notice),
            button(say("Keep both"), partial(self._keep, untitled, None), self.notice),
        )
        self.question.children = [w.HTML(paragraph(question, "asked")), answers]

    def _remove(self, proposal: Proposal, removed: bool) -> None:
        self.results.register.remove_proposal(proposal, removed=removed)
        self.take_up(None if removed else proposal)
        self.saved(proposal._replace(removed=removed))

    def _keep(self, book: RuleBook, over: Proposal | None) -> Proposal:
        proposal = self.results.register.save_proposal(book, over)
        self.take_up(proposal)
        self.refresh()
        self.saved(proposal)
        self.notice.tell(say("Saved: “{title}”. The rules in force have not changed.", title=proposal.book.label))
        return proposal


class Adopt(w.VBox):  # type: ignore[misc]
    """Makes rules the rules in force: from the day after the last approved list, unless they are backdated."""

    def __init__(self, results: Results, proposed: Proposed) -> None:
        self.results, self.proposed, self.notice = results, proposed, Notice()
        self.effective, self.reason = Day(say("Adopt from"), say("the first game")), text(say("Decision or reason"))
        self.undated = hint(NO_DAY_FOR_A_BOOK)
        self.summary, self.moved = w.HTML(), PagedTable(size=8)
        self.adopt = button(say("Adopt"), self._adopt, self.notice, primary=True)
        self.backdate = button(say("Backdate, and move these ratings"), self._backdate, self.notice)
        self.backdating = w.VBox(
            [self.moved, hint(say("The next list will show these moves as corrections.")), row(self.backdate)]
        )
        asked = [self.effective, self.undated, self.summary, self.reason]
        super().__init__([*asked, row(self.adopt), self.notice, self.backdating])
        self.effective.observe(lambda _: self._describe(), "value")
        self._offered: tuple[date | None, date | None] | None = None
        self._about: tuple[RuleBook | None, RuleBook] | None = None
        self.refresh()

    @property
    def book(self) -> RuleBook:
        """The rules as they would be adopted. They go by what they hold, since they will be amended again."""
        book = self.proposed()
        change = self._change(book)
        dated = change.moved_to(self.effective.day).book if change else book
        return replace(dated.titled(""), fitted_until=None)

    def refresh(self) -> None:
        """Propose the day: the rules' own, unless that would reach into an approved list."""
        book = None
        with suppress(InputError):  # a view shows it
            book = self.proposed()
        change = self._change(book) if book else None
        show(self.effective, change)
        another = book and book.unamended != self.results.rules.unamended
        show(self.undated, another and self.results.register.first_free_day)
        days = change.day if change else None, self.results.register.first_free_day
        if days != self._offered:
            self._offered, self.effective.day = days, max(filter(None, days), default=None)
        if (book, self.results.rules) != self._about:
            self._about = book, self.results.rules
            self._describe()

    def _change(self, book: RuleBook) -> Reform | None:
        """What can begin on a day. Another book altogether cannot."""
        current = self.results.rules
        change = Reform.last_step(current, book)
        return change if book.unamended == current.unamended and change.changes else None

    def _describe(self) -> None:
        self._shown: tuple[RuleBook, RuleBook] | None = None
        self.summary.value, self.notice.value = changes_in_words(lambda: self.book, self.results.rules), ""
        show(self.backdating, False)

    def _adopt(self, backdate: bool = False) -> None:
        _refuse_sample(self.results)
        register, book = self.results.register, self.book
        is_stale = self._about is not None and self._about[1] != self.results.rules
        if self._about and is_stale and undoes(book, self._about[1], register.rules):
            self.results.changed()
            self.refresh()
            raise InputError(
                msg(
                    "The rules have changed on another page, so nothing was adopted. They are now: {rules}. "
                    "Look at your change again.",
                    rules=register.rules.label,
                )
            )
        if register.adoptions and register.confirmed and same_rules(book, register.rules):
            raise InputError(msg("These are the rules in force already."))
        if len(register.history.games):
            replay(register.history, book)  # rules that cannot rate the results would leave the register with no list
        reason = self.reason.value.strip() or str(self.proposed().reason or self.proposed().reform_title)
        try:
            register.adopt(book, reason, backdate=backdate)
        except MovesApproved as refusal:
            self.moved.show(refusal.moved)
            self._shown = register.rules, book
            show(self.backdating, True)
            raise
        self.reason.value = ""
        self.results.changed()
        self.refresh()
        adopted = msg("Adopted. The rules in force are now: {rules}.", rules=register.rules.label)
        stale = msg("The rules had changed on another page, and your change was added to them.") if is_stale else None
        self.notice.tell(sentences(stale, adopted))

    def _backdate(self) -> None:
        """Only what was shown is backdated. Anything else is shown first."""
        self._adopt(backdate=self._shown == (self.results.rules, self.book))
