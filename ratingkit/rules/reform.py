"""A reform as a value: the rules that it starts from, what it changes, and the day on which it begins.

A `RuleBook` holds every change that was ever made to it. This module works out which of them a reform adds.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date
from typing import NamedTuple

from ratingkit.rules.book import RuleBook
from ratingkit.rules.differences import difference_rows
from ratingkit.rules.rule_set import ENDED, Adjustment, Amendment, Conversion, Values, in_succession, without


@dataclass(frozen=True)
class Changes:
    """Amendments, conversions, and monthly or yearly rules, each in the order in which they were made.

    They add and subtract as multisets do, since the same amendment may be made twice.
    """

    amendments: tuple[Amendment, ...] = ()
    conversions: tuple[Conversion, ...] = ()
    adjustments: tuple[Adjustment, ...] = ()

    @classmethod
    def of(cls, book: RuleBook) -> "Changes":
        """All the changes that a book holds."""
        return cls(book.amendments, book.conversions, book.adjustments)

    def __add__(self, other: "Changes") -> "Changes":
        return Changes(
            self.amendments + other.amendments,
            self.conversions + other.conversions,
            in_succession(self.adjustments + other.adjustments),
        )

    def __sub__(self, other: "Changes") -> "Changes":
        return Changes(
            without(self.amendments, other.amendments),
            without(self.conversions, other.conversions),
            without(self.adjustments, other.adjustments),
        )

    def __bool__(self) -> bool:
        return bool(self.amendments or self.conversions or self.adjustments)

    @property
    def values(self) -> Values:
        """The last value that the amendments give each rule."""
        return {key: value for amendment in self.amendments for key, value in amendment.values.items()}

    @property
    def last_day(self) -> date | None:
        """The day of the last amendment; failing that, of the last monthly or yearly rule, or the last conversion."""
        if dated := self.amendments or self.adjustments:
            return dated[-1].effective
        return self.conversions[-1].day if self.conversions else None

    @property
    def undated(self) -> "Changes":
        """The same changes without their days, for comparison."""
        return Changes(
            tuple(amendment._replace(effective=None) for amendment in self.amendments),
            tuple(conversion._replace(day=date.min) for conversion in self.conversions),
            tuple(rule._replace(effective=None) for rule in self.adjustments),
        )

    def replace_in(self, book: RuleBook) -> RuleBook:
        """The book with these changes in place of those that it holds."""
        return replace(book, amendments=self.amendments, conversions=self.conversions, adjustments=self.adjustments)


class Reform(NamedTuple):
    """A set of changes to the book `base`, which apply from `day`, or else always. A conversion has its own day."""

    base: RuleBook
    changes: Changes
    day: date | None

    @classmethod
    def between(cls, current: RuleBook, proposed: RuleBook) -> "Reform":
        """The reform that turns the current book into the proposed one. It ends any adjustment that is dropped.

        All its changes begin on one day: that of the last.
        """
        names = {rule.name for rule in proposed.adjustments}
        dropped = [rule for name, rule in current.latest_adjustments.items() if name not in names]
        ends = tuple(rule._replace(function=ENDED, effective=None) for rule in dropped)
        added = Changes.of(proposed) - Changes.of(current)
        changes = replace(added, adjustments=added.adjustments + ends)
        return cls(current.with_rules_of(proposed), changes, changes.last_day)

    @classmethod
    def last_step(cls, current: RuleBook, proposed: RuleBook) -> "Reform":
        """The changes of a proposal's last day, and its last new conversion of any day. The base holds the rest.

        A proposal for another book altogether is taken as a change to that book.
        """
        if proposed.unamended != current.unamended:
            current = proposed.unamended
        _, changes, day = cls.between(current, proposed)
        earlier = list(proposed.amendments)
        new = list(changes.amendments)
        while new and new[-1] == earlier[-1] and new[-1].effective == day:
            new.pop()
            earlier.pop()
        step = Changes(
            proposed.amendments[len(earlier) :],
            changes.conversions[-1:],
            tuple(rule for rule in changes.adjustments if rule.effective == day),
        )
        rest = Changes(
            tuple(earlier),
            without(proposed.conversions, step.conversions),
            in_succession(current.adjustments + without(changes.adjustments, step.adjustments)),
        )
        return cls(rest.replace_in(proposed.titled("")), step, day if step else None)

    def moved_to(self, day: date | None) -> "Reform":
        """The same reform from another day. A conversion on its first day moves with it."""
        conversions = tuple(
            conversion._replace(day=day) if day and conversion.day == self.day else conversion
            for conversion in self.changes.conversions
        )
        return Reform(self.base, replace(self.changes, conversions=conversions), day)

    @property
    def book(self) -> RuleBook:
        """The rules once the reform is made."""
        book = self.base.amend(self.day, **self.changes.values)
        for rule in self.changes.adjustments:
            book = book.adjust(rule.name, rule.function, rule.every, self.day)
        for conversion in self.changes.conversions:
            book = book.convert(**conversion._asdict())
        return book


def rebased(proposed: RuleBook, in_force: RuleBook, base: RuleBook | None = None) -> RuleBook:
    """Apply the changes that `proposed` makes to `base` to the rules in force. An unrelated book is returned as it is.

    The default `base` is the unamended book, as it is for a shipped reform or a file. With a `base` of its own, a
    proposal that has been adopted since adds nothing more, even if it was adopted from another day.
    """
    has_base = base is not None
    base = base or proposed.unamended
    if not proposed.unamended == base.unamended == in_force.unamended:
        return proposed
    old, current = Changes.of(base), Changes.of(in_force)
    added, dropped = Changes.of(proposed) - old, old - Changes.of(proposed)
    # A reform that was written on the plain book lacks what is in force, and does not mean to take it back.
    retained = current if added and dropped.amendments else current - dropped
    adopted = current - old
    not_yet_adopted = Changes() if has_base and not added.undated - adopted.undated else added - adopted
    return replace(
        (retained + not_yet_adopted).replace_in(proposed.with_rules_of(in_force)), taken_from=in_force.taken_from
    )


def without_repeats(new: RuleBook, in_force: RuleBook) -> RuleBook:
    """The book without any changes that merely repeat the latest ones of the rules in force."""
    if new.unamended != in_force.unamended:
        return new
    added = Changes.of(new) - Changes.of(in_force)
    repeats = [conversion for conversion in added.conversions if conversion in in_force.conversions]
    conversions = without(new.conversions[::-1], repeats)[::-1]
    tail = in_force.amendments[len(in_force.amendments) - len(added.amendments) :]
    is_repeat = new.amendments == in_force.amendments + tail
    return replace(new, conversions=conversions, amendments=in_force.amendments if is_repeat else new.amendments)


def builds_on(new: RuleBook, old: RuleBook) -> bool:
    """Whether `new` has the same base as `old` and all of its changes, and perhaps more."""
    return old.unamended == new.unamended and not Changes.of(old) - Changes.of(new)


def undoes(new: RuleBook, seen: RuleBook, now: RuleBook) -> bool:
    """Whether `new` drops or overrides anything that was adopted between the rules its author had `seen` and `now`."""
    adopted = set(now.differences(seen)["rule"])
    return not builds_on(new, now) or not adopted.isdisjoint(new.differences(now)["rule"])


def same_rules(one: RuleBook, other: RuleBook) -> bool:
    """Whether two books rate alike, whatever their titles and however they were made."""
    alike = one.unamended == other.unamended and not difference_rows(other, one)
    return alike and set(one.adjustments) == set(other.adjustments)


def distinct(books: Iterable[RuleBook]) -> list[RuleBook]:
    """The books without those that rate like an earlier one."""
    unique: list[RuleBook] = []
    for book in books:
        if not any(same_rules(book, other) for other in unique):
            unique.append(book)
    return unique


def is_carried_out(proposed: RuleBook, current: RuleBook) -> bool:
    """Whether the rules in force already include all that a proposal asks, even if from a later day."""

    def outcome(book: RuleBook) -> tuple[object, ...]:
        adjustments = {rule._replace(effective=None) for rule in book.latest_adjustments.values()}
        conversions = {conversion._replace(day=date.min) for conversion in book.conversions}
        return book.unamended, book.timeline[-1].values, adjustments, conversions

    return outcome(proposed) == outcome(current)
