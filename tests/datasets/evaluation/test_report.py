import csv
import json
import os
import sys
from html.parser import HTMLParser

import numpy as np
import pytest
from samples import save_scene

import lookalike
from lookalike import evaluate


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.elements, self.texts = [], []
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attrs):
        self.elements.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.texts.append(data)

    def values(self, attribute):
        return [attributes[attribute] for _, attributes in self.elements if attribute in attributes]


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_the_files_hold_the_figures_and_what_repeats_them(folder, tmp_path):
    out = tmp_path / "new" / "report"
    report = evaluate(folder, methods=["lba", "paper"], seed=7, report=out)
    paper = report.scores[1]
    averages = {row["weights"]: row for row in rows_of(out / "table1.csv") if row["class"] == "(all)"}
    assert list(averages) == ["1:0", "0.7:0.3", "0.5:0.5", "0.3:0.7", "0:1"]
    assert float(averages["0.7:0.3"]["anmrr"]) == pytest.approx(paper.anmrr, abs=1e-6)
    table_2 = {(row["method"], row["class"]): row for row in rows_of(out / "table2.csv")}
    assert float(table_2["paper", "bees"]["map"]) == pytest.approx(paper.classes["bees"].map, abs=1e-6)
    assert (len(table_2), table_2["lba", "dogs"]["map"]) == (10, "")
    queries = [float(row["arr"]) for row in rows_of(out / "queries.csv") if row["method"] == "paper"]
    assert (len(queries), np.mean(queries)) == pytest.approx((16, paper.arr), abs=1e-6)
    run = json.loads((out / "run.json").read_text())
    assert (run["settings"]["seed"], run["versions"]["lookalike"]) == (7, lookalike.__version__)
    assert run["methods"][1]["vocabulary"] == paper.vocabulary

    page = Page(report.page)
    assert {f"{paper.arr:.3f}", f"{paper.classes['ants'].anmrr:.3f}", "0.3:0.7"} <= set(page.texts)
    assert f"bees finds bees: {paper.classes['bees'].arr:.1%}" in page.values("title")
    assert {source.partition(";")[0] for source in page.values("src")} == {"data:image/jpeg", "data:image/svg+xml"}
    assert all(link.startswith("#") for link in page.values("href"))


def test_without_matplotlib_the_page_has_the_rest_and_says_how_to_get_the_curves(folder, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.figure", None)
    page = Page(evaluate(folder, methods=["lba"], report=tmp_path / "out").page)
    assert "pip install 'lookalike[plots]'" in page.texts
    assert {source.partition(";")[0] for source in page.values("src")} == {"data:image/jpeg"}


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse these names")
def test_names_stay_text(folder, tmp_path):
    markup = '"><script>alert(1)<\\script>$x$'
    for old, new in {"ants": "=1+1", "bees": markup, "cats": os.fsdecode(b"caf\xe9"), "dogs": "@x,\ny"}.items():
        (folder / old).rename(folder / new)
    page = Page(evaluate(folder, methods=["lba"], report=tmp_path / "out").page)
    assert markup in page.texts
    assert "script" not in {tag for tag, _ in page.elements}
    for name in ("table2.csv", "queries.csv"):
        rows = rows_of(tmp_path / "out" / name)
        assert {"'=1+1", markup, "'@x,\ny"} < {row["class"] for row in rows}
        assert not [cell for row in rows for cell in row.values() if cell.startswith(("=", "@"))]


@pytest.mark.parametrize("classes", [1, 62])
def test_classes_of_one_picture_make_a_page_with_a_bounded_confusion_map(tmp_path, classes):
    for number in range(classes):
        save_scene(tmp_path / "set" / str(number) / "only.jpg", number, (32, 32))
    report = evaluate(tmp_path / "set", methods=["lba"], report=tmp_path / "out")
    assert (report.scores[0].arr, report.scores[0].map) == (1, None)
    assert len(Page(report.page).values("title")) == min(classes, 60) ** 2
