"""Mistakes in the options or the log that would give a wrong map, and that the pictures reveal."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from aquatwin.core.arrays import Floats
from aquatwin.core.errors import InputError
from aquatwin.core.frames import wrap_angle
from aquatwin.core.numerics.series import Series
from aquatwin.core.pen import QUARTER_RAD, PenLayout
from aquatwin.workflows.inspect.dive.formats.channels import FOOT_M
from aquatwin.workflows.inspect.dive.log import DiveLog
from aquatwin.workflows.inspect.dive.matching import STEP_S, Match
from aquatwin.workflows.inspect.dive.trajectory import DiveVideo, Trajectory

SURE_CORRELATION, SURE_S = 0.8, 10.0
MAX_SCALE_ERROR = 1.5  # the stretched mesh for its bar makes it 2, and feet for metres 3.3
LIKELY_CORRELATION = 0.6  # enough to tell feet from metres
LEG_S = 3.0  # long enough for the way round the pen to outweigh the noise in the net's angle
MIN_LEGS = 4
BRIDGED_S = 1.5  # a leg still counts if its odometry fails for less than this
# How far a current can bend a wall from its still shape: an angle, plus a share of the turn.
BENT_RAD, BENT_SHARE = math.radians(45), 0.25
SURE_SIGMAS = 3.0


def on_the_wall(video: DiveVideo, log: DiveLog, start_s: float, pen: PenLayout) -> DiveVideo:
    """Less the motion over a bottom, which neither deepens nor turns as these checks expect."""
    if not pen.bottom_m:
        return video
    *_, pitch_rad, tilt_rad = log.at(video.trajectory.time_s + start_s)
    halfway_rad = abs(float(pen.slope_rad(pen.length_m))) / 2
    geometries = [
        frame
        if frame.pose and abs(looking_rad - frame.pose.pitch_rad) < halfway_rad
        else frame._replace(pose=None, shift=None)
        for frame, looking_rad in zip(
            video.geometries, np.nan_to_num(pitch_rad) + tilt_rad, strict=True
        )
    ]
    return replace(video, geometries=geometries)


def depth_unit_m(starts_s: Mapping[DiveVideo, float], log: DiveLog) -> float:
    """A metre or a foot: whichever the pictures move by as the logged depth changes by one."""
    fits = (Match(video.trajectory, log).at(start_s).diving for video, start_s in starts_s.items())
    diving = max(fits, key=lambda fit: float(fit.evidence))
    if diving.correlation > LIKELY_CORRELATION and diving.seconds > SURE_S:
        for unit_m in (1.0, FOOT_M):
            if 1 / MAX_SCALE_ERROR < diving.scale / unit_m < MAX_SCALE_ERROR:
                return unit_m
    raise InputError(
        f"{log.path}: QGroundControl does not say whether its depths are in metres or feet, and "
        "the video does not show which; give --depth-unit m or --depth-unit ft"
    )


def check_senses(trajectory: Trajectory, log: DiveLog, start_s: float) -> None:
    """That heading runs clockwise, and that the pictures and the log agree on what a metre is."""
    turning, diving, _ = Match(trajectory, log).at(start_s)
    if turning.correlation < -SURE_CORRELATION and turning.seconds > SURE_S:
        raise InputError(
            f"{log.path}: its heading falls as the camera turns right; "
            "it must be a compass heading, clockwise from north"
        )
    in_scale = 1 / MAX_SCALE_ERROR < diving.scale < MAX_SCALE_ERROR
    if diving.correlation > SURE_CORRELATION and diving.seconds > SURE_S and not in_scale:
        raise InputError(
            f"{log.path}: for each metre of depth in it, the pictures move {diving.scale:.1f} m; "
            "check that --mesh-mm is the bar from knot to knot, and give --depth-unit ft if the "
            "log is in feet"
        )


def check_curve(trajectory: Trajectory, log: DiveLog, pen: PenLayout) -> None:
    """Check that the wall turns as this pen's does. The trajectory is in log time."""
    along_m, turn_rad = _legs(trajectory, log)
    if len(along_m) < MIN_LEGS or not along_m.any():
        return
    curvature = along_m @ turn_rad / (along_m @ along_m)
    sigma = np.std(turn_rad - curvature * along_m, ddof=1) / np.linalg.norm(along_m)
    way_m, expected = np.ptp(np.cumsum([0.0, *along_m])), 1 / pen.radius_m
    excess = pen.handedness * curvature - expected
    allowed = max(BENT_RAD / way_m + BENT_SHARE * expected, SURE_SIGMAS * sigma)
    if abs(excess) < allowed:
        return
    if pen.handedness * curvature < -SURE_SIGMAS * sigma:
        other = "outside" if pen.side == "inside" else "inside"
        raise InputError(
            f"--side {pen.side}: the wall curves as it does when seen from {other}; "
            f"give --side {other}"
        )
    # The pictures lose their way in a square pen's corners, where all of its turning is.
    if pen.shape == "round":
        seen_deg, due_deg = math.degrees(way_m * abs(curvature)), math.degrees(way_m * expected)
        raise InputError(
            f"the pen's size: its wall turns {seen_deg:.0f} degrees in {way_m:.0f} m, where a "
            f"circumference of {pen.circumference_m:.0f} m gives {due_deg:.0f}; check that, "
            "--pen-shape and --mesh-mm"
        )


def wall_heading_deg(trajectory: Trajectory, log: DiveLog) -> float:
    """The heading of the square pen's wall nearest to north. The trajectory is in log time."""
    facing_rad = log.at(trajectory.time_s)[1] - trajectory.yaw_rad
    folded = np.nansum(np.exp(1j * math.tau / QUARTER_RAD * facing_rad))
    return round(math.degrees(np.angle(folded) * QUARTER_RAD / math.tau), 1)


def _legs(trajectory: Trajectory, log: DiveLog) -> tuple[Floats, Floats]:
    """For each stretch that the pictures followed: the way along the wall, and how that turned."""
    steps = round(LEG_S / STEP_S)
    legs = int(np.ptp(trajectory.time_s) / LEG_S)
    grid_s = trajectory.time_s.min() + STEP_S * np.arange(legs * steps + 1)
    speeds_m_s, yaw_rad, boresight_m = (
        Series(trajectory.time_s, values).tidied().at(grid_s, BRIDGED_S)
        for values in (trajectory.along_m_s, trajectory.yaw_rad, trajectory.boresight_m)
    )
    along_m = STEP_S * speeds_m_s[1:].reshape(legs, steps).sum(axis=1) + np.diff(
        boresight_m[::steps]
    )
    turn_rad = wrap_angle(np.diff((log.at(grid_s)[1] - yaw_rad)[::steps]))
    known = np.isfinite(along_m + turn_rad)
    return along_m[known], turn_rad[known]
