"""A finished calculation, frozen into one zip of readable files that anyone can check."""

import io
import json
import re
import zipfile
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from functools import cached_property
from pathlib import Path, PurePath

import pandas as pd

from ratingkit.approvals.changes import Earlier, last_approved
from ratingkit.approvals.dossier import Dossier, Pin, files_of, read_pins
from ratingkit.approvals.draft import Draft, Result, draft_of, following, replacing, result_of, runs_of
from ratingkit.approvals.parts import (
    books_in,
    check_figures,
    files_of_run,
    folder_of,
    read_part,
    run_from,
    same_figures,
)
from ratingkit.approvals.record import Record, record_of
from ratingkit.approvals.status import APPROVED, KnownApprovals, conflict_warnings
from ratingkit.engine.run import Run
from ratingkit.errors import InputError
from ratingkit.history import Upload
from ratingkit.history.origins import OpenedApproval
from ratingkit.io import approval_files, sheets
from ratingkit.io.reading import read_history
from ratingkit.io.writers.tables import csv_bytes, plain_tables, wrong_suffix
from ratingkit.storage import PathLike, save
from ratingkit.text.language import Message, msg

FINGERPRINT_LENGTH = 64


class ApprovalContents:
    """An approval's parts and its result, which are opened and checked on first use.

    The figures of runs that were `written` just now need not be read back, if they come out the same.
    """

    def __init__(self, open_file: Callable[[], OpenedApproval], written: Sequence[Run] = ()) -> None:
        self._open_file, self._written = open_file, written
        self._checked: tuple[Mapping[str, bytes], Result] | None = None

    @property
    def is_checked(self) -> bool:
        return self._checked is not None

    def checked(self) -> tuple[Mapping[str, bytes], Result]:
        if self._checked is None:
            file = self._open_file()
            self._checked, self._written = (file.parts, _computed(file, self._written)), ()
        return self._checked


@dataclass(frozen=True, repr=False)
class Approval:
    """An approval. `verify` and `approve` give a checked one, and a register checks one when it is looked into."""

    record: Record
    fingerprint: str
    contents: ApprovalContents = field(compare=False)
    vouched: bool = False
    """Whether it was checked against a fingerprint from elsewhere, such as the signed paper."""
    marks: tuple[Message, ...] = ()
    """What the files beside it say: that it was annulled or replaced, or rests on one that was replaced."""
    path: Path | None = None

    @property
    def parts(self) -> Mapping[str, bytes]:
        return self.contents.checked()[0]

    @property
    def result(self) -> Result:
        return self.contents.checked()[1]

    @property
    def on(self) -> date | None:
        return self.record.day

    @cached_property
    def pins(self) -> list[Pin]:
        return read_pins({name: part for name, part in self.parts.items() if name.startswith("dossier/")})

    def table(self, name: str) -> pd.DataFrame | None:
        return read_part(self.parts, name) if name in self.parts else None

    @property
    def verdict(self) -> list[Message]:
        """What has been shown, and no more."""
        if not self.vouched:
            first = msg(
                "This file is consistent: its parts match their hashes, and its lists compute again. "
                "That does not show who made it: compare the fingerprint with the signed paper."
            )
        elif self.marks:
            first = msg("This file has the fingerprint that you gave, and its lists compute again.")
        else:
            first = msg("This is the approved one: it has the fingerprint that you gave, and its lists compute again.")
        fingerprint = msg("Fingerprint: {fingerprint}", fingerprint=self.fingerprint)
        return [*self.marks, first, self.record.label, fingerprint, self.record.signed, *self.caveats]

    @property
    def caveats(self) -> list[Message]:
        """What the check could not cover."""
        own_rules = (rule for run in runs_of(self.result) for rule in run.book.adjustments if not rule.formula)
        if names := list(dict.fromkeys(rule.name for rule in own_rules)):
            return [
                msg("The lines of these rules are stored as data, and were not computed again: {names}.", names=names)
            ]
        return []

    def __str__(self) -> str:
        return "\n".join(map(str, self.verdict))

    def __repr__(self) -> str:
        if self.contents.is_checked:
            return str(self)
        return "<" + " ".join(map(str, (f"{self.record.label}.", *self.marks))) + ">"


def approve(
    result: Result, by: str, path: PathLike, dossier: Dossier | PathLike | None = None, *,
    note: str = "", decision: str = "", replaces: PathLike | None = None,
) -> Approval:  # fmt: skip
    """Freeze a calculation. The file is never overwritten: a correction is a new one that `replaces` it."""
    if Path(path).suffix.lower() != ".zip":
        raise wrong_suffix(path, [".zip"])
    draft = drafted(result, dossier)
    if replaces is not None:
        draft = replacing(draft, Earlier(opened(replaces)))
    return frozen_at(path, signed(draft, by, note, decision), result)


def drafted(result: Result, dossier: Dossier | PathLike | None) -> Draft:
    """A result outside any register. A list follows the last approval among its results."""
    draft = draft_of(result, files_of(dossier))
    return following(draft, last_approved(runs_of(result)[0]))


