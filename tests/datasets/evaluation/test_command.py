import json
import subprocess
import sys

import numpy as np
import pytest

pytestmark = pytest.mark.slow


def run(*arguments):
    command = [sys.executable, "-m", "lookalike", "evaluate", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=False)


def test_json_has_one_entry_for_each_method_and_weighting(folder, tmp_path):
    (folder / "ants" / "bad.jpg").write_bytes(b"not a picture")
    weights = ["--weights", "1:0", "--weights", "1:1"]
    done = run(folder, "--method", "lba", "--method", "paper", *weights, "--json", "--report", tmp_path / "out")
    entries = json.loads(done.stdout)
    assert [(each["method"], each["weights"]) for each in entries] == [
        ("lba", None),
        ("paper", [1, 0]),
        ("paper", [0.5, 0.5]),
    ]
    assert {"arr", "anmrr", "map", "p10"} < entries[0].keys()
    assert entries[0]["classes"]["dogs"] == {"pictures": 1, "arr": 1, "anmrr": 0, "map": None, "p10": None}
    assert "bad.jpg" in done.stderr
    assert (done.returncode, (tmp_path / "out" / "report.html").is_file()) == (0, True)


def test_the_table_says_which_vocabulary_was_used(line):
    folder, write = line
    done = run(folder, "--method", "paper", "--descriptors", write(np.eye(2).repeat(2, axis=0)), "--per-class")
    lines = [" ".join(line.split()) for line in done.stdout.splitlines()]
    assert lines[-3].startswith("paper 0.7:0.3 0.750")
    assert "built-in" in lines[-3]
    assert lines[-2:] == ["mine.npz (cosine) 1.000 0.000 1.000 0.100 no -", "pictures: 4; classes: 2"]
    assert "b 1.000 0.000 1.000 0.100 2" in lines


def test_a_mistake_gets_one_line(folder):
    done = run(folder / "ants")
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (1, "", 1)
    assert "has no classes" in done.stderr
