"""The four loops of `NetFollower`, on an approach and a sweep."""

from collections.abc import Sequence

import numpy as np

from aquatwin.controllers.net_following import NetFollower, NetGains
from aquatwin.core.arrays import Floats
from aquatwin.envs.conditions import BatchRng
from aquatwin.envs.net.fleet import RANGE
from aquatwin.envs.net.following import NetFollow
from aquatwin.envs.net.sight import Sight
from aquatwin.scenarios.net.schema import NetScenario
from aquatwin.workflows.tune import trial
from aquatwin.workflows.tune.trial import Costs, Knob, Loop, LoopResponse, Trial

SETTLING_S, SETTLED_M = 10.0, 0.05
RESTING_S = 5.0  # the last errors count again, as a route goes on only once the vehicle arrives
# What costs 1 on surge, sway, heave and yaw, in metres and radians. Lag along the net does little
# harm, as the route waits for the vehicle.
ERROR = (0.04, 0.15, 0.04, 0.02)
OVERSHOOT = (0.1, 0.6, 0.3, 0.2)
EFFORT = 0.3  # RMS, as a share of full thrust
CHATTER_PER_S = 0.3  # how far the command travels, up and down


def _knobs(axis: str) -> tuple[Knob, ...]:
    return (
        Knob(f"{axis}.kp", 0.02, 5.0),
        Knob(f"{axis}.ki", 0.002, 2.0),
        Knob(f"{axis}.kd", 0.01, 3.0),
        Knob(f"{axis}.filter_s", 0.02, 1.0),
    )


_YAW_KNOBS = (Knob("yaw.kp", 0.005, 3.0), Knob("yaw.ki", 0.002, 1.0), Knob("yaw.kd", 0.005, 1.0))


class NetTrial(Trial):
    GENERATIONS = 40
    CONDITIONS = 32

    loops = (
        Loop("surge", "m", (*_knobs("surge"), Knob("surge.max_error", 0.1, 2.0))),
        Loop("sway", "m", _knobs("sway")),
        Loop("heave", "m", _knobs("heave")),
        Loop("yaw", "rad", _YAW_KNOBS),
    )

    def __init__(self, scenario: NetScenario) -> None:
        self._scenario = scenario
        Sight(scenario)  # refuses a net that cannot be seen, before any work is done

    def run(self, gains: Sequence[NetGains], rng: BatchRng) -> list[LoopResponse]:
        task, follower = NetFollow(self._scenario, len(gains)), NetFollower(gains)
        time_s, errors, commands = trial.play(
            task, lambda: follower.update(task.errors, task.period_s), rng
        )
        return [
            LoopResponse(
                time_s, errors[axis], commands[axis], _costs(axis, time_s, errors, commands)
            )
            for axis in range(len(self.loops))
        ]


def _costs(axis: int, time_s: Floats, all_errors: Floats, all_commands: Floats) -> Costs:
    errors, commands = all_errors[axis], all_commands[axis]
    moving = np.sqrt(trial.weighted_mean(errors**2, trial.lateness(time_s, SETTLING_S)))
    at_rest = np.abs(errors[time_s > time_s[-1] - RESTING_S]).mean(axis=0)
    error, overshoot = (moving + at_rest) / ERROR[axis], trial.overshoot(errors)
    if axis == RANGE:
        astray_s = (np.abs(errors) > SETTLED_M).mean(axis=0) * time_s[-1]
        error, overshoot = error + (astray_s / SETTLING_S) ** 2, _toward_the_net(errors)
    return Costs(
        error,
        overshoot / OVERSHOOT[axis],
        effort=trial.rms(commands) / EFFORT,
        chatter=trial.travel_per_s(time_s, commands) / CHATTER_PER_S,
    )


def _toward_the_net(too_near_m: Floats) -> Floats:
    """The most ground lost inside the stand-off, whichever side of it the vehicle started."""
    best_m = np.minimum.accumulate(np.maximum(too_near_m, 0.0))
    return np.asarray(np.maximum(too_near_m - best_m, 0.0).max(axis=0))
