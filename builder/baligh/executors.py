"""Where books are worked on. Each is a `concurrent.futures.Executor`, and knows nothing of the work."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
from contextlib import contextmanager, suppress
from multiprocessing import resource_tracker
from typing import Any, TypeVar

from baligh import terminal
from baligh.errors import BalighError

T = TypeVar("T")
# One thread each, and memory that is reused instead of being handed back to the system and faulted in again.
_WORKER_ENVIRONMENT = {
    "OPENBLAS_NUM_THREADS": "1",
    "ARROW_DEFAULT_MEMORY_POOL": "system",
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(128 << 20),
}


@contextmanager
def without_cycle_collection() -> Iterator[None]:
    """A book makes millions of objects and few cycles; looking for them would take a fifth of the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


class _InThisProcess(Executor):
    def submit(self, fn: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        future: Future[T] = Future()
        try:
            future.set_result(fn(*args, **kwargs))
        except Exception as error:
            future.set_exception(error)
        return future


@contextmanager
def _dask(address: str) -> Iterator[Executor]:
    try:
        from distributed import Client
    except ImportError:
        raise BalighError("--dask needs the extra. Install it with: pip install '.[dask]'") from None
    try:
        client = Client(address, timeout=15)
    except (OSError, ValueError) as error:
        raise BalighError(f"No Dask scheduler answers at {address} ({error}). Check the address.") from None
    with client:
        yield client.get_executor(pure=False)


@contextmanager
def executor_for(jobs: int, workers: int | None = None, dask: str | None = None) -> Iterator[Executor]:
    if dask:
        with _dask(dask) as cluster:
            yield cluster
        return
    # loky starts fresh interpreters, which inherit no lock and need no `if __name__` guard in the caller's script.
    import loky

    count = min(jobs, workers or loky.cpu_count())
    if count <= 1:
        yield _InThisProcess()
        return

    class Pool(loky.ProcessPoolExecutor):  # type: ignore[misc]
        def submit(self, *args: Any, **kwargs: Any) -> Any:
            if sys.platform != "win32":
                resource_tracker.ensure_running()  # starting it would let the signal through again
            # This is where workers start. They inherit the hold, and so print no traceback while they load.
            with terminal.interrupt_held():
                return super().submit(*args, **kwargs)

    # A book may well take the 300 MB that loky calls a leak. It then replaces the worker, and loses no work.
    warnings.filterwarnings("ignore", "A worker was restarted", UserWarning, "loky")
    terminal.reopen_closed_streams()
    lifeline, held = multiprocessing.Pipe(duplex=False)
    with lifeline, held:
        pool = Pool(count, env=_WORKER_ENVIRONMENT, initializer=_follow, initargs=(lifeline,))
        try:
            yield pool
        finally:
            with terminal.interrupt_held():
                pool.shutdown(kill_workers=True)


def _follow(lifeline: Any) -> None:
    """Leave Ctrl-C to the parent, and end when it does: every system closes a dead process's end of a pipe."""

    def watch() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv_bytes()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
