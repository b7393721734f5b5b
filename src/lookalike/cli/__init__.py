"""The command line: parse, call the library, present. Commands import the library only when they run."""

import gc
import os
import sys
from collections.abc import Callable
from functools import wraps
from inspect import Parameter, signature
from typing import Annotated, Any, cast

import typer
from typer.core import TyperCommand, TyperGroup

import lookalike
from lookalike import LookalikeError, compile_on_all_cores
from lookalike.cli import (
    audit,
    backup,
    classify,
    duplicates,
    evaluate,
    every_picture,
    explain,
    flaws,
    forget,
    index,
    info,
    items,
    keep_apart,
    locate,
    mark,
    merge,
    new,
    overlap,
    sample,
    search,
    serve,
    split,
    tidy,
    train,
)
from lookalike.cli.compile import compile_kernels
from lookalike.cli.demo.command import demo
from lookalike.cli.options import FILTER_OPTIONS
from lookalike.cli.terminal import OutputError, output_errors, prepare_streams, say, show_steps, warn
from lookalike.frontend.typed import parse_filter

_INTERRUPTED = 130
_OBJECTS_PER_COLLECTION = 50_000
"""At Python's usual 700, a job that lists a large library spends a quarter of its time collecting garbage."""
# Typer has its own copy of Click in some versions and not in others, and names this class in none.
_UsageError = cast(type[typer.BadParameter], typer.BadParameter.__mro__[1])

_Verbose = Annotated[bool, typer.Option("--verbose", help="Log each step on standard error.")]


def _with_shared_options(command: Callable[..., None]) -> Callable[..., None]:
    """Every command takes `--verbose`, which none of them needs to know. One with `where` takes a filter's flags."""
    own = signature(command)
    filters = FILTER_OPTIONS if "where" in own.parameters else {}

    @wraps(command)
    def run(*, verbose: bool = False, **arguments: Any) -> None:
        if verbose:
            show_steps(True)
        if filters:
            arguments["where"] = parse_filter(**{name: arguments.pop(name) for name in filters})
        command(**arguments)

    parameters = [each for each in own.parameters.values() if each.name not in filters]
    for name, annotation in {**filters, "verbose": _Verbose}.items():
        default = None if name in filters else False
        parameters.append(Parameter(name, Parameter.KEYWORD_ONLY, default=default, annotation=annotation))
    run.__signature__ = own.replace(parameters=parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in parameters}
    return run


class _Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Click would keep the last value of a repeated option, and drop the others in silence."""
        _, _, given = self.make_parser(ctx).parse_args(list(args))
        for option in () if ctx.resilient_parsing else given:  # That is while a shell completes a word.
            if given.count(option) > 1 and not (option.multiple or getattr(option, "is_flag", False)):
                raise _UsageError(f"{option.opts[0]} was given more than once, but takes one value")
        return super().parse_args(ctx, args)


JOBS: dict[str, dict[str, Callable[..., None]]] = {
    "Find pictures": {
        "search": search.search,
        "locate": locate.locate,
        "serve": serve.serve,
        "classify": classify.classify,
        "demo": demo,
    },
    "Clean up and join libraries": {
        "duplicates": duplicates.duplicates,
        "tidy": tidy.tidy,
        "undo": tidy.undo,
        "flaws": flaws.flaws,
        "mark": mark.mark,
        "keep-apart": keep_apart.keep_apart,
        "overlap": overlap.overlap,
        "merge": merge.merge,
        "new": new.new,
    },
    "Clean a data set": {"audit": audit.audit, "split": split.split, "sample": sample.sample},
    "Use it in a service": {
        "put": items.put,
        "put-many": items.put_many,
        "set-attributes": items.set_attributes,
        "delete": items.delete,
        "keys": items.keys,
        "neighbours": every_picture.neighbours,
        "export": every_picture.export,
        "compile": compile_kernels,
    },
    "Research": {"evaluate": evaluate.evaluate, "explain": explain.explain, "train": train.train},
    "Look after an index": {"index": index.index, "info": info.info, "forget": forget.forget, "backup": backup.backup},
}


class _Commands(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        """By job, and each with the whole of its summary."""
        for job, commands in JOBS.items():
            with formatter.section(job):
                formatter.write_dl(
                    [(f"{name:<14}", (each.__doc__ or "").partition("\n")[0]) for name, each in commands.items()]
                )


app = typer.Typer(
    cls=_Commands,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
for name, command in (pair for commands in JOBS.values() for pair in commands.items()):
    app.command(name, cls=_Command)(_with_shared_options(command))


@app.callback(invoke_without_command=True)
def overview(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
    verbose: _Verbose = False,
) -> None:
    """Find pictures by their look.

    \b
    Example:
      lookalike search photo.jpg --in ~/Pictures --sheet out.png
    """
    show_steps(verbose)
    if version:
        say(f"lookalike {lookalike.__version__}")
        raise typer.Exit
    if not context.invoked_subcommand:
        typer.echo(context.get_help())


def main() -> None:
    prepare_streams()
    # Our own threads fill the cores. Only here is the process ours, so only here may these libraries be told so.
    for name in ("OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
        os.environ.setdefault(name, "1")
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    compile_on_all_cores()
    try:
        status = app(prog_name="lookalike", standalone_mode=False, windows_expand_args=False)
        with output_errors():
            sys.stdout.flush()
    except LookalikeError as error:
        warn(f"lookalike: {error}")
        status = 1
    except (OutputError, OSError) as error:  # Typer prints the help itself.
        if str(error):
            warn(f"lookalike: {error}")
        sys.stdout, status = None, 1  # Or Python would try to flush it again.
    except (KeyboardInterrupt, typer.Abort):
        status = _INTERRUPTED
    except _UsageError as error:
        warn(f"lookalike: {error.format_message()} (see --help)")
        status = 2
    if status == _INTERRUPTED:
        warn("lookalike: interrupted")
        os._exit(status)  # All is committed by now; do not wait for a worker that is deep in a huge picture.
    sys.exit(status)
