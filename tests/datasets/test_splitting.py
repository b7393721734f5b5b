import json
from collections import Counter

import pytest
from data_sets import CLASSES, FORMATS, Example, as_folders, as_yolo, encoded, picture
from edits import photo
from hypothesis import given
from hypothesis import strategies as st
from samples import tree

import lookalike
from lookalike import ArgumentError
from lookalike.datasets.formats.opening import open_data_set
from lookalike.datasets.splitting.stratification import stratify


def contents(source):
    with open_data_set(source) as found:
        return {found.disk.read(each.path): (each.split, each.labels, each.boxes) for each in found.records}


@pytest.mark.parametrize("write", FORMATS)
def test_a_split_keeps_the_format_and_each_pictures_labels(tmp_path, write):
    """Both old splits have the same names, unless one list names all pictures."""
    names = [f"{seed if write.__name__ == 'as_csv' else seed % 4}" for seed in range(8)]
    examples = [
        Example(("train", "val")[seed // 4], names[seed], CLASSES[seed % 2], picture(seed)) for seed in range(8)
    ]
    source = write(tmp_path / "in", examples)
    report = lookalike.split(source, tmp_path / "out", ratios=(50, 25, 25))
    assert {part: len(paths) for part, paths in report.parts.items()} == {"train": 4, "val": 2, "test": 2}
    written = contents(tmp_path / "out" / ("labels.csv" if source.suffix == ".csv" else ""))
    assert {data: each[1:] for data, each in written.items()} == {
        data: each[1:] for data, each in contents(source).items()
    }
    assert sorted(Counter(each[:2] for each in written.values()).values()) == [1, 1, 1, 1, 2, 2]


def test_copies_crops_and_the_shots_of_a_burst_stay_together(tmp_path, run_here):
    examples = []
    for seed in range(6):
        whole = photo(seed)
        views = [whole, whole.crop((60, 40, 300, 220)), whole.rotate(2, translate=(14, 9)).crop((25, 25, 400, 300))]
        examples += [Example("", f"{seed}-{at}", CLASSES[at % 2], encoded(each)) for at, each in enumerate(views)]
    status, output, _ = run_here(
        "split", as_folders(tmp_path / "in", examples), tmp_path / "out", "--ratios=1,1,1", "--json"
    )
    parts = [{path.rpartition("-")[0][-1] for path in paths} for paths in json.loads(output)["parts"].values()]
    assert (status, list(map(len, parts)), lookalike.audit(tmp_path / "out").leaks) == (0, [2, 2, 2], [])


@given(st.lists(st.integers(1, 60), min_size=1, max_size=30), st.integers(0, 9))
def test_classes_and_parts_keep_their_shares(sizes, seed):
    labels, shares = [str(label) for label, size in enumerate(sizes) for _ in range(size)], (0.7, 0.3, 0)
    parts = stratify([[frozenset([label])] for label in labels], shares, seed)
    counts = Counter(zip(labels, parts, strict=True))
    assert all(abs(counts[str(label), 1] - 0.3 * size) <= 1 for label, size in enumerate(sizes))
    assert (abs(parts.count(1) - 0.3 * len(labels)) <= 1.5, parts.count(2)) == (True, 0)


def test_a_seed_decides_the_split():
    first, again, other = (stratify([[frozenset()]] * 30, (8, 1, 1), seed) for seed in (0, 0, 1))
    assert first == again != other


@pytest.mark.parametrize("options", [{"ratios": (1,)}, {"ratios": (0, 0, 0)}, {"ratios": (9, -1, 2)}, {"seed": -1}])
def test_slips_are_refused(tmp_path, options):
    with pytest.raises(ArgumentError, match="must be"):
        lookalike.split(tmp_path, tmp_path / "out", **options)


def test_a_sample_covers_the_classes_and_a_shorter_one_starts_a_longer(index, classes, command, tmp_path, monkeypatch):
    index.add(classes)
    few, every = index.sample(3), index.sample(1000)
    assert ({each.path.parent.name for each in few}, every[:3], len(set(every))) == ({"red", "green", "blue"}, few, 42)
    assert {each.path.parent.name for each in index.sample(3, within=classes / "red")} == {"red"}
    status, output, _ = command("sample", 3, "--copy-to", tmp_path / "picked", "--sheet", tmp_path / "sheet.png")
    assert (status, output.splitlines(), len(tree(tmp_path / "picked"))) == (0, [each.key for each in few], 3)
    monkeypatch.setattr("lookalike.datasets.sample._POOL", 10)
    monkeypatch.setattr("lookalike.datasets.sample._PICKS_PER_POOL", 2)
    assert sorted(each.id for each in index.sample(1000)) == sorted(each.id for each in every)


def test_a_picture_does_not_get_the_labels_of_a_namesake(tmp_path):
    source = as_yolo(tmp_path / "in", [Example("train", "a", None, picture(1)), Example("val", "a", "dog", picture(2))])
    (bare := tmp_path / "in" / "images" / "train" / "a.jpg").rename(bare.with_suffix(".jpeg"))
    lookalike.split(source, tmp_path / "out", ratios=(1, 0))
    written = contents(tmp_path / "out")
    assert (written[picture(1)][1], written[picture(2)][1]) == (None, {"dog"})
