"""Where a model's files are: in a folder, in the Hugging Face cache, or still to be downloaded."""

import os
from pathlib import Path

import huggingface_hub
from huggingface_hub import errors
from huggingface_hub.utils import validate_repo_id  # type: ignore[attr-defined]

from lookalike.errors import UnavailableError
from lookalike.methods.neural.architecture import Family
from lookalike.methods.neural.download import WrongBytesError, download


def full_name(name: str, family: Family) -> str:
    """A folder's absolute path, which an index can use from anywhere, or else a valid name on the hub."""
    try:
        folder = Path(os.path.expanduser(name))
        if name and folder.is_dir():
            return str(folder.resolve())
        if "/" in name:
            validate_repo_id(name)
            return name
    except (ValueError, OSError, RuntimeError):
        pass
    raise UnavailableError(
        f"the model {name!r} is neither a folder nor a name such as {family.example}; give one with {family.option}"
    )


def model_file(name: str, file: str, family: Family) -> Path:
    """One file of the model with this `full_name`. The network is used only if the file is not here yet."""
    if Path(name).is_absolute():
        if not Path(name, file).is_file():
            raise UnavailableError(f"the folder {name} has no {file}; a model needs {', '.join(family.files)}")
        return Path(name, file)
    cached = huggingface_hub.try_to_load_from_cache(name, file)
    if isinstance(cached, str):
        return Path(cached)
    try:
        return download(name, file)
    except Exception as error:  # What a lost connection raises depends on the hub client's version.
        raise UnavailableError(f"cannot download the model {name}: {_advice(error, file, family)}") from error


def _advice(error: Exception, file: str, family: Family) -> str:
    if isinstance(error, errors.RepositoryNotFoundError):
        return "Hugging Face has no public model of that name, and there is no such folder; check the name"
    if isinstance(error, errors.EntryNotFoundError) and not isinstance(error, errors.LocalEntryNotFoundError):
        return f"it has no {file}; a model needs {', '.join(family.files)}"
    if isinstance(error, WrongBytesError):
        return f"{file} came damaged; try again"
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}; set HF_HOME to a folder that can be written"
    return (
        "Hugging Face did not deliver it; check the name, connection and free space and try again, which resumes, "
        f"or give a folder with {family.option}"
    )
