"""The pictures and video that let a person check the verdict.

Each is kept as a file in the results folder. When the footage has since been moved, a rebuilt
report shows the files that are there.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import numpy as np

from aquatwin.core.arrays import Image
from aquatwin.core.numerics.images import shrunk
from aquatwin.core.observation import FramePlace
from aquatwin.core.storage.files import replacing
from aquatwin.core.storage.jpeg import encode_jpeg
from aquatwin.hw_adapters.video.writer import DEFAULT_QUALITY, VideoWriter
from aquatwin.missions.inspector.survey.entries import Entry
from aquatwin.missions.inspector.survey.stretches import frame_step_s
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
            nearby = np.abs(source.frames.time_s - source.frames.time_s[row]) <= CLIP_REACH_S
            frames = self._annotated(source, np.flatnonzero(nearby).tolist())
            _save_video(self.folder / clip, frames, 1 / frame_step_s(source))
        path = close_up_path(self.folder, entry)
        colour = AMBER if entry.candidate else RED
        frames = _images(self.fetch, source, [row])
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
        step_s = self._stride * frame_step_s(max(videos, key=len))
        if step_s > MAX_OVERVIEW_STEP_S and self._stride > 1:
            return None
        speed = math.ceil(MIN_OVERVIEW_FPS * step_s) if self._stride > 1 else 1
        frames = (frame for video in videos for frame in self._annotated(video, self._rows(video)))
        _save_video(path, frames, speed / step_s, OVERVIEW_QUALITY)
        caption = (
            f"{f'At {speed} times the real speed. ' if speed > 1 else ''}An amber box is something "
            "suspected in that frame. A red one is a confirmed defect, at its best frame."
        )
        _save_picture(self.folder / COVER_FILE, self._small(videos[0], len(videos[0]) // 2))
        cover = Picture.saved(self.folder / COVER_FILE, "", caption)
        return Video.embedded(path, cover) if path.exists() else None

    @property
    def _stride(self) -> int:
        return math.ceil(sum(map(len, self.survey.videos)) / OVERVIEW_FRAMES)

    def _frame_path(self, source: Source, row: int) -> Path:
        position, frame = self.survey.sources.index(source) + 1, source.frames.place(row)
        return self.folder / "pictures" / f"source-{position}-frame-{frame.number}.jpg"

    def _rows(self, video: Source) -> list[int]:
        best = filter(None, map(self.survey.best_shot, self.survey.defects_in(video)))
        return sorted({*range(0, len(video), self._stride), *(shot.row for shot in best)})

    def _annotated(self, source: Source, rows: Sequence[int]) -> Iterator[Image]:
        defects = self.survey.defects_in(source)
        for row, image in zip(rows, _images(self.fetch_small, source, rows), strict=True):
            yield annotated(image, source, row, defects)

    def _small(self, source: Source, row: int) -> Iterator[Image]:
        return (shrunk(x, VIDEO_SIDE_PX) for x in _images(self.fetch_small, source, [row]))


def _images(fetch: Fetch, source: Source, rows: Sequence[int]) -> Iterator[Image]:
    images = iter(fetch(source.name, [source.frames.place(row) for row in rows]))
    for _ in rows:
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
