"""Writing the files that users ask for, without ever replacing a picture of theirs."""

import io
import os
from pathlib import Path

from PIL import Image, PngImagePlugin

from lookalike.common.paths import absolute
from lookalike.common.text import os_reason
from lookalike.errors import ArgumentError, PictureError
from lookalike.files.reading import open_file
from lookalike.files.walk import may_be_picture
from lookalike.media.codecs.containers import open_image
from lookalike.media.decode import DEFAULT_MAX_PIXELS

_SIGNATURE = "Drawn by Lookalike"
_DRAWING_FORMATS = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG"}


def check_output(path: str | os.PathLike[str], *, drawing: bool = False) -> Path:
    """The absolute path, if it may be written. Call this before long work, so that a slip costs no time."""
    target = absolute(path)
    if drawing and target.suffix.lower() not in _DRAWING_FORMATS:
        raise ArgumentError(f"cannot draw to {os.fspath(path)}: the name must end in .png or .jpg")
    if os.path.isdir(target):
        raise ArgumentError(f"cannot write {target}: it is a folder")
    if not os.path.isdir(target.parent):
        raise ArgumentError(f"cannot write {target}: its folder does not exist")
    try:
        is_picture = target.is_file() and target.stat().st_size and may_be_picture(os.fsencode(target))
    except OSError as error:
        raise ArgumentError(f"cannot write {target}: {os_reason(error)}") from error
    if is_picture and not _is_ours(target):
        raise ArgumentError(f"{target} is a picture that Lookalike did not draw; choose another name")
    return target


def write_output(path: Path, data: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    except OSError as error:
        raise ArgumentError(f"cannot write {path}: {os_reason(error)}") from error


def save_drawing(path: str | os.PathLike[str], image: Image.Image) -> None:
    """Save a drawing, signed so that a later run may replace it."""
    target = check_output(path, drawing=True)
    signature = PngImagePlugin.PngInfo()
    signature.add_text("comment", _SIGNATURE)
    buffer = io.BytesIO()
    image.save(buffer, _DRAWING_FORMATS[target.suffix.lower()], pnginfo=signature, comment=_SIGNATURE, quality=90)
    write_output(target, buffer.getvalue())


def _is_ours(path: Path) -> bool:
    try:
        with open_file(path, whole=False) as file, open_image(file, DEFAULT_MAX_PIXELS) as image:
            return image.info.get("comment") in (_SIGNATURE, _SIGNATURE.encode())
    except PictureError:
        return False
