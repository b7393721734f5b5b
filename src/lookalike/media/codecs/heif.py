"""HEIF as one of our Pillow's formats. pillow-heif's own plug-in would be registered with the host's."""

import math
from typing import Any

import pillow_heif

from lookalike.media.codecs.pillow import Image, ImageFile

_SHAPE_TOLERANCE = 0.03


class HeifFile(ImageFile.ImageFile):
    """The primary picture."""

    format = "HEIF"

    def _open(self) -> None:
        self._heif = pillow_heif.open_heif(self.fp, remove_stride=False)
        self._size, self._mode = self._heif.size, self._heif.mode
        self.info = {name: value for name, value in self._heif.info.items() if isinstance(name, str) and value}
        pillow_heif.set_orientation(self.info)  # libheif rotates the picture, so the tag must not rotate it again.
        if nclx := self.info.get("nclx_profile"):
            self.info["nclx"] = nclx["color_primaries"], nclx["transfer_characteristics"]
        self.info.pop("depth_images", None)  # They would keep the whole file in memory.

    def embedded_thumbnail(self) -> Image.Image | None:
        """The largest, if it has the picture's shape. Call it before `load`."""
        primary = self._heif[self._heif.primary_index]
        if not (sides := primary.info["thumbnails"]):
            return None
        small = primary.get_thumbnail(sides.index(max(sides)))
        data, (width, height) = small.data, small.size
        if not math.isclose(width / height, self.width / self.height, rel_tol=_SHAPE_TOLERANCE):
            return None
        return Image.frombytes(small.mode, small.size, data, "raw", small.mode, small.stride)

    def load(self) -> Any:
        if heif := self._heif:
            data, self._heif = heif.data, None
            self._size = heif.size
            self.im = Image.frombytes(heif.mode, heif.size, data, "raw", heif.mode, heif.stride).im
        return Image.Image.load(self)
