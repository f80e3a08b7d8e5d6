"""Which clips are still to be counted, and when each one was filmed."""

import hashlib
import os
import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple
from zoneinfo import ZoneInfo

from aquatwin.core.errors import InputError
from aquatwin.hw_adapters.video.media import Media, find_media
from aquatwin.hw_adapters.video.reader import VideoFile
from aquatwin.workflows.count.store import ClipRecord

FINGERPRINT_BYTES = 1 << 18  # from each end of a file
EARLIEST_YEAR = 2001  # a camera whose clock was never set says 1904, 1970 or 2000
_NAMED_TIME = re.compile(
    r"(?<!\d)(20\d\d)[-_./]?(\d\d)[-_./]?(\d\d)(?:[-_./ T]*| at )"
    r"(\d\d)[-_.:h]?(\d\d)[-_.:m]?(\d\d)(?:\.?\d{3})?(Z\b|(?!\d))"
)


class Footage(NamedTuple):
    media: Media
    fingerprint: str
    stated_s: float | None  # when it starts, by its name or its metadata


class Clip(NamedTuple):
    path: Path
    record: ClipRecord


def find_footage(inputs: Sequence[Path], zone: ZoneInfo) -> list[Footage]:
    videos = [media for media in find_media(inputs) if media.is_video]
    if not videos:
        raise InputError(f"{inputs[0]}: counting needs videos, and there are only pictures here")
    return [Footage(x, _fingerprint(x.path), _stated_start_s(x.path, zone)) for x in videos]


def schedule(
    footage: Sequence[Footage], known: Sequence[ClipRecord], start_s: float | None
) -> list[Clip]:
    """In order of time, each once. Those that state no time follow each other from `start_s`."""
    records: dict[str, dict[float, ClipRecord]] = defaultdict(dict)
    for record in known:
        records[record.fingerprint][record.start_s] = record
    clips: dict[ClipRecord, Clip] = {}
    for media, fingerprint, stated_s in sorted(footage, key=lambda x: x.stated_s is None):
        copies = records[fingerprint]
        if stated_s is not None:
            fresh = ClipRecord(fingerprint, stated_s, stated_s, media.name)
            record = copies.setdefault(stated_s, fresh)
        elif copies:
            record = next(iter(copies.values()))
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


def time_in_name(path: Path, zone: ZoneInfo) -> float | None:
    """Year first, to the second. The date may be the name of the folder."""
    for name in (path.stem, "/".join(path.absolute().parts[-4:])):
        for found in _NAMED_TIME.finditer(name):
            if found.end() > len(name) - len(path.name):
                year, month, day, hour, minute, second = map(int, found.groups()[:6])
                with suppress(ValueError):
                    stated = datetime(year, month, day, hour, minute, second)
                    return stated.replace(tzinfo=UTC if found[7] else zone).timestamp()
    return None


def _stated_start_s(path: Path, zone: ZoneInfo) -> float | None:
    if (named_s := time_in_name(path, zone)) is not None:
        return named_s
    with suppress(InputError):  # reported when its turn comes
        if (created := VideoFile(path).created) and created.year >= EARLIEST_YEAR:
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
