"""The one exception for a fault in a file or a rule book."""

from collections.abc import Iterable
from difflib import get_close_matches

from ratingkit.text.language import Message, msg


class InputError(ValueError):
    """One or more faults, each of which says where, what, and what to do."""

    def __init__(self, *problems: Message) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


def suggestion(given: str, known: Iterable[str]) -> Message:
    """The nearest known name as a question, or else the first of the known names."""
    names = {name.casefold(): name for name in known}
    if nearest := get_close_matches(given.casefold(), names, n=1):
        return msg('Did you mean "{name}"?', name=names[nearest[0]])
    shown = list(names.values())
    return msg("Choose from: {names}.", names=shown if len(shown) <= 40 else [*shown[:10], "…"])


def not_among(key: str, given: str, known: Iterable[str]) -> InputError:
    return InputError(msg("{key} cannot be {value}. {remedy}", key=key, value=given, remedy=suggestion(given, known)))


def not_opened(path: object, error: OSError) -> InputError:
    return InputError(msg("{file} cannot be opened: {cause}.", file=path, cause=error.strerror))
