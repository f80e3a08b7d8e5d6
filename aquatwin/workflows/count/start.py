"""Starting a count, or adding to one that is already in a folder."""

import re
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from zoneinfo import ZoneInfo, available_timezones

import tzlocal
from pydantic import Field

from aquatwin.core.errors import InputError, suggestion
from aquatwin.core.passages import Side
from aquatwin.core.process.interrupts import interrupting_signals
from aquatwin.core.process.progress import Progress, silent
from aquatwin.core.settings import Settings
from aquatwin.core.storage.files import replacing
from aquatwin.hw_adapters.video.live import LiveCamera
from aquatwin.hw_adapters.video.reader import VideoFile
from aquatwin.perception.detectors.detector import OnnxDetector
from aquatwin.perception.detectors.model import ALL_CORES
from aquatwin.perception.tracking.sightings import MIN_CONFIDENCE
from aquatwin.reporting.fishway.clock import HOUR_S, Clock
from aquatwin.reporting.fishway.count import Count
from aquatwin.reporting.fishway.manual import MANUAL_FILE, read_manual, score_against
from aquatwin.reporting.results import new_results_folder
from aquatwin.reporting.summary import Summary
from aquatwin.workflows.count.clips import ClipCounting
from aquatwin.workflows.count.export import FrameExport
from aquatwin.workflows.count.live import Announce, LiveCounting
from aquatwin.workflows.count.report import write_report
from aquatwin.workflows.count.schedule import Footage, find_footage, schedule
from aquatwin.workflows.count.store import (
    ClipRecord,
    Site,
    Store,
    create_store,
    is_count,
    sole_counter,
)
from aquatwin.workflows.count.watch import Watch
from aquatwin.workflows.result import Result

MAX_THREADS = 4  # a small detector gains nothing from more


class CountOptions(Settings):
    upstream: Side
    """The side of the picture that the water comes from."""
    model: str = "fish"
    """A shipped detector's name, or an .onnx file."""
    timezone: str | None = None
    """The site's, such as Europe/Oslo. It defaults to the store's, or else to this computer's."""
    start: str | None = None
    """When the first of the clips that state no time begins."""
    max_pause_h: float = Field(24.0, ge=0)
    """A longer pause between clips is a gap. 0 suits a recorder that never stops."""
    truth: Path | None = None
    """A table of manual counts to score against."""
    export: Path | None = None
    """A new folder for frames and boxes in YOLO form."""


class _Earlier(NamedTuple):
    """What the results folder already holds."""

    site: Site | None = None
    clips: Sequence[ClipRecord] = ()


def count_clips(
    inputs: Sequence[Path],
    options: CountOptions,
    out: Path | None = None,
    *,
    progress: Progress = silent,
    announce: Announce = print,
) -> Result[Summary]:
    """Count videos, and folders of them. Ctrl-C gives a report of what was done."""
    earlier = _earlier(out)
    zone = _zone(options, earlier.site)
    footage = find_footage(inputs, zone)
    _check_one_is_readable(footage)
    stated = [clip.stated_s is not None for clip in footage]
    if options.start and all(stated):
        announce("warning: --start is not used, as every clip's name or metadata gives its time")
    dated = any(stated) or bool(options.start) or bool(earlier.site and earlier.site.zone)
    undated_end_s = max((clip.end_s for clip in earlier.clips), default=0.0)
    clips = schedule(footage, earlier.clips, _start_s(options, zone) if dated else undated_end_s)
    new = {clip.record for clip in clips}.difference(earlier.clips)

    def count(watch: Watch) -> None:
        if earlier.clips and (known := len(footage) - len(new)):
            announce(
                f"note: {out} has {known} of these {len(footage)} clips already; "
                "to count them with another model, or to export them, give a new --out"
            )
        ClipCounting(watch, options.max_pause_h * HOUR_S).run(clips, progress)
        for name, problem in watch.store.count().problems.items():
            announce(f"warning: {name}: {problem}")

    return _run(count, options, zone if dated else None, out, announce)


def count_live(
    url: str, options: CountOptions, out: Path | None = None, *, announce: Announce = print
) -> Result[Summary]:
    """Count from a camera until Ctrl-C, or until the process is asked to end."""
    if options.start:
        raise InputError("--start is for clips; a live camera is timed by this computer's clock")
    camera = LiveCamera(url)
    address = url.partition("://")[2].rpartition("@")[2]
    host = re.split("[/?#]", address)[0]  # the rest may be secret

    def count(watch: Watch) -> None:
        announce(f"Counting into {watch.store.folder}. Press Ctrl-C to stop.")
        LiveCounting(watch, camera, host, announce).run()

    return _run(count, options, _zone(options, _earlier(out).site), out, announce)


def _run(
    count: Callable[[Watch], None],
    options: CountOptions,
    zone: ZoneInfo | None,
    out: Path | None,
    announce: Announce,
) -> Result[Summary]:
    started_s = time.perf_counter()
    detector = OnnxDetector(options.model, min(ALL_CORES, MAX_THREADS), MIN_CONFIDENCE)
    if options.truth:  # a slip in it is found now, and not after a night of counting
        score_against(read_manual(options.truth), Count([], [], Clock(zone)), options.upstream)
    export = FrameExport(options.export, detector.classes) if options.export else None
    folder = _folder_for(Site(upstream=options.upstream, zone=zone), out)
    with sole_counter(folder):
        if options.truth:
            with replacing(folder / MANUAL_FILE) as partial:
                partial.write_bytes(options.truth.read_bytes())
        with Store(folder) as store:
            with interrupting_signals(), suppress(KeyboardInterrupt):
                count(Watch(store, detector, export))
            store.update_site(wall_time_s=store.site.wall_time_s + time.perf_counter() - started_s)
        if export:
            announce(f"note: frames exported to {options.export}: {export.frames}")
        return write_report(folder)


def _earlier(out: Path | None) -> _Earlier:
    if out is None or not is_count(out):
        return _Earlier()
    with Store(out) as store:
        return _Earlier(store.site, store.clips())


def _folder_for(site: Site, out: Path | None) -> Path:
    """A new store, or the one in `out` if this footage can join it."""
    stored = _earlier(out).site
    if out is None or stored is None:
        folder = new_results_folder(out, "count")
        create_store(folder, site)
        return folder
    if (stored.upstream, stored.zone) != (site.upstream, site.zone):
        timing = f"--timezone {stored.zone.key}" if stored.zone else "undated footage"
        raise InputError(
            f"{out}: holds a count with --upstream {stored.upstream} and {timing}; "
            "keep to those, or give --out a new folder"
        )
    return out


def _zone(options: CountOptions, stored: Site | None) -> ZoneInfo:
    name = options.timezone
    if name is None:
        return stored.zone if stored and stored.zone else ZoneInfo(tzlocal.get_localzone_name())
    if name not in (known := available_timezones()):
        near = suggestion(name, known)
        fix = near if near.endswith("?") else "give a name such as Europe/Oslo or UTC"
        raise InputError(f"--timezone: '{name}' is not known; {fix}")
    return ZoneInfo(name)


def _start_s(options: CountOptions, zone: ZoneInfo) -> float | None:
    try:
        return Clock(zone).parse(options.start) if options.start else None
    except ValueError as error:
        raise InputError(f"--start: {error}") from error


def _check_one_is_readable(footage: Sequence[Footage]) -> None:
    """A bad clip among good ones is a gap. With nothing else, it is bad input."""
    for clip in footage[1:]:
        with suppress(InputError):
            VideoFile(clip.media.path)
            return
    VideoFile(footage[0].media.path)
