"""Finding the file that holds another, by the rule of `held.py`."""

import os
from collections.abc import Container, Iterator
from functools import cache
from itertools import islice
from typing import NamedTuple

from lookalike.common.paths import Scope, as_directory, as_path, enclosing, identity, span_below, split
from lookalike.duplicates.carrying import Carrier
from lookalike.duplicates.held import Loss, loss_without
from lookalike.duplicates.libraries.relatives import Relatives
from lookalike.duplicates.libraries.survey import Survey
from lookalike.duplicates.verdict import IDENTICAL, Verdict
from lookalike.files.companions import Companion, Companions
from lookalike.files.formats import is_picture_name, is_video_name, lacks_extension
from lookalike.store.decisions import tidied_places
from lookalike.store.marks import Marks

NO_COPY = "the library has no copy of it"
_NOWHERE = Scope(())
_MOST_REFUSALS = 16  # Among the identical files of one content.


class Holding(NamedTuple):
    holder: bytes | None
    reason: str = ""
    """Why there is none."""
    needs: tuple[bytes, ...] = ()
    """The holder and its companions, also under their real names. They must all stay."""


class Allowed(NamedTuple):
    """Which files may hold. Those of the reference do, unless they lie in `without`."""

    among: Container[bytes] = ()
    """Of the asked folders."""
    without: Scope = _NOWHERE
    carrier: Carrier | None = None
    """With one, a file also holds what a new sidecar could add to it."""


