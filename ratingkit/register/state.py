"""All that a register remembers, as `register.json` holds it. `docs/register.md` describes the folder."""

import secrets
from collections.abc import Iterable, Mapping
from datetime import date
from itertools import count
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from ratingkit.approvals.record import CorrectedGame
from ratingkit.approvals.status import INNER, STATE_FILE, Annulment
from ratingkit.errors import InputError
from ratingkit.history.cells import cell_text
from ratingkit.io.headers import Columns
from ratingkit.text.language import msg

FORMAT = 2
Kind = Literal["games", "players", "awards", "events", "official"]
Repeats = Literal["replace", "separate"]


class StoredModel(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)


class StoredFile(StoredModel):
    """A file as it was given, with the reading choices that are its alone."""

    id: str = Field(default_factory=lambda: secrets.token_hex(4))
    name: str
    sha256: str = Field(pattern="^([0-9a-f]{64})?$")
    """Of its content, which is the name of the register's own copy. Empty if that was lost before there were such."""
    path: str
    """Its name in the folder, where the user may have changed, renamed or deleted it since. Empty if it has none."""
    source: str = ""
    """Where on disk it was added from."""
    slot: int
    """Versions of one file share a slot. The last that is not removed counts."""
    removed: bool = False
    set_aside: bool = False
    """Whether it was taken from the folder among the removed ones, and was never added."""
    kind: Kind | None = None
    encoding: str | None = None
    day_first: bool | None = None
    skip_bad_rows: bool = False
    day: date | None = None
    """Of an official list: the day that it is the list of."""
    repeats: Repeats | None = None
    """What becomes of the events that an earlier file reports too."""

    @classmethod
    def checked(cls, **fields: object) -> Self:
        try:
            return cls.model_validate(fields)
        except ValidationError as error:
            fault = error.errors()[0]
            raise InputError(msg("{key} cannot be {value}.", key=fault["loc"][0], value=fault["input"])) from None


class Location(StoredModel):
    """Where a corrected game was found in one version of a file, with its result as that file's colours have it."""

    file: str
    """The SHA-256 of that version, whose rows therefore never move."""
    sheet: int
    row: int
    turn: int
    """Which of the row's games it is, from 0: a crosstable's row has several."""
    names: tuple[str, str]
    before: str
    after: str | None


class Correction(StoredModel):
    """One game given another result, or voided.

    It belongs to the game: to the players and the day in `told`, and to the `turn`. Each file that comes to count is
    searched for that game once, and `locations` has what was found.
    """

    told: CorrectedGame
    turn: int = 0
    """Which of the two players' games of that day it is, from 0."""
    locations: list[Location]
    table: str
    """The game as a table, for a version of its file that lacks it."""
    revived_in: list[str] = []
    """The SHA-256 of the files that dropped the game, and against which the correction stands."""
    yields_to: list[str] = []
    """The SHA-256 of the files that stand against it."""
    withdrawn: bool = False
    revision: int
    """Under the first, it went by its row alone, and a voided game took its printed ratings with it."""


class Adoption(StoredModel):
    book: str
    """The text of a reform's file."""
    reason: str = ""
    when: date
    backdated: bool = False
    came_with: str = ""
    """The id of the approval among the files whose rules these are."""


class SavedProposal(StoredModel):
    id: str
    book: str
    base: str
    """The rules that were in force when it was saved."""
    removed: bool = False


class Link(StoredModel):
    """An approval of the register, and the folder of the pins that went into it."""

    path: str
    """Where it was put. It is known by its fingerprint, so it may have been renamed since."""
    fingerprint: str
    summary: str = Field(pattern="^([0-9a-f]{64})?$")
    """The SHA-256 of the register's copy of its record, list and rules, with which work goes on if it is lost."""
    pins: str
    annulment: Annulment | None = None
    came_with: str = ""
    attached: bool = False
    """Whether it is earlier work that the user attached, and can take out again."""


class RegisterState(StoredModel):
    format: int = FORMAT
    serial: int = 0
    """The number of its snapshot."""
    name: str = ""
    put_away: bool = False
    files: list[StoredFile] = []
    columns: dict[str, str] = {}
    """What a header holds. A position is written #0."""
    official_columns: dict[str, str] = {}
    merges: dict[str, str] = {}
    events: list[dict[str, str]] = []
    split: str | None = None
    corrections: list[Correction] = []
    adoptions: list[Adoption] = []
    confirmed: bool = True
    """False while the rules are only those that an earlier workspace had chosen."""
    proposals: list[SavedProposal] = []
    approvals: list[Link] = []
    fix_declined: bool = False
    """Whether the user has chosen to go on under an earlier revision."""
    recovered: date | None = None
    """If this state was put back in place of a damaged one, and has not changed since: the day that it was saved."""

    @property
    def standing(self) -> list[StoredFile]:
        """The newest version of each file, in the order in which the first versions came."""
        newest = {file.slot: file for file in self.files if not file.removed}
        return [newest[slot] for slot in sorted(newest)]

    @property
    def counted(self) -> list[StoredFile]:
        return [file for file in self.standing if file.kind != "official"]

    @property
    def replaceable(self) -> list[StoredFile]:
        """The files that can have a new version: all but an approval that the register began from."""
        approvals = {link.came_with for link in self.approvals}
        return [file for file in self.standing if file.id not in approvals]

    @property
    def official(self) -> StoredFile | None:
        return next((file for file in self.standing if file.kind == "official"), None)

    @property
    def links(self) -> list[Link]:
        """The approvals, but for those that came with a file that no longer counts. So too `adopted`."""
        return [link for link in self.approvals if link.came_with in self._sources]

    @property
    def adopted(self) -> list[Adoption]:
        return [adoption for adoption in self.adoptions if adoption.came_with in self._sources]

    @property
    def _sources(self) -> set[str]:
        return {"", *(file.id for file in self.counted)}

    def is_overruled(self, correction: Correction) -> bool:
        """Whether the user has let a file stand against a correction."""
        return any(file.sha256 in correction.yields_to and not file.removed for file in self.files)

    @property
    def next_pins(self) -> str:
        """The folder of the next list's pins: the first that no approval has used."""
        used = {link.pins for link in self.approvals}
        return next(name for number in count(1) if (name := f"list-{number}") not in used)

    @property
    def free_slot(self) -> int:
        return max((file.slot for file in self.files), default=-1) + 1


def as_columns(columns: Columns | None) -> dict[str, str]:
    """What headers hold, in any form that `read_history` takes, as the state keeps it."""
    pairs = columns.items() if isinstance(columns, Mapping) else enumerate(columns or ())
    return {f"#{header}" if isinstance(header, int) else str(header): name or "" for header, name in pairs}


def as_events(rows: Iterable[Mapping[str, object]] | None) -> list[dict[str, str]]:
    """Rows of an events table, with each cell as a file would have it."""
    rows = list(rows or ())
    if not all(isinstance(row, Mapping) for row in rows):
        raise InputError(msg("Give the details of events as a list, with a dictionary for each event."))
    return [{str(column): cell_text(cell) for column, cell in row.items()} for row in rows]


def state_path(folder: Path) -> Path:
    return folder / INNER / STATE_FILE


def misshapen(path: Path, error: ValidationError) -> InputError:
    place = ".".join(map(str, error.errors()[0]["loc"]))
    return InputError(
        msg('{file} is damaged at "{place}". Correct it, or put back a copy of the file.', file=path, place=place)
    )
