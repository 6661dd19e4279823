"""A report as PDF/A, in which a missing glyph is an error and not a silent box."""

import json
import re
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import typst

from ratingkit.errors import InputError
from ratingkit.papers.reports.document import Document, Picture, Table
from ratingkit.papers.reports.pictures import picture
from ratingkit.text.language import current_language, msg

MOST_LINES = 25_000


def write(document: Document) -> bytes:
    with TemporaryDirectory() as name:
        folder, blocks = Path(name), []
        for number, block in enumerate(document.blocks):
            fields: dict[str, Any]
            if isinstance(block, Picture):
                fields = {"file": f"{number}.png"}
                (folder / fields["file"]).write_bytes(picture(block.chart))
            elif isinstance(block, Table):
                fields = {**dict(block.grid), "numbers": None, "widths": block.widths(), "role": block.role}
            else:
                fields = block._asdict()
            blocks.append({"kind": type(block).__name__, **fields})
        whole = {
            "title": document.title,
            "stamp": document.stamp,
            "draft": document.draft,
            "lang": current_language(),
            "blocks": blocks,
        }
        data = re.sub(r"(?<!\\)((?:\\\\)*)\\(u00[01].|[bf])", r"\1 ", json.dumps(whole, ensure_ascii=False))
        (folder / "report.json").write_text(data, "utf-8")
        (folder / "report.typ").write_bytes(Path(__file__).with_name("report.typ").read_bytes())
        try:
            return bytes(typst.compile(str(folder / "report.typ"), pdf_standards="a-2b") or b"")
        except typst.TypstError as error:
            problem = msg(
                "The PDF could not be made: {cause}. Install a font that has these letters, or choose DOCX or HTML.",
                cause=str(error),
            )
            raise InputError(problem) from None
