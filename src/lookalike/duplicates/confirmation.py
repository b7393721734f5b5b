"""Deciding on the originals whether two files show one picture, and what lies between them."""

from contextlib import closing
from typing import Any, NamedTuple

import numpy as np

from lookalike.duplicates.ancestry import Ancestry
from lookalike.duplicates.originals import Original
from lookalike.matching.full_size.marks import find_marks
from lookalike.matching.full_size.overlay import Overlay
from lookalike.matching.full_size.planes import Planes
from lookalike.matching.full_size.recolouring import is_recoloured
from lookalike.matching.full_size.reduction import Differences
from lookalike.matching.ransac import Affine, inverse, zoom
from lookalike.matching.verification import same_shape
from lookalike.media.colour import SRGB

_SMALLEST_MARK = 0.03  # Of the long side. Anything smaller than a short word is a detail of the picture.
_NOTICEABLE_BLUR, _NOTICEABLE_TONE = 0.1, 2  # A variance in pixels, and levels.
_SAME_STEP = 1.25  # JPEG qualities 90 and 88 are as good as each other.
_HAND_SHAKE = 0.02  # Of the long side.


class Finding(NamedTuple):
    """A sign is +1 if it says that the second came from the first, -1 for the reverse, and 0 if it says nothing."""

    same_pixels: bool = False
    reduces_to: tuple[bool, bool] = False, False
    difference: str = ""
    encoding_sign: int = 0
    mark_sign: int = 0
    has_writing: bool = False
    is_edge_to_edge: bool = False
    softening: float = 0
    """The variance of the second's blur beyond the first's, in pixels of the coarser."""
    own: tuple[tuple[str, ...], tuple[str, ...]] = (), ()
    extras_sign: int = 0
    """Whether one has more kinds of things besides its pixels."""


def confirm(first: Original, second: Original, affine: Affine | None) -> Finding | None:
    """None if they are different pictures.

    `affine` lays the first roughly on the second, in units of their long sides. None means edge to edge.
    """
    if first.inventory.frames != second.inventory.frames:
        return None
    spaces = {first.inventory.colour_space, second.inventory.colour_space}
    if len(spaces) == 1 or SRGB in spaces:  # Many programs drop a profile, and leave the samples as they are.
        found = _compare_pages(first, second, affine, in_srgb=False)
        if len(spaces) == 1 or (found and any(found.reduces_to)):
            return found
    return _compare_pages(first, second, affine, in_srgb=True)


def _compare_pages(first: Original, second: Original, affine: Affine | None, *, in_srgb: bool) -> Finding | None:
    findings: list[Finding] = []
    extras = (set(first.inventory.extras), set(second.inventory.extras))
    pages: tuple[Any, Any] = first.pages(in_srgb=in_srgb), second.pages(in_srgb=in_srgb)
    with closing(pages[0]), closing(pages[1]):
        for ours, theirs in zip(*pages, strict=True):
            layers = [(ours.colours, theirs.colours)]
            if ours.opacity and theirs.opacity:
                layers.append((ours.opacity, theirs.opacity))
            for planes in layers:
                found = _compare((first, second), planes, affine)
                if not found or (first.inventory.frames > 1 and not _fits_the_pages_before(found, findings)):
                    return None
                findings.append(found)
            extras[0].update(ours.extras)
            extras[1].update(theirs.extras)
    kinds = [{kind for kind, _ in each} for each in extras]
    own = [tuple(sorted({kind for kind, _ in ours - theirs})) for ours, theirs in (extras, extras[::-1])]
    return next((found for found in findings if found.difference), findings[0])._replace(
        same_pixels=all(found.same_pixels for found in findings),
        reduces_to=(all(found.reduces_to[0] for found in findings), all(found.reduces_to[1] for found in findings)),
        own=(own[0], own[1]),
        extras_sign=int(np.sign(len(kinds[0]) - len(kinds[1]))),
    )


def _fits_the_pages_before(found: Finding, before: list[Finding]) -> bool:
    """No thumbnail has seen the later pages, to tell a caption or a turn from other content."""
    return not found.mark_sign and (not found.difference or not before or bool(before[0].difference))


