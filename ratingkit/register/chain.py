"""A register's chain of approvals: which are in force, which one a new list follows, and which it replaces."""

import io
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import NamedTuple

from ratingkit.approvals.approval import open_approval_file, zip_parts
from ratingkit.approvals.changes import SUMMARY_PARTS, EarlierApproval
from ratingkit.approvals.draft import Draft, runs_of
from ratingkit.approvals.parts import read_books
from ratingkit.approvals.record import Record, read_records, record_of
from ratingkit.approvals.status import APPROVED_FOLDER, KnownApprovals
from ratingkit.errors import InputError
from ratingkit.folders import free_path
from ratingkit.history import Upload
from ratingkit.history.origins import OpenedApproval
from ratingkit.io import approval_files, sheets
from ratingkit.register.copies import copy_path, digest_of, store_copy
from ratingkit.register.state import Adoption, Link, RegisterState
from ratingkit.rules import reform_text
from ratingkit.storage import save
from ratingkit.text.language import Message, current_language, msg, say

_SIGNATURE_FIELDS = {"by", "decision", "note", "on", "study", "options", "corrections"}


class StoredApproval(NamedTuple):
    """An approval's entry in the chain, as its record describes it. Its figures are checked when it is opened."""

    link: Link
    fingerprint: str
    path: Path | None
    """Where its file is now. None if that is lost."""
    summary_path: Path
    record: Record
    replaced: bool
    marks: tuple[Message, ...]

    @property
    def is_current(self) -> bool:
        """Whether it has been neither replaced nor annulled."""
        return not self.replaced and not self.link.annulment

    @property
    def label(self) -> Message:
        label = msg(
            "{paper}, approved on {day}", paper=self.record.label, day=self.record.when and self.record.when.date()
        )
        if titles := self.record.subject.get(current_language()):
            label = Message("{titles} · {paper}", {"titles": titles, "paper": label})
        if self.link.annulment:
            return msg("{paper} (annulled)", paper=label)
        if self.replaced:
            return msg("{paper} (replaced)", paper=label)
        return msg("{paper} (follows a replaced one)", paper=label) if self.marks else label

    @property
    def summary(self) -> EarlierApproval:
        """Its record, list and rules: from the register's copy, or from its own file if that copy is damaged."""
        if digest_of(self.summary_path) != self.link.summary:
            return EarlierApproval(open_approval_file(self.path or self.link.path))
        archive = sheets.open_zip(sheets.load_file(self.summary_path))
        parts = {name: sheets.read_member(archive, name, self.link.path) for name in SUMMARY_PARTS}
        return EarlierApproval(OpenedApproval(self.link.path, parts), self.open_whole)

    def open_whole(self) -> OpenedApproval | None:
        """Return all its parts, or None if its file is lost or damaged."""
        with suppress(InputError):
            return open_approval_file(self.path) if self.path else None
        return None


