"""inspection.db: the job, each frame's findings, and how far the work has got.

Findings and the bookmark are committed together, so after any crash the two agree.
"""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any, NamedTuple, Self

from pydantic import BaseModel, TypeAdapter

from aquatwin.core.camera import CameraModel
from aquatwin.core.errors import InputError
from aquatwin.core.net import Defect, NetView, defect_ids
from aquatwin.core.observation import FramePlace
from aquatwin.core.pen import PenLayout
from aquatwin.core.step import Finding
from aquatwin.core.storage.database import (
    CHECKSUM_COLUMN,
    explained,
    is_intact,
    open_database,
    salvaged,
    with_checksum,
)
from aquatwin.core.storage.files import replacing
from aquatwin.missions.inspector.defects.landmark import Landmark
from aquatwin.workflows.inspect.dive.trajectory import DiveVideo, FrameGeometry
from aquatwin.workflows.inspect.job import Job

JOURNAL_FILE = "inspection.db"

_SCHEMA = """
CREATE TABLE state (job TEXT, bookmark TEXT, crc32 INTEGER);
CREATE TABLE frames (source INTEGER, number INTEGER, findings TEXT, crc32 INTEGER);
CREATE TABLE traces (source INTEGER, trace TEXT, crc32 INTEGER);
CREATE TABLE placed (source INTEGER, number INTEGER, findings TEXT, crc32 INTEGER);
"""
_FINDINGS: TypeAdapter[Any] = TypeAdapter(tuple[NetView | Defect, ...])
_GEOMETRY = TypeAdapter(FrameGeometry)
_MAX_GAPS_LISTED = 5


class FrameFindings(NamedTuple):
    source: int  # the position of its file in the job
    number: int
    findings: tuple[Finding, ...]


class Placement(BaseModel, frozen=True):
    """How a dive's frames were placed."""

    pen: PenLayout
    log: str
    video_starts_s: dict[str, float]  # the log's time at each placed video's first frame
    notices: tuple[str, ...]  # what the map leaves out, or cannot vouch for


class Bookmark(BaseModel):
    source: int = 0  # the position in the job of the file in hand
    last_frame: FramePlace | None = None  # of that file, if it has been started
    landmarks: list[Landmark] | None = None  # the defect map, at that frame
    skipped: list[FramePlace] = []  # those of its last few frames that were no keyframes
    next_defect_id: int = 1
    problems: dict[int, str] = {}  # by position
    wall_time_s: float = 0.0
    reported: bool = False  # all is done, the report too
    cameras: dict[int, CameraModel] = {}  # of each traced video, by position
    placement: Placement | None = None
    no_map: str | None = None  # why a dive that has a log has no map


def is_inspection(folder: Path) -> bool:
    return (folder / JOURNAL_FILE).is_file()


def create_journal(folder: Path, job: Job) -> None:
    path, state = folder / JOURNAL_FILE, (job.model_dump_json(), Bookmark().model_dump_json())
    with explained(path), replacing(path) as partial, closing(sqlite3.connect(partial)) as database:
        database.executescript(_SCHEMA)
        database.execute("INSERT INTO state VALUES (?, ?, ?)", with_checksum(state))
        database.commit()


