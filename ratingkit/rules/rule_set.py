"""What a rule book holds, and what can be read from it. `book.py` adds the ways to reform one."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from typing import NamedTuple, TypeVar

import pandas as pd

from ratingkit.errors import InputError, suggestion
from ratingkit.expressions.compiler import compile_program
from ratingkit.expressions.names import canonical
from ratingkit.expressions.program import Declaration, Program, Rows, Value
from ratingkit.revisions import REVISION
from ratingkit.rules.rule import Rule, format_value
from ratingkit.text.language import Message, Text, english, msg

T = TypeVar("T")
Values = Mapping[str, Value]
UserFunction = Callable[[pd.DataFrame], object]
ENDED = "0"
"""The formula that takes over from a monthly or yearly rule on the day that it ends."""


class Amendment(NamedTuple):
    """Values that apply from a day on, or always. An edition is also stored as one, on top of today's values."""

    effective: date | None
    values: Values


class Conversion(NamedTuple):
    """A one-off change of every rating R, to `factor` × R + `shift` + `share` × its shortfall from `below`."""

    day: date
    shift: float = 0
    factor: float = 1
    below: float = 0
    share: float = 0


class Adjustment(NamedTuple):
    """A user-defined monthly or yearly rule: a formula, or a Python function. A file stores a function as None."""

    name: str
    every: str
    effective: date | None = None
    function: UserFunction | str | None = None

    @property
    def formula(self) -> str:
        return self.function if isinstance(self.function, str) else ""


def in_succession(adjustments: Iterable[Adjustment]) -> tuple[Adjustment, ...]:
    """The adjustments that remain when each takes over from earlier ones of its name, from its day on.

    Those that never apply are dropped, and so is an `ENDED` marker with nothing before it.
    """
    remaining: list[Adjustment] = []
    for new in adjustments:
        day = new.effective or date.min
        remaining = [old for old in remaining if old.name != new.name or (old.effective or date.min) < day]
        if new.formula != ENDED or any(old.name == new.name for old in remaining):
            remaining.append(new)
    return tuple(remaining)


