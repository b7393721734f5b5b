"""The examples in docs/embedding.md."""

import re
from pathlib import Path

from fastapi.testclient import TestClient
from PIL import ImageOps
from samples import save_scene, scene

GUIDE = (Path(__file__).parents[2] / "docs" / "embedding.md").read_text("utf-8")


def run(name):
    exec(re.search(rf"(?s)```python\n# {name}\n(.*?)```", GUIDE)[1], names := {})
    return names


def test_the_upload_check(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    first, other = (save_scene(tmp_path / f"{seed}.jpg", seed, (384, 256)).read_bytes() for seed in range(2))
    ImageOps.crop(scene(0, (384, 256)), 30).save("crop.png")
    example = run("uploads.py")
    with example["index"], TestClient(example["app"], headers={"Content-Type": "image/jpeg"}) as client:
        answers = [
            client.put(f"/uploads/{number}", params={"user": f"user {number}"}, content=body)
            for number, body in enumerate([first, other, Path("crop.png").read_bytes(), b"text"])
        ]
    assert [answer.status_code for answer in answers] == [201, 201, 409, 422]
    assert answers[2].json()["detail"] == {"copy_of": "0", "by": "user 0"}


def test_the_product_search(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    products = [(0, "shoe", 1), (0, "shoe", 0), (0, "hat", 5), (1, "shoe", 2), (0, "boot", 1)]
    lines = ["sku,photo,kind,stock", "sku-0,absent.jpg,shoe,1"]
    for number, (seed, kind, stock) in enumerate(products, 1):
        lines.append(f"sku-{number},{save_scene(Path(f'{number}.jpg'), seed, quality=60 + number)},{kind},{stock}")
    Path("products.csv").write_text("\n".join(lines))
    run("products.py")
    skipped, *found = capsys.readouterr().out.splitlines()
    assert (skipped.startswith("skipped sku-0"), found) == (True, ["sku-5 boot", "sku-4 shoe"])
