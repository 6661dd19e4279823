"""Where shipped files are, and how a file is saved whole or not at all."""

import os
import secrets
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path, PurePath

from ratingkit.errors import InputError, not_opened
from ratingkit.text.language import msg

PathLike = str | os.PathLike[str]


def shipped(folder: str) -> Path:
    """The `notebooks` or `data` folder: inside an installed package, or beside it in a checkout."""
    package = Path(__file__).parent
    return package / folder if (package / folder).is_dir() else package.parent / folder


def is_clutter(name: PathLike) -> bool:
    """Whether a file or folder is one that a system or an office program leaves beside a user's own."""
    last = PurePath(name).name.lower()
    return last.startswith((".", "~$")) or last in ("desktop.ini", "thumbs.db", "ehthumbs.db", "__macosx")


def stamp_of(path: Path) -> tuple[int, int, int] | None:
    """What changes whenever a file does. None if it is not there."""
    try:
        found = path.stat()
    except OSError:
        return None
    return found.st_size, found.st_mtime_ns, found.st_ctime_ns


def refuse_input(path: PathLike, inputs: Iterable[PathLike]) -> None:
    """Refuse to write to a file that was read, under any of its names."""
    for given in inputs:
        with suppress(OSError):  # one of the two is not there
            if Path(path).samefile(given):
                problem = msg("{file} is one of the files that were read, and is kept. Choose another name.", file=path)
                raise InputError(problem)


def save(path: PathLike, content: bytes, *, replace: bool = True, inputs: Iterable[PathLike] = ()) -> Path:
    """Write a file in one step, so that a crash or a full disk leaves the earlier one whole.

    `inputs` are the files that the content was made from, which are never written over.
    """
    path = Path(path)
    refuse_input(path, inputs)
    draft = path.parent / f".{secrets.token_hex(8)}.part"
    leftovers = [draft]
    try:
        with draft.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if not replace:
            # Claims the name, so that of two writers only one succeeds. Links would too, but not on FAT.
            path.touch(exist_ok=False)
            leftovers.append(path)
        draft.replace(path)
        leftovers.clear()
    except FileExistsError:
        raise InputError(msg("{file} already exists, and is kept. Choose another name.", file=path)) from None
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


def check_format(name: str, found: object, newest: int) -> None:
    """Refuse a stored file whose format this release does not know."""
    if not isinstance(found, int) or isinstance(found, bool) or found < 1:
        raise InputError(msg('{file}: "{found}" is not a format version.', file=name, found=found))
    if found > newest:
        problem = msg(
            "{file} has format {found}, newer than this ratingkit reads ({newest}). Upgrade ratingkit.",
            file=name,
            found=found,
            newest=newest,
        )
        raise InputError(problem)


def folder_at(path: PathLike) -> Path:
    """A folder, made if it is not there."""
    try:
        Path(path).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise not_opened(path, error) from None
    return Path(path)
