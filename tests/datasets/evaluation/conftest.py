import numpy as np
import pytest
from PIL import Image
from samples import scene


@pytest.fixture
def folder(tmp_path):
    """Classes of 7, 5, 3 and 1 pictures. Some are crops of their class's scene, and some are strays."""
    root, rng = tmp_path / "set", np.random.default_rng(0)
    for seed, (name, size) in enumerate({"ants": 7, "bees": 5, "cats": 3, "dogs": 1}.items()):
        (root / name).mkdir(parents=True)
        for number in range(size):
            x, y = rng.integers(0, 80, 2)
            source = scene(int(rng.integers(6)) if number % 3 == 2 else seed, (256, 192))
            source.crop((x, y, x + 160, y + 112)).save(root / name / f"{number}.jpg")
    return root


@pytest.fixture
def line(tmp_path):
    """Two classes of two pictures, and a way to write descriptors for them."""
    names = ["a/0.png", "a/1.png", "b/0.png", "b/1.png"]
    for name in names:
        (tmp_path / "line" / name).parent.mkdir(parents=True, exist_ok=True)
        Image.new("RGB", (8, 8)).save(tmp_path / "line" / name)

    def write(descriptors, paths=names):
        np.savez(tmp_path / "mine.npz", paths=paths, descriptors=descriptors)
        return tmp_path / "mine.npz"

    return tmp_path / "line", write
