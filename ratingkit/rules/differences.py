"""The differences between two books, as the table that a reform proposal prints."""

from collections.abc import Iterator
from datetime import date

import pandas as pd

from ratingkit.rules.rule import format_value
from ratingkit.rules.rule_set import ENDED, Adjustment, Conversion, RuleSet, without
from ratingkit.text.language import Message, Text, msg

_Row = tuple[str, Text, Text, Text, date | None]
_CONVERSION = msg("One-off conversion")


def differences(old: RuleSet, new: RuleSet) -> pd.DataFrame:
    """The `difference_rows` as a table, in the current language."""
    rows = difference_rows(old, new)
    translated = [(key, str(label), str(before), str(after), day) for key, label, before, after, day in rows]
    return pd.DataFrame(translated, columns=["key", "rule", "old", "new", "effective"])


def difference_rows(old: RuleSet, new: RuleSet) -> list[_Row]:
    """A row for each rule that differs and each day on which the difference changes."""
    rows: list[_Row] = []
    days = sorted({day for book in (old, new) for day, _ in book.timeline if day})
    values = [(day, old.values_on(day or date.min), new.values_on(day or date.min)) for day in (None, *days)]
    for key, rule in {**old.rules, **new.rules}.items():
        previous = None
        for day, before, after in values:
            pair = before.get(key), after.get(key)
            if pair[0] != pair[1] and pair != previous:
                rows.append((key, Message(rule.label), rule.shown(pair[0]), rule.shown(pair[1]), day))
            previous = pair
    if old.revision != new.revision and old.depends_on_revision and new.depends_on_revision:
        was, now = (msg("version {number}", number=book.revision) for book in (old, new))
        rows.append(("revision", msg("How ratingkit calculates"), was, now, None))
    for conversion in without(old.conversions, new.conversions):
        rows.append(("conversion", _CONVERSION, conversion_formula(conversion), format_value(None), conversion.day))
    for conversion in without(new.conversions, old.conversions):
        rows.append(("conversion", _CONVERSION, format_value(None), conversion_formula(conversion), conversion.day))
    return [*rows, *_adjustment_rows(old, new)]


def _adjustment_rows(old: RuleSet, new: RuleSet) -> Iterator[_Row]:
    """Yield a row for each difference in the user-defined monthly and yearly rules."""
    rules = (*old.adjustments, *new.adjustments)
    for name in dict.fromkeys(rule.name for rule in rules):
        previous = None
        for day in sorted({rule.effective or date.min for rule in rules if rule.name == name}):
            pair = _version_on(old, name, day), _version_on(new, name, day)
            if pair[0] != pair[1] and pair != previous:
                yield (
                    "adjustment",
                    name,
                    _describe_adjustment(pair[0]),
                    _describe_adjustment(pair[1]),
                    None if day == date.min else day,
                )
            previous = pair


def _version_on(book: RuleSet, name: str, day: date) -> Adjustment | None:
    """The version of an adjustment in force on a day, without its date, or None if none is."""
    rule = book.adjustment_on(name, day)
    return rule._replace(effective=None) if rule and rule.formula != ENDED else None


def _describe_adjustment(rule: Adjustment | None) -> Text:
    if rule is None:
        return format_value(None)
    when = msg("monthly") if rule.every == "month" else msg("yearly")
    return Message("{when}: {formula}", {"when": when, "formula": rule.formula}) if rule.formula else when


def conversion_formula(conversion: Conversion) -> Message:
    """A conversion in words."""
    parts = [
        (conversion.factor != 1, msg("multiplied by {factor}", factor=conversion.factor)),
        (conversion.shift != 0, msg("shifted by {shift:+}", shift=conversion.shift)),
        (
            conversion.share != 0,
            msg(
                "a rating under {below} gains {share} × ({below} − rating)",
                below=conversion.below,
                share=conversion.share,
            ),
        ),
    ]
    return Message("{parts}", {"parts": [text for applies, text in parts if applies] or [format_value(None)]})
