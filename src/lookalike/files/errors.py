"""Why a file gave no picture."""

from collections.abc import Iterator
from contextlib import contextmanager

from lookalike.common.text import one_line
from lookalike.errors import LookalikeError, PictureError


class UnreachableError(PictureError):
    """The bytes could not be had, which says nothing about the picture in them."""


class UnknownFormatError(PictureError):
    """The bytes do not start as a picture does."""


def unknown_format() -> UnknownFormatError:
    return UnknownFormatError("not a picture in a supported format, or its header is damaged")


def means_damage(reason: str) -> bool:
    """Of the stored reason why a file gave no picture; as opposed to a limit, or a missing decoder."""
    return "damaged" in reason or reason == "the file is empty"


def check_size(size: tuple[int, int], max_pixels: int) -> None:
    if size[0] * size[1] > max_pixels:
        raise PictureError(f"too large: {size[0]}×{size[1]} is over the limit of {max_pixels:,} pixels (max_pixels)")


@contextmanager
def decoder_errors() -> Iterator[None]:
    """Around calls into a decoder only, so that a fault of our own is not blamed on the file."""
    try:
        yield
    except LookalikeError:
        raise
    except MemoryError as error:
        raise UnreachableError("too large for the memory that is free") from error
    except ImportError as error:  # A sound file must never be listed as damaged.
        raise UnreachableError(f"its decoder cannot be loaded ({one_line(error)})") from error
    except Exception as error:  # Decoders raise nearly every type on damaged input.
        raise PictureError(f"damaged or cut off ({one_line(error)})") from error
