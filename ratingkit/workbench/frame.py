"""The app's four sections and their pages, as the top bar and the notebooks' menu show them."""

from typing import NamedTuple
from urllib.parse import quote, urlencode

from ratingkit.text.language import msg

SECTIONS = {
    msg("Our list"): {
        "Start": msg("Start"),
        "Rate and reconcile": msg("Rate and reconcile"),
        "Write a rule": msg("Write a rule"),
        "Approve and report": msg("Approve and report"),
    },
    msg("Study a change"): {
        "Is our rating healthy": msg("Is our rating healthy?"),
        "Try a reform": msg("Try a reform"),
        "Choose K": msg("Choose K"),
        "Table or curve": msg("Table or curve"),
        "Simulate": msg("Simulate"),
    },
    msg("Teach"): {
        "How Elo works": msg("How Elo works"),
        "Class tournament": msg("Class tournament"),
        "Exercises": msg("Exercises"),
    },
    msg("Rule books"): {
        "FIDE and FShR": msg("FIDE and FShR"),
        "League": msg("League"),
        "Backgammon": msg("Backgammon"),
        "Capital": msg("Capital"),
    },
}
"""The title of each notebook by its file's name, under its section."""
NOTEBOOKS = {name: title for pages in SECTIONS.values() for name, title in pages.items()}


class Link(NamedTuple):
    """One entry of the bar."""

    title: str
    address: str
    is_current: bool


def page_address(page: str, club: str | None) -> str:
    """Return the address of a page, relative to the others. With no club, it shows the one that was chosen last."""
    return f"{quote(page)}.ipynb" + ("" if club is None else f"?{urlencode({'club': club})}")


def bar_rows(page: str, club: str | None = None) -> tuple[list[Link], list[Link]]:
    """Return the links to the sections, and to the pages of this page's section."""
    page = page.partition(" (new")[0]
    siblings = next((pages for pages in SECTIONS.values() if page in pages), {})
    sections = [
        Link(str(title), page_address(next(iter(pages)), club), pages is siblings) for title, pages in SECTIONS.items()
    ]
    return sections, [Link(str(title), page_address(name, club), name == page) for name, title in siblings.items()]


def menu_markdown(page: str) -> str:
    """Return the bar's two rows as Markdown, for JupyterLab."""
    return "  \n".join(
        " · ".join(f"**{link.title}**" if link.is_current else f"[{link.title}]({link.address})" for link in links)
        for links in bar_rows(page)
    )
