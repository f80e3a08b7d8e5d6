import errno
import sqlite3
from contextlib import closing

import numpy as np
import pytest

from aquatwin.core.errors import os_error_message
from aquatwin.core.storage.database import explained, open_database, salvaged, with_checksum

PAGE = 4096
ROWS = [(number, f"fish {number}" * 5, number / 7) for number in range(1, 2001)]


@pytest.fixture
def path(tmp_path):
    with closing(sqlite3.connect(tmp_path / "a.db")) as database, database:
        database.execute("CREATE TABLE t (id INTEGER PRIMARY KEY, name TEXT, x REAL, crc32)")
        database.executemany("INSERT INTO t VALUES (?, ?, ?, ?)", map(with_checksum, ROWS))
    return tmp_path / "a.db"


def read(path):
    with closing(open_database(path)) as database:
        return list(salvaged(database, "t", tuple))


def test_an_intact_table_is_read_whole(path):
    assert read(path) == ROWS


@pytest.mark.parametrize("seed", range(30))
def test_damage_costs_only_the_rows_of_its_pages_and_never_goes_unmarked(path, seed):
    rng, content = np.random.default_rng(seed), bytearray(path.read_bytes())
    start, size = rng.integers(2 * PAGE, len(content) - 2 * PAGE), rng.choice([4, 100, PAGE])
    content[start : start + size] = rng.bytes(size) if seed % 2 else bytes(size)
    path.write_bytes(content)
    rows = read(path)
    kept = [row for row in rows if row]
    assert kept == sorted(set(kept) & set(ROWS))
    assert len(kept) > len(ROWS) - 150  # a page holds about 60
    assert rows == ROWS or None in rows


def test_a_file_that_lost_its_end_gives_the_rows_before_the_cut(path):
    path.write_bytes(path.read_bytes()[: 20 * PAGE])
    *kept, last = read(path)
    assert (kept, last) == (ROWS[: len(kept)], None)
    assert len(kept) > 1000


def test_a_full_disk_is_not_called_damage(path):
    with closing(open_database(path)) as database:
        database.execute("PRAGMA max_page_count = 1")
        with pytest.raises(OSError, match=r"a\.db") as raised, explained(path):
            database.execute("INSERT INTO t (name) VALUES (zeroblob(100000))")
    assert raised.value.errno == errno.ENOSPC
    assert os_error_message(raised.value).startswith(f"{path}: the disk is full")
