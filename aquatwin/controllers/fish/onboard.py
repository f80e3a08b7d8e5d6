"""What the fish's own microcontroller decides."""

import math

from aquatwin.controllers.fish.arm import STOWED
from aquatwin.controllers.fish.depth import DepthGains, DepthLoop
from aquatwin.controllers.fish.gait import WAVE_STEP_S, TailWave, gait_numbers
from aquatwin.core.arrays import Floats
from aquatwin.core.fish import FishCommand, Gait, Syringes
from aquatwin.core.observation import LogEntry, Observation

TICK_S = 0.1
SILENCE_S = 2.0  # without a command for this long, the link counts as lost
MAX_DEPTH_AGE_S = 0.5  # five missed readings mean that the pressure sensor has failed
MAX_PROBE_AGE_S = 3.0  # four of the thermometer's conversions
SURFACE_M = 0.1  # afloat, the sensor is about 4 cm under water
SURFACING_S = 90.0  # twice what it takes from the deepest that the pressure sensor reads
LOG_PERIOD_S = 1.0
LOG_CAPACITY = 3600
MAX_DIVE_S = LOG_CAPACITY * LOG_PERIOD_S
LOG_ENTRIES_A_FRAME = 4  # what fits beside the readings at 9600 baud


class Onboard:
    """Obeys the last command, and surfaces on silence, with no depth reading, or when too deep.

    Every tick: `receive` any command that has arrived, `update`, then take the `tail_angles`.
    """

    def __init__(self, gains: DepthGains, max_depth_m: float) -> None:
        self.syringes = Syringes()
        self.gait = Gait()
        self.arm = STOWED
        self._max_depth_m = max_depth_m
        self._depth_loop = DepthLoop(gains)
        self._stride_m_per_rad = gains.stride_m_per_rad
        self._wave = TailWave()
        self._command = FishCommand()
        self._heard_s = -math.inf
        self._too_deep = False  # stays set until the fish is back at the surface
        self._log: list[LogEntry] = []

    def receive(self, command: FishCommand, time_s: float) -> None:
        self._command, self._heard_s = command, time_s
        self.arm = command.arm or self.arm

    def update(self, readings: Observation) -> None:
        """Set `syringes` and `gait` from the fish's own sensors."""
        command, silent_s = self._command, readings.time_s - self._heard_s
        linked = silent_s <= SILENCE_S
        diving = command.depth_m is not None and silent_s < min(command.dive_s, MAX_DIVE_S)
        depth_m = readings.fresh(readings.depth_m, MAX_DEPTH_AGE_S)
        if depth_m is not None:
            self._too_deep = depth_m > (SURFACE_M if self._too_deep else self._max_depth_m)
            if diving and not linked:
                self._store(readings, depth_m)
        if depth_m is None or self._too_deep or not (linked or diving):
            command = FishCommand()

        self.gait = command.gait if linked else Gait()  # nothing on board steers
        if depth_m is None or command.depth_m is None:
            self.syringes = command.syringes
            self._depth_loop.reset()
        else:
            swim_m_s = self._stride_m_per_rad * self.gait.rear_rad * self.gait.frequency_hz
            drive = float(self._depth_loop.update(command.depth_m, depth_m, TICK_S, swim_m_s))
            self.syringes = Syringes(drive, drive)

    def tail_angles(self) -> Floats:
        """The two servos' targets, a row for each 5 ms of this tick."""
        return self._wave.advance(gait_numbers(self.gait), round(TICK_S / WAVE_STEP_S))

    def unsent_log(self) -> tuple[LogEntry, ...]:
        """The entries to send: they are repeated until a command acknowledges them."""
        first = self._command.log_received
        return tuple(self._log[first : first + LOG_ENTRIES_A_FRAME])

    def _store(self, readings: Observation, depth_m: float) -> None:
        log, time_s = self._log, readings.time_s
        due = not log or time_s - log[-1].time_s > LOG_PERIOD_S - TICK_S / 2
        if due and len(log) < LOG_CAPACITY:
            temperature_c = readings.fresh(readings.temperature_c, MAX_PROBE_AGE_S)
            tds = readings.fresh(readings.tds, MAX_PROBE_AGE_S)
            log.append(LogEntry(len(log), time_s, depth_m, temperature_c, tds))
