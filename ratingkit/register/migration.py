"""A register of format 1, turned into today's. Its lists stay as they were."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, ValidationError

from ratingkit.approvals.approval import opened
from ratingkit.approvals.changes import moved_between
from ratingkit.engine.run import replay
from ratingkit.errors import InputError
from ratingkit.history import History
from ratingkit.io.reading import read_history
from ratingkit.io.sheets import load
from ratingkit.register import fixes
from ratingkit.register.chain import Approved, chain_of, link_to
from ratingkit.register.copies import keep_copy
from ratingkit.register.periods import next_list_day
from ratingkit.register.results import read_results
from ratingkit.register.rules import book_of, rules_in_force
from ratingkit.register.state import (
    FORMAT,
    Link,
    RegisterState,
    StoredFile,
    as_columns,
    as_events,
    misshapen,
    state_path,
)
from ratingkit.revisions import FIRST_REVISION
from ratingkit.rules import RuleBook
from ratingkit.rules.upgrades import in_written_order


class _FileV1(BaseModel, extra="allow", defer_build=True):
    """A file, an approval or a corrected row, each of which format 1 knew by a path."""

    path: str


class _CorrectionV1(BaseModel, extra="allow", defer_build=True):
    spots: list[_FileV1]
    revived_in: list[str] = []
    yields_to: list[str] = []


class _StateV1(BaseModel, extra="allow", defer_build=True):
    files: list[_FileV1] = []
    corrections: list[_CorrectionV1] = []
    approvals: list[_FileV1] = []
    # These could be saved with None or a number in place of a text, after which the register did not open.
    columns: dict[str, str | None] = {}
    official_columns: dict[str, str | None] = {}
    events: list[dict[str, object]] = []


def from_format_1(folder: Path, fields: Mapping[str, object]) -> RegisterState:
    """The files are copied as they are now. A fix that moves no rating is taken at once, and any other is offered."""
    try:
        state = _converted(folder, _StateV1.model_validate(fields))
    except ValidationError as error:
        raise misshapen(state_path(folder), error) from None
    _identify_approvals(folder, state)
    _mend_line_order(folder, state)
    with suppress(InputError):  # results or rules that give no list are mended by the user, who is then asked
        if fixes.fix_reasons(state) and not fixes.changes_an_edition(state):
            reading = read_results(folder, state, {})
            fixed = fixes.fixed(state, reading)
            if not _moves_anybody(folder, state, reading.history, fixed):
                return fixed
    return state


def _moves_anybody(folder: Path, state: RegisterState, history: History, fixed: RegisterState) -> bool:
    """On the last approved list or the next, under the rules in force or under a proposal."""
    last_day, fixed_history = chain_of(folder, state).last_day, read_results(folder, fixed, {}).history
    days = {last_day, next_list_day(history, rules_in_force(state), last_day)}
    for old, new in zip(_books(state), _books(fixed), strict=True):
        for day in days:
            if len(moved_between(replay(history, old, day).ratings, replay(fixed_history, new, day))):
                return True
    return False


def _books(state: RegisterState) -> list[RuleBook]:
    proposals = (book_of(proposal.book) for proposal in state.proposals if not proposal.removed)
    return [rules_in_force(state), *(book for book in proposals if book.depends_on_revision)]


def _converted(folder: Path, old: _StateV1) -> RegisterState:
    digests = {file.path: _copied(folder, file.path) for file in old.files}
    files = [
        StoredFile.model_validate({**file.model_dump(), "id": file.path, "sha256": digests[file.path]})
        for file in old.files
    ]
    counted = {file.sha256: file.path for file in RegisterState(files=files).counted}
    # A correction did not apply to the same file under another name. That it now would is among the fixes.
    meant = {path: sha256 for path, sha256 in digests.items() if sha256 and counted.get(sha256, path) == path}
    corrections = [
        {
            **correction.model_dump(exclude={"spots"}),
            "locations": [
                {**spot.model_dump(exclude={"path"}), "file": meant[spot.path]}
                for spot in correction.spots
                if spot.path in meant
            ],
            "revived_in": [meant[path] for path in correction.revived_in if path in meant],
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


def _copied(folder: Path, path: str) -> str:
    """A file that is there and cannot be read just now is an error, so that it is not taken for lost."""
    return keep_copy(folder, load(folder / path).content) if (folder / path).is_file() else ""


def _identify_approvals(folder: Path, state: RegisterState) -> None:
    """First those that are in their places, so that no other is taken for one of them."""
    for link in state.approvals:
        _identify(folder, link, folder / link.path)
    for paper in chain_of(folder, state).papers:
        if paper.path and not paper.link.fingerprint:
            _identify(folder, paper.link, paper.path)


def _identify(folder: Path, link: Link, path: Path) -> None:
    with suppress(InputError):  # the chain says that it is missing
        found = link_to(folder, path, opened(path).parts)
        link.fingerprint, link.summary = found.fingerprint, found.summary


def _mend_line_order(folder: Path, state: RegisterState) -> None:
    """Put the lines of every book back in order, but for a book that works while approved figures rest on it."""
    is_kept = _approvals_rest_on_order(folder, state)

    def mended(text: str) -> str:
        with suppress(InputError):
            if is_kept and book_of(text):
                return text
        return in_written_order(text)

    for adoption in state.adoptions:
        adoption.book = mended(adoption.book)
    for proposal in state.proposals:
        proposal.book, proposal.base = mended(proposal.book), mended(proposal.base)


def _approvals_rest_on_order(folder: Path, state: RegisterState) -> bool:
    text = state.adopted[-1].book if state.adopted else ""
    if in_written_order(text) == text:
        return False
    chain = chain_of(folder, state)
    return bool(chain.unknown) or any(map(_rests_on_order, chain.standing))


def _rests_on_order(paper: Approved) -> bool:
    """Whether an approved list would be another with its lines in order."""
    approval = paper.earlier
    stored = approval.opened.parts["book.toml"].decode()
    if in_written_order(stored) == stored:
        return False
    try:
        mended = replay(read_history(approval.whole), book_of(in_written_order(stored)), approval.on)
    except InputError:
        return True
    return not moved_between(approval.ratings, mended).empty
