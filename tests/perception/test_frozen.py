import av
import cv2
import numpy as np
import pytest

from aquatwin.perception.frozen import FreezeDetector

FPS = 10


def scene(noise, count, seed=0):
    rng = np.random.default_rng(seed)
    wall = cv2.resize(np.random.default_rng(1).uniform(40, 200, (12, 20, 3)), (320, 192))
    grain = rng.normal(0, noise, (count, 192, 320, 1))
    return list((wall + grain).clip(0, 255).astype(np.uint8))


def encoded(frames, **options):
    encoder, decoder = av.CodecContext.create("libx264", "w"), av.CodecContext.create("h264", "r")
    encoder.width, encoder.height, encoder.pix_fmt, encoder.framerate = 320, 192, "yuv420p", FPS
    encoder.options = {"preset": "veryfast", "g": "20", **options}
    pictures = [av.VideoFrame.from_ndarray(frame, "rgb24") for frame in frames]
    packets = [packet for picture in (*pictures, None) for packet in encoder.encode(picture)]
    return [x.to_ndarray(format="rgb24") for p in (*packets, None) for x in decoder.decode(p)]


def frozen_since(frames):
    detector = FreezeDetector(min_duration_s=2)
    return [detector.feed(frame, number / FPS) for number, frame in enumerate(frames)]


def test_a_freeze_is_dated_from_its_start_and_ends_when_the_noise_is_back():
    live = scene(2, 10)
    since = frozen_since(live + [live[-1]] * 30 + scene(2, 15, seed=1))
    assert (since[25], since[39], since[-1]) == (None, 0.9, None)


@pytest.mark.parametrize("quality", ["18", "30"])
def test_a_frozen_picture_is_found_through_an_encoders_key_frames(quality):
    since = frozen_since(encoded(scene(3, 1) * 60, crf=quality))
    assert since[-1] == pytest.approx(0, abs=0.5)


def test_a_clock_that_runs_over_a_frozen_picture_does_not_hide_it():
    frames = [frame.copy() for frame in scene(3, 1) * 50]
    for number, frame in enumerate(frames):
        cv2.putText(frame, f"12:00:{number // FPS:02}", (8, 16), 0, 0.4, (255, 255, 255))
    assert frozen_since(frames)[-1] == 0


def test_a_still_scene_with_sensor_noise_is_live_also_once_encoded():
    assert set(frozen_since(scene(1, 40))) == {None}
    assert set(frozen_since(encoded(scene(4, 40), crf="23"))) == {None}


def test_a_small_thing_that_moves_through_a_scene_without_noise_keeps_it_live():
    frames = [frame.copy() for frame in scene(0, 1) * 40]
    for number, frame in enumerate(frames):
        cv2.circle(frame, (8 * number, 90), 6, (0, 0, 0), -1)
    assert set(frozen_since(frames)) == {None}
