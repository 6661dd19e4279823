"""Turns a set of results, as the first release stored it, into a register. Its files are not changed."""

from contextlib import suppress
from dataclasses import replace
from datetime import date
from pathlib import Path, PureWindowsPath

from pydantic import BaseModel, ValidationError

from ratingkit.errors import InputError
from ratingkit.folders import read_json
from ratingkit.io.sheets import load_file
from ratingkit.register.chain import ApprovalFile, import_chain, is_approval
from ratingkit.register.copies import store_copy, top_level_files
from ratingkit.register.rereading import update_unchanged_files
from ratingkit.register.rules import book_text
from ratingkit.register.state import Adoption, Kind, RegisterState, StoredFile, validation_error
from ratingkit.rules import RuleBook, load_rules


class _StoredChoices(BaseModel, defer_build=True):
    """The first release's `choices.json`."""

    order: list[str] = []
    roles: dict[str, Kind] = {}
    replace: list[str] = []
    encoding: str | None = None
    day_first: bool | None = None
    skip_bad_rows: bool | None = None
    split: str | None = None
    columns: dict[str, str] = {}
    aliases: dict[str, str] = {}
    events: list[dict[str, str]] = []


def first_state(folder: Path) -> RegisterState:
    """Return the first state of a folder that is not a register yet: empty, or with the files and choices in it."""
    try:
        choices = _StoredChoices.model_validate(read_json(folder / "choices.json"))
    except ValidationError as error:
        raise validation_error(folder / "choices.json", error) from None
    state = RegisterState(columns=choices.columns, merges=choices.aliases, events=choices.events, split=choices.split)
    order = {name: position for position, name in enumerate(choices.order)}
    present = sorted(top_level_files(folder), key=lambda path: order.get(path.name, len(order)))
    state.files = [
        _import_file(path, folder, slot, choices)
        for slot, path in enumerate([*present, *top_level_files(folder / "removed")])
    ]
    workspace = _workspace_of(folder)
    approvals = [upload for upload in map(load_file, present) if is_approval(upload)]
    for upload in approvals:
        with suppress(InputError):  # a proposal starts no chain, and a damaged file is named when it is read
            import_chain(
                folder, state, ApprovalFile(upload, upload.name), search_in=workspace and workspace / "approved"
            )
    if workspace and state.files and not state.adoptions:
        state.adoptions = [Adoption(book=book_text(_chosen_rules(workspace)), when=date.today())]
        state.confirmed = False
    update_unchanged_files(folder, state)
    return state


def _import_file(path: Path, folder: Path, slot: int, choices: _StoredChoices) -> StoredFile:
    """Store a copy of a file, and return its entry."""
    role = choices.roles.get(path.name)
    return StoredFile(
        id=path.relative_to(folder).as_posix(),
        name=path.name,
        sha256=store_copy(folder, load_file(path).content),
        path=path.relative_to(folder).as_posix(),
        slot=slot,
        removed=path.parent != folder,
        kind=None if role == "games" else role,
        encoding=choices.encoding,
        day_first=choices.day_first,
        skip_bad_rows=bool(choices.skip_bad_rows),
        repeats="replace" if path.name in choices.replace else None,
    )


def _workspace_of(folder: Path) -> Path | None:
    """Return the workspace, if the folder is its `results` or lies directly in that."""
    return next((path.parent for path in (folder.parent, folder) if path.name == "results"), None)


def _chosen_rules(workspace: Path) -> RuleBook:
    """Return the rules that all of a workspace's sets shared. A reform is found by name, as its path may be stale."""
    chosen = str(read_json(workspace / "settings.json").get("rules") or "elo")
    try:
        book = load_rules(workspace / "reforms" / PureWindowsPath(chosen).name if chosen.endswith(".toml") else chosen)
    except InputError:
        return load_rules("elo")
    return replace(book, adjustments=tuple(rule for rule in book.adjustments if rule.formula))
