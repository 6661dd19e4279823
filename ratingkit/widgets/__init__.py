"""The panels of the notebooks. Importing this speaks the language that the workspace remembers."""

from ratingkit.language import LANGUAGES, set_language
from ratingkit.widgets.panels.approve import ApproveAndReport
from ratingkit.widgets.panels.books import Backgammon, Capital, Chess, League
from ratingkit.widgets.panels.choose_k import ChooseK
from ratingkit.widgets.panels.classroom import ClassTournament, Exercises
from ratingkit.widgets.panels.lessons import Lesson
from ratingkit.widgets.panels.rate import RateAndReconcile
from ratingkit.widgets.panels.reform import TryReform
from ratingkit.widgets.panels.simulate import Simulate
from ratingkit.widgets.panels.start import Start
from ratingkit.widgets.panels.tables import TableOrCurve
from ratingkit.workspace import Workspace

__all__ = [
    "ApproveAndReport",
    "Backgammon",
    "Capital",
    "Chess",
    "ChooseK",
    "ClassTournament",
    "Exercises",
    "League",
    "Lesson",
    "RateAndReconcile",
    "Simulate",
    "Start",
    "TableOrCurve",
    "TryReform",
]

if (_language := Workspace.at().settings.get("language")) in LANGUAGES:
    set_language(_language)
