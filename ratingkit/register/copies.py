"""The register's copy of each file, named by its hash, and the files that the user sees in its folder."""

import hashlib
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from ratingkit.errors import InputError
from ratingkit.folders import REGISTER_SUBFOLDER
from ratingkit.io.approval_files import digest
from ratingkit.register.state import RegisterState, StoredFile
from ratingkit.storage import ensure_folder, file_stamp, is_clutter, save
from ratingkit.text.language import Message, msg

CHOICES_FILE = "choices.json"
"""Where the first release kept a set's reading choices."""


def copy_path(folder: Path, sha256: str) -> Path:
    return folder / REGISTER_SUBFOLDER / "files" / sha256


def store_copy(folder: Path, content: bytes) -> str:
    """Store a copy of the content, unless an intact one exists, and return its hash."""
    path = copy_path(folder, digest(content))
    if digest_of(path) != path.name:
        ensure_folder(path.parent)
        save(path, content)
    return path.name


def content_of(folder: Path, file: StoredFile) -> bytes:
    """Return a file's original content. A lost or damaged copy is restored from the folder, if the file is there."""
    with suppress(OSError):
        if digest(content := copy_path(folder, file.sha256).read_bytes()) == file.sha256:
            return content
    for path in top_level_files(folder):
        with suppress(OSError):
            if digest_of(path) == file.sha256 and digest(content := path.read_bytes()) == file.sha256:
                with suppress(InputError):  # it can be read all the same
                    store_copy(folder, content)
                return content
    raise InputError(msg("The club's copy of {file} is lost. Add the file again, or remove it.", file=file.name))


def repair_copies(folder: Path, files: Iterable[StoredFile]) -> list[Message]:
    """Restore each copy that is lost or damaged, and return a message for each that cannot be restored."""
    problems: list[Message] = []
    for file in files:
        try:
            if digest_of(copy_path(folder, file.sha256)) != file.sha256:
                content_of(folder, file)
        except InputError as error:
            problems += error.problems
    return problems


def top_level_files(folder: Path) -> list[Path]:
    """Return the user's files directly inside a folder, in the same order on every system."""
    paths = (path for path in folder.glob("*") if path.is_file() and not is_clutter(path) and path.name != CHOICES_FILE)
    return sorted(paths, key=lambda path: path.name)


def unknown_files(folder: Path, state: RegisterState) -> list[Path]:
    """Return the files that the user has put in the folder or changed there. Renaming a file does not count."""
    last_seen = {file.path: file.sha256 for file in state.files}
    current_hashes, all_hashes = ({file.sha256 for file in files} for files in (state.current_files, state.files))

    def is_known(path: Path) -> bool:
        if path.name in last_seen:  # one that cannot be opened just now is taken to be as it was
            return digest_of(path) in (last_seen[path.name], None) or digest_of(path) in current_hashes
        return digest_of(path) in all_hashes

    return [path for path in top_level_files(folder) if not is_known(path)]


def digest_of(path: Path) -> str | None:
    """The SHA-256 of a file, or None if it cannot be read."""
    try:
        return _digest(path, file_stamp(path))
    except OSError:
        return None


@lru_cache(16384)
def _digest(path: Path, _stamp: object) -> str:
    """Hash a file. `_stamp` is part of the cache key, so that a changed file is hashed again."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
