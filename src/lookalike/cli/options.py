"""Options that several commands share. Paths are plain text here: the library says what is wrong with one."""

import math
from typing import Annotated

from typer import Argument, Option

from lookalike import ArgumentError

METHODS = "dense, paper, sift, sift-color, dcd, lba, dino, hybrid"
"""Written out, so that `--help` need not load the library."""

IndexOption = Annotated[
    str | None,
    Option("--index", metavar="DIR", envvar="LOOKALIKE_INDEX", help="The index. Default: your own, one per method."),
]
MethodOption = Annotated[
    str | None,
    Option(
        "--method",
        metavar="NAME",
        help=f"One of {METHODS}, or a plug-in. Default: dense.",
        autocompletion=lambda: METHODS.split(", "),
    ),
]
VocabularyOption = Annotated[
    str | None, Option("--vocabulary", metavar="FILE", help="A vocabulary from `train`, in place of the built-in one.")
]
ModelOption = Annotated[
    str | None, Option("--model", metavar="NAME", help="For dino and hybrid: a DINOv2 model, by name or folder.")
]
TextModelOption = Annotated[
    str | None, Option("--text-model", metavar="NAME", help="For text search: a SigLIP model, by name or folder.")
]
JsonOption = Annotated[bool, Option("--json", help="Print JSON.")]
JsonLinesOption = Annotated[bool, Option("--json", help="Print JSON, a line for each picture.")]
WaitOption = Annotated[float, Option("--wait", metavar="SECONDS", min=0, help="How long to wait for another writer.")]
CsvOption = Annotated[bool, Option("--csv", help="Print CSV.")]
TopOption = Annotated[int, Option("--top", metavar="N", min=1, help="How many results.")]
RegionOption = Annotated[
    str | None, Option("--region", metavar="X,Y,W,H", help="Search with this part of the picture, in pixels.")
]
WithinOption = Annotated[
    list[str] | None, Option("--within", metavar="FOLDER", help="Only what is indexed below this folder. Repeatable.")
]
InOption = Annotated[
    list[str] | None, Option("--in", metavar="FOLDER", help="Index this folder first, and look only there. Repeatable.")
]
AgainstOption = Annotated[
    list[str] | None,
    Option("--against", metavar="FOLDER", help="Only files that have a copy in this folder. Repeatable."),
]
PreferOption = Annotated[
    list[str] | None,
    Option(
        "--prefer", metavar="PATH", help="Among equally good copies, keep this file, or one in this folder. Repeatable."
    ),
]
SourceArgument = Annotated[
    list[str],
    Argument(
        metavar="SOURCE",
        help="A folder, a YOLO data.yaml, a COCO JSON, a CSV, or tar or zip files.",
    ),
]
LinkOption = Annotated[bool, Option("--link", help="Write symbolic links to the source's files, in place of copies.")]
ApplyOption = Annotated[bool, Option("--apply", help="Do it. Without this, only the plan is printed.")]
SheetOption = Annotated[
    str | None, Option("--sheet", metavar="OUT.png", help="Also draw the results into this picture.")
]
SeedOption = Annotated[int, Option("--seed", metavar="N", min=0, help="The same seed gives the same result.")]
WorkersOption = Annotated[int | None, Option("--workers", metavar="N", min=1, help="Threads. Default: all cores.")]

FILTER_OPTIONS = {
    "taken": Annotated[
        str | None,
        Option("--taken", metavar="DATES", help="Only what was taken in 2019, 2019-06..2021-06-30 or 2019.."),
    ],
    "camera": Annotated[
        str | None, Option("--camera", metavar="NAME", help="Only from a camera with this in its name.")
    ],
    "min_side": Annotated[
        int | None, Option("--min-side", metavar="N", min=0, help="Only with at least so many pixels each way.")
    ],
    "where": Annotated[
        list[str] | None,
        Option(
            "--where",
            metavar="NAME=VALUE",
            help="Only items with this attribute, as in kind=shoe or price=..50. Repeatable.",
        ),
    ],
}
"""What a command's parameter `where` stands for."""


def parse_region(text: str | None) -> tuple[int, int, int, int] | None:
    if text is None:
        return None
    try:
        x, y, width, height = map(int, text.split(","))
    except ValueError:
        raise ArgumentError(f"--region takes four integers, such as 40,30,200,150; got {text!r}") from None
    return x, y, width, height


def parse_weights(text: str) -> tuple[float, float]:
    try:
        macro, micro = map(float, text.split(":"))
    except ValueError:
        raise ArgumentError(f"--weights takes MACRO:MICRO, such as 0.7:0.3; got {text!r}") from None
    if not (macro >= 0 and micro >= 0 and 0 < macro + micro < math.inf):  # A slip should not wait for the indexing.
        raise ArgumentError(f"weights must be finite, not negative and not both zero; got {text}")
    return macro, micro
