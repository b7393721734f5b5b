"""Indexing with `hybrid` on the CPU, beside a plain batched Transformers loop. Needs the extra `neural`."""

import os
from pathlib import Path
from unittest.mock import patch

import torch
from harness import WORKERS, distinct_copies, index_afresh, photos, picture_set, race, report, scratch_folder
from PIL import Image
from transformers import AutoImageProcessor, AutoModel

from lookalike.methods.neural import devices
from lookalike.methods.neural.dino import Dino

PICTURES = 160
BATCH = 16


def plain_loop(paths: list[Path]) -> None:
    processor, model = (
        AutoImageProcessor.from_pretrained(Dino.default_model),
        AutoModel.from_pretrained(Dino.default_model),
    )
    with torch.inference_mode():
        for start in range(0, len(paths), BATCH):
            images = [Image.open(path).convert("RGB") for path in paths[start : start + BATCH]]
            model(**processor(images=images, return_tensors="pt")).pooler_output.numpy()


def index_in_32_bits(folder: Path) -> None:
    with patch.object(devices, "choose_precision", lambda device: torch.float32):
        index_afresh(folder, method="hybrid")


if __name__ == "__main__":
    os.environ["LOOKALIKE_DEVICE"] = "cpu"
    torch.set_num_threads(WORKERS)
    with scratch_folder() as scratch:
        folder = Path(scratch)
        paths = distinct_copies(photos(picture_set("corel1k"))[::6], folder, PICTURES)
        peer, *times = race(
            lambda: plain_loop(paths), lambda: index_afresh(folder, method="hybrid"), lambda: index_in_32_bits(folder)
        )
    report("plain loop, pictures a second", PICTURES / peer)
    for precision, time in zip((devices.choose_precision(torch.device("cpu")), torch.float32), times, strict=True):
        report(f"hybrid in {precision} / plain loop", time / peer, at_most=0.7, detail=f"{PICTURES / time:.1f}/s")
