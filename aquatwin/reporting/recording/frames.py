"""A recording's camera frames: H.264, or JPEG in format 1."""

from typing import Any, NamedTuple, Self

from aquatwin.core.arrays import Image
from aquatwin.core.storage.h264 import FrameDecoder, is_keyframe
from aquatwin.core.storage.jpeg import decode_picture
from aquatwin.reporting.recording.messages import seconds


class StoredFrame(NamedTuple):
    time_s: float
    sequence: int  # of its message
    data: bytes
    is_video: bool

    @classmethod
    def of(cls, message: Any, sequence: int) -> Self:
        is_video = message.format == "h264"
        stamp = message.timestamp if is_video else message.header.stamp
        return cls(seconds(stamp), sequence, bytes(message.data), is_video)

    @property
    def stands_alone(self) -> bool:
        return not self.is_video or is_keyframe(self.data)


class Playback:
    """Takes stored frames in order. After a lost one, none decodes until the next keyframe."""

    def __init__(self) -> None:
        self._decoder = FrameDecoder()
        self._awaited: int | None = None

    def admit(self, frame: StoredFrame) -> bool:
        """Move on to this frame, and tell whether it can be decoded."""
        decodable = frame.stands_alone or frame.sequence == self._awaited
        self._awaited = frame.sequence + 1 if decodable else None
        return decodable

    def skip(self, frame: StoredFrame) -> None:
        if self.admit(frame) and frame.is_video:
            self._decoder.skip(frame.data)

    def decode(self, frame: StoredFrame) -> Image | None:
        if not self.admit(frame):
            return None
        return self._decoder.decode(frame.data) if frame.is_video else decode_picture(frame.data)


class GroupOfPictures:
    """A keyframe and the frames that depend on it. Asked for in order, each is decoded once."""

    def __init__(self, frames: list[StoredFrame]) -> None:
        self.times_s = [frame.time_s for frame in frames]
        self._frames, self._playback, self._decoded = frames, Playback(), 0

    def image(self, time_s: float) -> Image | None:
        wanted = self.times_s.index(time_s)
        for frame in self._frames[self._decoded if self._decoded <= wanted else 0 : wanted]:
            self._playback.skip(frame)
        self._decoded = wanted + 1
        return self._playback.decode(self._frames[wanted])
