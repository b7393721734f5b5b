import ast
import json
import re
import runpy
from pathlib import Path

import pytest

import lookalike
from lookalike.cli import options
from lookalike.methods.registry import BUILT_IN

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
SURFACE = runpy.run_path(str(HERE / "surface.py"))["surface"]()
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
DOCS = "\n".join(page.read_text("utf-8") for page in PAGES)

# A part may import those before it, and none after.
LAYERS = """
    version errors filters results common kernels files media ranking methods matching store drawing demo indexing lookup search
    duplicates tidying datasets index web cli __main__ __init__
""".split()  # noqa: SIM905
# These know nothing of how an index works.
PRESENTATION = ("common", "drawing", "demo", "web", "cli")


def test_all_that_was_released_is_still_there_and_nothing_is_published_by_accident():
    assert json.loads((HERE / "public.json").read_text("utf-8")) == SURFACE


def test_every_command_flag_and_name_is_documented():
    words = {line.split()[-1] if " --" in line else line for line in SURFACE if line.startswith("lookalike ")}
    assert [word for word in sorted({*words, *lookalike.__all__}) if word not in DOCS] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        file = page.parent / target if target else page
        assert file.exists()
        if anchor:
            titles = re.findall(r"(?m)^#+ (.*)", file.read_text("utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]


def test_imports_point_one_way():
    package = ROOT / "src" / "lookalike"
    for file in package.rglob("*.py"):
        layer = LAYERS.index(file.relative_to(package).parts[0].removesuffix(".py"))
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("lookalike."):
                assert LAYERS.index(node.module.split(".")[1]) <= layer, f"{file} imports {node.module}"


@pytest.mark.parametrize("part", ["cli", "web"])
def test_the_front_ends_use_only_what_the_package_exports(part):
    for file in (ROOT / "src" / "lookalike" / part).rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            names = []
            if isinstance(node, ast.ImportFrom):
                assert not node.level
                names = [f"{node.module}.{each.name}" for each in node.names]
            elif isinstance(node, ast.Import):
                names = [each.name for each in node.names]
            elif isinstance(node, ast.Attribute) and re.match(r"_[a-z]", node.attr):
                assert ast.unparse(node.value) in ("self", "os"), f"{file} uses {ast.unparse(node)}"
            for name in (name.split(".")[1] for name in names if name.startswith("lookalike.")):
                assert name in (*lookalike.__all__, *PRESENTATION), f"{file} imports {name}"


def test_the_help_names_every_built_in_method():
    assert options.METHODS.split(", ") == list(BUILT_IN)
