"""Plans to tidy, which a request can only carry out as they were shown."""

import secrets
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from cachetools import LRUCache
from fastapi import HTTPException

from lookalike import Index, TidyReport

DEFAULT_FOLDER = "Lookalike spare files"
_KEPT_PLANS = 16


class _Plan(NamedTuple):
    within: Path | None
    keep: Sequence[Path]
    sources: Sequence[Path]


class Tidier:
    def __init__(self, index: Index, move_to: Path | None) -> None:
        self._index, self.move_to = index, move_to
        self.can_undo = False
        """The user's last tidy may be of another library, so only this server's own is offered."""
        self._plans: LRUCache[str, _Plan] = LRUCache(_KEPT_PLANS)
        self._lock = threading.Lock()

    def plan(self, within: Path | None, among: Sequence[Path], keep: Sequence[Path]) -> tuple[str, TidyReport]:
        """Of the files `among`, none in `keep` moves, and those lead if they are as good as the rest."""
        with self._lock:
            report = self._index.tidy(within=within, prefer=keep, only=among, move_to=self.move_to)
            plan_id = secrets.token_hex(8)
            self._plans[plan_id] = _Plan(within, keep, [move.source for move in report.moves])
        return plan_id, report

    def apply(self, plan_id: str) -> TidyReport:
        """Every file is compared again, and nothing moves that the plan did not name."""
        with self._lock:
            if not (plan := self._plans.pop(plan_id, None)):
                raise HTTPException(404, "that plan is no longer kept; ask for it again")
            if not self.move_to:
                raise HTTPException(409, "this server has no folder for spare files; start it with --move-to DIR")
            report = self._index.tidy(
                within=plan.within, prefer=plan.keep, only=plan.sources, move_to=self.move_to, apply=True
            )
            self.can_undo |= bool(report.moves)
        return report

    def undo(self) -> TidyReport:
        with self._lock:
            if not self.can_undo:
                raise HTTPException(409, "this server has moved nothing; `lookalike undo` puts back an earlier tidy")
            report, self.can_undo = self._index.undo(), False
        return report
