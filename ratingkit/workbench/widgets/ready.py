"""Importing this loads what every page needs, and nothing that depends on the workspace or the language."""

from importlib import import_module
from pkgutil import iter_modules

from ratingkit.engine.run import replay
from ratingkit.study.samples import sample
from ratingkit.workbench.widgets import panels

for _module in iter_modules(panels.__path__, f"{panels.__name__}."):
    import_module(_module.name)
replay(sample("club"), "elo").ratings  # noqa: B018 - the first replay loads the compiled loops
