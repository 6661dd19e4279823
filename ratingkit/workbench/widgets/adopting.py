"""Making rules the rules in force."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import date
from functools import partial

from ratingkit.days import day_number
from ratingkit.engine.run import replay
from ratingkit.errors import InputError
from ratingkit.register.rules import MovesApproved
from ratingkit.rules import RuleBook
from ratingkit.rules.reform import Reform, same_rules, undoes
from ratingkit.study.result import sentences
from ratingkit.text.language import Message, counted, msg, say
from ratingkit.workbench.widgets.club import ClubPanel
from ratingkit.workbench.widgets.controls import day, text
from ratingkit.workbench.widgets.elements import Content
from ratingkit.workbench.widgets.layout import button, column, hint, row, words
from ratingkit.workbench.widgets.parts import table
from ratingkit.workbench.widgets.proposing import Proposed, refuse_sample

NO_DAY_FOR_A_BOOK = msg("Another rule book cannot begin on a date. It rates all your games again, from the first.")
_MOST_CHANGES = 8


def changes_in_words(book: RuleBook, current: RuleBook) -> Content:
    """Describe every difference from the rules in force."""
    if book.unamended != current.unamended:
        return words(
            say("The rules would change from “{old}” to “{new}”.", old=current.label, new=book.titled("").label),
            "change",
        )
    lines = []
    for key, label, old, new, begins in book.differences(current).itertuples(index=False):
        line = f"{book.rules[key].title if key in book.rules else label}: {old} → {new}"
        lines.append(say("{changes} from {day}", changes=line, day=begins) if isinstance(begins, date) else line)
    if len(lines) > _MOST_CHANGES:
        lines[_MOST_CHANGES:] = [say("Other changes: {n}", n=len(lines) - _MOST_CHANGES)]
    return [words(line, "change") for line in lines]


class Adopt:
    """The form that adopts rules: from the day after the last approved list, unless they are backdated.

    `adopted` is called afterwards. With `from_the_start`, the day that is offered is the first game's.
    A page that has a form for each of several proposals keeps what is typed in them apart by `subject`.
    """

    def __init__(
        self,
        panel: ClubPanel,
        proposed: Proposed,
        adopted: Callable[[], None] = lambda: None,
        from_the_start: bool = False,
        subject: str = "",
    ) -> None:
        self.panel = panel
        self.register = panel.register
        self.proposed = proposed
        self.adopted = adopted
        self.seen = self.register.rules
        self.state = panel.draft.under(f"adopt{subject}")
        self.change = self._dated_change(proposed())
        days = self.change.day if self.change else None, self.register.first_free_day
        usual = None if from_the_start else max(filter(None, days), default=None)
        # A day that was typed holds only while the same one would be offered.
        self.effective = day(self.state, f"day {usual}", say("Adopt from"), usual, say("the first game"))
        self.reason = text(self.state, "reason", say("Decision or reason"), placeholder=self._usual_reason)

    def __iter__(self) -> Iterator[Content]:
        is_another_book = self.proposed().unamended != self.seen.unamended
        yield column(self.effective if self.change else None)
        yield self.panel.part("why later", lambda: hint(self._why_later()))
        yield self.panel.part("rated again", self._rated_again)
        yield hint(NO_DAY_FOR_A_BOOK if is_another_book and self.register.first_free_day else "")
        yield self.panel.part("adopted changes", lambda: changes_in_words(self.book, self.seen))
        yield self.reason, row(button(say("Adopt"), self._adopt))
        yield self.panel.part("backdating", self._backdating)

    @property
    def book(self) -> RuleBook:
        """The rules as they would be adopted. They go by what they hold, since they will be amended again."""
        book = self.proposed()
        change = self._dated_change(book)
        dated = change.moved_to(self.effective.value).book if change else book
        return replace(dated.titled(""), fitted_until=None)

    @property
    def _usual_reason(self) -> str:
        book = self.proposed()
        return str(book.reason or book.reform_title)

    def _why_later(self) -> str:
        """Say why the day that is offered is later than the proposal's own, which its report names."""
        free_day = self.register.first_free_day
        if not (self.change and free_day) or self.effective.value != free_day:
            return ""
        if self.change.day is None:
            return say("The change was tried on all past games. It begins later, so that no approved rating changes.")
        if self.change.day >= free_day:
            return ""
        return say(
            "The change was tried from {day}. It begins later, so that no approved rating changes.", day=self.change.day
        )

    def _dated_change(self, book: RuleBook) -> Reform | None:
        """Return what can begin on a day. Another book altogether cannot."""
        current = self.register.rules
        change = Reform.last_step(current, book)
        return change if book.unamended == current.unamended and change.changes else None

    def _rated_again(self) -> Content:
        """Say how many of the games so far the change reaches, since the day that is offered may be long past."""
        days, begins = self.register.history.days, self.effective.value
        games = int((days >= day_number(begins)).sum()) if begins else len(days)
        warning = counted("{n:,} past game will be rated again.", "{n:,} past games will be rated again.", games)
        return hint(warning if games and self.change else "")

    def _backdating(self) -> Iterator[Content]:
        about, refusal = self.panel.screen.get("moves approved", (None, None))
        if refusal and about == (self.seen, self.book):
            yield words(refusal, "asked"), table(refusal.moved, 8)
            yield hint(say("The next list will show these changes as corrections."))
            yield row(button(say("Backdate, and change these ratings"), partial(self._adopt, about)))

    def _adopt(self, backdated: tuple[RuleBook, RuleBook] | None = None) -> Message | None:
        """Adopt the rules. They are backdated only if `backdated` has the rules in force and these, as were shown."""
        register, book = self.register, self.book
        refuse_sample(register)
        is_stale = self.seen != register.rules
        if is_stale and undoes(book, self.seen, register.rules):
            problem = msg(
                "The rules have changed on another page, so nothing was adopted. They are now: {rules}. "
                "Look at your change again.",
                rules=register.rules.label,
            )
            raise InputError(problem)
        if register.adoptions and register.confirmed and same_rules(book, register.rules):
            raise InputError(msg("These are already the current rules."))
        if len(register.history.games):
            replay(register.history, book)  # rules that cannot rate the results would leave the club with no list
        reason = self.reason.value or self._usual_reason
        try:
            register.adopt(book, reason, backdate=backdated == (register.rules, book))
        except MovesApproved as refusal:
            self.panel.screen.set("moves approved", ((register.rules, book), refusal))
            return None
        self.state.clear()
        self.adopted()
        stale = msg("The rules had changed on another page, and your change was added to them.") if is_stale else None
        return sentences(stale, msg("Adopted. The current rules are now: {rules}.", rules=register.rules.label))
