"""A panel for each federation's book: its list, and the studies that only it has."""

from collections.abc import Callable, Mapping, Sequence
from datetime import date
from functools import partial

import ipywidgets as w
import pandas as pd

from ratingkit.engine.explanation.explaining import Explanation
from ratingkit.engine.run import Book, Run, replay
from ratingkit.errors import InputError
from ratingkit.history import History
from ratingkit.register.register import Register
from ratingkit.rules import RuleBook, load_rules
from ratingkit.study.books.backgammon import ComingDecay, coming_decay
from ratingkit.study.books.capital import one_large_game
from ratingkit.study.books.elo import ranks_study
from ratingkit.study.books.league import prizes
from ratingkit.study.comparison import Comparison
from ratingkit.study.drawings import draw_list
from ratingkit.study.events import standings_of
from ratingkit.study.result import Study, sentences
from ratingkit.text.language import msg, say
from ratingkit.workbench.chosen import chosen_register
from ratingkit.workbench.widgets.controls import Day, choice, offer, paragraph, slider, text
from ratingkit.workbench.widgets.panel import Panel, working
from ratingkit.workbench.widgets.results import Results
from ratingkit.workbench.widgets.rules import RuleControls
from ratingkit.workbench.widgets.view import View

LATEST_EVENTS = 300


def in_force(name: str) -> RuleBook:
    """A shipped book, with the chosen register's amendments if that is the book which it has adopted."""
    register = chosen_register()
    return _adopted_edition(register.rules, [name]) if register else load_rules(name)


def _adopted_edition(rules: RuleBook, names: Sequence[str]) -> RuleBook:
    return rules if rules.name.partition("@")[0] in names else load_rules(names[0])


def _can_rate(names: Sequence[str], register: Register) -> bool:
    """Whether a register has games that these books rate. One that has adopted another regulation is not theirs."""
    book = _adopted_edition(register.rules, names)
    if book != register.rules and register.adoptions and register.confirmed:
        return False
    try:
        return bool(len(register.history.games) and len(replay(register.history, book).ratings))
    except InputError:
        return False


class BookPanel(Panel):
    """Some results under one of a few books, up to a day. The first of `names` is also the sample that it opens on."""

    results: Results

    def __init__(
        self, names: Sequence[str], tabs: Mapping[str, Callable[[], View]], history: History | None, book: Book | None
    ) -> None:
        self.names, self.given = names, None if book is None else load_rules(book)
        self.results = Results(names[0], shared=False, suits=partial(_can_rate, names), history=history, book=book)
        self.day = Day(say("Day of the list"), say("after the last game"))
        self._rules_place = w.VBox()
        self.results.observe(self._take_rules, "value")
        self._take_rules(None)
        super().__init__([self.results, self._rules_place, self.day], tabs)

    @property
    def on(self) -> date | None:
        return self.day.day

    @property
    def shown_books(self) -> list[RuleBook]:
        return [self.rules.book]

    @property
    def current(self) -> Run:
        return self.run(self.results.history, self.rules.book, self.on)

    def the_list(self) -> View:
        left_out = w.HTML()

        def compute() -> Study:
            run = self.current
            left_out.value = "".join(
                paragraph(note, "quiet") for note in (*self.results.register.left_out(()), *run.notes)
            )
            return Study(run.title, run.finding, run.ratings.drop(columns="start"), draw=draw_list)

        return View(compute, detail=lambda picked: working(self.current, picked), actions=[left_out])

    def _take_rules(self, _: object) -> None:
        book = self.given or _adopted_edition(self.results.rules, self.names)
        shipped = next((name for name in self.names if load_rules(name) == book), None)
        self.rules = RuleControls(shipped or book, self.names)
        self.rules.observe(lambda _: self.refresh(), "value")
        self._rules_place.children = [self.rules]


class League(BookPanel):
    def __init__(self, history: History | None = None, book: Book | None = None) -> None:
        super().__init__(["league"], {say("The list"): self.the_list, say("Prizes"): self._prizes}, history, book)

    def _prizes(self) -> View:
        name = text(say("Player"), placeholder=say("the leader"))
        return View(lambda: prizes(self.current, name.value.strip()), name)


class Backgammon(BookPanel):
    def __init__(self, history: History | None = None, book: Book | None = None) -> None:
        tabs = {say("The list"): self.the_list, say("Who will lose on 31 December"): self._decay}
        super().__init__(["backgammon"], tabs, history, book)

    def _decay(self) -> View:
        def study() -> ComingDecay:
            return self.cached(self.current, lambda: coming_decay(self.current))

        def explained(picked: "pd.Series[str]") -> Explanation:
            return working(study().facts["run"], picked)

        return View(study, detail=explained)


class Capital(BookPanel):
    def __init__(self, history: History | None = None, book: Book | None = None) -> None:
        tabs = {
            say("Standings"): self._standings,
            say("The list"): self.the_list,
            say("Old formula against scaled"): lambda: View(self._formulas),
            say("One large game"): self._large,
        }
        super().__init__(["capital"], tabs, history, book)

    def _formulas(self) -> Comparison:
        book = self.rules.book
        scaled, old = book.amend(scaled=True).titled(msg("Scaled")), book.amend(scaled=False).titled(msg("Old formula"))
        return self.compare(self.results.history, scaled, old, on=self.on)

    def _standings(self) -> View:
        event = choice(say("Event"), {})

        def compute() -> Study:
            history = self.results.history
            events = history.events.table.tail(LATEST_EVENTS)[::-1]
            days = history.games["date"].iloc[events["first_row"]].dt.strftime(say("%Y-%m-%d")).fillna("")
            names = events["event"].astype("str").fillna("")
            offer(event, {number: f"{name} {day}" for number, name, day in zip(events.index, names, days, strict=True)})
            if event.value is None:
                raise InputError(msg("These results have no games yet."))
            table = standings_of(history, event.value, self.rules.book)
            first = table[table["place"] == 1]
            finding = msg(
                "First place: {players}. Points: {points}.",
                players=first["player"].tolist(),
                points=first["points"].iloc[0],
            )
            return Study(msg("Standings"), finding, table)

        return View(compute, event)

    def _large(self) -> View:
        times = slider(say("Times the largest game so far"), 3, 1, 20)
        return View(lambda: one_large_game(self.current, times.value), times)


class Chess(BookPanel):
    def __init__(self, history: History | None = None, book: Book | None = None) -> None:
        tabs = {
            say("The lists"): self.the_list,
            say("Ranks"): lambda: View(self._ranks),
            say("The reform of 2024"): lambda: View(self._reform),
        }
        super().__init__(["fide", "fshr"], tabs, history, book)

    def _ranks(self) -> Study:
        book = self.rules.book
        study = ranks_study(self.run(self.results.history, book if book.has("norms") else in_force("fshr"), self.on))
        none = msg("A norm needs a long event, as the school's sample has.") if study.table.empty else None
        advice = msg("To edit the norm table, choose FShR and open All rules.")
        return Study(study.title, sentences(study.finding, advice, none), study.table)

    def _reform(self) -> Comparison:
        reform = load_rules("fide-2024")
        return self.compare(self.results.history, reform.unamended, reform, on=self.on)
