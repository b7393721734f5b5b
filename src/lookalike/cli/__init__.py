"""The command line: parse, call the library, present. Commands import the library only when they run."""

import io
import os
import sys
import warnings
from typing import Annotated, cast

import typer

import lookalike
from lookalike.cli import demo, duplicates, evaluate, explain, forget, index, info, locate, search, serve, train
from lookalike.cli.terminal import say, warn
from lookalike.errors import LookalikeError

_INTERRUPTED = 130
# Typer has its own copy of Click in some versions and not in others, and names this class in none.
_UsageError = cast(type[typer.BadParameter], typer.BadParameter.__mro__[1])

app = typer.Typer(
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
for command in (
    search.search,
    locate.locate,
    duplicates.duplicates,
    index.index,
    serve.serve,
    explain.explain,
    evaluate.evaluate,
    train.train,
    info.info,
    forget.forget,
    demo.demo,
):
    app.command()(command)


@app.callback(invoke_without_command=True)
def overview(
    context: typer.Context, version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False
) -> None:
    """Find pictures by their look.

    \b
    Example:
      lookalike search photo.jpg --in ~/Pictures --sheet out.png
    """
    if version:
        say(f"lookalike {lookalike.__version__}")
        raise typer.Exit
    if not context.invoked_subcommand:
        typer.echo(context.get_help())


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    warnings.filterwarnings("ignore", module="PIL")  # Pillow warns of flaws in files that it can read all the same.
    try:
        status = app(prog_name="lookalike", standalone_mode=False)
    except LookalikeError as error:
        warn(f"lookalike: {error}")
        status = 1
    except (KeyboardInterrupt, typer.Abort):
        status = _INTERRUPTED
    except _UsageError as error:
        warn(f"lookalike: {error.format_message()} (see --help)")
        status = 2
    if status == _INTERRUPTED:
        warn("lookalike: interrupted")
        os._exit(status)  # All is committed by now; do not wait for a worker that is deep in a huge picture.
    sys.exit(status)
