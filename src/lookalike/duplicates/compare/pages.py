"""Deciding on the originals whether two files show one picture on every page, and what lies between them."""

from contextlib import closing
from dataclasses import replace

import numpy as np

from lookalike.duplicates.compare.ancestry import Ancestry
from lookalike.duplicates.compare.originals import Original, Page
from lookalike.duplicates.compare.pixels.marks import find_marks
from lookalike.duplicates.compare.pixels.overlay import Overlay
from lookalike.duplicates.compare.pixels.planes import Planes
from lookalike.duplicates.compare.pixels.reduction import Differences
from lookalike.duplicates.verdict import DERIVED, DIFFERENT, Clues, Side, Verdict
from lookalike.matching.ransac import Affine, inverse, zoom
from lookalike.matching.recolouring import is_recoloured
from lookalike.matching.verification import BEST_COPY_SCORE, same_shape
from lookalike.media.colour.srgb import SRGB
from lookalike.media.metadata.extra import kinds_of

_SMALLEST_MARK = 0.03  # Of the long side. Anything smaller than a short word is a detail of the picture.
_NOTICEABLE_BLUR, _NOTICEABLE_TONE = 0.1, 2  # A variance in pixels, and levels.
_HAND_SHAKE = 0.02  # Of the long side.
_ALIKE = Verdict(BEST_COPY_SCORE)
_SAME = replace(_ALIKE, first=DERIVED, second=DERIVED, same_pixels=True)

Files = tuple[Original, Original]


def compare_pages(first: Original, second: Original, affine: Affine | None) -> Verdict:
    """`affine` lays the first roughly on the second, in units of their long sides. None means edge to edge."""
    if first.inventory.frames != second.inventory.frames:
        return DIFFERENT
    spaces = {first.inventory.colour_space, second.inventory.colour_space}
    if len(spaces) == 1 or SRGB in spaces:  # Many programs drop a profile, and leave the samples as they are.
        verdict = _compare_all((first, second), affine, in_srgb=False)
        if len(spaces) == 1 or verdict.is_plain_copy:
            return verdict
    return _compare_all((first, second), affine, in_srgb=True)


def _compare_all(files: Files, affine: Affine | None, *, in_srgb: bool) -> Verdict:
    verdicts: list[Verdict] = []
    ours, theirs = (set(file.inventory.extras) for file in files)
    with closing(files[0].pages(in_srgb=in_srgb)) as firsts, closing(files[1].pages(in_srgb=in_srgb)) as seconds:
        for pages in zip(firsts, seconds, strict=True):
            for verdict in _compare_layers(files, pages, affine):
                if not verdict or (files[0].inventory.frames > 1 and not _fits_the_pages_before(verdict, verdicts)):
                    return DIFFERENT
                verdicts.append(verdict)
            ours.update(pages[0].extras)
            theirs.update(pages[1].extras)
    return replace(
        max(verdicts, key=lambda each: (bool(each.difference), bool(each.doubt))),
        first=Side(all(each.first.is_derived for each in verdicts), kinds_of(ours - theirs)),
        second=Side(all(each.second.is_derived for each in verdicts), kinds_of(theirs - ours)),
        same_pixels=all(each.same_pixels for each in verdicts),
    )


def _fits_the_pages_before(verdict: Verdict, before: list[Verdict]) -> bool:
    """No thumbnail has seen the later pages, to tell a caption or a rotation from other content."""
    return not verdict.clues.mark_sign and (not verdict.difference or not before or bool(before[0].difference))


def _compare_layers(files: Files, pages: tuple[Page, Page], affine: Affine | None) -> list[Verdict]:
    verdicts = [_compare(files, (pages[0].colours, pages[1].colours), affine)]
    if pages[0].opacity and pages[1].opacity:
        opacity = _compare(files, (pages[0].opacity, pages[1].opacity), affine)
        if opacity and not opacity.difference and pages[0].opacity.size != pages[1].opacity.size:
            opacity = replace(_ALIKE, first=DERIVED, second=DERIVED)  # The colours tell which way it was resized.
        verdicts.append(opacity)
    for side, page in zip(("first", "second"), pages, strict=True):
        if page.colours.reduction > 1 and getattr(verdicts[0], side).is_derived:
            verdicts.append(replace(_ALIKE, doubt="the two are too large to be compared pixel by pixel"))
    return verdicts


