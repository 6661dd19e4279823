"""A page for each federation's book: its list, and the studies that only it has."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from ratingkit.engine.run import Run, replay
from ratingkit.errors import InputError
from ratingkit.register.register import Register
from ratingkit.rules import RuleBook, load_rules
from ratingkit.study.books.backgammon import ComingDecay, coming_decay
from ratingkit.study.books.capital import one_large_game
from ratingkit.study.books.elo import ranks_study
from ratingkit.study.books.league import prizes
from ratingkit.study.charts import chart_spec
from ratingkit.study.comparison import compare_runs
from ratingkit.study.drawings import draw_list
from ratingkit.study.result import Study, sentences
from ratingkit.study.samples import sample
from ratingkit.text.language import msg, say
from ratingkit.workbench.widgets.controls import Control, Scale, Sections, live_text, slider
from ratingkit.workbench.widgets.elements import Content
from ratingkit.workbench.widgets.layout import button, column, hint, row, scroll_link
from ratingkit.workbench.widgets.page import Answer, Page
from ratingkit.workbench.widgets.panels.listing import list_cards, who_leads
from ratingkit.workbench.widgets.panels.standings import standings_tab
from ratingkit.workbench.widgets.rules import book_control
from ratingkit.workbench.widgets.view import CHART_ONLY, Display, view
from ratingkit.workbench.widgets.visit import current_visit


def in_force(name: str) -> RuleBook:
    """Return a shipped book, with the club's amendments if that is the book which the club has adopted.

    Args:
        name: The book's name, such as "league".

    Returns:
        The rules. `explore(..., book=lambda: in_force("league"))` follows a change of club.

    >>> in_force("league")["k"]
    20
    """
    try:
        register = current_visit().register
        return _adopted_edition(register.rules, [name]) if register else load_rules(name)
    except InputError:  # the page says why the club cannot be opened
        return load_rules(name)


def _adopted_edition(rules: RuleBook, names: Sequence[str]) -> RuleBook:
    return rules if rules.name.partition("@")[0] in names else load_rules(names[0])


def _can_rate(names: Sequence[str], register: Register) -> bool:
    """Return whether a club has games that these books rate. One that has adopted another regulation is not theirs."""
    book = _adopted_edition(register.rules, names)
    if book != register.rules and (not register.writable or (register.adoptions and register.confirmed)):
        return False
    try:
        return bool(len(register.history.games) and len(replay(register.history, book).ratings))
    except InputError:
        return False


class BookPage(Page):
    """The base class of pages that show some results under one of a few books, up to a day.

    The results are the club's if it uses these books, and otherwise the sample of the first of the `names`.
    """

    names: Sequence[str]

    @property
    def club(self) -> Register:
        register = self.visit.register
        if register and self.cached((register, register.store.state()), partial(_can_rate, self.names, register)):
            return register
        return self.visit.register_at(self.names[0])

    @property
    def book(self) -> Control[RuleBook]:
        """The rules as the controls have them."""
        start = self.given_book or _adopted_edition(self.rules, self.names)
        return book_control(self, self.draft.under("rules"), start, self.names)

    @property
    def shown_books(self) -> list[RuleBook]:
        return [self.tried]

    @property
    def current(self) -> Run:
        """The list that is shown."""
        return self.run(self.tried, self.on)

    @property
    def tried(self) -> RuleBook:
        return self._book.value

    def body(self) -> Content:
        self._book = self.book
        return super().body()

    def side(self) -> Content:
        tried = self.draft.under("rules")
        undo = button(say("Undo my changes"), tried.clear, "link") if tried else None
        return self._book, column(undo), self.day, row(scroll_link(say("Calculate an example by hand")))

    def answer(self) -> Answer:
        ratings = self.current.ratings
        is_trial = self.register.writable and self.tried != self.rules
        about = sentences(
            self.tried.about,
            msg("You are only trying things out here. The club's list does not change.") if is_trial else None,
        )
        return Answer(
            who_leads(ratings), about, list_cards(ratings, ratings["rating"] - ratings["start"], msg("since the start"))
        )

    def the_list(self) -> Iterator[Content]:
        """Describe the list, and under it all that it leaves out."""
        run = self.current
        study = Study(run.title, run.finding, run.ratings.drop(columns="start"), draw=draw_list)
        yield view(self, "list", lambda: study, Display(finding=False, run_of=lambda: run))
        yield column(map(hint, (*self.register.not_counted(None), *run.notes)))


class League(BookPage):
    """The online league's list and prizes. `history` and `book` stand in for the club's results and rules."""

    draft_name = "League"
    names = ("league",)

    def tabs(self) -> Sections:
        return {say("The list"): self.the_list, say("Prizes"): self._prizes}

    def _prizes(self) -> Content:
        name = live_text(self.screen, "player", say("Player"), placeholder=say("the leader"))
        return row(name), view(self, "prizes", lambda: prizes(self.current, name.value), CHART_ONLY)


class Backgammon(BookPage):
    """The backgammon federation's list and decay. `history` and `book` stand in for the club's results and rules."""

    draft_name = "Backgammon"
    names = ("backgammon",)

    def tabs(self) -> Sections:
        decay = partial(view, self, "decay", self._decay, Display(run_of=lambda: self._decay().facts["run"]))
        return {say("The list"): self.the_list, say("Whose rating will drop on 31 December"): decay}

    def _decay(self) -> ComingDecay:
        return self.cached(("decay", self.current), lambda: coming_decay(self.current))


class Capital(BookPage):
    """A list by capital difference. `history` and `book` stand in for the club's results and rules."""

    draft_name = "Capital"
    names = ("capital",)

    def tabs(self) -> Sections:
        return {
            say("The list"): self.the_list,
            say("Standings"): lambda: standings_tab(self, self.tried),
            say("Old formula against new"): lambda: view(self, "formulas", self._formulas),
            say("One large game"): self._large,
        }

    def _formulas(self) -> Study:
        old, scaled = msg("Old formula"), msg("New formula")
        books = self.tried.amend(scaled=False).titled(old), self.tried.amend(scaled=True).titled(scaled)
        study = compare_runs([self.run(book, self.on) for book in books]).overview
        table = study.table[["list", "player", "before", "after", "change"]].rename(
            columns={"before": old, "after": scaled}
        )
        return replace(study, table=table, draw=lambda _: chart_spec(study))

    def _large(self) -> Content:
        times = slider(self.screen, "times", say("Size, as a multiple of the largest game so far"), 3, Scale(1, 20))
        return row(times), view(self, "large", lambda: one_large_game(self.current, times.value))


