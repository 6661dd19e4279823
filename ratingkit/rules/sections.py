"""The values, tables and lines of a formula book, stored as rules like any other."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import combinations
from typing import TypeVar

from pydantic import ValidationError

from ratingkit.errors import InputError, suggestion, unknown_choice_error
from ratingkit.expressions.names import BOOLEANS, BUILT_IN, canonical, names_in
from ratingkit.expressions.program import GAME, PERIOD, UNUSED, Value
from ratingkit.expressions.syntax import WORD, FormulaError
from ratingkit.formulas import TABLES
from ratingkit.rules.former_wording import current_formula_wording
from ratingkit.rules.rule import Rule, Section
from ratingkit.rules.rule_set import RuleSet
from ratingkit.text.language import Message, Text, msg

AnyRuleSet = TypeVar("AnyRuleSet", bound=RuleSet)
Sections = Mapping[str, Mapping[str, object]]
"""The entries of each section by name: each a value, or a table with the value and some `DESCRIPTION_FIELDS`."""

SECTIONS: tuple[Section, ...] = ("values", "tables", "game", "period")
DESCRIPTION_FIELDS = ("label", "clause", "assumption", "range", "step", "least", "above", "most")
MAX_RULES = 300
PLAIN_PERIOD = {"new_rating": "rating + SUM(change)"}
_COLUMNS = {False: (msg("From the number").template, msg("Value").template), True: (msg("Text").template, "Value")}


def replace_entries(book: AnyRuleSet, sections: Sections) -> AnyRuleSet:
    """Return the book with these values, tables and lines in place of all its own."""
    bare = replace(book, rules={key: rule for key, rule in book.rules.items() if not rule.section})
    rules = _build_rules(bare, {**sections, PERIOD: sections.get(PERIOD) or PLAIN_PERIOD})
    return validate_lines(with_rules(bare, rules))


def with_entries(book: AnyRuleSet, sections: Sections) -> tuple[AnyRuleSet, dict[str, Value]]:
    """Return the book with a rule for each entry, and the values to pass to `amend` to set them."""
    require_formula_book(book)
    rules = _build_rules(book, sections)
    before = {key: rule.value for key, rule in book.rules.items()}
    unamended = [rule.model_copy(update={"value": before.get(rule.key)}) for rule in rules]
    return with_rules(book, unamended), {rule.key: rule.value for rule in rules}


def refuse_reordering(old: RuleSet, new: RuleSet) -> None:
    """Raise an error if a dated change moves a line below one that uses it, since all editions share one order."""
    place = {rule.key: number for number, rule in enumerate(new.formula_rules)}
    for _, values in old.timeline:
        lines = [line.source for line in old.program(values).lines]
        for upper, lower in combinations(lines, 2):
            if place[upper.key] > place[lower.key] and canonical(upper.name) in names_in(lower.name, lower.text):
                problem = msg(
                    'Before this change, "{line}" uses "{used}", so it has to stay below that line. '
                    "To move it, give it a new name.",
                    line=lower.name,
                    used=upper.name,
                )
                raise FormulaError(lower.name, problem)


def with_rules(book: AnyRuleSet, rules: Iterable[Rule]) -> AnyRuleSet:
    """Return the book with these rules, in their order. Its other rules keep their places among them."""
    by_key = {rule.key: rule for rule in rules}
    order: list[str] = []
    for key, rule in book.rules.items():
        section_keys = [other for other in by_key if by_key[other].section == rule.section]
        order += section_keys[: section_keys.index(key) + 1] if key in section_keys else [key]
    placed = (by_key.get(key) or book.rules[key] for key in (*order, *by_key))
    merged = {rule.key: rule for rule in sorted(placed, key=lambda rule: ("", *SECTIONS).index(rule.section))}
    return book if list(merged.items()) == list(book.rules.items()) else replace(book, rules=merged, restated=True)


def validate_lines(book: AnyRuleSet) -> AnyRuleSet:
    """Validate the lines of every edition together, and return the book."""
    for _, values in book.timeline if book.formula_rules else ():
        for key, rule in book.rules.items():
            if rule.yields and not book.has(key) and values[key] is not None:
                check_name(book.rule(key).name, [key])
        present = [rule for rule in book.formula_rules if values[rule.key] is not None]
        for scope in (GAME, PERIOD):
            _refuse_duplicate_names(rule for rule in present if rule.kind != "line" or rule.section == scope)
        program = book.program(values)
        if program.step_of_line(GAME, "change") == UNUSED:
            raise InputError(msg('The lines of a game need one called "change": what the game adds to the rating.'))
        if program.step_of_line(PERIOD, "new_rating") == UNUSED:
            raise InputError(msg('The lines of a period need one called "new_rating", such as rating + SUM(change).'))
    return book


def as_standalone(book: AnyRuleSet, title: Text) -> AnyRuleSet:
    """Make a standalone book of the latest values. A changed entry loses its clause and assumption."""
    rules = {}
    for key, rule in book.rules.items():
        cleared = {"clause": "", "assumption": ""} if rule.section and book[key] != rule.value else {}
        if book[key] is not None or not rule.section:
            rules[key] = rule.model_copy(update={"value": book[key], **cleared})
    renamed = replace(book, name=book.system, title=title, about=Message(""))
    amended = {key for _, values in book.amendments for key in values}
    editions = tuple(
        edition._replace(values={key: value for key, value in edition.values.items() if key not in amended})
        for edition in book.editions
    )
    editions = editions if any(edition.values for edition in editions) else ()
    return replace(renamed, rules=rules, editions=editions, amendments=(), restated=True)


def default_rule(section: Section, name: str, value: object) -> Rule:
    """The default rule for a value, a table or a line that has no description."""
    rule = Rule(
        key=name, label=name, value=None, section=section, kind="line" if section in (GAME, PERIOD) else "number"
    )
    if section == "tables":
        rule = rule.model_copy(update={"kind": "table", "columns": _COLUMNS[False]})
    value = rule.validate_value(value)
    return rule.model_copy(update={"value": value, **({} if value is None else _widget_fields(section, value))})


def with_added_tables(book: AnyRuleSet) -> AnyRuleSet:
    """Set the kind of each table that only an amendment adds from its first rows, since the file has no others."""
    rules = dict(book.rules)
    for rule in book.formula_rules:
        amended_rows = (values[rule.key] for _, values in book.amendments if values.get(rule.key))
        if rule.section == "tables" and rule.value is None and (rows := next(amended_rows, None)):
            rules[rule.key] = rule.model_copy(update=_widget_fields("tables", rows))
    return replace(book, rules=rules)


def check_name(name: str, taken: Iterable[str] = ()) -> None:
    """Raise an error unless this is a valid, unused name for a value, a table or a line."""
    if not re.fullmatch(WORD, name) or len(name) > 60:
        raise FormulaError(
            name, msg('"{name}" cannot be a name. Use one word of letters, digits and _.', name=name[:60])
        )
    if canonical(name) in BUILT_IN or canonical(name) in BOOLEANS:
        raise FormulaError(name, msg('"{name}" is a built-in name. Choose another.', name=name))
    if canonical(name) in map(canonical, taken):
        raise FormulaError(name, msg('The name "{name}" is given twice. Rename one.', name=name))


def _widget_fields(section: Section, value: Value) -> dict[str, object]:
    """The fields of a rule that a page needs to show it as a slider or a grid."""
    if section == "values":
        ends = sorted((float(f"{value / 10:.1g}"), float(f"{3 * value:.2g}"))) if value else (-10, 10)
        return {"range": tuple(ends), "step": float(f"1e{math.floor(math.log10(abs(value or 1))) - 1}")}
    if section != "tables":
        return {}
    if isinstance(value, str):
        return {"kind": "choice", "choices": tuple(TABLES)}
    by_text = isinstance(value[0][0], str)
    return {"named_rows": by_text, "columns": _COLUMNS[by_text]}


def _build_rules(book: RuleSet, sections: Sections) -> list[Rule]:
    """Build a rule for each entry, with the key and the description that the book already has for it, if any."""
    for section in set(sections) - set(SECTIONS):
        raise unknown_choice_error("section", section, SECTIONS)
    if sum(map(len, sections.values())) > MAX_RULES:
        raise InputError(msg("The rules can have up to {limit} values, tables and lines.", limit=MAX_RULES))
    existing = {(rule.section, canonical(rule.name)): rule for rule in book.formula_rules}
    taken = {"effective", *book.rules}
    rules: list[Rule] = []
    for section in SECTIONS:
        section_rules = [
            _build_rule(section, name, entry, existing.get((section, canonical(name))))
            for name, entry in sections.get(section, {}).items()
        ]
        _refuse_duplicate_names(section_rules)
        for rule in section_rules:
            if rule.key in taken and (section, canonical(rule.name)) not in existing:
                rule = rule.model_copy(update={"key": f"{section}.{rule.name}"})
            taken.add(rule.key)
            rules.append(rule)
    return rules


def _build_rule(section: Section, name: str, entry: object, existing: Rule | None) -> Rule:
    """Build the rule for one entry, starting from the book's existing rule if there is one."""
    check_name(name)
    fields = dict(entry) if isinstance(entry, Mapping) else {"value": entry}
    if section == "tables" and isinstance(fields.get("value", 0), int | float):  # a table that goes by text
        fields = {"value": entry}
    value = fields.pop("formula" if "formula" in fields else "value", "")
    for field in set(fields) - set(DESCRIPTION_FIELDS):
        hint = suggestion(field, ("value", *DESCRIPTION_FIELDS))
        raise FormulaError(
            name, msg('"{name}" cannot have a field "{field}". {hint}', name=name, field=field, hint=hint)
        )
    default = default_rule(section, name, int(value) if isinstance(value, bool) else value)
    try:
        rule = Rule.model_validate({**dict(existing or default), **fields, "value": default.value})
    except ValidationError as error:
        fault = error.errors()[0]
        cause = {"name": name, "field": fault["loc"][0], "cause": fault["msg"]}
        raise FormulaError(
            name, msg('The field "{field}" of "{name}" is not as it should be: {cause}.', **cause)
        ) from None
    label, assumption = map(current_formula_wording, (rule.label, rule.assumption))
    rule = rule.model_copy(update={"label": label, "assumption": assumption})
    return _with_slider(rule, fields) if section == "values" else rule.model_copy(update={"range": None, "step": None})


def _with_slider(rule: Rule, fields: Mapping[str, object]) -> Rule:
    """Validate a value's limits and range, and derive a step if the entry gives a range without one."""
    rule.validate_value(rule.value)
    if rule.range is None:
        return rule
    low, high = rule.range
    if not 0 < high - low < math.inf or (rule.step is not None and not 0 < rule.step < math.inf):
        raise FormulaError(rule.name, msg('The range of "{name}" has to rise, with a step over 0.', name=rule.name))
    if "range" in fields and "step" not in fields:
        return rule.model_copy(update={"step": float(f"1e{math.floor(math.log10((high - low) / 1.5)) - 1}")})
    return rule


def _refuse_duplicate_names(rules: Iterable[Rule]) -> None:
    names = [rule.name for rule in rules]
    if len(set(map(canonical, names))) < len(names):
        for index, name in enumerate(names):
            check_name(name, names[:index])


def require_formula_book(book: RuleSet) -> None:
    if not book.formula_rules:
        raise InputError(
            msg(
                "The rules “{book}” are not written in formulas. "
                "To write lines of your own, start from plain Elo in formulas.",
                book=book.name,
            )
        )
