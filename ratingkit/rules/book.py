"""A rule book, and the ways to reform it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from html import escape
from pathlib import Path

import pandas as pd

from ratingkit.days import Day, parse_day
from ratingkit.errors import InputError
from ratingkit.expressions.compiler import compile_adjustment
from ratingkit.rules import sections
from ratingkit.rules.differences import differences
from ratingkit.rules.rule import Rule
from ratingkit.rules.rule_set import Adjustment, Amendment, Conversion, RuleSet, UserFunction, in_succession
from ratingkit.storage import PathLike
from ratingkit.text.language import Message, Text, msg, say


@dataclass(frozen=True, repr=False, eq=False)
class RuleBook(RuleSet):
    """Rules as data. A book never changes: `amend`, `rewrite`, `convert` and `adjust` each give a new one.

    A reform's title stays with the rules that it was given to, so the new book has none.
    """

    def amend(self, /, effective: Day | None = None, **values: object) -> "RuleBook":
        """A new book with these values, from the day `effective` on, or else always.

        >>> from ratingkit import load_rules
        >>> load_rules("elo").amend(k=32, cap=400, effective="2027-01-01")["k"]
        32
        """
        day = None if effective is None else parse_day(effective)
        checked = {self.rule(key).key: self.rule(key).checked(value) for key, value in values.items()}
        if not checked:
            return self
        book = replace(self, amendments=(*self.amendments, Amendment(day, checked)), reform_title="")
        for key, value in checked.items():
            if day and self.rules[key].undated:
                problem = msg(
                    "{key} cannot change on a date. Amend it for the whole history.", key=self.rules[key].mention
                )
                raise InputError(problem)
            if value is not None and (cause := book.idle(key, day)):
                raise InputError(cause)
        return sections.checked(book)

    def rewrite(self, effective: Day | None = None, **written: Mapping[str, object]) -> "RuleBook":
        """A new formula book with these `values`, `tables`, and lines of a `game` or a `period`, by their names.

        Unlike `amend`, it can add them. A new line goes above the next one that is given, and None takes one out.

        >>> from ratingkit import load_rules
        >>> lines = {"bonus": "IF(played >= 5, 2, 0)", "new_rating": "rating + SUM(change) + bonus"}
        >>> load_rules("formula").rewrite("2027-01-01", period=lines)["bonus"]
        'IF(played >= 5, 2, 0)'
        """
        book, values = sections.with_entries(self, written)
        if effective:
            sections.refuse_reordering(self, book)
        editions = [
            values for day, values in book.timeline if effective is None or (day and day > parse_day(effective))
        ]
        editions += [book.values_on(parse_day(effective))] if effective else []
        changed = {key: value for key, value in values.items() if any(own[key] != value for own in editions)}
        return sections.checked(book.amend(effective, **changed))

    def with_rules_of(self, other: "RuleBook") -> "RuleBook":
        """The same book, which can also be amended in the lines, values and tables that another has added."""
        added = [self.rules.get(rule.key) or rule.model_copy(update={"value": None}) for rule in other.written]
        return sections.with_rules(self, added)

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
        return replace(self, conversions=(*self.conversions, Conversion(parse_day(day), **figures)), reform_title="")

    def adjust(
        self, name: str, function: UserFunction | str | None, every: str = "year", effective: Day | None = None
    ) -> "RuleBook":
        """A new book with a rule of your own, which adds to ratings at the end of every month or year.

        `function` is a formula on the columns of that period's table (list, player, rating, games, points, change)
        and on the players' own, or a function that gets the table and returns a change for each row.
        It takes over from a rule of the same name, from the day `effective` on, or else always.

        >>> from ratingkit import load_rules
        >>> print(load_rules("elo").adjust("Activity bonus", "IF(games >= 20, 5, 0)", every="year").label)
        Elo: Activity bonus
        """
        if every not in ("month", "year"):
            raise InputError(msg('A rule of your own runs every "month" or every "year".'))
        if not str(name).strip() or not (function is None or callable(function) or isinstance(function, str)):
            raise InputError(msg("A rule of your own needs a name, and a formula or a function of the period's table."))
        if isinstance(function, str):
            compile_adjustment(str(name), function, self.revision)
        added = Adjustment(str(name), every, None if effective is None else parse_day(effective), function)
        return replace(self, adjustments=in_succession([*self.adjustments, added]), reform_title="")

    def titled(self, title: Text, reason: Text = "") -> "RuleBook":
        """The same rules, under a reform's title and with the reason for it."""
        return replace(self, reform_title=title, reason=reason)

    def save(self, path: PathLike) -> Path:
        """Write the reform as a small TOML file, which `load_rules` reads back equal."""
        from ratingkit.rules.reading import save_rules  # reading makes books, so that module imports this one

        return save_rules(self, path)

    @property
    def unamended(self) -> "RuleBook":
        """The book that this reform stands on."""
        rules = {key: rule for key, rule in self.rules.items() if not rule.section or rule.value is not None}
        bare = replace(self, rules=rules, amendments=(), conversions=(), adjustments=(), fitted_until=None)
        return bare.titled("")

    def differences(self, old: "RuleBook | None" = None) -> pd.DataFrame:
        """Old rule beside new (key, rule, old, new, effective), against `old` or the unamended book."""
        return differences(old or self.unamended, self)

    def __repr__(self) -> str:
        return f"<RuleBook {self.label}>"

    def _repr_html_(self) -> str:
        rows = [
            (key, str(Message(rule.label)), str(rule.shown(self[key])), rule.clause) for key, rule in self.rules.items()
        ]
        table = pd.DataFrame(rows, columns=[say("Key"), say("Rule"), say("Value"), say("Clause")])
        return f'<div class="tex2jax_ignore"><b>{escape(str(self.label))}</b>{table.to_html(index=False)}</div>'
