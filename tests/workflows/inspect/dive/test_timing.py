"""Finding the clock offset, on motion alone: noisy angles and depths in place of pictures."""

import numpy as np
import pytest
from scipy.interpolate import PchipInterpolator

from aquatwin.core.errors import InputError
from aquatwin.core.net import NetPose
from aquatwin.core.storage.tables import write_table
from aquatwin.perception.odometry import NetShift
from aquatwin.workflows.inspect.dive.checks import wall_heading_deg
from aquatwin.workflows.inspect.dive.log import read_dive_log
from aquatwin.workflows.inspect.dive.timing import find_starts
from aquatwin.workflows.inspect.dive.trajectory import DiveVideo, FrameGeometry, Trajectory

FILM_S, LOG_S, WALL_DEG = 60.0, 900, 110.0


def piloting(seed, liveliness=1.0):
    """Yaw and depth over time."""
    knots_s = np.arange(0, LOG_S + 1, 3.0)
    knots = np.random.default_rng(seed).uniform(-1, 1, (len(knots_s), 2)) * (0.5, 0.3)
    return PchipInterpolator(knots_s, liveliness * knots + (0, 3))


def log_of(motion, tmp_path):
    rows = [(s, motion(s)[1], WALL_DEG + np.degrees(motion(s)[0])) for s in range(LOG_S)]
    write_table(tmp_path / "log.csv", ("time_s", "depth_m", "heading_deg"), rows)
    return read_dive_log(tmp_path / "log.csv")


def video_of(motion, start_s):
    """With 3 degrees of noise in the yaw, and a net that waves lift by 10 cm."""
    time_s = np.arange(0, FILM_S, 0.2)
    yaw_rad, depth_m = motion(start_s + time_s).T
    yaw_rad += np.random.default_rng(0).normal(0, 0.05, len(time_s))
    sunk_m = np.diff(depth_m + 0.1 * np.sin(time_s * np.pi / 2), prepend=depth_m[0])
    steps = zip(time_s, yaw_rad, sunk_m, strict=True)
    geometries = [FrameGeometry(s, NetPose(1.0, yaw), NetShift(0.04, m)) for s, yaw, m in steps]
    return DiveVideo(0, "dive.mp4", FILM_S, None, geometries)


@pytest.mark.parametrize("given_s", [[], [302.0]])
def test_a_split_and_a_pause_in_the_recording_are_both_found(tmp_path, given_s):
    motion, starts_s = piloting(0), [300.4, 360.4, 700.0]
    starts = find_starts([video_of(motion, s) for s in starts_s], log_of(motion, tmp_path), given_s)
    assert [start.time_s for start in starts] == pytest.approx(starts_s, abs=0.15)


@pytest.mark.parametrize("given_s", [[], [300.0]])
@pytest.mark.parametrize("seed", range(1, 4))
def test_another_dives_log_is_refused(tmp_path, seed, given_s):
    with pytest.raises(InputError, match="that dive's log"):
        find_starts([video_of(piloting(0), 300)], log_of(piloting(seed), tmp_path), given_s)


def test_a_vehicle_that_holds_its_depth_and_heading_needs_its_start_given(tmp_path):
    steady = piloting(0, liveliness=0.0)
    videos, log = [video_of(steady, 300)], log_of(steady, tmp_path)
    assert find_starts(videos, log, [300.0]) == [(300.0, "given")]
    with pytest.raises(InputError, match="give --video-start"):
        find_starts(videos, log, [])


def test_a_square_pens_walls_are_found_from_heading_less_yaw(tmp_path):
    motion = piloting(0)
    trajectory = Trajectory.joined({video_of(motion, 300): 300.0})
    assert wall_heading_deg(trajectory, log_of(motion, tmp_path)) == pytest.approx(
        WALL_DEG - 90, abs=1
    )
