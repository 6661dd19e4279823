"""The loop of every panel: an action changes the state, and the whole panel is described again from it."""

import logging
import threading
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple, TypeVar, cast

import ipywidgets as w

from ratingkit.engine.explanation.explaining import Explanation
from ratingkit.errors import InputError, Question
from ratingkit.register.memo import memoizing
from ratingkit.rules import by_titles
from ratingkit.study.result import Study
from ratingkit.study.work import Cancelled
from ratingkit.text.language import LANGUAGES, Message, Text, current_language, msg, say
from ratingkit.workbench.chosen import club_choices
from ratingkit.workbench.widgets.browser import Browser
from ratingkit.workbench.widgets.elements import Action, Content, Element, Renderer, flatten
from ratingkit.workbench.widgets.jobs import Jobs, Pending
from ratingkit.workbench.widgets.layout import box, button, hint, row, words
from ratingkit.workbench.widgets.state import Draft, State
from ratingkit.workbench.widgets.visit import current_visit, in_app

T = TypeVar("T")
CACHE_SIZE = 20


class View(NamedTuple):
    """What a panel shows: its first result, and the errors that stand in place of any."""

    result: Study | Explanation | None
    errors: list[Exception]


class Panel(w.VBox):  # type: ignore[misc]
    """The base class of panels. A subclass describes itself in `draw`, from the state and the workspace's files.

    Attributes:
        draft_name: The name under which `draft` is saved in the workspace. If it is empty, nothing is saved.
        draft: What was typed and chosen. Each club has its own.
        screen: What is open, picked or being asked. It is forgotten on a reload and on a change of club.
        jobs: Slow work.
        results: The results that were drawn last, by the names of their views.
    """

    draft_name = ""
    tab = ""
    """The title of the open tab, if it has tabs. It stays when the club changes, so that two can be compared."""

    def __init__(self) -> None:
        self.visit = current_visit()
        self.browser = Browser()
        self.jobs = Jobs()
        self.results: dict[str, Study | Explanation] = {}
        self._errors: list[Exception] = []
        self._notice: tuple[Text, str] = "", "done"
        self._cache: list[tuple[object, object]] = []
        self._progress = w.FloatProgress(max=1)
        self._renderer = Renderer(self.act)
        self._lock = threading.RLock()  # JupyterLab handles widgets in one thread, and runs cells in another
        self._is_drawing = False
        self._open_club()
        super().__init__(_dom_classes=("rk",))
        self.browser.on_msg(lambda _, content, __: self._hear(content))
        self.act(lambda: self.visit.workspace.settings)  # if they are damaged, the first drawing says so

    def draw(self) -> Content:
        """Describe the whole panel."""
        raise NotImplementedError

    @property
    def draft_club(self) -> str:
        """The club that the state belongs to."""
        return self.visit.club

    @property
    def view(self) -> View:
        """What is shown, once any slow work has finished."""
        while self.jobs.are_awaited:
            self.jobs.wait()
            self.redraw()
        return View(next(iter(self.results.values()), None), self._errors)

    def act(self, action: Action, redraws: bool = True) -> None:
        """Run what the user asked for, say how it went, save the draft and draw the panel again."""
        with self._lock:
            if self._is_drawing:  # the renderer has set a control, and not the user
                return
            earlier_notice = self._notice
            try:
                with by_titles():
                    outcome = action()
                self._notice = outcome if isinstance(outcome, Message) else "", "done"
                self.draft.save()
            except Exception as error:
                self._notice = describe_error(error), "error"
            if redraws or self._notice != earlier_notice:
                self.redraw()

    def redraw(self) -> None:
        """Bring the widgets up to date with the state, the club and the files."""
        with self._lock, by_titles(), memoizing():
            if self._club != self.draft_club:
                self._open_club()
            self.results, self._errors = {}, []
            self.jobs.begin_drawing()
            content = self.part("panel", self._draw_whole)
            self.jobs.end_drawing()
            self._is_drawing = True
            try:
                self.children = self._renderer.render([Element(self.browser), content, self._status()])
            finally:
                self._is_drawing = False
            self.browser.working = self.jobs.are_awaited
            self.browser.bar = self._bar()

    def part(self, name: str, make: Callable[[], Content]) -> Element:
        """Describe a part of the panel, which fails or waits by itself.

        An error is shown after whatever was described before it, once on the page. While a result is pending, the
        part stays as it last was, greyed.
        """
        parts: list[Element] = []
        drawn = self.screen.under("drawn")
        try:
            parts.extend(flatten(make()))
            drawn.set(name, parts)
            return box("part", parts, key=name)
        except Pending:
            return box("part stale", drawn.get(name, [*parts, hint(say("Calculating…"))]), key=name)
        except Cancelled:
            parts.append(row(hint(say("The calculation was stopped.")), button(say("Run again"), self.jobs.restart)))
        except Exception as error:
            parts.append(self.error(error))
        drawn.forget(name)
        return box("part", parts, key=name)

    def error(self, error: Exception) -> Element:
        """Describe an error, unless another part of the page has met it already."""
        is_new = str(error) not in map(str, self._errors)
        self._errors.append(error)
        return words(describe_error(error) if is_new else "", "error")

    def cached(self, key: object, make: Callable[[], T]) -> T:
        """Return `make()`, or one of the last few results if it was made for an equal key."""
        entry = next((entry for entry in self._cache if entry[0] == key), None) or (key, make())
        self._cache = [entry, *(other for other in self._cache if other is not entry)][:CACHE_SIZE]
        return cast(T, entry[1])

    def speak(self, language: str) -> None:
        """Change the language. The app loads the page again, since its prose and its bar change too."""
        self.visit.speak(language)
        if in_app():
            self.browser.go("")

    def _draw_whole(self) -> Iterator[Element]:
        """Describe the panel. If that fails as a whole the draft may be the cause, and no box is left to correct it."""
        try:
            yield from flatten(self.draw())
        except Exception:
            if self.draft:
                yield button(say("Forget what was typed on this page"), self.draft.clear)
            raise

    def _open_club(self) -> None:
        self._club = self.draft_club
        self.draft = Draft(self.visit.draft_path(self.draft_name, self._club) if self.draft_name else None)
        self.screen = State()

    def _status(self) -> Element:
        """Describe the strip that says how the last action went, and how far any slow work has got."""
        text, style = self._notice
        if str(text) in (str(describe_error(error)) for error in self._errors):  # the page itself says so
            text = ""
        close = button("×", lambda: None, "link", tooltip=say("Close"))
        self._progress.value = self.jobs.share_done
        working = hint(say("Calculating…")), Element(self._progress), button(say("Stop"), self.jobs.stop)
        return box(
            "status",
            box("notice", [words(text, style), close] if text else None),
            box("working", working if self.jobs.are_awaited else None),
        )

    def _bar(self) -> dict[str, object]:
        """Return the club and the language for the app's top bar."""
        if not in_app():
            return {"club": self.visit.club}
        clubs = [[key, str(name)] for key, name in club_choices(self.visit.workspace, self.visit.club).items()]
        other = next(language for language in LANGUAGES if language != current_language())
        return {"club": self.visit.club, "clubs": clubs, "label": say("Club"), "language": [other, LANGUAGES[other]]}

    def _hear(self, message: Mapping[str, str]) -> None:
        """Answer `page.js`. An empty message means that the user is back from a tab that may have changed the club."""
        if "club" in message:
            self.act(lambda: self.visit.choose(message["club"]))
        elif "language" in message:
            self.act(lambda: self.speak(message["language"]))
        elif not message or self.jobs.have_news:
            self.redraw()
        self._progress.value = self.jobs.share_done
        if "call" in message:
            self.browser.send({"answer": message["call"]})


def describe_error(error: Exception) -> Text:
    """Return an error in the words that a page shows."""
    if isinstance(error, InputError):
        return str(error.asked if isinstance(error, Question) else error)
    logging.getLogger("ratingkit").debug("a panel failed", exc_info=error)
    return msg("Something unexpected went wrong: {cause}", cause=repr(error))
