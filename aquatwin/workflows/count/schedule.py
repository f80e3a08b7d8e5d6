"""When each clip was filmed, and which are still to be counted."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import pairwise
from pathlib import PurePosixPath
from typing import NamedTuple

from aquatwin.core.errors import InputError
from aquatwin.workflows.count.footage import ClipFile
from aquatwin.workflows.count.store import ClipRecord

# The times at which files were written are those of a recording, and not of a copying, if the
# clips fit between them and they span this long.
MIN_RECORDED_SPAN_S, WRITTEN_ERROR_S = 3600.0, 3.0
MAX_RECORDING_S = 86_400.0  # from the time in the names of its parts to the start of the last
_NUMBERING = re.compile(r"^gopr|^gp|part|[\W\d_]")  # a GoPro's first part is GOPR, the next GP01


class Timing(NamedTuple):
    start_s: float | None  # of the first clip that states no time
    offset_s: float | None  # to add to the camera's clock. None: a known clip keeps its own
    dated: bool


class Schedule(NamedTuple):
    to_count: list[ClipRecord]  # in order of time
    moves: list[tuple[ClipRecord, ClipRecord]]  # of known clips, to another name, place or time
    known: int  # how many of the files the store has already
    copies: dict[str, str]  # the name of each, with that of the clip that it repeats


def written_as_recorded(footage: Sequence[ClipFile]) -> bool:
    """Whether each file was last written as its clip ended, as on a trail camera's card."""
    ordered = sorted(footage, key=lambda x: x.written_s)
    if not ordered or ordered[-1].written_s - ordered[0].written_s < MIN_RECORDED_SPAN_S:
        return False
    fits = (b.written_s - a.written_s - b.length_s for a, b in pairwise(ordered))
    return all(spare_s > -WRITTEN_ERROR_S for spare_s in fits)


def schedule(footage: Sequence[ClipFile], known: Sequence[ClipRecord], timing: Timing) -> Schedule:
    """A clip is known by its content, and counts once whatever it is called."""
    stored = _stored_records(footage, known)
    copies = _copies(footage, stored)
    plan = Schedule([], [], len(stored), copies)
    originals = [clip for clip in footage if clip.name not in copies]
    for clip, start_s in _starts(originals, stored, known, timing):
        old = stored.get(clip)
        offset_s = (old.offset_s if old else 0.0) if timing.offset_s is None else timing.offset_s
        start_s += offset_s
        record = ClipRecord(clip.fingerprint, start_s, start_s, clip.name)
        if old:
            by_s = round(start_s - old.start_s, 3)
            name = old.name if _has_its_name(old, clip) else clip.name
            record = old._replace(name=name, start_s=old.start_s + by_s, end_s=old.end_s + by_s)
        record = record.found_at(clip.path)._replace(offset_s=offset_s)
        if old and record != old:
            plan.moves.append((old, record))
        if not record.done:
            plan.to_count.append(record)
    plan.to_count.sort(key=lambda record: record.start_s)
    return plan


def _stored_records(
    footage: Sequence[ClipFile], known: Sequence[ClipRecord]
) -> dict[ClipFile, ClipRecord]:
    """Files that hold no video, such as empty ones, can be alike without being one clip."""
    records = defaultdict(list)
    for record in known:
        records[record.fingerprint].append(record)
    stored = {}
    for clip in footage:
        alike = records[clip.fingerprint]
        fitting = [record for record in alike if _fits_the_named_time(record, clip)]
        if fitting or (alike and clip.video):
            stored[clip] = (fitting or alike)[0]
    return stored


def _copies(footage: Sequence[ClipFile], stored: dict[ClipFile, ClipRecord]) -> dict[str, str]:
    """Of files that are alike, the one that the store knows stands, or else one with a time."""

    def standing(clip: ClipFile) -> tuple[bool, bool]:
        return clip in stored and _fits_the_named_time(stored[clip], clip), bool(clip.named_s)

    alike = defaultdict(list)
    for clip in footage:
        alike[clip.fingerprint].append(clip)
    copies: dict[str, str] = {}
    for clips in alike.values():
        if len(clips) > 1 and (kept := max(clips, key=standing)).video:
            copies |= {clip.name: kept.name for clip in clips if clip is not kept}
    return copies


def _starts(
    footage: Sequence[ClipFile],
    stored: dict[ClipFile, ClipRecord],
    known: Sequence[ClipRecord],
    timing: Timing,
) -> Iterator[tuple[ClipFile, float]]:
    """By the camera's clock. Clips that state one time, or none, are the parts of a recording."""
    recordings: dict[Hashable, list[ClipFile]] = defaultdict(list)
    for clip in footage:
        key = clip.stated_s, clip.path.parent, clip.prefix, _family(clip.name)
        recordings[None if clip.stated_s is None else key].append(clip)
    absent = {
        (round(x.camera_start_s), _family(x.name)): x for x in set(known) - set(stored.values())
    }
    for parts in recordings.values():
        spaced = timing.dated and written_as_recorded(parts)
        start_s = timing.start_s if parts[0].stated_s is None else _after(absent, parts[0])
        settled = {x: stored[x].camera_start_s for x in parts if _is_settled(stored.get(x), x)}
        if spaced:
            yield from _as_written(parts, start_s, settled)
        else:
            yield from _end_to_end(parts, start_s, settled)


def _after(absent: dict[tuple[int, str], ClipRecord], clip: ClipFile) -> float:
    """Its stated time, or the end of the earlier parts that another command has counted."""
    start_s, family = clip.stated_s or 0.0, _family(clip.name)
    while earlier := absent.pop((round(start_s), family), None):
        if _has_its_name(earlier, clip):  # this very clip, which has grown since
            break
        start_s += earlier.end_s - earlier.start_s
    return start_s


def _end_to_end(
    parts: Sequence[ClipFile], start_s: float | None, settled: dict[ClipFile, float]
) -> Iterator[tuple[ClipFile, float]]:
    for clip in parts:
        if clip not in settled and start_s is None:
            raise InputError(
                f"{clip.path}: neither its name nor its metadata says when it was filmed; "
                "give --start, or name it as in 2025-08-14_22-43-31.mp4"
            )
        begins_s = settled.get(clip, start_s or 0.0)
        yield clip, begins_s
        if start_s is not None and clip is not parts[-1]:
            start_s = max(start_s, begins_s + clip.length_s)


def _as_written(
    parts: Sequence[ClipFile], start_s: float | None, settled: dict[ClipFile, float]
) -> Iterator[tuple[ClipFile, float]]:
    begins_s = {clip: clip.written_s - clip.length_s for clip in parts}
    shift_s = 0.0 if start_s is None else start_s - min(begins_s.values())
    return ((clip, settled.get(clip, begins_s[clip] + shift_s)) for clip in parts)


def _is_settled(record: ClipRecord | None, clip: ClipFile) -> bool:
    """A known clip keeps its time, unless its name now gives another."""
    return record is not None and (not clip.named_s or _fits_the_named_time(record, clip))


def _fits_the_named_time(record: ClipRecord, clip: ClipFile) -> bool:
    latest_s = MAX_RECORDING_S if _has_its_name(record, clip) else 1e-3
    return any(-1e-3 < record.camera_start_s - x < latest_s for x in clip.named_s)


def _has_its_name(record: ClipRecord, clip: ClipFile) -> bool:
    return PurePosixPath(record.name).name == PurePosixPath(clip.name).name


def _family(name: str) -> str:
    """What the names of a recording's parts share."""
    return _NUMBERING.sub("", PurePosixPath(name).name.casefold())
