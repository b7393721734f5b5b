"""Running the command line."""

import io
import json
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from unittest.mock import patch

from lookalike import cli


def command(*arguments):
    return [sys.executable, "-m", "lookalike", *map(str, arguments)]


def run_process(*arguments, **options):
    return subprocess.run(command(*arguments), capture_output=True, encoding="utf-8", timeout=240, **options)


def run(*arguments, **options):
    """In this process, which is far quicker, unless the options need one of its own."""
    if options:
        return run_process(*arguments, **options)
    output, warnings = (io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True) for _ in range(2))
    with patch("sys.argv", command(*arguments)[2:]), redirect_stdout(output), redirect_stderr(warnings):
        try:
            cli.main()
        except SystemExit as stop:
            status = stop.code or 0
    texts = (each.buffer.getvalue().decode().replace("\r\n", "\n") for each in (output, warnings))
    return subprocess.CompletedProcess(arguments, status, *texts)


def run_json(*arguments, **options):
    done = run(*arguments, "--json", **options)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def refusal(*arguments, **options):
    """The one line with which a command fails."""
    done = run(*arguments, **options)
    assert (done.returncode != 0, done.stdout, len(done.stderr.splitlines())) == (True, "", 1), done.stderr
    return done.stderr