def signed(draft: Draft, by: str, note: str, decision: str) -> dict[str, bytes]:
    """All the parts of a draft's approval."""
    if not str(by or "").strip():
        raise InputError(msg("An approval needs the name of whoever approves it."))
    read_pins(draft.pin_files)  # whatever is approved must be fit to report
    runs = runs_of(draft.result)
    history = runs[0].history
    read = {**plain_tables(history), "people": history.people}
    parts = {f"read/{name}.csv": csv_bytes(table) for name, table in read.items()}
    digests = [approval_files.digest(file.content) for file in history.sources]
    for number, (file, digest) in enumerate(zip(history.sources, digests, strict=True), 1):
        if digest not in draft.given_before:
            parts[f"given/{number}-{_safe(file.name)}"] = file.content
    for number, run in enumerate(runs):
        files = files_of_run(run, draft.record.ledger_after)
        parts |= {folder_of(number) + name: content for name, content in files.items()}
    parts |= {f"dossier/{_safe(name)}": part for name, part in draft.pin_files.items()}
    parts |= {name: csv_bytes(table) for name, table in draft.tables.items()}
    signature = {
        "by": str(by).strip(),
        "when": datetime.now().astimezone().replace(microsecond=0),
        "decision": str(decision or ""),
        "note": str(note or ""),
        "given": digests,
    }
    record = draft.record.model_copy(update=signature).model_dump(mode="json")
    parts[approval_files.RECORD] = json.dumps(record, ensure_ascii=False, indent=1).encode()
    parts[approval_files.MANIFEST] = approval_files.manifest_of(parts)
    return parts


def frozen_at(path: PathLike, parts: Mapping[str, bytes], made_from: Result) -> Approval:
    """Check that the parts compute again as `verify` will compute them, and write them as a new file."""
    sheets.check_size(Path(path).name, sum(map(len, parts.values())))
    with ThreadPoolExecutor(1) as beside:
        packed = beside.submit(zipped, parts)
        approval = _checked(OpenedApproval(Path(path).name, parts), runs_of(made_from))
    return replace(approval, path=save(path, packed.result(), replace=False))


def zipped(parts: Mapping[str, bytes]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name in sorted(parts):
            archive.writestr(name, parts[name])
    return packed.getvalue()


def verify(path: PathLike | Upload, fingerprint: str | None = None) -> Approval:
    """Check an approval's hashes and compute its lists again, in memory. A fault is an `InputError` that names it.

    It is marked if its folder shows that it was annulled or replaced.
    """
    file = opened(path)
    found = approval_files.fingerprint_of(file.parts)
    if fingerprint is not None:
        _check_fingerprint(file.name, found, fingerprint)
    approval = replace(_checked(file), vouched=fingerprint is not None)
    if isinstance(path, Upload):
        return approval
    folder = Path(path).absolute().parent
    marks = KnownApprovals.in_folders([folder, folder / APPROVED]).marks_of(approval.record, found)
    marks += conflict_warnings(folder.parent)
    return replace(approval, marks=marks, path=Path(path))


def unopened(path: Path, fingerprint: str, record: Record, marks: tuple[Message, ...]) -> Approval:
    """The approval in a file, which is verified only when its contents are asked for."""

    def open_file() -> OpenedApproval:
        file = opened(path)
        _check_fingerprint(file.name, approval_files.fingerprint_of(file.parts), fingerprint)
        return file

    return Approval(record, fingerprint, ApprovalContents(open_file), marks=marks, path=path)


def opened(path: PathLike | Upload) -> OpenedApproval:
    upload = path if isinstance(path, Upload) else sheets.load(Path(path))
    return OpenedApproval(upload.name, approval_files.open_approval(upload))


def _check_fingerprint(file: str, found: str, given: str) -> None:
    """The fingerprint may come as it was copied from a page: with its label, spaces and the page's number."""
    text = re.sub(r"[\s-]", "", given).lower()
    if found in text:
        return
    longest = max(re.findall(r"[0-9a-f]+", text), key=len, default="")
    if len(longest) < FINGERPRINT_LENGTH:
        raise InputError(
            msg(
                "The fingerprint that you gave is incomplete: it has {given} of the {all} characters.",
                given=len(longest),
                all=FINGERPRINT_LENGTH,
            )
        )
    raise InputError(
        msg("{file} has another fingerprint, {found}, so it is not the one that was signed.", file=file, found=found)
    )


def _checked(file: OpenedApproval, written: Sequence[Run] = ()) -> Approval:
    contents = ApprovalContents(lambda: file, written)
    contents.checked()
    return Approval(record_of(file.parts, file.name), approval_files.fingerprint_of(file.parts), contents)


def _computed(file: OpenedApproval, written: Sequence[Run]) -> Result:
    record = record_of(file.parts, file.name)
    if not record.by or not record.when:
        raise sheets.damaged(file.name)
    history, runs = replace(read_history(file), own_rules=()), []
    for number, book in enumerate(books_in(file.parts, record.reforms)):
        runs.append(run_from(file.parts, folder_of(number), book, history, record.on))
        if not (written and same_figures(written[number], runs[-1])):
            check_figures(file.parts, folder_of(number), runs[-1], record)
    try:
        return result_of(record, tuple(runs))
    except TypeError:  # options that the study does not have
        raise sheets.damaged(file.name) from None


def _safe(name: str) -> str:
    return re.sub(r'[\0-\x1f<>:"|?*\\]', "_", PurePath(name).name)[-120:]
