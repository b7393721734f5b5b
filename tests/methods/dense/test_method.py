import numpy as np
import pytest
from PIL import Image, ImageOps
from samples import picture_set, save_scenes, scene

import lookalike
from lookalike import Index, VocabularyError
from lookalike.methods.registry import load_method

EDITS = {
    "on its side": lambda image: image.transpose(Image.Transpose.ROTATE_90),
    "mirrored": ImageOps.mirror,
    "framed": lambda image: ImageOps.expand(image, 30, "white"),
    "halved": lambda image: image.reduce(2),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return save_scenes(tmp_path_factory.mktemp("scenes"), 60)[0].parent


@pytest.fixture(scope="module")
def index(folder, tmp_path_factory):
    with Index(tmp_path_factory.mktemp("index"), keypoints=False) as index:
        index.add(folder)
        yield index


@pytest.mark.parametrize("edit", EDITS)
def test_an_edited_picture_finds_its_original(index, folder, edit):
    for path in sorted(folder.iterdir())[:5]:
        assert path in [match.path for match in index.search(EDITS[edit](Image.open(path)), top=2)]


def test_a_grey_copy_keeps_its_micro_part(index, folder):
    path = folder / "002.jpg"
    assert index.search(Image.open(path).convert("L"), weights=(0, 1))[0].path == path


def test_a_row_fits_in_512_bytes():
    assert load_method("dense").describe([np.asarray(scene(0))]).nbytes <= 512


def test_weights_move_between_colour_and_detail():
    def stripes(colour, period):
        shade = 30 * np.sign(np.sin(np.arange(200) * 2 * np.pi / period + 0.1))
        return np.tile(np.add.outer(shade, colour).astype(np.uint8), (200, 1, 1))

    dense, red, blue = load_method("dense"), (200, 60, 60), (60, 110, 200)
    rows = dense.describe([stripes(red, 8), stripes(red, 50), stripes(blue, 8)])
    macro, micro, mixed = (dense.score(dense.combine(rows[:1], w), rows) for w in ((1, 0), (0, 1), (0.3, 0.7)))
    assert macro[1] > macro[2]
    assert micro[2] > micro[1]
    np.testing.assert_allclose(mixed, 0.3 * macro + 0.7 * micro, atol=1e-5)


def test_blank_pictures_are_nearest_to_their_own_colour():
    dense = load_method("dense")
    blanks = [np.full((*size, 3), colour, np.uint8) for size, colour in [((1, 1), 255), ((90, 70), 250), ((9, 9), 0)]]
    rows = dense.describe([*blanks, np.asarray(scene(0))])
    assert dense.score(dense.combine(rows[:1], (0.5, 0.5)), rows).argsort().tolist() == [3, 2, 1, 0]


def test_copies_stay_on_top_in_a_library_full_of_them(tmp_path):
    for seed in range(12):
        for cut in range(8):
            ImageOps.crop(scene(seed), cut).save(tmp_path / f"{seed}-{cut}.jpg", quality=90 - 5 * cut)
    with Index(tmp_path / "index", keypoints=False) as index:
        index.add(tmp_path)
        for seed in range(12):
            assert {match.path.name.split("-")[0] for match in index.search(scene(seed), top=8)} == {str(seed)}


@pytest.mark.slow
def test_training_is_repeatable_and_its_vocabulary_searches(tmp_path):
    paths = save_scenes(tmp_path / "scenes", 20)
    first = lookalike.train(tmp_path / "scenes", tmp_path / "first.npz", sheet=tmp_path / "words.png", workers=1)
    assert lookalike.train(tmp_path / "scenes", tmp_path / "second.npz", workers=2).digest == first.digest
    assert Image.open(tmp_path / "words.png").width > 500
    with Index(tmp_path / "index", vocabulary=first.path) as index:
        index.add(tmp_path / "scenes")
        assert index.info().vocabulary == first.digest
        assert index.search(ImageOps.crop(scene(7), 8))[0].path == paths[7]


def test_training_refuses_too_few_or_too_plain_pictures(tmp_path):
    save_scenes(tmp_path / "few", 3)
    with pytest.raises(VocabularyError, match="too few pictures"):
        lookalike.train(tmp_path / "few", tmp_path / "words.npz")
    (tmp_path / "plain").mkdir()
    for shade in range(25):
        Image.new("L", (40, 40), shade).save(tmp_path / "plain" / f"{shade}.png")
    with pytest.raises(VocabularyError, match="too plain"):
        lookalike.train(tmp_path / "plain", tmp_path / "words.npz")
    assert not (tmp_path / "words.npz").exists()


def test_real_scenes_are_found_from_other_shots():
    assert lookalike.evaluate(picture_set("holidays"), methods="dense").scores[0].map > 0.8
