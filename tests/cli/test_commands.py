import os
import signal
import subprocess
import sys

import pytest
from commands import command, refusal, run, run_json
from PIL import Image
from samples import save_scene, save_scenes

import lookalike
from lookalike import cli


@pytest.fixture(autouse=True)
def _photos(tmp_path, monkeypatch):
    save_scenes(tmp_path / "photos", 6)
    monkeypatch.chdir(tmp_path)


def test_search_in_a_folder_shows_only_it_and_draws_a_sheet(tmp_path):
    save_scenes(tmp_path / "others", 2, 10)
    assert run("index", "others").stdout.startswith("2 added in ")
    matches = run_json("search", "photos/002.jpg", "--in", "photos", "--sheet", "out.png")
    first = {"path": str(tmp_path / "photos" / "002.jpg"), "score": pytest.approx(1), "offline": False}
    assert dict(list(matches[0].items())[:3]) == first
    assert len(matches) == 6
    assert Image.open("out.png").width > 500
    assert len(run("search", "photos/002.jpg", "--sheet", "out.png").stdout.splitlines()) == 8


def test_index_info_and_forget(tmp_path, monkeypatch):
    monkeypatch.setenv("LOOKALIKE_INDEX", "mine")
    (tmp_path / "photos" / "bad.jpg").touch()
    skipped = [{"path": str(tmp_path / "photos" / "bad.jpg"), "reason": "the file is empty"}]
    report = run_json("index", "photos", "--method", "paper", "--exclude", "000*", "--no-keypoints")
    counts = {"added": 5, "updated": 0, "moved": 0, "unchanged": 0, "removed": 0, "offline": 0, "in_cloud": 0}
    assert report == {**counts, "skipped": skipped, "offline_folders": [], "passed_over": {}, "partial": []}
    assert run_json("forget", "photos/001.jpg") == {"removed": 1}
    info = run_json("info")
    assert (info["path"], info["method"], info["files"], info["sound"]) == (str(tmp_path / "mine"), "paper", 4, True)


@pytest.mark.skipif(sys.platform != "linux", reason="needs names of any bytes")
def test_any_name_stays_text(tmp_path):
    path = save_scene(tmp_path / "photos" / os.fsdecode(b"[red]\x1b[2J\n\xff.jpg"), 9)
    assert run_json("search", path, "--in", "photos", "--sheet", "out.png")[0]["path"] == str(path)
    assert run("search", path, "--top", 1).stdout.endswith("[red]\\x1b[2J\\n\\xff.jpg\n")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("search absent.jpg --in photos", "no such file"),
        ("search photos/001.jpg", "no index"),
        ("search photos/001.jpg --in absent", "not a folder"),
        ("search photos/001.jpg --in photos --weights=-1:2", "not negative"),
        ("search photos/001.jpg --in photos --region 900,0,5,5", "outside the picture"),
        ("search photos/001.jpg --in photos --sheet photos/002.jpg", "did not draw"),
        ("search photos/001.jpg --top 0", "--top"),
        ("index photos --method nothing", "choose one of"),
        ("index photos --vocabulary photos/001.jpg", "not a Lookalike vocabulary"),
        ("index photos --index photos/001.jpg", "is a file"),
        ("index", "nothing is indexed"),
        ("train photos --out words.npz", "too few"),
        ("nothing", "No such command"),
    ],
)
def test_a_mistake_gets_one_line(arguments, cause):
    assert cause in refusal(*arguments.split())


def test_help_and_version_import_nothing_heavy():
    done = subprocess.run([sys.executable, "-X", "importtime", *command("--help")[1:]], capture_output=True, text=True)
    assert "Example:" in done.stdout
    assert not {line.split()[-1] for line in done.stderr.splitlines()} & {"numba", "cv2", "numpy", "torch"}
    assert run("--version").stdout == f"lookalike {lookalike.__version__}\n"


