"""The user's folder: notebooks, results, drafts, reforms, dossiers and approvals, all as plain files."""

import hashlib
import json
import logging
import os
import shlex
import sys
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import TypedDict

from ratingkit.errors import InputError
from ratingkit.folders import read_json, update_json
from ratingkit.storage import PathLike, ensure_folder, save, shipped_folder
from ratingkit.text.language import Message, msg, speaking
from ratingkit.workbench.frame import NOTEBOOKS, menu_markdown


class NotebookCell(TypedDict):
    """The fields of a notebook's cell that are used here."""

    cell_type: str
    id: str
    metadata: dict[str, object]
    source: str | list[str]


class Notebook(TypedDict):
    """The fields of a notebook's JSON that are used here."""

    cells: list[NotebookCell]
    metadata: dict[str, object]


FOLDERS = ("results", "reforms", "dossiers", "approved")
INSTALL_RECORD = ".notebooks.json"
"""The file that records what we last wrote to each notebook and launcher, to detect the user's changes."""


@dataclass(frozen=True)
class Workspace:
    """The user's folder. Each notebook has its own kernel, so whatever they share passes through here."""

    folder: Path

    @classmethod
    def at(cls, folder: PathLike | None = None) -> "Workspace":
        """Return the workspace in the given folder, else in the one being served, else in the current one."""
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
        """Save these settings, keeping the others."""
        update_json(self.folder / "settings.json", **settings)

    def install_notebooks(self, language: str) -> list[str]:
        """Create the folders and update the notebooks. Return the names of new copies put beside edited ones."""
        for name in FOLDERS:
            ensure_folder(self.folder / name)
        written = read_json(self.folder / INSTALL_RECORD)
        new_copies = []
        for name in NOTEBOOKS:
            with speaking(language):
                path = self._install_notebook(name, _translated_notebook(name), written)
            if path and path.stem != name:
                new_copies.append(path.name)
        if written != read_json(self.folder / INSTALL_RECORD):
            update_json(self.folder / INSTALL_RECORD, **written)
        return new_copies

    def _install_notebook(self, name: str, notebook: Notebook, written: dict[str, str]) -> Path | None:
        """Write a notebook under the first of its names whose file the user has not edited, and return that path.

        Return None if the user already has this version. `written` is updated with its hash.
        """
        version = _sources_hash(notebook["cells"])
        for number in count():
            stem = (name, f"{name} (new)")[number] if number < 2 else f"{name} (new {number})"
            path = self.folder / f"{stem}.ipynb"
            on_disk = _file_hash(path) if path.exists() else None
            missing = stem == name and on_disk is None
            if version in (on_disk, written.get(stem)) and not missing:
                written[stem] = version
                break
            if on_disk in (None, written.get(stem)):
                written[stem] = version
                return save(path, json.dumps(notebook, ensure_ascii=False, indent=1).encode())
        return None

    def install_launcher(self) -> None:
        """Write a script that opens the app on a double click. It may be running, so it is written only if needed."""
        name, text = _launcher()
        path = self.folder / name
        record = self.folder / INSTALL_RECORD
        try:
            on_disk = path.read_bytes().decode(errors="replace") if path.exists() else None
            if on_disk != text and on_disk in (None, read_json(record).get("launcher")):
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


def _translated_notebook(name: str) -> Notebook:
    """Return a shipped notebook with its prose in the current language, and the menu on top."""
    notebook: Notebook = json.loads((shipped_folder("notebooks") / f"{name}.ipynb").read_text("utf-8"))
    for cell in notebook["cells"]:
        if cell["cell_type"] == "markdown":
            cell["source"] = str(Message("".join(cell["source"])))
    menu = NotebookCell(cell_type="markdown", id="menu", metadata={"tags": ["menu"]}, source=menu_markdown(name))
    notebook["cells"].insert(0, menu)
    notebook["metadata"]["title"] = f"{NOTEBOOKS[name]} · ratingkit"
    return notebook


def _sources_hash(cells: list[NotebookCell]) -> str:
    """Hash the sources of a notebook's cells, ignoring outputs and empty cells."""
    sources = ["".join(cell["source"]) for cell in cells]
    return hashlib.sha256(json.dumps([source for source in sources if source]).encode()).hexdigest()


def _file_hash(path: Path) -> str:
    try:
        return _sources_hash(read_json(path)["cells"])
    except (InputError, KeyError, TypeError):
        return "unreadable"
