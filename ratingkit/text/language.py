"""Lazy messages: user-facing text is a template and its arguments, translated only when it is shown."""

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
from functools import cache, lru_cache
from numbers import Real
from pathlib import Path

LANGUAGES = {"en": "English", "ru": "Русский"}
CATALOGUE = Path(__file__).with_name("ru.po")
MOST_DECIMALS = 12

_language_override: ContextVar[str | None] = ContextVar("speaking", default=None)


@dataclass(frozen=True)
class Message:
    """An English template and its arguments. `str()` translates and formats it in the current language."""

    template: str
    arguments: Mapping[str, object] = field(default_factory=dict, hash=False)
    plural: str | None = None

    def __str__(self) -> str:
        return self.rendered(current_language())

    def rendered(self, language: str) -> str:
        """Translate and format it. Its arguments are given the language, since finding that out takes time."""
        if self.plural is None:
            template = _translation(self.template, language)
        else:
            template = _catalogue(language).ngettext(self.template, self.plural, int(str(self.arguments["n"])))
        return _fill_template(template, self.arguments, language) if self.arguments else template

    def __repr__(self) -> str:
        return repr(str(self))

    def __contains__(self, text: str) -> bool:
        return text in str(self)


Text = Message | str
"""A message, or a user's own words, which are never translated."""


class Precise(float):
    """A number that a message prints with up to `MOST_DECIMALS` decimals, instead of four."""


def msg(template: str, /, **arguments: object) -> Message:
    """Create a message that is translated and formatted when it is shown.

    Args:
        template: English text with `str.format` placeholders. It stays in English if it has no translation.
        **arguments: The placeholders' values: text, numbers, dates, messages or lists of these.

    Returns:
        A `Message`, which `str()` renders in the current language.

    >>> print(msg("{name} gains {change:+} points.", name="Orlova", change=17.5))
    Orlova gains +17.5 points.
    """
    return Message(template, arguments)


def counted(singular: str, plural: str, n: int, /, **arguments: object) -> Message:
    """Create a message whose plural form depends on a count, which the templates call `{n}`."""
    return Message(singular, {"n": int(n), **arguments}, plural)


def say(template: str, /, **arguments: object) -> str:
    """Translate and format a message immediately, as for a label that is being drawn."""
    return str(Message(template, arguments))


def format_argument(value: object, spec: str = "") -> str:
    """Format a message argument for the current language. With no `spec`, a fraction keeps up to four decimals.

    >>> format_argument(-4.805), format_argument(17.0, "+"), format_argument(12345, ",")
    ('−4.805', '+17', '12,345')
    >>> format_argument(date(2026, 3, 14))
    '14 March 2026'
    """
    return format_in(current_language(), value, spec)


def format_in(language: str, value: object, spec: str = "") -> str:
    """Like `format_argument`, for a caller that has many values and knows the language."""
    if isinstance(value, float):
        return _format_number(float(value), spec, MOST_DECIMALS if isinstance(value, Precise) else 4, language)
    if type(value) is str:
        return value
    if isinstance(value, Message):
        return value.rendered(language)
    if isinstance(value, date):
        return _format_date(value, spec or ("d MMMM y 'г'." if language == "ru" else "d MMMM y"), language)
    if isinstance(value, list | tuple):
        return ", ".join(format_in(language, item, spec) for item in value)
    if not isinstance(value, bool) and isinstance(value, Real):
        return _format_number(float(value), spec, 4, language)
    return str(value)


def current_language() -> str:
    """Return the language set by `speaking`, else by `RATINGKIT_LANG`, else by the system."""
    chosen = _language_override.get() or os.environ.get("RATINGKIT_LANG", "")
    return chosen if chosen in LANGUAGES else _system_language()


def set_language(language: str) -> None:
    """Set the language of this process and of the processes that it starts.

    Args:
        language: "en" or "ru". Any other value selects the system's language.

    >>> previous = current_language()
    >>> set_language("ru")
    >>> print(msg("Rating"))
    Рейтинг
    >>> set_language(previous)
    """
    os.environ["RATINGKIT_LANG"] = language


@contextmanager
def speaking(language: str) -> Iterator[None]:
    """Render messages in this language within a `with` block, as a report does."""
    token = _language_override.set(language)
    try:
        yield
    finally:
        _language_override.reset(token)


def first_few(names: Sequence[object], limit: int = 10) -> list[object]:
    """Return the first `limit` names, followed by an ellipsis if there are more."""
    return [*names[:limit], "…"] if len(names) > limit else list(names)


def english(text: Text) -> str:
    """Render a text in English, whatever the current language."""
    with speaking("en"):
        return str(text)


@lru_cache(4096)
def _format_number(value: float, spec: str, decimals: int, language: str) -> str:
    if value != value:
        return "—"
    if spec in ("", "+", ",", "+,"):
        text = format(value, f"{spec}.{decimals}f").rstrip("0").rstrip(".")
        text = "0" if text.lstrip("+-") == "0" else text
    else:
        text = format(int(value) if spec.endswith("d") else value, spec)
    if language == "ru":
        text = text.replace(",", "\N{NO-BREAK SPACE}").replace(".", ",")
    return text.replace("-", "−")


@cache
def _format_date(day: date, pattern: str, language: str) -> str:
    from babel.dates import format_date

    return format_date(day, pattern, locale=language)


def _fill_template(template: str, arguments: Mapping[str, object], language: str) -> str:
    """Substitute the arguments. One that ends with a full stop, as initials and Russian dates do, gets no second."""
    text = ""
    for literal, name, spec in _pieces(template):
        text += literal[1:] if literal[:1] == "." and text.endswith(".") else literal
        if name is not None:
            text += format_in(language, arguments[name], spec)
    return text


@lru_cache(4096)
def _pieces(template: str) -> list[tuple[str, str | None, str]]:
    """Return each stretch of a template's text, with the name and the format of the field that follows it."""
    return [(literal, name, spec or "") for literal, name, spec, _ in string.Formatter().parse(template)]


@lru_cache(4096)
def _translation(template: str, language: str) -> str:
    return _catalogue(language).gettext(template) if template else ""


@cache
def _system_language() -> str:
    settings = (os.environ.get(name) for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"))
    system = next(filter(None, settings), None) or locale.getlocale()[0] or ""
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
