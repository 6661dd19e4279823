"""Reports: a rating list, a reform proposal or a health report, as PDF, DOCX, HTML or XLSX."""

from importlib import import_module
from os import PathLike as OsPath
from pathlib import Path

from ratingkit.approvals.approval import Approval, drafted, verify
from ratingkit.approvals.dossier import Dossier, files_of, read_pins
from ratingkit.approvals.draft import Draft, Result, runs_of
from ratingkit.approvals.published import Cut
from ratingkit.engine.run import Run
from ratingkit.errors import InputError, not_among
from ratingkit.io.writers.tables import wrong_suffix
from ratingkit.reports import health, proposal, rating_list
from ratingkit.reports.document import Document, Paragraph
from ratingkit.storage import PathLike, refuse_input, save
from ratingkit.study.checkup import Checkup
from ratingkit.text.language import LANGUAGES, current_language, msg, speaking

FORMATS = ("pdf", "docx", "html", "xlsx")
Reported = Result | Draft | Approval | PathLike


def report(
    result: Reported, path: PathLike, dossier: Dossier | PathLike | None = None, lang: str | None = None, *,
    where: Cut | None = None, names: bool = True,
) -> Path:  # fmt: skip
    """Write a run as a rating list, an assessment or a comparison as a proposal, and a check-up as a health report.

    The path's ending chooses the format. An approval, or its path, is verified first and reported with the notes
    that it holds. All else is a draft. `where` cuts a list, and `names=False` leaves out a study's annex of names.
    """
    kind = Path(path).suffix.lower()[1:]
    if kind not in FORMATS:
        raise wrong_suffix(path, [f".{own}" for own in FORMATS])
    paper = _paper(result, dossier)
    inputs = [*runs_of(paper.result)[0].history.paths, *filter(None, [getattr(paper, "path", None)])]
    refuse_input(path, inputs)
    return save(path, report_bytes(paper, kind, lang=lang, where=where, names=names))


def report_bytes(
    result: Reported, kind: str, dossier: Dossier | PathLike | None = None, lang: str | None = None, *,
    where: Cut | None = None, names: bool = True,
) -> bytes:  # fmt: skip
    if lang is not None and lang not in LANGUAGES:
        raise not_among("lang", lang, LANGUAGES)
    paper = _paper(result, dossier)
    writer = import_module(f"{__package__}.{kind}")
    with speaking(lang or current_language()):
        document = _composed(paper, writer.MOST_LINES, where, names)
        document.blocks[:0] = [Paragraph(str(mark), "lead") for mark in paper.marks]
        content: bytes = writer.write(document)
    return content


def _paper(result: Reported, dossier: Dossier | PathLike | None) -> Draft | Approval:
    if isinstance(result, str | OsPath):
        result = verify(result)
    if not isinstance(result, Draft | Approval):
        return drafted(result, dossier)
    if dossier is not None and read_pins(files_of(dossier)) != result.pins:
        raise InputError(
            msg(
                "An approval is reported with the notes that it holds, and this dossier differs. "
                "Leave it out, or approve again."
            )
        )
    return result


def _composed(paper: Draft | Approval, most_lines: int, where: Cut | None, names: bool) -> Document:
    if isinstance(paper.result, Run):
        return rating_list.compose(paper, paper.result, most_lines, where)
    if where:
        raise InputError(msg("Only a rating list can be cut."))
    approval = paper if isinstance(paper, Approval) else None
    if isinstance(paper.result, Checkup):
        return health.compose(paper.result, approval, paper.pins, names)
    return proposal.compose(paper.result, approval, paper.pins, names)
