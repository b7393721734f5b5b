"""What each released version of a method makes of the demo's photos. The release's own answers are stored."""

from importlib import resources
from pathlib import Path

import numpy as np
from PIL import Image

from lookalike import Index, decode
from lookalike.matching import KEYPOINTS_VERSION, keypoints
from lookalike.methods.neural.text import TextModel
from lookalike.methods.protocol import Model
from lookalike.methods.registry import BUILT_IN

PHOTOS = Path(resources.files("lookalike.cli.demo") / "photos")
PATHS = sorted(PHOTOS.glob("*.jpg"))
TEXT_MODEL = "google/siglip-base-patch16-224"
PHRASES = ("a cup of coffee", "a rocket on its launch pad", "stars")
NAMES = [
    *(f"{method}-{version}" for method, versions in BUILT_IN.items() for version in versions),
    f"keypoints-{KEYPOINTS_VERSION}",
    f"text-{TextModel.version}",
]
WITH_MODEL = [name for name in NAMES if name.startswith(("dino", "hybrid", "text"))]


def file_of(name):
    return Path(__file__).parent / "release" / "golden" / f"{name}.npz"


def measure(name, scratch):
    """`rows` has a row for each photo, and `scores` a row for each query with a column for each photo."""
    method, _, version = name.rpartition("-")
    if method == "keypoints":
        return _keypoints(scratch)
    if method == "text":
        return _text(scratch)
    is_newest = int(version) == max(BUILT_IN[method])
    vocabulary = None if is_newest else resources.files("lookalike.methods") / "vocabularies" / f"{name}.npz"
    with Index(scratch, method=method, vocabulary=vocabulary, keypoints=False) as index:
        index.add(PHOTOS)
        assert index.info().method_version == int(version)
        return {"rows": index.descriptors()[1], "scores": _scores(index.search(_part(each), top=99) for each in PATHS)}


def _keypoints(scratch):
    features = [keypoints.unpack(keypoints.extract(decode(path))) for path in PATHS]
    with Index(scratch, method="dcd") as index:
        index.add(PHOTOS)
        scores = _scores(index.locate(_part(path)) for path in PATHS)
    return {"rows": np.concatenate([each.codes for each in features]), "scores": scores}


def _text(scratch):
    method = TextModel(Model(TEXT_MODEL))
    with Index(scratch, method="dcd", keypoints=False, text_model=TEXT_MODEL) as index:
        index.add(PHOTOS, text=True)
        scores = _scores(index.search_text(phrase, top=99) for phrase in PHRASES)
    return {"rows": method.as_floats(method.describe([decode(path).pixels for path in PATHS])), "scores": scores}


def _part(path):
    photo = Image.open(path)
    return photo.crop((photo.width // 8, photo.height // 8, photo.width, photo.height))


def _scores(results):
    by_name = [{match.path.name: match.score for match in matches} for matches in results]
    return np.array([[scores.get(path.name, 0) for path in PATHS] for scores in by_name], np.float32)
