"""Old rule beside new, as a reform proposal prints it."""

from datetime import date

import pandas as pd

from ratingkit.rules.provisions import Adjustment, Conversion, Provisions
from ratingkit.rules.rule import shown
from ratingkit.text.language import Message, Text, msg


def differences(old: Provisions, new: Provisions) -> pd.DataFrame:
    """A row for each rule that differs, from each day on which it begins to, worded in today's language."""
    rows: list[tuple[str, Text, Text, Text, date | None]] = []
    days = sorted({day for book in (old, new) for day, _ in book.timeline if day})
    values = [(day, old.values_on(day or date.min), new.values_on(day or date.min)) for day in (None, *days)]
    for key, rule in {**old.rules, **new.rules}.items():
        last = None
        for day, before, after in values:
            pair = before.get(key), after.get(key)
            if pair[0] != pair[1] and pair != last:
                rows.append((key, Message(rule.label), rule.shown(pair[0]), rule.shown(pair[1]), day))
            last = pair
    if old.revision != new.revision:
        was, now = (msg("revision {number}", number=book.revision) for book in (old, new))
        rows.append(("revision", msg("ratingkit's arithmetic"), was, now, None))
    for book, other in ((old, new), (new, old)):
        extras: list[tuple[str, Text, Text, date | None]] = [
            ("conversion", msg("One-off conversion"), conversion_formula(conversion), conversion.day)
            for conversion in book.conversions
            if conversion not in other.conversions
        ]
        extras += [
            ("adjustment", own.name, _own_rule(own), own.effective)
            for own in book.adjustments
            if own not in other.adjustments
        ]
        for key, label, text, day in extras:
            rows.append((key, label, *((shown(None), text) if book is new else (text, shown(None))), day))
    worded = [(key, str(label), str(before), str(after), day) for key, label, before, after, day in rows]
    return pd.DataFrame(worded, columns=["key", "rule", "old", "new", "effective"])


def _own_rule(rule: Adjustment) -> Message:
    when = msg("monthly") if rule.every == "month" else msg("yearly")
    return Message("{when}: {formula}", {"when": when, "formula": rule.formula}) if rule.formula else when


def conversion_formula(conversion: Conversion) -> Message:
    """A conversion in words."""
    parts = [
        (conversion.factor != 1, msg("multiplied by {factor}", factor=conversion.factor)),
        (conversion.shift != 0, msg("shifted by {shift:+}", shift=conversion.shift)),
        (
            conversion.share != 0,
            msg("under {below}, gains {share} × ({below} − rating)", below=conversion.below, share=conversion.share),
        ),
    ]
    return Message("{parts}", {"parts": [text for used, text in parts if used] or [shown(None)]})
