"""Where a pinned result was seen, so that it can be worked out again from newer results.

This is kept among the workspace's drafts and not in the pin, since it has all that was typed on the page.
"""

from importlib import import_module
from pathlib import Path
from typing import TypedDict, cast

from ratingkit.approvals.dossier import Pin
from ratingkit.errors import InputError
from ratingkit.folders import read_json
from ratingkit.register.pins import Document
from ratingkit.text.language import msg
from ratingkit.workbench.widgets.club import ClubPanel
from ratingkit.workbench.widgets.state import Draft, State

_PAGES = f"{__package__}.panels"


class Source(TypedDict):
    """A page as it stood, and which of its results was added. `table` is as `Dossier.pin` takes it."""

    page: list[str]
    tab: str
    draft: dict[str, object]
    screen: dict[str, object]
    view: str
    table: bool | None


def remember_source(panel: ClubPanel, pin: Pin, view: str, table: bool | None) -> None:
    """Note how a page came to show a pinned result. A reader's own function cannot be found again."""
    module, _, name = type(panel).__module__.rpartition(".")
    if module == _PAGES and panel.draft_name:
        source = Source(
            page=[name, type(panel).__name__],
            tab=panel.tab,
            draft=panel.draft.plain(),
            screen=panel.screen.plain(),
            view=view,
            table=table,
        )
        file = Draft(_path(panel, pin))
        file.set("source", source)
        file.save()


def can_update(panel: ClubPanel, pin: Pin) -> bool:
    """Return whether `update` can work a pin out again."""
    return pin.is_list or _path(panel, pin).exists()


def update(panel: ClubPanel, document: Document, pin: Pin) -> None:
    """Replace a pin by what its page shows now, with all that was chosen there as it was."""
    dossier = panel.register.pins(document, panel.unfinished)
    if not _path(panel, pin).exists():
        dossier.update(pin, panel.register.run(pin.basis.day if pin.basis else None, panel.unfinished))
        return
    source = cast(Source, read_json(_path(panel, pin))["source"])
    module, name = source["page"]
    page: ClubPanel = getattr(import_module(f"{_PAGES}.{module}"), name)()
    page.draft, page.screen, page.tab = Draft(None, source["draft"]), State(source["screen"]), source["tab"]
    page.screen.set("unfinished", panel.unfinished)
    page.redraw()
    errors = page.view.errors
    result = page.results.get(source["view"])
    if result is None:
        causes = [problem for error in errors if isinstance(error, InputError) for problem in error.problems]
        raise InputError(msg("This can no longer be calculated. Remove it, or keep it as it is."), *causes[:1])
    dossier.update(pin, result, table=source["table"], origin=page.origin_of(result))


def _path(panel: ClubPanel, pin: Pin) -> Path:
    return panel.visit.workspace.folder / "drafts" / "added" / f"{pin.id}.json"
