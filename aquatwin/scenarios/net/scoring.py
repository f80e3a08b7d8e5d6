"""A net run's metrics, against the ground truth."""

import math

import numpy as np

from aquatwin.core.arrays import Floats
from aquatwin.core.net import Defect, NetPlace
from aquatwin.missions.net.mission import State
from aquatwin.reporting.recording.recorded_run import RecordedRun
from aquatwin.scenarios.net.coverage import coverage
from aquatwin.scenarios.net.schema import NetScenario
from aquatwin.scenarios.net.truth import (
    TrueDefect,
    camera_pose,
    first_seen_s,
    origin_along_m,
    true_defects,
)
from aquatwin.sim.net import Net

SETTLED_YAW_DEG = 3.0
SETTLED_FOR_S = 3.0
MATCH_SLACK_M = 0.05  # how far outside a true defect the middle of its box may lie


def score(scenario: NetScenario, run: RecordedRun) -> dict[str, float]:
    net = Net(scenario.world.net, scenario.seed)
    metrics = _station_keeping(scenario, run) | _defects_found(scenario, net, run)
    if (sweep := scenario.mission.sweep) is not None:
        speeds_m_s = run.truth["speed_m_s"][np.array(run.states) == State.SWEEP]
        metrics["sweep_speed_m_s"] = float(speeds_m_s.mean()) if len(speeds_m_s) else math.nan
        metrics["coverage"] = coverage(scenario, sweep, net, run)
    return metrics


def _station_keeping(scenario: NetScenario, run: RecordedRun) -> dict[str, float]:
    error_m = run.truth["range_m"] - scenario.mission.standoff_m
    yaw_deg = np.degrees(run.truth["yaw_rad"])
    seen_s = first_seen_s(run)
    since_seen_s = run.time_s - (math.inf if seen_s is None else seen_s)
    astray = (np.abs(error_m) > scenario.scoring.settled_within_m) | (
        np.abs(yaw_deg) > SETTLED_YAW_DEG
    )
    settled_s, allowed_s = (
        _settling_s(since_seen_s, since_seen_s[astray]),
        scenario.scoring.settling_s,
    )
    # A run that is over within the time allowed is judged from when it did settle.
    counted = since_seen_s >= (allowed_s if since_seen_s[-1] >= allowed_s else settled_s)
    return {
        "settling_s": settled_s,
        "standoff_rms_m": _rms(error_m[counted]),
        "yaw_rms_deg": _rms(yaw_deg[counted]),
        "contacts": int(run.truth["contacts"][-1]),
        "nearest_m": float(run.truth["range_m"].min()),
    }


def _settling_s(time_s: Floats, astray_s: Floats) -> float:
    """The start of the first long enough gap between times astray."""
    if time_s[-1] < 0:
        return math.nan
    edges_s = np.concatenate([[0.0], astray_s[astray_s > 0], time_s[-1:]])
    calm = np.flatnonzero(np.diff(edges_s) >= SETTLED_FOR_S)
    return float(edges_s[calm[0]]) if len(calm) else math.nan


def _rms(values: Floats) -> float:
    return float(np.sqrt(np.mean(values**2))) if len(values) else math.nan


def _defects_found(scenario: NetScenario, net: Net, run: RecordedRun) -> dict[str, float]:
    """One report for each true defect. Any other, a second of the same included, is false."""
    reports = run.latest(Defect)
    defects = true_defects(run)
    matches: dict[TrueDefect, Defect] = {}
    for report in reports:
        place = _pictured_place(scenario, net, run, report)
        for true in defects:
            reach_m = true.size_m / 2 + MATCH_SLACK_M
            if true.kind == report.kind and _apart_m(net, place, true.place) <= reach_m:
                matches.setdefault(true, report)
    metrics: dict[str, float] = {"false_defects": len(reports) - len(set(matches.values()))}
    if wanted := [true for true in defects if _is_asked_for(scenario, net, run, true)]:
        metrics["defect_recall"] = sum(true in matches for true in wanted) / len(wanted)
    elif "defect_recall" in scenario.expect:
        metrics["defect_recall"] = 1.0
    return metrics | _worst_errors(net, matches, origin_along_m(run))


def _worst_errors(net: Net, matches: dict[TrueDefect, Defect], origin_m: float) -> dict[str, float]:
    errors = {
        "hole_size_error": [
            abs(report.size_m / true.size_m - 1)
            for true, report in matches.items()
            if report.size_m is not None and true.kind == "hole"
        ],
        "placement_error_m": [
            _apart_m(net, true.place, NetPlace(place.along_m + origin_m, place.depth_m))
            for true, report in matches.items()
            if (place := report.place) is not None
        ],
    }
    return {name: max(values) for name, values in errors.items() if values}


def _pictured_place(scenario: NetScenario, net: Net, run: RecordedRun, report: Defect) -> NetPlace:
    """What the middle of a report's box truly showed, whatever place the mission gave it."""
    pose = camera_pose(run, report.time_s)
    rays = scenario.sensors.camera.model.rays(np.array([report.box.centre]))
    hit = net.intersect(pose.position_m, rays @ pose.rotation.T)
    return NetPlace(float(hit.along_m[0]), float(hit.depth_m[0]))


def _apart_m(net: Net, one: NetPlace, other: NetPlace) -> float:
    return float(np.linalg.norm(net.point(*one) - net.point(*other)))


def _is_asked_for(scenario: NetScenario, net: Net, run: RecordedRun, true: TrueDefect) -> bool:
    if (sweep := scenario.mission.sweep) is None:
        return True
    along_m = (true.place.along_m - origin_along_m(run)) % net.settings.length_m
    return along_m <= sweep.width_m and sweep.top_m <= true.place.depth_m <= sweep.bottom_m
