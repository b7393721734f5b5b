"""Checking every page and every value of a catalogue."""

from collections.abc import Iterator

import numpy as np

from lookalike.store.records import DescriptorSet
from lookalike.store.schema import FACTS_CHECKSUM, FACTS_SET
from lookalike.store.view import View


def problems(view: View) -> list[str]:
    found = [line for (line,) in view.sql("PRAGMA main.integrity_check(5)") if line != "ok"]
    return found or [
        *_wrong_facts(view),
        *(problem for each in view.sets.all() for problem in _wrong_descriptors(view, each)),
    ]


def _wrong_facts(view: View) -> Iterator[str]:
    orphans = "content_id NOT IN (SELECT id FROM contents) OR content_id NOT IN (SELECT content_id FROM pictures)"
    if view.value(f"SELECT 1 FROM entries WHERE {orphans}"):
        yield "some files have no descriptor"
    if view.value("SELECT 1 FROM entries WHERE (kind = 'file') != (directory_id IN (SELECT id FROM directories))"):
        yield "some files have no folder"
    tables = "pictures CROSS JOIN contents ON contents.id = content_id CROSS JOIN checksums ON picture_id = pictures.id"
    if view.value(f"SELECT 1 FROM {tables} WHERE set_id = {FACTS_SET} AND value IS NOT {FACTS_CHECKSUM}"):
        yield "the facts of some pictures have changed since they were stored"


def _wrong_descriptors(view: View, of: DescriptorSet) -> Iterator[str]:
    if not of.may_have_gaps and len(view.descriptors.lacking(of)):
        yield f"some pictures have no {of.name} descriptor"
    if width := of.settings.row_width:
        size = width * np.dtype(of.settings.row_dtype).itemsize
        if view.value(f"SELECT 1 FROM {of.table} WHERE length(data) != ?", size):
            yield "some rows have the wrong size"
    joined = f"{of.table} CROSS JOIN checksums USING (picture_id)"
    if view.value(f"SELECT 1 FROM {joined} WHERE set_id = ? AND value != crc32(data)", of.id):
        yield f"some {of.name} descriptors have changed since they were stored"
