"""Converting any result to a study, and drawing that study's chart."""

from typing import TYPE_CHECKING

import pandas as pd

from ratingkit.engine.run import Run
from ratingkit.errors import InputError
from ratingkit.study.drawings import OwnFigure, draw_list
from ratingkit.study.games import whole_scope
from ratingkit.study.result import HasOverview, Spec, Study
from ratingkit.study.sweeps import is_sweep, sweep_study
from ratingkit.text.language import msg

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

PLOTLY_CONFIG = {"displaylogo": False, "showSendToCloud": False, "responsive": True, "typesetMath": False}


def chart(result: object) -> "Figure":
    """Draw a result's chart.

    Args:
        result: A run, a comparison, a sweep's table, or any other study.

    Returns:
        A plotly figure.

    >>> import ratingkit as rk
    >>> rk.chart(rk.replay(rk.sample("hand"), "elo")).data[0].type
    'bar'
    """
    import plotly.graph_objects as go
    import plotly.io as pio

    for name in ("plotly_mimetype", "jupyterlab", "notebook", "browser"):
        pio.renderers[name].config = {**PLOTLY_CONFIG, **pio.renderers[name].config}
    figure = chart_spec(result)
    return go.Figure(figure["data"], {**figure["layout"], "template": "none"})


def as_study(result: object) -> Study:
    """Return the study that represents a result."""
    if isinstance(result, Study):
        return result
    if isinstance(result, HasOverview) and not isinstance(result, pd.DataFrame):
        return result.overview
    if isinstance(result, Run):  # the core knows no studies
        return Study(
            result.title, result.finding, result.ratings, draw=draw_list, clear=True, scope=whole_scope([result])
        )
    if isinstance(result, pd.DataFrame) and is_sweep(result):
        return sweep_study(result)
    raise InputError(msg("Give a run, a comparison, a sweep or a study, not {kind}.", kind=type(result).__name__))


def has_chart(study: Study) -> bool:
    """Return whether a study has a chart with anything in it."""
    return isinstance(study.draw, OwnFigure) or (study.draw is not None and len(study.table) > 0)


def chart_spec(result: object) -> Spec:
    """Return a result's chart as plotly's JSON, for both screen and print."""
    study = as_study(result)
    if study.draw is None:
        raise InputError(msg("This result is a table, and has no chart."))
    return study.draw(study)
