"""inspection.db when it is damaged, or has no room to grow."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from aquatwin.core.storage import database
from aquatwin.workflows.inspect.start import inspect_footage
from tests.hw_adapters.video.films import film
from tests.stored.test_damage import contents, damage
from tests.workflows.inspect.test_inspect import OPTIONS, after, ctrl_c, net, tables

pytestmark = pytest.mark.usefixtures("undrawn")

KNOWN = "--mesh-mm", OPTIONS.mesh_mm, "--hfov-deg", OPTIONS.hfov_deg


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    path = tmp_path_factory.mktemp("video") / "a.mp4"
    film(path, [net(torn=True, left=3 * number) for number in range(20)])
    return path


@pytest.fixture(scope="module")
def whole(video):
    return inspect_footage([video], OPTIONS, video.with_name("whole")).folder


@pytest.fixture(scope="module")
def begun(video):
    stop = after(8, ctrl_c)
    return inspect_footage([video], OPTIONS, video.with_name("begun"), progress=stop).folder


@pytest.mark.parametrize("seeds", [range(2), pytest.param(range(2, 40), marks=pytest.mark.full)])
@pytest.mark.parametrize("finished", [True, False])
def test_damage_gives_the_whole_result_a_named_loss_or_a_refusal(
    cli, video, whole, begun, finished, seeds
):
    for seed in seeds:
        folder = shutil.copytree(whole if finished else begun, Path(str(seed)))
        damage(folder / "inspection.db", seed)
        before = contents(folder)
        done = cli("report", folder) if finished else cli("inspect", video, *KNOWN, "--out", folder)
        if done.status == 0:
            assert tables(folder) == tables(whole), seed
        else:
            assert "inspection.db" in done.out + done.err, seed
            assert before.items() <= contents(folder).items(), seed


def test_the_frames_beyond_a_damaged_one_are_reported_beside_the_fuller_report(cli, whole):
    folder = shutil.copytree(whole, Path("copy"))
    with closing(sqlite3.connect(folder / "inspection.db")) as stored, stored:
        stored.execute("UPDATE frames SET findings = '[]' WHERE rowid = 2")
    done = cli("report", folder)
    assert (done.status, "lost frames between frame 0 of a.mp4 and frame" in done.out) == (1, True)
    assert tables(folder) == tables(whole)
    assert tables(folder / "recovered")[0].count("\n") == tables(whole)[0].count("\n") - 1


def test_a_full_disk_is_named_and_the_same_command_goes_on(cli, video, whole, monkeypatch):
    def with_no_room(path, timeout_s):
        connection = database.open_database(path, timeout_s)
        connection.execute("PRAGMA max_page_count = 1")  # which leaves it the pages that it has
        return connection

    with monkeypatch.context() as full:
        full.setattr("aquatwin.workflows.inspect.journal.open_database", with_no_room)
        done = cli("inspect", video, *KNOWN, "--out", "dive")
    assert (done.status, "dive/inspection.db: the disk is full" in done.err) == (1, True)
    assert cli("inspect", video, *KNOWN, "--out", "dive").status == 0
    assert tables(Path("dive")) == tables(whole)
