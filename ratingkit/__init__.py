"""A workbench for people who run Elo-style ratings. Each name loads its module on first use."""

from importlib import import_module
from typing import Any

__version__ = "0.3.0"

_HOMES = {
    "errors": "InputError Question",
    "text.language": "msg set_language",
    "history": "History read_history",
    "rules": "BOOKS REFORMS RuleBook load_rules",
    "engine.run": "Run replay",
    "study.samples": "SAMPLES sample",
    "study.comparison": "Comparison compare compare_starts",
    "study.balance": "balance levels",
    "study.forecasts": "band_grid calibration surprise",
    "study.quality": "quality",
    "study.sweeps": "sweep tune",
    "study.tables": "make_table table_against_curve table_origin",
    "study.simulation": "simulate",
    "study.trials": "trial",
    "study.reconciliation": "reconcile",
    "study.corrections": "corrections",
    "study.checkup": "Checkup checkup",
    "study.assessment": "Assessment assess",
    "study.events": "standings",
    "books.elo.studies": "ranks",
    "study.work": "Cancelled",
    "study.charts": "chart",
    "papers.dossier": "Dossier",
    "register.register": "Register",
    "papers.approval": "Approval approve verify",
    "papers.reports.writing": "report",
    "papers.reports.pictures": "save_chart",
    "papers.reports.worksheet": "worksheet",
    "study.examples": "expected_score one_event working_of",
    "study.sketches": "answer lines",
    "study.exercises": "exercises",
}
_MODULES = {name: module for module, names in _HOMES.items() for name in names.split()}
__all__ = ["formulas", *_MODULES]


def __getattr__(name: str) -> Any:
    if name in ("formulas", "widgets"):
        return import_module(f"ratingkit.{name}")
    if name not in _MODULES:
        raise AttributeError(f"module 'ratingkit' has no attribute '{name}'")
    value = globals()[name] = getattr(import_module(f"ratingkit.{_MODULES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return sorted(__all__)