class Journal:
    """One process at a time has it open. What `commit` has not saved is dropped on leaving."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._path = folder / JOURNAL_FILE
        if not is_inspection(folder):
            raise InputError(f"{folder}: not the results of an inspection: no {JOURNAL_FILE}")
        with ExitStack() as stack:
            stack.enter_context(explained(self._path))
            self._database = stack.enter_context(closing(open_database(self._path, timeout_s=0)))
            # The lock outlasts the transaction. A commit would rewrite the header of a cut file.
            lock = "PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; ROLLBACK"
            self._database.executescript(lock)
            columns = self._database.execute("SELECT name FROM pragma_table_info('state')")
            self._has_checksums = (CHECKSUM_COLUMN,) in list(columns)  # which older files lack
            self._read_state()
            self._exit = stack.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: Any) -> None:
        self._exit.__exit__(*exception)

    @property
    def complete(self) -> bool:
        return self.bookmark.source == len(self.job.footage)

    def add(
        self, frame_number: int, findings: Iterable[Finding], geometry: FrameGeometry | None
    ) -> None:
        self._insert("frames", FrameFindings(self.bookmark.source, frame_number, tuple(findings)))
        if geometry is not None:
            row = self.bookmark.source, _GEOMETRY.dump_json(geometry).decode()
            self._insert_row("traces", row)

    def mark_reported(self) -> None:
        """Work whose log was refused stays open, for the same command with other options."""
        done = self.complete and self.bookmark.no_map is None
        if done and not self.bookmark.reported and is_intact(self._database):
            self.bookmark.reported = True
            self.commit()

    def analysed(self) -> list[FramePlace]:
        """The frames of the video in hand. One whose landmarks are unknown is begun again."""
        if self.bookmark.last_frame is not None and self.bookmark.landmarks is None:
            self._rewind()
        if self.bookmark.last_frame is None:
            return []
        return [
            FramePlace(frame.number, view.time_s)
            for frame in filter(None, self._salvaged_frames("frames"))
            if frame.source == self.bookmark.source
            and isinstance(view := frame.findings[0], NetView)
        ]

    def frames(self) -> Iterator[FrameFindings]:
        """In the order analysed. Where there is a map, the findings have their places on it."""
        return filter(None, self._salvaged_frames(self._reported_table))

    def losses(self) -> list[str]:
        """What `frames` leaves out because the file is damaged, in words."""
        gaps, last = {}, "the start"  # each gap's end, by its start
        for frame in self._salvaged_frames(self._reported_table):
            if frame is None:
                gaps[last] = "the end"
                continue
            here = f"frame {frame.number} of {self.job.footage[frame.source].name}"
            if last in gaps:
                gaps[last] = here
            last = here
        listed = [f"between {start} and {end}" for start, end in gaps.items()]
        if more := listed[_MAX_GAPS_LISTED:]:
            listed[_MAX_GAPS_LISTED:] = [f"in {len(more)} more places"]
        return [f"{JOURNAL_FILE} has lost frames {', '.join(listed)}"] if listed else []

    def refuse_damaged(self) -> None:
        """Work goes on only in a sound file."""
        rows = self._salvaged_frames("frames"), self._salvaged_geometries()
        if not is_intact(self._database) or any(None in table for table in rows):
            raise InputError(
                f"{self._path}: damaged; `aquatwin report {self.folder}` gives what is left of it. "
                "For the whole, inspect the footage again with a new --out"
            )

    def geometries(self) -> Iterator[tuple[int, FrameGeometry]]:
        """Of each traced frame, with the position of its video in the job."""
        return filter(None, self._salvaged_geometries())

    def videos(self) -> list[DiveVideo]:
        """The videos that have been traced."""
        videos, traced = [], list(self.geometries())
        for source, camera in self.bookmark.cameras.items():
            geometries = [geometry for own, geometry in traced if own == source]
            file = self.job.footage[source]
            videos.append(
                DiveVideo(
                    source, file.name, file.duration_s or geometries[-1].time_s, camera, geometries
                )
            )
        return videos

    def store_map(self, placement: Placement, frames: Iterable[FrameFindings]) -> None:
        for frame in frames:
            self._insert("placed", frame)
        self.bookmark.placement, self.bookmark.no_map = placement, None
        self.commit()

    def drop_map(self, reason: str) -> None:
        self._database.execute("DELETE FROM placed")
        self.bookmark.placement, self.bookmark.no_map = None, reason
        self.commit()

    def _insert(self, table: str, frame: FrameFindings) -> None:
        row = frame.source, frame.number, _FINDINGS.dump_json(frame.findings).decode()
        self._insert_row(table, row)

    def _insert_row(self, table: str, row: tuple[Any, ...]) -> None:
        row = with_checksum(row) if self._has_checksums else row
        self._database.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", row)

    def commit(self) -> None:
        """Save what was added, with the bookmark."""
        _, bookmark, checksum = with_checksum((self._job_json, self.bookmark.model_dump_json()))
        self._database.execute("UPDATE state SET bookmark = ?", [bookmark])
        if self._has_checksums:
            self._database.execute("UPDATE state SET crc32 = ?", [checksum])
        self._database.commit()

    def _rewind(self) -> None:
        for table in ("frames", "traces") if self.bookmark.cameras else ("frames",):
            self._database.execute(f"DELETE FROM {table} WHERE source = ?", [self.bookmark.source])
        ids = (number for frame in self.frames() for number in defect_ids(frame.findings))
        self.bookmark.next_defect_id = max(ids, default=0) + 1
        self.bookmark.last_frame = None

    @property
    def _reported_table(self) -> str:
        return "frames" if self.bookmark.placement is None else "placed"

    def _salvaged_frames(self, table: str) -> Iterator[FrameFindings | None]:
        def parse(row: tuple[Any, ...]) -> FrameFindings:
            source, number, findings = row
            if source not in range(len(self.job.footage)) or not isinstance(number, int):
                raise ValueError("no frame of this job")
            return FrameFindings(source, number, _FINDINGS.validate_json(findings))

        return salvaged(self._database, table, parse)

    def _salvaged_geometries(self) -> Iterator[tuple[int, FrameGeometry] | None]:
        if not self.bookmark.cameras:
            return iter(())
        return salvaged(self._database, "traces", lambda x: (x[0], _GEOMETRY.validate_json(x[1])))

    def _read_state(self) -> None:
        column = CHECKSUM_COLUMN if self._has_checksums else "NULL"
        query = f"SELECT job, bookmark, {column} FROM state"
        try:
            ((self._job_json, bookmark, checksum),) = self._database.execute(query)
            if checksum not in (None, with_checksum((self._job_json, bookmark))[-1]):
                raise ValueError("wrong checksum")
            self.job = Job.model_validate_json(self._job_json)
            self.bookmark = Bookmark.model_validate_json(bookmark)
        except ValueError as error:
            raise InputError(
                f"{self._path}: damaged, or from a newer AquaTwin; "
                "inspect the footage again with a new --out"
            ) from error
