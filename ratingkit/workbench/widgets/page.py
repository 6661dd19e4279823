"""A panel's tie to the page that it is on."""

import os
from collections.abc import Callable
from urllib.parse import parse_qs

import anywidget
import traitlets

from ratingkit.text.language import current_language, say
from ratingkit.workbench.widgets.parts import static


def in_app() -> bool:
    """Whether this kernel serves a page of the app, and not a notebook in JupyterLab."""
    return os.environ.get("SERVER_SOFTWARE", "").startswith("voila/")


def asked_for(name: str) -> str:
    """A part of the address at which this page of the app was opened."""
    return parse_qs(os.environ.get("QUERY_STRING", "")).get(name, [""])[0] if in_app() else ""


class Page(anywidget.AnyWidget):  # type: ignore[misc]
    """Shows a banner when the kernel is gone, makes a double click act once, and reads a decimal comma."""

    _esm = static("page.js")
    words = traitlets.Dict().tag(sync=True)
    language = traitlets.Unicode().tag(sync=True)

    def __init__(self, returned: Callable[[], None]) -> None:
        """`returned` is called when the user comes back from another tab or window."""
        remedy = (
            say("Reload the page. If that fails, open ratingkit again.")
            if in_app()
            else say("Choose Run → Run All Cells in the menu. If that fails, open ratingkit again.")
        )
        gone = say("This page has lost touch with ratingkit, so it can neither calculate nor save.")
        words = {"gone": f"{gone} {remedy}", "reload": say("Reload") if in_app() else ""}
        super().__init__(words=words, language=current_language())
        self.on_msg(lambda _, content, __: self.send({"answer": content["call"]}) if content else returned())

    def go(self, address: str) -> None:
        """Open another page of the app, or with no address this one again."""
        self.send({"go": address})
