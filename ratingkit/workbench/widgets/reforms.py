"""A change to the rules in force, with a control for every part of it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date

import ipywidgets as w
import traitlets

from ratingkit.errors import InputError
from ratingkit.register.rules import Proposal
from ratingkit.rules import REFORMS, Conversion, RuleBook, load_rules
from ratingkit.rules.reform import Changes, Reform, is_carried_out, rebased, same_rules
from ratingkit.rules.rule_set import Amendment
from ratingkit.text.language import Text, msg, say
from ratingkit.workbench.widgets.adopting import SaveProposal, changes_in_words
from ratingkit.workbench.widgets.controls import Day, Notice, button, choice, fold, number, offer, show
from ratingkit.workbench.widgets.results import Results
from ratingkit.workbench.widgets.rules import FIRST, RuleEditor, book_names, leading_keys

_CURRENT, _GIVEN, _SAVED = "current", "given", "saved/"
_EXAMPLE_GROWS = 1.6


def reforms_of(results: Results) -> dict[str, RuleBook]:
    """The register's proposals, and the ready reforms of its book, each as a change to the rules in force."""
    current, ready = results.rules, {name: load_rules(name) for name in REFORMS}
    saved = {_SAVED + proposal.id: proposal.book for proposal in results.register.proposals}
    return saved | {name: rebased(book, current) for name, book in ready.items() if book.unamended == current.unamended}


class ReformEditor(w.VBox):  # type: ignore[misc]
    """Opens on `start`, or else on the latest proposal that is still open. `value` only counts the changes."""

    value = traitlets.Int()

    def __init__(self, results: Results, start: RuleBook | None = None, first: Sequence[str] = FIRST) -> None:
        self.results, self.given, self._filling = results, start, False
        self.choice, self.editor, self.summary = choice(say("Start from"), {}), RuleEditor(first), w.HTML()
        self.effective = Day(say("In force from"), say("the first game"))
        self.converted = Day(say("Day of the conversion"), say("the day that the reform begins"))
        self.conversion = {
            "shift": number(say("Add to every rating"), 0, 10),
            "factor": number(say("Multiply every rating by"), 1, 0.05),
            "below": number(say("Raise the ratings below"), 0, 50),
            "share": number(say("by this share of the distance to it"), 0, 0.05),
        }
        converting = [*self.conversion.values(), self.converted]
        self.converting = fold(say("Convert all ratings once"), lambda: converting)
        self.saving = SaveProposal(results, lambda: self.book, saved=self._saved)
        self.reset = button(say("Back to the rules in force"), self._reset, Notice())
        super().__init__([self.choice, self.editor, self.effective, self.converting, self.summary, self.reset])
        for control in (self.editor, self.effective, *converting):
            control.observe(self._moved, "value")
        self.choice.observe(self._chosen, "value")
        results.observe(self._follow, "value")
        self._begin()

    @property
    def change(self) -> Reform:
        day, figures = self.effective.day, {key: control.value for key, control in self.conversion.items()}
        conversions: tuple[Conversion, ...] = ()
        if (figures["shift"], figures["factor"], figures["share"]) != (0, 1, 0):
            if not (converted := self.converted.day or day):
                raise InputError(msg("A conversion needs a day. Fill in “In force from”."))
            conversions = (Conversion(converted, **figures),)
        values, base = self.editor.values(day), self._change.base
        if values != self._change.changes.values:  # they are no longer those that some games picked
            base = replace(base, fitted_until=None)
        return Reform(base, Changes((Amendment(day, values),), conversions, self._change.changes.adjustments), day)

    @property
    def book(self) -> RuleBook:
        """The rules as proposed. They have the title that they were opened or saved with only while they are those."""
        book = self.change.book
        if same_rules(book, self._opened):
            book = self._opened
        # Another page may have adopted something meanwhile.
        return book if self.results.rules == self._current else rebased(book, self.results.rules, self._current)

    def take_up(self, book: RuleBook) -> None:
        """Fill the controls from a reform. What it changes in its own book is done to the rules in force."""
        self.given = rebased(book, self.results.rules)
        self._fill(_GIVEN, self.given)

    def _begin(self) -> None:
        self._register, current = self.results.choice.value, self.results.rules
        still_open = [
            proposal for proposal in self.results.register.proposals if not is_carried_out(proposal.book, current)
        ]
        if self.given:
            self.take_up(self.given)
        elif still_open:
            self._fill(_SAVED + still_open[-1].id, still_open[-1].book)
        else:
            self._fill(_CURRENT, current if self.results.register.writable else _example(current))

    def _follow(self, _: object) -> None:
        """Another register has its own proposals. Other rules in force take the same change, unless they have it."""
        if self.results.choice.value != self._register:
            self.given = None
            self._begin()
        elif (current := self.results.rules) != self._current:
            with suppress(InputError):
                if not is_carried_out(self.book, current):
                    return self._fill(self.choice.value, self.book)
            self._reset()

    def _chosen(self, _: object) -> None:
        if self._filling:
            return
        name, known = self.choice.value, reforms_of(self.results)
        if name == _GIVEN and self.given:
            self.take_up(self.given)
        elif name in known or name in book_names():
            self._fill(name, known.get(name) or load_rules(name))
        else:
            self._reset()

    def _reset(self) -> None:
        self._fill(_CURRENT, self.results.rules)

    def _saved(self, proposal: Proposal) -> None:
        if proposal.removed:
            self._reset()
        else:
            self._fill(_SAVED + proposal.id, proposal.book)

    def _offer(self, name: str) -> None:
        names: dict[str, Text] = {_CURRENT: say("The rules in force")}
        if self.given:
            names[_GIVEN] = self.given.label
        reforms = reforms_of(self.results)
        for key, book in reforms.items():
            names[key] = say("Saved: {name}", name=book.label) if key.startswith(_SAVED) else book.label
        others = {key: label for key, label in book_names().items() if key not in reforms}
        names |= {key: say("Other rules: {name}", name=label) for key, label in others.items()}
        self._filling = True
        offer(self.choice, names, name)
        self._filling = False

    def _fill(self, name: str, book: RuleBook) -> None:
        self._opened, self._current = book, self.results.rules
        change = self._change = Reform.last_step(self._current, book)
        self._offer(name)
        self._filling = True
        self.editor.show(change.base, change.changes.values)
        conversion = next(iter(change.changes.conversions), Conversion(date.min))
        self.effective.day = change.day
        self.converted.day = conversion.day if conversion.day not in (date.min, change.day) else None
        for key, control in self.conversion.items():
            control.value = getattr(conversion, key)
        self.converting.children[0].value = bool(change.changes.conversions)
        self.saving.take_up(
            next((proposal for proposal in self.results.register.proposals if _SAVED + proposal.id == name), None)
        )
        self._filling = False
        self._moved(None)

    def _moved(self, _: object) -> None:
        if not self._filling:
            self.summary.value = changes_in_words(lambda: self.book, self.results.rules)
            show(self.reset, self.summary.value)
            self.saving.refresh()
            self.value += 1


def _example(book: RuleBook) -> RuleBook:
    """A sample opens on a reform, and not on "nothing changes"."""
    for key in leading_keys(book):
        if type(book[key]) in (int, float):
            with suppress(InputError):
                return book.amend(None, **{key: float(f"{book[key] * _EXAMPLE_GROWS:.2g}")})
    return book
