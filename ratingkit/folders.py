"""Names for files in the user's folders, and the small files of settings there."""

import json
import os
import re
from collections.abc import Callable
from itertools import chain, count
from pathlib import Path
from typing import Any

from ratingkit.errors import InputError
from ratingkit.storage import folder_at, save
from ratingkit.text.language import msg


def read_json(path: Path) -> dict[str, Any]:
    """A small file of settings, or nothing if there is none yet."""
    try:
        return dict(json.loads(path.read_text("utf-8-sig")))
    except FileNotFoundError:
        return {}
    except (OSError, ValueError, TypeError):
        raise InputError(msg("{file} cannot be read. Correct it, or put back a copy of the file.", file=path)) from None


def update_json(path: Path, **values: Any) -> None:
    folder_at(path.parent)
    save(path, json.dumps({**read_json(path), **values}, ensure_ascii=False, indent=1).encode())


def file_name(text: str) -> str:
    """A user's words as a name that every system allows for a file."""
    name = re.sub(r'[\0-\x1f<>:"/\\|?*]', "_", text).strip(" .")
    name = name if len(name) <= 100 else name[:90] + name[-10:]
    return "_" + name if not name or re.fullmatch(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\..*)?", name) else name


def free_path(folder: Path, name: str) -> Path:
    """A path in a folder that no file has yet: the name itself, or the name with a number."""
    return folder_at(folder) / numbered_name(file_name(name), lambda own: (folder / own).exists())


def numbered_name(name: str, is_taken: Callable[[str], bool]) -> str:
    """A file's name, with the first number that makes it free if it is not."""
    stem, suffix = os.path.splitext(name)  # noqa: PTH122 - a user's name may hold a slash
    names = chain([name], (f"{stem} ({number}){suffix}" for number in count(2)))
    return next(own for own in names if not is_taken(own))
