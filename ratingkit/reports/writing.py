"""Write a rating list, a reform proposal or a health report as PDF, DOCX, HTML or XLSX."""

import gc
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from os import PathLike as OsPath
from pathlib import Path

from ratingkit.approvals.approval import Approval, standalone_draft, verify
from ratingkit.approvals.dossier import Dossier, files_of, pins_with_names, read_pins
from ratingkit.approvals.draft import Draft, Result, runs_of
from ratingkit.approvals.filters import ListFilter, describe_filter
from ratingkit.approvals.findings.blocks import Paper, Paragraph, Slot
from ratingkit.approvals.findings.papers import compose, stored_paper
from ratingkit.engine.run import Run
from ratingkit.errors import InputError, unknown_choice_error
from ratingkit.io.writers.tables import wrong_suffix_error
from ratingkit.reports.document import NO_CALCULATION, Document, Room
from ratingkit.reports.rating_list import RatingList
from ratingkit.storage import PathLike, refuse_overwriting, save
from ratingkit.text.language import LANGUAGES, Message, current_language, msg, say, speaking

FORMATS = ("pdf", "docx", "html", "xlsx")
Reportable = Result | Draft | Approval | PathLike
_OBJECTS_BETWEEN_COLLECTIONS = 100_000


@contextmanager
def collecting_rarely() -> Iterator[None]:
    """Run the garbage collector less often. A long paper makes millions of small objects, which it would rescan."""
    thresholds = gc.get_threshold()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


def report(
    result: Reportable, path: PathLike, dossier: Dossier | PathLike | None = None, lang: str | None = None, *,
    where: ListFilter | None = None, names: bool = True,
) -> Path:  # fmt: skip
    """Write a run as a rating list, an assessment or a comparison as a proposal, and a check-up as a health report.

    Args:
        result: One of those results, a register's draft, an approval, or an approval's path. An approval is verified
            first, and reported with the notes that it holds. All else is marked as a draft.
        path: The file to write. Its suffix chooses the format: .pdf, .docx, .html or .xlsx.
        dossier: A dossier, or its folder, whose pins are included. It must match those of a draft or an approval.
        lang: "en" or "ru". The default is the current language.
        where: Keeps only the matching players of a rating list, as in `{"age": 18}`. Each key is a column of the
            players table, with a value or a list of values, or `age` with the greatest age.
        names: False leaves out a study's top ten, its annex of players, and the notes that name any. Pins stay as
            they were made, and a warning is logged of those that name players.

    Returns:
        The path of the file.

    >>> import tempfile
    >>> import ratingkit as rk
    >>> run = rk.replay(rk.sample("hand"), "elo")
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = rk.report(run, f"{folder}/list.html", lang="en")
    ...     "DRAFT" in path.read_text("utf-8")
    True
    """
    kind = Path(path).suffix.lower()[1:]
    if kind not in FORMATS:
        raise wrong_suffix_error(path, [f".{suffix}" for suffix in FORMATS])
    source = draft_or_approval(result, dossier)
    approval_paths = [source.path] if isinstance(source, Approval) and source.path else []
    refuse_overwriting(path, [*runs_of(source.result)[0].history.paths, *approval_paths])
    return save(path, report_bytes(source, kind, lang=lang, where=where, names=names))


def report_bytes(
    result: Reportable, kind: str, *, lang: str | None = None, where: ListFilter | None = None, names: bool = True,
    calculation: bool = True,
) -> bytes:  # fmt: skip
    """Return what `report` would write as one of `FORMATS`. Without `calculation`, a list ends at its signatures."""
    language = checked_language(lang)
    source = draft_or_approval(result, None)
    if not names and (warning := names_warning(source)):
        logging.getLogger("ratingkit").warning("%s", warning)
    writer = import_module(f"{__package__}.{kind}")
    with speaking(language), collecting_rarely():
        content: bytes = writer.write(_compose(source, writer.ROOM if calculation else NO_CALCULATION, where, names))
    return content


def checked_language(lang: str | None) -> str:
    """Return the language that was asked for, or else the current one."""
    if lang is not None and lang not in LANGUAGES:
        raise unknown_choice_error("lang", lang, LANGUAGES)
    return lang or current_language()


def names_warning(source: Draft | Approval) -> Message | None:
    """Say which pins of a study still name players when its names are left out, if any do."""
    players = runs_of(source.result)[0].history.people["player"]
    named = [] if source.record.is_list else pins_with_names(source.pins, players.tolist())
    titles = [pin.shown.title or pin.note for pin in named]
    return (
        msg("These items were added to the report, and still name players: {titles}.", titles=titles) if named else None
    )


def draft_or_approval(result: Reportable, dossier: Dossier | PathLike | None) -> Draft | Approval:
    """Verify a path, or make a draft of a bare result. A dossier must match the pins that are already held."""
    if isinstance(result, str | OsPath):
        result = verify(result)
    if not isinstance(result, Draft | Approval):
        return standalone_draft(result, dossier)
    if dossier is not None and read_pins(files_of(dossier)) != result.pins:
        raise InputError(
            msg(
                "An approval is printed with the notes that were approved, and this dossier has others. "
                "Leave the dossier out, or approve again."
            )
        )
    return result


def _compose(source: Draft | Approval, room: Room, where: ListFilter | None, names: bool) -> Document:
    """Return a paper with its warnings on top, and a rating list's tables in their places."""
    draft = source.draft if isinstance(source, Approval) else source
    rating_list = RatingList(draft, draft.result, room) if isinstance(draft.result, Run) else None
    if where and not rating_list:
        raise InputError(msg("Only a rating list can be limited to some of the players."))
    paper = _paper(source, abridged=bool(where) if rating_list else not names)
    title = f"{paper.title} · {describe_filter(where)}" if where else paper.title
    document = Document(title, stamp_of(source), isinstance(source, Draft))
    document.blocks += [Paragraph(str(mark), "lead") for mark in source.marks]
    for block in paper.blocks:
        if not isinstance(block, Slot):
            document.blocks.append(block)
        elif rating_list and block.part == "list":
            document.blocks += rating_list.tables(where)
            document.run = None if where else rating_list.run
        elif rating_list and room != NO_CALCULATION:
            document.blocks += rating_list.calculation()
            document.working = rating_list.working.table
    return document


def _paper(source: Draft | Approval, abridged: bool) -> Paper:
    """Return what a draft says now, or what an approval said when it was signed."""
    if isinstance(source, Draft):
        return compose(source, abridged)
    if stored := stored_paper(source.parts, abridged):
        return stored
    paper = compose(source.draft, abridged)
    notice = say(
        "This approval was made by an earlier version of ratingkit, which did not store the report. "
        "The ratings are those that were approved. "
        "The sentences and charts were made again, and may differ from the signed report."
    )
    paper.blocks.insert(0, Paragraph(notice, "note"))
    return paper


def stamp_of(source: Draft | Approval) -> str:
    """Return the text for every page: an approval's fingerprint, or the word DRAFT."""
    if isinstance(source, Draft):
        return say("DRAFT")
    return say("Fingerprint: {fingerprint}", fingerprint=source.fingerprint)
