"""A camera's frames as H.264, with no latency: each frame gives one packet, and each packet one.

H.264 defines its decoding to the bit, and OpenCV converts colours in integers, so a packet gives
the same pixels on every machine.
"""

from fractions import Fraction
from typing import NamedTuple

import av
import cv2
import numpy as np
from av.video.codeccontext import VideoCodecContext
from av.video.reformatter import ColorRange, Colorspace

from aquatwin.core.arrays import Image
from aquatwin.core.numerics.images import resized
from aquatwin.core.observation import Reading

KEYFRAME_INTERVAL = 20  # frames
# A constant rate, because at a constant quality a faint net at the limit of sight is smoothed away.
REFERENCE_KBIT, REFERENCE_PIXELS = 90, 640 * 360  # for each frame
RATE_EXPONENT = 0.75  # a larger picture needs fewer bits for each pixel
BUFFER_FRAMES = 5
_NOMINAL_RATE_HZ = 10  # x264 budgets by the second
_SEQUENCE_PARAMETER_SET = b"\0\0\0\1\x67"  # which starts every keyframe
# Cb and Cr of ITU-R BT.601, in its limited range. OpenCV is quickest with a third row.
_CHROMA_FROM_RGB = np.array(
    [[-0.1482, -0.2910, 0.4392, 128], [0.4392, -0.3678, -0.0714, 128], [0, 0, 0, 0]]
)
_X264_SETTINGS = {
    "keyint": KEYFRAME_INTERVAL,
    "cpu-independent": 1,
    "qpmin": 12,  # any finer is wasted on a plain picture
    "qpmax": 29,  # a picture that would need more exceeds the rate instead
    "subme": 1,  # twine moves by fractions of a pixel
    "8x8dct": 1,
    "deadzone-inter": 14,  # keeps faint twine
    "chroma-qp-offset": -6,  # in cloudy water, fouled twine shows only by its colour
}


class VideoPacket(NamedTuple):
    """One frame's bytes, in Annex B form."""

    data: bytes
    stream: object  # what identifies its encoder
    number: int

    def follows(self, last: "VideoPacket | None") -> bool:
        """Whether it can be decoded straight after that one."""
        is_next = last is not None and (last.stream, last.number + 1) == (self.stream, self.number)
        return is_next or is_keyframe(self.data)


class VideoFrame(Reading[Image]):
    """A frame with the packet that gives its pixels. A changed copy has none."""

    def __init__(self, time_s: float, value: Image, packet: VideoPacket | None = None) -> None:
        self.packet = packet
        super().__init__(time_s, value)


def is_keyframe(data: bytes) -> bool:
    return data.startswith(_SEQUENCE_PARAMETER_SET)


class FrameDecoder:
    """Takes a stream's packets in order, from a keyframe on."""

    def __init__(self) -> None:
        self._codec = av.CodecContext.create("h264", "r")
        self._codec.thread_count = 1

    def skip(self, data: bytes) -> None:
        """For a frame that only later ones need."""
        self._codec.decode(av.Packet(data))

    def decode(self, data: bytes) -> Image:
        (frame,) = self._codec.decode(av.Packet(data))
        planes = frame.to_ndarray()
        if frame.format.name == "yuv420p":
            return np.asarray(cv2.cvtColor(planes, cv2.COLOR_YUV2RGB_I420), np.uint8)
        pixels = planes[[0, 2, 1]].transpose(1, 2, 0)
        return np.asarray(cv2.cvtColor(pixels, cv2.COLOR_YCrCb2RGB), np.uint8)


class FrameEncoder:
    """Makes one decodable stream of the frames that it is given, in order."""

    def __init__(self) -> None:
        self._codec: VideoCodecContext | None = None
        self._decoder = FrameDecoder()
        self._last: VideoPacket | None = None

    def encode(self, frame: Reading[Image]) -> VideoFrame:
        """The frame as it decodes. One whose own packet continues the stream is kept as it is."""
        if isinstance(frame, VideoFrame) and frame.packet and frame.packet.follows(self._last):
            self._last, self._codec = frame.packet, None
            return frame
        self._last = self._compress(frame.value)
        return VideoFrame(frame.time_s, self._decoder.decode(self._last.data), self._last)

    def _compress(self, image: Image) -> VideoPacket:
        picture, codec, last = _planar(image), self._codec, self._last
        if codec and last and (codec.width, codec.height) == (picture.width, picture.height):
            stream, picture.pts = last.stream, last.number + 1
        else:
            self._codec = codec = _x264(picture)
            stream, picture.pts = object(), 0
        (packet,) = codec.encode(picture)
        return VideoPacket(bytes(packet), stream, picture.pts)


def _planar(image: Image) -> av.VideoFrame:
    """Colour is stored for blocks of 2 x 2 pixels, or for each pixel if a side is odd."""
    if image.shape[0] % 2 or image.shape[1] % 2:
        planes = np.asarray(cv2.cvtColor(image, cv2.COLOR_RGB2YCrCb), np.uint8).transpose(2, 0, 1)
        return av.VideoFrame.from_ndarray(planes[[0, 2, 1]], format="yuvj444p")
    # OpenCV takes a block's colour from its first pixel, whose noise would use up the bits.
    block_means = resized(image, image.shape[1] // 2, image.shape[0] // 2)
    planes = np.asarray(cv2.cvtColor(image, cv2.COLOR_RGB2YUV_I420), np.uint8)
    blue, red, _ = cv2.split(cv2.transform(block_means, _CHROMA_FROM_RGB))
    planes[len(image) :].reshape(2, *blue.shape)[:] = blue, red
    return av.VideoFrame.from_numpy_buffer(planes, format="yuv420p")


def _x264(like: av.VideoFrame) -> VideoCodecContext:
    frame_kbit = REFERENCE_KBIT * (like.width * like.height / REFERENCE_PIXELS) ** RATE_EXPONENT
    frame_kbit = max(round(frame_kbit), REFERENCE_KBIT)  # with less, a faint fry is lost in noise
    rate = dict.fromkeys(("bitrate", "vbv-maxrate"), frame_kbit * _NOMINAL_RATE_HZ)
    settings = _X264_SETTINGS | rate | {"vbv-bufsize": frame_kbit * BUFFER_FRAMES}
    codec = av.CodecContext.create("libx264", "w")
    assert isinstance(codec, VideoCodecContext)
    codec.width, codec.height, codec.pix_fmt = like.width, like.height, like.format.name
    codec.framerate, codec.time_base = Fraction(_NOMINAL_RATE_HZ), Fraction(1, _NOMINAL_RATE_HZ)
    codec.colorspace = Colorspace.ITU601  # as OpenCV converts
    codec.color_range = ColorRange.MPEG if codec.pix_fmt == "yuv420p" else ColorRange.JPEG
    codec.thread_count = 1  # more would make the rate control differ from run to run
    codec.options = {
        "preset": "ultrafast",
        "tune": "zerolatency",
        "x264-params": ":".join(f"{name}={value}" for name, value in settings.items()),
    }
    return codec
