"""Search by text, in an index."""

import json
import os
import shutil
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib import resources

import commands
import pytest
from PIL import Image
from samples import STORED, copy_stored_index, save_scene, save_scenes

from lookalike import ArgumentError, Index, PictureError, StoreError, UnavailableError

PHOTOS = resources.files("lookalike.cli.demo") / "photos"


@pytest.fixture
def index(tmp_path, tiny_siglip):
    with Index(tmp_path / "index", text_model=tiny_siglip) as opened:
        yield opened


def described(index):
    return {name: count for name, count in index.info().described.items() if name.startswith("text")}


def scores(matches):
    return {match.path.name: match.score for match in matches}


def test_the_real_model_finds_what_the_words_say(siglip, index, tmp_path):
    with Index(tmp_path / "real", text_model=siglip.model.name) as real:
        real.add(PHOTOS)
        for words, name in [("a cup of coffee", "coffee"), ("Rocket launch!", "rocket"), ("a cat", "cat")]:
            best, second = real.search_text(words, top=2)
            assert (best.path.stem, best.score > second.score + 0.1) == (name, True)
        assert real.search_text("a photo", like=PHOTOS / "coins.jpg")[0].path.stem == "coins"
        first = real.search_text("a texture")[0]
        assert real.search_text("a texture", unlike=first.path)[0].path != first.path


@pytest.mark.slow
def test_stored_rows_still_fit_the_real_model(siglip, tmp_path):
    pictures = shutil.copytree(STORED / "format-2" / "pictures", tmp_path / "pictures")
    with (
        Index(copy_stored_index(STORED / "format-2" / "dcd.text.index", tmp_path / "old")) as old,
        Index(tmp_path / "new", text_model=siglip.model.name) as new,
    ):
        new.add(pictures, text=True)
        assert described(old) == {"text": 4}
        for like in ((), Image.open(pictures / "001.png").rotate(5)):
            stored, fresh = (scores(each.search_text("green shards", like=like, budget=0)) for each in (old, new))
            assert stored == pytest.approx(fresh, abs=0.04)


def test_each_search_describes_its_budget_and_keeps_it(filled):
    assert (filled.search_text("dog", budget=0), described(filled)) == ([], {})
    steps = []
    first = filled.search_text("dog", budget=5, progress=steps.append)
    assert (len(first), first.seen, first.pictures, first.kept, described(filled)) == (5, 5, 12, True, {"text": 5})
    assert (steps[0].done, steps[-1].done, steps[-1].total) == (0, 5, 5)
    assert filled.search_text("dog", budget=0) == first
    assert filled.search_text("cat", budget=4).seen == 9
    whole = filled.search_text("dog", top=99)
    assert (len(whole), whole.seen) == (12, 12)
    assert scores(first).items() <= scores(whole).items()
    assert [match.score for match in whole] == sorted((match.score for match in whole), reverse=True)
    assert 0 < whole[-1].score < whole[0].score < 1
    assert filled.info().sound


def test_a_budget_is_spent_within_the_folders(filled, tmp_path):
    inside = save_scenes(tmp_path / "more", 3, start=50)
    shutil.copyfile(inside[0], copy := tmp_path / "more" / "copy.jpg")
    filled.add(tmp_path / "more")
    found = filled.search_text("dog", within=tmp_path / "more")
    assert ({match.path for match in found}, found.pictures, described(filled)) == ({*inside, copy}, 3, {"text": 3})
    filled.forget(tmp_path / "more")
    assert filled.search_text("dog", budget=0) == []


def test_index_text_is_remembered_until_it_is_turned_off(filled, folder):
    guided = filled.search_text("dog", budget=3)
    filled.add(text=True)
    assert scores(guided).items() <= scores(filled.search_text("dog", top=12, budget=0)).items()
    save_scene(folder / "new.jpg", 50)
    with Index(filled.path) as reopened:
        reopened.add()
        assert (described(filled), filled.info().text) == ({"text": 13}, True)
        revision = filled.revision
        reopened.add()
        assert filled.revision == revision
        save_scene(folder / "newer.jpg", 51)
        reopened.add(text=False)
    assert (described(filled), filled.info().text, filled.info().sound) == ({"text": 13}, False, True)


