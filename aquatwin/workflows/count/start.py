"""Starting a count, or adding to one that is already in a folder."""

import re
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from zoneinfo import ZoneInfo

from aquatwin.core.errors import InputError
from aquatwin.core.numerics.images import opencv_on_one_thread
from aquatwin.core.process.interrupts import interrupting_signals
from aquatwin.core.process.progress import Progress, silent
from aquatwin.core.storage.files import replacing
from aquatwin.hw_adapters.video.live import LiveCamera
from aquatwin.perception.detectors.detector import OnnxDetector
from aquatwin.perception.detectors.model import HALF_THE_CORES
from aquatwin.perception.tracking.framing import region_shares
from aquatwin.perception.tracking.sightings import MIN_CONFIDENCE
from aquatwin.reporting.fishway.clock import HOUR_S, Clock
from aquatwin.reporting.fishway.count import Count
from aquatwin.reporting.fishway.manual import MANUAL_FILE, read_manual, score_against
from aquatwin.reporting.results import new_results_folder
from aquatwin.reporting.summary import Summary
from aquatwin.reporting.wording import counted
from aquatwin.workflows.count.clips import ClipCounting
from aquatwin.workflows.count.export import FrameExport
from aquatwin.workflows.count.footage import ClipFile, Found, find_footage
from aquatwin.workflows.count.live import Announce, LiveCounting
from aquatwin.workflows.count.options import CountOptions
from aquatwin.workflows.count.report import skipped_in_words, write_report
from aquatwin.workflows.count.schedule import Schedule, Timing, schedule, written_as_recorded
from aquatwin.workflows.count.store import (
    ClipRecord,
    CountSite,
    Store,
    create_store,
    is_count,
    sole_counter,
)
from aquatwin.workflows.count.watch import CountSession
from aquatwin.workflows.result import Result

MAX_THREADS = 4  # a small detector gains nothing from more


class _Earlier(NamedTuple):
    """What the results folder already holds."""

    site: CountSite | None = None
    clips: Sequence[ClipRecord] = ()

    @property
    def zone(self) -> ZoneInfo | None:
        return self.site.zone if self.site else None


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
    stored, zone = earlier.site, options.zone(earlier.zone)
    found = find_footage(inputs, zone, options.date_order, stored.date_order if stored else None)
    _check_region(options, found.footage)
    timing = _timing(options, zone, found.footage, earlier, announce)
    plan = schedule(found.footage, earlier.clips, timing)

    def count(watch: CountSession) -> None:
        store = watch.store
        skipped = tuple(dict.fromkeys((*store.site.skipped, *found.skipped)))
        store.update_site(date_order=found.date_order, skipped=skipped)
        store.move_clips(plan.moves)
        for note in _notes(found, plan, out):
            announce(f"note: {note}")
        ClipCounting(watch, options.max_pause_h * HOUR_S).run(plan.to_count, progress)
        for name, problem in store.count().problems.items():
            announce(f"warning: {name}: {problem}")

    return _run(count, options, zone if timing.dated else None, out, announce)


def count_live(
    url: str, options: CountOptions, out: Path | None = None, *, announce: Announce = print
) -> Result[Summary]:
    """Count from a camera until Ctrl-C, or until the process is asked to end."""
    if options.start or options.clock_offset:
        option = "--start" if options.start else "--clock-offset"
        raise InputError(f"{option} is for clips; a live camera is timed by this computer's clock")
    camera = LiveCamera(url)
    address = url.partition("://")[2].rpartition("@")[2]
    host = re.split("[/?#]", address)[0]  # the rest may be secret

    def count(watch: CountSession) -> None:
        announce(f"Counting into {watch.store.folder}. Press Ctrl-C to stop.")
        LiveCounting(watch, camera, host, announce).run()

    return _run(count, options, options.zone(_earlier(out).zone), out, announce)


