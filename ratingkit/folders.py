"""Names for files in the user's folders, and the small files of settings there."""

import json
import re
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
        raise InputError(msg("{file} cannot be read. Correct it, or delete it to start again.", file=path)) from None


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
    path = wanted = folder_at(folder) / file_name(name)
    for number in range(2, 100_000):
        if not path.exists():
            break
        path = wanted.with_name(f"{wanted.stem} ({number}){wanted.suffix}")
    return path
