"""The base class of panels that show a club: its results, its rules and what is worked out from them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from itertools import count
from typing import TYPE_CHECKING, Unpack

from ratingkit.approvals.dossier import describe_origin, origin_of
from ratingkit.engine.explanation.explaining import Explanation
from ratingkit.engine.run import Book, Run, replay
from ratingkit.history import History, Upload
from ratingkit.io.reading import as_history
from ratingkit.register.intake import Choices
from ratingkit.register.register import ReadOnlyRegister, Register
from ratingkit.rules import RuleBook, load_rules
from ratingkit.study.comparison import on_latest_day
from ratingkit.study.result import Study
from ratingkit.text.language import Text, msg, say
from ratingkit.workbench.chosen import NO_CLUB, club_choices, key_of
from ratingkit.workbench.widgets.controls import dropdown
from ratingkit.workbench.widgets.elements import Element
from ratingkit.workbench.widgets.panel import Panel
from ratingkit.workbench.widgets.state import Draft
from ratingkit.workbench.widgets.visit import in_app

if TYPE_CHECKING:
    from ratingkit.workbench.widgets.proposing import SaveProposal


@dataclass(eq=False)
class Arrival:
    """A file or a pasted text that is not kept yet, with what is known of it from where it was dropped.

    `draft` is that of the page at the time. It holds a pasted text until that is kept, in whichever club.
    """

    given: Upload | str
    choices: Choices
    draft: Draft
    number: int = field(default_factory=count().__next__)

    @property
    def name(self) -> str:
        return self.given.name if isinstance(self.given, Upload) else say("Pasted table")


class ClubPanel(Panel):
    """A panel on the tab's club, or on a sample until there is one.

    Args:
        history: Results to show in place of the club's.
        book: Rules to use in place of the club's. With either, the panel changes no club and saves no draft.
    """

    def __init__(self, *, history: History | None = None, book: Book | None = None) -> None:
        self.given_history = None if history is None else as_history(history)
        self.given_book = None if book is None else load_rules(book)
        self.arrivals: list[Arrival] = []
        if history is not None or book is not None:
            self.draft_name = ""
        super().__init__()

    @property
    def club(self) -> Register:
        """The club or sample that the panel shows, unless it was given results of its own."""
        return self.visit.register or self.visit.register_at("club")

    @property
    def register(self) -> Register:
        """The results and rules that are shown. Only a club's own register is `writable`."""
        history, book = self.given_history, self.given_book
        if history is None and book is None:
            return self.club
        if history is None:
            history, name = self.club.history, self.club.name
        else:
            name = msg("Invented results") if history.invented else msg("Your results")
        book = book or self.club.rules
        return self.cached(("register", history, book), lambda: ReadOnlyRegister(history, book, name))

    @property
    def history(self) -> History:
        return self.register.history

    @property
    def rules(self) -> RuleBook:
        """The rules in force."""
        return self.register.rules

    @property
    def shows_club(self) -> bool:
        """Whether the panel's results come from its register, so that they can go into that register's reports."""
        return True

    @property
    def on(self) -> date | None:
        """The day of the list that is shown, if one was asked for."""
        return None

    @property
    def unfinished(self) -> tuple[str, ...] | None:
        """The events that wait for a later list, if the panel shows a list."""
        return None

    @property
    def shown_books(self) -> list[RuleBook]:
        """The rules that a report names for a result that does not know its own."""
        return [self.rules]

    @property
    def saving(self) -> "SaveProposal | None":
        """The form for the proposal that the panel works on, if it does."""
        return None

    def origin_of(self, result: Study | Explanation) -> Text:
        """Say what a result was made from, for a report. A study that knows what it looked at speaks for itself."""
        if isinstance(result, Study) and result.scope:
            origin = origin_of(result)
            return msg("{origin} This is the list of {day}.", origin=origin, day=self.on) if self.on else origin
        books = [result.book] if isinstance(result, Explanation) else self.shown_books
        return describe_origin(self.history.summary, [book.label for book in books], self.on)

    def run(self, book: RuleBook, on: date | None = None) -> Run:
        """Return the results replayed under a book."""
        history = self.history
        return self.cached((history, book, on), lambda: replay(history, book, on))

    def runs(self, books: Sequence[RuleBook], on: date | None = None) -> tuple[Run, ...]:
        """Return the results replayed under several books, all up to the same day."""
        runs = [self.run(book, on) for book in books]
        return self.cached(("on one day", runs), lambda: on_latest_day(runs))

    def select(self, register: Register | None) -> None:
        """Show one of the workspace's clubs, or none."""
        self.given_history = self.given_book = None
        self.visit.choose(key_of(self.visit.workspace, register.folder) if register else NO_CLUB)

    def add(self, uploads: Sequence[Upload | str], **choices: Unpack[Choices]) -> None:
        """Show what these files or pasted texts would do. The user keeps each, or does not."""
        waiting = [arrival.given for arrival in self.arrivals]
        self.arrivals += [Arrival(upload, choices, self.draft) for upload in uploads if upload not in waiting]

    def club_chooser(self) -> Element | None:
        """Describe the choice of club for JupyterLab, which has no top bar."""
        if in_app() or self.given_history is not None:
            return None
        clubs = club_choices(self.visit.workspace, self.visit.club)
        return dropdown(say("Club"), clubs, self.visit.club, self.visit.choose)
