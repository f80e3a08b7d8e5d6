"""Net scenarios whose tables are each valid, but which cannot be flown."""

from aquatwin.core.errors import InputError
from aquatwin.core.pen import PenLayout
from aquatwin.scenarios.net.settings import NetMissionSettings, NetWorld


def refuse_leaving_the_net(name: str, mission: NetMissionSettings, world: NetWorld) -> None:
    net, start, sweep = world.net, world.start, mission.sweep
    right_m = start.along_m + (sweep.width_m if sweep else 0)
    if net.shape == "flat" and max(-start.along_m, right_m) > net.width_m / 2:
        raise InputError(f"{name}: world.net.width_m: the start or sweep is past its edge")
    if max(start.depth_m, sweep.bottom_m if sweep else 0) > net.depth_m:
        raise InputError(f"{name}: world.net.depth_m: the start or sweep is below the net")


def refuse_surveying_a_flat_net(name: str, mission: NetMissionSettings, world: NetWorld) -> None:
    if mission.survey and not world.net.is_closed:
        raise InputError(f'{name}: mission.survey needs world.net.shape = "pen"')


def refuse_what_a_survey_cannot_do(name: str, mission: NetMissionSettings, pen: PenLayout) -> None:
    if pen.shape != "round":
        raise InputError(
            f"{name}: mission.survey flies round pens only, as it cannot turn a corner; "
            "pilot the dive, and map it with `aquatwin inspect --log`"
        )
    if mission.estimator in ("gradient", "cnn"):
        raise InputError(f'{name}: mission.estimator: a survey needs ranges in metres; use "mesh"')
