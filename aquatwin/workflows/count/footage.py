"""The files that a count is given, and what each says of itself."""

import hashlib
import os
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import NamedTuple
from zoneinfo import ZoneInfo

from aquatwin.core.errors import InputError
from aquatwin.hw_adapters.video.media import COMPANION_SUFFIXES, Media, find_files
from aquatwin.hw_adapters.video.reader import VideoFile
from aquatwin.workflows.count.names import DateOrder, named_time, refuse_ambiguous, settle_order

FINGERPRINT_BYTES = 1 << 18  # from each end of a file
HINT_REACH_S = 1800  # a file written this near to one of two readings of its name means that one


class ClipFile:
    """One file. It is opened only for what its name does not tell."""

    def __init__(self, media: Media, zone: ZoneInfo, order: DateOrder | None) -> None:
        self.path, self.name, self._zone = media.path, media.name, zone
        named = named_time(media.path)
        self.prefix = named.prefix if named else ""
        self.named_s = named.times_s(zone, order) if named else ()

    @cached_property
    def fingerprint(self) -> str:
        try:
            with self.path.open("rb") as file:
                head = file.read(FINGERPRINT_BYTES)
                size = file.seek(0, os.SEEK_END)
                file.seek(max(size - FINGERPRINT_BYTES, 0))
                return f"{size}-{hashlib.sha256(head + file.read()).hexdigest()}"
        except OSError as error:
            raise InputError(f"{self.path}: {error.strerror}") from error

    @cached_property
    def stated_s(self) -> float | None:
        """When it starts, by its name or its metadata."""
        if len(self.named_s) == 1:
            return self.named_s[0]
        created = self.video and self.video.created
        created_s = (
            created.replace(tzinfo=created.tzinfo or self._zone).timestamp() if created else None
        )
        if not self.named_s:
            return created_s
        hints_s = filter(None, (created_s, self.written_s))
        fitting = (x for hint_s in hints_s for x in self.named_s if abs(hint_s - x) < HINT_REACH_S)
        return next(fitting, self.named_s[0])

    @cached_property
    def written_s(self) -> float:
        return self.path.stat().st_mtime

    @cached_property
    def length_s(self) -> float:
        if (video := self.video) is None:
            return 0.0
        return video.duration_s or max(frame.time_s for frame in video.frames()) + 1 / video.fps

    @property
    def video(self) -> VideoFile | None:
        with suppress(InputError):  # reported when its turn comes
            return VideoFile(self.path)
        return None


class Found(NamedTuple):
    footage: list[ClipFile]
    skipped: list[str]  # names
    date_order: DateOrder | None


def find_footage(
    inputs: Sequence[Path], zone: ZoneInfo, given: DateOrder | None, stored: DateOrder | None
) -> Found:
    """A file that cannot be read is footage all the same if its name gives a time of its own."""
    media, others = find_files(inputs)
    videos = [x for x in media if x.is_video]
    if not videos:
        raise InputError(f"{inputs[0]}: counting needs videos, and there are only pictures here")
    order = _date_order([x.path for x in videos], given, stored)
    footage = [ClipFile(x, zone, order) for x in videos]
    taken_s = {x.named_s for x in footage} | {()}
    odd = (
        ClipFile(x, zone, order) for x in others if x.path.suffix.lower() not in COMPANION_SUFFIXES
    )
    footage += (x for x in odd if x.named_s not in taken_s)
    if not any(x.video for x in footage):  # a bad clip among good ones is only a gap
        VideoFile(footage[0].path)
    names = {x.name for x in footage if x.named_s or x.video}
    skipped = [x.name for x in (*media, *others) if x.name not in names]
    return Found([x for x in footage if x.name in names], skipped, order)


def _date_order(
    paths: Sequence[Path], given: DateOrder | None, stored: DateOrder | None
) -> DateOrder | None:
    """Clips that are named one by one may be settled by others in their folders."""
    if order := settle_order(paths, given) or stored:
        return order
    try:
        refuse_ambiguous(paths)
    except InputError:
        beside = chain.from_iterable(folder.iterdir() for folder in {x.parent for x in paths})
        if not (order := settle_order(beside, None)):
            raise
    return order
