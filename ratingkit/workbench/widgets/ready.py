"""Importing this loads what every page needs, and nothing that could go stale."""

import gc
from importlib import import_module
from pkgutil import iter_modules


def _load() -> None:
    from ratingkit.engine.run import replay
    from ratingkit.study.samples import sample
    from ratingkit.workbench.widgets import panels

    for module in iter_modules(panels.__path__, f"{panels.__name__}."):
        import_module(module.name)
    history = sample("club")
    replay(history, "elo").ratings  # noqa: B018 - the first replay loads the compiled loops
    str(history.summary)  # the first message loads the translations and the names of the months


# The libraries' objects live as long as the kernel. Scanning them for garbage would slow the start and every page.
gc.disable()
try:
    _load()
finally:
    gc.freeze()
    gc.enable()
