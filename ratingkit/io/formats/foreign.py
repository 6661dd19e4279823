"""Recognise unsupported files, such as pictures and PDFs, by their content."""

import re
from collections.abc import Collection

from ratingkit.errors import InputError
from ratingkit.text.language import Message, msg

_PICTURE = re.compile(
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|BM....\0{4}|RIFF....WEBP|....ftyp(hei|mif|avif)", re.S
)
_OFFICE_97 = b"\xd0\xcf\x11\xe0"


class NotATable(InputError):
    """An error for a file that is a picture, a document or another unsupported type."""


def is_old_office(content: bytes) -> bool:
    """Whether a file is in the binary format of Office 97, as xls and doc are."""
    return content.startswith(_OFFICE_97)


def unsupported_message(file: str, content: bytes, members: Collection[str] = ()) -> Message | None:
    """Return a message that says what an unsupported file is and what to do, or None for any other file.

    `members` are the names inside the file, if it is a zip.
    """
    if _PICTURE.match(content):
        return msg("{file} is a picture, which cannot be read. Type its results into a table.", file=file)
    if content.startswith(b"%PDF-"):
        return msg("{file} is a PDF, which cannot be read. Ask for the spreadsheet that it was made from.", file=file)
    if (
        "word/document.xml" in members
        or content.startswith(b"{\\rtf")
        or (members and b"opendocument.text" in content[:100])
        or (is_old_office(content) and _has_stream(content, "WordDocument") and not _has_stream(content, "Workbook"))
    ):
        return msg("{file} is a Word document, which cannot be read. Copy its table into a spreadsheet.", file=file)
    if "ppt/presentation.xml" in members:
        return msg("{file} is a presentation, which cannot be read. Copy its table into a spreadsheet.", file=file)
    if content.startswith((b"Rar!\x1a", b"7z\xbc\xaf", b"\x1f\x8b")):
        return msg("{file} is an archive, and only ZIP archives can be read. Unpack it first.", file=file)
    return None


def _has_stream(content: bytes, name: str) -> bool:
    return (name + "\0").encode("utf-16-le") in content
