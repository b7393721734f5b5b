"""Everything that a program can rely on, one line each. Run as a script, it prints them as JSON."""

import dataclasses
import inspect
import json

import typer.main
from fastapi import FastAPI

import lookalike
from lookalike.cli import app
from lookalike.methods.registry import BUILT_IN
from lookalike.web.app import ROUTERS
from lookalike.web.schema import PREFIX


def parameters(name, function):
    yield name
    for place, parameter in enumerate(inspect.signature(function).parameters.values()):
        where = f"place {place}" if parameter.kind is parameter.POSITIONAL_OR_KEYWORD else parameter.kind.description
        yield f"{name}({parameter.replace(annotation=parameter.empty)}): {where}"


def python_names():
    for name in lookalike.__all__:
        value = getattr(lookalike, name)
        if inspect.isfunction(value) or value is lookalike.Index:
            yield from parameters(name, value)
        elif dataclasses.is_dataclass(value):
            yield from (f"{name}.{field.name}" for field in dataclasses.fields(value))
        else:
            yield from (f"{name} is a {base.__name__}" for base in value.__mro__[1:-3])
    for cls in (lookalike.Index, lookalike.Method, lookalike.TextMatches):
        for name in {*vars(cls), *inspect.get_annotations(cls)}:
            member, title = getattr(cls, name, None), f"{cls.__name__}.{name}"
            if not name.startswith("_"):
                yield from parameters(title, member) if inspect.isroutine(member) else [title]


def flags():
    for name, command in typer.main.get_command(app).commands.items():
        yield f"lookalike {name}"
        for parameter in command.params:
            yield from (
                f"lookalike {name} {flag}" for flag in parameter.opts + parameter.secondary_opts if flag[0] == "-"
            )
    yield from (f"--method {name}" for name in BUILT_IN)


def routes():
    api = FastAPI()
    for router in ROUTERS:
        api.include_router(router, prefix=PREFIX)
    description = api.openapi()
    for path, operations in description["paths"].items():
        for verb, operation in operations.items():
            yield f"{verb.upper()} {path}"
            yield from (f"{verb.upper()} {path} takes {each['name']}" for each in operation.get("parameters", ()))
    for name, schema in description["components"]["schemas"].items():
        if "ValidationError" not in name:  # FastAPI's own, which the real application replaces.
            yield from (f"JSON {name}.{field}" for field in schema.get("properties", ()))


def surface():
    return sorted({*python_names(), *flags(), *routes()})


if __name__ == "__main__":
    print(json.dumps(surface(), indent=1))
