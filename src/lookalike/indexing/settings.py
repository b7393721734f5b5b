"""Storing which descriptors the user wants an index to keep."""

from dataclasses import replace

from lookalike.indexing import upgrades
from lookalike.indexing.extractors import KeypointExtractor
from lookalike.indexing.fill.text import text_set
from lookalike.indexing.open_index import OpenIndex
from lookalike.store.records import SEARCH_ROLE, TEXT_ROLE, TEXT_THUMBNAIL_ROLE
from lookalike.store.view import Edit


def save_settings(edit: Edit, index: OpenIndex, points: int | None) -> None:
    """What the index was opened with, and the number of points."""
    if points:
        upgrades.begin_points(edit, points)
    wants_keypoints = True if points else index.wants_keypoints
    for before in edit.sets.all():
        after = before
        if before.extractor == KeypointExtractor.name and wants_keypoints is not None:
            after = replace(before, is_wanted=wants_keypoints)
        if before.role == SEARCH_ROLE and index.model_name:
            after = replace(before, settings=replace(before.settings, model=index.model_name))
        after = replace(after, may_have_gaps=after.may_have_gaps or not after.is_wanted)
        if vars(after) != vars(before):
            edit.sets.update(after)


def save_text_setting(index: OpenIndex, wanted: bool) -> None:
    """Whether `add` describes every picture. Rows of another model than the one that the user has named then go."""
    with index.store.read() as view:
        stored = view.sets.find(TEXT_ROLE)
    extractor = index.text_extractor(None if index.text_model_name else stored) if wanted else None
    with index.store.edit() as edit:
        stored = edit.sets.find(TEXT_ROLE)
        if extractor and not (stored := text_set(edit, extractor, TEXT_ROLE)):
            for other in filter(None, map(edit.sets.find, (TEXT_ROLE, TEXT_THUMBNAIL_ROLE))):
                edit.sets.remove(other)
            stored = text_set(edit, extractor, TEXT_ROLE)
        if stored:
            settings = extractor.new_set(TEXT_ROLE).settings if extractor else stored.settings
            if (stored.is_wanted, stored.settings) != (wanted, settings):
                edit.sets.update(replace(stored, is_wanted=wanted, settings=settings))
