"""A register's state, as stored in `register.json`. `docs/register.md` describes the folder."""

import secrets
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from itertools import count
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from ratingkit.approvals.record import CorrectedGame
from ratingkit.approvals.status import Annulment
from ratingkit.errors import InputError
from ratingkit.history.cells import cell_text
from ratingkit.history.layout import Layout, checked_layouts
from ratingkit.io.roles import ColumnMapping, normalise_mapping, with_named_roles
from ratingkit.revisions import FIRST_REVISION
from ratingkit.text.language import msg

FORMAT = 3
Kind = Literal["games", "players", "awards", "events", "official"]
Repeats = Literal["replace", "separate"]


class StoredModel(BaseModel):
    """The base of the models in `register.json`, which rejects unknown fields."""

    model_config = ConfigDict(extra="forbid", defer_build=True)


class StoredFile(StoredModel):
    """One version of a file that was added, with the reading choices that apply to it alone."""

    id: str = Field(default_factory=lambda: secrets.token_hex(4))
    name: str
    sha256: str = Field(pattern="^([0-9a-f]{64})?$")
    """The hash of its content, which names the register's copy. Empty if the file was lost before copies were kept."""
    path: str
    """Its name in the folder, where the user may have changed, renamed or deleted it since. Empty if it has none."""
    source: str = ""
    """Where on disk it was added from."""
    slot: int
    """Versions of one file share a slot. The last that is not removed counts."""
    removed: bool = False
    set_aside: bool = False
    """Whether it went from the folder straight to the removed files, without ever being added."""
    kind: Kind | None = None
    encoding: str | None = None
    day_first: bool | None = None
    skip_bad_rows: bool = False
    day: date | None = None
    """For an official list, its date."""
    repeats: Repeats | None = None
    """How to treat events that an earlier file also reports."""
    header_row: int | None = Field(default=None, ge=0)
    assume: dict[str, str] = {}
    """The answers to the reader's questions about it."""
    layouts: list[int] = []
    """How its tables are read, as positions among the register's layouts."""
    revision: int = FIRST_REVISION
    """Under the first revision, a new way of reading it waits as a pending fix."""
    legacy: bool = True
    """Whether it is read as releases 0.1 and 0.2 read it. After a fix, that is so only if a question is open."""

    @classmethod
    def from_fields(cls, **fields: object) -> Self:
        """Build an entry, raising `InputError` for the first invalid field."""
        try:
            return cls.model_validate(fields)
        except ValidationError as error:
            problem = error.errors()[0]
            raise InputError(msg("{key} cannot be {value}.", key=problem["loc"][0], value=problem["input"])) from None


class Location(StoredModel):
    """Where a corrected game is in one version of a file. Results are those of that file's first player."""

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
    """A change to the result of one game, or its voiding.

    The game is identified by the players and the day in `told`, and by `turn`. Each file that starts to count is
    searched for it once, and `locations` holds the matches.
    """

    told: CorrectedGame
    turn: int = 0
    """Which of the two players' games of that day it is, from 0."""
    locations: list[Location]
    table: str
    """The game as a table, for a version of its file that lacks it."""
    revived_in: list[str] = []
    """The SHA-256 of each file that dropped the game, where the user chose to keep the correction."""
    yields_to: list[str] = []
    """The SHA-256 of each file that the user chose over the correction."""
    withdrawn: bool = False
    revision: int
    """Under the first revision, a game was identified by its row alone, and voiding it dropped its printed ratings."""


class Adoption(StoredModel):
    """The record of a decision to put a rule book in force."""

    book: str
    """The text of a reform's file."""
    reason: str = ""
    when: date
    backdated: bool = False
    came_with: str = ""
    """The id of the added file, an approval, that brought these rules."""


class SavedProposal(StoredModel):
    """A stored proposal. `book` and `base` are texts of reform files."""

    id: str
    book: str
    base: str
    """The rules that were in force when it was saved."""
    removed: bool = False


class Link(StoredModel):
    """The stored entry of one approval. `pins` names the folder of the pins that went into it."""

    path: str
    """Where it was saved. It may have been renamed since, so it is identified by its fingerprint."""
    fingerprint: str
    summary: str = Field(pattern="^([0-9a-f]{64})?$")
    """The SHA-256 of the register's copy of its record, list and rules, which is enough to go on if it is lost."""
    pins: str
    annulment: Annulment | None = None
    came_with: str = ""
    attached: bool = False
    """Whether it is earlier work that the user attached, and can take out again."""


