"""Reading video files."""

import itertools
import math
import re
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.container import InputContainer
from av.video.reformatter import VideoReformatter

from aquatwin.core.arrays import Image
from aquatwin.core.camera import MAX_IMAGE_SIDE_PX
from aquatwin.core.errors import InputError
from aquatwin.core.observation import FramePlace
from aquatwin.hw_adapters.video.stills import check_file, check_size

# FFmpeg also opens lists of other files or addresses, scripts, single pictures and plain text.
_NOT_VIDEOS = re.compile(
    r"hls|dash|webm_dash_manifest|concat|imf|sdp|rtp|rtsp|vobsub|avisynth|vapoursynth|lavfi"
    r"|image2|image2pipe|(?!jpeg_)\w+_pipe|ico|tty|bin|xbin|adf|idf"
)
CONTAINERS = ",".join(name for name in av.formats_available if not _NOT_VIDEOS.fullmatch(name))
ASSUMED_FPS = 25.0  # FFmpeg's own guess for a stream that states no rate
SEEK_MARGINS_S = (0.0, 10.0)  # in files with no index, a seek can land after the wanted key frame
WORTH_SEEKING_S = 5.0  # shorter gaps are quicker to decode through
MISSING_END_S = 0.5  # a stated length can overshoot the last picture by this much in a whole file
SAME_TIME_S = 1e-4
EARLIEST_YEAR = 2001  # a camera whose clock was never set says 1904, 1970 or 2000
# Cameras write tags in any encoding. PyAV 19 takes them as they are, and has no such option.
_ANY_TAGS: dict[str, Any] = {"metadata_errors": "ignore"} if av.__version__ < "19" else {}
_CREATION_TAGS = ("creation_time", "date")

DAMAGED = "damaged or truncated: some frames could not be decoded, and the rest were read"


@dataclass(frozen=True)
class Frame:
    number: int
    time_s: float
    image: Image


FIRST_FRAME = FramePlace(0, 0.0)
_Decoded = tuple[FramePlace, av.VideoFrame]


