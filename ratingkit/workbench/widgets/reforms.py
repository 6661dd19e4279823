"""A change to the rules in force, with a control for every part of it."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import date
from functools import cached_property

from ratingkit.errors import InputError
from ratingkit.register.register import Register
from ratingkit.register.rules import Proposal
from ratingkit.rules import REFORMS, Conversion, RuleBook, load_rules, read_rules
from ratingkit.rules.reform import Changes, Reform, is_carried_out, rebased, same_rules
from ratingkit.rules.rule_set import Amendment
from ratingkit.text.language import Text, msg, say
from ratingkit.workbench.widgets.adopting import changes_in_words
from ratingkit.workbench.widgets.club import ClubPanel
from ratingkit.workbench.widgets.controls import choice, day, fold, number
from ratingkit.workbench.widgets.elements import Content, flatten
from ratingkit.workbench.widgets.layout import button, hint
from ratingkit.workbench.widgets.proposing import SaveProposal
from ratingkit.workbench.widgets.rules import RuleEditor, book_names, leading_keys
from ratingkit.workbench.widgets.state import State

_CURRENT, _GIVEN, _EXAMPLE, _SAVED = "current", "given", "example", "saved:"
_EXAMPLE_GROWS = 1.6


def reforms_of(register: Register) -> dict[str, RuleBook]:
    """Return the club's proposals, and the ready reforms of its book, each as a change to the rules in force."""
    current = register.rules
    ready = {name: load_rules(name) for name in REFORMS}
    saved = {_SAVED + proposal.id: proposal.book for proposal in register.proposals}
    return saved | {name: rebased(book, current) for name, book in ready.items() if book.unamended == current.unamended}


def send_reform(draft: State, toml: str) -> None:
    """Make the editor that keeps this draft open on a reform. What was typed over its other starts is kept."""
    draft.under("reform").under(_GIVEN).clear()
    draft.under("reform").set("sent", toml)
    draft.under("reform").set("start", _GIVEN)


