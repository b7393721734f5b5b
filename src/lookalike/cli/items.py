"""`lookalike put`, `put-many`, `set-attributes`, `delete` and `keys`."""

import json
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, Any, BinaryIO

from typer import Argument, Exit, Option

from lookalike import ArgumentError, Filter, absolute_path, printable
from lookalike.cli import options
from lookalike.cli.opening import open_existing, open_index, summary
from lookalike.cli.progress import progress_bar
from lookalike.cli.terminal import check_one_format, print_csv, print_json, say, warn, warn_of_skips
from lookalike.frontend.typed import parse_attributes
from lookalike.frontend.wording import counted, os_reason

_HAS_COPY = 3
_LINE = '{"key": "sku-1", "path": "shoe.jpg", "attributes": {"colour": "red"}}'


def put(
    key: Annotated[str, Argument(metavar="KEY", help="Any text. An item that has it is replaced.")],
    image: Annotated[str, Argument(metavar="IMAGE", help="A file, or - for standard input.")],
    attributes: Annotated[
        list[str] | None, Option("--attribute", metavar="NAME=VALUE", help="Stored with the item. Repeatable.")
    ] = None,
    unless_copy: Annotated[
        bool, Option("--unless-copy", help="If the index has a copy of it, store nothing, and exit with 3.")
    ] = False,
    wait: options.WaitOption = 0,
    method: options.MethodOption = None,
    index_path: options.IndexOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Store a picture under a key. Its original is not kept.

    \b
    Example:
      lookalike put sku-1 shoe.jpg --attribute colour=red --index products.index
    """
    values = parse_attributes(attributes)
    with open_index(index_path, method, wait=wait) as index:
        copy = index.put(key, sys.stdin.buffer if image == "-" else image, values, unless_copy=unless_copy)
        if as_json:
            print_json(copy or index.item(key))
        elif not copy:
            say(f"put {key}")
    if copy:
        warn(f"lookalike: not stored, since it is a copy of {copy.key}")
        raise Exit(_HAS_COPY)


def put_many(
    listing: Annotated[str, Argument(metavar="LIST", help=f"JSON Lines, or - for standard input: {_LINE}")],
    workers: options.WorkersOption = None,
    wait: options.WaitOption = 0,
    method: options.MethodOption = None,
    index_path: options.IndexOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Store many pictures under keys.

    Paths start from the list's folder.

    \b
    Example:
      lookalike put-many products.jsonl --index products.index
    """
    try:
        opened = nullcontext(sys.stdin.buffer) if listing == "-" else absolute_path(listing).open("rb")
    except OSError as error:
        raise ArgumentError(f"cannot read {listing}: {os_reason(error)}") from error
    with opened as lines, open_index(index_path, method, wait=wait) as index, progress_bar() as progress:
        report = index.put_many(_items(lines, absolute_path(listing).parent), workers=workers, progress=progress)
    warn_of_skips(report.skipped)
    if as_json:
        print_json({**vars(report), "skipped": [{"key": key, "reason": reason} for key, reason in report.skipped]})
    else:
        say(summary(report))


def set_attributes(
    key: Annotated[str, Argument(metavar="KEY")],
    pairs: Annotated[list[str] | None, Argument(metavar="NAME=VALUE")] = None,
    attributes: Annotated[
        list[str] | None, Option("--attribute", metavar="NAME=VALUE", help="The same, as in `put`. Repeatable.")
    ] = None,
    remove: Annotated[
        list[str] | None, Option("--remove", metavar="NAME", help="Remove this attribute. Repeatable.")
    ] = None,
    wait: options.WaitOption = 0,
    method: options.MethodOption = None,
    index_path: options.IndexOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Change some attributes of an item, and keep the others.

    \b
    Example:
      lookalike set-attributes sku-1 price=39.5 --remove sale --index products.index
    """
    if not (changes := dict.fromkeys(remove or ()) | parse_attributes([*(pairs or ()), *(attributes or ())])):
        raise ArgumentError("name an attribute to set, as in price=39.5, or one to --remove")
    with open_existing(index_path, method, wait=wait) as index:
        index.set_attributes(key, changes)
        if as_json:
            print_json(index.item(key))
        else:
            say(f"changed {key}")


def delete(
    keys: Annotated[list[str] | None, Argument(metavar="KEY")] = None,
    where: Filter | None = None,
    wait: options.WaitOption = 0,
    method: options.MethodOption = None,
    index_path: options.IndexOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Take items out of an index. No file is touched.

    \b
    Example:
      lookalike delete sku-1 sku-2 --index products.index
      lookalike delete --where user=ada --index uploads.index
    """
    if not (keys or where):
        raise ArgumentError("name the items to delete, by their keys or with --where")
    with open_existing(index_path, method, wait=wait) as index:
        removed = index.delete(*keys or (), where=where)
    if as_json:
        print_json({"removed": removed})
    else:
        say(f"deleted {counted(removed, 'item')}")


def keys(
    method: options.MethodOption = None,
    index_path: options.IndexOption = None,
    as_json: options.JsonOption = False,
    as_csv: options.CsvOption = False,
) -> None:
    """List the keys of the items.

    \b
    Example:
      lookalike keys --index products.index
    """
    check_one_format(as_json, as_csv)
    with open_existing(index_path, method) as index:
        found = index.keys()
    if as_json:
        print_json(found)
    elif as_csv:
        print_csv([["key"], *([printable(key)] for key in found)])
    else:
        for key in found:
            say(key)


def _items(lines: BinaryIO, folder: Path) -> Iterator[tuple[Any, Path, Any]]:
    for number, line in enumerate(lines, 1):
        if line.strip():
            try:
                item = json.loads(line)
                found = item["key"], folder / Path(item["path"]).expanduser(), item.get("attributes")
            except (ValueError, KeyError, TypeError, RuntimeError):
                raise ArgumentError(f"line {number:,} of the list is not UTF-8 JSON such as {_LINE}") from None
            yield found
