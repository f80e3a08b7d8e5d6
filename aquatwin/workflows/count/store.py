"""count.db: all that moved, as it happens; when the camera was watching; and which clips are done.

One process counts into it, while any number may read it.
"""

import os
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self, TypeVar
from urllib.parse import quote, unquote_to_bytes
from zoneinfo import ZoneInfo

from pydantic import BaseModel, TypeAdapter

from aquatwin.core.detection import Box
from aquatwin.core.errors import InputError
from aquatwin.core.passages import Edge, Glimpse, Interval, Movement, Passage
from aquatwin.core.storage.database import (
    CHECKSUM_COLUMN,
    explained,
    is_intact,
    open_database,
    salvaged,
    with_checksum,
)
from aquatwin.core.storage.files import replacing
from aquatwin.missions.fishway.judging import Judged
from aquatwin.reporting.fishway.clock import Clock
from aquatwin.reporting.fishway.count import ClipSpan, Count, CountRow
from aquatwin.reporting.fishway.pictures import write_picture
from aquatwin.reporting.summary import ModelUsed
from aquatwin.workflows.count.names import DateOrder

STORE_FILE = "count.db"
_LOCK_FILE = ".counting"
_FIRST_SCHEMA = """
CREATE TABLE site (json TEXT);
CREATE TABLE passages (
    id INTEGER PRIMARY KEY, source TEXT, time_s REAL, species TEXT, direction TEXT, confidence REAL
);
CREATE INDEX passages_by_time ON passages (time_s);
CREATE TABLE spells (id INTEGER PRIMARY KEY, start_s REAL, end_s REAL, state TEXT, excused_s REAL);
CREATE TABLE clips (
    fingerprint TEXT, start_s REAL, end_s REAL, name TEXT, problem TEXT, done INTEGER,
    PRIMARY KEY (fingerprint, start_s)
);
"""
# Made when a store is first counted into. A passage with a reason is an uncounted track.
_SECOND_SCHEMA = f"""
BEGIN;
ALTER TABLE passages ADD reason TEXT;
ALTER TABLE clips ADD location TEXT DEFAULT '';
ALTER TABLE clips ADD offset_s REAL DEFAULT 0;
CREATE TABLE evidence (id INTEGER PRIMARY KEY, json TEXT);
CREATE INDEX spells_by_time ON spells (start_s);
ALTER TABLE site ADD {CHECKSUM_COLUMN};
ALTER TABLE passages ADD {CHECKSUM_COLUMN};
ALTER TABLE spells ADD {CHECKSUM_COLUMN};
ALTER TABLE clips ADD {CHECKSUM_COLUMN};
ALTER TABLE evidence ADD {CHECKSUM_COLUMN};
COMMIT;
"""
_LOSSES = {
    "passages": "some passages or tracks",
    "spells": "some of the time observed",
    "clips": "the record of some clips",
}

Parsed = TypeVar("Parsed")


class CountSite(BaseModel):
    """What holds for everything in one store."""

    format: Literal[1] = 1
    upstream: Edge
    zone: ZoneInfo | None  # None: the footage has no date
    region: Box | None = None  # as the user gave it
    date_order: DateOrder | None = None
    models: tuple[ModelUsed, ...] = ()
    wall_time_s: float = 0.0
    clips_waiting: bool = False  # the last command did not get through its clips
    skipped: tuple[str, ...] = ()  # the files beside the clips that are no footage

    @property
    def vertical(self) -> bool:
        return self.upstream in ("top", "bottom")


class ClipRecord(NamedTuple):
    fingerprint: str
    start_s: float
    end_s: float
    name: str
    problem: str | None = None
    done: bool = False
    location: str = ""  # where it was last seen. Quoted, as a file's name need not be Unicode
    offset_s: float = 0.0  # added to the time that it states

    @property
    def camera_start_s(self) -> float:
        return self.start_s - self.offset_s

    @property
    def path(self) -> Path:
        return Path(os.fsdecode(unquote_to_bytes(self.location)))

    def found_at(self, path: Path) -> "ClipRecord":
        return self._replace(location=quote(os.fsencode(path.absolute())))


