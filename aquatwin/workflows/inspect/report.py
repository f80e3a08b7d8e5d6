"""An inspection's summary and report, made from its journal."""

import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path

from pydantic import BaseModel

from aquatwin.core.arrays import Image
from aquatwin.core.errors import InputError
from aquatwin.core.observation import FramePlace
from aquatwin.hw_adapters.video.reader import VideoFile
from aquatwin.hw_adapters.video.stills import read_still
from aquatwin.missions.inspector.survey.survey import NetSurvey, Source
from aquatwin.reporting.blocks import Block, Heading, Notice, Table
from aquatwin.reporting.net.report import NetReport, write_net_report
from aquatwin.reporting.page import Page
from aquatwin.reporting.results import folder_for_report
from aquatwin.reporting.summary import Summary
from aquatwin.reporting.wording import counted, day, length
from aquatwin.workflows.inspect.analysis import CANDIDATE_HZ, KEYFRAME_HZ
from aquatwin.workflows.inspect.job import InspectOptions, Job
from aquatwin.workflows.inspect.journal import Journal, Placement
from aquatwin.workflows.inspect.mosaic import mosaic_footage
from aquatwin.workflows.inspect.proxies import Proxies
from aquatwin.workflows.result import Result, publish

INTERRUPTED = "interrupted; give the same command again to carry on"


class SourceSummary(BaseModel, frozen=True):
    name: str
    frames: int  # analysed
    problem: str | None


class InspectSummary(Summary):
    options: InspectOptions
    sources: tuple[SourceSummary, ...]
    map: Placement | None = None


def rebuild_report(folder: Path) -> Result[InspectSummary]:
    """Write the tables, summary and page again, whether or not the inspection was finished."""
    with Journal(folder) as journal:
        return write_report(journal)


def write_report(journal: Journal, proxies: Proxies | None = None) -> Result[InspectSummary]:
    started_s = time.monotonic()
    job, survey, losses = journal.job, survey_of(journal), tuple(journal.losses())
    folder = folder_for_report(journal.folder, losses)
    report = _write_net_report(folder, survey, journal, proxies)
    placement = journal.bookmark.placement
    blocks = [*map(Notice, _notices(journal)), *report.blocks, *_method(job, placement)]
    summary = InspectSummary(
        command="inspect",
        metrics=report.metrics,
        wall_time_s=journal.bookmark.wall_time_s + time.monotonic() - started_s,
        models=job.models,
        aborted=journal.bookmark.no_map if journal.complete else INTERRUPTED,
        losses=losses,
        verdict=report.verdict.word,
        judged_share=report.metrics["judged_share"],
        smallest_hole_mm=report.verdict.smallest_hole_mm,
        options=job.options,
        map=placement,
        sources=tuple(
            SourceSummary(name=s.name, frames=len(s), problem=s.problem) for s in survey.sources
        ),
    )
    page = Page("Net inspection", _subtitle(job, survey.filmed), report.banner, blocks)
    result = publish(folder, summary, page)
    if not losses:
        journal.mark_reported()
    return result


def _write_net_report(
    folder: Path, survey: NetSurvey, journal: Journal, proxies: Proxies | None
) -> NetReport:
    originals, placed = partial(fetch_frames, journal.job), mosaic_footage(journal)
    if proxies is None:
        return write_net_report(folder, survey, originals, placed=placed)
    for source in survey.sources:
        source.width_px = proxies.widths_px.get(source.name)
    fetch, small = (proxies.before(originals, full_size=full) for full in (True, False))
    return write_net_report(folder, survey, fetch, placed=placed, fetch_small=small)


def _notices(journal: Journal) -> Iterator[str]:
    if not journal.complete:
        yield f"This inspection was {INTERRUPTED}."
    if journal.bookmark.no_map is not None:
        yield f"There is no map of the pen: {journal.bookmark.no_map}."
    if journal.bookmark.placement is not None:
        yield from journal.bookmark.placement.notices


def survey_of(journal: Journal) -> NetSurvey:
    footage, problems = journal.job.footage, journal.bookmark.problems
    sources = [
        Source(file.name, not file.is_video, file.duration_s, problems.get(position))
        for position, file in enumerate(footage)
    ]
    placement = journal.bookmark.placement
    survey = NetSurvey(
        sources,
        pen=placement.pen if placement else None,
        finished=journal.complete,
        sought_plastic=bool(journal.job.models),
        filmed=min((file.filmed for file in footage if file.filmed), default=None),
    )
    for position, frame_number, findings in journal.frames():
        survey.add(footage[position].name, frame_number, findings)
    return survey


def fetch_frames(job: Job, name: str, places: Sequence[FramePlace]) -> Iterator[Image]:
    """Nothing, if the file has since been moved or changed."""
    file = next(file for file in job.footage if file.name == name)
    if not file.unchanged:
        return
    with suppress(InputError):
        if file.is_video:
            yield from VideoFile(file.path).images_at(places)
        else:
            yield read_still(file.path)


def _subtitle(job: Job, filmed: datetime | None) -> str:
    videos = [file for file in job.footage if file.is_video]
    stills = len(job.footage) - len(videos)
    counts = [counted(n, noun) for noun, n in (("video", len(videos)), ("picture", stills)) if n]
    what = job.footage[0].name if len(job.footage) == 1 else " and ".join(counts)
    duration_s = sum(video.duration_s or 0.0 for video in videos)
    lasts = f", {length(duration_s)} of video" if duration_s else ""
    return f"{what}{lasts}{f', dated {day(filmed)}' if filmed else ''}"


def _method(job: Job, placement: Placement | None) -> list[Block]:
    options = job.options
    mesh = options.mesh_mm and f"{options.mesh_mm:g} mm, knot to knot"
    field = options.hfov_deg and f"{options.hfov_deg:g}° across, under water"
    camera = "Calibrated" if options.camera else field
    models = ", ".join(model.name for model in job.models)
    rates = f"{KEYFRAME_HZ:g} to {CANDIDATE_HZ:g}"
    rows = [
        ("Mesh", mesh or "Not given, so there are no sizes or distances (--mesh-mm)"),
        ("Camera", camera or "Not given, so there are no distances or angles (--hfov-deg)"),
        ("Defects", f"Sought in every picture, and in {rates} frames a second"),
        ("Models", models or "None, so plastic was not sought"),
        *(_mapping_rows(placement) if placement else ()),
    ]
    return [Heading("How this was done"), Table((), rows)]


def _mapping_rows(placement: Placement) -> list[tuple[str, str]]:
    pen = placement.pen
    size = f"{pen.circumference_m:.4g} m in circumference, with a wall {pen.depth_m:g} m deep"
    if pen.bottom_slope_deg is not None:
        size += f" and a bottom that slopes at {pen.bottom_slope_deg:g}°"
    starts = (f"{name} at {start_s:.1f} s" for name, start_s in placement.video_starts_s.items())
    return [
        ("Pen", f"{pen.shape.capitalize()}, {size}, seen from {pen.side}"),
        ("Places", f"From depth and heading in {placement.log}, and motion in the pictures"),
        ("Start in the log", "; ".join(starts)),
    ]
