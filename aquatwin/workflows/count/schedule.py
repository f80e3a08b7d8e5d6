"""Which clips are still to be counted, and when each one was filmed."""

import hashlib
import os
import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple
from zoneinfo import ZoneInfo

from aquatwin.core.errors import InputError
from aquatwin.hw_adapters.video.media import Media, find_media
from aquatwin.hw_adapters.video.reader import VideoFile
from aquatwin.workflows.count.store import ClipRecord

FINGERPRINT_BYTES = 1 << 18  # from each end of a file
HINT_REACH_S = 1800  # a file written this near to one of two readings of its name means that one
_NAMED_TIME = re.compile(
    r"(?<!\d)(20\d\d)[-_./]?(\d\d)[-_./]?(\d\d)(?:[-_./ T]*| at )"
    r"(\d\d|(?<= )\d)[-_.:h]?(\d\d)[-_.:m]?(\d\d)(?:\.?\d{3})?(?!\d)"
    r"(?:[-_\s]?(?:(?P<utc>Z|UTC|GMT)|(?P<half>[AP]M|[ap]m))(?![A-Za-z]))?(?P<offset>\+\d{4}(?!\d))?"
)


class Footage(NamedTuple):
    media: Media
    fingerprint: str
    stated_s: float | None  # when it starts, by its name or its metadata
    named_s: tuple[float, ...]  # what its name may mean


class Clip(NamedTuple):
    path: Path
    record: ClipRecord


def find_footage(inputs: Sequence[Path], zone: ZoneInfo) -> list[Footage]:
    videos = [media for media in find_media(inputs) if media.is_video]
    if not videos:
        raise InputError(f"{inputs[0]}: counting needs videos, and there are only pictures here")
    return [_footage(media, zone) for media in videos]


def schedule(
    footage: Sequence[Footage], known: Sequence[ClipRecord], start_s: float | None
) -> list[Clip]:
    """In order of time, each once. Those that state no time follow each other from `start_s`."""
    records: dict[str, dict[float, ClipRecord]] = defaultdict(dict)
    for record in known:
        records[record.fingerprint][record.start_s] = record
    clips: dict[ClipRecord, Clip] = {}
    for media, fingerprint, stated_s, named_s in sorted(footage, key=_best_dated_first):
        copies = records[fingerprint]
        if same := [x for x in copies.values() if x.start_s in named_s or not named_s]:
            record = same[0]
            if start_s is not None and stated_s is None:
                start_s = max(start_s, record.end_s)
        elif stated_s is not None:
            record = copies[stated_s] = ClipRecord(fingerprint, stated_s, stated_s, media.name)
        elif start_s is None:
            raise InputError(
                f"{media.path}: neither its name nor its metadata says when it was filmed; "
                "give --start, or name it as in 2025-08-14_22-43-31.mp4"
            )
        else:
            record = ClipRecord(fingerprint, start_s, start_s + _length_s(media.path), media.name)
            copies[start_s], start_s = record, record.end_s
        if not record.done:
            clips.setdefault(record, Clip(media.path, record))
    return sorted(clips.values(), key=lambda clip: clip.record.start_s)


def times_in_name(path: Path, zone: ZoneInfo) -> tuple[float, ...]:
    """Year first, to the second. The date may be the name of the folder.

    There are two readings in the hour when clocks change, the usual one first.
    """
    for name in (path.stem, "/".join(path.absolute().parts[-4:])):
        for found in _NAMED_TIME.finditer(name):
            if found.end() > len(name) - len(path.name):
                with suppress(ValueError):
                    moment = _named_moment(found, zone)
                    return tuple(dict.fromkeys(moment.replace(fold=n).timestamp() for n in (0, 1)))
    return ()


def _named_moment(found: re.Match[str], zone: ZoneInfo) -> datetime:
    year, month, day, hour, minute, second = found.groups()[:6]
    if half := found["half"]:
        hour = f"{int(hour) % 12 + 12 * (half.upper() == 'PM'):02}"
    offset = "Z" if found["utc"] else ""
    stated = f"{year}{month}{day}T{hour:0>2}{minute}{second}{found['offset'] or offset}"
    moment = datetime.fromisoformat(stated)
    return moment.replace(tzinfo=moment.tzinfo or zone)


def _best_dated_first(footage: Footage) -> tuple[bool, bool]:
    return not footage.named_s, footage.stated_s is None


def _footage(media: Media, zone: ZoneInfo) -> Footage:
    fingerprint, named_s = _fingerprint(media.path), times_in_name(media.path, zone)
    if len(named_s) == 1:
        return Footage(media, fingerprint, named_s[0], named_s)
    stated_s = _time_in_metadata(media.path, zone)
    if named_s:
        hints_s = filter(None, (stated_s, media.path.stat().st_mtime))
        fitting = (x for hint_s in hints_s for x in named_s if abs(hint_s - x) < HINT_REACH_S)
        stated_s = next(fitting, named_s[0])
    return Footage(media, fingerprint, stated_s, named_s)


def _time_in_metadata(path: Path, zone: ZoneInfo) -> float | None:
    with suppress(InputError):  # reported when its turn comes
        if created := VideoFile(path).created:
            return created.replace(tzinfo=created.tzinfo or zone).timestamp()
    return None


def _length_s(path: Path) -> float:
    try:
        video = VideoFile(path)
    except InputError:
        return 0.0
    return video.duration_s or max(frame.time_s for frame in video.frames()) + 1 / video.fps


def _fingerprint(path: Path) -> str:
    try:
        with path.open("rb") as file:
            head = file.read(FINGERPRINT_BYTES)
            size = file.seek(0, os.SEEK_END)
            file.seek(max(size - FINGERPRINT_BYTES, 0))
            return f"{size}-{hashlib.sha256(head + file.read()).hexdigest()}"
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
