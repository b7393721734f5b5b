"""Find pictures by their look. `__init__.pyi` lists the whole public API; submodules are internal."""

import lazy_loader

from lookalike.version import __version__ as __version__

# Each name is imported on first use, since most bring NumPy, OpenCV and Numba with them.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
