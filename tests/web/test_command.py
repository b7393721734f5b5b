import signal
import socket
import subprocess
import sys
import time

import httpx
import pytest
from samples import save_scenes

SERVE = [sys.executable, "-m", "lookalike", "serve", "--method", "lba"]


@pytest.mark.skipif(sys.platform == "win32", reason="sends signals, and uses a shell script as the browser")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_it_opens_the_browser_indexes_and_stops_cleanly(tmp_path, monkeypatch, stop):
    save_scenes(tmp_path / "in", 3)
    (tmp_path / "in" / "bad.jpg").write_text("no picture")
    browser, opened, temporary = tmp_path / "browser", tmp_path / "opened", tmp_path / "temporary"
    browser.write_text(f'#!/bin/sh\necho "$1" > "{opened}"\n')
    browser.chmod(0o700)
    temporary.mkdir()
    monkeypatch.setenv("BROWSER", str(browser))
    monkeypatch.setenv("TMPDIR", str(temporary))
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*SERVE, tmp_path / "in", "--port", "0"], **pipes) as server:
        try:
            url = server.stdout.readline().strip()
            while not (opened.exists() and (page := opened.read_text().strip())):
                time.sleep(0.1)
            with httpx.Client(base_url=url.partition("?")[0], timeout=60, trust_env=False) as client:
                assert client.get("api/v1/status").status_code == 401
                assert client.get("api/v1/health").json() == {"status": "ok"}
                assert client.get(page).status_code == 303
                assert httpx.get(page, trust_env=False).status_code == 401, "others can read a command line"
                while (status := client.get("api/v1/status").json())["indexing"]:
                    time.sleep(0.1)
            server.send_signal(stop)
            warnings = server.communicate(timeout=30)[1]
        finally:
            server.kill()
    assert url.startswith("http://127.0.0.1:")
    assert url.partition("token=")[2] not in page
    assert (status["pictures"], status["skipped"], server.returncode) == (3, 1, 130 * (stop == signal.SIGINT))
    assert "Traceback" not in warnings
    assert list(temporary.iterdir()) == []


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ([], "nothing is indexed yet"),
        (["missing"], "missing is not a folder"),
        ([".", "--port", "TAKEN"], "is in use"),
        ([".", "--host", "a" * 70], "not a host name"),
        ([".", "--port", "0", "--host", "0.0.0.0", "--no-token"], "for this machine alone"),
        ([".", "--host-name", "photos.test", "--no-token"], "for this machine alone"),
    ],
)
def test_a_mistake_gets_one_line_and_leaves_no_index(tmp_path, arguments, complaint):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        words = [word.replace("TAKEN", str(taken.getsockname()[1])) for word in arguments]
        command = [*SERVE, "--no-browser", "--index", "index", *words]
        done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, timeout=120, check=False)
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (1, "", 1)
    assert complaint in done.stderr
    assert not (tmp_path / "index").exists()
