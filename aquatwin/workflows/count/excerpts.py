"""A live camera leaves no clips, so the seconds around each finding are saved for review."""

from collections import deque
from pathlib import Path

from aquatwin.core.arrays import Image
from aquatwin.core.storage.files import replacing
from aquatwin.core.storage.jpeg import decode_picture, encode_jpeg
from aquatwin.hw_adapters.video.writer import VideoWriter, at_even_rate
from aquatwin.missions.fishway.counter import RATE_HZ

KEPT_S = 40.0  # a track is settled at most some ten seconds after its end
REACH_S = 3.0  # before and after the moment of a finding


def excerpt_path(folder: Path, number: int) -> Path:
    return folder / "excerpts" / f"{number:06}.mp4"


class RecentFrames:
    def __init__(self) -> None:
        self._jpegs: deque[tuple[float, bytes]] = deque(maxlen=round(KEPT_S * RATE_HZ))

    def add(self, time_s: float, image: Image) -> None:
        self._jpegs.append((time_s, encode_jpeg(image)))

    def around(self, time_s: float) -> list[tuple[float, bytes]]:
        return [frame for frame in self._jpegs if abs(frame[0] - time_s) <= REACH_S]


def save_excerpt(path: Path, jpegs: list[tuple[float, bytes]]) -> None:
    frames = ((t, x) for t, jpeg in jpegs if (x := decode_picture(jpeg)) is not None)
    path.parent.mkdir(exist_ok=True)
    with replacing(path) as partial, VideoWriter(partial, RATE_HZ) as writer:
        for _, image in at_even_rate(frames, RATE_HZ):
            writer.write(image)
