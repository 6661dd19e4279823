"""The panels of the notebooks. Importing this module switches to the language saved in the workspace."""

from contextlib import suppress

from ratingkit.errors import InputError
from ratingkit.text.language import LANGUAGES, set_language
from ratingkit.workbench.widgets.explore import explore, show
from ratingkit.workbench.widgets.panels.approve import ApproveAndReport
from ratingkit.workbench.widgets.panels.books import Backgammon, Capital, Chess, League, in_force
from ratingkit.workbench.widgets.panels.checkup import Checkup
from ratingkit.workbench.widgets.panels.choose_k import ChooseK
from ratingkit.workbench.widgets.panels.classroom import ClassTournament
from ratingkit.workbench.widgets.panels.exercises import Exercises
from ratingkit.workbench.widgets.panels.rate import RateAndReconcile
from ratingkit.workbench.widgets.panels.reform import TryReform
from ratingkit.workbench.widgets.panels.simulate import Simulate
from ratingkit.workbench.widgets.panels.start import Start
from ratingkit.workbench.widgets.panels.tables import TableOrCurve
from ratingkit.workbench.widgets.panels.write_rule import WriteRule
from ratingkit.workbench.workspace import Workspace

__all__ = [
    "ApproveAndReport",
    "Backgammon",
    "Capital",
    "Checkup",
    "Chess",
    "ChooseK",
    "ClassTournament",
    "Exercises",
    "League",
    "RateAndReconcile",
    "Simulate",
    "Start",
    "TableOrCurve",
    "TryReform",
    "WriteRule",
    "explore",
    "in_force",
    "show",
]

with suppress(InputError):  # the panels say what is wrong with the settings
    if (_language := Workspace.at().settings.get("language")) in LANGUAGES:
        set_language(_language)
