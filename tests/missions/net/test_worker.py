import threading

import numpy as np
import pytest

from aquatwin.core.net import NetPlace, NetPose
from aquatwin.core.observation import Observation, Reading
from aquatwin.missions.inspector import NetInspector, Viewpoint
from aquatwin.missions.net.worker import InspectionWorker
from aquatwin.perception.segmentation.segmenter import NetSegmenter
from tests.missions.inspector.footage import CAMERA, MESH_M, net_with, render

OPEN_WATER = np.full((90, 160, 3), 90, np.uint8)
UNKNOWN = Viewpoint(pose=None)


def looks(worker, frame_times_s):
    """By tick of 0.1 s, the time of the frame whose findings came."""
    ticks = (Observation(n / 10, Reading(t, OPEN_WATER)) for n, t in enumerate(frame_times_s))
    results = (worker.poll(observation, UNKNOWN) for observation in ticks)
    return {tick: look.view.time_s for tick, look in enumerate(results) if look}


@pytest.mark.parametrize(
    ("rate_hz", "expected"),
    [
        (10, {1: 0.0, 2: 0.1, 3: 0.2, 4: 0.3, 5: 0.4, 6: 0.5, 7: 0.6}),
        (5, {2: 0.0, 4: 0.2, 6: 0.4}),
        (2, {2: 0.0, 7: 0.5}),
    ],
)
def test_findings_come_a_fifth_of_a_second_later_or_with_the_next_search(rate_hz, expected):
    assert looks(InspectionWorker(NetInspector(), rate_hz), [n / 10 for n in range(8)]) == expected


def keyframes_s(net, speed_m_s):
    """The frames that are analysed while the viewpoint moves. The picture stays as it is."""
    inspector = NetInspector(CAMERA.model, MESH_M, dense_interval_s=0.2)
    worker, image, results = InspectionWorker(inspector, 5), render(net), []
    for time_s in np.arange(13) / 10:
        viewpoint = Viewpoint(NetPose(1.0, 0.0), NetPlace(speed_m_s * time_s, 2.0))
        results.append(worker.poll(Observation(time_s, Reading(time_s, image)), viewpoint))
    return [result.view.time_s for result in results if result]


def test_whole_net_is_analysed_each_time_that_a_fifth_of_the_picture_is_new():
    assert keyframes_s(net_with(), 0.0) == [0.0, 0.9]
    assert keyframes_s(net_with(), 0.65) == [0.0, 0.5, 1.0]  # the picture is 1.45 m wide
    assert keyframes_s(net_with(), 2.0) == [0.0, 0.2, 0.4, 0.6, 0.8, 1.0]


def test_a_candidate_is_followed_without_waiting_for_a_keyframe():
    assert keyframes_s(net_with((0.0, 2.0, 8)), 0.0)[:2] == [0.0, 0.3]


def test_the_last_frame_before_the_video_stops_is_reported_once():
    assert looks(InspectionWorker(NetInspector(), 5), [0.0, 0.1, *[0.2] * 6]) == {2: 0.0, 4: 0.2}


def test_control_goes_on_while_a_frame_is_searched():
    ticked_on = threading.Event()

    class Slow(NetSegmenter):
        def segment(self, *arguments, **options):
            assert ticked_on.wait(timeout=30)
            return super().segment(*arguments, **options)

    inspector = NetInspector(segmenter=Slow("net-segmenter"))
    worker, frame = InspectionWorker(inspector, 5), Reading(0.0, OPEN_WATER)
    assert not any(worker.poll(Observation(time_s, frame), UNKNOWN) for time_s in (0.0, 0.1))
    ticked_on.set()
    assert not worker.poll(Observation(0.2, frame), UNKNOWN).view.net_visible
