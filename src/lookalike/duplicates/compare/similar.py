"""Bursts, retakes and variants: pictures of one view that are not copies of each other."""

import math

import cv2
import numpy as np

from lookalike.duplicates.candidates.candidate import Candidate
from lookalike.duplicates.candidates.detail import log_roughness
from lookalike.duplicates.candidates.thumbnails import alike_at_a_glance
from lookalike.duplicates.compare.originals import Original
from lookalike.duplicates.verdict import UNLIKE, Preference, Verdict
from lookalike.matching import thumbnail
from lookalike.matching.extent import shared_areas
from lookalike.matching.keypoints import Features
from lookalike.matching.ransac import Alignment, alignments
from lookalike.matching.verification import LEAST_COPY_SCORE
from lookalike.media.picture import DECODE_SIDE

_LEAST_EVIDENCE = 10
_LEAST_SHARED = 0.5  # Of each picture.
_LEAST_SPREAD = (
    0.08  # Of the frame, that the matches must span. A caption or a logo that two pictures share spans less.
)
_SHARPNESS_SIDE = 1600  # Camera shake shows at this size, and sensor noise hardly does.


def resemblance(first: Candidate, second: Candidate) -> Verdict:
    """From the index alone. It is false unless most of each shows the same view."""
    if not (first.record and second.record):
        return UNLIKE
    ours, theirs = first.features, second.features
    scores = [_score(ours, theirs, each) for each in alignments(ours, theirs) if not each.mirrored]
    if not (score := max(scores, default=0) or (LEAST_COPY_SCORE if alike_at_a_glance(first, second) else 0)):
        return UNLIKE
    sharper = Preference(_stored_sharpness(ours) - _stored_sharpness(theirs), "it is the sharpest")
    return Verdict(round(score, 4), preference=sharper)


def sharpness(original: Original) -> float:
    """Tenengrad, the energy of the gradient, against the same at a quarter of the size, so that contrast cancels."""
    grey = thumbnail.resized(original.first_page().colours.grey, _SHARPNESS_SIDE)
    fine, coarse = (
        cv2.norm(np.array(cv2.spatialGradient(plane)).reshape(2, -1), cv2.NORM_L2SQR) / plane.size + 1
        for plane in (grey, cv2.pyrDown(cv2.pyrDown(grey)))
    )
    return math.log(fine / coarse)


def _score(first: Features, second: Features, alignment: Alignment) -> float:
    shared = min(shared_areas(first, second, alignment.affine))
    spread = cv2.contourArea(cv2.convexHull(np.ascontiguousarray(alignment.matches[:, 0, :2]))) / math.prod(first.frame)
    if alignment.evidence < _LEAST_EVIDENCE or shared < _LEAST_SHARED or spread < _LEAST_SPREAD:
        return 0
    return LEAST_COPY_SCORE * shared * alignment.evidence / (alignment.evidence + _LEAST_EVIDENCE)


def _stored_sharpness(features: Features) -> float:
    lag = max(1, features.decoded_side / DECODE_SIDE)
    return log_roughness(features, lag) - log_roughness(features, 4 * lag)
