"""What the panels of one browser tab, or of one notebook, share: the workspace and the club."""

import hashlib
import os
from contextlib import suppress
from functools import cache
from pathlib import Path
from urllib.parse import parse_qs

from ratingkit.errors import InputError
from ratingkit.folders import file_name
from ratingkit.register.register import Register
from ratingkit.storage import save
from ratingkit.text.language import set_language
from ratingkit.workbench.chosen import NO_CLUB, chosen_key, is_known, register_at
from ratingkit.workbench.frame import page_address
from ratingkit.workbench.widgets.state import Draft
from ratingkit.workbench.workspace import INSTALL_RECORD, Workspace


def in_app() -> bool:
    """Return whether this kernel serves a page of the app, and not a notebook in JupyterLab."""
    return os.environ.get("SERVER_SOFTWARE", "").startswith("voila/")


class Visit:
    """One tab's view of a workspace. `club` is the key of a register or of a sample, or else `NO_CLUB`.

    In the app the club is part of every address, so a tab keeps it whatever is chosen in another.
    """

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        query = parse_qs(os.environ.get("QUERY_STRING", "") if in_app() else "", keep_blank_values=True)
        asked = query.get("club", [None])[0]
        self.club = asked if asked is not None and is_known(workspace, asked) else chosen_key(workspace)
        self.register_at = cache(lambda key: register_at(workspace, key))

    @property
    def register(self) -> Register | None:
        """The chosen club or sample."""
        return None if self.club == NO_CLUB else self.register_at(self.club)

    def choose(self, club: str) -> None:
        """Show another club. A tab that is opened with no club in its address will show it too."""
        self.club = club
        with suppress(InputError):  # the choice holds for this tab, even if the settings cannot be written
            self.workspace.remember(results=club)

    def speak(self, language: str) -> None:
        """Change the language of this kernel, of the workspace and of its notebooks."""
        self.workspace.remember(language=language)
        set_language(language)
        # Outside a workspace, the notebooks in the current folder are not ours to rewrite.
        if (self.workspace.folder / INSTALL_RECORD).exists():
            self.workspace.install_notebooks(language)

    def address(self, page: str) -> str:
        """Return the address of a page of the app, on this club."""
        return page_address(page, self.club)

    def draft_path(self, page: str, club: str) -> Path:
        """Return the file for what is typed on a page while it shows a club."""
        return self.workspace.folder / "drafts" / f"{file_name(page)}{_draft_suffix(club)}"

    def draft_of(self, page: str) -> Draft:
        """Return what is typed on a page for this club."""
        return Draft(self.draft_path(page, self.club))

    def copy_drafts(self, source: str, club: str) -> None:
        """Give a club what was typed while another was shown, on every page."""
        for path in (self.workspace.folder / "drafts").glob(f"*{_draft_suffix(source)}"):
            save(self.draft_path(path.name.removesuffix(_draft_suffix(source)), club), path.read_bytes())


def _draft_suffix(club: str) -> str:
    return f" {hashlib.sha256(club.encode()).hexdigest()[:8]}.json"


@cache
def visit_to(workspace: Workspace) -> Visit:
    """Return this kernel's one visit to a workspace."""
    return Visit(workspace)


def current_visit() -> Visit:
    """Return this kernel's visit. A notebook that has no club yet takes one that an earlier cell has started."""
    visit = visit_to(Workspace.at())
    if visit.club == NO_CLUB and not in_app():
        visit.club = chosen_key(visit.workspace)
    return visit
