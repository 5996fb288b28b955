"""Temporary folders for private files."""

import signal
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_ENDINGS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


class _Terminated(BaseException):
    """Like KeyboardInterrupt, it passes through code that catches ordinary errors."""


@contextmanager
def scratch_folder(private: Path) -> Iterator[Path]:
    """A temporary folder inside `private`, which goes even if the process is told to end."""
    with _unwinding_on_termination(), tempfile.TemporaryDirectory("", "tmp-", private) as folder:
        yield Path(folder)


@contextmanager
def _unwinding_on_termination() -> Iterator[None]:
    """Let `finally` blocks run when the process is told to end, and then end it as told."""

    def unwind(number: int, frame: object) -> None:
        raise _Terminated(number)

    handled = []
    if threading.current_thread() is threading.main_thread():  # no other may set a handler
        handled = [number for number in _ENDINGS if signal.getsignal(number) is signal.SIG_DFL]
    for number in handled:
        signal.signal(number, unwind)
    try:
        yield
    except _Terminated as ending:
        signal.signal(ending.args[0], signal.SIG_DFL)
        signal.raise_signal(ending.args[0])
        raise
    finally:
        for number in handled:
            signal.signal(number, signal.SIG_DFL)
