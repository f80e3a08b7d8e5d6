"""A damaged count.db, and a disk that fills."""

import errno
import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from aquatwin.core.passages import Interval
from aquatwin.core.storage.database import open_database
from aquatwin.workflows.count.store import Store
from tests.missions.fishway.staging import leftward
from tests.workflows.count.counting import NOON, film, metrics, table

PAGE_BYTES = 4096


@pytest.fixture
def database(count):
    count(film(NOON, leftward() * 3))
    with Store(Path("out")) as store:  # enough to fill several pages
        start_s = store.count().span_s[1]
        for n in range(200):
            store.save_interval(Interval(start_s + 10 * n, start_s + 10 * n + 5, "watching"))
    return Path("out/count.db")


def harmed(content, rng):
    """Cut short, with a page zeroed, or with a few bytes overwritten."""
    at = int(rng.integers(len(content)))
    match rng.integers(3):
        case 0:
            return content[:at]
        case 1:
            return content[:at] + bytes(PAGE_BYTES) + content[at + PAGE_BYTES :]
    at = rng.choice(np.flatnonzero(np.frombuffer(content, np.uint8)))
    return content[:at] + rng.bytes(8) + content[at + 8 :]


@pytest.mark.parametrize("trials", [12, pytest.param(400, marks=pytest.mark.full)])
def test_damage_gives_the_whole_result_a_named_loss_or_a_refusal(database, cli, trials):
    cli("report", "out")
    whole = {path: path.read_bytes() for path in Path("out").glob("*.csv")}
    sound, rng, statuses = database.read_bytes(), np.random.default_rng(0), set()
    for _ in range(trials):
        database.write_bytes(damaged := harmed(sound, rng))
        result = cli("report", "out")
        statuses.add(result.status)
        assert {path: path.read_bytes() for path in whole} == whole
        assert database.read_bytes() == damaged
        if result.status == 1:
            assert (
                "count.db"
                in json.loads(Path("out/recovered/summary.json").read_text())["losses"][0]
            )
            shutil.rmtree("out/recovered")
        assert result.status != 2 or "count.db" in result.err
    assert statuses - {0}


def test_a_changed_value_is_a_loss_and_nothing_more_is_counted_into_that_store(
    database, count, cli
):
    with closing(sqlite3.connect(database)) as changing, changing:
        changing.execute("UPDATE passages SET direction = 'downstream' WHERE id = 2")
    Path("out/corrections.csv").write_text("id,species\n2,eel\n3,carp\n")
    assert cli("report", "out").status == 1
    assert table("recovered/passages.csv", "id", "species") == [("1", "fish"), ("3", "carp")]
    refused = count(film("clips/2025-08-14_13-00-00.mp4", leftward()))
    assert (refused.status, "count.db: damaged" in refused.err, metrics()) == (2, True, (3, 0))


def test_a_full_disk_is_named_and_the_count_goes_on_once_there_is_room(count, monkeypatch):
    def cramped(path):
        connection = open_database(path)
        connection.execute("PRAGMA max_page_count = 1")  # no more than it has
        return connection

    film(NOON, leftward() * 5)
    with monkeypatch.context() as full:
        full.setattr("aquatwin.workflows.count.store.open_database", cramped)
        stopped = count(NOON)
    assert (stopped.status, "count.db: the disk is full" in stopped.err) == (1, True)
    assert (count(NOON).status, metrics("upstream", "gaps")) == (0, (5, 0))


def test_a_picture_that_finds_no_room_is_named_and_its_passage_is_not_lost(count, monkeypatch):
    def no_room(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as full:
        full.setattr("aquatwin.reporting.fishway.pictures.encode_jpeg", no_room)
        assert "000001.jpg: the disk is full" in count(film(NOON, leftward())).err
    assert (count(NOON).status, metrics()) == (0, (1, 0))
