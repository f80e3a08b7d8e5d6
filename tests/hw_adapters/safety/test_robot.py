import signal

import pytest

from aquatwin.core.camera import CameraModel
from aquatwin.core.commands import RovCommand
from aquatwin.core.errors import InputError, RobotFault
from aquatwin.core.process.interrupts import deferred_interrupt
from aquatwin.hw_adapters.safety.robot import SafeRobot
from aquatwin.scenarios.loop import INTERRUPTED, run_loop
from tests.hw_adapters.bench import wait_until
from tests.hw_adapters.fault_suite import SITE, Pusher
from tests.hw_adapters.safety.stand_in import StandInLink


def test_arming_needs_a_site():
    with pytest.raises(InputError, match="--site"):
        SafeRobot(StandInLink(), arm=True)


@pytest.mark.parametrize(
    ("mishap", "raised"),
    [
        (lambda: 1 / 0, ZeroDivisionError),
        (lambda: signal.raise_signal(signal.SIGINT), KeyboardInterrupt),
        (lambda: signal.raise_signal(signal.SIGTERM), KeyboardInterrupt),
        (lambda: signal.raise_signal(signal.SIGTSTP), KeyboardInterrupt),
    ],
)
def test_however_the_program_ends_the_vehicle_is_stopped_and_disarmed(mishap, raised):
    link = StandInLink()

    def drive():
        with SafeRobot(link, SITE, arm=True) as robot:
            robot.act(RovCommand())
            robot.act(RovCommand(surge=0.2))
            assert link.armed
            mishap()

    with pytest.raises(raised):
        drive()
    assert RovCommand(surge=0.2) in link.sent
    assert (link.sent[-1], link.armed) == (RovCommand(), False)
    assert signal.getsignal(signal.SIGTERM) == signal.SIG_DFL


def test_ctrl_c_stops_the_vehicle_though_the_mission_is_busy():
    link = StandInLink()

    def drive():
        with SafeRobot(link, SITE, arm=True) as robot:
            robot.act(RovCommand(surge=0.2))
            signal.raise_signal(signal.SIGINT)
            wait_until(lambda: not link.armed)
            assert robot.control.reason == "interrupted"

    with pytest.raises(KeyboardInterrupt):
        drive()


def test_an_impatient_ctrl_c_does_not_cut_the_disarming_short():
    class Impatient(StandInLink):
        def send(self, command):
            if self.leaving:
                signal.raise_signal(signal.SIGINT)
            super().send(command)

    link = Impatient()
    link.leaving = False

    def drive():
        with SafeRobot(link, SITE, arm=True) as robot:
            robot.act(RovCommand())
            robot.act(RovCommand(surge=0.2))
            link.leaving = True

    with pytest.raises(KeyboardInterrupt):
        drive()
    assert (link.sent[-1], link.armed) == (RovCommand(), False)


def test_ctrl_c_while_connecting_arms_nothing():
    link = StandInLink()
    link.connect, link.arm = lambda: signal.raise_signal(signal.SIGINT), pytest.fail
    with deferred_interrupt():
        assert run_loop(SafeRobot(link, SITE, arm=True), Pusher(RovCommand()), 1) == INTERRUPTED


def test_the_mission_is_told_when_its_commands_go_nowhere():
    with SafeRobot(StandInLink()) as robot:
        assert robot.observe().overruled.value == "not armed"
    with SafeRobot(StandInLink(), SITE, arm=True) as robot:
        robot.stop()
        assert robot.observe().overruled.value == "with the pilot: Stop was pressed"
        robot.resume()
        assert robot.observe().overruled.value == ""


def test_frames_are_scaled_to_the_calibration_but_never_stretched():
    with SafeRobot(StandInLink(), camera=CameraModel.from_hfov(64, 48, 1.0)) as robot:
        assert robot.observe().image.value.shape == (48, 64, 3)
    wide = SafeRobot(StandInLink(), camera=CameraModel.from_hfov(64, 36, 1.0))
    with wide, pytest.raises(RobotFault, match="128 x 96"):
        wide.observe()
