"""Write docs/reference/commands.md from the commands themselves. A test checks that it is current."""

from collections.abc import Iterator
from pathlib import Path

import typer.main

from lookalike.cli import JOBS, app

PAGE = Path(__file__).parents[1] / "docs" / "reference" / "commands.md"
HEAD = """# Commands

<!-- Written by scripts/write_command_reference.py. -->

Results go to standard output. Progress and warnings go to standard error.
Every command takes `--help`, and `--verbose` to log its steps.
For tab completion, run `lookalike --install-completion` once, or print the script with `--show-completion`.

| Exit status | Means |
| --- | --- |
| 0 | It is done. Pictures that could not be read are named, and do not count as a failure. |
| 1 | It failed, or a file could not be moved or copied. One line says why. |
| 2 | An option is wrong. |
| 3 | `--fail-on` or `--unless-copy` found something. |
| 130 | It was stopped by Ctrl-C. |
"""
SHARED_FROM = 6
"""An option that so many commands have is described once."""


def describe(parameter) -> tuple[str, str]:
    names = parameter.opts + parameter.secondary_opts if parameter.param_type_name == "option" else [""]
    value = parameter.metavar or ""
    default = "" if parameter.default in (None, False, True, 0) else f" Default: {parameter.default}."
    name = ", ".join(f"`{f'{each} {value}'.strip()}`" for each in names)
    return name.replace("|", ", "), f"{parameter.help or ''}{default}".replace("|", ", ")


def table(rows) -> Iterator[str]:
    if rows:
        yield "\n".join(["| Argument | Meaning |", "| --- | --- |", *(f"| {name} | {text} |" for name, text in rows)])


def paragraphs() -> Iterator[str]:
    commands = typer.main.get_command(app).commands
    rows = {name: [describe(each) for each in one.params if each.name != "verbose"] for name, one in commands.items()}
    every = [row for own in rows.values() for row in own]
    shared = [row for row in dict.fromkeys(every) if every.count(row) >= SHARED_FROM]
    yield from (HEAD.strip(), "## Shared options", *table(shared))
    for job, names in JOBS.items():
        yield f"## {job}"
        for name in names:
            text, _, examples = commands[name].help.partition("\b\nExample:\n")
            lines = "\n".join(map(str.strip, examples.splitlines()))
            yield from (f"### lookalike {name}", text.strip(), f"```sh\n{lines}\n```")
            yield from table([row for row in rows[name] if row not in shared])
            if also := [f"{row[0].split()[0].rstrip('`')}`" for row in rows[name] if row in shared]:
                yield f"It also takes {', '.join(also)}."


def reference() -> str:
    return "\n\n".join(paragraphs()) + "\n"


if __name__ == "__main__":
    PAGE.write_text(reference(), "utf-8", newline="\n")
