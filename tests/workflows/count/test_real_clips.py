"""Real footage that no shipped model was trained on, with default settings."""

import pytest

from aquatwin.core.storage.tables import read_table
from aquatwin.hw_adapters.video.reader import VideoFile
from aquatwin.hw_adapters.video.writer import VideoWriter
from aquatwin.workflows.count.start import CountOptions, count_clips

ROWS = [("fishway", n) for n in range(9)] + [("hard_fishway", n) for n in range(5)]
# A pumpkinseed, a snake, a salmon that passes waving weed, and a fast shad.
QUICK_ROWS = (("fishway", 1), ("fishway", 3), ("fishway", 4), ("hard_fishway", 0))


def mirror(path, folder):
    video = VideoFile(path)
    with VideoWriter(folder / path.name, video.fps, quality=20) as writer:
        for frame in video.frames():
            writer.write(frame.image[:, ::-1].copy())
    return folder / path.name


@pytest.mark.parametrize("mirrored", [False, pytest.param(True, marks=pytest.mark.full)])
@pytest.mark.parametrize(
    ("name", "number"),
    [pytest.param(*row, marks=() if row in QUICK_ROWS else pytest.mark.full) for row in ROWS],
)
def test_real_clips_are_counted_exactly(request, real_data, tmp_path, name, number, mirrored):
    folder = real_data / name
    row = read_table(folder / "counts.csv", ("clips", "leftward", "rightward"))[number]
    clips = [folder / name for name in row.text("clips").split()]
    if clips[0].stem == "turtle":
        request.applymarker(pytest.mark.xfail(reason="it is counted: docs/counting.md"))
    expected = row.integer("leftward"), row.integer("rightward")
    if mirrored:
        clips, expected = [mirror(clip, tmp_path) for clip in clips], expected[::-1]
    metrics = count_clips(clips, CountOptions(upstream="left"), tmp_path / "out").summary.metrics
    assert (metrics["upstream"], metrics["downstream"], metrics["gaps"]) == (*expected, 0)
