"""Writes each book's keys and assumptions into its page: `python docs/keys.py`."""

from pathlib import Path

import ratingkit as rk
from ratingkit.rules import format_value
from ratingkit.text.language import speaking

MARK = "<!-- What follows is written by docs/keys.py. -->\n"


def page(name):
    """The page of a book, with its generated part brought up to date."""
    book = rk.load_rules(name)
    written = Path(__file__).with_name("books").joinpath(f"{name}.md").read_text("utf-8").partition(MARK)[0]
    lines = ["", "## Keys", "", "| key | default | rule | values | clause |", "|---|---|---|---|---|"]
    for key, rule in book.rules.items():
        values = [*rule.options, *(["a table: " + ", ".join(rule.columns).lower()] if rule.columns else [])]
        values += ["true", "false"] * (rule.kind == "flag") + ["a date"] * (rule.kind == "date")
        values += [f"slider {rule.range[0]:g} to {rule.range[1]:g}"] if rule.range else []
        values += ["none"] * rule.optional + ["cannot be dated"] * rule.undated
        default = f"`{rule.value}`" if rule.kind == "line" else _value(rule.value)
        lines.append(f"| `{key}` | {default} | {rule.label} | {'; '.join(values)} | {rule.clause} |")
    for day, changes in book.editions:
        differences = ", ".join(f"`{key}` = {_value(value)}" for key, value in changes.items()) or "the defaults"
        lines += ["", f"From {day}: {differences}."]
    keys = {}
    for key, rule in book.rules.items():
        keys.setdefault(rule.assumption, []).append(f"`{key}`")
    assumed = [f"- {', '.join(own)}: {text}" for text, own in keys.items() if text]
    lines += ["", "## Assumptions", "", *assumed, *(f"- {text}" for text in book.readings.values()), ""]
    return written + MARK + "\n".join(lines)


def _value(value):
    with speaking("en"):
        if isinstance(value, tuple):
            return f"{len(value)} rows" if len(value) > 8 else str(format_value(value))
        return f"{value:g}" if isinstance(value, float) else str(value).lower()


if __name__ == "__main__":
    for name in rk.BOOKS:
        Path(__file__).with_name("books").joinpath(f"{name}.md").write_text(page(name), "utf-8", newline="\n")
