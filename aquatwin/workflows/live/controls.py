"""What the live page's buttons do, for each kind of robot."""

import threading

from aquatwin.core.errors import RobotFault
from aquatwin.core.process.interrupts import prompt_interrupt
from aquatwin.core.step import Tick
from aquatwin.hw_adapters.pacing import Pacer
from aquatwin.hw_adapters.safety.guard import Mode
from aquatwin.hw_adapters.safety.robot import SafeRobot
from aquatwin.reporting.blocks import Banner, Tone
from aquatwin.reporting.live.server import Button, Panel
from aquatwin.reporting.wording import sentence

STOPPED = "stopped from the live page"
STOPPING = Panel(Banner("warning", "stopping"), {"stop": Button("Stop", lambda: None)})
SEE_THE_TERMINAL = "See the terminal."


class SimulationClock:
    """Keeps a twin to real time, and holds it while it is paused."""

    def __init__(self) -> None:
        self._pacer = Pacer()
        self._time_s = 0.0
        self._running = threading.Event()
        self._running.set()
        self._early = threading.Event()

    @property
    def is_paused(self) -> bool:
        return not self._running.is_set()

    def resume(self) -> None:
        self._running.set()

    def hurry(self) -> None:
        """Start the next tick now."""
        self._early.set()

    def button(self) -> dict[str, Button]:
        if self.is_paused:
            return {"resume": Button("Resume", self.resume)}
        return {"pause": Button("Pause", self._running.clear)}

    def wait(self, time_s: float) -> None:
        """Until this simulated time is due."""
        self._pacer.wait(time_s - self._time_s, self._early)
        self._time_s = time_s
        if self.is_paused:
            # A run puts Ctrl-C off until its next tick, which a pause would never reach.
            with prompt_interrupt():
                while not self._running.wait(0.1):
                    pass
            self._pacer = Pacer()


class TwinControls:
    """A run-loop listener. Stop ends the run, and Pause holds simulated time."""

    if_unreachable = SEE_THE_TERMINAL

    def __init__(self) -> None:
        self._clock, self._stopped = SimulationClock(), False

    def __call__(self, tick: Tick) -> None:
        self._clock.wait(tick.observation.time_s)
        if self._stopped:
            raise RobotFault(STOPPED)

    def panel(self) -> Panel:
        if self._stopped:
            return STOPPING
        buttons = self._clock.button() | {"stop": Button("Stop", self._stop)}
        if self._clock.is_paused:
            return Panel(Banner("warning", "paused", "Simulated."), buttons, paused=True)
        return Panel(Banner("good", "", "Simulated."), buttons)

    def _stop(self) -> None:
        self._stopped = True
        self._clock.resume()


class FieldControls:
    """A run-loop listener. Stop hands an armed robot to its pilot until Resume, or ends the run."""

    def __init__(self, robot: SafeRobot) -> None:
        self._robot, self._stopped = robot, False
        self._armed = robot.control.mode is not Mode.UNARMED
        moving = "The robot may still be moving: take over with the pilot's own controls. "
        self.if_unreachable = (moving if self._armed else "") + SEE_THE_TERMINAL

    def __call__(self, tick: Tick) -> None:
        if self._stopped:
            raise RobotFault(STOPPED)

    def panel(self) -> Panel:
        control, stop = self._robot.control, {"stop": Button("Stop", self._stop)}
        if self._stopped:
            return STOPPING
        if control.mode is Mode.PILOT:
            resume = {"resume": Button("Resume", self._robot.resume)}
            return Panel(Banner("warning", control.mode, sentence(control.reason)), resume | stop)
        tone: Tone = "good" if control.mode in (Mode.READY, Mode.DRIVING) else "warning"
        return Panel(Banner(tone, "", sentence(str(control))), stop)

    def _stop(self) -> None:
        self._robot.stop()
        self._stopped = not self._armed
