"""Which results a panel works on: a sample, or a set in the workspace."""

from typing import Any

import ipywidgets as w
import traitlets

from ratingkit.errors import InputError
from ratingkit.history import History, Upload
from ratingkit.storage import folder_at
from ratingkit.study.samples import SAMPLES, sample
from ratingkit.text.language import say
from ratingkit.workbench.result_sets import ResultSet, result_sets
from ratingkit.workbench.widgets.controls import Notice, choice, offer, paragraph, show, styled
from ratingkit.workbench.widgets.loading import Loading
from ratingkit.workbench.widgets.parts import FileDrop
from ratingkit.workbench.workspace import Workspace, free_path

OWN = "results/"


class Results(w.VBox):  # type: ignore[misc]
    """`value` only counts the changes. `wide` is the loading panel, which goes above the views.

    With `shared` false it keeps to its own sample, unless the user has loaded results.
    """

    value = traitlets.Int()

    def __init__(self, start: str = "club", *, shared: bool = True, opened: bool = False) -> None:
        self.workspace, self.notice, self.summary = Workspace.at(), Notice(), w.HTML()
        self._read: tuple[Any, History | InputError] | None = None
        self._quiet, self.shared = False, shared
        remembered = self.workspace.settings.get("results", "")
        remembered = remembered if shared or remembered.startswith(OWN) else None
        self.choice = choice(say("Results"), self._names(), remembered if remembered in self._names() else start)
        self.drop = FileDrop(
            say("Drop your files here, or click to choose"), self.add, self.notice.guard, multiple=True
        )
        self.details = styled(w.ToggleButton(description=say("Files, names and notes")), "fold")
        self.wide = styled(w.VBox(layout={"display": "none"}), "card")
        self.loading: Loading | None = None
        super().__init__([self.choice, self.summary, self.drop, self.notice, self.details])
        self.choice.observe(self._chosen, "value")
        self.details.observe(lambda _: self._describe(), "value")
        self.details.value = opened
        self._describe()

    @property
    def set(self) -> ResultSet | None:
        name = self.choice.value
        return result_sets(self.workspace).get(name.removeprefix(OWN)) if name.startswith(OWN) else None

    @property
    def history(self) -> History:
        """Read again only when a file or a choice has changed."""
        if (own := self.set) is None:
            return sample(self.choice.value)
        if self._read is None or self._read[0] != own.state:
            try:
                self._read = own.state, own.read()
            except InputError as error:
                self._read = own.state, error
        if isinstance(self._read[1], InputError):
            raise self._read[1]
        return self._read[1]

    def add(self, uploads: list[Upload]) -> None:
        name = self.choice.value if self.set else OWN
        for upload in uploads:
            result_sets(self.workspace)[name.removeprefix(OWN)].add(upload)
        self.select(name)

    def start_set(self, name: str, uploads: list[Upload]) -> None:
        own = ResultSet(folder_at(free_path(self.workspace.folder / "results", name)))
        for upload in uploads:
            own.add(upload)
        self.select(OWN + own.folder.name)

    def select(self, name: str) -> None:
        self._quiet = True
        offer(self.choice, self._names(name), name)
        self._quiet = False
        self._chosen(None)

    def changed(self) -> None:
        self._describe()
        self.value += 1

    def _names(self, also: str = "") -> dict[str, object]:
        sets = {
            OWN + name: name or say("Your results")
            for name, own in result_sets(self.workspace).items()
            if name or own.files or also == OWN
        }
        return {**sets, **SAMPLES}

    def _chosen(self, _: object) -> None:
        if not self._quiet:
            if self.shared or self.set:
                self.workspace.remember(results=self.choice.value)
            self.changed()

    def _describe(self) -> None:
        found: History | InputError
        try:
            found = self.history
            self.summary.value = paragraph(found.summary, "quiet")
        except InputError as error:
            found, self.summary.value = error, ""
            self.details.value = True
        show(self.wide, self.details.value)
        if self.details.value:
            self.loading = self.loading or Loading(self)
            self.wide.children = [self.loading]
            self.loading.describe(found)
