"""The one loop that runs every mission on every robot."""

from collections.abc import Callable, Sequence

from aquatwin.core.errors import RobotFault
from aquatwin.core.numerics.images import opencv_on_one_thread
from aquatwin.core.protocols import Mission, Robot, Twin
from aquatwin.core.step import Ending, Tick
from aquatwin.scenarios.detector_worker import DetectorWorker

Listener = Callable[[Tick], None]

INTERRUPTED = Ending(completed=False, reason="interrupted")
TIME_UP = Ending(completed=True, reason="the scenario's time ran out")


def run_loop(
    robot: Robot,
    mission: Mission,
    duration_s: float,
    listeners: Sequence[Listener] = (),
    detection: DetectorWorker | None = None,
) -> Ending:
    """Observe, decide and act until the mission ends, time is up or something goes wrong."""
    truth = robot.truth if isinstance(robot, Twin) else dict
    try:
        with opencv_on_one_thread(), robot:
            while True:
                observation = robot.observe()
                if detection is not None:
                    observation = detection.exchange(observation)
                tick = Tick(observation, mission.step(observation), truth())
                robot.act(tick.step.command)
                for listener in listeners:
                    listener(tick)
                status = tick.step.status
                if status.outcome != "running":
                    return Ending(status.outcome == "done", status.reason or status.state)
                if observation.time_s >= duration_s:
                    return TIME_UP
    except RobotFault as fault:
        return Ending(completed=False, reason=str(fault))
    except KeyboardInterrupt:
        return INTERRUPTED
    finally:
        if detection is not None:
            detection.close()
