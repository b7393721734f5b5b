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
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]
DOCS = "\n".join(page.read_text("utf-8") for page in PAGES)


def test_all_that_was_released_is_still_there_and_nothing_is_published_by_accident():
    assert json.loads((HERE / "public.json").read_text("utf-8")) == SURFACE


def test_every_command_flag_and_name_is_documented():
    words = {line.split()[-1] if " --" in line else line for line in SURFACE if line.startswith("lookalike ")}
    assert [word for word in sorted({*words, *lookalike.__all__}) if word not in DOCS] == []


@pytest.mark.parametrize("page", sorted(ROOT.glob("*.md")), ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    """`make docs` checks those within the manual."""
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        file = page.parent / target if target else page
        assert file.exists()
        if anchor:
            titles = re.findall(r"(?m)^#+ (.*)", file.read_text("utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]


def test_the_help_names_every_built_in_method():
    assert options.METHODS.split(", ") == list(BUILT_IN)