def _run(
    count: Callable[[CountSession], None],
    options: CountOptions,
    zone: ZoneInfo | None,
    out: Path | None,
    announce: Announce,
) -> Result[Summary]:
    started_s = time.perf_counter()
    detector = OnnxDetector(options.model, min(HALF_THE_CORES, MAX_THREADS), MIN_CONFIDENCE)
    if options.truth:  # a slip in it is found now, and not after a night of counting
        score_against(read_manual(options.truth), Count([], [], Clock(zone)), options.upstream)
    export = FrameExport(options.export, detector.classes) if options.export else None
    folder = _folder_for(
        CountSite(upstream=options.upstream, zone=zone, region=options.region), out
    )
    with sole_counter(folder):
        if options.truth:
            with replacing(folder / MANUAL_FILE) as partial:
                partial.write_bytes(options.truth.read_bytes())
        with Store(folder) as store:
            store.prepare_to_count()
            with opencv_on_one_thread(), interrupting_signals(), suppress(KeyboardInterrupt):
                count(CountSession(store, detector, export))
            store.update_site(wall_time_s=store.site.wall_time_s + time.perf_counter() - started_s)
        if export:
            announce(f"note: frames exported to {options.export}: {export.frames}")
        return write_report(folder)


def _earlier(out: Path | None) -> _Earlier:
    if out is None or not is_count(out):
        return _Earlier()
    with Store(out) as store:
        return _Earlier(store.site, store.clips())


def _folder_for(site: CountSite, out: Path | None) -> Path:
    """A new store, or the one in `out` if this footage can join it."""
    stored = _earlier(out).site
    if out is None or stored is None:
        folder = new_results_folder(out, "count")
        create_store(folder, site)
        return folder
    regions_differ = site.region is not None and site.region != stored.region
    if (stored.upstream, stored.zone) != (site.upstream, site.zone) or regions_differ:
        timing = f"--timezone {stored.zone.key}" if stored.zone else "undated footage"
        region = f"--region {','.join(f'{x:g}' for x in stored.region or ())}"
        raise InputError(
            f"{out}: holds a count with --upstream {stored.upstream}, {timing} and "
            f"{region if stored.region else 'no region'}; keep to those, or give --out a new folder"
        )
    return out


def _timing(
    options: CountOptions,
    zone: ZoneInfo,
    footage: Sequence[ClipFile],
    earlier: _Earlier,
    announce: Announce,
) -> Timing:
    undated = [clip for clip in footage if clip.stated_s is None]
    if options.start and not undated:
        announce("warning: --start is not used, as every clip's name or metadata gives its time")
    by_files = bool(earlier.zone or not earlier.site) and written_as_recorded(undated)
    if by_files:
        announce("note: clips that state no time are timed by when their files were written")
    if len(undated) < len(footage) or options.start or earlier.zone or by_files:
        return Timing(options.start_s(zone), options.clock_offset_s, dated=True)
    if options.clock_offset:
        raise InputError("--clock-offset: these clips state no time; give --start instead")
    return Timing(max((clip.end_s for clip in earlier.clips), default=0.0), None, dated=False)


def _check_region(options: CountOptions, footage: Sequence[ClipFile]) -> None:
    if options.region and (video := next(filter(None, (clip.video for clip in footage)), None)):
        region_shares(options.region, video.width, video.height)


def _notes(found: Found, plan: Schedule, out: Path | None) -> Iterator[str]:
    if found.skipped:
        yield skipped_in_words(found.skipped)
    for copy, original in plan.copies.items():
        yield f"{copy} is skipped, as it is a copy of {original}"
    if plan.known:
        yield (
            f"{out} has {plan.known} of these {len(found.footage)} clips already; "
            "to count them with another model, or to export them, give a new --out"
        )
    if moved := sum(old.start_s != new.start_s for old, new in plan.moves):
        yield f"moved to another time, with all that was counted there: {counted(moved, 'clip')}"
