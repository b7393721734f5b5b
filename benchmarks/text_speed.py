"""Describing for words, beside a plain batched Transformers loop; and queries. Needs the extra `neural`."""

import os
import subprocess
import sys
from functools import partial
from pathlib import Path
from unittest.mock import patch

import synthetic
import torch
from harness import WORKERS, distinct_copies, photos, picture_set, race, report, scratch_folder, seconds
from PIL import Image
from transformers import AutoImageProcessor, SiglipVisionModel

from lookalike import Index
from lookalike.methods.neural import linear
from lookalike.methods.neural.text import TextModel

PICTURES, BATCH, MODEL = 160, 16, TextModel.default_model


def plain_loop(paths: list[Path]) -> None:
    processor, model = AutoImageProcessor.from_pretrained(MODEL), SiglipVisionModel.from_pretrained(MODEL)
    with torch.inference_mode():
        for start in range(0, len(paths), BATCH):
            images = [Image.open(path).convert("RGB") for path in paths[start : start + BATCH]]
            model(**processor(images=images, return_tensors="pt")).pooler_output.numpy()


def index_text(folder: Path) -> None:
    with scratch_folder() as scratch, Index(Path(scratch, "index")) as index:
        index.add(folder, text=True, workers=WORKERS)
        assert index.info(check=False).described["text"] == PICTURES


def index_in_16_bits(folder: Path) -> None:
    with patch.object(linear, "choose_linear", lambda device: partial(linear.FloatLinear, torch.bfloat16)):
        index_text(folder)


def indexing(folder: Path) -> None:
    paths = distinct_copies(photos(picture_set("corel1k"))[::6], folder, PICTURES)
    peer, ours, halves = race(lambda: plain_loop(paths), lambda: index_text(folder), lambda: index_in_16_bits(folder))
    report("plain loop, pictures a second", PICTURES / peer)
    report("index --text / plain loop", ours / peer, at_most=0.5, detail=f"{PICTURES / ours:.1f}/s")
    report("the same in bf16 / plain loop", halves / peer, detail=f"{PICTURES / halves:.1f}/s")


def queries(scratch: Path) -> None:
    def command(*more: str) -> None:
        arguments = "-m", "lookalike", "search", "--text", "dog on a beach", "--index", scratch / "index", *more
        subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)

    with Index(scratch / "index", keypoints=False) as index:
        index.add(picture_set("corel5k"))
        report("a first search with the default budget, seconds", seconds(command))
        synthetic.grow(index.path, 100_000, scratch / "away")
        synthetic.grow_text(index.path)
        assert index.search_text("a dog").seen == 100_000
        embed = index._open.text_extractor(None).model.embed_text
        ours, peer = race(lambda: index.search_text("dog on a beach"), lambda: embed("dog on a beach"), rounds=31)
    report("a query among 100,000 / encoding its text", ours / peer, at_most=1.3, detail=f"{ours * 1000:.0f} ms")
    report("the same as a whole process, seconds", *race(command, rounds=5))


if __name__ == "__main__":
    os.environ["LOOKALIKE_DEVICE"] = "cpu"
    torch.set_num_threads(WORKERS)
    with scratch_folder() as scratch:
        indexing(Path(scratch, "photos"))
        queries(Path(scratch))
