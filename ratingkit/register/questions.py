"""What is asked about a file before it is kept. Each answer is the choices to add it again with."""

from collections.abc import Sequence
from contextlib import suppress

from ratingkit.approvals.causes import correction_told
from ratingkit.approvals.record import CorrectedGame
from ratingkit.errors import InputError, Question
from ratingkit.history import Upload
from ratingkit.history.differences import compare_games
from ratingkit.io.duplicates import SameEventTwice
from ratingkit.io.reading import read_history
from ratingkit.register.results import Reading, column_choices
from ratingkit.register.rules import rules_in_force
from ratingkit.register.state import RegisterState, StoredFile
from ratingkit.rules import RuleBook
from ratingkit.text.language import Message, counted, msg

Answers = dict[Message, dict[str, object]]
_KEEP_BOTH = msg("These are other games: keep both")


def about_name(name: str, state: RegisterState) -> Question:
    problem = msg("The register has a file called {file}. Is this its new version?", file=name)
    return Question(problem, answers={**_new_version(name, state), _KEEP_BOTH: {"beside": True}})


def about_repeats(twice: SameEventTwice, file: StoredFile, state: RegisterState) -> Question:
    """Of a file that reports an earlier one's games again. Both reports may also be in the file itself."""
    is_version = any(other.slot == file.slot and other is not file for other in state.files)
    has_other_older = not is_version and twice.older != twice.newer
    answers: Answers = {}
    if not (has_other_older and twice.whole) and not twice.too_few:
        events = msg("It is the new version of these events only: {events}", events=list(twice.events[:5]))
        answers[events] = {"repeats": "replace"}
    if has_other_older:
        answers |= _new_version(twice.older, state)
    return Question(*twice.problems, answers={**answers, _KEEP_BOTH: {"repeats": "separate"}})


def about_corrections(disputed: Sequence[CorrectedGame], file: StoredFile) -> Question:
    problem = counted(
        "{file} changes or drops {n:,} game that you corrected. Which stands?",
        "{file} changes or drops {n:,} games that you corrected. Which stands?",
        len(disputed),
        file=file.name,
    )
    answers = {msg("The correction stands"): {"stands": "correction"}, msg("The file stands"): {"stands": "file"}}
    return Question(problem, *map(correction_told, disputed), answers=answers)


def ask_if_other_rules(book: RuleBook, file: str, state: RegisterState) -> None:
    """Of an approval that a register is to begin from."""
    in_force = rules_in_force(state) if state.adopted else book
    if in_force.system != book.system or len(book.differences(in_force)):
        raise Question(
            msg("{file} was approved under other rules than those in force: {rules}.", file=file, rules=book.label),
            answers={msg("Adopt its rules"): {"adopt": True}, msg("Keep the rules in force"): {"adopt": False}},
        )


def ask_if_other_games(edited: StoredFile, before: Reading, after: Reading) -> None:
    """A file that has lost most of its games may have been cut short, or saved over with the next month's."""
    dropped = len(compare_games(before.given.games, after.given.games).dropped)
    if 2 * dropped > (before.digests == edited.sha256).sum():
        problem = msg(
            "{file} has been changed, and lacks most of the games that it had. Is it a new version?", file=edited.path
        )
        answers: Answers = {
            msg("It is the new version of {file}", file=edited.name): {"replaces": edited.name},
            _KEEP_BOTH: {"beside": True},
        }
        raise Question(problem, answers=answers)


def ask_if_ratings(upload: Upload, state: RegisterState) -> None:
    """Once there are games, a list of ratings may as well be where they led as where they began.

    The file is read by itself, so that the question comes before whatever is wrong with it under either answer.
    """
    upload, columns = upload._replace(skip_bad_rows=True), column_choices(state.columns)
    kinds: Sequence[str] = ()
    with suppress(InputError):
        kinds = read_history(upload, columns=columns).accounts[0].kinds
    if {"games", "approval"} & set(kinds):
        return
    try:
        listed = read_history(None, players=upload, columns=columns).listed
    except InputError:
        return
    if not {"rating", "elo", "old_rating"} & set(listed):
        return
    decisions = msg("Decisions, which set these ratings on their days")
    answers: Answers = {
        decisions if "date" in listed else msg("Starting ratings"): {"kind": "players"},
        msg("The official list, to reconcile against"): {"kind": "official"},
    }
    if "players" not in kinds:
        answers[msg("Neither")] = {"kind": "awards" if "awards" in kinds else "games"}
    problem = msg("{file} is a list of ratings. Should they count, or is it the official list?", file=upload.name)
    raise Question(problem, answers=answers) from None


def _new_version(older: str, state: RegisterState) -> Answers:
    if older not in (file.name for file in state.replaceable):
        return {}
    return {msg("It is the new version of {file}", file=older): {"replaces": older}}
