"""Plans to tidy, which a request can only carry out as they were shown; and this library's tidies."""

import secrets
import threading
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from cachetools import LRUCache
from fastapi import HTTPException

from lookalike import Index, Tidy, TidyReport

DEFAULT_FOLDER = "Lookalike spare files"
_KEPT_PLANS = 16


@dataclass(frozen=True)
class Wanted:
    """What a plan is for."""

    within: Path | None
    files: Collection[Path]
    """No other moves, but for their companions."""
    keep: Sequence[Path] = ()
    flaws: Sequence[str] = ()


class Tidier:
    def __init__(self, index: Index, move_to: Path | None, roots: Callable[[], Sequence[Path]]) -> None:
        self._index, self.move_to, self._roots = index, move_to, roots
        self._plans: LRUCache[str, Wanted] = LRUCache(_KEPT_PLANS)
        self._tidies = lru_cache(1)(lambda roots, revision: index.tidies(within=roots) if roots else [])
        self._lock = threading.Lock()

    def tidies(self) -> list[Tidy]:
        """Whichever program made them. The user's others are of other libraries, and are none of this page's."""
        return self._tidies(tuple(self._roots()), self._index.decisions_revision)

    def plan(self, wanted: Wanted) -> tuple[str, TidyReport]:
        with self._lock:
            report, plan_id = self._tidy(wanted), secrets.token_hex(8)
            self._plans[plan_id] = replace(wanted, files={move.source for move in report.moves})
        return plan_id, report

    def apply(self, plan_id: str) -> TidyReport:
        """Every file is compared again, and nothing moves that the plan did not name."""
        with self._lock:
            if not (wanted := self._plans.pop(plan_id, None)):
                raise HTTPException(404, "that plan is no longer kept; ask for it again")
            if not self.move_to:
                raise HTTPException(409, "this server has no folder for spare files; start it with --move-to DIR")
            return self._tidy(wanted, apply=True)

    def undo(self, tidy_id: int | None) -> TidyReport:
        with self._lock:
            if not (tidy := next((each for each in self.tidies() if tidy_id in (None, each.id)), None)):
                raise HTTPException(409, "this library has no such tidy to undo")
            return self._index.undo(tidy)

    def _tidy(self, wanted: Wanted, *, apply: bool = False) -> TidyReport:
        within, files, keep, flaws = wanted.within, wanted.files, wanted.keep, wanted.flaws
        report = self._index.tidy(
            within=within, only=files, prefer=keep, flaws=flaws, move_to=self.move_to, apply=apply
        )
        return replace(report, left=[each for each in report.left if each.path in files or each in report.failed])
