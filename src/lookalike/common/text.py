"""Names and amounts as people read them."""

import re
from collections.abc import Sequence

# Control characters, marks that reverse the direction of writing, and bytes that were not UTF-8.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(value: object) -> str:
    """The value as one line of plain text, with what could steer a terminal written as an escape."""
    return _UNSAFE.sub(_escape, str(value))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(things: Sequence[str], most: int = 3) -> str:
    """As in "a, b and c", or "a, b, c and 4 more"."""
    shown = [*things[:most], f"{len(things) - most:,} more"] if len(things) > most + 1 else list(things)
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def one_line(error: BaseException) -> str:
    """What another library's error says, however long."""
    return " ".join(str(error).split())[:200] or type(error).__name__


def os_reason(error: OSError) -> str:
    if isinstance(error, FileNotFoundError):  # Windows has several wordings.
        return "no such file or directory"
    return (error.strerror or str(error)).lower()


def _escape(found: re.Match[str]) -> str:
    code = ord(found[0])
    return f"\\x{code - 0xDC00:02x}" if 0xDC80 <= code <= 0xDCFF else ascii(found[0])[1:-1]
