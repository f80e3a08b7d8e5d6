from dataclasses import replace

import numpy as np

from aquatwin.core.storage.jpeg import JpegFrame

SPECKLED = np.random.default_rng(0).integers(0, 256, (32, 48, 3), np.uint8)


def test_a_frame_shows_the_pixels_that_its_bytes_give():
    frame = JpegFrame(0.0, SPECKLED)
    assert not np.array_equal(frame.value, SPECKLED)
    assert np.array_equal(frame.value, JpegFrame(0.0, JpegFrame.of(frame).jpeg).value)


def test_a_frame_with_another_picture_has_other_bytes():
    black = replace(JpegFrame(0.0, SPECKLED), value=np.zeros_like(SPECKLED))
    assert not JpegFrame(0.0, black.jpeg).value.any()
