"""Search by text, against the model's exact ranking. Needs the extra `neural`.

Describing takes about 20 minutes. Give a folder to keep the descriptions in, and a second run takes 5.
"""

import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from unittest.mock import patch

import numpy as np
from harness import photos, picture_set, report, scratch_folder
from phrases import REPORTED, TUNING, phrases

from lookalike import Index, decode
from lookalike.common.threads import ordered_map
from lookalike.indexing.fill import text
from lookalike.methods.neural.embedder import Embedder
from lookalike.methods.neural.hadamard import rotated
from lookalike.methods.neural.siglip.architecture import Siglip
from lookalike.methods.neural.text import TextModel, build_graph
from lookalike.methods.protocol import Model
from lookalike.ranking.compact import unit
from lookalike.store.records import DescribedPicture

EARLIER_QUERIES, EARLIER_SHARE = 20, 0.01


def exact_vectors(paths: list[Path], file: Path) -> np.ndarray:
    """With neither 8-bit products nor 8-bit rows."""
    if not file.exists():
        embed = Embedder(Model(TextModel.default_model), Siglip, build_graph, exact=True).embed
        np.save(file, np.concatenate(list(ordered_map(lambda path: embed([decode(path).pixels]), paths))))
    return unit(rotated(np.load(file)))


@contextmanager
def replaying(full: Index) -> Iterator[None]:
    """The model's answers come from an index in which it has seen everything."""

    def read(picture: text.StoredPicture, describer: object) -> text.TextRow:
        with picture.store.read() as view, full._store.read() as other:
            same = other.pictures.first_of(view.entries.of_picture(picture.picture_id)[0].hash)
            return text.TextRow(
                DescribedPicture(0, 0, {0: other.descriptors.get(other.sets.get("text"), same)}), "text"
            )

    with patch.object(text.StoredPicture, "read", read):
        yield


def agreement(index: Index, exact: dict[str, list[Path]], budget: int) -> np.ndarray:
    """The share of the exact top ten that is found, and of the results that lie in the exact top 50."""
    found = {phrase: {match.path for match in index.search_text(phrase, budget=budget)} for phrase in exact}
    return np.mean([[len(found[each] & {*exact[each][:top]}) / 10 for top in (10, 50)] for each in exact], axis=0)


def measure(name: str, kept: Path, scratch: Path) -> None:
    paths = photos(folder := picture_set(name))
    vectors, is_main = exact_vectors(paths, kept / f"{name}.npy"), name == "corel5k"
    with Index(kept / name) as full:
        full.add(folder, text=True)
        method = (extractor := full._open.text_extractor(None)).model
        method.embed_text = cache(method.embed_text)
        exact = {
            phrase: [paths[place] for place in np.argsort(-vectors @ method.embed_text(phrase))[:50]]
            for phrase in phrases(REPORTED)
        }

        def show(what: str, index: Index, share: float, targets=(None, None)) -> None:
            index._open._text = extractor
            ten, fifty = agreement(index, exact, round(share * len(paths)))
            report(f"{name}, {what}: share of the exact top ten", ten, at_least=targets[0])
            report(f"{name}, {what}: within the exact top 50", fifty, at_least=targets[1])

        show("all described", full, 0)
        with Index(scratch / name) as plain:
            plain.add(folder)
        with replaying(full):
            with Index(scratch / name, readonly=True) as plain:
                for share in (0.02, 0.05, 0.1):
                    show(f"budget {share:.0%}", plain, share, (0.7, 0.95) if is_main and share == 0.05 else (None,) * 2)
            with Index(scratch / name) as used:
                for phrase in phrases(TUNING)[:EARLIER_QUERIES]:
                    used.search_text(phrase, budget=round(EARLIER_SHARE * len(paths)))
            with Index(scratch / name, readonly=True) as used:
                show(f"5% after {EARLIER_QUERIES} queries of {EARLIER_SHARE:.0%}", used, 0.05)
        shutil.rmtree(scratch / name)


if __name__ == "__main__":
    with scratch_folder() as scratch:
        kept = Path(sys.argv[1] if sys.argv[1:] else Path(scratch, "kept"))
        kept.mkdir(exist_ok=True)
        for name in ("caltech", "corel5k"):
            measure(name, kept, Path(scratch))
