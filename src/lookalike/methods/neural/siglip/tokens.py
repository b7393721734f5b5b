"""A text as the tokens that the model was trained on."""

import json
import logging
import string
from typing import Any

import tokenizers

from lookalike.errors import ArgumentError, LookalikeError
from lookalike.methods.neural.architecture import Checkpoint
from lookalike.methods.neural.checkpoint import damaged
from lookalike.methods.neural.siglip.architecture import TOKENIZER, TOKENIZER_CONFIG, Siglip
from lookalike.methods.neural.siglip.pruned_vocabulary import PrunedVocabulary

log = logging.getLogger(__name__)

_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)
_NO_BRACKETS = str.maketrans("", "", "<>")  # So that no text can pass for a special token.
_MOST_CHARACTERS_A_TOKEN = 100


class Tokenizer:
    def __init__(self, checkpoint: Checkpoint[Siglip]) -> None:
        self._length = checkpoint.architecture.length
        self._pruned: PrunedVocabulary | None = None
        """That of SigLIP 2, which also keeps its punctuation."""
        try:
            config = json.loads((file := checkpoint.files[TOKENIZER_CONFIG]).read_bytes())
            padding, file = config["pad_token"], checkpoint.files[TOKENIZER]
            if config.get("tokenizer_class", "").startswith("Gemma"):
                self._pruned = PrunedVocabulary(file)
            self._loaded = _load(self._pruned.settings_for("")[0] if self._pruned else json.loads(file.read_bytes()))
            self._padding = int(self._loaded.token_to_id(padding))
        except LookalikeError:
            raise
        except Exception as error:  # tokenizers 0.x raises the base class.
            raise damaged(file) from error

    def tokens(self, text: str) -> list[int]:
        """In lower case, and padded to the full length."""
        text, length = text.encode(errors="ignore").decode().lower().replace("\0", ""), self._length
        if not (bare := text.translate(_NO_PUNCTUATION)).strip():
            raise ArgumentError("the text has no words, only punctuation")
        plain = " ".join((text.translate(_NO_BRACKETS) if self._pruned else bare).split())
        plain = plain[: _MOST_CHARACTERS_A_TOKEN * length]
        settings, ids = self._pruned.settings_for(plain) if self._pruned else (None, None)
        tokenizer = _load(settings) if settings else self._loaded
        tokens = list(tokenizer.encode(plain).ids)
        if len(tokens) > length:
            ending = list(tokenizer.encode("").ids)
            tokens[length - len(ending) :] = ending
            log.warning(
                "the text is longer than the model takes, so it is cut after %r", tokenizer.decode(tokens)[-30:]
            )
        return [ids[token] if ids else token for token in tokens] + [self._padding] * (length - len(tokens))


def _load(settings: dict[str, Any]) -> Any:
    """One that neither pads nor cuts, since tokenizers 0.x and 1.x differ in how that is set."""
    tokenizer: Any = tokenizers.Tokenizer.from_str(json.dumps(settings | {"padding": None, "truncation": None}))
    return tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer  # From 1.0 on.
