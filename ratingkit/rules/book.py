"""A rule book, and the ways to reform it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from html import escape
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from ratingkit.days import Day, parse_day
from ratingkit.errors import InputError, suggestion
from ratingkit.rules.rule import Rows, Rule, shown
from ratingkit.storage import PathLike
from ratingkit.text.language import Message, Text, msg, say

Values = Mapping[str, Any]


class Amendment(NamedTuple):
    """Values that hold from a day on, or always. An edition is one too, on top of today's values."""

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
    """A user's own rule. One that was read from a file has no function."""

    name: str
    every: str
    effective: date | None = None
    function: Callable[[pd.DataFrame], Any] | None = None


@dataclass(frozen=True, repr=False)
class RuleBook:
    """Rules as data. A book never changes: `amend`, `convert` and `adjust` each give a new one."""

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
    reform_title: Text = ""
    reason: Text = ""

    def __getitem__(self, key: str) -> Any:
        """A rule's latest value."""
        return self.timeline[-1].values[self.rule(key).key]

    def rule(self, key: str) -> Rule:
        if key not in self.rules:
            hint = suggestion(key, self.rules)
            raise InputError(msg('{book} has no rule "{key}". {hint}', book=self.name, key=key, hint=hint))
        return self.rules[key]

    def amend(self, /, effective: Day | None = None, **values: Any) -> "RuleBook":
        """A new book with these values, from the day `effective` on, or else always.

        >>> from ratingkit import load_rules
        >>> load_rules("elo").amend(k=32, cap=400, effective="2027-01-01")["k"]
        32
        """
        day = None if effective is None else parse_day(effective)
        checked = {key: self.rule(key).checked(value) for key, value in values.items()}
        if not checked:
            return self
        book = replace(self, amendments=(*self.amendments, Amendment(day, checked)))
        for key, value in checked.items():
            if day and self.rules[key].undated:
                raise InputError(msg("{key} cannot change on a date. Amend it for the whole history.", key=key))
            if value is not None and (cause := book.idle(key, day)):
                raise InputError(cause)
        return book

    def convert(
        self, day: Day, *, shift: float = 0, factor: float = 1, below: float = 0, share: float = 0
    ) -> "RuleBook":
        """A new book that converts all ratings once, at the start of a day.

        Give a `shift`; a linear map (`factor` and `shift`); or a compression, in which a rating
        gains `share` of its distance from `below`.
        """
        given = {"shift": shift, "factor": factor, "below": below, "share": share}
        figures = {key: Rule(key=key, label=key, value=0).checked(value) for key, value in given.items()}
        if figures["factor"] <= 0 or not 0 <= figures["share"] <= 1:
            raise InputError(msg("A conversion needs a factor over 0, and a share from 0 to 1."))
        if figures["below"] and not figures["share"]:
            raise InputError(msg("A compression needs the share of the distance that a rating gains."))
        return replace(self, conversions=(*self.conversions, Conversion(parse_day(day), **figures)))

    def adjust(
        self,
        name: str,
        function: Callable[[pd.DataFrame], Any] | None,
        every: str = "year",
        effective: Day | None = None,
    ) -> "RuleBook":
        """A new book with a rule of your own, which adds to ratings at the end of every month or year.

        `function` gets that period's table (list, player, rating, games, points, change), and returns
        a change for each row. A rule of the same name is replaced.
        """
        if every not in ("month", "year"):
            raise InputError(msg('A rule of your own runs every "month" or every "year".'))
        if not str(name).strip() or not (function is None or callable(function)):
            raise InputError(msg("A rule of your own needs a name, and a function of the period's table."))
        added = Adjustment(str(name), every, None if effective is None else parse_day(effective), function)
        return replace(self, adjustments=(*(a for a in self.adjustments if a.name != added.name), added))

    def titled(self, title: Text, reason: Text = "") -> "RuleBook":
        """The same rules, under a reform's title and with the reason for it."""
        return replace(self, reform_title=title, reason=reason)

    def save(self, path: PathLike) -> Path:
        """Write the reform as a small TOML file, which `load_rules` reads."""
        from ratingkit.rules.stored import save_reform

        return save_reform(self, path)

    @property
    def unamended(self) -> "RuleBook":
        """The book that this reform stands on."""
        return replace(self, amendments=(), conversions=(), adjustments=(), reform_title="", reason="")

    @property
    def label(self) -> Text:
        """What a chart or a report calls this book: the reform's title, or what it changes."""
        if self.reform_title:
            return self.reform_title
        parts: list[Text] = []
        for day, values in self.amendments:
            changes = [Message("{k} = {v}", {"k": key, "v": shown(value)}) for key, value in values.items()]
            parts += [msg("{changes} from {day}", changes=changes, day=day)] if day else changes
        parts += [msg("conversion on {day}", day=conversion.day) for conversion in self.conversions]
        parts += [adjustment.name for adjustment in self.adjustments]
        return Message("{book}: {parts}", {"book": self.title, "parts": parts}) if parts else self.title

    @property
    def begins(self) -> date | None:
        """The day of the first edition, in a book that has editions."""
        return self.editions[0].effective if self.editions else None

    @property
    def assumptions(self) -> dict[str, Message]:
        """The readings in use where the regulation is silent, by their rule's key or a name of their own."""
        of_rules = {}
        for key, rule in self.rules.items():
            # Of a rule that is off by default, the assumption says how it works; of any other, why it has its value.
            off = rule.value in (None, 0, "none") and key not in ("start", "decay_from", "season_mean")
            if rule.assumption and (self[key] != rule.value if off else self[key] == rule.value or rule.clause):
                of_rules[key] = rule.assumption
        return {
            key: Message(text)
            for key, text in {**of_rules, **self.readings}.items()
            if key in self.readings or not self.idle(key)
        }

    @cached_property
    def timeline(self) -> tuple[Amendment, ...]:
        """All the values in force from each day on which any changes. The first have no day."""
        days = {change.effective for change in (*self.editions[1:], *self.amendments) if change.effective}
        first = Amendment(None, self.values_on(date.min))
        return (first, *(Amendment(day, self.values_on(day)) for day in sorted(days)))

    def values_on(self, day: date) -> Values:
        """Every rule's value on a day."""
        values = {key: rule.value for key, rule in self.rules.items()}
        begun = [edition for edition in self.editions if edition.effective and edition.effective <= day]
        for edition in begun[-1:] or self.editions[:1]:
            values.update(edition.values)
        for effective, amended in self.amendments:
            values.update(amended if effective is None or effective <= day else {})
        return values

    def idle(self, key: str, since: date | None = None) -> Message | None:
        """Why a rule can have no effect, if it can have none."""
        needs = self.rule(key).needs
        later = [values for day, values in self.timeline if since is None or (day and day > since)]
        editions = [*later, self.values_on(since)] if since else later
        if not needs or any(_meets(values[other], needs[other]) for values in editions for other in needs):
            return None
        other = next(iter(needs))
        return msg(
            "{key} has no effect while {other} is {value}. Change {other} as well, or instead.",
            key=key,
            other=other,
            value=shown(editions[-1][other]),
        )

    def table_of(self, curve: Any) -> Rows | None:
        """The rows (gap_from, percent) behind an expectation's value, if it is a table."""
        return self.tables.get(curve) if isinstance(curve, str) else curve if type(curve) is tuple else None

    def differences(self, old: "RuleBook | None" = None) -> pd.DataFrame:
        """Old rule beside new (key, rule, old, new, effective), against `old` or the unamended book."""
        from ratingkit.rules.differences import differences

        return differences(old or self.unamended, self)

    def __repr__(self) -> str:
        return f"<RuleBook {self.label}>"

    def _repr_html_(self) -> str:
        rows = [(key, str(Message(rule.label)), str(shown(self[key])), rule.clause) for key, rule in self.rules.items()]
        table = pd.DataFrame(rows, columns=[say("Key"), say("Rule"), say("Value"), say("Clause")])
        return f'<div class="tex2jax_ignore"><b>{escape(str(self.label))}</b>{table.to_html(index=False)}</div>'


def _meets(value: Any, wanted: tuple[str | bool, ...]) -> bool:
    """Whether a value is among those wanted, which may also be "none", "set" and "over 0"."""
    if value is None:
        return "none" in wanted
    return value in wanted or "set" in wanted or ("over 0" in wanted and value > 0)
