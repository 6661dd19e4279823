"""A proposal taken apart into what a page has controls for, so that it can be edited and given another day."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import date
from typing import NamedTuple

from ratingkit.rules import Conversion, RuleBook
from ratingkit.rules.rule_set import Adjustment, Values, adjustment_changes, in_succession


class Change(NamedTuple):
    """The latest step of a proposal, which begins on `day`. `base` is the rules in force, with any earlier steps."""

    base: RuleBook
    day: date | None
    values: Values
    own_rules: tuple[Adjustment, ...]
    conversion: Conversion | None

    @classmethod
    def of(cls, proposed: RuleBook, current: RuleBook) -> "Change":
        if proposed.unamended != current.unamended:
            current = proposed.unamended
        amendments, conversions = list(proposed.amendments), list(proposed.conversions)
        conversion = conversions.pop() if conversions and conversions[-1] not in current.conversions else None
        added = adjustment_changes(current, proposed)

        def ends_with_new() -> bool:
            return any(amendments.count(last) > current.amendments.count(last) for last in amendments[-1:])

        if ends_with_new():
            day = amendments[-1].effective
        else:
            day = added[-1].effective if added else conversion.day if conversion else None
        values: Values = {}
        while ends_with_new() and amendments[-1].effective == day:
            values = {**amendments.pop().values, **values}
        own_rules = [rule for rule in added if rule.effective == day]
        earlier_rules = [*current.adjustments, *(rule for rule in added if rule not in own_rules)]
        base = replace(
            proposed.titled(""),
            amendments=tuple(amendments),
            conversions=tuple(conversions),
            adjustments=in_succession(earlier_rules),
        )
        return cls(base, day, values, tuple(own_rules), conversion)

    @property
    def is_empty(self) -> bool:
        return not (self.values or self.own_rules or self.conversion)

    def moved_to(self, day: date | None) -> "Change":
        """The same change from another day. A conversion that was part of its start goes with it."""
        if day and self.conversion and self.conversion.day == self.day:
            return self._replace(day=day, conversion=self.conversion._replace(day=day))
        return self._replace(day=day)

    @property
    def book(self) -> RuleBook:
        book = self.base.amend(self.day, **self.values)
        for rule in self.own_rules:
            book = book.adjust(rule.name, rule.function, rule.every, self.day)
        return book.convert(**self.conversion._asdict()) if self.conversion else book


def same_rules(one: RuleBook, other: RuleBook) -> bool:
    """Whether two books rate alike, whatever they are called and however they were come by."""
    alike = one.unamended == other.unamended and one.differences(other).empty
    return alike and set(one.adjustments) == set(other.adjustments)


def distinct(books: Iterable[RuleBook]) -> list[RuleBook]:
    """Each set of rules once, where it first comes."""
    found: list[RuleBook] = []
    for book in books:
        if not any(same_rules(book, other) for other in found):
            found.append(book)
    return found


def is_carried_out(proposed: RuleBook, current: RuleBook) -> bool:
    """Whether the rules in force have come to all that a proposal asks, if only from a later day."""

    def outcome(book: RuleBook) -> tuple[object, ...]:
        own_rules = {rule._replace(effective=None) for rule in book.latest_adjustments.values()}
        return book.unamended, book.timeline[-1].values, own_rules, {own[1:] for own in book.conversions}

    return outcome(proposed) == outcome(current)
