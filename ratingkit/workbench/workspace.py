"""The user's folder: notebooks, results, reforms, dossiers and approvals, all as plain files."""

import hashlib
import json
import os
import re
import shlex
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

from ratingkit.errors import InputError
from ratingkit.storage import PathLike, folder_at, save, shipped
from ratingkit.text.language import Message, msg, speaking

NOTEBOOKS = {
    "Start": msg("Start here"),
    "Rate and reconcile": msg("Rate and reconcile"),
    "Table or curve": msg("Table or curve"),
    "Choose K": msg("Choose K"),
    "Try a reform": msg("Try a reform"),
    "Simulate": msg("Simulate"),
    "Approve and report": msg("Approve and report"),
    "How Elo works": msg("How Elo works"),
    "Class tournament": msg("Class tournament"),
    "Exercises": msg("Exercises"),
    "League": msg("League"),
    "Backgammon": msg("Backgammon"),
    "Capital": msg("Capital"),
    "FIDE and FShR": msg("FIDE and FShR"),
}
FOLDERS = ("results", "reforms", "dossiers", "approved")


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


@dataclass(frozen=True)
class Workspace:
    """Each notebook has its own kernel, so whatever they share passes through here."""

    folder: Path

    @classmethod
    def at(cls, folder: PathLike | None = None) -> "Workspace":
        """The folder that is given, else the one being served, else the current one."""
        return cls(Path(folder or os.environ.get("RATINGKIT_WORKSPACE", "")).resolve())

    @property
    def settings(self) -> dict[str, Any]:
        return read_json(self.folder / "settings.json")

    def remember(self, **settings: Any) -> None:
        update_json(self.folder / "settings.json", **settings)

    def furnish(self, language: str) -> list[str]:
        """Make the folders and update the notebooks. Gives those that the user has changed, which are kept."""
        for name in FOLDERS:
            folder_at(self.folder / name)
        record = self.folder / ".notebooks.json"
        written, kept = read_json(record), []
        for name in NOTEBOOKS:
            path = self.folder / f"{name}.ipynb"
            with speaking(language):
                notebook = _translated(name)
            found = _sources(path) if path.exists() else None
            if found not in (None, written.get(name), _hash(notebook)):
                kept.append(name)
                continue
            if found != _hash(notebook):
                save(path, json.dumps(notebook, ensure_ascii=False, indent=1).encode())
            written[name] = _hash(notebook)
        update_json(record, **written)
        return kept

    def leave_launcher(self) -> None:
        """A file to double-click. One that the user has changed is kept."""
        if sys.platform == "win32":
            python = sys.executable.replace("%", "%%")
            name, text = (
                "Open ratingkit.bat",
                f'@chcp 65001 >nul\r\n@"{python}" -m ratingkit app "%~dp0."\r\n@pause\r\n',
            )
        else:
            name = "Open ratingkit.command" if sys.platform == "darwin" else "Open ratingkit.sh"
            text = f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -m ratingkit app "$(dirname "$0")"\n'
        path, record = self.folder / name, self.folder / ".notebooks.json"
        if not path.exists() or path.read_bytes() == read_json(record).get("launcher", "").encode():
            save(path, text.encode()).chmod(0o755)
            update_json(record, launcher=text)


def _translated(name: str) -> dict[str, Any]:
    """A shipped notebook with its prose in the current language, under a line of links to the others."""
    notebook: dict[str, Any] = json.loads((shipped("notebooks") / f"{name}.ipynb").read_text("utf-8"))
    for cell in notebook["cells"]:
        if cell["cell_type"] == "markdown":
            cell["source"] = str(Message("".join(cell["source"])))
    links = (
        f"**{title}**" if other == name else f"[{title}]({quote(other)}.ipynb)" for other, title in NOTEBOOKS.items()
    )
    menu = {"cell_type": "markdown", "id": "menu", "metadata": {"tags": ["menu"]}, "source": " · ".join(links)}
    notebook["cells"].insert(0, menu)
    notebook["metadata"]["title"] = f"{NOTEBOOKS[name]} · ratingkit"
    return notebook


def _hash(notebook: dict[str, Any]) -> str:
    sources = ["".join(cell["source"]) for cell in notebook["cells"]]
    return hashlib.sha256(json.dumps([source for source in sources if source]).encode()).hexdigest()


def _sources(path: Path) -> str:
    try:
        return _hash(read_json(path))
    except (InputError, KeyError, TypeError):
        return "unreadable"
