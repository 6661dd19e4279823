"""Brings the text of a stored book up to date."""

import tomllib
from collections.abc import Mapping, Sequence
from contextlib import suppress

import tomli_w

from ratingkit.errors import InputError
from ratingkit.expressions.names import canonical, names_in
from ratingkit.expressions.program import GAME, PERIOD
from ratingkit.revisions import FIRST_REVISION, REVISION
from ratingkit.rules.sections import SECTIONS
from ratingkit.rules.writing import FORMAT, in_order

Entries = Mapping[str, str | Mapping[str, str]]
"""The lines of a section: each a formula, or a table with its `value` and perhaps a label."""


def at_latest_revision(text: str) -> str:
    """Rewrite a book's text for the latest arithmetic, and the current version of its shipped book."""
    return _to_toml({**tomllib.loads(in_written_order(text)), "format": FORMAT, "revision": REVISION})


def in_written_order(text: str) -> str:
    """Restore the order of lines in a first-revision file, which had the plain lines above all that had a label.

    Each described line goes back above the first plain one that uses it. A text that needs nothing stays as it is.
    """
    fields = tomllib.loads(text)
    if fields.get("revision", FIRST_REVISION) > FIRST_REVISION:
        return text
    changes = [fields, *fields.get("amendments", [])]
    reordered = {}
    for section in (GAME, PERIOD):
        lines = fields.get(section, {})
        versions = [change.get(part, {}) for change in changes for part in ("set", section)]
        if (order := _restored_order(lines, versions)) != list(lines):
            reordered[section] = {name: lines[name] for name in order}
    return _to_toml({**fields, **reordered}) if reordered else text


def has_old_layout(text: str, fields: Mapping[str, object]) -> bool:
    """Whether a loose file was written by the first revision, and not by hand, so that its order may be wrong."""
    sections = (lines for section in (GAME, PERIOD) if isinstance(lines := fields.get(section), Mapping))
    is_mixed = any(in_order(lines) != lines for lines in sections)
    return is_mixed and text.splitlines() == tomli_w.dumps(fields).splitlines()


def _restored_order(lines: Entries, versions: Sequence[Entries]) -> list[str]:
    """The names of a section's lines, with each described line above the first plain one that uses it."""
    described = [name for name, line in lines.items() if isinstance(line, Mapping) and len(line) > 1]
    order: list[str] = []
    is_needed = False
    for place, name in enumerate(lines):
        if name not in described:
            used = _names_used_by(name, versions)
            last = max((index for index, other in enumerate(described) if canonical(other) in used), default=-1)
            is_needed |= last >= 0 and list(lines).index(described[last]) > place
            order += [*described[: last + 1], name]
    return list(dict.fromkeys([*order, *described])) if is_needed else list(lines)


def _names_used_by(name: str, versions: Sequence[Entries]) -> set[str]:
    """The names that any version of a line uses."""
    used: set[str] = set()
    for line in (entries[name] for entries in versions if name in entries):
        with suppress(InputError):  # a setting or a value of the same name
            used.update(names_in(name, str(line.get("value") if isinstance(line, Mapping) else line)))
    return used


def _to_toml(fields: Mapping[str, Entries | int]) -> str:
    sections = {name: part for name, part in fields.items() if name in SECTIONS and isinstance(part, Mapping)}
    return tomli_w.dumps({**fields, **{name: in_order(entries) for name, entries in sections.items()}})
