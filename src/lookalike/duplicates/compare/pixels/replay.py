"""The proof that a JPEG was saved from another picture: saving that again, with its settings, gives the same pixels.

Most programs save through libjpeg, as this does. For the others there is no proof, only traces.
"""

import numpy as np

from lookalike.duplicates.compare.pixels.planes import Planes
from lookalike.media.picture import Pixels

_UNIT, _TRIAL_UNITS = 16, 8  # The largest block of a JPEG in pixels, and the side of a first trial in those.
_PROMISING = 0.75


def replayed_share(parent: Planes, child: Planes) -> float:
    """Of the child's samples, those that come out the same; or 0 if a trial shows that few would."""
    if not (jpeg := child.jpeg) or parent.size != child.size or parent.reduction > 1:
        return 0
    source, target = jpeg.as_stored(parent.pixels), jpeg.as_stored(child.pixels)
    top, left = (max(0, length // _UNIT - _TRIAL_UNITS) // 2 * _UNIT for length in source.shape[:2])
    trial = np.s_[top : top + _UNIT * _TRIAL_UNITS, left : left + _UNIT * _TRIAL_UNITS]
    if _equal_share(jpeg.saved(source[trial]), target[trial]) < _PROMISING:
        return 0
    is_greyed = jpeg.is_grey and not np.array_equal(source[..., 0], source[..., 2])
    return 0 if is_greyed else _equal_share(jpeg.saved(source), target)


def _equal_share(first: Pixels, second: Pixels) -> float:
    return int(np.count_nonzero(first == second)) / first.size
