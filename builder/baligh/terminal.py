"""The process's standard streams, and Ctrl-C."""

import _thread
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import TracebackType
from typing import Any


def reopen_closed_streams() -> None:
    """In this order each gets its own descriptor back, which a file or a worker's pipe would otherwise take."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            null = os.open(os.devnull, os.O_RDWR)
            os.set_inheritable(null, True)
            setattr(sys, name, os.fdopen(null, mode, encoding="utf-8"))


def write(text: str) -> None:
    """The work goes on when nobody reads its report, as after `| head`."""
    try:
        print(text, flush=True)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


@contextmanager
def interrupt_held() -> Iterator[None]:
    """Put off Ctrl-C. Compiled modules, such as `numpy.random`, drop one that strikes while they are imported."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _is_interrupt(error: BaseException | None) -> bool:
    """An import that is interrupted may raise another error in its place."""
    return error is not None and (isinstance(error, KeyboardInterrupt) or _is_interrupt(error.__context__))


def end_quietly_on_interrupt() -> None:
    def uncaught(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        if not _is_interrupt(error):
            sys.__excepthook__(kind, error, trace)

    def swallowed(report: Any) -> None:
        if not _is_interrupt(report.exc_value):
            sys.__unraisablehook__(report)
        elif threading.main_thread().is_alive():  # it struck in a finaliser, where Python drops it
            threading.Timer(0.01, _thread.interrupt_main).start()

    sys.excepthook, sys.unraisablehook = uncaught, swallowed
