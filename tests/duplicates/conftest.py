import shutil

import pytest
from edits import photo, save, scaled


@pytest.fixture
def untidy(index, library):
    """`a.jpg` and `b.jpg` lead. `trip/a.jpg` and `trip/day/b.jpg` are spare, and `b-cut.jpg` is not."""
    save(scaled(photo(2), 0.6), library / "trip" / "day" / "b.jpg")
    shutil.copyfile(save(photo(1), library / "a.jpg"), library / "trip" / "a.jpg")
    save(photo(2), library / "b.jpg")
    save(photo(2).crop((20, 30, 390, 300)), library / "b-cut.jpg")
    index.add(library)
    return index
