"""A register's approvals: which stand, which one a new list follows, and which it replaces."""

import io
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import NamedTuple

from ratingkit.approvals.approval import opened, zipped
from ratingkit.approvals.changes import SUMMARY, Earlier
from ratingkit.approvals.draft import Draft, runs_of
from ratingkit.approvals.parts import books_in
from ratingkit.approvals.record import Record, record_of, records_in
from ratingkit.approvals.status import APPROVED, KnownApprovals
from ratingkit.errors import InputError
from ratingkit.folders import free_path
from ratingkit.history import Upload
from ratingkit.history.origins import OpenedApproval
from ratingkit.io import approval_files, sheets
from ratingkit.register.copies import copy_path, digest_of, keep_copy
from ratingkit.register.state import Adoption, Link, RegisterState
from ratingkit.rules import reform_text
from ratingkit.storage import save
from ratingkit.text.language import Message, msg, say

_SIGNED = {"by", "decision", "note", "on", "study", "options", "corrections"}


class Approved(NamedTuple):
    """An approval as a list of them shows it. Its figures are checked when it is opened."""

    link: Link
    fingerprint: str
    path: Path | None
    """Where its file is now. None if that is lost."""
    summary_path: Path
    record: Record
    replaced: bool
    marks: tuple[Message, ...]

    @property
    def stands(self) -> bool:
        return not self.replaced and not self.link.annulment

    @property
    def label(self) -> Message:
        paper = msg(
            "{paper}, approved on {day}", paper=self.record.label, day=self.record.when and self.record.when.date()
        )
        if self.link.annulment:
            return msg("{paper} (annulled)", paper=paper)
        if self.replaced:
            return msg("{paper} (replaced)", paper=paper)
        return msg("{paper} (rests on a replaced one)", paper=paper) if self.marks else paper

    @property
    def earlier(self) -> Earlier:
        if digest_of(self.summary_path) != self.link.summary:
            return Earlier(opened(self.path or self.link.path))
        archive = sheets.open_zip(sheets.load(self.summary_path))
        parts = {name: sheets.unzipped(archive, name, self.link.path) for name in SUMMARY}
        return Earlier(OpenedApproval(self.link.path, parts), self.open_whole)

    def open_whole(self) -> OpenedApproval | None:
        """All its parts, unless its file is lost or damaged."""
        with suppress(InputError):
            return opened(self.path) if self.path else None
        return None


class Chain(NamedTuple):
    """Every approval of a register, oldest first: lists, and proposals and studies too."""

    papers: list[Approved]
    unknown: list[Link]
    """The approvals of which neither the file nor the summary is left."""

    @property
    def lists(self) -> list[Approved]:
        """The rating lists, but for those that were annulled."""
        return [paper for paper in self.papers if paper.record.is_list and not paper.link.annulment]

    @property
    def standing(self) -> list[Approved]:
        """The lists that nothing has replaced, by their days."""
        return sorted((paper for paper in self.lists if paper.stands), key=lambda paper: paper.record.on or "")

    @property
    def last_day(self) -> date | None:
        return self.standing[-1].record.day if self.standing else None

    @property
    def warnings(self) -> list[Message]:
        """One for each approval whose file is lost, unless it was annulled."""
        lost = [*self.unknown, *(paper.link for paper in self.papers if not paper.path)]
        return [
            msg(
                "The approval {file} is missing or damaged. Work can go on, but that paper cannot be printed or "
                "checked. If you have a copy, add it like any other file.",
                file=Path(link.path).name,
            )
            for link in lost
            if not link.annulment
        ]

    def of_day(self, day: date | None) -> Approved | None:
        """The list that an approval of this day would replace. A list with no day replaces none."""
        return next((paper for paper in reversed(self.standing) if day and paper.record.day == day), None)

    def before(self, day: date | None) -> Approved | None:
        """The list that one of this day follows."""
        for paper in reversed(self.standing):
            if not (day and paper.record.day and paper.record.day >= day):
                return paper
        return None

    def twin_of(self, parts: Mapping[str, bytes]) -> Approved | None:
        """The approval that stands, and that has just these contents and this signature: a second click's."""
        record = record_of(parts, "")
        # Lists with no day replace none, so only the last of them stands.
        for paper in reversed(self.papers if record.on or not record.is_list else self.lists[-1:]):
            same_words = paper.record.model_dump(include=_SIGNED) == record.model_dump(include=_SIGNED)
            if (
                same_words
                and not paper.marks
                and paper.path
                and _contents(paper.earlier.opened.parts) == _contents(parts)
            ):
                return paper
        return None

    def rival_of(self, draft: Draft) -> Approved | None:
        """The proposal or health report that stands, and is of the same day and about the same rules."""
        record, books = draft.record, [run.book.titled("") for run in runs_of(draft.result)]
        for paper in reversed(self.papers):
            if paper.stands and _subject(paper.record) == _subject(record) and (whole := paper.open_whole()):
                stored = books_in(whole.parts, record.reforms)
                if [book.titled("") for book in stored] == books:
                    return paper
        return None


def _subject(record: Record) -> tuple[object, ...]:
    return record.on, record.reforms, record.study, {**record.options, "recommendation": None}


