"""The part of Gemma's vocabulary that one text can use. Loading all 256,000 tokens takes longer than a whole search.

Byte pair encoding only joins neighbours, so no token or merge matters unless it is a piece of the text.
"""

import json
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any

from lookalike.methods.neural.built import built_once
from lookalike.methods.neural.checkpoint import file_digest

_PIECES, _REST = "pieces.sqlite", "rest.json"
_SPACE, _LAST_BYTE = "▁", "<0xFF>"
_AMONG = "piece IN (SELECT value FROM json_each(?))"


class PrunedVocabulary:
    def __init__(self, tokenizer: Path) -> None:
        self._folder = built_once(f"{file_digest(tokenizer)}-tokens", lambda folder: _write(tokenizer, folder))
        self._settings, self._longest = json.loads((self._folder / _REST).read_bytes())

    def settings_for(self, text: str) -> tuple[dict[str, Any], list[int]]:
        """A tokenizer that splits `text` as the whole one does; and for each of its ids, that in the whole one."""
        text, model = text.replace(" ", _SPACE), self._settings["model"]
        pieces = {text[start : start + length + 1] for start in range(len(text)) for length in range(self._longest)}
        with closing(sqlite3.connect(self._folder / _PIECES)) as tables:
            wanted = [json.dumps(list(pieces))]
            ids = model["vocab"] | dict(tables.execute(f"SELECT piece, id FROM tokens WHERE {_AMONG}", wanted))
            merges = tables.execute(f"SELECT first, second FROM merges WHERE {_AMONG} ORDER BY rank", wanted).fetchall()
        vocabulary = {piece: number for number, piece in enumerate(sorted(ids, key=ids.__getitem__))}
        return self._settings | {"model": model | {"vocab": vocabulary, "merges": merges}}, sorted(ids.values())


def _write(tokenizer: Path, folder: Path) -> None:
    """The special tokens and those of single bytes come first in the vocabulary, and are always kept."""
    settings = json.loads(tokenizer.read_bytes())
    vocabulary, merges = settings["model"]["vocab"], settings["model"].pop("merges")
    pairs = (each.split(" ") if isinstance(each, str) else each for each in merges)
    with closing(sqlite3.connect(folder / _PIECES)) as tables, tables:
        tables.execute("CREATE TABLE tokens (piece TEXT PRIMARY KEY, id) WITHOUT ROWID")
        tables.execute("CREATE TABLE merges (piece TEXT, rank, first, second, PRIMARY KEY (piece, rank)) WITHOUT ROWID")
        tables.executemany("INSERT INTO tokens VALUES (?, ?)", vocabulary.items())
        rows = ((first + second, rank, first, second) for rank, (first, second) in enumerate(pairs))
        tables.executemany("INSERT INTO merges VALUES (?, ?, ?, ?)", rows)
    last = vocabulary[_LAST_BYTE]
    settings["model"]["vocab"] = {piece: number for piece, number in vocabulary.items() if number <= last}
    settings["added_tokens"] = [each for each in settings["added_tokens"] if each["id"] <= last]
    (folder / _REST).write_text(json.dumps([settings, max(map(len, vocabulary))]))
