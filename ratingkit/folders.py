"""The user's folders: safe and unique file names, the marks of a register, and small JSON files of settings."""

import json
import os
import re
from collections.abc import Callable
from itertools import chain, count
from pathlib import Path, PurePosixPath
from typing import Any

from ratingkit.errors import InputError
from ratingkit.storage import ensure_folder, save
from ratingkit.text.language import msg

REGISTER_SUBFOLDER = "_register"
"""The subfolder of a register for everything but the files that were given."""
STATE_FILE = "register.json"


def state_path(folder: Path) -> Path:
    """Return the path of the state of the register in a folder."""
    return folder / REGISTER_SUBFOLDER / STATE_FILE


def is_register_state(name: str) -> bool:
    """Return whether a path in a zip is that of a register's state, which makes the zip a backup."""
    return PurePosixPath(name.replace("\\", "/")).parts[-2:] == (REGISTER_SUBFOLDER, STATE_FILE)


def read_json(path: Path) -> dict[str, Any]:
    """Read a JSON file of settings. Return an empty dict if it does not exist."""
    try:
        return dict(json.loads(path.read_text("utf-8-sig")))
    except FileNotFoundError:
        return {}
    except (OSError, ValueError, TypeError):
        raise InputError(msg("{file} cannot be read. Correct it, or put back a copy of the file.", file=path)) from None


def update_json(path: Path, **values: object) -> None:
    """Set some keys of a JSON file of settings, creating the file if necessary."""
    ensure_folder(path.parent)
    save(path, json.dumps({**read_json(path), **values}, ensure_ascii=False, indent=1).encode())


def file_name(text: str) -> str:
    """Turn a title into the name of a download. A long one keeps its last 40 characters, which tell lists apart."""
    return stored_name(text if len(text) <= 100 else f"{text[:59]}…{text[-40:]}")


def stored_name(text: str) -> str:
    """Turn a user's text into a file name that every system allows. Registers and backups rely on these very names."""
    name = re.sub(r'[\0-\x1f<>:"/\\|?*]', "_", text).strip(" .")
    name = name if len(name) <= 100 else name[:90] + name[-10:]
    return "_" + name if not name or re.fullmatch(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\..*)?", name) else name


def free_path(folder: Path, name: str) -> Path:
    """Return an unused path in a folder: the name itself, or the name with a number."""
    return ensure_folder(folder) / numbered_name(stored_name(name), lambda candidate: (folder / candidate).exists())


def numbered_name(name: str, is_taken: Callable[[str], bool]) -> str:
    """Return the file name if it is free, or else the first free one of `name (2)`, `name (3)` and so on."""
    stem, suffix = os.path.splitext(name)  # noqa: PTH122 - a user's name may hold a slash
    names = chain([name], (f"{stem} ({number}){suffix}" for number in count(2)))
    return next(candidate for candidate in names if not is_taken(candidate))
