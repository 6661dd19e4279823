"""Write and verify approvals: zip files that hold a finished calculation in a form that anyone can check."""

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

from ratingkit.approvals.changes import EarlierApproval, last_approved
from ratingkit.approvals.dossier import Dossier, Pin, files_of
from ratingkit.approvals.draft import (
    LIST_TABLES,
    Draft,
    RegisterDetails,
    Result,
    caveats_of,
    draft_of,
    result_of,
    runs_of,
    with_previous,
    with_replaced,
)
from ratingkit.approvals.findings.papers import findings_files
from ratingkit.approvals.parts import (
    check_figures,
    files_of_run,
    folder_of,
    read_books,
    read_part,
    run_from,
    same_figures,
)
from ratingkit.approvals.record import Record, record_of
from ratingkit.approvals.status import APPROVED_FOLDER, KnownApprovals, conflict_warnings
from ratingkit.engine.run import Run
from ratingkit.errors import InputError
from ratingkit.history import Upload
from ratingkit.history.origins import OpenedApproval
from ratingkit.io import approval_files, sheets
from ratingkit.io.reading import read_history
from ratingkit.io.writers.tables import csv_bytes, history_tables, wrong_suffix_error
from ratingkit.storage import PathLike, save
from ratingkit.text.language import Message, msg

FINGERPRINT_LENGTH = 64
_REPORT_SUFFIXES = (".pdf", ".docx", ".html", ".xlsx")


class ApprovalContents:
    """An approval's parts and its result, which are opened and checked on first use.

    `written_runs` are the runs that the parts were just written from. If the recomputed runs equal them, the stored
    figures are not read back.
    """

    def __init__(self, open_file: Callable[[], OpenedApproval], written_runs: Sequence[Run] = ()) -> None:
        self._open_file = open_file
        self._written_runs = written_runs
        self._checked: tuple[Mapping[str, bytes], Result] | None = None

    @property
    def is_checked(self) -> bool:
        return self._checked is not None

    def load(self) -> tuple[Mapping[str, bytes], Result]:
        """Return the parts and the recomputed result, checking them on the first call."""
        if self._checked is None:
            file = self._open_file()
            self._checked = file.parts, _recompute(file, self._written_runs)
            self._written_runs = ()
        return self._checked


@dataclass(frozen=True, repr=False)
class Approval:
    """An approved calculation, as stored in its zip file.

    `approve` and `verify` return one that is already checked. One from a register is checked when its contents are
    first used.

    Attributes:
        record: What `approval.json` holds: who approved it and when, the decision's number, the notes and so on.
        fingerprint: The SHA-256 of its manifest, which identifies it.
        contents: The loader behind `parts` and `result`.
        vouched: Whether it was checked against a fingerprint from elsewhere, such as the signed paper.
        marks: Warnings from the files beside it: that it was annulled or replaced, or rests on one that was replaced.
        path: Its file, or None if it was uploaded.

    >>> import tempfile
    >>> import ratingkit as rk
    >>> run = rk.replay(rk.sample("hand"), "elo")
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     approval = rk.approve(run, "Rating commission", f"{folder}/march.zip")
    >>> approval.record.by
    'Rating commission'
    >>> approval.result.ratings.equals(run.ratings)
    True
    """

    record: Record
    fingerprint: str
    contents: ApprovalContents = field(compare=False)
    vouched: bool = False
    marks: tuple[Message, ...] = ()
    path: Path | None = None

    @property
    def parts(self) -> Mapping[str, bytes]:
        """The contents of the files in the zip, by name."""
        return self.contents.load()[0]

    @property
    def result(self) -> Result:
        """The approved run or study, computed again from the stored results and rules."""
        return self.contents.load()[1]

    @property
    def on(self) -> date | None:
        """The day of the list, or None if it has none."""
        return self.record.day

    @cached_property
    def draft(self) -> Draft:
        """All that it holds, as the draft that was signed."""
        pin_files = {name: part for name, part in self.parts.items() if name.startswith("dossier/")}
        tables = {name: read_part(self.parts, name) for name in LIST_TABLES if name in self.parts}
        return Draft(self.record, self.result, pin_files, tables, marks=self.marks)

    @property
    def pins(self) -> list[Pin]:
        """The pins that were approved with it, in order."""
        return self.draft.pins

    def table(self, name: str) -> pd.DataFrame | None:
        """Read one of the stored CSV files.

        Args:
            name: The file's name in the zip, such as "list.csv".

        Returns:
            The table, or None if the approval has no such file.
        """
        return read_part(self.parts, name) if name in self.parts else None

    @property
    def verdict(self) -> list[Message]:
        """The lines that `print` shows: what the check has established, and no more."""
        if not self.vouched:
            conclusion = msg(
                "This file is undamaged, and its ratings come out the same when calculated again. "
                "That does not show who made it. Compare its fingerprint with the one on the signed report."
            )
        elif self.marks:
            conclusion = msg(
                "This file has the fingerprint that you gave. Its ratings come out the same when calculated again."
            )
        else:
            conclusion = msg(
                "This is the approved file: it has the fingerprint that you gave. Its ratings come out the same again."
            )
        fingerprint = msg("Fingerprint: {fingerprint}", fingerprint=self.fingerprint)
        return [*self.marks, conclusion, self.record.label, fingerprint, self.record.signed, *self.caveats]

    @property
    def caveats(self) -> list[Message]:
        """Remarks on what the check could not cover."""
        return caveats_of(self.result)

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
    """Write a finished calculation to a new zip file that anyone can verify.

    Args:
        result: A run, a comparison, a check-up or an assessment.
        by: The person or body that approves it.
        path: The .zip file to create. An existing file is never overwritten: to correct one, use `replaces`.
        dossier: A dossier, or its folder, whose pins are included.
        note: A remark for the report.
        decision: The decision's number.
        replaces: The path of the approval that this one corrects.

    Returns:
        The approval, already checked.

    >>> import tempfile
    >>> import ratingkit as rk
    >>> run = rk.replay(rk.sample("hand"), "elo")
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     approval = rk.approve(run, "Rating commission", f"{folder}/march.zip", decision="12")
    >>> approval.record.decision, len(approval.fingerprint)
    ('12', 64)
    """
    if Path(path).suffix.lower() != ".zip":
        raise wrong_suffix_error(path, [".zip"])
    draft = standalone_draft(result, dossier)
    if replaces is not None:
        draft = with_replaced(draft, EarlierApproval(open_approval_file(replaces)))
    return write_approval(path, sign_draft(draft, by, note, decision), result)


