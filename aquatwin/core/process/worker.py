"""A function that lives in a process of its own."""

import os
import pickle
import subprocess
import sys
import weakref
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any, cast


class WorkerProcess:
    """A copy of a function in a new process, which it runs while the caller does other work.

    Unlike `multiprocessing`, it never imports the user's program, which therefore needs no
    `__main__` guard. The process ends with this object, or with its parent.
    """

    def __init__(self, function: Callable[..., object]) -> None:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
            start_new_session=True,  # Ctrl-C is for the parent to handle
        )
        self._calls, self._results = cast(IO[bytes], process.stdin), cast(IO[bytes], process.stdout)
        self.close = weakref.finalize(self, _end, process)
        _send(self._calls, function)

    def call(self, *arguments: object) -> None:
        """Start a call, whose `result` must be taken before the next."""
        with suppress(BrokenPipeError):  # `result` reports it
            _send(self._calls, arguments)

    def dismiss(self) -> None:
        """Let the process end once its call is done."""
        with suppress(BrokenPipeError):
            self._calls.close()

    def result(self) -> Any:
        try:
            return pickle.load(self._results)
        except (EOFError, pickle.UnpicklingError) as error:
            raise ChildProcessError("a worker process ended before its work was done") from error


def _end(process: subprocess.Popen[bytes]) -> None:
    with suppress(BrokenPipeError), process:
        process.kill()


def _send(pipe: IO[bytes], message: object) -> None:
    pickle.dump(message, pipe, pickle.HIGHEST_PROTOCOL)
    pipe.flush()


def _serve() -> None:
    calls, results = sys.stdin.buffer, os.dup(1)
    os.dup2(2, 1)  # what a library prints must not be taken for a result
    with suppress(EOFError, BrokenPipeError), os.fdopen(results, "wb") as pipe:
        function = pickle.load(calls)
        while True:
            _send(pipe, function(*pickle.load(calls)))


if __name__ == "__main__":
    _serve()
