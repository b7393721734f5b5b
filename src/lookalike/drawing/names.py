"""Drawing a file's name, or other text, in any script, with the fonts that the machine has."""

import os
import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import chain, groupby
from pathlib import Path

from PIL import ImageDraw, ImageFont

from lookalike.common.text import printable

Font = ImageFont.FreeTypeFont | ImageFont.ImageFont

_FONT_FOLDERS = (
    *("/usr/share/fonts", "/usr/local/share/fonts", "~/.local/share/fonts", "~/.fonts"),
    *("/System/Library/Fonts", "/Library/Fonts", "~/Library/Fonts"),
    *("$WINDIR/Fonts", "$LOCALAPPDATA/Microsoft/Windows/Fonts"),
)
_NO_CHARACTER = "\U0010fffd"


def short_name(path: Path | str) -> str:
    """Text is an item's key."""
    if isinstance(path, str):
        return printable(path)
    return printable(f"{path.parent.name}/{path.name}" if path.parent.name else path.name)


def draw_name(
    draw: ImageDraw.ImageDraw, corner: tuple[int, int], path: Path | str, colour: str, size: int, width: int
) -> None:
    """Its start is left out if it is too wide. A character that no font has is written as its escape."""
    name = unicodedata.normalize("NFC", short_name(path)[-width // 2 :])
    _draw(draw, corner, (f"...{name[start:]}" if start else name for start in range(len(name))), colour, size, width)


def draw_text(
    draw: ImageDraw.ImageDraw, corner: tuple[int, int], text: str, colour: str, size: int, width: int
) -> None:
    """Like `draw_name`, but the end is left out."""
    text = unicodedata.normalize("NFC", printable(text[: width // 4]))
    cuts = (f"{text[:end]}..." for end in reversed(range(len(text))))
    _draw(draw, corner, chain([text], cuts), colour, size, width)


def _draw(
    draw: ImageDraw.ImageDraw, corner: tuple[int, int], choices: Iterable[str], colour: str, size: int, width: int
) -> None:
    """The first that fits."""
    cuts = (_runs(text, size) for text in choices)
    runs = next((runs for runs in cuts if sum(font.getlength(text) for font, text in runs) <= width), [])
    x: float = corner[0]
    for font, text in runs:
        draw.text((x, corner[1] + size), text, colour, font, "ls")
        x += font.getlength(text)


def _runs(text: str, size: int) -> list[tuple[Font, str]]:
    plain = _font(None, size)
    runs = ((font, "".join(characters)) for font, characters in groupby(text, lambda each: _font_with(each, size)))
    return [(font, run) if font else (plain, ascii(run)[1:-1]) for font, run in runs]


@lru_cache(4096)
def _font_with(character: str, size: int) -> Font | None:
    if character.isascii():
        return _font(None, size)
    for file in (None, *_font_files()):
        try:
            font = _font(file, size)
            # A font draws all that it lacks in one way, mostly as an empty box.
            if bytes(font.getmask(character)) not in (b"", bytes(font.getmask(_NO_CHARACTER))):
                return font
        except OSError:  # It is damaged, or comes in fixed sizes only.
            continue
    return None


@lru_cache(32)
def _font(file: Path | None, size: int) -> Font:
    return ImageFont.truetype(file, size) if file else ImageFont.load_default(size)


@cache
def _font_files() -> list[Path]:
    """Plain faces first."""
    folders = [Path(os.path.expandvars(os.path.expanduser(folder))) for folder in _FONT_FOLDERS]
    files = [file for folder in folders if folder.is_absolute() for file in folder.rglob("*.[oOtT][tT][fFcC]")]

    def rank(file: Path) -> tuple[bool, bool, int, str]:
        name = file.stem.lower().replace("-regular", "")
        is_styled = any(word in name for word in ("bold", "italic", "oblique", "mono", "serif", "lastresort"))
        return is_styled, not any(word in name for word in ("sans", "arial", "segoeui")), len(name), name

    return sorted(files, key=rank)
