"""Short ways between the pages that keep a club."""

from ratingkit import widgets
from ratingkit.study.samples import SAMPLES
from tests.workbench.clerking import fill, go_to, ratings


def at(panel, title):
    """The panel, with one of its tabs open."""
    go_to(panel, title)
    return panel


def start_at(title):
    """The Start page, with one of its tabs open."""
    return at(widgets.Start(), title)


def listed():
    """The ratings that Rate and reconcile shows if it is opened now."""
    return ratings(widgets.RateAndReconcile())


def choose_sample(panel, name):
    fill(panel, "Club", str(SAMPLES[name]))