class Chess(BookPage):
    """The lists of FIDE and FShR, and ranks. `history` and `book` stand in for the club's results and rules."""

    draft_name = "FIDE and FShR"
    names = ("fide", "fshr")

    def tabs(self) -> Sections:
        return {
            say("The lists"): self.the_list,
            say("Sports ranks"): lambda: view(self, "ranks", self._ranks),
            say("The reform of 2024"): lambda: view(self, "reform", self._reform),
        }

    def _ranks(self) -> Study:
        book = self.tried if self.tried.has("norms") else in_force("fshr")
        # No event of the first sample is long enough to earn a rank.
        history = sample("fshr") if self.history is sample("fide") else self.history
        study = self.cached(("ranks", history, book, self.on), lambda: ranks_study(replay(history, book, self.on)))
        which = msg("These are the pupils of an invented chess school.") if history is sample("fshr") else None
        none = (
            msg("A sports rank takes an event of at least {n} games.", n=book["norm_games"])
            if study.table.empty
            else None
        )
        advice = msg("To edit the norm table, choose FShR and open All rules.")
        return Study(study.title, sentences(which, study.finding, none, advice), study.table)

    def _reform(self) -> object:
        reform = load_rules("fide-2024")
        return compare_runs([self.run(reform.unamended, self.on), self.run(reform, self.on)])