class ReformEditor:
    """The controls of a reform. It opens on one that is `given` or was sent, or else on the latest open proposal."""

    def __init__(self, panel: ClubPanel, given: RuleBook | None = None) -> None:
        self.panel = panel
        self.state = panel.draft.under("reform")
        self.current = panel.rules
        if sent := self.state.get("sent", ""):
            given = panel.cached(sent, lambda: read_rules(sent.encode(), say("The reform")))
        key = "starts", panel.register, panel.register.store.state(), self.current, given
        starts, names = panel.cached(key, lambda: self._starts(given))
        self.start = choice(self.state, "start", say("Start from"), names, self._usual_start(starts))
        self.opened = starts.get(self.start.value) or load_rules(self.start.value)
        self.typed = self.state.under(self.start.value)
        self.begun = Reform.last_step(self.current, self.opened)
        self.editor = RuleEditor(panel, self.typed.under("rules"), self.begun.base, self.begun.changes.values)
        self.effective = day(self.typed, "day", say("In force from"), self.begun.day, say("the first game"))
        conversion = next(iter(self.begun.changes.conversions), Conversion(date.min))
        conversion_day = conversion.day if conversion.day not in (date.min, self.begun.day) else None
        self.converted = day(
            self.typed,
            "converted",
            say("Date of the conversion"),
            conversion_day,
            say("the date when the reform begins"),
        )
        labels = {
            "shift": say("Add to every rating"),
            "factor": say("Multiply every rating by"),
            "below": say("Raise the ratings below"),
            "share": say("by this share of the distance to it"),
        }
        self.conversion = {
            key: number(self.typed, key, label, getattr(conversion, key)) for key, label in labels.items()
        }

    def __iter__(self) -> Iterator[Content]:
        yield self.start, hint(self.baseline_note), self.editor, self.effective
        is_converting = bool(self.begun.changes.conversions) or any(key in self.typed for key in self.conversion)
        boxes: Content = self.conversion.values(), self.converted
        yield fold(self.panel.screen, say("Convert all ratings once"), lambda: boxes, opened=is_converting)
        yield self.panel.part("reform summary", self._summary)

    @property
    def book(self) -> RuleBook:
        """The rules as proposed, on top of whatever another page has adopted since this one was drawn."""
        in_force = self.panel.rules
        return self._typed_book if in_force == self.current else rebased(self._typed_book, in_force, self.current)

    @property
    def baseline(self) -> RuleBook:
        """The rules to compare with: those in force, or the edition before a reform that they already contain."""
        base, changes, begins = self.begun
        is_of_another_edition = base.system == self.current.system and base.unamended != self.current.unamended
        if is_of_another_edition and begins and changes.values.items() <= self.current.values_on(begins).items():
            return base
        return self.panel.rules

    @property
    def baseline_note(self) -> Text:
        """The sentence that says so, if the `baseline` is not the rules in force."""
        note = msg(
            "The current rules already contain this reform, so it is compared with the rules before it: {rules}.",
            rules=self.baseline.label,
        )
        return "" if self.baseline == self.panel.rules else note

    @property
    def saving(self) -> SaveProposal:
        """The form that saves this reform as a proposal."""
        proposals = self.panel.register.proposals
        opened = next((proposal for proposal in proposals if _SAVED + proposal.id == self.start.value), None)
        return SaveProposal(self.panel, self.typed.under("saving"), lambda: self.book, opened, self._open_saved)

    def reset(self) -> None:
        """Go back to the rules in force."""
        self.typed.clear()
        self.state.under(_CURRENT).clear()
        self.state.set("start", _CURRENT)

    @cached_property
    def _typed_book(self) -> RuleBook:
        """The rules as the controls have them. They keep the title that they were opened with until they differ."""
        begins = self.effective.value
        figures = {key: control.value for key, control in self.conversion.items()}
        conversions: tuple[Conversion, ...] = ()
        if (figures["shift"], figures["factor"], figures["share"]) != (0, 1, 0):
            if not (converted := self.converted.value or begins):
                raise InputError(msg("A conversion needs a date. Fill in “In force from”."))
            conversions = (Conversion(converted, **figures),)
        values, base = self.editor.values(begins), self.begun.base
        if begins and not (values or conversions or self.begun.changes):
            # The controls show the latest values, so a day alone asks for those from that day.
            values = {key: base[key] for day, later in base.changes if day and day > begins for key in later}
        if values != self.begun.changes.values:  # they are no longer those that some games picked
            base = replace(base, fitted_until=None)
        changes = Changes((Amendment(begins, values),), conversions, self.begun.changes.adjustments)
        book = Reform(base, changes, begins).book
        if conversions and is_carried_out(book, self.current):  # it was adopted elsewhere, and must not convert twice
            return self.current
        return self.opened if same_rules(book, self.opened) else book

    def _summary(self) -> Iterator[Content]:
        yield map(hint, self.editor.idle(self.effective.value).values())
        if changes := list(flatten(changes_in_words(self.book, self.baseline))):
            yield changes, button(say("Back to the current rules"), self.reset, "link")

    def _starts(self, given: RuleBook | None) -> tuple[dict[str, RuleBook], dict[str, Text]]:
        """Return the reforms to start from, and the names of those and of the other books."""
        starts = {_CURRENT: self.current}
        names: dict[str, Text] = {_CURRENT: say("Current rules")}
        if given:
            starts[_GIVEN] = rebased(given, self.current)
            names[_GIVEN] = starts[_GIVEN].label
        elif not self.panel.register.writable:
            starts[_EXAMPLE] = _example(self.current)
            names[_EXAMPLE] = say("An example")
        for key, book in reforms_of(self.panel.register).items():
            starts[key] = book
            names[key] = say("Saved: {name}", name=book.label) if key.startswith(_SAVED) else book.label
        others = {key: say("Other rules: {name}", name=name) for key, name in book_names().items() if key not in starts}
        return starts, names | others

    def _usual_start(self, starts: dict[str, RuleBook]) -> str:
        """Return the start to show until one is chosen: one that has typed work, or else the most telling."""
        typed = [key for key in starts if self.state.under(key)]
        offered = [key for key in (_GIVEN, _EXAMPLE) if key in starts]
        still_open = [key for key in starts if key.startswith(_SAVED) and not is_carried_out(starts[key], self.current)]
        return [*typed, *offered, *reversed(still_open), _CURRENT][0]

    def _open_saved(self, proposal: Proposal) -> None:
        self.typed.clear()
        self.state.under(_SAVED + proposal.id).clear()
        self.state.set("start", _SAVED + proposal.id)


def _example(book: RuleBook) -> RuleBook:
    """Return a reform for a sample to open on, so that it has something to show."""
    for key in (*leading_keys(book), *filter(book.has, book.rules)):
        if type(book[key]) in (int, float) and book[key]:
            with suppress(InputError):
                return book.amend(None, **{key: float(f"{book[key] * _EXAMPLE_GROWS:.2g}")})
    return book