def test_other_workers_give_the_same_rows(filled, folder, tmp_path, tiny_siglip):
    with ThreadPoolExecutor(2) as pool, Index(tmp_path / "other", text_model=tiny_siglip) as other:
        other.add(folder, text=True, executor=pool)
        assert other.search_text("dog", budget=0) == filled.search_text("dog")


@pytest.mark.parametrize("call", ["search", "add"])
def test_an_interrupt_keeps_what_was_described(filled, call):
    def interrupt(progress):
        if "text search" in progress.stage and progress.done:
            done.append(progress.done)
            raise KeyboardInterrupt

    done = []
    with pytest.raises(KeyboardInterrupt):
        filled.search_text("dog", progress=interrupt) if call == "search" else filled.add(text=True, progress=interrupt)
    assert (described(filled), filled.info().sound) == ({"text": done[0]}, True)


def test_a_read_only_or_busy_index_answers_and_keeps_nothing(filled, tiny_siglip):
    revision = filled.revision
    with Index(filled.path, readonly=True, text_model=tiny_siglip) as reader:
        found = reader.search_text("dog", budget=7)
    with filled._store.writing():
        assert filled.search_text("dog", budget=7) == found
    assert (found.seen, found.kept, filled.revision) == (7, False, revision)


def test_an_offline_picture_is_seen_as_a_thumbnail_and_again_when_it_is_back(filled, folder, tmp_path, tiny_siglip):
    with Index(filled.path, readonly=True, text_model=tiny_siglip) as reader:
        exact = scores(reader.search_text("dog", top=12))
    folder.rename(tmp_path / "away")
    rough = filled.search_text("dog", top=12, like=())
    assert all(match.offline for match in rough)
    assert exact != scores(rough) == pytest.approx(exact, abs=0.05)
    assert described(filled) == {"text": 12, "text-thumbnails": 12}
    assert len(filled.search_text("dog", like=folder / "003.jpg")) == 10
    (tmp_path / "away").rename(folder)
    filled.search_text("dog", budget=2)
    assert described(filled) == {"text": 12, "text-thumbnails": 10}
    assert scores(filled.search_text("dog", top=12)) == exact


def test_index_text_takes_the_thumbnail_of_a_file_that_is_away(filled, folder, tmp_path):
    folder.rename(tmp_path / "away")
    filled.add(text=True)
    assert described(filled) == {"text": 12, "text-thumbnails": 12}
    (tmp_path / "away").rename(folder)
    filled.add()
    assert described(filled) == {"text": 12, "text-thumbnails": 0}


def test_an_edited_file_does_not_lend_its_looks_to_its_old_entry(tmp_path, tiny_siglip, library):
    paths = save_scenes(library, 3, suffix=".bmp")
    with Index(tmp_path / "index", keypoints=False, text_model=tiny_siglip) as index:
        index.add(library)
        save_scene(paths[0], 9)
        assert {match.path for match in index.search_text("dog")} == set(paths[1:])
        paths[0].unlink()
        with pytest.raises(PictureError, match="offline"):
            index.search_text("dog", like=paths[0])


def test_rows_are_tied_to_their_model(filled, tmp_path, save_tiny_siglip, tiny_siglip):
    before = filled.search_text("dog")
    with Index(filled.path, text_model=shutil.copytree(tiny_siglip, tmp_path / "moved")) as moved:
        assert moved.search_text("dog") == before
    save_tiny_siglip(tmp_path / "other", seed=1)
    with Index(filled.path, text_model=tmp_path / "other") as other:
        with pytest.raises(StoreError, match=r"not those.*--text-model"):
            other.search_text("dog")
        other.add(text=True)
        assert other.search_text("dog") != before
        assert (described(other), other.info().text_model) == ({"text": 12}, str((tmp_path / "other").resolve()))
    with pytest.raises(StoreError, match="not those"):
        filled.search_text("dog")


