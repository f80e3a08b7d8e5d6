import signal

import pytest

from aquatwin.core.process.interrupts import (
    deferred_interrupt,
    handling,
    interrupting_signals,
    prompt_interrupt,
)


def test_the_first_ctrl_c_is_only_noted_and_the_second_interrupts():
    with handling(["SIGINT"], signal.default_int_handler), deferred_interrupt() as asked:
        signal.raise_signal(signal.SIGINT)
        assert asked.is_set()
        with pytest.raises(KeyboardInterrupt):
            signal.raise_signal(signal.SIGINT)


def test_a_ctrl_c_just_before_a_pause_is_not_lost():
    with deferred_interrupt():
        signal.raise_signal(signal.SIGINT)
        with pytest.raises(KeyboardInterrupt), prompt_interrupt():
            pytest.fail("the pause began")


def test_being_terminated_unwinds_as_ctrl_c_does_and_the_old_handler_returns():
    before = signal.getsignal(signal.SIGTERM)
    with pytest.raises(KeyboardInterrupt), interrupting_signals():
        signal.raise_signal(signal.SIGTERM)
    assert signal.getsignal(signal.SIGTERM) == before
