"""A set of results in the workspace: a folder of files as they were given, and the choices made in reading them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from ratingkit.history import History, Upload, read_history
from ratingkit.storage import save
from ratingkit.workbench.workspace import Workspace, free_path, read_json, update_json

CHOICES = "choices.json"
REMOVED = "removed"
_OPTIONS = ("encoding", "split", "skip_bad_rows", "day_first", "aliases", "replace")


@dataclass(frozen=True)
class ResultSet:
    folder: Path

    @property
    def choices(self) -> dict[str, Any]:
        return read_json(self.folder / CHOICES)

    def choose(self, **choices: Any) -> None:
        update_json(self.folder / CHOICES, **choices)

    @property
    def files(self) -> list[Path]:
        """In the order in which they were added. Those put into the folder by hand come last."""
        found = [
            path
            for path in self.folder.glob("*")
            if path.is_file() and path.name != CHOICES and not path.name.startswith((".", "~$"))
        ]
        order = {name: position for position, name in enumerate(self.choices.get("order", ()))}
        return sorted(found, key=lambda path: (order.get(path.name, len(order)), path.name))

    @property
    def state(self) -> tuple[Any, ...]:
        """What the history depends on."""
        return (
            self.folder,
            self.choices,
            [(path.name, path.stat().st_mtime_ns, path.stat().st_size) for path in self.files],
        )

    def add(self, upload: Upload) -> None:
        """Keep a file. It never replaces another, and the very same one is not kept twice."""
        files = self.files
        if not any(
            path.stat().st_size == len(upload.content) and path.read_bytes() == upload.content for path in files
        ):
            path = save(
                free_path(self.folder, upload.name.replace(CHOICES, "choices.txt")), upload.content, replace=False
            )
            self.choose(order=[own.name for own in (*files, path)])

    def remove(self, name: str) -> None:
        """Take a file out of the set. It stays in the folder `removed`."""
        (self.folder / name).replace(free_path(self.folder / REMOVED, name))

    def read(self, leaving_out: str | None = None) -> History:
        choices = self.choices
        given: dict[str, list[Any]] = {kind: [] for kind in ("games", "players", "awards", "events")}
        for path in self.files:
            if path.name != leaving_out:
                given[choices.get("roles", {}).get(path.name, "games")].append(path)
        if choices.get("events"):
            given["events"].append(pd.DataFrame(choices["events"]))
        columns = {
            int(key[1:]) if key[:1] == "#" and key[1:].isdecimal() else key: name
            for key, name in choices.get("columns", {}).items()
        }
        return read_history(
            *given.values(), columns=columns, **{key: choices[key] for key in _OPTIONS if key in choices}
        )


def result_sets(workspace: Workspace) -> dict[str, ResultSet]:
    """The folder `results` itself, under an empty name, and each folder in it."""
    root = workspace.folder / "results"
    inner = sorted(
        path for path in root.glob("*") if path.is_dir() and path.name != REMOVED and not path.name.startswith(".")
    )
    return {"": ResultSet(root), **{path.name: ResultSet(path) for path in inner}}
