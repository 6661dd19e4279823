"""Reads and writes the state file. Each saved state is also kept as a snapshot, to recover from damage."""

import json
import time
from collections.abc import Mapping
from contextlib import suppress
from datetime import date
from pathlib import Path

from pydantic import ValidationError
from pydantic_core import PydanticSerializationError

from ratingkit.errors import InputError, open_error
from ratingkit.folders import REGISTER_SUBFOLDER, state_path
from ratingkit.io.approval_files import digest
from ratingkit.register.state import FORMAT, RegisterState
from ratingkit.storage import check_format, ensure_folder, save
from ratingkit.text.language import msg

MOST_SNAPSHOTS = 50


class DamagedState(InputError):
    """Raised when a state file does not hold what was written to it."""


class EarlierFormat(Exception):
    """Raised when a state file has to be migrated. `fields` is its parsed JSON."""

    def __init__(self, fields: Mapping[str, object]) -> None:
        self.fields = fields


def read_state(path: Path) -> RegisterState:
    """Read a state file. Raises `OSError`, `DamagedState`, `EarlierFormat`, or `InputError` if it is too new."""
    return _parse_state(path.read_bytes(), path)


def save_state(folder: Path, state: RegisterState) -> None:
    """Write the state, if it reads back equal. The snapshot is written first, so the latest is never behind."""
    snapshots = _snapshots(folder)
    number = int(snapshots[-1].stem) + 1 if snapshots else 1
    content = _serialize_state(state.model_copy(update={"serial": number, "format": FORMAT}))
    snapshot = save(ensure_folder(_snapshot_folder(folder)) / f"{number:06}.json", content)
    try:
        save(state_path(folder), content)
    except InputError:
        snapshot.unlink()
        raise
    for old in snapshots[: 1 - MOST_SNAPSHOTS]:
        with suppress(OSError):
            old.unlink()


def last_good_state(folder: Path) -> RegisterState | None:
    """Return the latest snapshot that can be read, marked as recovered, or None."""
    for path in reversed(_snapshots(folder)):
        with suppress(OSError, DamagedState, EarlierFormat):
            return read_state(path).model_copy(update={"recovered": date.fromtimestamp(path.stat().st_mtime)})
    return None


def later_snapshot(folder: Path, state: RegisterState) -> Path | None:
    """Return the latest snapshot if it is newer than the state, which means that an old state was put back."""
    return next((path for path in _snapshots(folder)[-1:] if int(path.stem) > state.serial), None)


def archive_state_file(folder: Path, label: str) -> None:
    """Copy the state file, whatever it holds, to the snapshots' folder before it is overwritten."""
    try:
        content = state_path(folder).read_bytes()
    except FileNotFoundError:
        return
    except OSError as error:
        raise open_error(state_path(folder), error) from None
    save(ensure_folder(_snapshot_folder(folder)) / f"{label} {time.strftime('%Y-%m-%d %H%M%S')}.json", content)


def _snapshot_folder(folder: Path) -> Path:
    return folder / REGISTER_SUBFOLDER / "states"


def _snapshots(folder: Path) -> list[Path]:
    """Return the numbered snapshots, oldest first."""
    numbered = (path for path in _snapshot_folder(folder).glob("*.json") if path.stem.isdecimal())
    return sorted(numbered, key=lambda path: int(path.stem))


def _parse_state(content: bytes, path: Path) -> RegisterState:
    """Parse and check a state file, raising `DamagedState`, or `EarlierFormat` if it has to be migrated."""
    damaged = DamagedState(msg("{file} cannot be read. Put back a copy of the file, or restore a backup.", file=path))
    try:
        fields = dict(json.loads(content))
    except (ValueError, TypeError, RecursionError):
        raise damaged from None
    checksum = fields.pop("sha256", None)
    version = fields.get("format")
    if type(version) is not int or version < 1:
        raise damaged
    check_format(str(path), version, FORMAT)
    if version == 1 and checksum is None:
        raise EarlierFormat(fields)
    if checksum != _checksum(fields):
        raise damaged
    try:
        return RegisterState.model_validate(fields)
    except ValidationError:
        raise damaged from None


def _checksum(fields: Mapping[str, object]) -> str:
    return digest(json.dumps(fields, sort_keys=True).encode())


def _serialize_state(state: RegisterState) -> bytes:
    """Return the state as JSON with its checksum, or raise if that would not read back equal."""
    with suppress(DamagedState, PydanticSerializationError, UnicodeError):
        fields = {"format": FORMAT, **state.model_dump(mode="json", exclude_defaults=True, warnings=False)}
        content = json.dumps({**fields, "sha256": _checksum(fields)}, ensure_ascii=False, indent=1).encode()
        if _parse_state(content, Path()) == state:
            return content
    raise InputError(msg("This change could not be saved exactly, so nothing was changed."))
