"""The order in which a model meets a data set's pictures: training, validation, test, and then those of `against`."""

from collections import defaultdict
from collections.abc import Sequence

from lookalike.datasets.formats.records import DataSet, Record
from lookalike.datasets.formats.split_names import TEST, stage_of
from lookalike.datasets.indexed import Indexed

Stages = dict[int, list[Record]]
"""In that order. A copy within a stage is a duplicate, and one from an earlier stage is a leak."""


def stages_of(pictures: Indexed, source: DataSet, others: Sequence[DataSet]) -> Stages:
    stages = defaultdict(list)
    for record in pictures.readable(source):
        stages[stage_of(record.split)].append(record)
    for other in others:
        for record in pictures.readable(other):
            stages[TEST + 1 + stage_of(record.split or other.root.name)].append(record)
    return dict(sorted(stages.items()))


def before(stages: Stages, stage: int) -> list[Record]:
    return [record for each, records in stages.items() if each < stage for record in records]


def is_test_set(stages: Stages, stage: int) -> bool:
    """Where there is no test split, the validation split serves as one."""
    return len(stages) > 1 and stage >= min(TEST, max(stages))
