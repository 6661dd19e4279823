"""A reader's own function as a live panel, with a control for each argument."""

import hashlib
import inspect
from collections.abc import Callable, Mapping
from functools import partial

from ratingkit.approvals.dossier import origin_of
from ratingkit.engine.explanation.explaining import Explanation
from ratingkit.engine.run import Book
from ratingkit.errors import InputError, suggestion
from ratingkit.history import History
from ratingkit.rules import load_rules
from ratingkit.study.custom import study_of
from ratingkit.study.drawings import LineChart
from ratingkit.study.result import Study
from ratingkit.study.work import Progress
from ratingkit.text.language import Text, msg, say
from ratingkit.workbench.widgets.arguments import NO_DEFAULT, GivenWidget, SliderMaker, control_maker
from ratingkit.workbench.widgets.club import ClubPanel
from ratingkit.workbench.widgets.controls import Control
from ratingkit.workbench.widgets.elements import Content, Element
from ratingkit.workbench.widgets.layout import box, button, column
from ratingkit.workbench.widgets.state import State
from ratingkit.workbench.widgets.view import Display, view
from ratingkit.workbench.widgets.visit import in_app

_SUPPLIED = ("history", "book", "progress")
"""The arguments that the panel gives a function, and that get no control."""


def explore(
    function: Callable[..., object],
    /,
    *,
    history: History | None = None,
    book: Book | Callable[[], Book] | None = None,
    **controls: object,
) -> "Exploration":
    """Make a panel that shows what a function returns, again whenever a control moves.

    Args:
        function: Any function. `docs/notebooks.md` says what it may take and return.
        history: The results to give it. The default is the club's.
        book: The rules to give it, or a function that returns them. The default is the club's.
        **controls: A range, some options or a label for any of its arguments.

    Returns:
        The panel, which a notebook displays.

    >>> def stake(k=32, score=1):
    ...     return f"Between equals, the change is {k * (score - 0.5):+}."
    >>> explore(stake, k=(10, 60), score=[1, 0.5, 0]).view.result.finding
    'Between equals, the change is +16.0.'
    """
    return Exploration(function, controls, history, book)


def show(result: object) -> "Shown":
    """Show a finished result, with the links that download it and add it to one of the club's reports.

    Args:
        result: A plotly figure, a table, a sentence, or any of ratingkit's results.

    Returns:
        The panel, which a notebook displays.

    >>> show("All is well.").view.result.finding
    'All is well.'
    """
    return Shown(study_of(result, msg("Result")))


class Shown(ClubPanel):
    """The panel that `show` makes."""

    def __init__(self, result: Study | Explanation) -> None:
        self.result = result
        super().__init__()

    def draw(self) -> Content:
        return view(self, "result", lambda: self.result), column(self.club_chooser())

    def origin_of(self, result: Study | Explanation) -> Text:
        """It need not have been made from the club's results."""
        return origin_of(result)


class Argument:
    """The control of one of a function's arguments, as a program sees it."""

    def __init__(self, panel: "Exploration", name: str) -> None:
        self._panel = panel
        self._name = name

    @property
    def value(self) -> object:
        """The argument. Setting it is like typing or choosing it."""
        return self._panel.makers[self._name](self._panel.typed).value

    @value.setter
    def value(self, value: object) -> None:
        self._panel.act(lambda: self._panel.typed.set(self._name, value))


