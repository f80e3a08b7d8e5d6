"""A torn net, or footage that could hide one, is never called clear."""

import av
import numpy as np
import pytest

from aquatwin.hw_adapters.video.writer import VideoWriter
from aquatwin.sim.net import DefectSettings, Net, NetSettings
from aquatwin.workflows.inspect.job import InspectOptions
from aquatwin.workflows.inspect.start import inspect_footage
from tests.missions.inspector.footage import render
from tests.workflows.inspect.test_inspect import net

pytestmark = pytest.mark.usefixtures("undrawn")

RANGE_M, SPEED_M_S = 0.6, 0.3  # the view is 32 meshes wide
OPTIONS = InspectOptions(mesh_mm=27.5, hfov_deg=72)
FULL = pytest.mark.full


def inspected(path, frames, fps):
    with VideoWriter(path, fps) as video:
        for frame in frames:
            video.write(frame)
    return inspect_footage([path], OPTIONS, path.with_name("out"))


def fly_past(tmp_path, meshes, fps, shape, seed):
    """From whole net, past a tear about this many meshes wide, to whole net again."""
    bars = round(1.5 * meshes**2)
    tear = [DefectSettings(along_m=0, depth_m=2, broken_bars=bars, shape=shape)] if bars else []
    netting, reach_m = Net(NetSettings(defects=tear), seed), 0.55 + 0.0275 * meshes * 0.75
    times_s = np.arange(0, 2 * reach_m / SPEED_M_S, 1 / fps)
    frames = (render(netting, SPEED_M_S * t - reach_m, 2, RANGE_M, time_s=t) for t in times_s)
    return inspected(tmp_path / "dive.mp4", frames, fps).summary


@pytest.mark.parametrize(
    ("meshes", "fps", "shape"),
    [
        (4, 2, "round"),
        (50, 2, "cut"),
        *(
            pytest.param(meshes, fps, shape, marks=FULL)
            for meshes, shape in (
                (4, "slit"),
                (8, "flap"),
                (16, "ragged"),
                (30, "cut"),
                (50, "round"),
            )
            for fps in (2, 5, 30)
        ),
    ],
)
def test_a_tear_of_any_width_is_one_defect_at_any_frame_rate(tmp_path, meshes, fps, shape):
    summary = fly_past(tmp_path, meshes, fps, shape, seed=meshes + fps)
    assert (summary.verdict, summary.metrics["holes"]) == ("defects", 1)


@pytest.mark.parametrize("fps", [2, pytest.param(5, marks=FULL), pytest.param(30, marks=FULL)])
def test_the_same_net_untorn_is_clear(tmp_path, fps):
    assert fly_past(tmp_path, 0, fps, "round", seed=fps).verdict == "clear"


def test_a_freeze_is_named_and_rules_out_clear(tmp_path):
    frames = [net(False, 3 * min(number, 30)) for number in range(48)]
    result = inspected(tmp_path / "dive.mp4", frames, fps=5)
    assert result.summary.verdict == "inconclusive"
    assert "frozen" in (result.folder / "report.html").read_text("utf-8")


def test_a_second_video_stream_is_named_and_rules_out_clear(tmp_path):
    with av.open(tmp_path / "two.mkv", "w") as file:
        streams = [file.add_stream("libx264", 5, width=480, height=320) for _ in range(2)]
        for torn, stream in enumerate(streams):
            for left in range(3):
                file.mux(stream.encode(av.VideoFrame.from_ndarray(net(torn, 3 * left), "rgb24")))
            file.mux(stream.encode())
    summary = inspect_footage([tmp_path / "two.mkv"], OPTIONS, tmp_path / "out").summary
    assert summary.verdict == "inconclusive"
    assert "2 video streams" in summary.sources[0].problem


@pytest.mark.parametrize("meshes", [2, 4])
def test_a_straight_gap_from_side_to_side_is_not_taken_for_a_rope(tmp_path, meshes):
    frames = [net(False, 3 * number) for number in range(6)]
    for frame in frames:
        frame[143 : 138 + 20 * meshes] = np.median(frame, axis=(0, 1))
    assert inspected(tmp_path / "dive.mp4", frames, fps=5).summary.verdict != "clear"