class Chain(NamedTuple):
    """Every approval of a register, oldest first: lists, and proposals and studies too."""

    approvals: list[StoredApproval]
    unreadable: list[Link]
    """The approvals of which neither the file nor the summary is left."""

    @property
    def lists(self) -> list[StoredApproval]:
        """The rating lists, except those that were annulled."""
        return [approval for approval in self.approvals if approval.record.is_list and not approval.link.annulment]

    @property
    def current_lists(self) -> list[StoredApproval]:
        """The lists that are neither replaced nor annulled, in order of their days."""
        return sorted(
            (approval for approval in self.lists if approval.is_current), key=lambda approval: approval.record.on or ""
        )

    @property
    def last_day(self) -> date | None:
        """The day of the last approved list, if there is one."""
        return self.current_lists[-1].record.day if self.current_lists else None

    @property
    def warnings(self) -> list[Message]:
        """A warning for each approval whose file is lost, unless it was annulled."""
        lost = [*self.unreadable, *(approval.link for approval in self.approvals if not approval.path)]
        return [
            msg(
                "The approval {file} is missing or damaged. "
                "You can go on working, but its report cannot be printed or checked. "
                "If you have a copy, add it like any other file.",
                file=Path(link.path).name,
            )
            for link in lost
            if not link.annulment
        ]

    def of_day(self, day: date | None) -> StoredApproval | None:
        """The list that an approval of this day would replace. A list with no day replaces none."""
        return next((approval for approval in reversed(self.current_lists) if day and approval.record.day == day), None)

    def before(self, day: date | None) -> StoredApproval | None:
        """The list that a list of this day would follow."""
        for approval in reversed(self.current_lists):
            if not (day and approval.record.day and approval.record.day >= day):
                return approval
        return None

    def duplicate_of(self, parts: Mapping[str, bytes]) -> StoredApproval | None:
        """Return the approval in force that has the same contents and signature, as after a second click."""
        record = record_of(parts, "")
        # Lists with no day replace none, so only the last of them is in force.
        for approval in reversed(self.approvals if record.on or not record.is_list else self.lists[-1:]):
            same_signature = approval.record.model_dump(include=_SIGNATURE_FIELDS) == record.model_dump(
                include=_SIGNATURE_FIELDS
            )
            if (
                same_signature
                and not approval.marks
                and approval.path
                and _content_digests(approval.summary.opened.parts) == _content_digests(parts)
            ):
                return approval
        return None

    def replaced_by(self, draft: Draft) -> StoredApproval | None:
        """Return the proposal or health report that a draft would replace: one of the same day and rules."""
        return next((approval for approval in self.like(draft) if approval.record.on == draft.record.on), None)

    def like(self, draft: Draft) -> Iterator[StoredApproval]:
        """Yield the approvals in force of the same study under the same rules, of any day, the latest first."""
        record = draft.record
        books = [run.book.titled("") for run in runs_of(draft.result)]
        for approval in reversed(self.approvals):
            if (
                approval.is_current
                and _subject(approval.record) == _subject(record)
                and (whole := approval.open_whole())
            ):
                stored = read_books(whole.parts, record.reforms)
                if [book.titled("") for book in stored] == books:
                    yield approval


def _subject(record: Record) -> tuple[object, ...]:
    """Return what a proposal or study is about, for comparison with another."""
    return record.reforms, record.study, {**record.options, "recommendation": None}


def chain_of(folder: Path, state: RegisterState) -> Chain:
    """Build the chain from the state's links and the approvals' files."""
    links = [(link.fingerprint or _fingerprint_by_name(folder, link, state), link) for link in state.active_links]
    paths, records = _find_approvals(folder, dict(links))
    known = KnownApprovals(records, {fingerprint: link.annulment for fingerprint, link in links if link.annulment})
    approvals = [
        StoredApproval(
            link,
            fingerprint,
            paths.get(fingerprint),
            copy_path(folder, link.summary),
            records[fingerprint],
            fingerprint in known.replacements,
            known.warnings_for(records[fingerprint], fingerprint),
        )
        for fingerprint, link in links
        if fingerprint in records
    ]
    return Chain(approvals, [link for fingerprint, link in links if fingerprint not in records])


def _fingerprint_by_name(folder: Path, link: Link, state: RegisterState) -> str:
    """Find the fingerprint of an approval that was missing at migration, by its file's name or the day in that name.

    Format 1 identified an approval only by its name.
    """
    name = Path(link.path).name
    linked = {other.fingerprint for other in state.approvals}
    unlinked = [
        (path, key, record) for path, key, record in read_records(_candidate_paths(folder, [link])) if key not in linked
    ]
    by_name = {fingerprint for path, fingerprint, _ in unlinked if path.name == name}
    by_day = {fingerprint for _, fingerprint, record in unlinked if record.on and name.startswith(record.on)}
    return next((matches.pop() for matches in (by_name, by_day) if len(matches) == 1), "")


def _find_approvals(folder: Path, links: Mapping[str, Link]) -> tuple[dict[str, Path], dict[str, Record]]:
    """Return the approvals' files, under whatever names, and records. A lost file's record comes from its summary."""
    paths = dict[str, Path]()
    records = dict[str, Record]()
    missing = set(links)
    for path, fingerprint, record in read_records(_candidate_paths(folder, links.values())) if links else ():
        if fingerprint in missing:
            paths[fingerprint], records[fingerprint] = path, record
            missing.remove(fingerprint)
        if not missing:
            break
    summaries = (copy_path(folder, links[fingerprint].summary) for fingerprint in missing)
    records |= {fingerprint: record for _, fingerprint, record in read_records(summaries) if fingerprint in missing}
    return paths, records


def _candidate_paths(folder: Path, links: Iterable[Link]) -> Iterator[Path]:
    """Where approvals may be, the likeliest first."""
    yield from (folder / link.path for link in links)
    yield from sorted((folder / APPROVED_FOLDER).rglob("*"))
    yield from sorted(folder.rglob("*.zip"))


