"""Fetching a large file into Hugging Face's cache, so that it resumes. The hub's client would start again."""

import hashlib
import re
import sys
from pathlib import Path

import huggingface_hub
from filelock import FileLock
from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]

from lookalike.methods.downloads import report_download

_BLOCK_BYTES = 2**20
_PARTIAL_CONTENT = 206


class WrongBytesError(Exception):
    """What came is not what the hub announced."""


def download(name: str, file: str) -> Path:
    """Large files are named by their SHA-256. Once that blob is in the cache, the client only links to it."""
    url = huggingface_hub.hf_hub_url(name, file)
    announced = huggingface_hub.get_hf_file_metadata(url)  # This fails at once where there is no network.
    cache = Path(huggingface_hub.constants.HF_HUB_CACHE)
    if announced.size and re.fullmatch("[0-9a-f]{64}", announced.etag or ""):
        blob = cache / f"models--{name.replace('/', '--')}" / "blobs" / str(announced.etag)
        blob.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{blob}.lock"):
            if not blob.exists():
                if announced.size >= _BLOCK_BYTES or file.endswith(".safetensors"):
                    what = f"{file} of the model {name} ({announced.size / 1e6:,.0f} MB)"
                    print(f"Downloading {what} from Hugging Face to {cache}; later runs work offline.", file=sys.stderr)
                _fetch(url, announced.size, blob)
    return Path(huggingface_hub.hf_hub_download(name, file))


def _fetch(url: str, size: int, blob: Path) -> None:
    with (partial := blob.with_suffix(".partial")).open("ab") as out:
        if out.tell() < size:
            headers = build_hf_headers() | {"Range": f"bytes={out.tell()}-", "Accept-Encoding": "identity"}
            options = {"headers": headers, "timeout": huggingface_hub.constants.HF_HUB_DOWNLOAD_TIMEOUT}
            with huggingface_hub.get_session().stream("GET", url, follow_redirects=True, **options) as response:  # type: ignore[arg-type]
                response.raise_for_status()
                if response.status_code != _PARTIAL_CONTENT:
                    out.seek(out.truncate(0))
                report_download(reported := out.tell(), size)
                for block in response.iter_bytes():
                    out.write(block)
                    if out.tell() >= min(reported + _BLOCK_BYTES, size):
                        report_download(reported := out.tell(), size)
    with partial.open("rb") as written:
        is_right = hashlib.file_digest(written, "sha256").hexdigest() == blob.name
    if not is_right:
        partial.unlink()
        raise WrongBytesError
    partial.replace(blob)
