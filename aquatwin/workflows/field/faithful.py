"""Keeping a field run's recording true to what the mission saw and what the robot was sent."""

from dataclasses import replace

from aquatwin.core.arrays import Image
from aquatwin.core.observation import Observation, Reading
from aquatwin.core.protocols import Mission
from aquatwin.core.step import Step, Tick
from aquatwin.hw_adapters.safety.robot import SafeRobot
from aquatwin.reporting.recording.messages import as_recorded
from aquatwin.scenarios.loop import Listener


class OnRecordedFrames:
    """Gives a mission each frame as the recording will hold it, so that a replay is exact.

    A dive cannot be run again. And at the limit of sight, compression decides whether a frame is
    read, which moves the mission's place along the net for good.
    """

    def __init__(self, mission: Mission) -> None:
        self._mission = mission
        self._frame: Reading[Image] | None = None

    def step(self, observation: Observation) -> Step:
        frame = observation.image
        if frame and (self._frame is None or frame.time_s != self._frame.time_s):
            self._frame = Reading(frame.time_s, as_recorded(frame.value))
        return self._mission.step(replace(observation, image=self._frame))


def with_commands_as_sent(listener: Listener, robot: SafeRobot) -> Listener:
    """The listener hears each command after the site's limits."""

    def hear(tick: Tick) -> None:
        step = replace(tick.step, command=robot.limited(tick.step.command))
        listener(replace(tick, step=step))

    return hear