def _compare(files: Files, planes: tuple[Planes, Planes], affine: Affine | None) -> Verdict:
    first, second = planes
    if first.size == second.size and np.array_equal(first.pixels, second.pixels):
        return _SAME
    if affine is None and not same_shape(first.size, second.size):
        return DIFFERENT
    growth = max(second.size) / max(first.size) * (1 if affine is None else zoom(affine))
    if growth < 1 or (growth == 1 and files[0].step <= files[1].step):
        to_first = None if affine is None else first.from_unit() @ inverse(affine) @ inverse(second.from_unit())
        return _examine(files, planes, to_first)
    to_second = None if affine is None else second.from_unit() @ affine @ inverse(first.from_unit())
    return _examine(files[::-1], planes[::-1], to_second).reversed()


def _examine(files: Files, planes: tuple[Planes, Planes], to_fine: Affine | None) -> Verdict:
    """The first of the two has the finer pixels."""
    (fine, coarse), ancestry = files, Ancestry(files, planes)
    is_same_kind = planes[0].size == planes[1].size and fine.candidate.metadata == coarse.candidate.metadata
    if is_same_kind and fine.candidate.metadata.format == "RAW":  # No editor writes one.
        return DIFFERENT
    if to_fine is None and any(ancestry.proven):
        return _plain_copy(ancestry.proven, ancestry)
    overlay = Overlay(*planes, to_fine, is_exact=to_fine is None and ancestry.knows_the_filter)
    differences = Differences(overlay)
    may_be_derived = (
        overlay.is_same_grid and differences.are_explained(fine.step, of_fine=True),
        differences.are_explained(coarse.step, but_finest=not overlay.shift and ancestry.knows_the_filter),
    )
    if any(may_be_derived):
        derived = may_be_derived[0] and ancestry.is_derived(0), may_be_derived[1] and ancestry.is_derived(1)
        # The likelier parent is let go only if the other could be let go too.
        if all(derived) or (derived[0] and ancestry.sign <= 0) or (derived[1] and ancestry.sign >= 0):
            return _plain_copy(derived, ancestry)
    if (marked := _by_marks_and_colours(overlay)) is not None:
        return replace(marked, clues=replace(marked.clues, encoding_sign=ancestry.sign * overlay.is_same_grid))
    if abs(overlay.brightening) > _NOTICEABLE_TONE:
        return _edit("its tones", overlay, ancestry)
    if is_same_kind and _is_next_shot(fine, overlay, ancestry):
        return DIFFERENT
    if overlay.shift and not any(may_be_derived):
        return _edit("a crop, a border or a rotation", overlay, ancestry)
    if ancestry.sign < 0 and not overlay.is_same_grid:
        return _edit("being enlarged", overlay, ancestry)
    if any(may_be_derived):
        return _edit("", overlay, ancestry)
    is_softened = abs(overlay.softening) > _NOTICEABLE_BLUR
    return _edit("its sharpness" if is_softened else "its colours or fine detail", overlay, ancestry)


def _plain_copy(derived: tuple[bool, bool], ancestry: Ancestry) -> Verdict:
    sign = derived[1] - derived[0] or ancestry.sign
    return replace(_ALIKE, first=Side(derived[0]), second=Side(derived[1]), clues=Clues(sign, is_edge_to_edge=True))


def _edit(difference: str, overlay: Overlay, ancestry: Ancestry) -> Verdict:
    is_aligned = not difference or not overlay.shift
    sign = ancestry.sign if is_aligned and overlay.level == 1 else 0
    return replace(_ALIKE, difference=difference, clues=Clues(sign, 0, overlay.softening, is_edge_to_edge=is_aligned))


def _by_marks_and_colours(overlay: Overlay) -> Verdict | None:
    """None if nothing was put on either, and nothing has another colour."""
    marks = find_marks(overlay)
    if marks and overlay.is_exposed_anew and marks.extent < _SMALLEST_MARK and not marks.is_document:
        marks = None  # Specks that were clipped.
    # On a page, a slide or a drawing, whatever is added is content.
    if marks and (marks.is_document or marks.extent < _SMALLEST_MARK or not marks.side):
        return DIFFERENT
    writing = marks.pixels if marks and marks.is_a_line else None
    if is_recoloured(overlay.lumas[0], overlay.chromas, overlay.inside & overlay.unclipped, writing):
        return DIFFERENT
    if not marks:
        return None
    clues = Clues(mark_sign=marks.side, has_writing=marks.is_a_line, is_edge_to_edge=not overlay.shift)
    return replace(_ALIKE, difference="a caption or a mark", clues=clues)


def _is_next_shot(file: Original, overlay: Overlay, ancestry: Ancestry) -> bool:
    """One camera wrote both in the same second, and it moved a little, or only its sensor's noise differs."""
    if not (file.candidate.metadata.camera and file.candidate.metadata.captured):
        return False
    return overlay.shift < _HAND_SHAKE * max(overlay.coarse.size) and (bool(overlay.shift) or ancestry.are_unrelated)
