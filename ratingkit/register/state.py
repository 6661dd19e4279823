"""All that a register remembers, as `register.json` holds it. `docs/register.md` describes the folder."""

import json
from datetime import date
from itertools import count
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from ratingkit.errors import InputError
from ratingkit.folders import read_json
from ratingkit.papers.record import CorrectedGame
from ratingkit.storage import check_format, save
from ratingkit.text.language import msg

FORMAT = 1
INNER = "_register"
"""The subfolder for everything but the files that were given."""
Kind = Literal["games", "players", "awards", "events", "official"]
Repeats = Literal["replace", "separate"]


class Stored(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)


class KeptFile(Stored):
    """A file as it was given, with the reading choices that are its alone."""

    name: str
    path: str
    """Its name in the folder, which no other version has."""
    source: str = ""
    """Where on disk it was added from."""
    slot: int
    """Versions of one file share a slot. The last that is not removed counts."""
    removed: bool = False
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


class Spot(Stored):
    """Where a corrected game stands in one file, with its result as that file's colours have it."""

    path: str
    sheet: int
    row: int
    turn: int
    """Which of the row's games it is, from 0: a crosstable's row has several."""
    names: tuple[str, str]
    before: str
    after: str | None


class Correction(Stored):
    """One game given another result, or voided. It applies wherever one of its `spots` is among the games."""

    told: CorrectedGame
    spots: list[Spot]
    table: str
    """The game as a table, for a version of its file that lacks it."""
    revived_in: list[str] = []
    """The paths of the files that dropped the game, and against which the correction stands."""
    yields_to: list[str] = []
    """The paths of the files that stand against it."""
    withdrawn: bool = False


class Adoption(Stored):
    book: str
    """The text of a reform's file."""
    reason: str = ""
    when: date
    backdated: bool = False
    came_with: str = ""
    """The path of the approval among the files whose rules these are."""


class SavedProposal(Stored):
    id: str
    book: str
    base: str
    """The rules that were in force when it was saved."""
    removed: bool = False


class Link(Stored):
    """An approval of the register, and the folder of the pins that went into it."""

    path: str
    pins: str
    came_with: str = ""
    attached: bool = False
    """Whether it is earlier work that the user attached, and can take out again."""


class State(Stored):
    format: int = FORMAT
    name: str = ""
    put_away: bool = False
    files: list[KeptFile] = []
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

    @property
    def standing(self) -> list[KeptFile]:
        """The newest version of each file, in the order in which the first versions came."""
        newest = {file.slot: file for file in self.files if not file.removed}
        return [newest[slot] for slot in sorted(newest)]

    @property
    def counted(self) -> list[KeptFile]:
        return [file for file in self.standing if file.kind != "official"]

    @property
    def official(self) -> KeptFile | None:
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
        return {"", *(file.path for file in self.counted)}

    @property
    def next_pins(self) -> str:
        """The folder of the next list's pins: the first that no approval has used."""
        used = {link.pins for link in self.approvals}
        return next(name for number in count(1) if (name := f"list-{number}") not in used)

    @property
    def free_slot(self) -> int:
        return max((file.slot for file in self.files), default=-1) + 1


def state_path(folder: Path) -> Path:
    return folder / INNER / "register.json"


def load_state(folder: Path) -> State:
    path = state_path(folder)
    fields = read_json(path)
    check_format(str(path), fields.get("format"), FORMAT)
    try:
        return State.model_validate(fields)
    except ValidationError as error:
        raise misshapen(path, error) from None


def save_state(folder: Path, state: State) -> None:
    fields = {"format": FORMAT, **state.model_dump(mode="json", exclude_defaults=True)}
    save(state_path(folder), json.dumps(fields, ensure_ascii=False, indent=1).encode())


def misshapen(path: Path, error: ValidationError) -> InputError:
    place = ".".join(map(str, error.errors()[0]["loc"]))
    return InputError(
        msg('{file} is damaged at "{place}". Correct it, or put back a copy of the file.', file=path, place=place)
    )
