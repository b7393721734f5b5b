"""What lies on the disk."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Set
from itertools import islice
from typing import NamedTuple

from lookalike.common.paths import Scope, split
from lookalike.common.text import os_reason
from lookalike.files.stamps import is_placeholder, stamp_of
from lookalike.files.volumes import Volumes
from lookalike.files.walk import Listing, walk
from lookalike.indexing.sync.rules import Rules


class Scanned(NamedTuple):
    listing: Listing
    named: Set[bytes]
    """The files of this directory that were added by name. No rule leaves them out."""
    is_whole: bool
    """Otherwise only those were looked at."""


def scan(
    folders: Scope, files: Iterable[bytes], rules: Rules, volumes: Volumes, shallow: Iterable[bytes] = ()
) -> Iterator[Scanned]:
    named: dict[bytes, set[bytes]] = defaultdict(set)
    for directory, name in map(split, files):
        named[directory].add(name)
    listed: set[bytes] = set()
    # An added folder may lie inside something that the folder around it leaves out.
    roots = dict.fromkeys(sorted({*folders.directories, *(path for path in rules.folders if path in folders)}))
    for root, most in (*roots.items(), *((each, 1) for each in shallow)):
        if root in listed or not os.path.lexists(os.path.normpath(root)):
            continue
        for listing in islice(walk(root, rules, volumes), most):
            if listing.directory not in listed:
                listed.add(listing.directory)
                names = named.pop(listing.directory, set()) if listing.inode_path else set()
                yield Scanned(_with_files(listing, names), names, is_whole=True)
    for directory, names in sorted(named.items()):
        listing = _with_files(Listing(directory), names)
        try:
            listing.inode_path = volumes.inode_path(directory)
        except OSError:
            listing.files.clear()
        yield Scanned(listing, names, is_whole=False)


def _with_files(listing: Listing, names: Set[bytes]) -> Listing:
    for name in names and sorted(names - {*listing.files, *listing.in_cloud}):
        path = listing.directory + name
        try:
            status = os.stat(path)
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError as error:
            listing.problems[path] = os_reason(error)
            continue
        if is_placeholder(status):
            listing.in_cloud.append(name)
        else:
            listing.files[name] = stamp_of(path, status)
    return listing