class Exploration(ClubPanel):
    """The panel that `explore` makes. `controls` has each argument's control, whose `value` can be read and set."""

    def __init__(
        self,
        function: Callable[..., object],
        described: Mapping[str, object],
        history: History | None,
        book: Book | Callable[[], Book] | None,
    ) -> None:
        self.function = function
        self.book = book
        self.defaults = _defaults(function, described)
        names = [name for name in self.defaults if name not in _SUPPLIED]
        self.makers = {name: control_maker(name, described.get(name, ()), self.defaults[name]) for name in names}
        widgets = {name: make.widget for name, make in self.makers.items() if isinstance(make, GivenWidget)}
        self.controls = {name: widgets.get(name) or Argument(self, name) for name in names}
        self.played: list[SliderMaker] = []
        # In JupyterLab the cell holds the figures, and running it again must start from them.
        self.draft_name = _draft_name(function) if in_app() else ""
        super().__init__(history=history, book=None if callable(book) else book)
        for widget in widgets.values():
            widget.observe(lambda _: self.redraw(), "value")

    @property
    def shows_club(self) -> bool:
        return "history" in self.defaults or ("book" in self.defaults and self.book is None)

    @property
    def typed(self) -> State:
        """What has been typed and chosen for the arguments."""
        return self.draft.under("arguments")

    def play(self, name: str) -> "Exploration":
        """Add a ▶ button, which moves this argument's slider of whole numbers by itself."""
        if not isinstance(slider := self.makers.get(name), SliderMaker):
            raise InputError(msg("Only a slider can be played, and “{name}” is not one.", name=name))
        self.played.append(slider)
        self.redraw()
        return self

    def draw(self) -> Content:
        controls = {name: make(self.typed) for name, make in self.makers.items()}
        side = box(
            "side",
            self.club_chooser() if self.shows_club else None,
            controls.values(),
            (slider.player(self.typed) for slider in self.played),
            button(say("Start again"), self.typed.clear, "link") if self.typed else None,
        )
        return box("columns exploring", side, box("main", self.part("outcome", partial(self._outcome, controls))))

    def _outcome(self, controls: Mapping[str, Control[object]]) -> Element:
        arguments = {name: control.value for name, control in controls.items()}
        supplied: dict[str, object] = {}
        if "history" in self.defaults:
            supplied["history"] = self.history
        if "book" in self.defaults:
            supplied["book"] = load_rules(self.book()) if callable(self.book) else self.given_book or self.rules

        def compute(**progress: Progress) -> object:
            return _showable(self.function(**arguments, **supplied, **progress), self.function)

        # The function may ask `in_force` for the club's rules itself.
        key = repr(arguments), supplied, self.visit.club, self.club.store.state() if self.visit.register else None
        if "progress" in self.defaults:
            result = self.jobs.result(key, lambda progress: compute(progress=progress))
        else:
            result = self.cached(key, compute)
        # Pages of the points behind a line tell a reader nothing, so they are a click away.
        is_line = isinstance(result, Study) and isinstance(result.draw, LineChart)
        return view(self, "result", lambda: result, Display(rows=0 if is_line else 12))


def _defaults(function: Callable[..., object], described: Mapping[str, object]) -> dict[str, object]:
    """Return each argument's default. A function with `**others` has an argument for every control described."""
    parameters = inspect.signature(function).parameters.values()
    defaults = {
        parameter.name: parameter.default
        for parameter in parameters
        if parameter.kind not in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL)
    }
    for name in described:
        if name not in defaults and not any(parameter.kind == parameter.VAR_KEYWORD for parameter in parameters):
            hint = suggestion(name, defaults)
            raise InputError(msg('The function has no argument "{name}". {hint}', name=name, hint=hint))
        defaults.setdefault(name, NO_DEFAULT)
    return defaults


def _draft_name(function: Callable[..., object]) -> str:
    """Return a name for a function's draft. Its arguments tell it from a namesake in another notebook."""
    arguments = " ".join(inspect.signature(function).parameters)
    return f"{getattr(function, '__name__', '')} {hashlib.sha256(arguments.encode()).hexdigest()[:6]}"


def _showable(result: object, function: Callable[..., object]) -> object:
    """Return what a function gave as a study, which is named after the function and says its docstring."""
    if result is None:
        raise InputError(msg("The function returned nothing. End it with return, and what is to be shown."))
    title = getattr(function, "__name__", "").replace("_", " ").replace("<lambda>", "").strip().capitalize()
    about = (inspect.getdoc(function) or "") if inspect.isfunction(function) else ""
    return study_of(result, title or say("Result"), about)
