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
    """A rating system's rules as data, from `load_rules`. `book[key]` is a rule's latest value.

    A book is immutable: `amend`, `rewrite`, `convert` and `adjust` each return a new one. A reform's title describes
    only the rules that it was given to, so the new book has none.

    Attributes:
        name: The name of the shipped book that it is based on, such as "elo".
        title: That book's title.
        label: What a chart or a report calls it: the reform's title, or what it changes.
        rules: The description of each rule, by key.
        assumptions: The interpretations in use where the regulation is silent.
        unamended: The same book without its reforms.

    >>> from ratingkit import load_rules
    >>> book = load_rules("elo")
    >>> book.amend(k=32)["k"], book["k"]
    (32, 20)
    """

    def amend(self, /, effective: Day | None = None, **values: object) -> "RuleBook":
        """Change the values of rules.

        Args:
            effective: The day from which the values apply. By default they apply to the whole history.
            **values: The new value of each rule, by its key.

        Returns:
            A new book with these values.

        >>> from ratingkit import load_rules
        >>> load_rules("elo").amend(k=32, cap=400, effective="2027-01-01")["k"]
        32
        """
        day = None if effective is None else parse_day(effective)
        validated = {self.rule(key).key: self.rule(key).validate_value(value) for key, value in values.items()}
        if not validated:
            return self
        book = replace(self, amendments=(*self.amendments, Amendment(day, validated)), reform_title="")
        for key, value in validated.items():
            if day and self.rules[key].undated:
                problem = msg(
                    "{key} cannot change on a date. Leave the date empty, so that it applies from the first game.",
                    key=self.rules[key].mention,
                )
                raise InputError(problem)
            if value is not None and (cause := book.no_effect_reason(key, day)):
                raise InputError(cause)
        return sections.validate_lines(book)

    def rewrite(self, effective: Day | None = None, **written: Mapping[str, object]) -> "RuleBook":
        """Add, change or remove the values, tables and lines of a formula book. `amend` cannot add any.

        Args:
            effective: The day from which the changes apply. By default they apply to the whole history.
            **written: The sections `values`, `tables`, `game` and `period`, each a mapping from names to entries.
                A new line goes above the next one that is given, and None removes an entry.

        Returns:
            A new book with these entries.

        >>> from ratingkit import load_rules
        >>> lines = {"bonus": "IF(played >= 5, 2, 0)", "new_rating": "rating + SUM(change) + bonus"}
        >>> load_rules("formula").rewrite("2027-01-01", period=lines)["bonus"]
        'IF(played >= 5, 2, 0)'
        """
        book, values = sections.with_entries(self, written)
        if effective:
            sections.refuse_reordering(self, book)
        editions = [
            edition for day, edition in book.timeline if effective is None or (day and day > parse_day(effective))
        ]
        editions += [book.values_on(parse_day(effective))] if effective else []
        changed = {key: value for key, value in values.items() if any(edition[key] != value for edition in editions)}
        return sections.validate_lines(book.amend(effective, **changed))

    def with_rules_of(self, other: "RuleBook") -> "RuleBook":
        """This book, plus the lines, values and tables that another has added. They are unset, but can be amended."""
        added = [self.rules.get(rule.key) or rule.model_copy(update={"value": None}) for rule in other.formula_rules]
        return sections.with_rules(self, added)

    def convert(
        self, day: Day, *, shift: float = 0, factor: float = 1, below: float = 0, share: float = 0
    ) -> "RuleBook":
        """Convert all ratings once, at the start of a day.

        Give a `shift`, a linear map (`factor` and `shift`), or a compression (`below` and `share`).

        Args:
            day: The day of the conversion.
            shift: The points added to every rating.
            factor: The multiplier of every rating, over 0.
            below: The rating under which a compression applies.
            share: The part of its distance from `below` that such a rating gains, from 0 to 1.

        Returns:
            A new book with the conversion.

        >>> from ratingkit import load_rules, read_history, replay
        >>> games = read_history("date,white,black,result\\n2026-03-14,Orlova,Sokol,1-0")  # Elo gives 1510 and 1490
        >>> book = load_rules("elo").convert("2026-04-01", below=1500, share=0.4)
        >>> replay(games, book, on="2026-04-01").ratings["rating"].tolist()
        [1510.0, 1494.0]
        """
        arguments = {"shift": shift, "factor": factor, "below": below, "share": share}
        numbers = {key: Rule(key=key, label=key, value=0).validate_value(value) for key, value in arguments.items()}
        if numbers["factor"] <= 0 or not 0 <= numbers["share"] <= 1:
            raise InputError(msg("In a conversion, the multiplier has to be over 0, and the share from 0 to 1."))
        if numbers["below"] and not numbers["share"]:
            raise InputError(msg("To raise the low ratings, also give the share of the distance that they gain."))
        return replace(self, conversions=(*self.conversions, Conversion(parse_day(day), **numbers)), reform_title="")

    def adjust(
        self, name: str, function: UserFunction | str | None, every: str = "year", effective: Day | None = None
    ) -> "RuleBook":
        """Add a rule of your own, which adds to ratings at the end of every month or year.

        Args:
            name: The rule's name in the ledger. It takes over from any earlier rule of the same name.
            function: A formula on the columns of the period's table (list, player, rating, games, points, change)
                and of the players table, or a function that takes the period's table and returns each row's change.
                None stands for a function that a file could not store.
            every: "month" or "year".
            effective: The day from which the rule applies. By default it applies to the whole history.

        Returns:
            A new book with the rule.

        >>> from ratingkit import load_rules, read_history, replay
        >>> games = read_history("date,white,black,result\\n2026-03-14,Orlova,Sokol,1-0")  # Elo gives 1510 and 1490
        >>> book = load_rules("elo").adjust("Activity bonus", "IF(games >= 1, 5, 0)", every="year")
        >>> print(book.label)
        Elo: Activity bonus
        >>> replay(games, book, on="2026-12-31").ratings["rating"].tolist()
        [1515.0, 1495.0]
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
        """Give a reform a title and a reason. Call it last, since any further change clears the title.

        Args:
            title: What charts and reports call the reform.
            reason: Why it is proposed.

        Returns:
            A new book with the same rules.

        >>> from ratingkit import load_rules
        >>> print(load_rules("elo").amend(k=32).titled("Faster ratings", "Juniors improve quickly.").label)
        Faster ratings
        """
        return replace(self, reform_title=title, reason=reason)

    def save(self, path: PathLike) -> Path:
        """Write the reform as a small TOML file, which `load_rules` reads back as an equal book.

        Of a rule that is a Python function, the file keeps only the name and timing. Give it again with `adjust`.

        Args:
            path: The file to write. Its name must end in `.toml`.

        Returns:
            The path of the file.

        >>> from ratingkit import load_rules
        >>> from tempfile import TemporaryDirectory
        >>> book = load_rules("elo").amend(k=32)
        >>> with TemporaryDirectory() as folder:
        ...     load_rules(book.save(f"{folder}/faster.toml")) == book
        True
        """
        from ratingkit.rules.reading import save_rules  # reading makes books, so that module imports this one

        return save_rules(self, path)

    @property
    def unamended(self) -> "RuleBook":
        """The book that this reform is based on, without its amendments, conversions and adjustments."""
        rules = {key: rule for key, rule in self.rules.items() if not rule.section or rule.value is not None}
        bare = replace(self, rules=rules, amendments=(), conversions=(), adjustments=(), fitted_until=None)
        return bare.titled("")

    def differences(self, old: "RuleBook | None" = None) -> pd.DataFrame:
        """List the rules in which this book differs from another.

        Args:
            old: The book to compare with. The default is this book, unamended.

        Returns:
            A table with a row for each change, and the columns key, rule, old, new and effective. Values are text.

        >>> from ratingkit import load_rules
        >>> load_rules("elo").amend(k=32).differences()[["key", "old", "new"]].to_numpy().tolist()
        [['k', '20', '32']]
        """
        return differences(old or self.unamended, self)

    def __repr__(self) -> str:
        return f"<RuleBook {self.label}>"

    def _repr_html_(self) -> str:
        rows = [
            (key, str(Message(rule.label)), str(rule.shown(self[key])), rule.clause) for key, rule in self.rules.items()
        ]
        table = pd.DataFrame(rows, columns=[say("Name in Python"), say("Rule"), say("Value"), say("Clause")])
        return f'<div class="tex2jax_ignore"><b>{escape(str(self.label))}</b>{table.to_html(index=False)}</div>'
