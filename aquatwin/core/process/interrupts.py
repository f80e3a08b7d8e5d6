"""Stopping at a point of our choosing, on Ctrl-C or another signal."""

import signal
import threading
from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from contextvars import ContextVar

ENDING_SIGNALS = ("SIGTERM", "SIGHUP")
_DEFERRED: ContextVar[threading.Event | None] = ContextVar("deferred", default=None)


@contextmanager
def handling(names: Collection[str], handler: Callable[..., object]) -> Iterator[None]:
    """Handle those of the signals that this system has. Only the main thread can."""
    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            for number in (known for known in signal.Signals if known.name in names):
                stack.callback(signal.signal, number, signal.signal(number, handler))
        yield


@contextmanager
def deferred_interrupt() -> Iterator[threading.Event]:
    """The first Ctrl-C only sets the event; a second one interrupts as usual.

    Raised inside compiled code, KeyboardInterrupt can get lost or turn into a SystemError.
    """
    asked, usual = threading.Event(), signal.getsignal(signal.SIGINT)

    def note(*_: object) -> None:
        asked.set()
        signal.signal(signal.SIGINT, usual)

    with ExitStack() as stack, handling(["SIGINT"], note):
        stack.callback(_DEFERRED.reset, _DEFERRED.set(asked))
        yield asked


@contextmanager
def prompt_interrupt() -> Iterator[None]:
    """For a wait with no end: Ctrl-C interrupts it, as does one that was deferred before it."""
    with handling(["SIGINT"], signal.default_int_handler):
        if (asked := _DEFERRED.get()) and asked.is_set():
            raise KeyboardInterrupt
        yield


def interrupting_signals() -> AbstractContextManager[None]:
    """Being terminated, or losing the terminal, unwinds the program as Ctrl-C does."""
    return handling(ENDING_SIGNALS, signal.default_int_handler)
