"""An approval's metadata, as stored in `approval.json`."""

import zipfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import date, datetime
from functools import lru_cache
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from ratingkit import __version__
from ratingkit.days import parse_day
from ratingkit.errors import InputError
from ratingkit.io import approval_files, sheets
from ratingkit.storage import file_stamp
from ratingkit.text.language import Message, msg

MAX_RECORD_BYTES = 10_000_000


class CorrectedGame(BaseModel):
    """A game whose result a register corrected, with the reason. `after` is None if it was voided."""

    model_config = ConfigDict(defer_build=True)

    day: date | None
    event: str
    player1: str
    player2: str
    before: str
    after: str | None
    reason: str


class Record(BaseModel):
    """An approval's metadata: the contents of `approval.json`.

    `previous` and `replaces` are fingerprints. A draft has no `by` or `when`.
    """

    model_config = ConfigDict(defer_build=True)

    format: int = approval_files.FORMAT
    version: str = __version__
    by: str = ""
    when: datetime | None = None
    decision: str = ""
    note: str = ""
    body: str = ""
    on: str | None = None
    reforms: int = 0
    warm_up: float = 0
    """The warm-up of a comparison that was stored without `options`."""
    study: Literal["", "checkup", "assessment"] = ""
    subject: dict[str, list[str]] = {}
    """The titles of a proposal's reforms, in each language."""
    options: dict[str, str | float | None] = {}
    split: str | None = None
    first_side: str = ""
    aliases: dict[str, str] = {}
    own_rules: list[str] = []
    corrections: list[CorrectedGame] = []
    unfinished: list[str] = []
    """The events that were not over, and were left for a later list."""
    given: list[str] = []
    """The SHA-256 of every file of results. Only those that the previous list did not have are among its parts."""
    annulled: list[str] = []
    """The fingerprints of the register's lists that had been annulled, so that it cannot have one of those itself."""
    previous: str = ""
    previous_on: str | None = None
    causes: dict[str, list[str]] = {}
    replaces: str = ""
    replaces_on: str | None = None
    replaces_decision: str = ""
    replaces_causes: dict[str, list[str]] = {}
    notes: dict[str, list[str]] = {}
    left_out: dict[str, list[str]] = {}

    @property
    def day(self) -> date | None:
        """The day of the list."""
        return parse_day(self.on) if self.on else None

    @property
    def ledger_after(self) -> date | None:
        """The day of the previous list, if the stored ledger leaves out the lines up to it."""
        return parse_day(self.previous_on) if self.previous_on and self.on and self.format > 1 else None

    @property
    def is_list(self) -> bool:
        """Whether it is a rating list. Only lists form a chain: a proposal or a study approves no rating."""
        return not self.reforms and not self.study

    @property
    def kind(self) -> Message:
        if self.is_list:
            return msg("Rating list")
        return msg("Reform proposal") if self.reforms else msg("Health report")

    @property
    def label(self) -> Message:
        """The approval's name for display: its kind, day and decision."""
        return approval_label(self.kind, self.on, self.decision)

    @property
    def signature(self) -> Message:
        """Who approved it, when and by which decision, or else that it is a draft."""
        if not self.when:
            return msg("This is a draft. It has not been approved.")
        approved = msg("Approved by {by} on {day}.", by=self.by, day=self.when.date())
        decision = msg("Decision no. {number}.", number=self.decision)
        return Message("{a} {b}", {"a": approved, "b": decision}) if self.decision else approved

    @property
    def signed(self) -> Message:
        """A sentence that says who approved it and when, according to the file."""
        return msg("It says that {by} approved it on {day}.", by=self.by, day=self.when and self.when.date())


def approval_label(kind: Message, on: str | None, decision: str) -> Message:
    """Name an approval by its kind, and by its day and decision where it has them."""
    dated = msg("{kind} of {day}", kind=kind, day=parse_day(on)) if on else kind
    return msg("{paper}, decision no. {number}", paper=dated, number=decision) if decision else dated


def record_of(parts: Mapping[str, bytes], file: str) -> Record:
    """Parse the record among an approval's parts. `file` names the approval in an error."""
    try:
        return Record.model_validate(approval_files.read_record_json(parts, file))
    except ValidationError:
        raise sheets.damaged_file_error(file) from None


def read_records(paths: Iterable[Path]) -> Iterator[tuple[Path, str, Record]]:
    """Yield each approval's path, fingerprint and record, without checking its figures. Other files are skipped."""
    for path in paths:
        with suppress(OSError, KeyError, InputError, *sheets.DAMAGED_ZIP):
            yield path, *_read_record(path, file_stamp(path))


@lru_cache(2048)
def _read_record(path: Path, _stamp: object) -> tuple[str, Record]:
    """Read an approval's fingerprint and record. `_stamp` is in the cache key, so a changed file is read again."""
    with zipfile.ZipFile(path) as archive:
        parts = {
            name: archive.open(name).read(MAX_RECORD_BYTES) for name in (approval_files.MANIFEST, approval_files.RECORD)
        }
    return approval_files.fingerprint_of(parts), record_of(parts, path.name)
