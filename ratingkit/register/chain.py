"""A register's approvals: which stand, which one a new list follows, and which it replaces."""

import io
import zipfile
from collections.abc import Mapping
from datetime import date
from pathlib import Path
from typing import NamedTuple

from ratingkit.errors import InputError
from ratingkit.folders import free_path
from ratingkit.history import Upload, frozen
from ratingkit.history.sheets import load
from ratingkit.papers.approval import opened
from ratingkit.papers.changes import Earlier
from ratingkit.papers.record import Record, marks_of, record_of, records_in
from ratingkit.register.state import INNER, Adoption, Link, State
from ratingkit.rules import reform_text
from ratingkit.storage import save
from ratingkit.text.language import Message, msg, say

_SIGNED = {"by", "decision", "note", "on", "study", "options", "corrections"}


class Approved(NamedTuple):
    """An approval as a list of them shows it. Its figures are checked when it is opened."""

    path: Path
    fingerprint: str
    record: Record
    pins: str
    attached: bool
    replaced: bool
    marks: tuple[Message, ...]

    @property
    def label(self) -> Message:
        paper = msg(
            "{paper}, approved on {day}", paper=self.record.label, day=self.record.when and self.record.when.date()
        )
        if self.replaced:
            return msg("{paper} (replaced)", paper=paper)
        return msg("{paper} (rests on a replaced one)", paper=paper) if self.marks else paper

    @property
    def earlier(self) -> Earlier:
        return Earlier(opened(self.path))


class Chain(NamedTuple):
    """Every approval of a register, oldest first: lists, and proposals and studies too."""

    papers: list[Approved]

    @property
    def lists(self) -> list[Approved]:
        return [paper for paper in self.papers if paper.record.is_list]

    @property
    def standing(self) -> list[Approved]:
        """The lists that nothing has replaced, by their days."""
        return sorted((own for own in self.lists if not own.replaced), key=lambda own: own.record.on or "")

    @property
    def last_day(self) -> date | None:
        return self.standing[-1].record.day if self.standing else None

    def of_day(self, day: date | None) -> Approved | None:
        """The list that an approval of this day would replace. A list with no day replaces none."""
        return next((own for own in reversed(self.standing) if day and own.record.day == day), None)

    def before(self, day: date | None) -> Approved | None:
        """The list that one of this day follows."""
        earlier = (own for own in reversed(self.standing) if not (day and own.record.day and own.record.day >= day))
        return next(earlier, None)

    def twin_of(self, parts: Mapping[str, bytes]) -> Approved | None:
        """The approval that stands, and that has just these contents and this signature: a second click's."""
        record = record_of(parts, "")
        # Lists with no day replace none, so only the last of them stands.
        for own in reversed(self.papers if record.on or not record.is_list else self.lists[-1:]):
            same_words = own.record.model_dump(include=_SIGNED) == record.model_dump(include=_SIGNED)
            if same_words and not own.marks and _contents(opened(own.path).parts) == _contents(parts):
                return own
        return None


def chain_of(folder: Path, state: State) -> Chain:
    found = {path: (key, record) for path, key, record in records_in(folder / own.path for own in state.links)}
    for link in state.links:
        if folder / link.path not in found:
            raise InputError(
                msg("The approval {file} is missing or damaged. Put back a copy.", file=folder / link.path)
            )
    known = dict(found.values())
    replaced = {record.replaces for record in known.values()}
    return Chain(
        [
            Approved(path, key, record, link.pins, link.attached, key in replaced, marks_of(record, key, known))
            for link, (path, (key, record)) in zip(state.links, found.items(), strict=True)
        ]
    )


def is_approval(upload: Upload) -> bool:
    try:
        return frozen.MANIFEST in zipfile.ZipFile(io.BytesIO(upload.content)).namelist()
    except zipfile.BadZipFile:
        return False


def start_of_chain(upload: Upload) -> Earlier:
    """An approval from which a register can carry on."""
    approval = Earlier(opened(upload))
    if not approval.record.is_list:
        raise InputError(
            msg(
                "{file} is an approved proposal or study, not a rating list, so no period starts from it.",
                file=upload.name,
            )
        )
    return approval


def take_chain(
    folder: Path, state: State, upload: Upload, path: str, *, adopt: bool = True, elsewhere: Path | None = None
) -> None:
    """Carry on from the approved list at a `path`: after it and those before it that lie `elsewhere`."""
    approval = start_of_chain(upload)
    others = {key: (own, record) for own, key, record in records_in(elsewhere.glob("*.zip") if elsewhere else ())}
    for earlier in (*map(load, _ancestors(approval.record, others)), upload):
        keep_approval(folder, state, earlier, came_with=path)
    if adopt:
        book, reason = reform_text(approval.book), str(approval.record.label)
        state.adoptions.append(Adoption(book=book, reason=reason, when=date.today(), came_with=path))


def keep_approval(folder: Path, state: State, upload: Upload, *, came_with: str = "") -> None:
    """Copy an approval into the register, unless it is there. One that came with no file is attached."""
    if Earlier(opened(upload)).fingerprint not in (own.fingerprint for own in chain_of(folder, state).papers):
        path = save(new_path(folder, upload.name), upload.content, replace=False)
        link = Link(
            path=path.relative_to(folder).as_posix(), pins=path.stem, came_with=came_with, attached=not came_with
        )
        state.approvals.append(link)


def file_name_of(parts: Mapping[str, bytes]) -> str:
    """By its day, kind and decision, so that a folder of them can be told apart."""
    record = record_of(parts, "")
    decision = say("no. {number}", number=record.decision) if record.decision else ""
    words = (record.on, str(record.kind), decision, say("corrected") if record.replaces else "")
    return " ".join(filter(None, words)) + ".zip"


def new_path(folder: Path, name: str) -> Path:
    return free_path(folder / INNER / "approved", name)


def _contents(parts: Mapping[str, bytes]) -> dict[str, bytes]:
    """The results, rules and pins. All else follows from them."""
    return {
        name: part for name, part in parts.items() if name.startswith(("read/", "dossier/")) or name.endswith(".toml")
    }


def _ancestors(record: Record, others: Mapping[str, tuple[Path, Record]]) -> list[Path]:
    """The approvals that one follows or replaces, and theirs in turn, oldest first."""
    found: dict[str, tuple[Path, Record]] = {}
    wanted = [record.previous, record.replaces]
    while wanted:
        key = wanted.pop()
        if key in others and key not in found:
            found[key] = others[key]
            wanted += [others[key][1].previous, others[key][1].replaces]
    return [path for path, _ in sorted(found.values(), key=lambda pair: str(pair[1].when))]
