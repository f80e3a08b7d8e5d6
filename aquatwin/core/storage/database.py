"""SQLite files: why one cannot be used, and what can still be read from a damaged one."""

import errno
import os
import shutil
import sqlite3
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from aquatwin.core.errors import InputError

CHECKSUM_COLUMN = "crc32"
FULL_BELOW_BYTES = 1_000_000
MAX_LOST_ROWS = 100_000  # in a row; the search for more of the table ends there
_BATCH_ROWS = 500
# A damaged schema is quoted in SQLite's message, which is then not even text.
_SQLITE_ERRORS = (sqlite3.Error, UnicodeDecodeError)

Parsed = TypeVar("Parsed")


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turn SQLite's errors into an OSError where the disk is at fault, or else an InputError."""
    try:
        yield
    except _SQLITE_ERRORS as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF  # less its extension
        if code == sqlite3.SQLITE_BUSY:
            raise InputError(f"{path}: another aquatwin is at work on this file") from error
        if (number := _disk_fault(code, path)) is not None:
            raise OSError(number, os.strerror(number), str(path)) from error
        raise InputError(f"{path}: damaged ({error}); restore it from a copy") from error


def _disk_fault(code: int, path: Path) -> int | None:
    """The errno. With no room for its journal, SQLite reports only that it cannot be made."""
    if code == sqlite3.SQLITE_FULL:
        return errno.ENOSPC
    if code not in (sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY):
        return None
    if shutil.disk_usage(path.parent).free < FULL_BELOW_BYTES:
        return errno.ENOSPC
    return errno.EIO if code == sqlite3.SQLITE_IOERR else errno.EACCES


def open_database(path: Path, timeout_s: float = 5.0) -> sqlite3.Connection:
    """A connection that can also read a file which has lost its end."""
    database = sqlite3.connect(path, timeout=timeout_s)
    # Without the first, SQLite refuses any file that is shorter than its header says.
    database.executescript("PRAGMA writable_schema = ON; PRAGMA cell_size_check = ON")
    return database


def with_checksum(row: Sequence[Any]) -> tuple[Any, ...]:
    """For a table that ends in CHECKSUM_COLUMN. SQLite cannot tell that a value was overwritten."""
    plain = [x if isinstance(x, str | bytes | None) else float(x) + 0.0 for x in row]
    return (*row, zlib.crc32(ascii(plain).encode()))


def is_intact(database: sqlite3.Connection, table: str | None = None) -> bool:
    """Whether the pages of a table, or of the whole file, are sound. Write to no other file."""
    try:
        (verdict,) = database.execute(f"PRAGMA quick_check({table or 1})").fetchone()
    except _SQLITE_ERRORS:
        return False
    return bool(verdict == "ok")


def salvaged(
    database: sqlite3.Connection, table: str, parse: Callable[[tuple[Any, ...]], Parsed]
) -> Iterator[Parsed | None]:
    """Each row that can be read, in order of rowid, and None wherever some are lost.

    A row is lost too if its checksum is wrong, or if `parse` raises a ValueError.
    """
    lost = False
    for row in _verified_rows(database, table):
        try:
            parsed = None if row is None else parse(row)
        except ValueError:
            parsed = None
        lost |= parsed is None
        yield parsed
    if not lost and not is_intact(database, table):  # a page may have forgotten some of its rows
        yield None


def _verified_rows(database: sqlite3.Connection, table: str) -> Iterator[tuple[Any, ...] | None]:
    """In batches, and through damage one row at a time."""
    query = f"SELECT rowid, * FROM {table} WHERE rowid >= ? ORDER BY rowid LIMIT ?"
    next_id, batch, failures = 1, _BATCH_ROWS, 0
    while failures < MAX_LOST_ROWS:
        try:
            cursor = database.execute(query, (next_id, batch))
            rows = cursor.fetchall()
        except (*_SQLITE_ERRORS, MemoryError):  # an overwritten length can be any size
            rows = None
        if rows == []:
            return
        ids = [row[0] for row in rows or ()]
        if rows and ids == sorted(set(ids)) and next_id <= ids[0] <= ids[-1] < next_id + 2**20:
            sealed = cursor.description[-1][0] == CHECKSUM_COLUMN
            yield from (_verified(row[1:]) if sealed else row[1:] for row in rows)
            next_id, batch, failures = ids[-1] + 1, min(2 * batch, _BATCH_ROWS), 0
        elif batch > 1:
            batch = 1
        else:
            if not failures:
                yield None
            next_id, failures = next_id + 1, failures + 1


def _verified(row: tuple[Any, ...]) -> tuple[Any, ...] | None:
    """Rows from before the column was added have no checksum."""
    return row[:-1] if row[-1] is None or row == with_checksum(row[:-1]) else None
