"""Which files of the sources must be copied, so that the library then holds them all."""

from collections.abc import Iterable
from typing import NamedTuple

from lookalike.common.paths import as_path
from lookalike.duplicates.carrying import Carrier
from lookalike.duplicates.libraries.holdings import Allowed, Holdings


class Choice(NamedTuple):
    copied: dict[bytes, str]
    """Each with the reason."""
    held: dict[bytes, bytes]
    """Each by a file of the library, or by one that is copied."""


def choose(holdings: Holdings, carrier: Carrier | None) -> Choice:
    """Of equal files, the one in the first source is copied."""
    survey = holdings.survey
    files = sorted(survey.asked, key=lambda path: survey.roots.index(survey.root_of(path) or b""))
    companions = {path for path in files if holdings.owners(path)}
    pictures_first = sorted(files, key=companions.__contains__)
    copied, held = _with_companions(holdings, _best(holdings, files, companions, carrier)), {}
    # The file that held one of the others may itself have been let go, so each is checked against those that are left.
    for path in pictures_first:
        if path not in copied:
            if holder := holdings.find(path, Allowed(copied, carrier=carrier)).holder:
                held[path] = holder
            elif path not in survey.unread:
                copied |= _with_companions(holdings, [path])
    trial = Allowed(copied, carrier=carrier and carrier.copy())  # Asking why must plan no sidecar.
    reasons = {path: _why(holdings, path, trial) for path in pictures_first if path in copied}
    hidden = dict.fromkeys(copied - reasons.keys(), "it holds the tags of a picture that is copied")
    return Choice(reasons | hidden, {path: holder for path, holder in held.items() if path not in copied})


def _best(holdings: Holdings, files: list[bytes], companions: set[bytes], carrier: Carrier | None) -> list[bytes]:
    """Those that no other holds. A copy that needs no sidecar is let go before one that does."""
    left = {path for path in files if path not in holdings.survey.unread}
    for trial in (None, carrier.copy()) if carrier else (None,):
        for path in reversed(files):
            if path in left and path not in companions and holdings.find(path, Allowed(left, carrier=trial)).holder:
                left.remove(path)
    return [path for path in files if path in left and path not in companions]


def _with_companions(holdings: Holdings, paths: Iterable[bytes]) -> set[bytes]:
    found, waiting = set[bytes](), list(paths)
    while waiting:
        if (path := waiting.pop()) not in found:
            found.add(path)
            waiting += [each.path for each in holdings.companions_of(path)]
    return found


def _why(holdings: Holdings, path: bytes, allowed: Allowed) -> str:
    if owners := [each for each in holdings.owners(path) if each in allowed.among]:
        return f"it belongs to {as_path(owners[0]).name}, which is new"
    return holdings.find(path, allowed).reason or "a picture that is copied needs it"
