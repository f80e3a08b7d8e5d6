import pytest

from aquatwin.core.observation import FramePlace
from aquatwin.workflows.inspect import proxies as module
from aquatwin.workflows.inspect.proxies import Proxies
from tests.hw_adapters.video.films import number_of, numbered

PLACES = [FramePlace(number, number / 5) for number in range(4)]
DECODED_WIDTH = 64  # tells a frame that came from the video


def originals(_, places):
    return (numbered(place.number, DECODED_WIDTH) for place in places)


@pytest.mark.parametrize(
    ("full_size", "disk_share", "widths"),
    [
        (False, 0.25, [960, DECODED_WIDTH, 1920, 1920]),
        (True, 0.25, [DECODED_WIDTH, DECODED_WIDTH, 1920, 1920]),
        (False, 0, 4 * [DECODED_WIDTH]),
    ],
)
def test_only_frames_with_no_large_enough_proxy_are_decoded(
    tmp_path, monkeypatch, full_size, disk_share, widths
):
    monkeypatch.setattr(module, "DISK_SHARE", disk_share)
    with Proxies(tmp_path) as proxies:
        for number, min_scale in ((0, 0.0), (2, 0.6), (3, 4.0)):
            proxies.add("a.mp4", number, numbered(number, 1920, 1080), min_scale)
        frames = list(proxies.before(originals, full_size=full_size)("a.mp4", PLACES))
    assert [number_of(frame) for frame in frames] == [0, 1, 2, 3]
    assert [frame.shape[1] for frame in frames] == widths
    assert not list(tmp_path.iterdir())
