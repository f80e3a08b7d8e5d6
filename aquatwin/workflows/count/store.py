"""count.db: every passage as it happens, when the camera was watching, and which clips are done.

One process counts into it, while any number may read it.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Literal, NamedTuple, Self
from zoneinfo import ZoneInfo

from pydantic import BaseModel, ValidationError

from aquatwin.core.errors import InputError
from aquatwin.core.passages import Passage, Side, Spell
from aquatwin.core.storage.files import replacing
from aquatwin.missions.fishway.judging import Counted
from aquatwin.reporting.fishway.clock import Clock
from aquatwin.reporting.fishway.count import Count, Entry
from aquatwin.reporting.fishway.pictures import write_picture
from aquatwin.reporting.summary import ModelUsed

STORE_FILE = "count.db"
_LOCK_FILE = ".counting"
_SCHEMA = """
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


class Site(BaseModel):
    """What holds for everything in one store."""

    format: Literal[1] = 1
    upstream: Side
    zone: ZoneInfo | None  # None: the footage has no date
    models: tuple[ModelUsed, ...] = ()
    wall_time_s: float = 0.0
    clips_waiting: bool = False  # the last command did not get through its clips


class ClipRecord(NamedTuple):
    fingerprint: str
    start_s: float
    end_s: float
    name: str
    problem: str | None = None
    done: bool = False


def is_count(folder: Path) -> bool:
    return (folder / STORE_FILE).is_file()


def create_store(folder: Path, site: Site) -> None:
    with replacing(folder / STORE_FILE) as partial, closing(sqlite3.connect(partial)) as database:
        database.executescript(_SCHEMA)
        database.execute("INSERT INTO site VALUES (?)", [site.model_dump_json()])
        database.commit()
        database.execute("PRAGMA journal_mode = WAL")


@contextmanager
def sole_counter(folder: Path) -> Iterator[None]:
    """Two counters on one camera would store each fish twice. The lock dies with its process."""
    with closing(sqlite3.connect(folder / _LOCK_FILE, timeout=0)) as lock:
        try:
            lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        except sqlite3.OperationalError as error:
            raise InputError(f"{folder}: another aquatwin is counting into this folder") from error
        yield


class Store:
    """Each change is on the disk when its method returns."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._database = sqlite3.connect(folder / STORE_FILE)
        try:
            (json,) = self._database.execute("SELECT json FROM site").fetchone()
            self.site = Site.model_validate_json(json)
        except (sqlite3.Error, ValidationError) as error:
            self._database.close()
            path = folder / STORE_FILE
            raise InputError(f"{path}: damaged, or made by another version of AquaTwin") from error

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._database.close()

    def update_site(self, **changes: object) -> None:
        self.site = self.site.model_copy(update=changes)
        with self._database as database:
            database.execute("UPDATE site SET json = ?", [self.site.model_dump_json()])

    def add_passage(self, counted: Counted) -> int:
        x = counted.passage
        with self._database as database:
            (number,) = database.execute(
                "INSERT INTO passages VALUES (NULL, ?, ?, ?, ?, ?) RETURNING id",
                (x.source, x.time_s, x.species, x.direction, x.confidence),
            ).fetchone()
            write_picture(self.folder, number, x, counted.images)
        return int(number)

    def passages_like(self, passage: Passage, first_s: float, last_s: float) -> list[int]:
        """Those that went the same way between two times, the nearest in time first."""
        rows = self._database.execute(
            "SELECT id FROM passages WHERE direction = ? AND time_s BETWEEN ? AND ? "
            "ORDER BY abs(time_s - ?)",
            (passage.direction, first_s, last_s, passage.time_s),
        )
        return [number for (number,) in rows]

    def save_spell(self, spell: Spell, number: int | None = None) -> int:
        """Add one, or replace the one with this number."""
        with self._database as database:
            statement = "REPLACE INTO spells VALUES (?, ?, ?, ?, ?) RETURNING id"
            return int(database.execute(statement, (number, *spell)).fetchone()[0])

    def save_clip(self, clip: ClipRecord) -> None:
        with self._database as database:
            database.execute("REPLACE INTO clips VALUES (?, ?, ?, ?, ?, ?)", clip)

    def clips(self) -> list[ClipRecord]:
        return [ClipRecord(*row) for row in self._database.execute("SELECT * FROM clips")]

    def count(self) -> Count:
        read = self._database.execute
        entries = [Entry(*row) for row in read("SELECT * FROM passages ORDER BY time_s, id")]
        spells = [Spell(*row[1:]) for row in read("SELECT * FROM spells")]
        clips = self.clips()
        # A clip that was still being recorded when first read has since been read whole.
        whole = {(x.name, x.start_s) for x in clips if not x.problem}
        problems = {
            x.name: x.problem for x in clips if x.problem and (x.name, x.start_s) not in whole
        }
        return Count(entries, spells, Clock(self.site.zone), [x.name for x in clips], problems)