def standalone_draft(result: Result, dossier: Dossier | PathLike | None) -> Draft:
    """Return the draft of a result outside any register. A list follows the last approval among its results."""
    draft = draft_of(result, files_of(dossier), RegisterDetails())
    return with_previous(draft, last_approved(runs_of(result)[0]))


def sign_draft(draft: Draft, by: str, note: str, decision: str) -> dict[str, bytes]:
    """Sign a draft, and return the contents of all its approval's files, by name."""
    if not str(by or "").strip():
        raise InputError(msg("Type the name of whoever approves this."))
    runs = runs_of(draft.result)
    history = runs[0].history
    input_tables = {**history_tables(history), "people": history.people}
    parts = {f"read/{name}.csv": csv_bytes(table) for name, table in input_tables.items()}
    digests = [approval_files.digest(file.content) for file in history.sources]
    for number, (file, digest) in enumerate(zip(history.sources, digests, strict=True), 1):
        if digest not in draft.earlier_digests:
            parts[f"given/{number}-{_safe_file_name(file.name)}"] = file.content
    for number, run in enumerate(runs):
        files = files_of_run(run, draft.record.ledger_after)
        parts |= {folder_of(number) + name: content for name, content in files.items()}
    parts |= {f"dossier/{_safe_file_name(name)}": part for name, part in draft.pin_files.items()}
    parts |= {name: csv_bytes(table) for name, table in draft.tables.items()}
    signature = {
        "by": str(by).strip(),
        "when": datetime.now().astimezone().replace(microsecond=0),
        "decision": str(decision or ""),
        "note": str(note or ""),
        "given": digests,
    }
    record = draft.record.model_copy(update=signature)
    parts |= findings_files(replace(draft, record=record))
    parts[approval_files.RECORD] = json.dumps(record.model_dump(mode="json"), ensure_ascii=False, indent=1).encode()
    parts[approval_files.MANIFEST] = approval_files.build_manifest(parts)
    return parts


def write_approval(path: PathLike, parts: Mapping[str, bytes], result: Result) -> Approval:
    """Check that the parts compute again as `verify` will compute them, and write them as a new file."""
    sheets.check_size(Path(path).name, sum(map(len, parts.values())))
    with ThreadPoolExecutor(1) as executor:
        zipping = executor.submit(zip_parts, parts)
        approval = _verified_approval(OpenedApproval(Path(path).name, parts), runs_of(result))
    return replace(approval, path=save(path, zipping.result(), replace=False))


