import os
from functools import partial

import pytest

from aquatwin.core.process.worker import WorkerProcess


def test_a_worker_answers_from_another_process():
    worker = WorkerProcess(os.getpid)
    worker.call()
    assert worker.result() != os.getpid()


def test_what_a_worker_prints_is_not_taken_for_its_result():
    worker = WorkerProcess(partial(print, flush=True))
    worker.call("noise")
    assert worker.result() is None


def test_a_worker_that_dies_is_an_error_and_not_a_wait():
    worker = WorkerProcess(os._exit)
    worker.call(1)
    with pytest.raises(ChildProcessError):
        worker.result()
