"""What a player's page shows: the rating over time, and every line of their explanation."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache
from html import escape

import numpy as np

from ratingkit.days import day_date
from ratingkit.engine.explanation.explaining import Block
from ratingkit.engine.explanation.steps import Opponent, Part, WorkingStep
from ratingkit.engine.user_columns import header_of
from ratingkit.expressions.names import canonical, without_opponent_prefix
from ratingkit.expressions.syntax import Node, parse, walk
from ratingkit.kernel import Floats, Ints
from ratingkit.rules import RuleBook
from ratingkit.text.language import current_language, format_argument, format_in, say

_MOST_POINTS = 400


class Lines:
    """Writes the blocks of explanations as HTML.

    Args:
        book: The rules. Each step cites its clause.
        addresses: Each listed player's page, for the links to opponents.
        private: The players' columns that are not published. A formula that reads one would show it, so it is hidden.
    """

    def __init__(self, book: RuleBook, addresses: Mapping[str, str], private: Collection[str]) -> None:
        self._addresses = addresses
        self._clauses = {key: rule.clause for key, rule in book.rules.items() if rule.clause}
        self._hidden = set(_lines_that_read(book, private))
        results = {1: say("won"), 0.5: say("drew"), 0: say("lost")}
        self._results: dict[object, str] = {score: f" · {word}" for score, word in results.items()}
        self._language = current_language()
        self._label = cache(lambda label: escape(str(label)))
        self._source = cache(self._clauses_of)

    def html(self, block: Block) -> str:
        heading = " · ".join(self._part(part) for part in block.heading if part)
        return f"<h3>{heading}</h3><dl>{''.join(self._steps(block.steps))}</dl>"

    def _part(self, part: Part) -> str:
        text = escape(format_in(self._language, part))
        if not isinstance(part, Opponent):
            return text
        names = [part.name] if part.name in self._addresses else part.name.split(" + ")
        before, _, after = text.rpartition(escape(part.name))
        return before + " + ".join(map(self._link, names)) + after + self._results.get(part.score, "")

    def _link(self, name: str) -> str:
        address = self._addresses.get(name)
        return f'<a href="{address}.html">{escape(name)}</a>' if address else escape(name)

    def _steps(self, steps: Sequence[WorkingStep]) -> Iterator[str]:
        is_hidden = False
        for label, value, keys in steps:
            if label:  # a step with no label is a part of the one above it
                is_hidden = not self._hidden.isdisjoint(keys)
            if not is_hidden:
                working = escape(format_in(self._language, value))
                yield f"<dt>{self._label(label)}<dd>{working}{self._source(keys)}"
            elif label:
                yield f"<dt>{self._label(label)}<dd>{say('This step uses personal data, and is not published.')}"

    def _clauses_of(self, keys: tuple[str, ...]) -> str:
        clauses = ", ".join(dict.fromkeys(self._clauses[key] for key in keys if key in self._clauses))
        return clauses and f" <small>({escape(clauses)})</small>"


def _lines_that_read(book: RuleBook, columns: Collection[str]) -> Iterator[str]:
    """Yield the keys of the formulas that would show any of these columns of the players, in any edition.

    A line whose result is worked out from one is as private as the column. One that only compares it is not.
    """
    private_lines: set[str] = set()

    def is_private(node: Node) -> bool:
        name = canonical(node.text)
        column = without_opponent_prefix(name) or name
        is_column = header_of("birth_year" if column == "age" else column, columns, "players")
        return node.kind in ("name", "column") and bool(name in private_lines or is_column)

    def passes_on(node: Node) -> bool:
        return is_private(node) or (node.kind != "comparison" and any(map(passes_on, node.parts)))

    for rule in (rule for rule in book.formula_rules if rule.kind == "line"):
        trees = [parse(rule.name, values[rule.key]) for _, values in book.timeline if values.get(rule.key)]
        if any(is_private(node) for tree in trees for node in walk(tree)):
            yield rule.key
        if any(map(passes_on, trees)) and canonical(rule.name) not in ("change", "new_rating"):
            private_lines.add(canonical(rule.name))


def chart(days: Ints | None, ratings: Floats) -> str:
    """Return an SVG of a rating over time, or over its changes if there are no `days`. A flat one has none."""
    when = np.arange(len(ratings)) if days is None or np.ptp(days) == 0 else days
    ends_day = np.append(np.diff(when) != 0, True)
    ends_day[0] = True
    when, ratings = when[ends_day], ratings[ends_day]
    low, high = ratings.min(), ratings.max()
    if round(high) == round(low):
        return ""
    shown = np.r_[0 : len(when) - 1 : 1 + len(when) // _MOST_POINTS, len(when) - 1]
    x = (1000 * (when[shown] - when[0]) / np.ptp(when)).round().astype(int)
    y = (1000 * (high - ratings[shown]) / (high - low)).round().astype(int)
    points = " ".join(map("{},{}".format, x.tolist(), y.tolist()))
    first, last = ("", "") if days is None else (format_argument(day_date(day)) for day in days[[0, -1]])
    label = say("The rating over time, between {low:.0f} and {high:.0f}", low=low, high=high)
    return (
        f'<figure role="img" aria-label="{label}"><span>{format_argument(round(high))}</span>'
        f'<svg aria-hidden="true" viewBox="0 0 1000 1000" preserveAspectRatio="none">'
        f'<polyline points="{points}"/></svg>'
        f"<span>{format_argument(round(low))}</span>"
        f"<figcaption><span>{first}</span><span>{last}</span></figcaption></figure>"
    )