class VideoFile:
    """A video as a player shows it: upright, with square pixels, and on its own time stamps."""

    def __init__(self, path: Path, max_side_px: int = MAX_IMAGE_SIDE_PX, threads: int = 1) -> None:
        """Frames larger than `max_side_px` are scaled down, which also makes them quicker."""
        check_file(path)
        self.path = path
        self.damage: str | None = None  # what reading has found to be wrong with the file
        self._threads = threads  # that decode, each a frame of its own
        self._shrinker, self._converter = VideoReformatter(), VideoReformatter()
        with self._open() as container:
            stream = container.streams.video[0]
            check_size(path, stream.codec_context.width, stream.codec_context.height)
            self.unread = _unread_streams(container)  # why some of the file is not in `frames`
            first = next(self._decode(container), None)
            if first is None:
                raise InputError(f"{path}: this video holds no readable picture")
            self.fps = float(stream.guessed_rate or stream.average_rate or ASSUMED_FPS)
            # AVI stamps pictures in the order stored; with B-frames, they are shown in another.
            shuffled = container.format.name == "avi" and stream.codec_context.has_b_frames
            self._origin_s = None if first.pts is None or shuffled else first.time
            self.duration_s = _stated_duration_s(container)
            self.created = _stated_creation(container)
            width = round(first.width * float(stream.sample_aspect_ratio or 1))
            check_size(path, width, first.height)
            scale = min(max_side_px / max(width, first.height), 1)
            self._unturned = round(width * scale) or 1, round(first.height * scale) or 1
            self._quarter_turns = round(first.rotation / 90) % 4
        self.width, self.height = self._unturned[:: -1 if self._quarter_turns % 2 else 1]

    def frames(
        self, rate_hz: float | None = None, start: FramePlace = FIRST_FRAME
    ) -> Iterator[Frame]:
        """From `start` on: every frame, or the first one in each 1 / `rate_hz` of the video."""
        last_tick = None
        for place, picture in self._read(start):
            tick = self.tick(place.time_s, rate_hz) if rate_hz else place
            if tick != last_tick:
                last_tick = tick
                yield Frame(*place, self._upright(picture))

    def tick(self, time_s: float, rate_hz: float) -> int:
        """Which 1 / `rate_hz` of the video a frame falls in."""
        # Half a frame of slack keeps the spacing even when time stamps are rounded.
        return math.floor((time_s + 0.5 / self.fps) * rate_hz)

    def images_at(self, places: Sequence[FramePlace]) -> Iterator[Image]:
        """Frames that an earlier reading gave, in ascending order."""
        runs: list[list[FramePlace]] = []
        for place in places:
            if not runs or place.time_s - runs[-1][-1].time_s > WORTH_SEEKING_S:
                runs.append([])
            runs[-1].append(place)
        for run in runs:
            wanted = {place.number for place in run}
            with closing(self._read(run[0])) as decoded:
                for place, picture in itertools.islice(decoded, run[-1].number - run[0].number + 1):
                    if place.number in wanted:
                        yield self._upright(picture)

    def between(self, first_s: float, last_s: float) -> Iterator[tuple[float, Image]]:
        """The time and picture of each frame in an interval, without decoding all before it."""
        for margin_s in (*SEEK_MARGINS_S, math.inf):
            with self._open() as container:
                start = FIRST_FRAME
                pictures: Iterator[av.VideoFrame] = self._decode(container)
                if self._origin_s is not None and first_s > margin_s + WORTH_SEEKING_S:
                    pictures = self._from_key_frame(container, first_s - margin_s)
                    if not (first := next(pictures, None)) or not self._stamp_s(first) <= first_s:
                        continue
                    start = FramePlace(0, self._stamp_s(first))
                    pictures = itertools.chain([first], pictures)
                for (_, time_s), picture in self._placed(pictures, start):
                    if time_s > last_s:
                        return
                    if time_s > first_s - SAME_TIME_S:
                        yield time_s, self._upright(picture)
                return

    @contextmanager
    def _open(self) -> Iterator[InputContainer]:
        local = f"file:{self.path.absolute()}"  # whatever it is called, it is not an address
        options = {"format_whitelist": CONTAINERS, "protocol_whitelist": "file"}
        try:
            with av.open(local, container_options=options, **_ANY_TAGS) as opened:
                if not opened.streams.video or opened.streams.video[0].codec_context is None:
                    raise InputError(f"{self.path}: this file holds no video that can be decoded")
                decoder = opened.streams.video[0].codec_context
                decoder.thread_type, decoder.thread_count = "FRAME", self._threads
                yield opened
        except PermissionError as error:
            raise InputError(f"{self.path}: {error.strerror}") from error
        except av.FFmpegError as error:
            raise InputError(
                f"{self.path}: not a video, or one that was truncated before its index was "
                "written; copy it from the camera again, or repair it with a tool such as untrunc"
            ) from error

    def _decode(self, container: InputContainer) -> Iterator[av.VideoFrame]:
        """Every picture that can be decoded. A damaged stretch does not hide what follows it."""
        stream = container.streams.video[0]
        try:
            for packet in container.demux(stream):
                try:
                    pictures = stream.decode(packet)
                except av.FFmpegError:
                    self.damage = DAMAGED
                    continue
                if packet.is_corrupt or any(picture.is_corrupt for picture in pictures):
                    self.damage = DAMAGED
                yield from pictures
        except av.FFmpegError:
            self.damage = DAMAGED

    def _read(self, start: FramePlace) -> Generator[_Decoded, None, None]:
        for margin_s in SEEK_MARGINS_S if start != FIRST_FRAME else ():
            with self._open() as container:
                if (pictures := self._seek(container, start.time_s, margin_s)) is not None:
                    yield from self._placed(pictures, start)
                    return
        with self._open() as container:
            decoded = self._placed(self._decode(container), FIRST_FRAME)
            yield from itertools.islice(decoded, start.number, None)

    def _seek(
        self, container: InputContainer, time_s: float, margin_s: float
    ) -> Iterator[av.VideoFrame] | None:
        """The pictures from the one stamped `time_s` on, or None if seeking misses that one."""
        if self._origin_s is None:
            return None
        known_damage = self.damage
        pictures = self._from_key_frame(container, time_s - margin_s)
        first = next((p for p in pictures if self._stamp_s(p) > time_s - SAME_TIME_S), None)
        self.damage = known_damage  # landing between key frames is no fault of the file's
        if first is None or self._stamp_s(first) > time_s + SAME_TIME_S:
            return None
        return itertools.chain([first], pictures)

    def _from_key_frame(self, container: InputContainer, time_s: float) -> Iterator[av.VideoFrame]:
        """The pictures from a key frame near this time, or none if the file cannot seek."""
        try:
            container.seek(round(max(0.0, (self._origin_s or 0) + time_s) * av.time_base))
        except av.FFmpegError:
            return iter(())
        return itertools.dropwhile(lambda p: not p.key_frame, self._decode(container))

    def _placed(self, pictures: Iterator[av.VideoFrame], start: FramePlace) -> Iterator[_Decoded]:
        """Number and time each picture. Time always advances, even where stamps jump back."""
        time_s, last_frame_s = start.time_s, 1 / self.fps
        for number, picture in enumerate(pictures, start.number):
            if number > start.number:
                stamp_s = self._stamp_s(picture)
                time_s = round(stamp_s if stamp_s > time_s else time_s + 1 / self.fps, 9)
            last_frame_s = float(picture.duration * (picture.time_base or 0)) or 1 / self.fps
            yield FramePlace(number, time_s), picture
        end_s = time_s + last_frame_s
        if self.duration_s is not None and end_s < self.duration_s - MISSING_END_S:
            self.damage = f"truncated: read to the cut at {end_s:.1f} s of {self.duration_s:.1f} s"

    def _stamp_s(self, picture: av.VideoFrame) -> float:
        """NaN where the file has no stamp to go by."""
        if self._origin_s is None or picture.time is None:
            return math.nan
        return picture.time - self._origin_s

    def _upright(self, picture: av.VideoFrame) -> Image:
        width, height = self._unturned
        try:
            # Shrinking and converting take a third of the time as two steps.
            if width < picture.width and picture.format.is_planar:
                picture = self._shrinker.reformat(picture, width, height, interpolation="AREA")
            rgb = self._converter.reformat(picture, width, height, "rgb24").to_ndarray()
        except av.FFmpegError as error:
            raise InputError(
                f"{self.path}: its colour space cannot be read; export it as ordinary H.264"
            ) from error
        return np.ascontiguousarray(np.rot90(rgb, self._quarter_turns), dtype=np.uint8)


