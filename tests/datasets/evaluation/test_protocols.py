"""`evaluate` with a truth file, a sample, sorting and re-ranking."""

import json

import commands
import numpy as np
import pytest
from samples import save_scene

import lookalike
from lookalike import ArgumentError, Index

ROWS = {"q": [1, 0], "a": [1, 0.1], "junk": [1, 0.2], "b é": [1, 0.3], "c": [1, 0.4], "d": [1, 0.5]}
CLEAN = "query,relevant,ignore\nin/q.jpg,in/b é.jpg,in/junk.jpg\nin/q.jpg,in/d.jpg,\n"
MAP = (1 / 2 + 2 / 4) / 2


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("truth").resolve()
    paths = [save_scene(root / "in" / f"{name}.jpg", seed) for seed, name in enumerate(ROWS)]
    paths += [save_scene(root / "queries" / f"{seed}.jpg", seed) for seed in (10, 11)]
    np.savez(root / "rows.npz", paths=list(map(str, paths)), descriptors=[*ROWS.values(), [1, 0.6], [1, 0.61]])
    return root


def evaluate(root, text, folder="in", **options):
    (root / "truth.txt").write_bytes(text if isinstance(text, bytes) else text.encode())
    return lookalike.evaluate(
        root / folder, methods="lba", descriptors=root / "rows.npz", truth=root / "truth.txt", **options
    )


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace(",", ";").replace("\n", "\r\n;;\r\n").replace("/", "\\"),
        CLEAN.replace(",", "\t").replace("query", "Query path").replace("relevant", "RELEVANT"),
        CLEAN.partition("\n")[2].replace("in/", "").replace("é", "e\u0301"),
        "sep=;\nMy truth\n\nignore;relevant;query\njunk.jpg;b é.jpg;q.jpg\n;./d.jpg ;q.jpg",
        json.dumps(
            {"queries": [{"path": "q.jpg", "relevant": ["b é.jpg", "in\\d.jpg"], "ignore": ["q.jpg", "junk.jpg"]}]}
        ),
    ],
)
def test_a_truth_file_as_people_save_it(root, text):
    found = evaluate(root, text)
    assert (found.queries, found.pictures, found.scores[1].map, found.scores[1].classes) == (1, 6, MAP, {})


def test_queries_from_outside_the_folder_are_no_results(root, tmp_path):
    found = evaluate(root, "queries/10.jpg,d.jpg\nqueries/11.jpg,c.jpg", report=tmp_path)
    assert found.scores[1].map == (1 + 1 / 2) / 2
    assert "✓ d.jpg" in found.page.read_text("utf-8")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLEAN + "\nq.jpg,absent.jpg", r"line 5: 'absent\.jpg' is no picture"),
        ("q.jpg,queries/10.jpg", "line 1.*is no picture"),
        ('{"queries": [\n{"path": "q.jpg",\n"relevant": ["absent.jpg"]}]}', "line 3: 'absent"),
        ('{"queries": [{"path": "q.jpg", "relevant": "a.jpg"}]}', "must have the shape"),
        ('{"queries": ', "not JSON"),
        ("q.jpg\n", "line 1: a row needs"),
        ("", "no query"),
        (CLEAN.encode("utf-16"), "not in UTF-8"),
    ],
)
def test_a_bad_truth_file_is_named_with_its_line(root, text, cause):
    with pytest.raises(ArgumentError, match=cause):
        evaluate(root, text)


def test_a_sample_is_seeded_and_scored_as_in_a_full_run(classes, tmp_path):
    def queries(name, **options):
        lookalike.evaluate(classes, methods="sift", report=tmp_path / name, **options)
        return (tmp_path / name / "queries.csv").read_text().splitlines()[1:]

    some = queries("some", queries=2)
    assert (len(some), queries("again", queries=2)) == (2, some)
    assert some != queries("other", queries=2, seed=1)
    assert set(some) < set(queries("all", queries=999))


def test_the_same_rows_score_the_same_in_both_ways(tmp_path, tinted):
    for seed in range(60):
        save_scene(tmp_path / "in" / str(seed % 4) / f"{seed}.jpg", seed, (96, 64))
    with Index(tmp_path / "index", keypoints=False) as index:
        index.add(tmp_path / "in")
        for name in ("a", "b"):
            (tmp_path / name).mkdir()
            index.export(tmp_path / name / "rows.npz")
    files = [tmp_path / name / "rows.npz" for name in "ab"]
    options = {"methods": ["dense", "lba"], "descriptors": files, "metric": ["cosine", "euclidean"]}
    usual = lookalike.evaluate(tmp_path / "in", **options).scores
    both = lookalike.evaluate(tmp_path / "in", rerank="both", classify=3, report=tmp_path / "report", **options).scores
    assert [each.reranked for each in usual] == [False] * 4
    assert [each.map for each in usual] == [both[place].map for place in (0, 2, 4, 6)]
    assert len({each.title for each in both}) == 8
    assert all(plain.map != reranked.map for plain, reranked in zip(both[::2], both[1::2], strict=True))
    assert [each.map for each in both[4:6]] == pytest.approx([each.map for each in both[:2]], abs=1e-3)


def test_the_command_sorts_with_every_method(classes):
    scores = commands.run_json(
        "evaluate", classes, "--method", "paper", "--method", "dense", "--classify", 3, "--queries", 5
    )
    assert [each["accuracy"] > 0.95 for each in scores] == [True, True]
    with pytest.raises(ArgumentError, match="no picture is left"):
        lookalike.evaluate(classes, classify=14)
