"""Books and reforms, written as TOML files."""

from collections.abc import Mapping
from pathlib import Path

import tomli_w

from ratingkit.errors import InputError
from ratingkit.rules.provisions import Amendment, Provisions
from ratingkit.rules.rule import Rule, Sampled, Value
from ratingkit.rules.sections import DESCRIBING, SECTIONS, described
from ratingkit.storage import PathLike, save
from ratingkit.text.language import Text, msg, speaking

FORMAT = 2
Fields = dict[str, object]


def reform_text(book: Provisions, *, whole: bool = False) -> str:
    """A reform as TOML. With `whole`, the book that it stands on is written out too."""
    changes = [_change(book, amendment) for amendment in book.amendments]
    fields: Fields = {
        "format": _format(book),
        "title": str(book.reform_title),
        "base": book.name,
        "reason": str(book.reason),
    }
    if book.written and book.restated and book.name == book.system and not (whole or book.reform_title):
        settings = {key: _plain(rule, rule.value) for key, rule in book.rules.items() if not rule.section}
        fields |= {"title": english(book.title), "about": english(book.about), "assumptions": dict(book.readings)}
        changes.insert(0, {"set": settings})
    elif whole or book.restated:
        fields["book"] = _whole(book)
    if book.written and (whole or book.restated) and set(changes[0] if changes else ()) & set(SECTIONS):
        changes.insert(0, {})  # the sections at the top are the book's own
    fields |= {
        "fitted_until": book.fitted_until,
        **(changes[0] if changes else {}),
        **(_sections(book) if whole or book.restated else {}),
        "amendments": changes[1:],
        "conversions": [conversion._asdict() for conversion in book.conversions],
        "adjustments": [
            _filled({**own._asdict(), "function": None, "formula": own.formula}) for own in book.adjustments
        ],
    }
    return tomli_w.dumps(_filled(fields))


def save_reform(book: Provisions, path: PathLike) -> Path:
    if Path(path).suffix.lower() != ".toml":
        raise InputError(msg("{file}: the name of a reform's file ends in .toml.", file=path))
    return save(path, reform_text(book).encode())


def english(text: Text) -> str:
    with speaking("en"):
        return str(text)


def _format(book: Provisions) -> int:
    """The first format that can hold the book, so that an older release reads what it can."""
    return FORMAT if book.written or book.fitted_until or any(own.formula for own in book.adjustments) else 1


def _whole(book: Provisions) -> Fields:
    words = " ".join(
        value.lower() for _, values in book.timeline for value in values.values() if isinstance(value, str)
    )
    words += " ".join(own.formula.lower() for own in book.adjustments)
    fields = {
        "title": english(book.title),
        "about": english(book.about),
        "rules": {
            key: _filled(
                {
                    "label": rule.label,
                    "value": _plain(rule, rule.value),
                    "clause": rule.clause,
                    "assumption": rule.assumption,
                }
            )
            for key, rule in book.rules.items()
            if not rule.section
        },
        "assumptions": dict(book.readings),
        "tables": {name: rows for name, rows in book.tables.items() if name in words},
        "editions": [_change(book, edition) for edition in book.editions],
    }
    return _filled(fields)


def _sections(book: Provisions) -> dict[str, Fields]:
    written: dict[str, Fields] = {section: {} for section in SECTIONS}
    for rule in book.written:
        usual, value = described(rule.section, rule.name, rule.value), _plain(rule, rule.value)
        own = {field: getattr(rule, field) for field in DESCRIBING if getattr(rule, field) != getattr(usual, field)}
        own |= {"step": rule.step} if "range" in own else {}
        written[rule.section][rule.name] = {"value": value, **_filled(own)} if own else value
    return written


def _change(book: Provisions, amendment: Amendment) -> Fields:
    """A line, value or table goes by its section and name, since its key depends on the order of their making."""
    change: dict[str, Fields] = {}
    for key, value in amendment.values.items():
        rule = book.rules[key]
        twin = sum(own.name == rule.name for own in book.rules.values()) > 1 or rule.key != rule.name
        change.setdefault(rule.section if twin and rule.section else "set", {})[rule.name] = _plain(rule, value)
    return _filled({"effective": amendment.effective, **change})


def _plain(rule: Rule, value: Value) -> object:
    if rule.section == "tables" and isinstance(value, tuple) and isinstance(value[0][0], str):
        return dict(value)
    return "none" if value is None else value._asdict() if isinstance(value, Sampled) else value


def _filled(fields: Mapping[str, object]) -> Fields:
    return {key: value for key, value in fields.items() if value not in (None, "", [], {})}
