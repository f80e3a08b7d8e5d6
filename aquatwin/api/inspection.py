"""`inspect`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from aquatwin.api.arguments import (
    AnyPath,
    AnyPaths,
    as_path,
    as_texts,
    optional_path,
    optional_text,
)
from aquatwin.core.camera import CameraModel
from aquatwin.core.errors import InputError
from aquatwin.core.pen import PenLayout
from aquatwin.core.process.progress import Progress, silent
from aquatwin.core.settings import validate
from aquatwin.hw_adapters.video.camera_file import load_camera
from aquatwin.workflows.inspect.dive.mapping import Dive
from aquatwin.workflows.inspect.job import InspectOptions
from aquatwin.workflows.inspect.report import InspectSummary
from aquatwin.workflows.inspect.start import inspect_footage
from aquatwin.workflows.result import Result


def inspect(
    footage: AnyPaths,
    *,
    mesh_mm: float | None = None,
    hfov_deg: float | None = None,
    camera: AnyPath | CameraModel | None = None,
    model: AnyPath | None = None,
    pen: PenLayout | Mapping[str, Any] | None = None,
    log: AnyPath | None = None,
    video_start: str | float | Sequence[str | float] = (),
    depth_unit: str | None = None,
    out: AnyPath | None = None,
    progress: Progress = silent,
) -> Result[InspectSummary]:
    """Find the defects of a net in videos, pictures or folders. The same call resumes it.

    With a `pen` they are mapped, from the dive's `log` or else the subtitles beside each video.
    """
    inputs = [*map(Path, as_texts(footage, "footage"))]
    if not isinstance(camera, CameraModel | None):
        camera = load_camera(as_path(camera, "camera"))
    given = {"mesh_mm": mesh_mm, "hfov_deg": hfov_deg, "camera": camera}
    options, dive = validate(InspectOptions, given, "options"), None
    starts = [video_start] if isinstance(video_start, str | int | float) else video_start
    if pen is not None:
        layout = pen if isinstance(pen, PenLayout) else validate(PenLayout, pen, "pen")
        dive = Dive(optional_path(log, "log"), layout, starts, depth_unit)
    elif log or starts or depth_unit:
        raise InputError("log, video_start and depth_unit are for a map; give its pen too")
    network = None if model == "none" else optional_text(model, "model")
    folder = optional_path(out, "out")
    return inspect_footage(inputs, options, folder, model=network, dive=dive, progress=progress)
