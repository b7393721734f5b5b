"""The plan of a merge: what is copied where, what is held, and which sidecars are written."""

from typing import NamedTuple

from lookalike.duplicates.carrying import Carrier
from lookalike.duplicates.libraries.holdings import Holdings
from lookalike.files.sidecar_names import new_xmp_name
from lookalike.media.metadata.sidecars import compose_xmp
from lookalike.tidying.merging.choice import choose
from lookalike.tidying.merging.places import Placed, Places


class Plan(NamedTuple):
    reasons: dict[bytes, str]
    """For each file that is copied."""
    held: dict[bytes, bytes]
    families: list[list[Placed]]
    sidecars: dict[bytes, bytes]
    """What each new one holds, by the file that it is for."""


def plan_merge(holdings: Holdings, into: bytes, layout: str | None, carrier: Carrier | None) -> Plan:
    reasons, held = choose(holdings, carrier)
    families = list(Places(holdings, into, layout).families(reasons))
    if not carrier:
        return Plan(reasons, held, families, {})
    # Only now do the names show. A copied file may turn out to be in the library, where it gets a sidecar too.
    targets = {each.source: each.target for family in families for each in family}
    firsts: dict[bytes, bytes] = {}
    for holder in sorted(carrier.planned, key=targets.__contains__):
        firsts.setdefault(new_xmp_name(targets.get(holder, holder)).lower(), holder)
    if clashing := carrier.planned.keys() - firsts.values():
        return plan_merge(holdings, into, layout, Carrier(holdings.companions, carrier.barred | clashing))
    return Plan(reasons, held, families, {holder: compose_xmp(each) or b"" for holder, each in carrier.planned.items()})
