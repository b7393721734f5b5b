import runpy
from concurrent.futures import ThreadPoolExecutor

import guides
import pytest
from data_sets import encoded, picture
from edits import photo
from fastapi.testclient import TestClient


@pytest.mark.heavy
@pytest.mark.parametrize("page", guides.PAGES, ids=lambda page: page.stem)
def test_every_command_and_snippet_runs(page, tmp_path, monkeypatch):
    guides.furnish(tmp_path, monkeypatch)
    assert guides.follow(page, monkeypatch, with_models=False) > 3


def test_the_upload_recipe_stores_a_picture_once_among_racing_workers(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    recipe = next(text for _, text in guides.blocks(guides.ROOT / "docs/guides/service.md") if "# uploads.py" in text)
    workers = [{} for _ in range(4)]
    for names in workers:
        exec(recipe, names)

    def upload(number, key, body):
        with TestClient(workers[number]["app"], headers={"Content-Type": "image/jpeg"}) as client:
            return client.put(f"/uploads/{key}", params={"user": key}, content=body)

    with ThreadPoolExecutor(len(workers)) as pool:
        for seed in range(3):
            answers = pool.map(upload, range(4), [f"{seed}-{number}" for number in range(4)], [picture(seed)] * 4)
            assert sorted(each.status_code for each in answers) == [201, 409, 409, 409]
    crop = upload(0, "crop", encoded(photo(2).crop((30, 30, 380, 280)))).json()["detail"]
    assert (crop["copy_of"][0], crop["by"][0], upload(0, "text", b"text").status_code) == ("2", "2", 422)
    for names in workers:
        names["index"].close()


def test_the_command_reference_is_current():
    script = runpy.run_path(str(guides.ROOT / "scripts" / "write_command_reference.py"))
    assert script["PAGE"].read_text("utf-8") == script["reference"](), "run scripts/write_command_reference.py"
