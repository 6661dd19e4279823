"""A printable worksheet, with its key on separate pages."""

from importlib import import_module
from pathlib import Path

from ratingkit.approvals.findings.blocks import PAGE_BREAK, Heading, Paragraph, ReportTable, TextTable
from ratingkit.formulas import rounded
from ratingkit.io.writers.tables import wrong_suffix_error
from ratingkit.reports.document import Document
from ratingkit.storage import PathLike, save
from ratingkit.study.exercises import exercises
from ratingkit.text.language import format_argument, say


def worksheet(path: PathLike, seed: int = 1, count: int = 8) -> Path:
    """Write the questions of `exercises(seed, count)` as a printable worksheet, followed by the answer key.

    Args:
        path: The .pdf or .docx file to write.
        seed: Chooses the questions. The same seed gives the same ones.
        count: The number of questions, from 1 to 100.

    Returns:
        The path of the file.

    >>> import tempfile
    >>> import ratingkit as rk
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     rk.worksheet(f"{folder}/class.docx", seed=3, count=2).name
    'class.docx'
    """
    if Path(path).suffix.lower() not in (".pdf", ".docx"):
        raise wrong_suffix_error(path, [".pdf", ".docx"])
    return save(path, worksheet_bytes(Path(path).suffix.lower()[1:], seed, count))


def worksheet_bytes(kind: str, seed: int, count: int) -> bytes:
    """Return the contents of a worksheet's file. `kind` is "pdf" or "docx"."""
    questions = list(enumerate(exercises(seed, count), 1))
    title = say("Elo ratings: worksheet {seed}", seed=seed)
    formulas = say(
        "Expected score = 1 / (1 + 10^((opponent's rating − own rating) / 400)). Change = K × (score − expected score)."
    )
    document = Document(title, title, False, [Paragraph(say("Name") + ": " + "_" * 40), Paragraph(formulas, "note")])
    rounding = say(
        "Round each expected score to two decimals. Round a change or a new rating to a whole number, at the very end."
    )
    document.blocks.append(Paragraph(rounding, "note"))
    for number, exercise in questions:
        document.blocks += [
            Paragraph(f"\n{number}. {exercise.question}"),
            Paragraph(say("Answer") + ": " + "_" * 24),
        ]
    document.blocks += [PAGE_BREAK, Heading(say("Answer key"))]
    for number, exercise in questions:
        steps = [[label, value] for _, rows in exercise.working.parts()[0] for label, value, _ in rows]
        grid = TextTable.of_texts([say("Step"), say("Calculation")], steps)
        answer = format_argument(round(exercise.answer, 2))
        if exercise.by_hand:
            answer = say(
                "{rounded} (with expected scores rounded to two decimals; the exact figure is {exact})",
                rounded=rounded(exercise.by_hand[0]),
                exact=answer,
            )
        document.blocks += [
            Heading(f"{number}. {say('Answer')}: {answer}", 2),
            ReportTable(grid),
        ]
    content: bytes = import_module(f"{__package__}.{kind}").write(document)
    return content
