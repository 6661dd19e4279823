"""A panel's link to the browser's page that it is on."""

import anywidget
import traitlets

from ratingkit.text.language import say
from ratingkit.workbench.widgets.parts import static
from ratingkit.workbench.widgets.visit import in_app


class Browser(anywidget.AnyWidget):  # type: ignore[misc]
    """Brings the style sheet and `page.js`, which watches the kernel, fills the top bar and guards the clicks.

    While `working` is set, the browser keeps asking for news. `bar` has the club and the language for the top bar.
    """

    _esm = static("page.js")
    _css = static("panel.css")
    words = traitlets.Dict().tag(sync=True)
    working = traitlets.Bool().tag(sync=True)
    bar = traitlets.Dict().tag(sync=True)

    def __init__(self) -> None:
        remedy = (
            say("Open ratingkit again, and then reload this page.")
            if in_app()
            else say("Choose Run → Run All Cells in the menu. If that fails, open ratingkit again.")
        )
        gone = say("This page has lost its connection to ratingkit, so it cannot calculate or save.")
        super().__init__(words={"gone": f"{gone} {remedy}", "reload": say("Reload") if in_app() else ""})
        self.add_class("rk-browser")

    def go(self, address: str) -> None:
        """Open another page of the app, or with no address this one again."""
        self.send({"go": address})
