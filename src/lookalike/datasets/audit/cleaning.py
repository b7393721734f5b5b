"""Choosing what a clean copy of a data set leaves out."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path, PurePath

from lookalike.common.spreadsheet import to_csv
from lookalike.common.text import printable
from lookalike.datasets.audit.conflicts import are_in_conflict
from lookalike.datasets.audit.leaks import find_leaks
from lookalike.datasets.audit.results import LeftOut
from lookalike.datasets.audit.stages import Stages, before, is_test_set
from lookalike.datasets.formats.records import DataSet, Record
from lookalike.datasets.formats.writing import write_data_set
from lookalike.datasets.indexed import Indexed

LIST_NAME = "left_out.csv"

Dropped = Iterator[tuple[Record, LeftOut]]


def write_clean(
    out: Path, source: DataSet, pictures: Indexed, stages: Stages, doubts: Mapping[Path, float], link: bool
) -> list[LeftOut]:
    dropped = _choose(pictures, stages, doubts)
    kept = [record for record in pictures.readable(source) if record not in dropped]
    left_out = [*dropped.values(), *(LeftOut(*each) for each in pictures.not_copied(source, kept))]
    left_out.sort(key=lambda each: each.path)
    rows = [LeftOut._fields, *([printable(cell or "") for cell in each] for each in left_out)]
    write_data_set(
        out, [*source.files_of(kept), (PurePath(LIST_NAME), b"".join(to_csv(rows)))], link, pictures.progress
    )
    return left_out


def _choose(pictures: Indexed, stages: Stages, doubts: Mapping[Path, float]) -> dict[Record, LeftOut]:
    """Taking one copy out can bring another to light, so it goes on until the rest would pass an audit."""
    cleaned = [stage for stage in stages if not is_test_set(stages, stage)]
    dropped = {
        record: LeftOut(record.path, f"its labels cannot be read: {record.fault}")
        for stage in cleaned
        for record in stages[stage]
        if record.fault
    }

    def remaining(records: Sequence[Record]) -> list[Record]:
        return [record for record in records if record not in dropped]

    while True:
        count = len(dropped)
        for stage in reversed(stages):
            seen = remaining(before({each: stages[each] for each in cleaned}, stage))
            for copy, tested in find_leaks(pictures, seen, remaining(stages[stage]), every=True):
                split = tested.split or "test"
                dropped.setdefault(copy, LeftOut(copy.path, f"it leaks into the {split} set", tested.path))
        for stage in cleaned:
            dropped.update(_duplicates(pictures, remaining(stages[stage]), doubts))
        if len(dropped) == count:
            return dropped


def _duplicates(pictures: Indexed, records: Sequence[Record], doubts: Mapping[Path, float]) -> Dropped:
    for _, copies in pictures.duplicates(records):
        best = _best_labelled(copies, doubts)
        for record in (each for each in copies if each is not best):
            has_other_labels = are_in_conflict(pictures, [best, record])
            yield (
                record,
                LeftOut(record.path, f"it is a duplicate{', with other labels' * has_other_labels}", best.path),
            )


def _best_labelled(copies: Sequence[Record], doubts: Mapping[Path, float]) -> Record:
    """Among equals the first, which is the best copy. Doubts count only where the classes differ."""
    votes = Counter(record.labels for record in copies)
    doubt_of = {record.labels: doubts.get(record.path, 0) for record in reversed(copies)}

    def worth(record: Record) -> tuple[float, ...]:
        amounts = len(record.boxes), len(record.labels or ()), len(record.companions)
        return record.labels is not None, *amounts, votes[record.labels], -doubt_of[record.labels]

    return max(copies, key=worth)
