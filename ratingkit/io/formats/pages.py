"""Tables that come inside other text: a saved web page, JSON, or Markdown."""

import json
import re
from typing import TYPE_CHECKING

import pandas as pd

from ratingkit.errors import InputError
from ratingkit.history.cells import cell_text
from ratingkit.history.origins import in_row
from ratingkit.io.sheets import Sheet, damaged
from ratingkit.text.language import msg

if TYPE_CHECKING:
    from lxml.html import HtmlElement

_FENCE = re.compile(rb"(?m)^(?:\xef\xbb\xbf)?[ \t]*(?:```|~~~)\w* *(?=\r?$)")
_RULER = re.compile(rb"(?m)^[ |:+]*-{3,}[ :]*(?:[|+][ :]*-{3,}[ :]*)*[|+]? *(?=\r?$)")
_VEGA_COLOURS = {"cw": "w", "cb": "b", "cf": ":"}


def is_html(head: str) -> bool:
    return head.lstrip().startswith("<") and bool(re.search(r"(?i)<(!doctype html|html|table)\b", head))


def html_sheets(file: str, text: str) -> list[Sheet]:
    """Each innermost table of a saved page, with the page's headings as its titles."""
    import lxml.etree
    import lxml.html

    try:
        page = lxml.html.fromstring(text.encode(errors="replace"), parser=lxml.html.HTMLParser(encoding="utf-8"))
    except lxml.etree.LxmlError:
        raise damaged(file) from None
    for title in page.xpath("//td/span[contains(@class, 'title')][preceding-sibling::span[@class='idn']]"):
        title.drop_tree()
    titles = [_words(heading) for heading in page.xpath("//h1|//h2") or page.xpath("//title[//div[@class='res']]")]
    titles += [_words(row) for row in page.xpath("//tr[td[1][normalize-space()='Date' or normalize-space()='Дата']]")]
    sheets = [
        Sheet(file, "", [[_cell(c) for c in row.xpath("td|th")] for row in table.xpath(".//tr")], titles=titles)
        for table in page.xpath("//table[not(.//table)]")
    ]
    return sheets or [Sheet(file, "", [])]


def _words(element: "HtmlElement") -> str:
    return " ".join(element.text_content().split())


def _cell(cell: "HtmlElement") -> str:
    """A cell's text. Vega puts a result above its opponent, which is written here as other programs write it."""
    parts = {part.get("class"): part for part in cell}
    colour = next((name for name in _VEGA_COLOURS if name in parts), None)
    if "res" not in parts or colour is None:
        return _words(cell)
    result, opponent = _words(parts["res"]), _words(parts[colour])
    if not opponent.isdecimal():
        return "-" + result
    return opponent + _VEGA_COLOURS[colour] + result + ("F" if colour == "cf" and result[-1:].isalnum() else "")


def is_json(head: str) -> bool:
    return bool(re.match(r'\s*(\[\s*(\{|\[|\]\s*$)|\{\s*")', head))


def json_sheets(file: str, text: str) -> list[Sheet]:
    """An array of objects or rows, an object that holds one such array or has one called games, or an object a line."""
    lines = [line for line in text.splitlines() if line.strip()]
    try:
        is_lines = len(lines) > 1 and all(line.startswith("{") for line in lines)
        content = json.loads(f"[{','.join(lines)}]" if is_lines else text)
    except json.JSONDecodeError as error:
        problem = msg("this is not well-formed JSON. Correct it, or export it again.")
        raise InputError(in_row(file, error.lineno, problem)) from None
    except (ValueError, RecursionError):
        raise damaged(file) from None
    parts = content if isinstance(content, dict) else {"": content}
    arrays = {name: own for name, own in parts.items() if isinstance(own, list)}
    if "games" not in arrays:
        arrays = {"": arrays.popitem()[1]} if len(arrays) == 1 else {}
    sheets = [Sheet(file, name, _rows(own)) for name, own in arrays.items()]
    return sheets or [Sheet(file, "", [])]


def _rows(items: list[object]) -> list[list[str]]:
    records = [item for item in items if isinstance(item, dict)]
    if items and len(records) == len(items):
        frame = pd.json_normalize(records)
        items = [list(frame.columns), *frame.astype(object).to_numpy().tolist()]
    return [list(map(cell_text, item if isinstance(item, list) else [item])) for item in items]


def without_markdown(utf8: bytes) -> tuple[bytes, bool]:
    """A table with its fence and rulers made empty lines, and whether there were words outside the fence."""
    head = utf8[:10_000]
    if not _FENCE.search(head) and not _RULER.search(head):
        return utf8, False
    parts = _FENCE.split(utf8)
    outside = parts[::2] if len(parts) > 2 else []
    parts[: 2 * len(outside) : 2] = [b"\n" * part.count(b"\n") for part in outside]
    return _RULER.sub(b"", b"".join(parts)), any(part.strip() for part in outside)
