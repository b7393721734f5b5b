"""The shape that docs/how/architecture.md describes."""

import ast
import graphlib
import re
from pathlib import Path

import pytest

import lookalike

PACKAGE = Path(lookalike.__file__).parent

# A part may import those before it, and none after.
LAYERS = """
    version errors filters results common kernels files media ranking methods matching store drawing indexing lookup
    search duplicates tidying datasets index frontend web cli __main__ __init__
""".split()  # noqa: SIM905
JOBS = "search", "duplicates", "tidying", "datasets"
FRONT_ENDS = "frontend", "web", "cli"


def imports_of(file):
    """Each name that it imports from the package, in full and without `lookalike.`."""
    for node in ast.walk(ast.parse(file.read_bytes())):
        names = []
        if isinstance(node, ast.ImportFrom):
            assert not node.level
            names = [f"{node.module}.{each.name}" for each in node.names]
        elif isinstance(node, ast.Import):
            names = [each.name for each in node.names]
        yield from (name.partition(".")[2] for name in names if name.partition(".")[0] == "lookalike")


MODULES = {".".join(file.relative_to(PACKAGE).with_suffix("").parts): file for file in PACKAGE.rglob("*.py")}
IMPORTS = [(module, name) for module, file in MODULES.items() for name in imports_of(file)]


def part_of(name):
    return name.partition(".")[0]


def test_imports_point_one_way_and_the_library_never_imports_its_own_top():
    for module, name in IMPORTS:
        if part_of(module) not in FRONT_ENDS:
            assert part_of(name) in LAYERS[: LAYERS.index(part_of(module)) + 1], f"{module} imports {name}"


def test_no_modules_import_each_other():
    graph = graphlib.TopologicalSorter()
    for module, name in IMPORTS:
        graph.add(module, name if name in MODULES else name.rpartition(".")[0])
    assert set(graph.static_order()) >= {"index", "indexing.add"}


def test_the_jobs_stand_side_by_side_and_share_only_the_judge_of_duplicates():
    others = {part_of(name) for module, name in IMPORTS if part_of(module) in JOBS and part_of(name) != part_of(module)}
    assert others & set(JOBS) == {"duplicates"}


def test_the_store_knows_no_method():
    assert [each for each in IMPORTS if (part_of(each[0]), part_of(each[1])) == ("store", "methods")] == []


@pytest.mark.parametrize("part", FRONT_ENDS)
def test_the_front_ends_use_only_what_the_package_exports(part):
    allowed = "", *lookalike.__all__, *FRONT_ENDS[: FRONT_ENDS.index(part) + 1]
    assert [each for each in IMPORTS if part_of(each[0]) == part and part_of(each[1]) not in allowed] == []
    for file in (PACKAGE / part).rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Attribute) and re.match(r"_[a-z]", node.attr):
                assert ast.unparse(node.value) in ("self", "os"), f"{file} uses {ast.unparse(node)}"
