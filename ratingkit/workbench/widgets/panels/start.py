"""Start: the language, and the results that every other notebook takes."""

from typing import Any

from ratingkit.engine.study import Study
from ratingkit.text.language import LANGUAGES, current_language, msg, say, set_language
from ratingkit.workbench.widgets.controls import Notice, choice
from ratingkit.workbench.widgets.panel import Panel
from ratingkit.workbench.widgets.results import Results
from ratingkit.workbench.widgets.view import View
from ratingkit.workbench.workspace import Workspace


class Start(Panel):
    def __init__(self) -> None:
        self.language = choice("Language · Язык", LANGUAGES, current_language(), buttons=True)
        self.notice, self.results = Notice(), Results(opened=True)
        self.language.observe(lambda change: self.notice.guard(lambda: self._speak(change["new"])), "value")
        super().__init__([self.language, self.notice, self.results], {say("Games"): lambda: View(self._games)})

    def _games(self) -> Any:
        history = self.results.history
        return Study(
            "", msg("Games"), msg("The games as they were read: {summary}.", summary=history.summary), history.games
        )

    def _speak(self, language: str) -> None:
        workspace = Workspace.at()
        workspace.remember(language=language)
        set_language(language)
        # Outside a workspace, the notebooks in the current folder are not ours to rewrite.
        if (workspace.folder / ".notebooks.json").exists():
            workspace.furnish(language)
        self.notice.tell(say("The language is saved. Reload the page; in JupyterLab, also restart the kernel."))
