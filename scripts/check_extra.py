"""Uses one extra as a user would, in an environment that holds nothing else: python scripts/check_extra.py EXTRA.

`make extras` makes those environments, with the newest and with the lowest versions that the package allows.
"""

import json
import os
import subprocess
import sys
import tempfile
from importlib import resources
from pathlib import Path

import numpy as np
from PIL import Image

import lookalike

PHOTOS = Path(resources.files("lookalike.cli.demo") / "photos")


def base(scratch: Path) -> None:
    from urllib.request import ProxyHandler, build_opener

    import pillow_heif
    import pillow_jxl  # noqa: F401 (it registers its format)

    pillow_heif.register_heif_opener()
    (folder := scratch / "photos").mkdir()
    for suffix in ("jpg", "png", "webp", "avif", "heic", "jxl", "tif"):
        Image.open(PHOTOS / "cat.jpg").save(folder / f"cat.{suffix}")
    command, where = [sys.executable, "-m", "lookalike"], ["--index", scratch / "index"]
    (group,) = json.loads(subprocess.check_output([*command, "duplicates", "--in", folder, "--json", *where]))
    assert len(group["paths"]) == 7, group
    with subprocess.Popen([*command, "serve", "--no-browser", "--port", "0", *where], stdout=subprocess.PIPE) as server:
        try:
            address, _, token = server.stdout.readline().decode().strip().partition("?token=")
            client = build_opener(ProxyHandler({}))
            client.addheaders = [("Authorization", f"Bearer {token}")]
            assert len(json.load(client.open(f"{address}api/v1/search", (PHOTOS / "cat.jpg").read_bytes()))) == 7
        finally:
            server.terminate()


def neural(scratch: Path) -> None:
    from safetensors.numpy import save_file

    from lookalike.methods.neural.siglip.architecture import Siglip

    sizes = {"hidden_size": 32, "intermediate_size": 48, "num_hidden_layers": 1, "num_attention_heads": 2}
    words = ["</s>", "<unk>", "a", "cat", "rocket"]
    config = {
        "model_type": "siglip",
        "text_config": sizes | {"vocab_size": len(words), "max_position_embeddings": 8},
        "vision_config": sizes | {"image_size": 32, "patch_size": 8},
    }
    tokenizer = dict.fromkeys(("truncation", "padding", "normalizer", "post_processor", "decoder")) | {
        "version": "1.0",
        "added_tokens": [],
        "pre_tokenizer": {"type": "Whitespace"},
        "model": {"type": "WordLevel", "vocab": {word: at for at, word in enumerate(words)}, "unk_token": "<unk>"},
    }
    for name, value in {"config": config, "tokenizer": tokenizer, "tokenizer_config": {"pad_token": "</s>"}}.items():
        (scratch / f"{name}.json").write_text(json.dumps(value))
    rng, shapes = np.random.default_rng(0), Siglip.from_config(config).tensor_shapes()
    weights = {name: rng.normal(0, 0.3, shape).astype(np.float32) for name, shape in shapes.items()}
    save_file(weights, scratch / "model.safetensors")
    with lookalike.Index(scratch / "index", method="lba", keypoints=False, text_model=scratch) as index:
        index.add(PHOTOS, text=True)
        cat, rocket, long = (index.search_text(text, top=5) for text in ("a cat", "a rocket", "a cat " * 20))
    assert len(cat) == len(long) == 5
    assert [each.score for each in cat] != [each.score for each in rocket]


def video(scratch: Path) -> None:
    import av

    with av.open(scratch / "clip.mp4", "w") as file:
        stream = file.add_stream("mpeg4", 5, width=320, height=240)
        for name in ["cat"] * 15 + ["rocket"] * 15:
            file.mux(stream.encode(av.VideoFrame.from_image(Image.open(PHOTOS / f"{name}.jpg").resize((320, 240)))))
        file.mux(stream.encode())
    with lookalike.Index(scratch / "index", keypoints=False) as index:
        index.add(scratch / "clip.mp4", videos=True)
        assert index.search(PHOTOS / "rocket.jpg")[0].time >= 3


def raw(scratch: Path) -> None:
    dng_version, colour_filter = {50706: b"\1\4\0\0"}, {262: 32803, 33421: (2, 2), 33422: b"\0\1\1\2"}
    sensor = Image.fromarray(np.random.default_rng(0).integers(0, 2**16, (480, 640), np.uint16))
    sensor.save(scratch / "a.dng", "TIFF", tiffinfo=dng_version | colour_filter | {271: "Maker", 272: "Model"})
    try:  # LibRaw must get as far as to miss the preview.
        lookalike.decode(scratch / "a.dng")
    except lookalike.PictureError as error:
        if "no preview" not in str(error):
            raise


def plots(scratch: Path) -> None:
    from lookalike.cli.demo.library import write_library

    write_library(scratch / "classes")
    report = lookalike.evaluate(scratch / "classes", methods=["lba"], report=scratch / "report")
    assert "svg" in report.page.read_text("utf-8")


def cluster(scratch: Path) -> None:
    from distributed import Client

    with (
        Client(n_workers=1, processes=False, dashboard_address=None) as client,
        lookalike.Index(scratch / "index", method="lba", keypoints=False) as index,
    ):
        assert index.add(PHOTOS, executor=client.get_executor()).added == 12


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        os.environ["LOOKALIKE_HOME"] = str(Path(folder, "home"))
        {each.__name__: each for each in (base, neural, video, raw, plots, cluster)}[sys.argv[1]](Path(folder))
    print(f"{sys.argv[1]} works")
