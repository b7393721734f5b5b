"""Rebuild the vocabularies that ship in the package, for the newest version of each method.

    python scripts/build_vocabularies.py "$LOOKALIKE_DATA/caltech" [METHOD ...]

Rows made with one vocabulary do not match rows made with another; an existing index keeps its own copy.
"""

import argparse
import sys
from pathlib import Path

from lookalike.datasets.training import train
from lookalike.errors import LookalikeError
from lookalike.methods.registry import versions_of

VOCABULARIES = Path(__file__).parents[1] / "src" / "lookalike" / "methods" / "vocabularies"
METHODS = ("dense", "paper", "sift")
SEED = 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, help="the pictures to train on")
    parser.add_argument("methods", nargs="*", metavar="METHOD", help=f"any of {', '.join(METHODS)}; all by default")
    arguments = parser.parse_args()
    if not set(arguments.methods) <= set(METHODS):
        parser.error(f"the methods with a vocabulary of their own are {', '.join(METHODS)}")
    for method in arguments.methods or METHODS:
        target = VOCABULARIES / f"{method}-{versions_of(method)[-1]}.npz"
        try:
            report = train(arguments.folder, target, method=method, seed=SEED)
        except LookalikeError as error:
            sys.exit(str(error))
        print(report.path.name, report.digest, report.statistics)


if __name__ == "__main__":
    main()
