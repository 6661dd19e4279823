"""Write a report as one HTML file that needs no network."""

from base64 import b64encode
from html import escape
from pathlib import Path

from jinja2 import Environment

from ratingkit.approvals.findings.blocks import ReportTable, TextTable
from ratingkit.reports.document import Document
from ratingkit.text.language import current_language, say

MAX_LINES = 100_000


def write(document: Document) -> bytes:
    template = Environment(autoescape=True).from_string(Path(__file__).with_name("report.html").read_text("utf-8"))
    return template.render(
        document=document,
        lang=current_language(),
        search=say("Find a player"),
        searchable=any(isinstance(block, ReportTable) and block.role == "players" for block in document.blocks),
        chart=say("Chart"),
        drawn=lambda picture: b64encode(picture.png()).decode(),
        rows=_rows_html,
    ).encode()


def _rows_html(grid: TextTable) -> str:
    """Return a table's rows. A subheading opens a new `tbody`, so that the search can hide a player's lines at once."""
    template = (
        "<tr>" + "".join('<td class="n">{}</td>' if figure else "<td>{}</td>" for figure in grid.figures) + "</tr>"
    )
    subheading = f'</tbody><tbody><tr><th colspan="{len(grid.figures)}">{{}}</th></tr>'
    return "\n".join(
        (subheading if len(row) < len(grid.figures) else template).format(*map(escape, row)) for row in grid.rows
    )
