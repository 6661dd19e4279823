"""Reports: a rating list or a reform proposal, as PDF, DOCX, HTML or XLSX."""

from importlib import import_module
from pathlib import Path

from ratingkit.engine.run import Run
from ratingkit.errors import InputError, not_among
from ratingkit.history.writers.tables import wrong_suffix
from ratingkit.papers.approval import Approval, verify
from ratingkit.papers.dossier import Dossier, files_of, read_pins
from ratingkit.papers.reports import proposal, rating_list
from ratingkit.storage import PathLike, save
from ratingkit.study.comparison import Comparison
from ratingkit.text.language import LANGUAGES, current_language, msg, speaking

FORMATS = ("pdf", "docx", "html", "xlsx")
Reported = Run | Comparison | Approval | PathLike


def report(
    result: Reported, path: PathLike, dossier: Dossier | PathLike | None = None, lang: str | None = None
) -> Path:
    """Write a run as a rating list, or a comparison as a proposal. The path's ending chooses the format.

    An approval, or its path, is verified first and reported with the notes that it holds. All else is a draft.
    """
    kind = Path(path).suffix.lower()[1:]
    if kind not in FORMATS:
        raise wrong_suffix(path, [f".{own}" for own in FORMATS])
    return save(path, report_bytes(result, kind, dossier, lang))


def report_bytes(
    result: Reported, kind: str, dossier: Dossier | PathLike | None = None, lang: str | None = None
) -> bytes:
    if lang is not None and lang not in LANGUAGES:
        raise not_among("lang", lang, LANGUAGES)
    if isinstance(result, str | Path):
        result = verify(result)
    approval = result if isinstance(result, Approval) else None
    if (
        approval
        and dossier is not None
        and [pin.model_dump() for pin in read_pins(files_of(dossier))] != [pin.model_dump() for pin in approval.pins]
    ):
        raise InputError(
            msg(
                "An approval is reported with the notes that it holds, and this dossier differs. "
                "Leave it out, or approve again."
            )
        )
    figures = approval.result if approval else result
    if not isinstance(figures, Run | Comparison):
        raise InputError(msg("A report needs a run, a comparison or an approval."))
    writer = import_module(f"{__package__}.{kind}")
    with speaking(lang or current_language()):
        pins = approval.pins if approval else read_pins(files_of(dossier))
        if isinstance(figures, Run):
            document = rating_list.compose(figures, approval, pins, writer.MOST_LINES)
        else:
            document = proposal.compose(figures, approval, pins)
        content: bytes = writer.write(document)
    return content
