"""Start: a welcome for a newcomer, and for a club its list, its next step and all that it is kept through."""

from collections.abc import Iterator
from functools import partial

from ratingkit.approvals.findings.sections import format_differences
from ratingkit.register.next_step import next_step
from ratingkit.register.registers import Registers
from ratingkit.register.rules import parse_book
from ratingkit.register.state import Adoption
from ratingkit.text.language import format_argument, msg, say
from ratingkit.workbench.chosen import name_of
from ratingkit.workbench.widgets.adopting import Adopt
from ratingkit.workbench.widgets.controls import Sections, fold, latest
from ratingkit.workbench.widgets.elements import Content, Element
from ratingkit.workbench.widgets.keeping.events import events_tab
from ratingkit.workbench.widgets.keeping.files import files_tab, results_drop
from ratingkit.workbench.widgets.keeping.games import games_tab
from ratingkit.workbench.widgets.keeping.names import names_tab
from ratingkit.workbench.widgets.keeping.registers import club_tab, clubs_put_away, new_club
from ratingkit.workbench.widgets.keeping.warnings import fix_offer
from ratingkit.workbench.widgets.layout import Card, box, column, hint, item, page_link, row, titled, words
from ratingkit.workbench.widgets.page import Answer
from ratingkit.workbench.widgets.panels.earlier import earlier_work, has_earlier_work
from ratingkit.workbench.widgets.panels.listing import ListPage, list_cards
from ratingkit.workbench.widgets.parts import table
from ratingkit.workbench.widgets.pinning import way_to_approve_list
from ratingkit.workbench.widgets.rules import book_control

TOP_PLAYERS = 8
_WAYS_IN = {
    "Rate and reconcile": (
        msg("I keep a rating list"),
        msg("See a list, and how each rating was calculated."),
        msg("Open the list"),
    ),
    "Is our rating healthy": (
        msg("We want to change a rule"),
        msg("See what is wrong today, and who would gain."),
        msg("Check the rating"),
    ),
    "How Elo works": (
        msg("I teach"),
        msg("A lesson in nine steps, a class tournament and exercises."),
        msg("Start the lesson"),
    ),
}
"""A heading, a sentence and a link's words, by the page that they lead to."""


class Start(ListPage):
    """Where the club stands. `history` and `book` stand in for its results and rules."""

    draft_name = "Start"

    def body(self) -> Content:
        if self.given_history is not None:
            return words(self.history.summary, "headline"), self.the_list()
        return super().body() if self.register.writable else box("welcome", self._welcome())

    def answer(self) -> Answer:
        register = self.register
        cards = []
        if register.files:
            changes = self.changes
            cards = list_cards(changes, changes["change"], self.since)
            cards.append(self._approval_card())
        about = say("{club}. Rules: {rules}.", club=name_of(register), rules=register.rules.label)
        return Answer(next_step(register).words, about, cards)

    def tabs(self) -> Sections:
        register = self.register
        tabs = {say("The list"): self._overview}
        if register.files or register.removed_files:
            tabs[say("Files")] = lambda: (files_tab(self), results_drop(self))
        if register.files:
            tabs |= {say("Games"): partial(games_tab, self), say("Names"): partial(names_tab, self)}
            tabs[say("Events")] = partial(events_tab, self)
        tabs |= {say("Rules"): self._rules, say("Club and backup"): partial(club_tab, self)}
        if has_earlier_work(self):
            tabs[say("Earlier work")] = partial(earlier_work, self, None)
        return tabs

    def _approval_card(self) -> Card:
        label, chain = say("Last approved list"), self.register.chain
        if not chain.current_lists:
            return Card(label, say("None yet"))
        decision = chain.current_lists[-1].record.decision
        day = format_argument(chain.last_day) if chain.last_day else say("Yes")
        return Card(label, day, say("decision no. {number}", number=decision) if decision else "")

    def _welcome(self) -> Iterator[Content]:
        yield words(say("Rate your results, and test a rule before you vote on it"), "headline")
        yield hint(
            say(
                "You can use Excel, CSV, TRF or PGN files, a crosstable, or a club's backup. "
                "Everything stays on this computer."
            )
        )
        yield results_drop(self), words(say("Or look around first, with an invented club"), "heading")
        yield box(
            "ways",
            (
                box("card", words(title, "heading"), words(about), page_link(self.visit, page, label))
                for page, (title, about, label) in _WAYS_IN.items()
            ),
        )
        yield fold(self.screen, say("Start a club that has no results yet"), partial(new_club, self))
        yield clubs_put_away(self)
        if any(Registers(self.visit.workspace.folder).earlier_work):
            yield fold(self.screen, say("Earlier work"), partial(earlier_work, self, None))

    def _overview(self) -> Content:
        step = way_to_approve_list(self) if next_step(self.register).is_approval else None
        adding = box("beside card", row(step), results_drop(self))
        return box("pair", self.part("top", self._top) if self.register.files else None, adding)

    def _top(self) -> Element:
        top = self.changes[["list", "rank", "player", "rating", "change"]].head(TOP_PLAYERS)
        whole = page_link(self.visit, "Rate and reconcile", say("The whole list"), "link")
        return box("listing card", table(top), whole, map(hint, self.register.not_counted(None)))

    def _rules(self) -> Iterator[Content]:
        register = self.register
        rules = register.rules
        yield words(say("Current rules: {rules}.", rules=rules.label), "finding")
        differences = rules.differences()
        yield column(table(format_differences(differences).drop(columns="old")) if len(differences) else None)
        yield titled(say("What was adopted, and why"), latest(self.screen, register.adoptions, _adoption))
        yield titled(say("Proposals"), (item(proposal.book.label) for proposal in register.proposals))
        yield column(fix_offer(self) if register.store.state().fix_declined else None)
        yield row(page_link(self.visit, "Try a reform", say("Try a change to these rules")))
        yield fold(self.screen, say("Adopt another rule book"), self._another_book)

    def _another_book(self) -> Element:
        typed = self.draft.under("another book")
        book = book_control(self, typed, self.rules.unamended)
        return box("narrow", book, self.part("adopt", lambda: Adopt(self, book.read, typed.clear)))


def _adoption(adoption: Adoption) -> Element:
    parts = [parse_book(adoption.book).label, adoption.reason, say("backdated") if adoption.backdated else ""]
    return item(say("Adopted on {day}: {parts}", day=adoption.when, parts=list(filter(None, parts))))