class RegisterState(StoredModel):
    """Everything that a register stores in `register.json`."""

    format: int = FORMAT
    serial: int = 0
    """The number of its snapshot."""
    name: str = ""
    put_away: bool = False
    files: list[StoredFile] = []
    columns: dict[str, str] = {}
    """The column that each header stands for. A position is written #0."""
    official_columns: dict[str, str] = {}
    layouts: list[Layout] = []
    """Every layout that a file is or was read with, once."""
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
    """The day this state was saved, if it has replaced a damaged one and has not changed since."""

    @property
    def current_files(self) -> list[StoredFile]:
        """The newest version of each file, in the order in which the files were first added."""
        newest = {file.slot: file for file in self.files if not file.removed}
        return [newest[slot] for slot in sorted(newest)]

    @property
    def counted_files(self) -> list[StoredFile]:
        """The current files that the ratings are computed from: all but the official list."""
        return [file for file in self.current_files if file.kind != "official"]

    @property
    def replaceable_files(self) -> list[StoredFile]:
        """The files that can have a new version: all but an approval that the register began from."""
        approvals = {link.came_with for link in self.approvals}
        return [file for file in self.current_files if file.id not in approvals]

    @property
    def official(self) -> StoredFile | None:
        return next((file for file in self.current_files if file.kind == "official"), None)

    @property
    def active_links(self) -> list[Link]:
        """The approvals, except those that came with a file that no longer counts."""
        sources = self._active_sources
        return [link for link in self.approvals if link.came_with in sources]

    @property
    def active_adoptions(self) -> list[Adoption]:
        """The adoptions, except those that came with a file that no longer counts."""
        sources = self._active_sources
        return [adoption for adoption in self.adoptions if adoption.came_with in sources]

    @property
    def _active_sources(self) -> set[str]:
        """The values of `came_with` that count: empty, or the id of a counted file."""
        return {"", *(file.id for file in self.counted_files)}

    @property
    def remembered_layouts(self) -> list[Layout]:
        """The layouts of the current files, that of the last added first."""
        current = {file.id for file in self.current_files}
        numbers = dict.fromkeys(n for file in reversed(self.files) if file.id in current for n in file.layouts)
        return [self.layouts[number] for number in numbers]

    def layouts_of(self, file: StoredFile) -> list[Layout]:
        return [self.layouts[number] for number in file.layouts]

    def set_layouts(self, file: StoredFile, layouts: Sequence[Layout]) -> None:
        """Give a file its layouts, and add those that are new to the register's."""
        distinct = list(dict.fromkeys(checked_layouts(layouts)))
        self.layouts += [layout for layout in distinct if layout not in self.layouts]
        file.layouts = list(map(self.layouts.index, distinct))

    def name_columns(self, columns: ColumnMapping | None, given_with: StoredFile | None = None) -> None:
        """Remember the roles that the user has named, for the official list or for all the other files.

        Those that are named by position change the layouts of no file but the one that they are given with.
        """
        official = given_with is not None and given_with.kind == "official"
        (self.official_columns if official else self.columns).update(as_columns(columns))
        mapping = normalise_mapping(columns)
        by_heading: dict[str | int, str] = {key: role for key, role in mapping.items() if isinstance(key, str)}
        for file in (file for file in self.files if mapping and (file.kind == "official") == official):
            named = mapping if given_with is None or given_with.id == file.id else by_heading
            self.set_layouts(file, [with_named_roles(layout, named) for layout in self.layouts_of(file)])

    def is_overruled(self, correction: Correction) -> bool:
        """Whether the user has chosen a file over this correction."""
        return any(file.sha256 in correction.yields_to and not file.removed for file in self.files)

    @property
    def next_pins(self) -> str:
        """The folder of the next list's pins: the first that no approval has used."""
        used = {link.pins for link in self.approvals}
        return next(name for number in count(1) if (name := f"list-{number}") not in used)

    @property
    def free_slot(self) -> int:
        return max((file.slot for file in self.files), default=-1) + 1


def as_columns(columns: ColumnMapping | None) -> dict[str, str]:
    """Convert column choices, in any form that `read_history` accepts, to their stored form."""
    pairs = columns.items() if isinstance(columns, Mapping) else enumerate(columns or ())
    return {f"#{header}" if isinstance(header, int) else str(header): name or "" for header, name in pairs}


def as_events(rows: Iterable[Mapping[str, object]] | None) -> list[dict[str, str]]:
    """Convert the rows of an events table to their stored form, with every cell as text."""
    rows = list(rows or ())
    if not all(isinstance(row, Mapping) for row in rows):
        raise InputError(msg("Give the details of events as a list, with a dictionary for each event."))
    return [{str(column): cell_text(cell) for column, cell in row.items()} for row in rows]


def validation_error(path: Path, error: ValidationError) -> InputError:
    """Return the error for a JSON file that fails validation, naming the first bad field."""
    place = ".".join(map(str, error.errors()[0]["loc"]))
    return InputError(
        msg('{file} is damaged at "{place}". Correct it, or put back a copy of the file.', file=path, place=place)
    )
