"""Making sure that a model on disk is whole, of the right family, and the very one that an index names."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path

from blake3 import blake3
from safetensors import SafetensorError, safe_open

from lookalike.common.user_folders import data_folder, make_private_folder
from lookalike.errors import StoreError, UnavailableError
from lookalike.methods.neural.architecture import CONFIG, WEIGHTS, Architecture, Checkpoint, Shape
from lookalike.methods.neural.files import full_name, model_file
from lookalike.methods.protocol import Model

_DIGEST_BYTES = 16


def open_checkpoint(model: Model, kind: type[Shape]) -> Checkpoint[Shape]:
    """Find or download `model`, and make sure that it will load and that it has the digest asked for."""
    family = kind.family
    name = full_name(model.name, family)
    try:
        # The configuration comes first, so that the weights of another family are never downloaded.
        architecture = kind.from_config(json.loads(model_file(name, CONFIG, family).read_bytes()))
        files = {file: model_file(name, file, family) for file in family.files}
        _check_tensors(files[WEIGHTS], architecture)
        digest = file_digest(files[WEIGHTS])
    except OSError as error:
        raise UnavailableError(f"cannot read the model {name}: {error}") from error
    except (json.JSONDecodeError, SafetensorError) as error:
        raise damaged(model_file(name, WEIGHTS if isinstance(error, SafetensorError) else CONFIG, family)) from error
    except (KeyError, TypeError, ValueError) as error:
        cause = f"its {CONFIG} has no {error}" if isinstance(error, KeyError) else error
        raise UnavailableError(f"{name} is not a {family.title} model such as {family.example}: {cause}") from error
    if model.digest not in (None, digest):
        raise StoreError(
            f"the weights of {name} are not those that the index was made with; "
            f"give the first model with {family.option}, or {family.way_to_change}"
        )
    return Checkpoint(Model(name, digest), files, architecture)


def damaged(file: Path) -> UnavailableError:
    """In the hub's cache a name is a link. With only that deleted, the same bytes would come back."""
    return UnavailableError(f"{file.name} is damaged or incomplete; delete {file.resolve()} and fetch the model again")


def _check_tensors(weights: Path, architecture: Architecture) -> None:
    with safe_open(weights, "numpy") as file:
        found = {architecture.plain_name(name): file.get_slice(name).get_shape() for name in file.keys()}  # noqa: SIM118
    if not 0 < architecture.layers < len(found):
        raise ValueError(f"its {WEIGHTS} does not hold {architecture.layers} layers")
    for name, shape in architecture.tensor_shapes().items():
        if found.get(name) != shape:
            raise ValueError(f"its {WEIGHTS} has no {name} of shape {shape}")


def file_digest(weights: Path) -> str:
    """It is remembered until the file changes, since a query needs far less than all of the weights."""
    status = weights.stat()
    stamp = repr((weights.resolve(), status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns))
    note = data_folder() / "model digests" / blake3(stamp.encode()).hexdigest(_DIGEST_BYTES)
    with suppress(OSError):
        if len(noted := note.read_bytes()) == _DIGEST_BYTES:
            return noted.hex()
    with weights.open("rb") as file:
        digest = hashlib.file_digest(file, blake3).digest()[:_DIGEST_BYTES]  # type: ignore[type-var]
    with suppress(OSError):
        make_private_folder(note.parent)
        note.write_bytes(digest)
    return digest.hex()
