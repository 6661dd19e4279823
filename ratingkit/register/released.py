"""A set of results, as the first release kept it, turned into a register. Its own files stay as they are."""

from contextlib import suppress
from dataclasses import replace
from datetime import date
from pathlib import Path, PureWindowsPath

from pydantic import BaseModel, ValidationError

from ratingkit.errors import InputError
from ratingkit.folders import read_json
from ratingkit.io.sheets import load
from ratingkit.register.chain import is_approval, take_chain
from ratingkit.register.copies import keep_copy, loose_files
from ratingkit.register.rules import text_of
from ratingkit.register.state import Adoption, Kind, RegisterState, StoredFile, misshapen
from ratingkit.rules import RuleBook, load_rules


class _StoredChoices(BaseModel, defer_build=True):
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
    """The state of a folder that has not been a register: empty, or with the files and choices that it has."""
    try:
        choices = _StoredChoices.model_validate(read_json(folder / "choices.json"))
    except ValidationError as error:
        raise misshapen(folder / "choices.json", error) from None
    state = RegisterState(columns=choices.columns, merges=choices.aliases, events=choices.events, split=choices.split)
    order = {name: position for position, name in enumerate(choices.order)}
    present = sorted(loose_files(folder), key=lambda path: order.get(path.name, len(order)))
    state.files = [
        _kept(path, folder, slot, choices) for slot, path in enumerate([*present, *loose_files(folder / "removed")])
    ]
    workspace = _workspace_of(folder)
    approvals = [upload for upload in map(load, present) if is_approval(upload)]
    for upload in approvals:
        with suppress(InputError):  # a proposal starts no chain, and a damaged file is named when it is read
            take_chain(folder, state, upload, upload.name, elsewhere=workspace / "approved" if workspace else None)
    if workspace and state.files and not state.adoptions:
        state.adoptions, state.confirmed = [Adoption(book=text_of(_chosen_rules(workspace)), when=date.today())], False
    return state


def _kept(path: Path, folder: Path, slot: int, choices: _StoredChoices) -> StoredFile:
    role = choices.roles.get(path.name)
    return StoredFile(
        id=path.relative_to(folder).as_posix(),
        name=path.name,
        sha256=keep_copy(folder, load(path).content),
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
    return next((own.parent for own in (folder.parent, folder) if own.name == "results"), None)


def _chosen_rules(workspace: Path) -> RuleBook:
    """The one choice of rules that all sets shared. It named a saved reform by a path, which may have moved."""
    chosen = str(read_json(workspace / "settings.json").get("rules") or "elo")
    try:
        book = load_rules(workspace / "reforms" / PureWindowsPath(chosen).name if chosen.endswith(".toml") else chosen)
    except InputError:
        return load_rules("elo")
    return replace(book, adjustments=tuple(rule for rule in book.adjustments if rule.formula))