@dataclass(frozen=True, repr=False, eq=False)
class RuleSet:
    """The contents of a rule book and the read-only queries on them. `RuleBook` adds the ways to change one."""

    name: str
    system: str
    title: Text
    about: Text
    rules: Mapping[str, Rule]
    readings: Mapping[str, str] = field(default_factory=dict)
    tables: Mapping[str, Rows] = field(default_factory=dict)
    editions: tuple[Amendment, ...] = ()
    amendments: tuple[Amendment, ...] = ()
    conversions: tuple[Conversion, ...] = ()
    adjustments: tuple[Adjustment, ...] = ()
    national_ratings: bool = True
    """Whether a national rating that is printed beside a game comes before the international one."""
    reform_title: Text = ""
    reason: Text = ""
    fitted_until: date | None = None
    """The last day of the games on which a tuning chose the values. It moves no rating."""
    revision: int = REVISION
    """The revision of the arithmetic. Only a book that was stored by an earlier release has an earlier one."""
    restated: bool = False
    """Whether the rules are not just those of the shipped book of this name, so that a file must hold them."""
    taken_from: tuple[str, int] | None = None
    """If it began as a register's rules in force: that register's folder, and how many adoptions it had then."""

    def __eq__(self, other: object) -> bool:
        """Equal books have the same rules, lines in the same order and the same words, wherever they came from."""
        return isinstance(other, RuleSet) and self._contents == other._contents

    @cached_property
    def _contents(self) -> tuple[object, ...]:
        """What `==` compares. Rules go by section and name, since keys depend on the order of their creation."""
        places = {key: (rule.section, rule.name) for key, rule in self.rules.items()}
        rules = {places[key]: {**vars(rule), "key": rule.name} for key, rule in self.rules.items()}
        changes = [
            [(day, {places.get(key): value for key, value in values.items()}) for day, values in steps]
            for steps in (self.editions, self.amendments)
        ]
        return (
            (self.name, self.system, self.revision, self.fitted_until),
            (rules, [places[rule.key] for rule in self.formula_rules], self.readings, self.tables),
            (changes, self.conversions, self.adjustments),
            [english(text) for text in (self.title, self.about, self.reform_title, self.reason)],
        )

    def __getitem__(self, key: str) -> Value:
        """A rule's latest value."""
        return self.timeline[-1].values[self.rule(key).key]

    def rule(self, key: str) -> Rule:
        """The rule with this key, or with this name in a formula book. Raises an error if there is none."""
        if key in self.rules and not self.rules[key].yields:
            return self.rules[key]
        for rule in self.formula_rules:
            if canonical(rule.name) == canonical(key):
                return rule
        if key in self.rules:
            return self.rules[key]
        hint = suggestion(key, self.rules)
        raise InputError(msg('The rules “{book}” have no rule "{key}". {hint}', book=self.name, key=key, hint=hint))

    def has(self, key: str) -> bool:
        """Whether the system has this rule. A formula book's own entry of the same name does not count."""
        return key in self.rules and not self.rule(key).section

    @cached_property
    def formula_rules(self) -> tuple[Rule, ...]:
        """The values, tables and lines of a formula book. One that an edition lacks has the value None there."""
        return tuple(rule for rule in self.rules.values() if rule.section)

    def program(self, values: Values) -> Program:
        """Compile the formula lines of the edition that has these values."""
        sources = (_source(rule, values[rule.key]) for rule in self.formula_rules if values[rule.key] is not None)
        return compile_program(tuple(sources), self.revision)

    @property
    def has_formulas(self) -> bool:
        return bool(self.formula_rules) or any(rule.formula for rule in self.adjustments)

    @property
    def has_dated_start(self) -> bool:
        """Whether a newcomer's starting rating, deviation or volatility changes on some day."""
        return (
            len({(values.get("start"), values.get("rd"), values.get("volatility")) for _, values in self.timeline}) > 1
        )

    @property
    def depends_on_revision(self) -> bool:
        """Whether it has anything that the revisions compute differently."""
        return self.has_formulas or self.has_dated_start

    def adjustment_on(self, name: str, day: date) -> Adjustment | None:
        """The version of a monthly or yearly rule that holds on a day, which may be the one that ends it."""
        versions = [rule for rule in self.adjustments if rule.name == name and (rule.effective or date.min) <= day]
        return versions[-1] if versions else None

    @property
    def latest_adjustments(self) -> dict[str, Adjustment]:
        """The last version of each monthly or yearly rule that has not ended, by its name."""
        latest = {rule.name: rule for rule in self.adjustments}
        return {name: rule for name, rule in latest.items() if rule.formula != ENDED}

    @property
    def changes(self) -> tuple[Amendment, ...]:
        """The net effect of the amendments, day by day, without the values that later ones replace."""
        days: dict[date, dict[str, Value]] = {}
        for effective, values in self.amendments:
            start = effective or date.min
            for day, earlier in days.items():
                days[day] = {key: value for key, value in earlier.items() if day < start or key not in values}
            days.setdefault(start, {}).update(values)
        return tuple(Amendment(None if day == date.min else day, days[day]) for day in sorted(days) if days[day])

    @property
    def label(self) -> Text:
        """What a chart or a report calls this book: the reform's title, or what it changes."""
        if self.reform_title:
            return self.reform_title
        parts: list[Text] = []
        for day, values in self.changes:
            keys = [*filter(self.has, values), *(rule.key for rule in self.formula_rules if rule.key in values)]
            changes = [self.rules[key].setting(values[key]) for key in keys]
            parts += [msg("{changes} from {day}", changes=changes, day=day)] if day else changes
        parts += [msg("conversion on {day}", day=conversion.day) for conversion in self.conversions]
        for rule in self.adjustments:
            name = msg("“{name}” is removed", name=rule.name) if rule.formula == ENDED else rule.name
            parts.append(msg("{changes} from {day}", changes=name, day=rule.effective) if rule.effective else name)
        return Message("{book}: {parts}", {"book": self.title, "parts": parts}) if parts else self.title

    @property
    def begins(self) -> date | None:
        """The day of the first edition, in a book that has editions."""
        return self.editions[0].effective if self.editions else None

    @property
    def assumptions(self) -> dict[str, Message]:
        """The interpretations in use where the regulation is silent, by their rule's key or their own name."""
        of_rules = {}
        for key, rule in self.rules.items():
            # Of a rule that is off by default, the assumption says how it works; of any other, why it has its value.
            is_off = rule.value in (None, 0, "none") and not (rule.sets_value or rule.section)
            if rule.assumption and (self[key] != rule.value if is_off else self[key] == rule.value or rule.clause):
                of_rules[key] = rule.assumption
        return {
            key: Message(text)
            for key, text in {**of_rules, **self.readings}.items()
            if key in self.readings or not self.no_effect_reason(key)
        }

    @cached_property
    def timeline(self) -> tuple[Amendment, ...]:
        """All the values in force, from each day on which any changes. The first entry has no day."""
        days = {change.effective for change in (*self.editions[1:], *self.amendments) if change.effective}
        first = Amendment(None, self.values_on(date.min))
        return (first, *(Amendment(day, self.values_on(day)) for day in sorted(days)))

    def values_on(self, day: date) -> Values:
        """Every rule's value on a day."""
        values = {key: rule.value for key, rule in self.rules.items()}
        started = [edition for edition in self.editions if edition.effective and edition.effective <= day]
        for edition in started[-1:] or self.editions[:1]:
            values.update(edition.values)
        for effective, amended in self.amendments:
            values.update(amended if effective is None or effective <= day else {})
        return values

    def no_effect_reason(self, key: str, since: date | None = None) -> Message | None:
        """The reason why a rule has no effect from the day `since` on (or ever), or None if it can have one."""
        needs = self.rule(key).needs
        later = [values for day, values in self.timeline if since is None or (day and day > since)]
        editions = [*later, self.values_on(since)] if since else later
        if self.rule(key).section and all(values[self.rule(key).key] is None for values in editions):
            return msg("{key} is not in these rules.", key=self.rule(key).mention)
        if not needs or any(_satisfies(values[other], needs[other]) for values in editions for other in needs):
            return None
        other = next(iter(needs))
        return msg(
            "{key} has no effect while {other} is {value}. Change {other} too.",
            key=self.rule(key).mention,
            other=self.rules[other].mention,
            value=format_value(editions[-1][other]),
        )

    def table_of(self, curve: Value) -> Rows | None:
        """The rows (gap_from, percent) behind an expectation's value, if it is a table."""
        return self.tables.get(curve) if isinstance(curve, str) else curve if type(curve) is tuple else None


def _source(rule: Rule, value: Value) -> Declaration:
    """A formula book's rule in the form that the formula compiler takes."""
    if rule.section != "tables":
        return Declaration(rule.key, rule.name, rule.section, value if rule.kind == "line" else "")
    lookup = "percent" if isinstance(value, str) else "row" if isinstance(value[0][0], str) else "band"
    return Declaration(rule.key, rule.name, rule.section, lookup)


def _satisfies(value: Value, wanted: tuple[str | bool, ...]) -> bool:
    """Whether a value is among those wanted, which may also be "none", "set" and "over 0"."""
    if value is None:
        return "none" in wanted
    return value in wanted or "set" in wanted or ("over 0" in wanted and value > 0)


def without(parts: Sequence[T], others: Sequence[T]) -> tuple[T, ...]:
    """`parts` without the first occurrence of each of `others`."""
    remaining = list(parts)
    for part in others:
        if part in remaining:
            remaining.remove(part)
    return tuple(remaining)
