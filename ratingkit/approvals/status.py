"""Find out from the files around an approval whether it has been annulled or replaced."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Self

from pydantic import BaseModel, ValidationError

from ratingkit.approvals.record import Record, read_records
from ratingkit.folders import REGISTER_SUBFOLDER, STATE_FILE
from ratingkit.storage import is_clutter, save
from ratingkit.text.language import Message, msg

APPROVED_FOLDER = Path(REGISTER_SUBFOLDER, "approved")
_ANNULMENT_SUFFIX = ".annulled.json"


class Annulment(BaseModel, defer_build=True):
    """The record that an approved list was annulled: which, when and why."""

    fingerprint: str
    when: date
    reason: str

    def save_in(self, folder: Path) -> None:
        """Save it beside the approvals, so that `verify` can find it without the register."""
        save(folder / (self.fingerprint + _ANNULMENT_SUFFIX), self.model_dump_json(indent=1).encode())


@dataclass(frozen=True)
class KnownApprovals:
    """A set of approvals' records and annulments, by fingerprint."""

    records: Mapping[str, Record]
    annulments: Mapping[str, Annulment]

    @classmethod
    def in_folders(cls, folders: Iterable[Path]) -> Self:
        records, annulments = dict[str, Record](), dict[str, Annulment]()
        for folder in folders:
            records |= {fingerprint: record for _, fingerprint, record in read_records(folder.glob("*.zip"))}
            for path in folder.glob("*" + _ANNULMENT_SUFFIX):
                with suppress(OSError, ValidationError):
                    annulment = Annulment.model_validate_json(path.read_bytes())
                    annulments[annulment.fingerprint] = annulment
        return cls(records, annulments)

    @cached_property
    def replacements(self) -> dict[str, str]:
        """The fingerprint of each replaced approval's replacement. An annulled approval replaces nothing."""
        return {
            record.replaces: fingerprint
            for fingerprint, record in self.records.items()
            if record.replaces and fingerprint not in self.annulments
        }

    def warnings_for(self, record: Record, fingerprint: str) -> tuple[Message, ...]:
        """Return a warning if an approval was annulled or replaced, or rests on one that has since been replaced."""
        replacements = self.replacements
        if annulment := self.annulments.get(fingerprint):
            return (msg("It was annulled on {day}. Reason: {reason}", day=annulment.when, reason=annulment.reason),)
        if newer := replacements.get(fingerprint):
            mark = msg(
                "It has been replaced by: {paper}, with the fingerprint {fingerprint}.",
                paper=self.records[newer].label,
                fingerprint=newer,
            )
            return (mark,)
        seen = {fingerprint, record.replaces}
        while replacements and record.previous in self.records and record.previous not in seen:
            earlier = record.previous
            record = self.records[earlier]
            if earlier in replacements:
                mark = msg(
                    "It follows on from an approval that has since been replaced: {paper}, with the fingerprint "
                    "{fingerprint}.",
                    paper=record.label,
                    fingerprint=earlier,
                )
                return (mark,)
            seen |= {earlier, record.replaces}
        return ()


def conflict_warnings(inner: Path) -> tuple[Message, ...]:
    """Return a warning for each extra copy of a register's state, as a cloud drive may leave beside it."""
    copies = inner.glob("*register*.json") if inner.name == REGISTER_SUBFOLDER else ()
    return tuple(
        msg(
            "This club was changed on two computers at once, and the work done on one of them is missing here. "
            "That work is in the file {file}. Move that file out of the club's folder, and do the work again.",
            file=path,
        )
        for path in sorted(copies)
        if path.name != STATE_FILE and not is_clutter(path)
    )
