"""Migrates a register from format 1 to the current format. Its lists stay as they were."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, ValidationError

from ratingkit.approvals.approval import open_approval_file
from ratingkit.approvals.changes import rating_differences
from ratingkit.engine.run import replay
from ratingkit.errors import InputError
from ratingkit.folders import state_path
from ratingkit.history import History
from ratingkit.io.reading import read_history
from ratingkit.io.sheets import load_file
from ratingkit.register import fixes
from ratingkit.register.chain import StoredApproval, chain_of, link_to
from ratingkit.register.copies import store_copy
from ratingkit.register.periods import next_list_day
from ratingkit.register.rereading import update_unchanged_files
from ratingkit.register.results import read_results
from ratingkit.register.rules import parse_book, rules_in_force
from ratingkit.register.state import (
    FORMAT,
    Link,
    RegisterState,
    StoredFile,
    as_columns,
    as_events,
    validation_error,
)
from ratingkit.revisions import FIRST_REVISION
from ratingkit.rules import RuleBook
from ratingkit.rules.upgrades import in_written_order


class _FileV1(BaseModel, extra="allow", defer_build=True):
    """A file, an approval or a corrected row, each of which format 1 knew by a path."""

    path: str


class _CorrectionV1(BaseModel, extra="allow", defer_build=True):
    """A correction in format 1, which named its rows (`spots`) and the files that affect it by path."""

    spots: list[_FileV1]
    revived_in: list[str] = []
    yields_to: list[str] = []


class _StateV1(BaseModel, extra="allow", defer_build=True):
    """The fields of a format 1 state that need converting. The others are kept as extra fields."""

    files: list[_FileV1] = []
    corrections: list[_CorrectionV1] = []
    approvals: list[_FileV1] = []
    # These could be saved with None or a number in place of a text, after which the register did not open.
    columns: dict[str, str | None] = {}
    official_columns: dict[str, str | None] = {}
    events: list[dict[str, object]] = []


def from_format_1(folder: Path, fields: Mapping[str, object]) -> RegisterState:
    """Migrate a state, copying its files as they are now. A fix is applied at once only if it moves no rating."""
    try:
        state = _convert_state(folder, _StateV1.model_validate(fields))
    except ValidationError as error:
        raise validation_error(state_path(folder), error) from None
    _identify_approvals(folder, state)
    _repair_line_order(folder, state)
    update_unchanged_files(folder, state)
    with suppress(InputError):  # results or rules that give no list are repaired by the user, who is then asked
        if fixes.fix_reasons(state) and not fixes.changes_an_edition(state):
            reading = read_results(folder, state, {})
            fixed = fixes.fixed_state(state, reading)
            if not _moves_anybody(folder, state, reading.history, fixed):
                return fixed
    return state


def _moves_anybody(folder: Path, state: RegisterState, history: History, fixed: RegisterState) -> bool:
    """Whether the fix moves a rating on the last approved list or the next, under the rules in force or a proposal."""
    last_day = chain_of(folder, state).last_day
    fixed_history = read_results(folder, fixed, {}).history
    days = {last_day, next_list_day(history, rules_in_force(state), last_day)}
    for old, new in zip(_books_to_check(state), _books_to_check(fixed), strict=True):
        for day in days:
            if len(rating_differences(replay(history, old, day).ratings, replay(fixed_history, new, day))):
                return True
    return False


def _books_to_check(state: RegisterState) -> list[RuleBook]:
    """Return the rules in force, and the proposals that depend on the revision."""
    proposals = (parse_book(proposal.book) for proposal in state.proposals if not proposal.removed)
    return [rules_in_force(state), *(book for book in proposals if book.depends_on_revision)]


def _convert_state(folder: Path, old: _StateV1) -> RegisterState:
    """Convert the fields of format 1, which identified files by path, to a state that identifies them by hash."""
    digests = {file.path: _copy_file(folder, file.path) for file in old.files}
    files = [
        StoredFile.model_validate({**file.model_dump(), "id": file.path, "sha256": digests[file.path]})
        for file in old.files
    ]
    counted_paths = {file.sha256: file.path for file in RegisterState(files=files).counted_files}
    # A correction did not apply to the same file under another name. That it now would is among the fixes.
    hashes = {path: sha256 for path, sha256 in digests.items() if sha256 and counted_paths.get(sha256, path) == path}
    corrections = [
        {
            **correction.model_dump(exclude={"spots"}),
            "locations": [
                {**spot.model_dump(exclude={"path"}), "file": hashes[spot.path]}
                for spot in correction.spots
                if spot.path in hashes
            ],
            "revived_in": [hashes[path] for path in correction.revived_in if path in hashes],
            "yields_to": [digests[path] for path in correction.yields_to if digests.get(path)],
            "revision": FIRST_REVISION,
        }
        for correction in old.corrections
    ]
    changed = {
        "format": FORMAT,
        "files": files,
        "corrections": corrections,
        "approvals": [{**link.model_dump(), "fingerprint": "", "summary": ""} for link in old.approvals],
        "columns": as_columns(old.columns),
        "official_columns": as_columns(old.official_columns),
        "events": as_events(old.events),
    }
    return RegisterState.model_validate({**old.model_dump(), **changed})


def _copy_file(folder: Path, path: str) -> str:
    """Store a copy of a file and return its hash, or an empty string if it is missing.

    A file that exists but cannot be read just now is an error, so that it is not taken for lost.
    """
    return store_copy(folder, load_file(folder / path).content) if (folder / path).is_file() else ""


def _identify_approvals(folder: Path, state: RegisterState) -> None:
    """Fill in the links' fingerprints: first of the files still in place, so that no other is mistaken for them."""
    for link in state.approvals:
        _identify(folder, link, folder / link.path)
    for approval in chain_of(folder, state).approvals:
        if approval.path and not approval.link.fingerprint:
            _identify(folder, approval.link, approval.path)


def _identify(folder: Path, link: Link, path: Path) -> None:
    """Set a link's fingerprint and summary from the approval at this path, if it can be opened."""
    with suppress(InputError):  # the chain says that it is missing
        identified = link_to(folder, path, open_approval_file(path).parts)
        link.fingerprint, link.summary = identified.fingerprint, identified.summary


def _repair_line_order(folder: Path, state: RegisterState) -> None:
    """Put the lines of every book back in order, except in a working book if approved figures rest on the order."""
    keep_order = _approvals_rest_on_order(folder, state)

    def reorder(text: str) -> str:
        with suppress(InputError):
            if keep_order and parse_book(text):
                return text
        return in_written_order(text)

    for adoption in state.adoptions:
        adoption.book = reorder(adoption.book)
    for proposal in state.proposals:
        proposal.book, proposal.base = reorder(proposal.book), reorder(proposal.base)


def _approvals_rest_on_order(folder: Path, state: RegisterState) -> bool:
    text = state.active_adoptions[-1].book if state.active_adoptions else ""
    if in_written_order(text) == text:
        return False
    chain = chain_of(folder, state)
    return bool(chain.unreadable) or any(map(_rests_on_order, chain.current_lists))


def _rests_on_order(approval: StoredApproval) -> bool:
    """Whether an approved list would differ if its book's lines were put in order."""
    summary = approval.summary
    stored = summary.opened.parts["book.toml"].decode()
    if in_written_order(stored) == stored:
        return False
    try:
        reordered = replay(read_history(summary.whole), parse_book(in_written_order(stored)), summary.on)
    except InputError:
        return True
    return not rating_differences(summary.ratings, reordered).empty
