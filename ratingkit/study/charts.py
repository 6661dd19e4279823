"""Any result as one study, and that study's chart."""

from typing import TYPE_CHECKING

import pandas as pd

from ratingkit.engine.run import Run
from ratingkit.errors import InputError
from ratingkit.study.drawings import draw_list
from ratingkit.study.games import whole_scope
from ratingkit.study.result import HasOverview, Spec, Study
from ratingkit.study.sweeps import is_sweep, sweep_study
from ratingkit.text.language import msg

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

CONFIG = {"displaylogo": False, "showSendToCloud": False, "responsive": True, "typesetMath": False}


def chart(result: object) -> "Figure":
    """The plotly figure of a run, a comparison, a sweep, or any other study.

    >>> import ratingkit as rk
    >>> rk.chart(rk.replay(rk.sample("hand"), "elo")).data[0].type
    'bar'
    """
    import plotly.graph_objects as go
    import plotly.io as pio

    for name in ("plotly_mimetype", "jupyterlab", "notebook", "browser"):
        pio.renderers[name].config = {**CONFIG, **pio.renderers[name].config}
    drawn = spec(result)
    return go.Figure(drawn["data"], {**drawn["layout"], "template": "none"})


def as_study(result: object) -> Study:
    """The study that stands for a result. Pages, charts and pins tell results apart only here."""
    if isinstance(result, Study):
        return result
    if isinstance(result, HasOverview):
        return result.overview
    if isinstance(result, Run):  # the core knows no studies
        return Study(
            result.title, result.finding, result.ratings, draw=draw_list, clear=True, scope=whole_scope([result])
        )
    if isinstance(result, pd.DataFrame) and is_sweep(result):
        return sweep_study(result)
    raise InputError(msg("Give a run, a comparison, a sweep or a study, not {kind}.", kind=type(result).__name__))


def spec(result: object) -> Spec:
    """A result's chart as plotly's JSON, for screen and print."""
    study = as_study(result)
    if study.draw is None:
        raise InputError(msg("This result is a table, and has no chart."))
    return study.draw(study)
