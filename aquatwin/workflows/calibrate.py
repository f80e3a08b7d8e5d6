"""Make a camera file from underwater pictures or video of a chessboard."""

import math
import time
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from aquatwin.core.arrays import Floats32, Image
from aquatwin.core.errors import InputError
from aquatwin.core.process.progress import Progress, silent
from aquatwin.hw_adapters.video.camera_file import save_camera
from aquatwin.hw_adapters.video.media import Media, find_media
from aquatwin.hw_adapters.video.reader import VideoFile
from aquatwin.hw_adapters.video.stills import read_still
from aquatwin.perception.calibration import Board, Calibration, find_corners, fit_camera
from aquatwin.reporting.blocks import Banner, Table
from aquatwin.reporting.page import Page
from aquatwin.reporting.results import new_results_folder
from aquatwin.reporting.summary import Expectation, Summary, expectations_table
from aquatwin.workflows.result import Result, publish

CAMERA_FILE = "camera.toml"
MIN_PICTURES, MAX_PICTURES = 6, 200
FRAMES_A_VIDEO = 30
MAX_FRAME_RATE_HZ = 1.0  # frames that are closer in time show the board in much the same pose
MAX_ERROR_SHARE = 1 / 640  # of the picture's width
MAX_FOCAL_UNCERTAINTY = 0.01  # a range is wrong by the same share as the focal length
MIN_TILT_SPREAD_DEG = 20  # boards that all face one way cannot tell focal length from distance


class _Sighting(NamedTuple):
    name: str
    size_px: tuple[int, int]
    corners: Floats32 | None


def calibrate(
    inputs: Sequence[Path], board: Board, out: Path | None = None, progress: Progress = silent
) -> Result[Summary]:
    """The camera file is written only if the fit can be trusted."""
    started_s = time.perf_counter()
    sightings = _look_for_board(find_media(inputs), board, progress)
    views = [sighting.corners for sighting in sightings if sighting.corners is not None]
    if len(views) < MIN_PICTURES:
        raise InputError(
            f"a board of {board.across}x{board.down} shows in {len(views)} of {len(sightings)} "
            f"pictures, and {MIN_PICTURES} are needed; --board counts the inner corners"
        )
    fit = fit_camera(views, board, *sightings[0].size_px)
    summary = _summary(fit, time.perf_counter() - started_s)
    folder = new_results_folder(out, "calibrate")
    if summary.passed:
        save_camera(folder / CAMERA_FILE, fit.camera)
        banner = Banner("good", "Calibrated", f"Use it with --camera {folder / CAMERA_FILE}")
    else:
        advice = "Take sharp pictures of a flat board, tilted different ways, all over the frame."
        banner = Banner("bad", "No camera file was written", advice)
    errors_px = iter(fit.view_errors_px.tolist())
    rows = [(s.name, "no board" if s.corners is None else next(errors_px)) for s in sightings]
    blocks = [expectations_table(summary), Table(("Picture", "Error (px)"), rows, "Pictures")]
    subtitle = f"Field of view under water: {summary.metrics['hfov_deg']:.1f} degrees across"
    return publish(folder, summary, Page("Camera calibration", subtitle, banner, blocks))


def _look_for_board(media: Sequence[Media], board: Board, progress: Progress) -> list[_Sighting]:
    most = sum(FRAMES_A_VIDEO if file.is_video else 1 for file in media)
    if most > MAX_PICTURES:
        raise InputError(
            f"{most} pictures are over the limit of {MAX_PICTURES}; 30, or one video, will do"
        )
    sightings: list[_Sighting] = []
    for name, image in chain.from_iterable(map(_pictures, media)):
        size_px = (image.shape[1], image.shape[0])
        if sightings and size_px != sightings[0].size_px:
            raise InputError(f"{name}: its size differs from that of {sightings[0].name}")
        sightings.append(_Sighting(name, size_px, find_corners(image, board)))
        progress(len(sightings), most)
    return sightings


def _pictures(file: Media) -> Iterator[tuple[str, Image]]:
    """A still, or frames from all over a video, each with its name."""
    if not file.is_video:
        yield file.name, read_still(file.path)
        return
    video = VideoFile(file.path)
    rate_hz = min(FRAMES_A_VIDEO / (video.duration_s or FRAMES_A_VIDEO), MAX_FRAME_RATE_HZ)
    for frame in islice(video.frames(rate_hz), FRAMES_A_VIDEO):
        yield f"{file.name} at {frame.time_s:.0f} s", frame.image


def _summary(fit: Calibration, wall_time_s: float) -> Summary:
    camera = fit.camera
    metrics = {
        "pictures": len(fit.view_errors_px),
        "hfov_deg": math.degrees(camera.hfov_rad),
        "error_px": fit.error_px,
        "focal_uncertainty": fit.focal_uncertainty,
        "tilt_spread_deg": math.degrees(fit.tilt_spread_rad),
    }
    expectations = (
        Expectation.check("error_px", metrics, at_most=MAX_ERROR_SHARE * camera.width),
        Expectation.check("focal_uncertainty", metrics, at_most=MAX_FOCAL_UNCERTAINTY),
        Expectation.check("tilt_spread_deg", metrics, at_least=MIN_TILT_SPREAD_DEG),
    )
    return Summary(
        command="calibrate",
        metrics=metrics,
        expectations=expectations,
        wall_time_s=wall_time_s,
    )
