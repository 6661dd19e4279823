"""A workbench for people who run Elo-style ratings.

The public names are listed in `__init__.pyi`. Each loads its module on first use.
"""

import lazy_loader

__version__ = "0.3.0"

__getattr__, _, __all__ = lazy_loader.attach_stub(__name__, __file__)
__all__.remove("widgets")  # importing it sets the workspace's language, which `import *` and `help` should not do
__dir__ = __all__.copy