class EvidenceClip(BaseModel):
    """Where a finding can be watched."""

    fingerprint: str = ""  # of its clip. A live count saves one in its own folder instead
    crop: Box  # of that clip's picture, in shares
    time_s: float  # all times count from the start of the clip
    path: tuple[Glimpse, ...]


_ENTRY, _CLIP = TypeAdapter(CountRow), TypeAdapter(ClipRecord)
_INTERVAL = TypeAdapter(tuple[int, Interval])


def is_count(folder: Path) -> bool:
    return (folder / STORE_FILE).is_file()


def create_store(folder: Path, site: CountSite) -> None:
    path = folder / STORE_FILE
    with replacing(path) as partial, explained(path), closing(sqlite3.connect(partial)) as database:
        database.executescript(_FIRST_SCHEMA + _SECOND_SCHEMA)
        database.execute("INSERT INTO site VALUES (?, ?)", with_checksum([site.model_dump_json()]))
        database.commit()
        database.execute("PRAGMA journal_mode = WAL")


@contextmanager
def sole_counter(folder: Path) -> Iterator[None]:
    """Two counters on one camera would store each fish twice. The lock dies with its process."""
    with explained(folder / _LOCK_FILE):
        lock = sqlite3.connect(folder / _LOCK_FILE, timeout=0)
    with closing(lock):
        try:
            lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        except sqlite3.OperationalError as error:
            raise InputError(f"{folder}: another aquatwin is counting into this folder") from error
        yield


