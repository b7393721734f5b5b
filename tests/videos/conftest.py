import pytest
from films import drifting, write_video
from samples import scene


@pytest.fixture(scope="session")
def frames():
    """Twelve seconds, with a cut every four."""
    return list(drifting([scene(seed, (480, 360)) for seed in (1, 2, 3)], 4, (320, 240)))


@pytest.fixture
def film(library, frames):
    return write_video(library / "film.mp4", frames)
