"""inspection.db: the job, each frame's findings, and how far the work has got.

Findings and the bookmark are committed together, so after any crash the two agree.
"""

import io
import pickle
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, TypeAdapter, ValidationError

from aquatwin.core.errors import InputError
from aquatwin.core.files import replacing
from aquatwin.core.net import Defect, NetView
from aquatwin.core.step import Finding
from aquatwin.hw_adapters.video.reader import FramePlace
from aquatwin.missions.inspector import NetInspector
from aquatwin.workflows.inspect.job import Job

JOURNAL_FILE = "inspection.db"

_SCHEMA = """
CREATE TABLE state (job TEXT, bookmark TEXT, inspector BLOB);
CREATE TABLE frames (source INTEGER, number INTEGER, findings TEXT);
"""
_FINDINGS: TypeAdapter[Any] = TypeAdapter(tuple[NetView | Defect, ...])


class Bookmark(BaseModel):
    source: int = 0  # the position in the job of the file in hand
    last_frame: FramePlace | None = None  # of that file, if it has been started
    next_defect_id: int = 1
    problems: dict[int, str] = {}  # by position
    wall_time_s: float = 0.0
    reported: bool = False  # all is done, the report too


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

    def add(self, frame_number: int, findings: Iterable[Finding]) -> None:
        row = self.bookmark.source, frame_number, _FINDINGS.dump_json(tuple(findings)).decode()
        self._database.execute("INSERT INTO frames VALUES (?, ?, ?)", row)

    def save(self, inspector: NetInspector | None) -> None:
        """Commit what was added, with the bookmark and the inspector of the video in hand."""
        state = self.bookmark.model_dump_json(), pickle.dumps(inspector)
        self._database.execute("UPDATE state SET bookmark = ?, inspector = ?", state)
        self._database.commit()

    def mark_reported(self) -> None:
        if self.complete:
            self.bookmark.reported = True
            self.save(inspector=None)

    def saved_inspector(self) -> NetInspector:
        (pickled,) = self._database.execute("SELECT inspector FROM state").fetchone()
        try:
            inspector = _InspectorUnpickler(io.BytesIO(pickled)).load()
        except (pickle.UnpicklingError, AttributeError, EOFError, ImportError) as error:
            raise self._unusable() from error
        if not isinstance(inspector, NetInspector):
            raise self._unusable()
        return inspector

    def frames(self) -> Iterator[tuple[int, int, tuple[Finding, ...]]]:
        """Each frame's source position, number and findings, in the order analysed."""
        for source, number, findings in self._database.execute(
            "SELECT * FROM frames ORDER BY rowid"
        ):
            yield source, number, _FINDINGS.validate_json(findings)

    def _unusable(self) -> InputError:
        return InputError(
            f"{self._path}: damaged, read-only or from another version of AquaTwin; "
            "inspect the footage again with a new --out"
        )


class _InspectorUnpickler(pickle.Unpickler):
    """Builds an inspector's own classes and arrays, so a folder from elsewhere can run no code."""

    _OWN_PACKAGES = (
        "aquatwin.core.",
        "aquatwin.missions.inspector.",
        "aquatwin.perception.holes.",
        "aquatwin.perception.mesh.",
    )
    _CONTAINERS = frozenset(
        {
            "collections.deque",
            "numpy._core.multiarray._reconstruct",
            "numpy._core.multiarray.scalar",
            "numpy._core.numeric._frombuffer",
            "numpy.dtype",
            "numpy.ndarray",
        }
    )

    def find_class(self, module: str, name: str) -> Any:
        if f"{module}.{name}" in self._CONTAINERS:
            return super().find_class(module, name)
        if module.startswith(self._OWN_PACKAGES):
            found = super().find_class(module, name)
            if isinstance(found, type) and found.__module__ == module:
                return found
        raise pickle.UnpicklingError(f"{module}.{name} is no part of an inspector")
