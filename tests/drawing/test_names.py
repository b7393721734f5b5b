from pathlib import Path

import pytest
from PIL import Image, ImageDraw

from lookalike.drawing import names


def drawn(name, width=400):
    image = Image.new("L", (500, 30))
    names.draw_name(ImageDraw.Draw(image), (0, 0), Path(name), "white", 13, width)
    return image


@pytest.mark.parametrize("pair", [("фото", "море"), ("写真", "東京"), ("사진", "바다"), ("\U00013000", "\U00013001")])
def test_names_in_other_scripts_can_be_told_apart(pair):
    assert drawn(pair[0]) != drawn(pair[1])


def test_an_accent_looks_the_same_in_both_its_forms_and_a_long_name_fits():
    assert drawn("caf\u00e9") == drawn("cafe\u0301")
    assert 50 < drawn("写真 and more " * 20, 100).getbbox()[2] <= 101
