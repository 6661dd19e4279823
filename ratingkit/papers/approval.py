"""A finished calculation, frozen into one zip of readable files that anyone can check."""

import io
import json
import re
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from pathlib import Path, PurePath

import pandas as pd
from pydantic import BaseModel, ConfigDict, ValidationError

from ratingkit import __version__
from ratingkit.engine.run import Run
from ratingkit.errors import InputError
from ratingkit.history import Upload, frozen, read_history, sheets
from ratingkit.history.writers.tables import csv_bytes, plain_tables, wrong_suffix
from ratingkit.papers.changes import changes_since, difference, earlier, last_approved
from ratingkit.papers.dossier import Dossier, Pin, files_of, read_pins
from ratingkit.papers.parts import check_figures, files_of_run, folder_of, read_part, run_from
from ratingkit.storage import PathLike, save
from ratingkit.study.comparison import Comparison
from ratingkit.text.language import LANGUAGES, Message, msg, speaking


class Record(BaseModel):
    """What `approval.json` holds. `previous` and `replaces` are fingerprints."""

    model_config = ConfigDict(defer_build=True)

    format: int = frozen.FORMAT
    version: str = __version__
    by: str
    when: datetime
    decision: str = ""
    note: str = ""
    on: str | None = None
    reforms: int = 0
    warm_up: float = 0
    split: str | None = None
    aliases: dict[str, str] = {}
    own_rules: list[str] = []
    previous: str = ""
    previous_on: str | None = None
    replaces: str = ""
    notes: dict[str, list[str]] = {}


@dataclass(frozen=True, repr=False)
class Approval:
    """An approval whose hashes and figures have been checked. `verify` and `approve` give one."""

    record: Record
    parts: Mapping[str, bytes]
    result: Run | Comparison
    vouched: bool = False
    """Whether it was checked against a fingerprint from elsewhere, such as the signed paper."""

    @property
    def fingerprint(self) -> str:
        return frozen.digest(self.parts[frozen.MANIFEST])

    @cached_property
    def pins(self) -> list[Pin]:
        return read_pins({name: part for name, part in self.parts.items() if name.startswith("dossier/")})

    def table(self, name: str) -> pd.DataFrame | None:
        return read_part(self.parts, name) if name in self.parts else None

    @property
    def verdict(self) -> list[Message]:
        """What has been shown, and no more."""
        if self.vouched:
            first = msg("This is the approved one: it has the fingerprint that you gave, and its lists compute again.")
        else:
            first = msg(
                "This file is consistent: its parts match their hashes, and its lists compute again. "
                "That does not show who made it: compare the fingerprint with the signed paper."
            )
        lines = [first, msg("Fingerprint: {fingerprint}", fingerprint=self.fingerprint)]
        lines.append(msg("It says that {by} approved it on {day}.", by=self.record.by, day=self.record.when.date()))
        runs = self.result.runs if isinstance(self.result, Comparison) else (self.result,)
        if names := list(dict.fromkeys(rule.name for run in runs for rule in run.book.adjustments)):
            lines.append(
                msg(
                    "The lines of these rules are stored as data, and were not computed again: {names}.",
                    names=names,
                )
            )
        return lines

    def __repr__(self) -> str:
        return "\n".join(map(str, self.verdict))


def approve(
    result: Run | Comparison, by: str, path: PathLike, dossier: Dossier | PathLike | None = None, *,
    note: str = "", decision: str = "", replaces: PathLike | None = None,
) -> Approval:  # fmt: skip
    """Freeze a run or a comparison. The file is never overwritten: a correction is a new one that `replaces` it."""
    if not isinstance(result, Run | Comparison) or not str(by).strip():
        raise InputError(msg("An approval needs a finished run or comparison, and the name of whoever approves it."))
    if Path(path).suffix.lower() != ".zip":
        raise wrong_suffix(path, [".zip"])
    runs = result.runs if isinstance(result, Comparison) else (result,)
    run, history = runs[0], runs[0].history
    record = Record(
        by=str(by).strip(),
        when=datetime.now().astimezone().replace(microsecond=0),
        decision=str(decision or ""),
        note=str(note or ""),
        on=run.on.isoformat() if run.on else None,
        reforms=len(runs) - 1,
        warm_up=getattr(result, "warm_up", 0),
        split=history.split,
        aliases=dict(history.aliases),
        own_rules=[rule.name for rule in run.book.adjustments],
    )
    for language in LANGUAGES:
        with speaking(language):
            record.notes[language] = [*history.notes, *run.notes]
    parts = {
        f"read/{name}.csv": csv_bytes(table)
        for name, table in {**plain_tables(history), "people": history.people}.items()
    }
    parts |= {f"given/{n}-{_safe(file.name)}": file.content for n, file in enumerate(history.sources, 1)}
    parts |= {folder_of(n) + name: part for n, own in enumerate(runs) for name, part in files_of_run(own).items()}
    parts |= {f"dossier/{_safe(name)}": part for name, part in files_of(dossier).items()}
    if last := last_approved(run):
        record.previous, record.previous_on = last.fingerprint, last.on.isoformat() if last.on else None
        parts["changes.csv"] = csv_bytes(changes_since(run, last))
    if replaces is not None:
        replaced = earlier(_opened(replaces))
        record.replaces, parts["replaced.csv"] = replaced.fingerprint, csv_bytes(difference(run, replaced))
    sheets.check_size(Path(path).name, sum(map(len, parts.values())) + 10**6)
    parts[frozen.RECORD] = json.dumps(record.model_dump(mode="json"), ensure_ascii=False, indent=1).encode()
    parts[frozen.MANIFEST] = frozen.manifest_of(parts)
    approval, packed = _computed(frozen.Opened(Path(path).name, parts), vouched=False), io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name in sorted(parts):
            archive.writestr(name, parts[name])
    save(path, packed.getvalue(), replace=False)
    return approval


def verify(path: PathLike | Upload, fingerprint: str | None = None) -> Approval:
    """Check an approval's hashes and compute its lists again, in memory. A fault is an `InputError` that names it."""
    opened = _opened(path)
    found = frozen.digest(opened.parts[frozen.MANIFEST])
    if fingerprint is not None and re.sub(r"[\s-]", "", fingerprint).lower() != found:
        problem = msg(
            "{file} has another fingerprint, {found}, so it is not the one that was signed.",
            file=opened.name,
            found=found,
        )
        raise InputError(problem)
    return _computed(opened, vouched=fingerprint is not None)


def _opened(path: PathLike | Upload) -> frozen.Opened:
    upload = path if isinstance(path, Upload) else sheets.load(Path(path))
    return frozen.Opened(upload.name, frozen.open_approval(upload))


def _computed(opened: frozen.Opened, vouched: bool) -> Approval:
    name, parts = opened
    try:
        record = Record.model_validate(frozen.record_of(parts, name))
    except ValidationError:
        raise sheets.damaged(name) from None
    history, runs = replace(read_history(opened), own_rules=()), []
    for number in range(max(record.reforms, 0) + 1):
        runs.append(run_from(parts, folder_of(number), history, record.on))
        check_figures(parts, folder_of(number), runs[-1])
    return Approval(record, parts, Comparison(tuple(runs), record.warm_up) if runs[1:] else runs[0], vouched)


def _safe(name: str) -> str:
    return re.sub(r'[\0-\x1f<>:"|?*\\]', "_", PurePath(name).name)[-120:]