class Store:
    """A count's database.

    Each change is on the disk when its method returns. Reading goes on past damage.
    """

    def __init__(self, folder: Path) -> None:
        self.folder, self._path = folder, folder / STORE_FILE
        self._lost: set[str] = set()
        with explained(self._path):
            self._database = open_database(self._path)
        try:
            self.site = self._read_site()
        except BaseException:
            self._database.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._database.close()

    @property
    def losses(self) -> tuple[str, ...]:
        """What reading has so far found to be missing."""
        return tuple(f"{STORE_FILE} has lost {x}" for t, x in _LOSSES.items() if t in self._lost)

    def prepare_to_count(self) -> None:
        """Call this before any change."""
        self.count()
        if self.losses or not is_intact(self._database):
            raise InputError(
                f"{self._path}: damaged, so nothing is added to it; restore it from a copy, or "
                f"give --out a new folder. 'aquatwin report' gives what can still be read"
            )
        with self._writing() as database:
            database.execute("PRAGMA writable_schema = OFF")
            if not database.execute("PRAGMA table_info(evidence)").fetchall():
                database.executescript(_SECOND_SCHEMA)

    def update_site(self, **changes: object) -> None:
        self.site = self.site.model_copy(update=changes)
        with self._writing() as database:
            row = with_checksum([self.site.model_dump_json()])
            database.execute(f"UPDATE site SET json = ?, {CHECKSUM_COLUMN} = ?", row)

    def add(self, judged: Judged, evidence: EvidenceClip) -> int:
        with self._writing() as database:
            (last,) = database.execute("SELECT max(id) FROM passages").fetchone()
            number: int = (last or 0) + 1
            self._put("passages", CountRow.of(number, judged.movement)[:7])
            self._put("evidence", (number, evidence.model_dump_json()))
            write_picture(self.folder, number, judged.movement, judged.images)
        return number

    def stored_like(self, found: Movement, first_s: float, last_s: float) -> list[int]:
        """Those of its kind that went the same way between two times, the nearest in time first."""
        with explained(self._path):
            rows = self._database.execute(
                "SELECT id FROM passages WHERE direction = ? AND (reason IS NULL) = ? "
                "AND time_s BETWEEN ? AND ? ORDER BY abs(time_s - ?)",
                (found.direction, isinstance(found, Passage), first_s, last_s, found.time_s),
            )
            return [number for (number,) in rows]

    def save_interval(self, interval: Interval, number: int | None = None) -> int:
        """Add one, or replace the one with this number."""
        with self._writing() as database:
            (last,) = database.execute("SELECT max(id) FROM spells").fetchone()
            number = number or int(last or 0) + 1
            self._put("spells", (number, *interval))
        return number

    def save_clip(self, clip: ClipRecord) -> None:
        with self._writing():
            self._put("clips", clip)

    def move_clips(self, moves: Sequence[tuple[ClipRecord, ClipRecord]]) -> None:
        """From each old record to its new name and time, with all that was seen in it."""
        with self._writing() as database:
            rows = [row for old, new in moves for row in self._moved_rows(old, new)]
            statement = "DELETE FROM clips WHERE fingerprint = ? AND start_s = ?"
            database.executemany(statement, (old[:2] for old, _ in moves))
            for table, row in rows:
                self._put(table, row)

    def clips(self) -> list[ClipRecord]:
        return self._rows("clips", _CLIP.validate_python)

    def evidence(self, number: int) -> EvidenceClip | None:
        """None if it is damaged, or was counted before any was kept."""
        try:
            query = "SELECT json FROM evidence WHERE id = ?"
            row = self._database.execute(query, [number]).fetchone()
            return row and EvidenceClip.model_validate_json(row[0])
        except (sqlite3.Error, ValueError):
            return None

    def count(self) -> Count:
        entries = self._rows("passages", _ENTRY.validate_python)
        intervals = self._rows(
            "spells", lambda row: _INTERVAL.validate_python((row[0], row[1:]))[1]
        )
        clips = self.clips()
        # A clip that was still being recorded when first read has since been read whole.
        whole = {(x.name, x.start_s) for x in clips if not x.problem}
        problems = {
            x.name: x.problem for x in clips if x.problem and (x.name, x.start_s) not in whole
        }
        ends_s = {(x.name, x.start_s): x.end_s for x in sorted(clips, key=lambda x: x.end_s)}
        return Count.of(
            entries,
            intervals,
            clock=Clock(self.site.zone),
            clips=[ClipSpan(*start, end_s) for start, end_s in ends_s.items()],
            problems=problems,
            whole=not self.losses,
        )

    def _read_site(self) -> CountSite:
        with explained(self._path):
            self._database.execute("SELECT * FROM site").fetchall()  # the cause, if it is the disk
        for site in self._rows("site", lambda row: CountSite.model_validate_json(row[0])):
            return site
        raise InputError(f"{self._path}: damaged, or made by a later version of AquaTwin")

    def _rows(self, table: str, parse: Callable[[tuple[Any, ...]], Parsed]) -> list[Parsed]:
        rows = list(salvaged(self._database, table, parse))
        if None in rows:
            self._lost.add(table)
        return [row for row in rows if row is not None]

    def _moved_rows(self, old: ClipRecord, new: ClipRecord) -> Iterable[tuple[str, Sequence[Any]]]:
        by_s, read = new.start_s - old.start_s, self._database.execute
        yield "clips", new
        query = "SELECT * FROM passages WHERE source = ? AND time_s BETWEEN ? AND ?"
        for number, _, time_s, *rest, _ in read(query, (old.name, old.start_s, old.end_s)):
            yield "passages", (number, new.name, time_s + by_s, *rest)
        if by_s:
            query = "SELECT * FROM spells WHERE start_s = ?1 OR (start_s > ?1 AND start_s < ?2)"
            for number, start_s, end_s, *rest, _ in read(query, (old.start_s, old.end_s)):
                yield "spells", (number, start_s + by_s, end_s + by_s, *rest)

    def _put(self, table: str, row: Sequence[Any]) -> None:
        sealed = with_checksum(row)
        self._database.execute(
            f"REPLACE INTO {table} VALUES ({','.join('?' * len(sealed))})", sealed
        )

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        with explained(self._path), self._database as database:
            yield database
