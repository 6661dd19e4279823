"""The shipped formula books, with their lines in Russian."""

import tomllib
from dataclasses import replace
from pathlib import Path

from ratingkit.expressions.names import RUSSIAN, canonical
from ratingkit.expressions.respelling import in_russian
from ratingkit.rules import sections
from ratingkit.rules.book import RuleBook


def russian_book(book: RuleBook) -> RuleBook:
    """Return a standalone copy of a shipped formula book, with its lines and its own names in Russian.

    The names come from `russian-names.toml`, and one that is not there stays. The copy gives the same ratings.

    >>> from ratingkit import load_rules
    >>> russian_book(load_rules("formula"))["изменение"]
    'k * (очки - ожидание)'
    """
    sections.require_formula_book(book)
    names = RUSSIAN | tomllib.loads(Path(__file__).with_name("russian-names.toml").read_text("utf-8"))
    standalone = sections.as_standalone(book, book.title)
    rules = {key: rule for key, rule in standalone.rules.items() if not rule.section}
    for rule in standalone.formula_rules:
        name = names.get(canonical(rule.name), rule.name)
        key = rule.key.removesuffix(rule.name) + name
        label = name if rule.label == rule.name else rule.label
        value = in_russian(rule.value, renamed=names) if rule.kind == "line" else rule.value
        rules[key] = rule.model_copy(update={"key": key, "label": label, "value": value})
    return sections.validate_lines(replace(standalone, rules=rules, about=book.about))
