"""Finding, downloading and refusing models."""

import hashlib
import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

from lookalike.errors import StoreError, UnavailableError
from lookalike.methods.protocol import Model
from lookalike.methods.registry import load_method

LOAD = """
import sys
from lookalike.errors import LookalikeError
from lookalike.methods.registry import load_method
from lookalike.methods.protocol import Model
try:
    print(load_method("dino", model=Model(sys.argv[1])).model.digest)
except LookalikeError as error:
    sys.exit(str(error))
"""


def load(name, digest=None):
    return load_method("dino", model=Model(str(name), digest))


@pytest.fixture
def hub(tiny_model, tmp_path):
    """A local stand-in for Hugging Face that has the model tiny/dino, and a way to load from it in a new process."""

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            requests.append(self.path)
            file = tiny_model / self.path.rpartition("/")[2]
            known = self.path.startswith("/tiny/dino/resolve/") and file.is_file()
            body = file.read_bytes() if known else b""
            start = int(self.headers.get("Range", "bytes=0-")[6:-1])
            self.send_response(404 if not known else 206 if start else 200)
            found = {"ETag": f'"{hashlib.sha256(body).hexdigest()}"', "X-Repo-Commit": "0" * 40}
            headers = found if known else {"X-Error-Code": "RepoNotFound"}
            for name, value in {**headers, "Content-Length": len(body) - start}.items():
                self.send_header(name, value)
            self.end_headers()
            return body[start:]

        def do_GET(self):
            body = self.do_HEAD()
            if self.path.endswith("safetensors"):
                sent.append(len(body := faults.pop()(body) if faults else body))
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    def run(name, program=LOAD, **settings):
        requests.clear()
        environment = {key: value for key, value in os.environ.items() if not key.startswith("HF_")}
        environment |= {"HF_HOME": str(tmp_path / "cache"), "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}"}
        environment |= {"no_proxy": "127.0.0.1", **settings}
        done = subprocess.run([sys.executable, "-c", program, name], env=environment, capture_output=True, text=True)
        return done, list(requests)

    requests, faults, sent = [], [], []
    run.faults, run.sent = faults, sent
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield run
        server.shutdown()


def test_the_first_use_says_what_it_downloads_and_the_next_asks_for_nothing(hub, tiny_model):
    first, _ = hub("tiny/dino")
    assert "Downloading model.safetensors of the model tiny/dino (" in first.stderr
    assert first.stdout.strip() == load(tiny_model).model.digest
    second, requests = hub("tiny/dino")
    assert (second.stdout, second.stderr, requests) == (first.stdout, "", [])


def test_a_download_that_is_cut_off_resumes(hub, tiny_model):
    hub.faults.append(lambda body: body[:50_000])
    assert "try again, which resumes" in hub("tiny/dino")[0].stderr
    assert hub("tiny/dino")[0].stdout.strip() == load(tiny_model).model.digest
    assert sum(hub.sent) == (tiny_model / "model.safetensors").stat().st_size


def test_wrong_bytes_are_not_kept(hub, tiny_model):
    hub.faults.append(lambda body: body[:-4] + b"junk")
    assert "came damaged" in hub("tiny/dino")[0].stderr
    assert hub("tiny/dino")[0].stdout.strip() == load(tiny_model).model.digest


def test_a_download_reports_its_bytes(hub, tiny_model):
    program = "import lookalike, sys; lookalike.Index(method='dino', model=sys.argv[1], progress=print)"
    size = (tiny_model / "model.safetensors").stat().st_size
    steps = hub("tiny/dino", program=program)[0].stdout.splitlines()
    assert steps[-2:] == [f"Progress(stage='downloading', done={done}, total={size})" for done in (0, size)]


@pytest.mark.parametrize(
    ("name", "settings", "advice"),
    [("tiny/other", {}, "no public model of that name"), ("tiny/dino", {"HF_HUB_OFFLINE": "1"}, "give a folder")],
)
def test_a_model_that_cannot_be_had_gets_one_line(hub, name, settings, advice):
    done, _ = hub(name, **settings)
    (line,) = done.stderr.splitlines()
    assert name in line
    assert advice in line


def test_a_folder_is_recorded_by_its_absolute_path(tiny_model, monkeypatch):
    monkeypatch.chdir(tiny_model.parent)
    assert load(tiny_model.name).model.name == str(tiny_model.resolve())


def test_other_weights_are_refused_and_the_same_ones_may_move(tiny_model, tmp_path, save_tiny_model):
    digest = load(tiny_model).model.digest
    assert load(tiny_model.rename(tmp_path / "moved"), digest).model.digest == digest
    save_tiny_model(tmp_path / "moved", seed=1)
    with pytest.raises(StoreError, match="not those that the index was made with"):
        load(tmp_path / "moved", digest)


def test_weights_that_change_before_the_first_picture_are_refused(tiny_model, save_tiny_model):
    method = load(tiny_model)
    save_tiny_model(tiny_model, seed=1)
    with pytest.raises(StoreError, match="not those"):
        method.describe([np.zeros((8, 8, 3), np.uint8)])


@pytest.mark.parametrize("name", ["", "dinov2-small", "./absent", "a/b/c", "a\0b"])
def test_a_name_that_is_no_model_is_refused(transformers, name):
    with pytest.raises(UnavailableError, match="neither a folder nor a name"):
        load(name)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"model_type": "vit"}, "its type is 'vit'"),
        ({"hidden_act": "relu"}, "its activation"),
        ({"num_attention_heads": 5}, "do not fit together"),
        ({"num_hidden_layers": 3}, "has no encoder.layer.2"),
        ({"num_hidden_layers": 0}, "does not hold 0 layers"),
        ({"hidden_size": 64}, "of shape"),
    ],
)
def test_another_architecture_is_refused(tiny_model, change, cause):
    config = tiny_model / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | change))
    with pytest.raises(UnavailableError, match=f"not a DINOv2 model.*{cause}"):
        load(tiny_model)


@pytest.mark.parametrize("name", ["config.json", "model.safetensors"])
def test_a_cut_off_or_absent_file_is_named(tiny_model, name):
    file = tiny_model / name
    file.write_bytes(file.read_bytes()[:-50])
    with pytest.raises(UnavailableError, match=f"{name} is damaged"):
        load(tiny_model)
    file.unlink()
    with pytest.raises(UnavailableError, match=f"has no {name}"):
        load(tiny_model)