class Holdings:
    """For any number of threads, but a carrier is for one."""

    def __init__(self, survey: Survey) -> None:
        self.survey, self.marks = survey, Marks()
        self.companions = Companions(Scope.of([*survey.roots, *survey.reference.directories]))
        self.relatives: Relatives | None = None
        """Until they are set, only identical files hold."""
        self.undecodable: dict[bytes, str] = {}
        self._tidied, self._sides = tidied_places(), list[dict[bytes, list[bytes]]]()
        self._real_directory = cache(lambda directory: as_directory(os.path.realpath(directory)))
        self._losses: dict[tuple[bytes, bytes], tuple[Loss | None, tuple[bytes, ...]]] = {}
        self.regroup()

    def regroup(self) -> None:
        """To be called when the survey has learnt more hashes."""
        self._sides = [self.survey.by_hash(asked=False), self.survey.by_hash(asked=True)]

    def find(self, path: bytes, allowed: Allowed) -> Holding:
        """A companion is held only if its pictures are, since it would otherwise be parted from them."""
        if not (owners := self.owners(path)):
            return self._find_copy(path, allowed)
        found = {owner: self.find(owner, allowed) for owner in owners}
        if lacking := [owner for owner in owners if not found[owner].holder]:
            return Holding(None, f"it belongs to {as_path(lacking[0]).name}, which is new")
        described = (found[owner] for owner in owners if path in self.companions.sidecars(owner))
        return own if (own := self._find_copy(path, allowed)).holder else next(described, own)

    def companions_of(self, path: bytes) -> list[Companion]:
        """Those that lie in the asked folders."""
        try:
            return [each for each in self.companions.of(path) if self.survey.is_asked(each.path)]
        except OSError:
            return []

    def owners(self, path: bytes) -> list[bytes]:
        """The pictures and videos of which it is a companion, and no mere listing."""
        name, owner = os.path.basename(path), self.companions.owner_of
        likely = [owner(path)] if is_picture_name(name) or is_video_name(name) else self.companions.owners(path)
        owners = [each for each in likely if each and each in self.survey.sizes and each != path]
        if owners and lacks_extension(name) and self.companions_of(path):
            return []  # It is a picture itself.
        return [each for each in owners if Companion(path) in self.companions_of(each)]

    def path_read(self, content: bytes) -> bytes | None:
        paths = (path for side in self._sides for path in side.get(content, ()))
        return next((path for path in paths if self.survey.digest(path) == content), None)

    def _find_copy(self, path: bytes, allowed: Allowed) -> Holding:
        refusals = []
        for holder, verdict in self._copies(path, allowed):
            loss, needs = self._judge(path, holder, verdict)
            if all(self._stays(each, allowed) for each in needs):
                if not loss:
                    return Holding(holder, "", needs)
                refusals.append((loss, holder, needs))
        reasons = []
        for loss, holder, needs in refusals:
            if not (reason := allowed.carrier.carry(loss, holder) if allowed.carrier else loss.reason):
                return Holding(holder, "", needs)
            reasons.append(reason)
        return Holding(None, reasons[0] if reasons else self._why_no_copy(path, allowed))

    def _copies(self, path: bytes, allowed: Allowed) -> Iterator[tuple[bytes, Verdict]]:
        """The cheapest to check first. Both files are read."""
        if not (content := self.survey.presumed.get(path)):
            return
        for other in (content, *(self.relatives.parents(content) if self.relatives else ())):
            for holder in islice(self._files_of(other, path, allowed), _MOST_REFUSALS):
                if (self.survey.digest(path), self.survey.digest(holder)) == (content, other):
                    verdict = (
                        self.relatives.verdict(other, content) if self.relatives and other != content else IDENTICAL
                    )
                    if not verdict:
                        break
                    yield holder, verdict

    def _files_of(self, content: bytes, path: bytes, allowed: Allowed) -> Iterator[bytes]:
        """Those that may hold `path`. A content may have thousands, so an excluded folder is passed in one step."""
        for paths in (side.get(content, ()) for side in self._sides[: 1 + bool(allowed.among)]):
            place = 0
            while place < len(paths):
                excluded = allowed.without.around(holder := paths[place])
                place = span_below(excluded, paths).stop if excluded else place + 1
                if holder != path and self._stays(holder, allowed) and self._may_hold(holder, content, path):
                    yield holder

    def _stays(self, path: bytes, allowed: Allowed) -> bool:
        return path not in allowed.without and (path in allowed.among or not self.survey.is_asked(path))

    def _may_hold(self, holder: bytes, content: bytes, path: bytes) -> bool:
        """Not if it is on its way out, or is the very same file, seen through another name of its folder."""
        places = (holder, *(each[:-1] for each in enclosing(holder))) if self._tidied else ()
        if self.marks.of(holder, content) == "reject" or not self._tidied.isdisjoint(places):
            return False
        (directory, name), (own_directory, own_name) = split(holder), split(path)
        return name != own_name or (identity(directory) or 0) != identity(own_directory)

    def _judge(self, path: bytes, holder: bytes, verdict: Verdict) -> tuple[Loss | None, tuple[bytes, ...]]:
        if (path, holder) not in self._losses:
            loss = loss_without(path, holder, verdict, self.companions, str(as_path(holder)))
            needs = [holder]
            if not loss or loss.annotations:
                matches = (self.companions.match(each, holder) for each in self.companions.of(path))
                needs += [*(each.path for each in matches if each), *self.companions.sidecars(holder)]
            self._losses[path, holder] = loss, tuple({*needs, *map(self._real_path, needs)})
        return self._losses[path, holder]

    def _real_path(self, path: bytes) -> bytes:
        directory, name = split(path)
        if os.path.islink(path):
            return os.path.realpath(path)
        return path if (real := self._real_directory(directory)) == directory else real + name

    def _why_no_copy(self, path: bytes, allowed: Allowed) -> str:
        if path in self.survey.unread:
            return self.survey.unread[path]
        if path in self.undecodable:
            return f"it cannot be read as a picture ({self.undecodable[path]}), and no other file has its bytes"
        smaller = self.relatives.smaller.get(self.survey.presumed.get(path, b"")) if self.relatives else None
        copy = next(self._files_of(smaller, path, allowed), None) if smaller else None
        return f"it has more pixels than {as_path(copy)}" if copy else NO_COPY
