"""inspection.db: the job, each frame's findings, and how far the work has got.

Findings and the bookmark are committed together, so after any crash the two agree.
"""

import pickle
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple, Self

from pydantic import BaseModel, TypeAdapter, ValidationError

from aquatwin.core.camera import CameraModel
from aquatwin.core.errors import InputError
from aquatwin.core.net import Defect, NetView, defect_ids
from aquatwin.core.pen import PenLayout
from aquatwin.core.step import Finding
from aquatwin.core.storage.files import replacing
from aquatwin.hw_adapters.video.reader import FramePlace
from aquatwin.workflows.inspect.dive.tracing import Film, Trace
from aquatwin.workflows.inspect.job import Job
from aquatwin.workflows.inspect.watcher import Watcher, code_version, pickled, unpickled

JOURNAL_FILE = "inspection.db"

_SCHEMA = """
CREATE TABLE state (job TEXT, bookmark TEXT, inspector BLOB);
CREATE TABLE frames (source INTEGER, number INTEGER, findings TEXT);
CREATE TABLE traces (source INTEGER, trace TEXT);
CREATE TABLE placed (source INTEGER, number INTEGER, findings TEXT);
"""
_FINDINGS: TypeAdapter[Any] = TypeAdapter(tuple[NetView | Defect, ...])
_TRACE = TypeAdapter(Trace)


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
    next_defect_id: int = 1
    problems: dict[int, str] = {}  # by position
    wall_time_s: float = 0.0
    reported: bool = False  # all is done, the report too
    watcher_version: str = ""  # of the code that saved the watcher
    cameras: dict[int, CameraModel] = {}  # of each traced video, by position
    placement: Placement | None = None
    no_map: str | None = None  # why a dive that has a log has no map


def is_inspection(folder: Path) -> bool:
    return (folder / JOURNAL_FILE).is_file()


def create_journal(folder: Path, job: Job) -> None:
    state = job.model_dump_json(), Bookmark().model_dump_json()
    with replacing(folder / JOURNAL_FILE) as partial, closing(sqlite3.connect(partial)) as database:
        database.executescript(_SCHEMA)
        database.execute("INSERT INTO state VALUES (?, ?, NULL)", state)
        database.commit()


class Journal:
    """One process at a time has it open. What `save` has not committed is dropped on leaving."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._path = folder / JOURNAL_FILE
        if not is_inspection(folder):
            raise InputError(f"{folder}: not the results of an inspection: no {JOURNAL_FILE}")
        self._database = sqlite3.connect(self._path, timeout=0)
        try:
            self._database.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; END")
            job, bookmark = self._database.execute("SELECT job, bookmark FROM state").fetchone()
            self.job = Job.model_validate_json(job)
            self.bookmark = Bookmark.model_validate_json(bookmark)
        except (sqlite3.Error, ValidationError) as error:
            self._database.close()
            if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
                raise InputError(f"{folder}: another aquatwin is at work in this folder") from error
            raise self._unusable() from error

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._database.close()

    @property
    def complete(self) -> bool:
        return self.bookmark.source == len(self.job.footage)

    def add(self, frame_number: int, findings: Iterable[Finding], trace: Trace | None) -> None:
        self._insert("frames", FrameFindings(self.bookmark.source, frame_number, tuple(findings)))
        if trace is not None:
            row = self.bookmark.source, _TRACE.dump_json(trace).decode()
            self._database.execute("INSERT INTO traces VALUES (?, ?)", row)

    def save(self, watcher: Watcher | None) -> None:
        """Commit what was added, with the bookmark and the watcher of the video in hand."""
        self._database.execute("UPDATE state SET inspector = ?", [pickled(watcher)])
        self.bookmark.watcher_version = code_version()
        self._commit()

    def mark_reported(self) -> None:
        """Work whose log was refused stays open, for the same command with other options."""
        if self.complete and self.bookmark.no_map is None:
            self.bookmark.reported = True
            self.save(watcher=None)
            self._database.execute("VACUUM")  # or the file stays as large as the largest watcher

    def resume(self) -> Watcher | None:
        """The watcher of the video in hand. If other code saved it, that video is begun again."""
        bookmark = self.bookmark
        if bookmark.last_frame is None:
            return None
        if bookmark.watcher_version != code_version():
            self._rewind()
            return None
        (saved,) = self._database.execute("SELECT inspector FROM state").fetchone()
        try:
            return unpickled(saved)
        except pickle.UnpicklingError as error:
            raise self._unusable() from error

    def frames(self) -> Iterator[FrameFindings]:
        """In the order analysed. Where there is a map, the findings have their places on it."""
        table = "frames" if self.bookmark.placement is None else "placed"
        for source, number, findings in self._database.execute(
            f"SELECT * FROM {table} ORDER BY rowid"
        ):
            yield FrameFindings(source, number, _FINDINGS.validate_json(findings))

    def films(self) -> list[Film]:
        """The videos that have been traced."""
        films = []
        for source, camera in self.bookmark.cameras.items():
            query = "SELECT trace FROM traces WHERE source = ? ORDER BY rowid"
            traces = [
                _TRACE.validate_json(row) for (row,) in self._database.execute(query, [source])
            ]
            file = self.job.footage[source]
            films.append(
                Film(source, file.name, file.duration_s or traces[-1].time_s, camera, traces)
            )
        return films

    def store_map(self, placement: Placement, frames: Iterable[FrameFindings]) -> None:
        for frame in frames:
            self._insert("placed", frame)
        self.bookmark.placement, self.bookmark.no_map = placement, None
        self._commit()

    def drop_map(self, reason: str) -> None:
        self._database.execute("DELETE FROM placed")
        self.bookmark.placement, self.bookmark.no_map = None, reason
        self._commit()

    def _insert(self, table: str, frame: FrameFindings) -> None:
        row = frame.source, frame.number, _FINDINGS.dump_json(frame.findings).decode()
        self._database.execute(f"INSERT INTO {table} VALUES (?, ?, ?)", row)

    def _commit(self) -> None:
        self._database.execute("UPDATE state SET bookmark = ?", [self.bookmark.model_dump_json()])
        self._database.commit()

    def _rewind(self) -> None:
        for table in ("frames", "traces") if self.job.use_of_a_log else ("frames",):
            self._database.execute(f"DELETE FROM {table} WHERE source = ?", [self.bookmark.source])
        ids = (number for frame in self.frames() for number in defect_ids(frame.findings))
        self.bookmark.next_defect_id = max(ids, default=0) + 1
        self.bookmark.last_frame = None

    def _unusable(self) -> InputError:
        return InputError(
            f"{self._path}: damaged, read-only or from another version of AquaTwin; "
            "inspect the footage again with a new --out"
        )
