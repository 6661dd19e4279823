"""The user's folder: notebooks, results, reforms, dossiers and approvals, all as plain files."""

import hashlib
import json
import logging
import os
import shlex
import sys
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any
from urllib.parse import quote

from ratingkit.errors import InputError
from ratingkit.folders import read_json, update_json
from ratingkit.storage import PathLike, folder_at, save, shipped
from ratingkit.text.language import Message, msg, speaking

Notebook = dict[str, Any]
MENU = {
    msg("Commissioner"): {
        "Start": msg("Start here"),
        "Rate and reconcile": msg("Rate and reconcile"),
        "Write a rule": msg("Write a rule"),
        "Approve and report": msg("Approve and report"),
        "League": msg("League"),
        "Backgammon": msg("Backgammon"),
        "Capital": msg("Capital"),
        "FIDE and FShR": msg("FIDE and FShR"),
    },
    msg("Rating commission"): {
        "Is our rating healthy": msg("Is our rating healthy?"),
        "Choose K": msg("Choose K"),
        "Table or curve": msg("Table or curve"),
        "Try a reform": msg("Try a reform"),
        "Simulate": msg("Simulate"),
    },
    msg("Teacher"): {
        "How Elo works": msg("How Elo works"),
        "Class tournament": msg("Class tournament"),
        "Exercises": msg("Exercises"),
    },
}
"""The title of each notebook by its file's name, under the kind of user that it is for."""
NOTEBOOKS = {name: title for group in MENU.values() for name, title in group.items()}
FOLDERS = ("results", "reforms", "dossiers", "approved")
RECORD = ".notebooks.json"
"""What we last wrote to each file, by which a change of the user's is known."""


@dataclass(frozen=True)
class Workspace:
    """Each notebook has its own kernel, so whatever they share passes through here."""

    folder: Path

    @classmethod
    def at(cls, folder: PathLike | None = None) -> "Workspace":
        """The folder that is given, else the one being served, else the current one."""
        return cls(Path(folder or os.environ.get("RATINGKIT_WORKSPACE", "")).resolve())

    @property
    def settings(self) -> dict[str, str]:
        path = self.folder / "settings.json"
        settings = read_json(path)
        for name, value in settings.items():
            if not isinstance(value, str):
                problem = msg(
                    '{file}: "{name}" has to be text in quotes. Correct it.',
                    file=path,
                    name=name,
                )
                raise InputError(problem)
        return settings

    def remember(self, **settings: str) -> None:
        update_json(self.folder / "settings.json", **settings)

    def furnish(self, language: str) -> list[str]:
        """Make the folders and update the notebooks. Gives the files put beside notebooks that the user changed."""
        for name in FOLDERS:
            folder_at(self.folder / name)
        written, beside = read_json(self.folder / RECORD), []
        for name in NOTEBOOKS:
            with speaking(language):
                path = self._place(name, _translated(name), written)
            if path and path.stem != name:
                beside.append(path.name)
        if written != read_json(self.folder / RECORD):
            update_json(self.folder / RECORD, **written)
        return beside

    def _place(self, name: str, notebook: Notebook, written: dict[str, str]) -> Path | None:
        """Write a version that the user lacks, under the first of its names whose file they have not changed."""
        version = _hash(notebook)
        for number in count():
            stem = (name, f"{name} (new)")[number] if number < 2 else f"{name} (new {number})"
            path = self.folder / f"{stem}.ipynb"
            found = _sources(path) if path.exists() else None
            missing = stem == name and found is None
            if version in (found, written.get(stem)) and not missing:
                written[stem] = version
                break
            if found in (None, written.get(stem)):
                written[stem] = version
                return save(path, json.dumps(notebook, ensure_ascii=False, indent=1).encode())
        return None

    def leave_launcher(self) -> None:
        """A file to double-click. It may be the one that is running, so it is written only when it has to be."""
        name, text = _launcher()
        path, record = self.folder / name, self.folder / RECORD
        try:
            found = path.read_bytes().decode(errors="replace") if path.exists() else None
            if found != text and found in (None, read_json(record).get("launcher")):
                save(path, text.encode()).chmod(0o755)
                update_json(record, launcher=text)
        except (InputError, OSError):
            logging.getLogger("ratingkit").warning(
                msg("{file} could not be written. The workbench works without it.", file=path)
            )


def _launcher() -> tuple[str, str]:
    """The launcher's name and text on this system."""
    if sys.platform == "win32":
        python = sys.executable.replace("%", "%%")
        return "Open ratingkit.bat", f'@chcp 65001 >nul\r\n@"{python}" -m ratingkit app "%~dp0."\r\n@pause\r\n'
    name = "Open ratingkit.command" if sys.platform == "darwin" else "Open ratingkit.sh"
    return name, f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -m ratingkit app "$(dirname "$0")"\n'


def _translated(name: str) -> Notebook:
    """A shipped notebook with its prose in the current language, under the menu."""
    notebook: Notebook = json.loads((shipped("notebooks") / f"{name}.ipynb").read_text("utf-8"))
    for cell in notebook["cells"]:
        if cell["cell_type"] == "markdown":
            cell["source"] = str(Message("".join(cell["source"])))
    menu = {"cell_type": "markdown", "id": "menu", "metadata": {"tags": ["menu"]}, "source": _menu(name)}
    notebook["cells"].insert(0, menu)
    notebook["metadata"]["title"] = f"{NOTEBOOKS[name]} · ratingkit"
    return notebook


def _menu(here: str) -> str:
    """A line of links for each kind of user."""
    lines = []
    for user, group in MENU.items():
        links = (f"**{title}**" if name == here else f"[{title}]({quote(name)}.ipynb)" for name, title in group.items())
        lines.append(f"*{user}:* {' · '.join(links)}")
    return "  \n".join(lines)


def _hash(notebook: Notebook) -> str:
    sources = ["".join(cell["source"]) for cell in notebook["cells"]]
    return hashlib.sha256(json.dumps([source for source in sources if source]).encode()).hexdigest()


def _sources(path: Path) -> str:
    try:
        return _hash(read_json(path))
    except (InputError, KeyError, TypeError):
        return "unreadable"