def _stated_creation(container: InputContainer) -> datetime | None:
    """Trail cameras' AVI files state it as `date`, where a day alone says too little."""
    for tags in (container.metadata, container.streams.video[0].metadata):
        for stated in filter(lambda x: ":" in x, (tags.get(key, "") for key in _CREATION_TAGS)):
            with suppress(ValueError):
                if (created := datetime.fromisoformat(stated)).year >= EARLIEST_YEAR:
                    return created
    return None


def _unread_streams(container: InputContainer) -> str | None:
    """Cover pictures, which drones and editors attach, are no footage."""
    count = sum(not x.disposition & x.disposition.attached_pic for x in container.streams.video)
    if count < 2:
        return None
    return (
        f"only the first of its {count} video streams was read; save each as a file of its own, "
        "as with: ffmpeg -i FILE -map 0:v:1 -c copy second.mkv"
    )


def _stated_duration_s(container: InputContainer) -> float | None:
    stream = container.streams.video[0]
    # The length of a cut AVI is estimated from what is left, but its header counts the frames.
    ticks = stream.frames if container.format.name == "avi" else stream.duration
    if ticks and stream.time_base:
        return float(ticks * stream.time_base)
    # Matroska's own length is that of its longest track, which may be the sound.
    if tag := re.fullmatch(r"(\d+):(\d+):(\d+\.?\d*)", stream.metadata.get("DURATION", "")):
        end_s = 3600 * int(tag[1]) + 60 * int(tag[2]) + float(tag[3])
        return end_s - float((stream.start_time or 0) * (stream.time_base or 0))
    return container.duration / av.time_base if container.duration else None
