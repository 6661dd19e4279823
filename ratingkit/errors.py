"""The exceptions for bad input, and for a call that needs confirmation."""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches

from ratingkit.text.language import Message, msg


class InputError(ValueError):
    """Raised for one or more problems in a file, a rule book or an approval.

    Attributes:
        problems: One message per problem, which says where it is, what is wrong and what to do.

    >>> error = InputError(msg("Row 2 has no result."), msg("Row 5 has no date."))
    >>> print(error)
    Row 2 has no result.
    Row 5 has no date.
    """

    def __init__(self, *problems: Message) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


class Question(InputError):
    """Raised for a call that could be a mistake, or could mean several things. Nothing has been done.

    Attributes:
        problems: The messages that make up the question.
        answers: Maps each possible answer to the keyword arguments to repeat the call with.

    >>> print(Question(msg("Replace the file?"), answers={msg("Yes"): {"replace": True}}))
    Replace the file?
      Yes: replace=True
    """

    def __init__(self, *problems: Message, answers: Mapping[Message, Mapping[str, object]] | None = None) -> None:
        super().__init__(*problems)
        self.answers = answers or {}

    @property
    def asked(self) -> str:
        """The question without its answers, for a page that shows a button for each."""
        return super().__str__()

    def __str__(self) -> str:
        lines = [self.asked]
        for answer, arguments in self.answers.items():
            lines.append(f"  {answer}: " + ", ".join(f"{name}={value!r}" for name, value in arguments.items()))
        return "\n".join(lines)


def suggestion(typed: str, known: Iterable[str]) -> Message:
    """Return a hint that offers the closest known name, or else lists the known names (the first ten, if many)."""
    names = {name.casefold(): name for name in known}
    if nearest := get_close_matches(typed.casefold(), names, n=1):
        return msg('Did you mean "{name}"?', name=names[nearest[0]])
    choices = list(names.values())
    return msg("Choose from: {names}.", names=choices if len(choices) <= 40 else [*choices[:10], "…"])


def unknown_choice_error(key: str, value: str, known: Iterable[str]) -> InputError:
    """Return the error for a value that is not one of the known choices."""
    return InputError(msg("{key} cannot be {value}. {remedy}", key=key, value=value, remedy=suggestion(value, known)))


def open_error(path: object, error: OSError) -> InputError:
    """Return the error for a file or folder that cannot be opened."""
    return InputError(msg("{file} cannot be opened: {cause}.", file=path, cause=error.strerror))
