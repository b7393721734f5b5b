"""The proof that a JPEG was saved from another picture: saving that again, with its settings, gives the same pixels.

Most programs save through libjpeg, as this does. For the others there is no proof, only traces.
"""

import numpy as np

from lookalike.duplicates.compare.pixels.planes import Planes

_UNIT, _TRIAL_UNITS = 16, 8  # The largest block of a JPEG in pixels, and the side of a first trial in those.


def replays(parent: Planes, child: Planes) -> bool:
    if not (jpeg := child.jpeg) or parent.size != child.size or parent.reduction > 1:
        return False
    source, target = jpeg.as_stored(parent.pixels), jpeg.as_stored(child.pixels)
    top, left = (max(0, length // _UNIT - _TRIAL_UNITS) // 2 * _UNIT for length in source.shape[:2])
    trial = np.s_[top : top + _UNIT * _TRIAL_UNITS, left : left + _UNIT * _TRIAL_UNITS]
    inner = np.s_[2:-2, 2:-2]  # At its edges, the chroma is interpolated from blocks outside.
    if not np.array_equal(jpeg.saved(source[trial])[inner], target[trial][inner]):
        return False
    is_greyed = jpeg.is_grey and not np.array_equal(source[..., 0], source[..., 2])
    return not is_greyed and np.array_equal(jpeg.saved(source), target)
