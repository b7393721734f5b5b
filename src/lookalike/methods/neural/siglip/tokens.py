"""A text as the tokens that the model was trained on."""

import json
import logging
import string
from typing import Any

import tokenizers

from lookalike.errors import ArgumentError
from lookalike.methods.neural.architecture import Checkpoint
from lookalike.methods.neural.checkpoint import damaged
from lookalike.methods.neural.siglip.architecture import TOKENIZER, TOKENIZER_CONFIG, Siglip

log = logging.getLogger(__name__)

_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)
_MOST_CHARACTERS_A_TOKEN = 100


class Tokenizer:
    def __init__(self, checkpoint: Checkpoint[Siglip]) -> None:
        self._length = checkpoint.architecture.length
        try:
            settings = json.loads((file := checkpoint.files[TOKENIZER]).read_bytes())
            # It neither pads nor cuts, since tokenizers 0.x and 1.x differ in how that is set.
            tokenizer: Any = tokenizers.Tokenizer.from_str(json.dumps(settings | {"padding": None, "truncation": None}))
            self._tokenizer = tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer  # From 1.0 on.
            config = json.loads((file := checkpoint.files[TOKENIZER_CONFIG]).read_bytes())
            self._padding = int(self._tokenizer.token_to_id(config["pad_token"]))
        except Exception as error:  # tokenizers 0.x raises the base class.
            raise damaged(file) from error
        self._keeps_punctuation = config.get("tokenizer_class", "").startswith("Gemma")  # That of SigLIP 2.

    def tokens(self, text: str) -> list[int]:
        """In lower case, and padded to the full length."""
        text, length = text.encode(errors="ignore").decode().lower(), self._length
        if not (bare := text.translate(_NO_PUNCTUATION)).strip():
            raise ArgumentError("the text has no words, only punctuation")
        # Without its brackets, no text can pass for a special token.
        plain = " ".join((text.replace("<", "").replace(">", "") if self._keeps_punctuation else bare).split())
        tokens = list(self._tokenizer.encode(plain[: _MOST_CHARACTERS_A_TOKEN * length]).ids)
        if len(tokens) > length:
            ending = list(self._tokenizer.encode("").ids)
            tokens[length - len(ending) :] = ending
            kept = self._tokenizer.decode(tokens)
            log.warning("the text is longer than the model takes, so it is cut after %r", kept[-30:])
        return tokens + [self._padding] * (length - len(tokens))
