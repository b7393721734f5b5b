"""Among similar pictures, the shots of one moment. Whatever could be something else is no burst."""

import math
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, time
from itertools import pairwise
from os.path import basename

from lookalike.duplicates.advise import Advice, Member
from lookalike.duplicates.group.names import is_named_as_edit
from lookalike.matching.keypoints import unpack
from lookalike.media.decode import decode
from lookalike.media.metadata.facts import Metadata
from lookalike.store.records import StoredEntry, parsed
from lookalike.store.view import View

_LONGEST_PAUSE, _LONGEST_BURST = 10, 60  # Seconds. A longer series may be a time-lapse.
_BRACKET_STOPS = 0.3  # Cameras bracket in steps of a third of a stop, or more.
_BRACKET_BRIGHTNESS = 1.12  # What half a stop does to the mean of a JPEG, at the least.


def bursts(view: View, similar: Advice) -> Iterator[list[StoredEntry]]:
    """Each with its sharpest shot first."""
    if any(file.offline for file in similar.group.files):
        return
    names, series = [basename(each.file.path) for each in similar.members], defaultdict(list)
    for member in similar.members:
        own: Metadata = parsed(Metadata, member.file.metadata)
        is_edit = is_named_as_edit([basename(member.file.path)], names)
        if own.taken and own.taken.time() != time() and member.file.content_kind == "still" and not is_edit:
            made_by = own.camera, own.software, own.format, member.file.width, member.file.height
            series[made_by].append((own.taken, member))
    for shots in series.values():
        for moment in _moments(sorted(shots, key=lambda each: each[0])):
            if not _is_bracket(view, [each.file for each in moment]):
                # The lead is by how much the group's first picture is sharper.
                yield [each.file for each in sorted(moment, key=lambda each: each.verdict.choice.lead)]


def _moments(shots: list[tuple[datetime, Member]]) -> Iterator[list[Member]]:
    pauses = [(later[0] - earlier[0]).total_seconds() for earlier, later in pairwise(shots)]
    ends = [0, *(place for place, pause in enumerate(pauses, 1) if pause > _LONGEST_PAUSE), len(shots)]
    for start, end in pairwise(ends):
        if end - start > 1 and sum(pauses[start : end - 1]) <= _LONGEST_BURST:
            yield [member for _, member in shots[start:end]]


def _is_bracket(view: View, shots: list[StoredEntry]) -> bool:
    """By the camera's settings, or by the pictures, since some files do not record them."""
    settings = [parsed(Metadata, each.metadata).exposure for each in shots]
    stops = [
        math.log2(abs((seconds or 1) * (speed or 1) / (aperture or 1) ** 2)) for seconds, aperture, speed, _ in settings
    ]
    if len({(each[1], each[3] or 0) for each in settings}) > 1 or max(stops) - min(stops) >= _BRACKET_STOPS:
        return True
    records = [view.descriptors.get(view.sets.keypoints, each.picture_id) for each in shots]
    means = [decode(unpack(record).jpeg).pixels.mean() for record in records if record]
    return len(means) < len(shots) or bool(max(means) > _BRACKET_BRIGHTNESS * min(means))