def _compare(files: tuple[Original, Original], planes: tuple[Planes, Planes], affine: Affine | None) -> Finding | None:
    first, second = planes
    if first.size == second.size and np.array_equal(first.pixels, second.pixels):
        return Finding(True, (True, True))
    if affine is None and not same_shape(first.size, second.size):
        return None
    growth = max(second.size) / max(first.size) * (1 if affine is None else zoom(affine))
    if growth < 1 or (growth == 1 and files[0].fidelity >= files[1].fidelity):
        to_first = None if affine is None else first.from_unit() @ inverse(affine) @ inverse(second.from_unit())
        return _examine(*files, Overlay(first, second, to_first))
    to_second = None if affine is None else second.from_unit() @ affine @ inverse(first.from_unit())
    found = _examine(*files[::-1], Overlay(second, first, to_second))
    return found and found._replace(
        reduces_to=found.reduces_to[::-1],
        encoding_sign=-found.encoding_sign,
        mark_sign=-found.mark_sign,
        softening=-found.softening,
    )


def _examine(fine: Original, coarse: Original, overlay: Overlay) -> Finding | None:
    is_same_kind = overlay.fine.size == overlay.coarse.size and fine.candidate.metadata == coarse.candidate.metadata
    if is_same_kind and fine.candidate.metadata.format == "RAW":  # No editor writes one.
        return None
    ancestry = Ancestry(fine, coarse, overlay)
    if reduction := _as_reduction(fine, coarse, overlay, ancestry):
        return reduction
    marks = find_marks(overlay)
    if marks and overlay.is_exposed_anew and marks.extent < _SMALLEST_MARK and not marks.is_document:
        marks = None  # Specks that were clipped.
    # On a page, a slide or a drawing, whatever is added is content.
    if marks and (marks.is_document or marks.extent < _SMALLEST_MARK or not marks.side):
        return None
    if is_recoloured(overlay, marks.pixels if marks and marks.is_a_line else None):
        return None
    found = Finding(is_edge_to_edge=not overlay.shift, softening=overlay.softening)
    if marks:
        # Its sharp edges spoil the estimate of blur.
        return found._replace(
            difference="a caption or a mark", mark_sign=marks.side, has_writing=marks.is_a_line, softening=0
        )
    if abs(overlay.brightening) > _NOTICEABLE_TONE:
        return found._replace(difference="its tones", encoding_sign=ancestry.sign * overlay.is_same_grid)
    if is_same_kind and _is_next_shot(fine, overlay, ancestry):
        return None
    if overlay.shift:
        return found._replace(difference="a crop, a border or a turn")
    if ancestry.sign < 0 and not overlay.is_same_grid:
        return found._replace(difference="being enlarged", encoding_sign=-1)
    difference = "its sharpness" if abs(overlay.softening) > _NOTICEABLE_BLUR else "its colours or fine detail"
    return found._replace(difference=difference, encoding_sign=ancestry.sign)


def _as_reduction(fine: Original, coarse: Original, overlay: Overlay, ancestry: Ancestry) -> Finding | None:
    differences = Differences(overlay)
    if not overlay.is_same_grid:
        is_reduced = differences.are_explained(coarse.step) and not ancestry.may_be_enlarged
        return Finding(reduces_to=(True, False)) if is_reduced else None
    if not (fine.step or coarse.step):  # Between two lossless files, every difference was made on purpose.
        return None
    forth, back = differences.are_explained(coarse.step), differences.are_explained(fine.step, of_fine=True)
    sign = ancestry.sign if forth or back else 0
    order = sign or (fine.fidelity > coarse.fidelity) - (fine.fidelity < coarse.fidelity)
    is_as_fine = fine.candidate.metadata.jpeg_step and 0 < coarse.step < _SAME_STEP * fine.step
    if not sign and is_as_fine and not ancestry.are_unrelated:
        order = 0
    forth, back = forth and order >= 0, back and order <= 0
    if not (forth or back) or (not order and ancestry.are_unrelated):
        return None
    return Finding(False, (forth, back), encoding_sign=sign)


def _is_next_shot(file: Original, overlay: Overlay, ancestry: Ancestry) -> bool:
    """One camera wrote both in the same second, and it moved a little, or only its sensor's noise differs."""
    if not (file.candidate.metadata.camera and file.candidate.metadata.captured):
        return False
    return overlay.shift < _HAND_SHAKE * max(overlay.coarse.size) and (bool(overlay.shift) or ancestry.are_unrelated)
