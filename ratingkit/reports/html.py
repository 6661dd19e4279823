"""Write a report as one HTML file that needs no network."""

from base64 import b64encode
from html import escape
from pathlib import Path

from jinja2 import Environment, FileSystemLoader

from ratingkit.approvals.findings.blocks import TextTable
from ratingkit.reports.document import Document, Room
from ratingkit.text.language import current_language, say

ROOM = Room(lines=100_000)
TEMPLATES = Path(__file__).parent
_ENVIRONMENT = Environment(loader=FileSystemLoader(TEMPLATES), autoescape=True, auto_reload=False)


def write(document: Document) -> bytes:
    return render("report.html", document).encode()


def render(template: str, document: Document, **content: object) -> str:
    """Return a document as a page, by the report's template or by one that extends it."""
    words = {
        "search": say("Find a player"),
        "nobody": say("Nobody was found."),
        "chart": say("Chart"),
        "rules": say("The rules"),
        "pages": say("Pages"),
    }
    return _ENVIRONMENT.get_template(template).render(
        document=document,
        lang=current_language(),
        words=words,
        drawn=lambda picture: b64encode(picture.png()).decode(),
        rows=_rows_html,
        **content,
    )


def _rows_html(grid: TextTable) -> str:
    """Return a table's rows. A subheading opens a new `tbody`, so that the search can hide a player's lines at once."""
    template = (
        "<tr>" + "".join('<td class="n">{}</td>' if figure else "<td>{}</td>" for figure in grid.figures) + "</tr>"
    )
    subheading = f'</tbody><tbody><tr><th colspan="{len(grid.figures)}">{{}}</th></tr>'
    return "\n".join(
        (subheading if len(row) < len(grid.figures) else template).format(*map(escape, row)) for row in grid.rows
    )
