import numpy as np
import pytest
from PIL import Image, ImageOps
from samples import scene

TINTS = {"red": "#e02020", "green": "#20c040", "blue": "#3050ff"}


@pytest.fixture(scope="session")
def tinted():
    """Saves a picture of one of three classes, which differ in their colour."""

    def save(path, kind, seed):
        path.parent.mkdir(parents=True, exist_ok=True)
        grey = ImageOps.autocontrast(scene(seed).convert("L"))
        Image.fromarray(np.asarray(ImageOps.colorize(grey, "black", "white", TINTS[kind]))).save(path)
        return path

    return save


@pytest.fixture(scope="session")
def classes(tmp_path_factory, tinted):
    """For tests that leave it as it is."""
    root = tmp_path_factory.mktemp("classes").resolve()
    for number, kind in enumerate([*TINTS] * 14):
        tinted(root / kind / f"{number:02}.jpg", kind, number)
    return root