def test_the_demo_has_its_own_pictures_and_its_own_index():
    done = run("demo")
    assert "seeded crops and edits" in done.stderr
    assert len(done.stdout.splitlines()) == 10
    assert Image.open("demo.png").width > 500
    assert len(run_json("demo", "photos")) == 6
    assert "no index" in refusal("info")


PATH_ARGUMENTS = [
    *("search {} --in photos", "search photos/001.jpg --in {}", "search photos/001.jpg --within {}"),
    *("search photos/001.jpg --unlike {}", "search photos/001.jpg --sheet {}/a.png", "locate {}", "index {}"),
    *("duplicates --against {}", "index photos --vocabulary {}", "index photos --model {}", "serve {} --port 0"),
    *("explain {} photos/001.jpg", "explain photos/001.jpg photos/001.jpg --out {}.png/a.png", "info --index {}"),
    *("train {} --out a.npz", "train photos --out {}/a.npz", "evaluate {}", "evaluate . --descriptors {}"),
    *("evaluate . --vocabulary {}", "demo {}", "demo --sheet {}/a.png"),
]


@pytest.mark.parametrize("path", ["x" * 5000, "~no-such-user/x"], ids=["long", "tilde"])
def test_no_path_gives_a_traceback(monkeypatch, capsys, path):
    monkeypatch.setattr(signal, "signal", lambda *arguments: None)
    with lookalike.Index() as index:
        index.add("photos")
        assert index.forget(path) == 0
    for words in PATH_ARGUMENTS:
        monkeypatch.setattr(sys, "argv", ["lookalike", *words.format(path).split()])
        with pytest.raises(SystemExit) as stop:
            cli.main()
        assert (stop.value.code, capsys.readouterr().err.splitlines()[-1][:11]) == (1, "lookalike: "), words


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
@pytest.mark.parametrize("words", ["search photos/001.jpg --in photos --csv", "--version", "--help"])
@pytest.mark.parametrize("redirection", [">/dev/full", ">&-"])
def test_a_full_or_closed_output_gets_one_line(words, redirection):
    done = subprocess.run(["sh", "-c", f'"$@" {redirection}', "sh", *command(*words.split())], capture_output=True)
    assert (done.returncode, done.stderr.splitlines()[-1][:11], b"Traceback" in done.stderr) == (
        1,
        b"lookalike: ",
        False,
    )


def test_redirected_output_has_any_name_and_a_glob_is_not_expanded(tmp_path):
    save_scene(tmp_path / "photos" / "写真.jpg", 9), save_scene(tmp_path / "photos" / "b.gif", 9)
    save_scene(tmp_path / "a.gif", 9)
    assert run_json("index", "photos", "--exclude", "*.gif")["added"] == 7
    assert run("search", "photos/写真.jpg", "--top", 1).stdout.endswith("写真.jpg\n")


@pytest.mark.parametrize("words", ["--verbose index photos", "index photos --verbose"])
def test_verbose_logs_the_steps(words):
    assert "6 files to read" in run(*words.split()).stderr


def test_the_help_lists_every_command_under_its_job_with_its_whole_summary():
    text = " ".join(run("--help").stdout.split())
    for job, commands in cli.JOBS.items():
        summaries = (f"{name} {each.__doc__.splitlines()[0]}" for name, each in commands.items())
        assert " ".join([f"{job}:", *summaries]) in text


@pytest.mark.parametrize(
    ("typed", "offered"), [("dup", ["duplicates"]), ("tidy --tr", ["--trash"]), ("search --method di", ["dino"])]
)
def test_a_shell_completes_commands_options_and_methods(monkeypatch, typed, offered):
    monkeypatch.setenv("_LOOKALIKE_COMPLETE", "complete_bash")
    monkeypatch.setenv("COMP_WORDS", f"lookalike {typed}")
    monkeypatch.setenv("COMP_CWORD", str(len(typed.split())))
    assert run().stdout.split() == offered
