"""The catalogue within one transaction."""

import sqlite3

from lookalike.common.lazy import lazy_property
from lookalike.store.records import Commit
from lookalike.store.tables.contents import Contents, ContentsEdit
from lookalike.store.tables.descriptors import Descriptors, DescriptorsEdit
from lookalike.store.tables.entries import Entries, EntriesEdit
from lookalike.store.tables.files import Files, FilesEdit
from lookalike.store.tables.folders import Folders, FoldersEdit
from lookalike.store.tables.pictures import Pictures
from lookalike.store.tables.sets import Sets, SetsEdit
from lookalike.store.tables.sql import Sql


class View(Sql):
    """As it stood at one commit. For one thread at a time. Read each iterator to its end before the view closes."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        super().__init__(connection)
        self.folders = Folders(connection)
        self.files = Files(connection)
        self.entries = Entries(connection)
        self.contents = Contents(connection)
        self.pictures = Pictures(connection)
        self.sets = Sets(connection)
        self.descriptors = Descriptors(connection)

    @lazy_property
    def commit(self) -> Commit:
        return Commit(*self.sql("SELECT number, token FROM commits ORDER BY number DESC LIMIT 1").fetchone())


class Edit(View):
    """One that can be changed."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        super().__init__(connection)
        self.folders: FoldersEdit = FoldersEdit(connection)
        self.files: FilesEdit = FilesEdit(connection)
        self.entries: EntriesEdit = EntriesEdit(connection)
        self.contents: ContentsEdit = ContentsEdit(connection)
        self.sets: SetsEdit = SetsEdit(connection)
        self.descriptors: DescriptorsEdit = DescriptorsEdit(connection)
