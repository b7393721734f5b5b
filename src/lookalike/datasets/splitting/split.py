"""`split`."""

import logging
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from numbers import Integral, Real
from pathlib import Path

from lookalike.common.paths import Folders, UserPath
from lookalike.datasets.formats.opening import open_data_set
from lookalike.datasets.formats.split_names import PARTS
from lookalike.datasets.formats.writing import check_new_folder, write_data_set
from lookalike.datasets.indexed import indexed
from lookalike.datasets.splitting.families import families
from lookalike.datasets.splitting.stratification import stratify
from lookalike.errors import ArgumentError
from lookalike.results import ProgressCallback, ignore_progress

log = logging.getLogger(__name__)

_TOLERATED_SHARE = 0.05


@dataclass(frozen=True)
class SplitReport:
    """How a data set was divided. It may gain fields."""

    out: Path
    parts: dict[str, list[Path]]
    """For `train`, `val` and `test`, the source's pictures that went there."""
    skipped: list[tuple[Path, str]] = field(default_factory=list)
    """The files that are in no part, each with the reason."""
    largest_group: int = 1
    """The most pictures that had to stay together."""


def split(
    source: Folders,
    out: UserPath,
    *,
    ratios: Sequence[float] = (80, 10, 10),
    seed: int = 0,
    link: bool = False,
    progress: ProgressCallback | None = None,
) -> SplitReport:
    """Write a data set to the new folder `out`, in its own format, divided into `train`, `val` and `test`.

    Classes keep their shares, and copies of a picture or shots of one burst stay in one part. `source` is as for
    `audit`; splits that it has are pooled first. With `link`, `out` gets symbolic links in place of copies.
    """
    shares, progress = _checked_ratios(ratios), progress or ignore_progress
    if not isinstance(seed, Integral) or seed < 0:
        raise ArgumentError(f"seed must be an integer that is not negative, not {seed!r:.40}")
    with open_data_set(source) as data_set:
        target = check_new_folder(out, [data_set])
        with indexed([data_set], None, progress) as pictures:
            records = list(
                {(each.path, each.labels, each.boxes): each for each in pictures.readable(data_set)}.values()
            )
            groups, skipped = families(pictures, records), pictures.not_copied(data_set, records)
        numbers = stratify([[each.labels or frozenset() for each in group] for group in groups], shares, seed)
        part_of = {record: PARTS[number] for group, number in zip(groups, numbers, strict=True) for record in group}
        write_data_set(target, data_set.files_in_parts({each: part_of[each] for each in records}), link, progress)
    parts = {part: [each.path for each in records if part_of[each] == part] for part in PARTS}
    for each in (each for each in records if each.fault):
        log.warning("the labels of %s were copied as they are, but cannot be read: %s", each.path, each.fault)
    report = SplitReport(target, parts, sorted(skipped), max(map(len, groups)))
    _warn_if_uneven(report, shares)
    return report


def _checked_ratios(ratios: Sequence[float]) -> list[float]:
    shares = list(ratios) if isinstance(ratios, Sequence) else []
    are_numbers = all(isinstance(each, Real) and 0 <= each < math.inf for each in shares)
    if not (len(shares) in (2, 3) and are_numbers and sum(shares) > 0):
        raise ArgumentError(
            f"ratios must be three numbers that are not negative, such as 80, 10, 10; not {ratios!r:.40}"
        )
    return [each / sum(shares) for each in [*shares, 0][:3]]


def _warn_if_uneven(report: SplitReport, shares: list[float]) -> None:
    sizes = list(map(len, report.parts.values()))
    gaps = (abs(size - share * sum(sizes)) for size, share in zip(sizes, shares, strict=True))
    if max(gaps) > 1 + _TOLERATED_SHARE * sum(sizes) and report.largest_group > 1:
        cause = f"{report.largest_group:,} pictures are so alike that they must stay together"
        log.warning("the parts are not of the sizes that were asked for, since %s", cause)
