"""The pictures and video that let a person check the verdict.

Each is kept as a file in the results folder. When the footage has since been moved, a rebuilt
report shows the files that are there.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np

from aquatwin.core.arrays import Image
from aquatwin.core.numerics.images import shrunk
from aquatwin.core.observation import FramePlace
from aquatwin.core.storage.files import replacing
from aquatwin.core.storage.jpeg import encode_jpeg
from aquatwin.hw_adapters.video.writer import DEFAULT_QUALITY, VideoWriter
from aquatwin.missions.inspector.survey.entries import Entry
from aquatwin.missions.inspector.survey.stretches import usual_step_s
from aquatwin.missions.inspector.survey.survey import NetSurvey, Source
from aquatwin.reporting.blocks import Picture, Video
from aquatwin.reporting.drawing import AMBER, RED
from aquatwin.reporting.net.footage.annotate import VIDEO_SIDE_PX, annotated, close_up

Fetch: TypeAlias = Callable[[str, Sequence[FramePlace]], Iterable[Image]]
"""A source's frames at these places, which ascend. It gives none if the source is gone."""

OVERVIEW_FILE = "annotated.mp4"
COVER_FILE = "pictures/video.jpg"
OVERVIEW_FRAMES = 400  # a few megabytes in the page
OVERVIEW_QUALITY = 28
MAX_OVERVIEW_STEP_S = 1.5  # with frames further apart, the eye loses its place on the net
MIN_OVERVIEW_FPS = 4.5
CLIP_REACH_S = 2.0  # before and after a defect's best frame


class FootageGone(Exception):
    """The frames that were analysed cannot be had again."""


class _Moment(NamedTuple):
    """A frame of a video. One between keyframes has the readings of the last of those."""

    place: FramePlace
    row: int
    is_analysed: bool


def close_up_path(folder: Path, entry: Entry) -> Path:
    return folder / "pictures" / f"defect-{entry.id}.jpg"


@dataclass(frozen=True)
class Evidence:
    folder: Path
    survey: NetSurvey
    fetch: Fetch
    fetch_small: Fetch  # whose frames need only be large enough for the video and the mosaic

    def defect_picture(self, entry: Entry, title: str, caption: str) -> Picture:
        """A close-up, linked to a clip of its own unless the overview shows every frame."""
        if (shot := self.survey.best_shot(entry)) is None:
            return Picture("", title, caption)
        source, row = shot
        if (box := entry.box) is None:
            return self.frame_picture(source, row, title, caption)
        clip = f"clips/defect-{entry.id}.mp4"
        if not source.is_still and self._stride > 1:
            moments, best_s = self._moments[source], source.frames.time_s[row]
            nearby = [x for x in moments if abs(x.place.time_s - best_s) <= CLIP_REACH_S]
            _save_video(self.folder / clip, self._annotated(source, nearby), 1 / _step_s(moments))
        path = close_up_path(self.folder, entry)
        colour = AMBER if entry.candidate else RED
        frames = _images(self.fetch, source, [source.frames.place(row)])
        _save_picture(path, (close_up(image, box, colour) for image in frames))
        return Picture.saved(path, title, caption, clip if (self.folder / clip).exists() else "")

    def frame_picture(self, source: Source, row: int, title: str, caption: str) -> Picture:
        path = self._frame_path(source, row)
        _save_picture(path, self._small(source, row))
        return Picture.saved(path, title, caption)

    def overview(self) -> Video | None:
        """All the videos end to end, sped up as needed; None if they are too long even so."""
        videos, path = self.survey.videos, self.folder / OVERVIEW_FILE
        if not videos:
            return None
        step_s = self._stride * _step_s(max(self._moments.values(), key=len))
        if step_s > MAX_OVERVIEW_STEP_S and self._stride > 1:
            return None
        speed = math.ceil(MIN_OVERVIEW_FPS * step_s) if self._stride > 1 else 1
        frames = (
            frame for video in videos for frame in self._annotated(video, self._sped_up(video))
        )
        _save_video(path, frames, speed / step_s, OVERVIEW_QUALITY)
        caption = (
            f"{f'At {speed} times the real speed. ' if speed > 1 else ''}An amber box is something "
            "suspected in that frame. A red one is a confirmed defect, at its best frame."
        )
        _save_picture(self.folder / COVER_FILE, self._small(videos[0], len(videos[0]) // 2))
        cover = Picture.saved(self.folder / COVER_FILE, "", caption)
        return Video.embedded(path, cover) if path.exists() else None

    @cached_property
    def _moments(self) -> dict[Source, list[_Moment]]:
        return {video: _moments_of(video) for video in self.survey.videos}

    @property
    def _stride(self) -> int:
        return math.ceil(sum(map(len, self._moments.values())) / OVERVIEW_FRAMES)

    def _frame_path(self, source: Source, row: int) -> Path:
        position, frame = self.survey.sources.index(source) + 1, source.frames.place(row)
        return self.folder / "pictures" / f"source-{position}-frame-{frame.number}.jpg"

    def _sped_up(self, video: Source) -> list[_Moment]:
        shots = filter(None, map(self.survey.best_shot, self.survey.defects_in(video)))
        best = (_Moment(video.frames.place(shot.row), shot.row, True) for shot in shots)
        return sorted({*self._moments[video][:: self._stride], *best})

    def _annotated(self, source: Source, moments: Sequence[_Moment]) -> Iterator[Image]:
        defects = self.survey.defects_in(source)
        images = _images(self.fetch_small, source, [moment.place for moment in moments])
        for moment, image in zip(moments, images, strict=True):
            yield annotated(image, source, moment.row, defects, boxed=moment.is_analysed)

    def _small(self, source: Source, row: int) -> Iterator[Image]:
        images = _images(self.fetch_small, source, [source.frames.place(row)])
        return (shrunk(image, VIDEO_SIDE_PX) for image in images)


def _moments_of(video: Source) -> list[_Moment]:
    frames = video.frames
    rows = np.searchsorted(frames.time_s, [place.time_s for place in video.between]) - 1
    between = (_Moment(*each, False) for each in zip(video.between, rows.tolist(), strict=True))
    return sorted([*(_Moment(frames.place(row), row, True) for row in range(len(video))), *between])


def _step_s(moments: Sequence[_Moment]) -> float:
    return usual_step_s(np.array([moment.place.time_s for moment in moments]))


def _images(fetch: Fetch, source: Source, places: Sequence[FramePlace]) -> Iterator[Image]:
    images = iter(fetch(source.name, places))
    for _ in places:
        if (image := next(images, None)) is None:
            raise FootageGone
        yield image


def _save_picture(path: Path, frames: Iterator[Image]) -> None:
    """Of the first frame."""
    path.parent.mkdir(exist_ok=True)
    with suppress(FootageGone), replacing(path) as partial:
        partial.write_bytes(encode_jpeg(next(frames)))


def _save_video(
    path: Path, frames: Iterable[Image], fps: float, quality: int = DEFAULT_QUALITY
) -> None:
    path.parent.mkdir(exist_ok=True)
    with (
        suppress(FootageGone),
        replacing(path) as partial,
        VideoWriter(partial, fps, quality) as writer,
    ):
        for frame in frames:
            writer.write(frame)
