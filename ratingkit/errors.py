"""The exceptions for a fault in a file or a rule book, and for a call that may be a slip."""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches

from ratingkit.text.language import Message, msg


class InputError(ValueError):
    """One or more faults, each of which says where, what, and what to do."""

    def __init__(self, *problems: Message) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


class Question(InputError):
    """A call that could be a slip, or could mean several things. Nothing has been done.

    `answers` gives each answer in words, with the keyword arguments to repeat the call with.
    """

    def __init__(self, *problems: Message, answers: Mapping[Message, Mapping[str, object]] | None = None) -> None:
        super().__init__(*problems)
        self.answers = answers or {}

    @property
    def asked(self) -> str:
        """The question alone, for a page that has a button for each answer."""
        return super().__str__()

    def __str__(self) -> str:
        lines = [self.asked]
        for answer, arguments in self.answers.items():
            lines.append(f"  {answer}: " + ", ".join(f"{name}={value!r}" for name, value in arguments.items()))
        return "\n".join(lines)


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
