"""A copy of Pillow's modules that is ours alone.

Pillow keeps its limits, its patience with damage and its plug-ins in module globals. The host program's must neither
change our results nor be changed by us, so the package is imported a second time under another name.
"""

import ctypes
import sys
from contextlib import suppress
from functools import cache
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

import PIL

_NAME = "lookalike_pillow"


def _copy_package() -> None:
    spec = spec_from_file_location(_NAME, PIL.__file__, submodule_search_locations=list(PIL.__path__))
    assert spec
    assert spec.loader
    sys.modules[_NAME] = package = module_from_spec(spec)
    spec.loader.exec_module(package)


@cache
def module(name: str) -> Any:
    """It gives no warnings, which a host may have turned into errors: they are about files that can still be read."""
    loaded: Any = import_module(f"{_NAME}.{name}")
    loaded.warnings = SimpleNamespace(warn=lambda *arguments, **options: None)
    return loaded


_copy_package()
if TYPE_CHECKING:
    from PIL import Image as Image
    from PIL import ImageFile as ImageFile
else:
    Image, ImageFile = module("Image"), module("ImageFile")
    module("TiffImagePlugin")  # It parses the EXIF of every format.


@cache
def silence_libtiff() -> None:
    """It prints each error that Pillow also raises. Pillow turns off its warnings in the same way."""
    with suppress(AttributeError, OSError):  # Windows' wheels do not export it.
        ctypes.CDLL(module("Image").core.__file__).TIFFSetErrorHandler(None)


def adopted(image: "Image.Image") -> "Image.Image":
    """One of the host's images as one of ours, on the same pixels."""
    image.load()
    return Image.Image._new(image, image.im)
