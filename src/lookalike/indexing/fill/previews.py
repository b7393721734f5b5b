"""Provisional rows, from the thumbnails in new camera files, so that these can be searched before they are decoded.

Such a row belongs to a content of its own. This run, or the next if it is stopped, reads the file like a changed one.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from lookalike.errors import PictureError
from lookalike.files.reading import hash_file
from lookalike.indexing.describing import Failed
from lookalike.indexing.extractors import MethodExtractor
from lookalike.indexing.fill.loop import Backlog
from lookalike.indexing.sources import FileSource, PreviewSource
from lookalike.indexing.sync.plan import Plan
from lookalike.store.records import Content, DescriptorSet
from lookalike.store.store import Store
from lookalike.store.view import Edit

_FEWEST_FILES = 4  # Fewer are decoded before the first commit.


class Previews(Backlog):
    stage = "previewing"

    def __init__(self, store: Store, sets: Sequence[DescriptorSet], plan: Plan) -> None:
        total = sum(len(each.stamps) for each in plan.to_preview)
        rows = [each for each in sets if each.extractor == MethodExtractor.name]
        super().__init__(store, rows, total if rows and total >= _FEWEST_FILES else 0)
        self._files = plan.to_preview

    def rounds(self) -> Iterator[Iterable[PreviewSource]]:
        with self.store.edit() as edit:
            for each in edit.sets.all():
                if each.extractor != MethodExtractor.name:
                    edit.sets.update(replace(each, may_have_gaps=True))
        yield (PreviewSource(file) for files in self._files for file in files if self._is_new(file))

    def write(self, edit: Edit, source: PreviewSource, outcome: Content | Failed) -> None:
        if isinstance(outcome, Content):
            file = source.file
            edit.files.put(file.path, file.inode_path, file.stamp, edit.contents.put(outcome), is_provisional=True)

    def _is_new(self, file: FileSource) -> bool:
        """A file that was only moved or copied has its final row at once."""
        with self.store.read() as view, suppress(PictureError):
            return not (len(view.contents.known_sizes([file.size])) and view.contents.id_of(hash_file(file.path)))
        return False