def zip_parts(parts: Mapping[str, bytes]) -> bytes:
    """Return the bytes of a zip file that holds the parts."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name in sorted(parts):
            archive.writestr(name, parts[name])
    return buffer.getvalue()


def verify(path: PathLike | Upload, fingerprint: str | None = None) -> Approval:
    """Check an approval's hashes and compute its lists again, in memory.

    Args:
        path: The approval's file, or an upload of it.
        fingerprint: The fingerprint on the signed paper, with or without its label. If it is left out, the file is
            shown to be consistent, but not to be the approved one.

    Returns:
        The approval. Its `marks` say if its folder shows that it was annulled or replaced.

    Raises:
        InputError: If a check fails. The message names the fault.

    >>> import tempfile
    >>> import ratingkit as rk
    >>> run = rk.replay(rk.sample("hand"), "elo")
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     approval = rk.approve(run, "Rating commission", f"{folder}/march.zip")
    ...     print(rk.verify(approval.path, approval.fingerprint).verdict[0])
    This is the approved file: it has the fingerprint that you gave. Its ratings come out the same again.
    """
    file = open_approval_file(path)
    actual = approval_files.fingerprint_of(file.parts)
    if fingerprint is not None:
        _check_fingerprint(file.name, actual, fingerprint)
    approval = replace(_verified_approval(file), vouched=fingerprint is not None)
    if isinstance(path, Upload):
        return approval
    folder = Path(path).absolute().parent
    marks = KnownApprovals.in_folders([folder, folder / APPROVED_FOLDER]).warnings_for(approval.record, actual)
    marks += conflict_warnings(folder.parent)
    return replace(approval, marks=marks, path=Path(path))


def lazy_approval(path: Path, fingerprint: str, record: Record, marks: tuple[Message, ...]) -> Approval:
    """Return the approval in a file, to be verified only when its contents are first used."""

    def open_file() -> OpenedApproval:
        file = open_approval_file(path)
        _check_fingerprint(file.name, approval_files.fingerprint_of(file.parts), fingerprint)
        return file

    return Approval(record, fingerprint, ApprovalContents(open_file), marks=marks, path=path)


def open_approval_file(path: PathLike | Upload) -> OpenedApproval:
    """Read an approval's parts and check their hashes, without computing its lists again."""
    upload = path if isinstance(path, Upload) else sheets.load_file(Path(path))
    if PurePath(upload.name).suffix.lower() in _REPORT_SUFFIXES:
        raise InputError(
            msg(
                "{file} is a report, and cannot be checked. Choose the ZIP file that came with it.",
                file=upload.name,
            )
        )
    return OpenedApproval(upload.name, approval_files.open_approval(upload))


def _check_fingerprint(file: str, actual: str, expected: str) -> None:
    """Raise an `InputError` unless `expected` contains the actual fingerprint.

    `expected` may be as it was copied from a page: with its label, spaces and the page's number.
    """
    text = re.sub(r"[\s-]", "", expected).lower()
    if actual in text:
        return
    longest = max(re.findall(r"[0-9a-f]+", text), key=len, default="")
    typed = max(re.findall(r"\w+", text), key=len, default="")
    if len(longest) < FINGERPRINT_LENGTH <= len(typed) and (
        strays := re.findall(r"[^0-9a-f]", typed[-FINGERPRINT_LENGTH:])
    ):
        raise InputError(
            msg(
                "The fingerprint that you gave has the letter “{letter}”. A fingerprint has only digits and the Latin "
                "letters a to f. Look for a zero typed as O, or a one typed as l.",
                letter=strays[0].upper(),
            )
        )
    if len(longest) < FINGERPRINT_LENGTH:
        raise InputError(
            msg(
                "The fingerprint that you gave is incomplete: it has {given} of the {all} characters.",
                given=len(longest),
                all=FINGERPRINT_LENGTH,
            )
        )
    raise InputError(
        msg("{file} is not the file that was signed. Its fingerprint is {found}.", file=file, found=actual)
    )


def _verified_approval(file: OpenedApproval, written_runs: Sequence[Run] = ()) -> Approval:
    contents = ApprovalContents(lambda: file, written_runs)
    contents.load()
    return Approval(record_of(file.parts, file.name), approval_files.fingerprint_of(file.parts), contents)


def _recompute(file: OpenedApproval, written_runs: Sequence[Run]) -> Result:
    """Compute an approval's result again, and raise an `InputError` if its stored figures differ."""
    record = record_of(file.parts, file.name)
    if not record.by or not record.when:
        raise sheets.damaged_file_error(file.name)
    history = replace(read_history(file), own_rules=())
    runs = []
    for number, book in enumerate(read_books(file.parts, record.reforms)):
        runs.append(run_from(file.parts, folder_of(number), book, history, record.on))
        if not (written_runs and same_figures(written_runs[number], runs[-1])):
            check_figures(file.parts, folder_of(number), runs[-1], record)
    try:
        return result_of(record, tuple(runs))
    except TypeError:  # options that the study does not have
        raise sheets.damaged_file_error(file.name) from None


def _safe_file_name(name: str) -> str:
    return re.sub(r'[\0-\x1f<>:"|?*\\]', "_", PurePath(name).name)[-120:]
