"""File operations: locating shipped files, saving atomically, and checking format versions."""

import os
import secrets
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path, PurePath

from platformdirs import user_cache_dir

from ratingkit.errors import InputError, open_error
from ratingkit.text.language import msg

PathLike = str | os.PathLike[str]
_RETRY_SECONDS = (0.05, 0.1, 0.2, 0.4, 0.8)


def shipped_folder(folder: str) -> Path:
    """Return the `notebooks` or `data` folder: inside an installed package, or beside it in a checkout."""
    package = Path(__file__).parent
    return package / folder if (package / folder).is_dir() else package.parent / folder


def compiled_folder() -> Path:
    """Return the folder that keeps the compiled loops."""
    return Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_dir("ratingkit", appauthor=False))


def is_clutter(name: PathLike) -> bool:
    """Return whether a file or folder is one that a system or an office program leaves beside a user's files."""
    last = PurePath(name).name.lower()
    return last.startswith((".", "~$")) or last in ("desktop.ini", "thumbs.db", "ehthumbs.db", "__macosx")


def file_stamp(path: Path) -> tuple[int, int, int] | None:
    """Return a file's size and timestamps, which change whenever it does, or None if it does not exist."""
    try:
        stat = path.stat()
    except OSError:
        return None
    return stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns


def refuse_overwriting(path: PathLike, inputs: Iterable[PathLike]) -> None:
    """Raise `InputError` if `path` is one of the input files, under any of its names."""
    for input_path in inputs:
        with suppress(OSError):  # one of the two is not there
            if Path(path).samefile(input_path):
                problem = msg(
                    "{file} is one of your source files, so it was not overwritten. Choose another name.", file=path
                )
                raise InputError(problem)


def save(path: PathLike, content: bytes, *, replace: bool = True, inputs: Iterable[PathLike] = ()) -> Path:
    """Write a file atomically, so that a crash or a full disk leaves the earlier one whole.

    `inputs` are the files that the content was made from, which are never overwritten.
    """
    path = Path(path)
    refuse_overwriting(path, inputs)
    temporary = path.parent / f".{secrets.token_hex(8)}.part"
    leftovers = [temporary]
    try:
        with temporary.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if not replace:
            # Claims the name, so that of two writers only one succeeds. Links would too, but not on FAT.
            path.touch(exist_ok=False)
            leftovers.append(path)
        _replace_when_free(temporary, path)
        leftovers.clear()
    except FileExistsError:
        raise InputError(
            msg("{file} already exists, and was not overwritten. Choose another name.", file=path)
        ) from None
    except OSError as error:
        problem = msg(
            "{file} could not be saved: {cause}. Check the folder, and close any program that has it open.",
            file=path,
            cause=error.strerror,
        )
        raise InputError(problem) from error
    finally:
        for leftover in leftovers:
            with suppress(OSError):
                leftover.unlink()
    return path


def _replace_when_free(source: Path, target: Path) -> None:
    """Move a file over another. Windows refuses that while a virus scanner or a cloud drive is reading either."""
    for pause in _RETRY_SECONDS:
        with suppress(PermissionError):
            source.replace(target)
            return
        time.sleep(pause)
    source.replace(target)


def check_format(name: str, version: object, newest: int) -> None:
    """Raise `InputError` if this release does not know a stored file's format version."""
    if not isinstance(version, int) or isinstance(version, bool) or version < 1:
        raise InputError(msg('{file}: "{found}" is not a format version.', file=name, found=version))
    if version > newest:
        problem = msg(
            "{file} was made by a newer version of ratingkit. "
            "It has format {found}, and this version reads up to {newest}. Install the newer version.",
            file=name,
            found=version,
            newest=newest,
        )
        raise InputError(problem)


def ensure_folder(path: PathLike) -> Path:
    """Create a folder if it does not exist, and return its path."""
    try:
        Path(path).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise open_error(path, error) from None
    return Path(path)
