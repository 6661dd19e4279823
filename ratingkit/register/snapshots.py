"""A register's state on disk. Each one that is saved is also kept as a snapshot, from which a damaged one heals."""

import json
import time
from collections.abc import Mapping
from contextlib import suppress
from datetime import date
from pathlib import Path

from pydantic import ValidationError
from pydantic_core import PydanticSerializationError

from ratingkit.approvals.status import INNER
from ratingkit.errors import InputError, not_opened
from ratingkit.io.approval_files import digest
from ratingkit.register.state import FORMAT, RegisterState, state_path
from ratingkit.storage import check_format, folder_at, save
from ratingkit.text.language import msg

MOST_SNAPSHOTS = 50


class Damaged(InputError):
    """A state's file that does not hold what was written to it."""


class EarlierFormat(Exception):
    """A state's file that has to be migrated."""

    def __init__(self, fields: Mapping[str, object]) -> None:
        self.fields = fields


def read_state(path: Path) -> RegisterState:
    """Raises `OSError`, `Damaged` or `EarlierFormat`, or a plain `InputError` for a format that is too new."""
    return _parsed(path.read_bytes(), path)


def save_state(folder: Path, state: RegisterState) -> None:
    """Write the state, if it reads back equal: first as a snapshot, so that the latest one is never behind."""
    snapshots = _snapshots(folder)
    number = int(snapshots[-1].stem) + 1 if snapshots else 1
    content = _checked_bytes(state.model_copy(update={"serial": number}))
    snapshot = save(folder_at(_snapshot_folder(folder)) / f"{number:06}.json", content)
    try:
        save(state_path(folder), content)
    except InputError:
        snapshot.unlink()
        raise
    for old in snapshots[: 1 - MOST_SNAPSHOTS]:
        with suppress(OSError):
            old.unlink()


def last_good_state(folder: Path) -> RegisterState | None:
    for path in reversed(_snapshots(folder)):
        with suppress(OSError, Damaged, EarlierFormat):
            return read_state(path).model_copy(update={"recovered": date.fromtimestamp(path.stat().st_mtime)})
    return None


def later_snapshot(folder: Path, state: RegisterState) -> Path | None:
    """The latest snapshot, if the state is an older one that somebody has put back."""
    return next((path for path in _snapshots(folder)[-1:] if int(path.stem) > state.serial), None)


def keep_aside(folder: Path, label: str) -> None:
    """Copy the state's file, whatever it holds, before something else is written over it."""
    try:
        content = state_path(folder).read_bytes()
    except FileNotFoundError:
        return
    except OSError as error:
        raise not_opened(state_path(folder), error) from None
    save(folder_at(_snapshot_folder(folder)) / f"{label} {time.strftime('%Y-%m-%d %H%M%S')}.json", content)


def _snapshot_folder(folder: Path) -> Path:
    return folder / INNER / "states"


def _snapshots(folder: Path) -> list[Path]:
    numbered = (path for path in _snapshot_folder(folder).glob("*.json") if path.stem.isdecimal())
    return sorted(numbered, key=lambda path: int(path.stem))


def _parsed(content: bytes, path: Path) -> RegisterState:
    damaged = Damaged(msg("{file} cannot be read. Put back a copy of the file, or restore a backup.", file=path))
    try:
        fields = dict(json.loads(content))
    except (ValueError, TypeError, RecursionError):
        raise damaged from None
    stated, version = fields.pop("sha256", None), fields.get("format")
    if type(version) is not int or version < 1:
        raise damaged
    check_format(str(path), version, FORMAT)
    if version < FORMAT and stated is None:
        raise EarlierFormat(fields)
    if stated != _checksum(fields):
        raise damaged
    try:
        return RegisterState.model_validate(fields)
    except ValidationError:
        raise damaged from None


def _checksum(fields: Mapping[str, object]) -> str:
    return digest(json.dumps(fields, sort_keys=True).encode())


def _checked_bytes(state: RegisterState) -> bytes:
    with suppress(Damaged, PydanticSerializationError, UnicodeError):
        fields = {"format": FORMAT, **state.model_dump(mode="json", exclude_defaults=True, warnings=False)}
        content = json.dumps({**fields, "sha256": _checksum(fields)}, ensure_ascii=False, indent=1).encode()
        if _parsed(content, Path()) == state:
            return content
    raise InputError(msg("This change would not read back as it was given, so it was not saved."))
