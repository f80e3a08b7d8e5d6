"""What an inspection was asked to do. Work is resumed only for the very same job."""

import math
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Literal, Self
from urllib.parse import quote, unquote

from pydantic import AwareDatetime, BaseModel, Field, model_validator

from aquatwin.core.arrays import Image
from aquatwin.core.camera import CameraModel
from aquatwin.core.errors import InputError
from aquatwin.core.settings import Settings
from aquatwin.hw_adapters.video.media import Media, find_media
from aquatwin.hw_adapters.video.reader import VideoFile
from aquatwin.hw_adapters.video.stills import read_still
from aquatwin.perception.black_bars import field_width_px
from aquatwin.reporting.summary import ModelUsed


class InspectOptions(Settings):
    """What is known about the net and the camera. Defects are found without any of it."""

    mesh_mm: float | None = Field(default=None, ge=1, le=1000)
    """Bar length of the mesh, knot to knot. It gives holes their size."""
    hfov_deg: float | None = Field(default=None, ge=5, le=170)
    """Field of view across the picture, under water. With the mesh, it gives range and angles."""
    camera: CameraModel | None = None
    """A calibrated camera, in place of the field of view."""

    @model_validator(mode="after")
    def _one_camera(self) -> Self:
        if self.hfov_deg is not None and self.camera is not None:
            raise ValueError("give --hfov-deg or --camera, not both")
        return self

    @property
    def mesh_m(self) -> float | None:
        return None if self.mesh_mm is None else self.mesh_mm / 1000

    def camera_for(self, path: Path, image: Image) -> CameraModel | None:
        height, width = image.shape[:2]
        if self.hfov_deg is not None:
            half_width = math.tan(math.radians(self.hfov_deg) / 2) * width / field_width_px(image)
            return CameraModel.from_hfov(width, height, 2 * math.atan(half_width))
        if (camera := self.camera) is None:
            return None
        if not camera.has_shape(width, height):
            raise InputError(
                f"{path}: {width} x {height} is not the shape of the camera file's "
                f"{camera.width} x {camera.height}; use this camera's own file, or --hfov-deg"
            )
        return camera.resized(width, height)


class Footage(BaseModel, frozen=True):
    """One input file, as it was when the job began."""

    name: str
    quoted_path: str  # a file's name need not be valid Unicode, which JSON has to be
    is_video: bool
    stamp: tuple[int, int] | None  # size and time of last change
    duration_s: float | None = None
    filmed: AwareDatetime | None = None  # as a video states it

    @property
    def path(self) -> Path:
        return Path(unquote(self.quoted_path, errors="surrogateescape"))

    @property
    def unchanged(self) -> bool:
        return _stamp(self.path) == self.stamp


class Job(BaseModel, frozen=True):
    format: Literal[1] = 1
    program_version: str
    footage: tuple[Footage, ...]
    options: InspectOptions
    models: tuple[ModelUsed, ...]
    use_of_a_log: bool = False  # which log, and which pen, matter only after the analysis

    def differences(self, other: Self) -> list[str]:
        return [name.replace("_", " ") for name, value in self if getattr(other, name) != value]


def plan_job(
    inputs: Sequence[Path], options: InspectOptions, models: Sequence[Path], logged: bool = False
) -> Job:
    """Refuse a bad file that was named. One that lies in a folder among good ones is let pass."""
    footage: list[Footage] = []
    problems: list[InputError] = []
    named = set(inputs)
    for media in find_media(inputs):
        video = None
        try:
            # Stills are slow to check, and one good file is enough to start.
            if media.is_video or media.path in named or len(problems) == len(footage):
                video = _check(media, options)
        except InputError as problem:
            if media.path in named:
                raise
            problems.append(problem)
        footage.append(_describe(media, video))
    if len(problems) == len(footage):
        raise problems[0]
    return Job(
        program_version=version("aquatwin"),
        footage=tuple(footage),
        options=options,
        models=tuple(map(ModelUsed.of, models)),
        use_of_a_log=logged,
    )


def _check(media: Media, options: InspectOptions) -> VideoFile | None:
    """Raise InputError if the file cannot be inspected. A video is returned."""
    if media.is_video:
        video = VideoFile(media.path)
        options.camera_for(media.path, next(video.frames()).image)
        return video
    options.camera_for(media.path, read_still(media.path))
    return None


def _describe(media: Media, video: VideoFile | None) -> Footage:
    return Footage(
        name=media.name,
        quoted_path=quote(str(media.path.resolve()), errors="surrogateescape"),
        is_video=media.is_video,
        stamp=_stamp(media.path),
        duration_s=video.duration_s if video else None,
        filmed=video.created.astimezone() if video and video.created else None,
    )


def _stamp(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns
