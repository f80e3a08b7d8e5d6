"""Which frames of a video are searched for defects."""

import signal

import numpy as np
import pytest

from aquatwin.perception.segmentation.segmenter import NetSegmenter
from aquatwin.workflows.inspect.start import inspect_footage
from tests.hw_adapters.video.films import film
from tests.workflows.inspect.test_inspect import HEIGHT, OPTIONS, WIDTH, rows, tables

pytestmark = pytest.mark.usefixtures("undrawn")

FPS, LENGTH_S, MESH_PX = 5, 2, 20


def wall():
    """An intact net with uneven twine, so that its motion can be told from a whole mesh's."""
    image = np.full((HEIGHT, 2 * WIDTH, 3), (20.0, 70, 80))
    for offset in (0, 1, 2):
        image[offset::MESH_PX] = image[:, offset::MESH_PX] = (170, 185, 175)
    shades = np.random.default_rng(0).uniform(0.8, 1.2, (HEIGHT // 4, WIDTH // 2, 1))
    return (image * shades.repeat(4, axis=0).repeat(4, axis=1)).astype(np.uint8)


def pan(folder, pictures_s):
    lefts = np.rint(np.arange(FPS * LENGTH_S) * pictures_s * WIDTH / FPS).astype(int)
    return film(folder / "a.mp4", [wall()[:, x : x + WIDTH].copy() for x in lefts], FPS)


# Slow: the first two frames, which measure the speed, and then one in each half of a second.
@pytest.mark.parametrize(("pictures_s", "searched"), [(0.1, 5), (0.45, FPS * LENGTH_S)])
def test_a_slow_net_is_searched_twice_a_second_and_every_frame_has_its_pose(
    tmp_path, monkeypatch, pictures_s, searched
):
    calls, segment = [], NetSegmenter.segment
    monkeypatch.setattr(NetSegmenter, "segment", lambda *x: calls.append(x) or segment(*x))
    result = inspect_footage([pan(tmp_path, pictures_s)], OPTIONS, tmp_path / "out")
    frames = rows(result.folder / "frames.csv")
    assert (len(calls), result.summary.verdict) == (searched, "clear")
    assert [bool(frame["range_m"]) for frame in frames] == FPS * LENGTH_S * [True]


def test_work_that_stops_between_keyframes_resumes_to_the_same_tables(tmp_path):
    def interrupt(done_s, _):
        if done_s == pytest.approx(1.2):
            signal.raise_signal(signal.SIGINT)

    videos = [pan(tmp_path, 0.1)]
    whole = inspect_footage(videos, OPTIONS, tmp_path / "whole").folder
    assert inspect_footage(videos, OPTIONS, tmp_path / "out", progress=interrupt).summary.aborted
    assert tables(inspect_footage(videos, OPTIONS, tmp_path / "out").folder) == tables(whole)
