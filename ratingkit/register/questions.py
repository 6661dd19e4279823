"""The questions to ask before a file is added. Each answer holds the choices to add it again with."""

from collections.abc import Sequence

from ratingkit.approvals.causes import describe_correction
from ratingkit.approvals.record import CorrectedGame
from ratingkit.errors import InputError, Question
from ratingkit.history import Upload
from ratingkit.history.differences import compare_games
from ratingkit.io.duplicates import DuplicateEventError
from ratingkit.io.reading import read_history
from ratingkit.register.results import Reading, column_choices
from ratingkit.register.rules import rules_in_force
from ratingkit.register.state import RegisterState, StoredFile
from ratingkit.rules import RuleBook
from ratingkit.text.language import Message, counted, msg

Answers = dict[Message, dict[str, object]]
_KEEP_BOTH = msg("These are other games: keep both")


def about_name(name: str, state: RegisterState) -> Question:
    """Return the question for a file that has the name of a stored one."""
    problem = msg("The club already has a file called {file}. Is this its new version?", file=name)
    return Question(problem, answers={**_new_version_answer(name, state), _KEEP_BOTH: {"beside": True}})


def about_repeats(clash: DuplicateEventError, file: StoredFile, state: RegisterState) -> Question:
    """Return the question for a file that repeats games of an earlier file, or of its own."""
    is_version = any(other.slot == file.slot and other is not file for other in state.files)
    has_other_older = not is_version and clash.older != clash.newer
    answers: Answers = {}
    if not (has_other_older and clash.whole) and not clash.too_few:
        events = msg("It is the new version of these events only: {events}", events=list(clash.events[:5]))
        answers[events] = {"repeats": "replace"}
    if has_other_older:
        answers |= _new_version_answer(clash.older, state)
    return Question(*clash.problems, answers={**answers, _KEEP_BOTH: {"repeats": "separate"}})


def about_corrections(disputed: Sequence[CorrectedGame], file: StoredFile) -> Question:
    """Return the question for a file that changes or drops corrected games."""
    problem = counted(
        "{file} changes or removes {n:,} game that you corrected. Which result counts?",
        "{file} changes or removes {n:,} games that you corrected. Which results count?",
        len(disputed),
        file=file.name,
    )
    answers = {msg("Keep my correction"): {"stands": "correction"}, msg("Use the file's result"): {"stands": "file"}}
    return Question(problem, *map(describe_correction, disputed), answers=answers)


def ask_if_other_rules(book: RuleBook, file: str, state: RegisterState) -> None:
    """Raise a `Question` if the approval that a register starts from has other rules than those adopted."""
    in_force = rules_in_force(state) if state.active_adoptions else book
    if in_force.system != book.system or len(book.differences(in_force)):
        raise Question(
            msg(
                "{file} was approved under other rules, and not the current ones. Its rules are: {rules}.",
                file=file,
                rules=book.label,
            ),
            answers={msg("Adopt its rules"): {"adopt": True}, msg("Keep the current rules"): {"adopt": False}},
        )


def ask_if_other_games(edited: StoredFile, before: Reading, after: Reading) -> None:
    """Raise a `Question` if an edited file lost most of its games: it may be cut short, or be the next month's."""
    dropped = len(compare_games(before.uncorrected.games, after.uncorrected.games).dropped)
    if 2 * dropped > (before.digests == edited.sha256).sum():
        problem = msg("{file} has changed, and most of its games are gone. Is it a new version?", file=edited.path)
        answers: Answers = {
            msg("It is the new version of {file}", file=edited.name): {"replaces": edited.name},
            _KEEP_BOTH: {"beside": True},
        }
        raise Question(problem, answers=answers)


def ask_if_ratings(upload: Upload, state: RegisterState) -> None:
    """Raise a `Question` if the file is a list of ratings, which could be starting ratings or the official list.

    The file is read by itself, so that the question comes before any error that either answer would lead to.
    """
    upload = upload._replace(skip_bad_rows=True)
    columns = column_choices(state.columns)
    try:
        kinds = read_history(upload, columns=columns).accounts[0].kinds
    except Question:  # that one comes first
        return
    except InputError:
        kinds = ()
    if {"games", "approval"} & set(kinds):
        return
    try:
        listed = read_history(None, players=upload, columns=columns).listed
    except InputError:
        return
    if not {"rating", "elo", "old_rating"} & set(listed):
        return
    decisions = msg("They are decisions that set these ratings on their dates")
    answers: Answers = {
        decisions if "date" in listed else msg("Starting ratings"): {"kind": "players"},
        msg("They are the official list, to compare with"): {"kind": "official"},
    }
    if "players" not in kinds:
        answers[msg("Neither")] = {"kind": "awards" if "awards" in kinds else "games"}
    problem = msg("{file} is a list of ratings. What are they for?", file=upload.name)
    raise Question(problem, answers=answers) from None


def _new_version_answer(older: str, state: RegisterState) -> Answers:
    """Return the answer that the file is a new version of `older`, or none if that cannot be replaced."""
    if older not in (file.name for file in state.replaceable_files):
        return {}
    return {msg("It is the new version of {file}", file=older): {"replaces": older}}
