"""The register's own copy of each file, known by its hash, and the files that lie in its folder for the user."""

import hashlib
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from ratingkit.approvals.status import INNER
from ratingkit.errors import InputError
from ratingkit.io.approval_files import digest
from ratingkit.register.state import RegisterState, StoredFile
from ratingkit.storage import folder_at, is_clutter, save, stamp_of
from ratingkit.text.language import Message, msg

CHOICES = "choices.json"
"""Where the first release kept a set's reading choices."""


def copy_path(folder: Path, sha256: str) -> Path:
    return folder / INNER / "files" / sha256


def keep_copy(folder: Path, content: bytes) -> str:
    """Keep a copy, unless there is a sound one. Gives its hash."""
    path = copy_path(folder, digest(content))
    if digest_of(path) != path.name:
        folder_at(path.parent)
        save(path, content)
    return path.name


def content_of(folder: Path, file: StoredFile) -> bytes:
    """A file as it was given. A copy that is lost or damaged is made again from the folder, if the file is there."""
    with suppress(OSError):
        if digest(content := copy_path(folder, file.sha256).read_bytes()) == file.sha256:
            return content
    for path in loose_files(folder):
        with suppress(OSError):
            if digest_of(path) == file.sha256 and digest(content := path.read_bytes()) == file.sha256:
                with suppress(InputError):  # it can be read all the same
                    keep_copy(folder, content)
                return content
    raise InputError(msg("The register's copy of {file} is lost. Add the file again, or remove it.", file=file.name))


def mend_copies(folder: Path, files: Iterable[StoredFile]) -> list[Message]:
    """Make again each copy that is lost or damaged. Gives a message for each that cannot be."""
    problems: list[Message] = []
    for file in files:
        try:
            if digest_of(copy_path(folder, file.sha256)) != file.sha256:
                content_of(folder, file)
        except InputError as error:
            problems += error.problems
    return problems


def loose_files(folder: Path) -> list[Path]:
    """The files that lie in a folder itself, in one order on every system."""
    found = (path for path in folder.glob("*") if path.is_file() and not is_clutter(path) and path.name != CHOICES)
    return sorted(found, key=lambda path: path.name)


def unknown_files(folder: Path, state: RegisterState) -> list[Path]:
    """The loose files that the user has put there, or has changed. One that was only renamed is known."""
    last_seen = {file.path: file.sha256 for file in state.files}
    standing, every = ({file.sha256 for file in files} for files in (state.standing, state.files))

    def is_known(path: Path) -> bool:
        if path.name in last_seen:  # one that cannot be opened just now is taken to be as it was
            return digest_of(path) in (last_seen[path.name], None) or digest_of(path) in standing
        return digest_of(path) in every

    return [path for path in loose_files(folder) if not is_known(path)]


def digest_of(path: Path) -> str | None:
    """The SHA-256 of a file, or None if it cannot be read."""
    try:
        return _digest(path, stamp_of(path))
    except OSError:
        return None


@lru_cache(16384)
def _digest(path: Path, _stamp: object) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
