"""Reaching a Dask cluster."""

from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from typing import Any

from lookalike import UnavailableError

_CONNECT_SECONDS = 5
_FIRST_WORKER_SECONDS = 30


@contextmanager
def connect(address: str) -> Iterator[tuple[Executor, int]]:
    """An executor on the scheduler at `address`, and the number of threads that its workers have."""
    try:
        import distributed
    except ImportError:
        raise UnavailableError("--scheduler needs the extra `cluster`: pip install distributed") from None
    new_client: Any = distributed.Client
    try:
        client = new_client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise UnavailableError(f"cannot reach a Dask scheduler at {address!r}: {error}") from error
    with client:
        try:
            client.wait_for_workers(1, _FIRST_WORKER_SECONDS)
        except TimeoutError:
            raise UnavailableError(f"the scheduler has no workers; start one with `dask worker {address}`") from None
        yield client.get_executor(), sum(client.nthreads().values())
