"""Books and reforms, written as TOML files."""

from collections.abc import Mapping

import tomli_w

from ratingkit.expressions.program import Value
from ratingkit.revisions import REVISION
from ratingkit.rules.rule import Rule, SampledCurve
from ratingkit.rules.rule_set import Amendment, RuleSet
from ratingkit.rules.sections import DESCRIPTION_FIELDS, SECTIONS, default_rule
from ratingkit.text.language import Message, Text, english

FORMAT = 3
Fields = dict[str, object]


def reform_text(book: RuleSet, *, whole: bool = False, pinned: bool = False) -> str:
    """A reform as TOML. With `whole`, the book that it is based on is written out too.

    A `whole` or `pinned` text states its revision, so that no later correction of the arithmetic applies to it.
    """
    changes = [_amendment_fields(book, amendment) for amendment in book.amendments]
    states_revision = whole or pinned or book.revision != REVISION
    fields: Fields = {
        "format": FORMAT if states_revision else _earliest_format(book),
        "revision": book.revision if states_revision else None,
        "title": _stored_text(book.reform_title),
        "base": book.name,
        "reason": _stored_text(book.reason),
    }
    if (
        book.formula_rules
        and book.restated
        and book.name == book.system
        and not (whole or book.reform_title or book.editions)
    ):
        settings = {key: _toml_value(rule, rule.value) for key, rule in book.rules.items() if book.has(key)}
        fields |= {"title": english(book.title), "about": english(book.about), "assumptions": dict(book.readings)}
        changes.insert(0, {"set": settings})
    elif whole or book.restated:
        fields["book"] = _book_fields(book)
    if book.formula_rules and (whole or book.restated) and set(changes[0] if changes else ()) & set(SECTIONS):
        changes.insert(0, {})  # the sections at the top are the book's own
    fields |= {
        "fitted_until": book.fitted_until,
        **(changes[0] if changes else {}),
        **(_section_fields(book) if whole or book.restated else {}),
        "amendments": changes[1:],
        "conversions": [conversion._asdict() for conversion in book.conversions],
        "adjustments": [
            _without_blanks({**rule._asdict(), "function": None, "formula": rule.formula}) for rule in book.adjustments
        ],
    }
    return tomli_w.dumps(_without_blanks(fields))


def in_order(entries: Mapping[str, object]) -> Fields:
    """A section's entries, in a form whose order a file keeps.

    TOML puts plain values before tables, so where any entry is a table, each becomes one with a `value`.
    """
    if len({isinstance(entry, Mapping) for entry in entries.values()}) < 2:
        return dict(entries)
    return {name: entry if isinstance(entry, Mapping) else {"value": entry} for name, entry in entries.items()}


def _stored_text(text: Text) -> str:
    """A title or reason as it is stored. A shipped reform's stays in English, and is translated when it is read."""
    return text.template if isinstance(text, Message) and not text.arguments else str(text)


def _earliest_format(book: RuleSet) -> int:
    """The earliest format that can hold the book, so that an older release reads what it can."""
    if len({rule.name for rule in book.adjustments}) < len(book.adjustments):
        return 3
    return 2 if book.has_formulas or book.fitted_until else 1


def _book_fields(book: RuleSet) -> Fields:
    """The [book] table: every rule's value and wording, the tables in use, and the editions."""
    words = " ".join(
        value.lower() for _, values in book.timeline for value in values.values() if isinstance(value, str)
    )
    words += " ".join(rule.formula.lower() for rule in book.adjustments)
    fields = {
        "title": english(book.title),
        "about": english(book.about),
        "rules": {
            key: _without_blanks(
                {
                    "label": rule.label,
                    "value": _toml_value(rule, rule.value),
                    "clause": rule.clause,
                    "assumption": rule.assumption,
                }
            )
            for key, rule in book.rules.items()
            if book.has(key)
        },
        "assumptions": dict(book.readings),
        "tables": {name: rows for name, rows in book.tables.items() if name in words},
        "editions": [_amendment_fields(book, edition) for edition in book.editions],
    }
    return _without_blanks(fields)


def _section_fields(book: RuleSet) -> dict[str, Fields]:
    """A formula book's sections. Each entry has only the description that differs from the default."""
    sections: dict[str, Fields] = {section: {} for section in SECTIONS}
    for rule in book.formula_rules:
        default = default_rule(rule.section, rule.name, rule.value)
        value = _toml_value(rule, rule.value)
        custom = {
            field: getattr(rule, field)
            for field in DESCRIPTION_FIELDS
            if getattr(rule, field) != getattr(default, field)
        }
        custom |= {"step": rule.step} if "range" in custom else {}
        sections[rule.section][rule.name] = {"value": value, **_without_blanks(custom)} if custom else value
    return {section: in_order(entries) for section, entries in sections.items()}


def _amendment_fields(book: RuleSet, amendment: Amendment) -> Fields:
    """An amendment's fields. A formula's entry goes by section and name, since its key depends on creation order."""
    change: dict[str, Fields] = {}
    for rule in (rule for key, rule in book.rules.items() if key in amendment.values):
        is_ambiguous = sum(other.name == rule.name for other in book.rules.values()) > 1 or rule.key != rule.name
        section = rule.section if is_ambiguous and rule.section else "set"
        change.setdefault(section, {})[rule.name] = _toml_value(rule, amendment.values[rule.key])
    ordered = {section: entries if section == "set" else in_order(entries) for section, entries in change.items()}
    return _without_blanks({"effective": amendment.effective, **ordered})


def _toml_value(rule: Rule, value: Value) -> object:
    if rule.section == "tables" and isinstance(value, tuple) and isinstance(value[0][0], str):
        return dict(value)
    return "none" if value is None else value._asdict() if isinstance(value, SampledCurve) else value


def _without_blanks(fields: Mapping[str, object]) -> Fields:
    return {key: value for key, value in fields.items() if value not in (None, "", [], {})}
