"""Running the commands and snippets of the README and the guides, on the demo's pictures."""

import json
import os
import re
import shlex
import shutil
import socket
import subprocess
from contextlib import ExitStack
from pathlib import Path

import commands
import numpy as np
from data_sets import Example, as_coco, as_csv, as_shards, as_yolo, put
from films import write_video
from PIL import Image
from samples import missing

from lookalike.cli.demo.library import write_library

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs" / "guides").glob("*.md"))]
NEEDS_MODEL = re.compile(r"--text|--label|--method hybrid")
SUBJECTS = "cat", "coffee", "rocket"


def blocks(page):
    """Each with its language."""
    return re.findall(r"(?ms)^```(\w+)\n(.*?)^```", page.read_text("utf-8"))


def furnish(home, monkeypatch):
    """All that the pages take for granted."""
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(home))
    monkeypatch.chdir(home)
    write_library(demo := home / "demo")
    for subject in SUBJECTS:
        for folder in ("Pictures", "labelled", "Examples"):
            shutil.copytree(demo / subject, home / folder / subject)
    for folder, subject in ("old-drive", "cat"), ("old-drive", "coins"), ("card", "astronaut"):
        shutil.copytree(demo / subject, home / folder / subject)
    for name, source in {"photo": "coffee/original", "another": "coffee/faded", "wrong": "cat/crop"}.items():
        shutil.copy(demo / f"{source}.jpg", f"{name}.jpg")
    shutil.copy(demo / "rocket" / "crop.jpg", "crop.jpg")
    shutil.copy("photo.jpg", home / "Pictures" / "copy.jpg")
    Image.open(demo / "galaxies" / "original.jpg").save("screenshot.png")
    write_video(home / "Pictures" / "clip.mp4", [np.array(Image.open("screenshot.png").resize((320, 240)))] * 10)
    examples = [
        Example(split, f"{subject}-{edit}", ("cat", "dog")[number % 2], (demo / subject / f"{edit}.jpg").read_bytes())
        for number, subject in enumerate(SUBJECTS)
        for split, edit in (("train", "original"), ("train", "faded"), ("test", "crop"))[: 3 - number]
    ] + [Example("train", "coins", "cat", (demo / "coins" / "original.jpg").read_bytes())]
    for each in examples:
        put(home / "data" / each.split / each.label / f"{each.name}.jpg", each.data)
    for name, write in {"yolo": as_yolo, "coco": as_coco, "table": as_csv, "shards": as_shards}.items():
        write(home / name, examples)
    rows = ["sku,photo,kind,price", "sku-1,photo.jpg,shoe,40", "sku-2,another.jpg,boot,30", "sku-3,wrong.jpg,hat,9"]
    put(home / "products.csv", "\n".join(rows))
    put(home / "products.jsonl", json.dumps({"key": "sku-4", "path": "wrong.jpg"}))


def follow(page, monkeypatch, *, with_models):
    """Either the blocks that need a model, or all the others. Gives how many there were."""
    chosen = [each for each in blocks(page) if bool(NEEDS_MODEL.search(each[1])) == with_models]
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = str(probe.getsockname()[1])
    for language, text in chosen:
        with ExitStack() as servers:
            if language == "python":
                exec(text, {})
            elif language == "json":
                Path("truth.json").write_text(text)
            for line in text.replace("8765", port).splitlines() if language == "sh" else ():
                _run_line(line, servers, monkeypatch)
    return len(chosen)


def _run_line(line, servers, monkeypatch):
    line, _, output = line.removesuffix(" &").partition(" > ")
    program, *words = shlex.split(os.path.expandvars(line))
    match program, *words:
        case "export", setting:
            monkeypatch.setenv(*setting.split("="))
        case "lookalike", "serve", *_:
            words += [] if "--port" in words else ["--port", "0", "--no-browser"]
            server = servers.enter_context(subprocess.Popen(commands.command(*words), stdout=subprocess.PIPE))
            servers.callback(server.terminate)
            assert server.stdout.readline().startswith(b"http://127.0.0.1:"), line
        case "lookalike", *_:
            done = commands.run(*words)
            assert done.returncode == 0, f"{line}\n{done.stderr}"
            assert done.stdout or not output, line
        case "curl", *_:
            subprocess.run([shutil.which(program) or missing("needs curl"), "--noproxy", "*", *words], check=True)
        case "make", target:
            assert f"\n{target}:" in (ROOT / "Makefile").read_text("utf-8")
        case _:  # Installing takes a network, so `make release` runs this one.
            assert line in (ROOT / "scripts" / "check_release.py").read_text("utf-8")
