"""Everything a user reads is a message and its arguments, worded when it is shown."""

import gettext
import io
import locale
import os
import string
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from datetime import date
from functools import cache
from numbers import Real
from pathlib import Path

LANGUAGES = {"en": "English", "ru": "Русский"}
CATALOGUE = Path(__file__).with_name("ru.po")

_speaking: ContextVar[str | None] = ContextVar("speaking", default=None)


@dataclass(frozen=True)
class Message:
    """An English template and its arguments. `str()` words it in the current language."""

    template: str
    arguments: Mapping[str, object] = field(default_factory=dict, hash=False)
    plural: str | None = None

    def __str__(self) -> str:
        catalogue = _catalogue(current_language())
        if self.plural is None:
            template = catalogue.gettext(self.template) if self.template else ""
        else:
            template = catalogue.ngettext(self.template, self.plural, int(str(self.arguments["n"])))
        return _filled(template, self.arguments) if self.arguments else template

    def __repr__(self) -> str:
        return repr(str(self))

    def __contains__(self, text: str) -> bool:
        return text in str(self)


Text = Message | str
"""A message, or a user's own words, which are never translated."""


def msg(template: str, /, **arguments: object) -> Message:
    """A message to be worded later. An argument may be text, a number, a date, a message or a list."""
    return Message(template, arguments)


def counted(singular: str, plural: str, n: int, /, **arguments: object) -> Message:
    """A message whose wording depends on a count, which the templates call `{n}`."""
    return Message(singular, {"n": int(n), **arguments}, plural)


def say(template: str, /, **arguments: object) -> str:
    """A message worded now, for a label that is being drawn."""
    return str(Message(template, arguments))


def word(value: object, spec: str = "") -> str:
    """Any argument of a message as text. With no `spec`, a fraction keeps up to four decimals.

    >>> word(-4.805), word(17.0, "+"), word(12345, ","), word(date(2026, 3, 14))
    ('−4.805', '+17', '12,345', '14 March 2026')
    """
    if isinstance(value, Real) and not isinstance(value, bool):
        return _number(float(value), spec)
    if isinstance(value, date):
        return _date(value, spec or ("d MMMM y 'г'." if current_language() == "ru" else "d MMMM y"), current_language())
    if isinstance(value, list | tuple):
        return ", ".join(word(item, spec) for item in value)
    return str(value)


def current_language() -> str:
    """The language of `speaking`, else of `RATINGKIT_LANG`, else of the system."""
    chosen = _speaking.get() or os.environ.get("RATINGKIT_LANG", "")
    return chosen if chosen in LANGUAGES else _system_language()


def set_language(language: str) -> None:
    """Choose the language of this process and of those that it starts."""
    os.environ["RATINGKIT_LANG"] = language


@contextmanager
def speaking(language: str) -> Iterator[None]:
    """Word messages in this language for a while, as a report does."""
    token = _speaking.set(language)
    try:
        yield
    finally:
        _speaking.reset(token)


def first_few(names: Sequence[object], most: int = 10) -> list[object]:
    """A list for a message, which ends with an ellipsis if it had to be cut."""
    return [*names[:most], "…"] if len(names) > most else list(names)


def english(text: Text) -> str:
    with speaking("en"):
        return str(text)


def _number(value: float, spec: str) -> str:
    if value != value:
        return "—"
    if spec in ("", "+", ",", "+,"):
        text = format(value, spec + ".4f").rstrip("0").rstrip(".") if round(value, 4) else "0"
    else:
        text = format(int(value) if spec.endswith("d") else value, spec)
    if current_language() == "ru":
        text = text.replace(",", "\N{NO-BREAK SPACE}").replace(".", ",")
    return text.replace("-", "−")


@cache
def _date(day: date, pattern: str, language: str) -> str:
    from babel.dates import format_date

    return format_date(day, pattern, locale=language)


def _filled(template: str, arguments: Mapping[str, object]) -> str:
    """An argument that ends with a point, as initials and Russian dates do, also ends its sentence."""
    text, formatter = "", string.Formatter()
    for literal, name, spec, conversion in formatter.parse(template):
        text += literal.removeprefix(".") if text.endswith(".") else literal
        if name is not None:
            text += word(formatter.convert_field(formatter.get_field(name, (), arguments)[0], conversion), spec or "")
    return text


@cache
def _system_language() -> str:
    named = (os.environ.get(name) for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"))
    system = next(filter(None, named), None) or locale.getlocale()[0] or ""
    return "ru" if system.lower().startswith("ru") else "en"


@cache
def _catalogue(language: str) -> gettext.NullTranslations:
    if language == "en":
        return gettext.NullTranslations()
    from babel.messages.mofile import write_mo
    from babel.messages.pofile import read_po

    compiled = io.BytesIO()
    with CATALOGUE.open("rb") as source:
        write_mo(compiled, read_po(source))
    compiled.seek(0)
    return gettext.GNUTranslations(compiled)
