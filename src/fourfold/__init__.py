"""How good a yes/no classifier or diagnostic test is, in the population where it will be used.

The names in `__all__` are the whole public interface. Modules that begin with an underscore are private.
"""

import lazy_loader as _lazy_loader

from fourfold._core import forks as _forks  # noqa: F401 (its hook must be set before any fork)
from fourfold._version import __version__ as __version__

# The names are in __init__.pyi. Each loads on first use, so that a small job does not wait for a large one's code.
__getattr__, __dir__, __all__ = _lazy_loader.attach_stub(__name__, __file__)