def link_to(folder: Path, path: Path, parts: Mapping[str, bytes], pins: str = "") -> Link:
    """Return the link for an approval that has been saved in the register, and store a copy of its summary."""
    return Link(
        path=path.relative_to(folder).as_posix(),
        fingerprint=approval_files.fingerprint_of(parts),
        summary=store_copy(folder, zip_parts({name: parts[name] for name in SUMMARY_PARTS})),
        pins=pins or path.stem,
    )


def is_approval(upload: Upload) -> bool:
    try:
        return approval_files.MANIFEST in zipfile.ZipFile(io.BytesIO(upload.content)).namelist()
    except zipfile.BadZipFile:
        return False


def lost_approval(folder: Path, state: RegisterState, upload: Upload) -> StoredApproval | None:
    """Return the register's approval that this upload is a copy of, if that approval's file is lost."""
    if not is_approval(upload):
        return None
    lost = {approval.fingerprint: approval for approval in chain_of(folder, state).approvals if not approval.path}
    return lost.get(approval_files.fingerprint_of(open_approval_file(upload).parts)) if lost else None


def open_chain_start(upload: Upload) -> EarlierApproval:
    """Open an approval for a register to start from, and raise unless it is a rating list."""
    approval = EarlierApproval(open_approval_file(upload))
    if not approval.record.is_list:
        raise InputError(
            msg(
                "{file} is an approved proposal or health report. "
                "To carry on from an approval, choose that of a rating list.",
                file=upload.name,
            )
        )
    return approval


class ApprovalFile(NamedTuple):
    """An approved list that was added as one of a register's files, and that file's id."""

    upload: Upload
    id: str


def import_chain(
    folder: Path, state: RegisterState, file: ApprovalFile, *, adopt: bool = True, search_in: Path | None = None
) -> None:
    """Start the chain from an approved list, preceded by those of its ancestors that are in the folder `search_in`."""
    approval = open_chain_start(file.upload)
    others = {key: (path, record) for path, key, record in read_records(search_in.glob("*.zip") if search_in else ())}
    for upload in (*map(sheets.load_file, _ancestors(approval.record, others)), file.upload):
        store_approval(folder, state, upload, came_with=file.id)
    if adopt:
        book = reform_text(approval.book, pinned=True)
        reason = str(approval.record.label)
        state.adoptions.append(Adoption(book=book, reason=reason, when=date.today(), came_with=file.id))


def store_approval(folder: Path, state: RegisterState, upload: Upload, *, came_with: str = "") -> None:
    """Copy an approval into the register, unless it is there. Without `came_with` it is marked as attached."""
    parts = open_approval_file(upload).parts
    if approval_files.fingerprint_of(parts) not in (link.fingerprint for link in state.active_links):
        link = link_to(folder, save(new_path(folder, upload.name), upload.content, replace=False), parts)
        state.approvals.append(link.model_copy(update={"came_with": came_with, "attached": not came_with}))


def file_name_of(parts: Mapping[str, bytes]) -> str:
    """Name an approval's file by its day, kind and decision, so that those in one folder can be told apart."""
    record = record_of(parts, "")
    decision = say("no. {number}", number=record.decision) if record.decision else ""
    words = (record.on, str(record.kind), decision, say("corrected") if record.replaces else "")
    return " ".join(filter(None, words)) + ".zip"


def new_path(folder: Path, name: str) -> Path:
    """Return an unused path with this name in the register's folder of approvals."""
    return free_path(folder / APPROVED_FOLDER, name)


def _content_digests(parts: Mapping[str, bytes]) -> dict[str, str]:
    """The hashes of the results, rules and pins. All else follows from them."""
    digests = approval_files.parse_manifest(parts[approval_files.MANIFEST])
    return {name: digests[name] for name in digests if name.startswith(("read/", "dossier/")) or name.endswith(".toml")}


def _ancestors(record: Record, others: Mapping[str, tuple[Path, Record]]) -> list[Path]:
    """The approvals that one follows or replaces, and theirs in turn, oldest first."""
    ancestors: dict[str, tuple[Path, Record]] = {}
    pending = [record.previous, record.replaces]
    while pending:
        key = pending.pop()
        if key in others and key not in ancestors:
            ancestors[key] = others[key]
            pending += [others[key][1].previous, others[key][1].replaces]
    return [path for path, _ in sorted(ancestors.values(), key=lambda pair: str(pair[1].when))]