@pytest.mark.parametrize(
    "arguments",
    [{"text": ""}, {"text": " \n"}, {"text": "?!"}, {"text": None}, {"budget": -1}, {"budget": 0.5}, {"top": 0}],
)
def test_bad_arguments_are_refused(filled, arguments):
    with pytest.raises(ArgumentError):
        filled.search_text(**{"text": "dog", **arguments})
    assert described(filled) == {}


def test_any_text_is_taken_and_a_long_one_is_cut(filled, caplog):
    for text in ("犬 🐕", "a\0b", "caf\udce9"):
        assert len(filled.search_text(text)) == 10
    assert caplog.messages == []
    assert filled.search_text("abc " * 10**6) == filled.search_text("abc " * 7)
    assert ["is cut after" in message for message in caplog.messages] == [True, True]


@pytest.mark.parametrize("name", ["model.safetensors", "tokenizer.json", "tokenizer_config.json"])
def test_a_half_downloaded_model_is_named(filled, tmp_path, tiny_siglip, name):
    file = shutil.copytree(tiny_siglip, tmp_path / "half") / name
    os.truncate(file, file.stat().st_size // 2)
    with Index(filled.path, text_model=file.parent) as index, pytest.raises(UnavailableError, match=f"{name} is dam"):
        index.search_text("dog")


def test_no_network_on_first_use_gets_one_line(filled, tmp_path):
    with socket.socket() as silent:  # Ours, and it refuses every connection.
        silent.bind(("127.0.0.1", 0))
        settings = {"HF_HOME": str(tmp_path), "HF_ENDPOINT": f"http://127.0.0.1:{silent.getsockname()[1]}"}
        settings |= {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
        line = commands.refusal("search", "--text", "dog", "--index", filled.path, env=settings | {"no_proxy": "*"})
    assert "cannot download" in line
    assert "--text-model" in line


def test_the_command_says_how_much_was_seen_and_draws(command, folder, tiny_siglip, tmp_path):
    status, out, err = command("search", "--text", "dog", "--in", folder, "--budget", 3, "--text-model", tiny_siglip)
    assert (status, len(out.splitlines())) == (0, 3)
    assert "seen 3 of 12 pictures (25%)" in err
    assert "index --text" in err
    assert command("index", "--text")[0] == 0
    pictures = folder / "001.jpg", "--unlike", folder / "002.jpg"
    status, out, err = command("search", "--text", "犬 " * 5, *pictures, "--json", "--sheet", tmp_path / "sheet.png")
    assert (status, len(json.loads(out)), "seen" in err) == (0, 10, False)
    assert Image.open(tmp_path / "sheet.png").width > 1000


@pytest.mark.parametrize(
    "arguments", [[], ["--text", " "], ["a.jpg", "--budget", 1], ["--text", "a", "--weights", "1:0"]], ids=str
)
def test_the_command_refuses_a_slip_before_indexing(command, folder, tmp_path, arguments):
    status, out, err = command("search", "--in", folder, *arguments)
    assert (bool(status), out, len(err.splitlines()), (tmp_path / "index").exists()) == (True, "", 1, False)


def test_a_query_among_described_pictures_needs_no_pytorch_and_a_missing_extra_is_named(filled):
    def run(prelude):
        program = f"import sys; {prelude}; from lookalike.cli import main; main()"
        arguments = "search", "--text", "dog", "--index", filled.path
        return subprocess.run([sys.executable, "-c", program, *arguments], capture_output=True, text=True)

    filled.add(text=True)
    done = run("import atexit; atexit.register(lambda: print('torch' in sys.modules))")
    assert done.stdout.splitlines()[10:] == ["False"]
    (line,) = run("sys.modules['tokenizers'] = None").stderr.splitlines()
    assert "[neural]" in line


@pytest.mark.slow
def test_words_sort_pictures_without_examples(siglip, tmp_path):
    with Index(tmp_path / "real", text_model=siglip.model.name) as real:
        real.add(*(PHOTOS / f"{name}.jpg" for name in ("cat", "coffee", "rocket")))
        labels = real.classify(["space launch", "pet", "hot drink"])
    assert [(each.label, each.confidence > 0.8) for each in labels] == [
        *[("pet", True), ("hot drink", True), ("space launch", True)]
    ]
