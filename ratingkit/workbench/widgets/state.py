"""What the user has typed, chosen and opened on a page. Widgets only show it."""

import json
from contextlib import suppress
from pathlib import Path
from typing import TypeVar, cast

from ratingkit.errors import InputError
from ratingkit.folders import read_json
from ratingkit.storage import ensure_folder, save

T = TypeVar("T")


class State:
    """Values by name. A name is present only once the user has set it, so the rest follow the page's defaults."""

    def __init__(self, values: dict[str, object] | None = None, prefix: str = "") -> None:
        self._values = {} if values is None else values
        self._prefix = prefix

    def __bool__(self) -> bool:
        """Whether anything is set."""
        return any(name.startswith(self._prefix) for name in self._values)

    def __contains__(self, name: str) -> bool:
        return self._prefix + name in self._values

    def get(self, name: str, default: T) -> T:
        """Return the value that was set, or else the default."""
        return cast(T, self._values.get(self._prefix + name, default))

    def set(self, name: str, value: object) -> None:
        """Set a value. It must be replaced to change it, and never changed in place."""
        self._values[self._prefix + name] = value

    def forget(self, *names: str) -> None:
        """Put some values back to their defaults."""
        for name in names:
            self._values.pop(self._prefix + name, None)

    def clear(self) -> None:
        """Put every value back to its default."""
        for name in [name for name in self._values if name.startswith(self._prefix)]:
            del self._values[name]

    def plain(self) -> dict[str, object]:
        """Return all the values that JSON can hold."""
        values = {}
        for name, value in self._values.items():
            with suppress(TypeError):
                values[name] = json.loads(json.dumps(value))
        return values

    def under(self, name: object) -> "State":
        """Return the part of this state that belongs to one form or one subject."""
        return State(self._values, f"{self._prefix}{name}/")


class Draft(State):
    """State that outlives the page, in a JSON file. With no `path` it is kept in memory only."""

    def __init__(self, path: Path | None, values: dict[str, object] | None = None) -> None:
        self._path = path
        self._saved = self._read()
        super().__init__(self._saved | (values or {}))

    def save(self) -> None:
        """Write what has changed here, and keep whatever else another tab has written meanwhile."""
        if not self._path or self._values == self._saved:
            return
        kept = {name: value for name, value in self._read().items() if name in self._values or name not in self._saved}
        changed = {name: value for name, value in self._values.items() if self._saved.get(name, ...) != value}
        ensure_folder(self._path.parent)
        save(self._path, json.dumps(kept | changed, ensure_ascii=False, indent=1).encode())
        self._saved = dict(self._values)

    def _read(self) -> dict[str, object]:
        with suppress(InputError):  # a damaged draft must not keep its page from opening
            return read_json(self._path) if self._path else {}
        return {}
