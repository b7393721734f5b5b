"""What people call the splits of a data set."""

import re

TRAIN, VALIDATION, TEST = 0, 1, 2
PARTS = "train", "val", "test"

_WORD = r"(?:(train(?:ing)?(?:val)?)|(val(?:id(?:ation)?)?|dev)|(test(?:ing)?|eval(?:uation)?))"
_WHOLE_NAME = re.compile(rf"(?i)(?:seg[_-])?{_WORD}(?:[ _-]?(?:\d+|set|data|images))?")
_IN_NAME = re.compile(rf"(?i)(?<![a-z]){_WORD}(?![a-z])")


def is_split_name(name: str) -> bool:
    """Of a folder, as in `train`, `Valid` or `test2017`."""
    return bool(_WHOLE_NAME.fullmatch(name))


def split_in(name: str) -> str:
    """The split that a file's name mentions, as `instances_val2017.json` does; or nothing."""
    return found[0] if (found := _IN_NAME.search(name)) else ""


def with_split(name: str, split: str) -> str:
    return _IN_NAME.sub(split, name, count=1)


def stage_of(split: str) -> int:
    """What has no known name is taken to be trained on."""
    found = _IN_NAME.search(split)
    return (found.lastindex or 1) - 1 if found else TRAIN