def chain_of(folder: Path, state: RegisterState) -> Chain:
    links = [(link.fingerprint or _fingerprint_by_name(folder, link, state), link) for link in state.links]
    paths, records = _find(folder, dict(links))
    known = KnownApprovals(records, {fingerprint: link.annulment for fingerprint, link in links if link.annulment})
    papers = [
        Approved(
            link,
            fingerprint,
            paths.get(fingerprint),
            copy_path(folder, link.summary),
            records[fingerprint],
            fingerprint in known.replacements,
            known.marks_of(records[fingerprint], fingerprint),
        )
        for fingerprint, link in links
        if fingerprint in records
    ]
    return Chain(papers, [link for fingerprint, link in links if fingerprint not in records])


def _fingerprint_by_name(folder: Path, link: Link, state: RegisterState) -> str:
    """Format 1 knew an approval only by its name. One that was not there is sought by that, or by the day in it."""
    name, linked = Path(link.path).name, {other.fingerprint for other in state.approvals}
    strays = [found for found in records_in(_places(folder, [link])) if found[1] not in linked]
    by_name = {fingerprint for path, fingerprint, _ in strays if path.name == name}
    by_day = {fingerprint for _, fingerprint, record in strays if record.on and name.startswith(record.on)}
    return next((found.pop() for found in (by_name, by_day) if len(found) == 1), "")


def _find(folder: Path, links: Mapping[str, Link]) -> tuple[dict[str, Path], dict[str, Record]]:
    """Each approval's file, under whatever name, and its record, which the summary has if the file is lost."""
    paths, records, missing = dict[str, Path](), dict[str, Record](), set(links)
    for path, fingerprint, record in records_in(_places(folder, links.values())) if links else ():
        if fingerprint in missing:
            paths[fingerprint], records[fingerprint] = path, record
            missing.remove(fingerprint)
        if not missing:
            break
    summaries = (copy_path(folder, links[fingerprint].summary) for fingerprint in missing)
    records |= {fingerprint: record for _, fingerprint, record in records_in(summaries) if fingerprint in missing}
    return paths, records


def _places(folder: Path, links: Iterable[Link]) -> Iterator[Path]:
    """Where approvals may be, the likeliest first."""
    yield from (folder / link.path for link in links)
    yield from sorted((folder / APPROVED).rglob("*"))
    yield from sorted(folder.rglob("*.zip"))


def link_to(folder: Path, path: Path, parts: Mapping[str, bytes], pins: str = "") -> Link:
    """The entry of an approval that has been put into the register. Its summary is kept too."""
    return Link(
        path=path.relative_to(folder).as_posix(),
        fingerprint=approval_files.fingerprint_of(parts),
        summary=keep_copy(folder, zipped({name: parts[name] for name in SUMMARY})),
        pins=pins or path.stem,
    )


def is_approval(upload: Upload) -> bool:
    try:
        return approval_files.MANIFEST in zipfile.ZipFile(io.BytesIO(upload.content)).namelist()
    except zipfile.BadZipFile:
        return False


def lost_approval(folder: Path, state: RegisterState, upload: Upload) -> Approved | None:
    """The approval of the register whose file is lost, and which this is a copy of."""
    if not is_approval(upload):
        return None
    lost = {paper.fingerprint: paper for paper in chain_of(folder, state).papers if not paper.path}
    return lost.get(approval_files.fingerprint_of(opened(upload).parts)) if lost else None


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
    folder: Path,
    state: RegisterState,
    upload: Upload,
    file_id: str,
    *,
    adopt: bool = True,
    elsewhere: Path | None = None,
) -> None:
    """Carry on from the approved list that is one of the files: after it and those before it that lie `elsewhere`."""
    approval = start_of_chain(upload)
    others = {key: (path, record) for path, key, record in records_in(elsewhere.glob("*.zip") if elsewhere else ())}
    for earlier in (*map(sheets.load, _ancestors(approval.record, others)), upload):
        keep_approval(folder, state, earlier, came_with=file_id)
    if adopt:
        book, reason = reform_text(approval.book, pinned=True), str(approval.record.label)
        state.adoptions.append(Adoption(book=book, reason=reason, when=date.today(), came_with=file_id))


def keep_approval(folder: Path, state: RegisterState, upload: Upload, *, came_with: str = "") -> None:
    """Copy an approval into the register, unless it is there. One that came with no file is attached."""
    parts = opened(upload).parts
    if approval_files.fingerprint_of(parts) not in (link.fingerprint for link in state.links):
        link = link_to(folder, save(new_path(folder, upload.name), upload.content, replace=False), parts)
        state.approvals.append(link.model_copy(update={"came_with": came_with, "attached": not came_with}))


def file_name_of(parts: Mapping[str, bytes]) -> str:
    """By its day, kind and decision, so that a folder of them can be told apart."""
    record = record_of(parts, "")
    decision = say("no. {number}", number=record.decision) if record.decision else ""
    words = (record.on, str(record.kind), decision, say("corrected") if record.replaces else "")
    return " ".join(filter(None, words)) + ".zip"


def new_path(folder: Path, name: str) -> Path:
    return free_path(folder / APPROVED, name)


def _contents(parts: Mapping[str, bytes]) -> dict[str, str]:
    """The hashes of the results, rules and pins. All else follows from them."""
    digests = approval_files.stated_digests(parts[approval_files.MANIFEST])
    return {name: digests[name] for name in digests if name.startswith(("read/", "dossier/")) or name.endswith(".toml")}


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
