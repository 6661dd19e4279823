"""Extract tables from a saved web page, JSON or Markdown."""

import json
import re
from typing import TYPE_CHECKING

import pandas as pd

from ratingkit.errors import InputError
from ratingkit.history.cells import cell_text
from ratingkit.history.origins import row_message
from ratingkit.io.sheets import Sheet, damaged_file_error
from ratingkit.text.language import msg

if TYPE_CHECKING:
    from lxml.html import HtmlElement

_FENCE = re.compile(rb"(?m)^(?:\xef\xbb\xbf)?[ \t]*(?:```|~~~)\w* *(?=\r?$)")
_RULER = re.compile(rb"(?m)^[ |:+]*-{3,}[ :]*(?:[|+][ :]*-{3,}[ :]*)*[|+]? *(?=\r?$)")
_VEGA_COLOURS = {"cw": "w", "cb": "b", "cf": ":"}


def is_html(head: str) -> bool:
    return head.lstrip().startswith("<") and bool(re.search(r"(?i)<(!doctype html|html|table)\b", head))


def html_sheets(file: str, text: str) -> list[Sheet]:
    """Return a sheet for each innermost table of a page, with the page's headings as its titles."""
    import lxml.etree
    import lxml.html

    try:
        page = lxml.html.fromstring(text.encode(errors="replace"), parser=lxml.html.HTMLParser(encoding="utf-8"))
    except lxml.etree.LxmlError:
        raise damaged_file_error(file) from None
    for title in page.xpath("//td/span[contains(@class, 'title')][preceding-sibling::span[@class='idn']]"):
        title.drop_tree()
    titles = [
        _element_text(heading) for heading in page.xpath("//h1|//h2") or page.xpath("//title[//div[@class='res']]")
    ]
    titles += [
        _element_text(row) for row in page.xpath("//tr[td[1][normalize-space()='Date' or normalize-space()='Дата']]")
    ]
    sheets = [
        Sheet(
            file,
            "",
            [[_html_cell_text(cell) for cell in row.xpath("td|th")] for row in table.xpath(".//tr")],
            titles=titles,
        )
        for table in page.xpath("//table[not(.//table)]")
    ]
    return sheets or [Sheet(file, "", [])]


def _element_text(element: "HtmlElement") -> str:
    return " ".join(element.text_content().split())


def _html_cell_text(cell: "HtmlElement") -> str:
    """Return a cell's text. Vega's result above its opponent is rewritten in other programs' notation, such as 16w1."""
    parts = {part.get("class"): part for part in cell}
    colour = next((name for name in _VEGA_COLOURS if name in parts), None)
    if "res" not in parts or colour is None:
        return _element_text(cell)
    result, opponent = _element_text(parts["res"]), _element_text(parts[colour])
    if not opponent.isdecimal():
        return "-" + result
    return opponent + _VEGA_COLOURS[colour] + result + ("F" if colour == "cf" and result[-1:].isalnum() else "")


def is_json(head: str) -> bool:
    return bool(re.match(r'\s*(\[\s*(\{|\[|\]\s*$)|\{\s*")', head))


def json_sheets(file: str, text: str) -> list[Sheet]:
    """Return the tables in a JSON text.

    It may be an array of objects or rows, an object that holds one such array or has one called games, or one object
    per line.
    """
    lines = [line for line in text.splitlines() if line.strip()]
    try:
        is_lines = len(lines) > 1 and all(line.startswith("{") for line in lines)
        content = json.loads(f"[{','.join(lines)}]" if is_lines else text)
    except json.JSONDecodeError as error:
        problem = msg("this JSON file is damaged. Export it again.")
        raise InputError(row_message(file, error.lineno, problem)) from None
    except (ValueError, RecursionError):
        raise damaged_file_error(file) from None
    parts = content if isinstance(content, dict) else {"": content}
    arrays = {name: items for name, items in parts.items() if isinstance(items, list)}
    if "games" not in arrays:
        arrays = {"": arrays.popitem()[1]} if len(arrays) == 1 else {}
    sheets = [Sheet(file, name, _json_rows(items)) for name, items in arrays.items()]
    return sheets or [Sheet(file, "", [])]


def _json_rows(items: list[object]) -> list[list[str]]:
    """Convert a JSON array into rows of text. An array of objects gets their keys as a header row."""
    records = [item for item in items if isinstance(item, dict)]
    if items and len(records) == len(items):
        frame = pd.json_normalize(records)
        items = [list(frame.columns), *frame.astype(object).to_numpy().tolist()]
    return [list(map(cell_text, item if isinstance(item, list) else [item])) for item in items]


def strip_markdown(utf8: bytes) -> tuple[bytes, bool]:
    """Blank out Markdown fences, rulers and the text outside the fences. Also return whether there was such text."""
    head = utf8[:10_000]
    if not _FENCE.search(head) and not _RULER.search(head):
        return utf8, False
    parts = _FENCE.split(utf8)
    outside = parts[::2] if len(parts) > 2 else []
    parts[: 2 * len(outside) : 2] = [b"\n" * part.count(b"\n") for part in outside]
    return _RULER.sub(b"", b"".join(parts)), any(part.strip() for part in outside)
