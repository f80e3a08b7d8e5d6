import csv
import os
import signal
import time
import tomllib

import pytest

from aquatwin.core.errors import InputError
from aquatwin.reporting.summary import Expectation, Summary
from aquatwin.workflows.run import run_scenario
from aquatwin.workflows.sweep import workers
from aquatwin.workflows.sweep.case import CaseOutcome
from aquatwin.workflows.sweep.job import sweep
from aquatwin.workflows.sweep.plan import parse_varied, plan_sweep

SCENARIO = """
kind = "fish"
duration_s = 4
world.start.depth_m = 1
mission.controller = "mine.py:Steady"
mission.controller_params.flow = 1
expect.deepest_m = { max = 1.04 }
"""
CONTROLLER = """
import os
import numpy as np

class Steady:
    def __init__(self, flow):
        self.flow = flow

    def update(self, errors, dt_s):
        if self.flow == 9:
            os._exit(139)
        return np.array([self.flow], float)
"""
FLOW = "mission.controller_params.flow"


@pytest.fixture
def scenario(tmp_path):
    (tmp_path / "mine.py").write_text(CONTROLLER)
    (tmp_path / "sink.toml").write_text(SCENARIO)
    return tmp_path / "sink.toml"


@pytest.fixture
def runs(monkeypatch):
    """In place of real runs: a case passes while its current plus its turbidity is under 0.45."""
    asked = []

    def stand_in(files):
        asked.append(water := tomllib.loads(files["scenario.toml"].decode())["water"])
        metrics = {"load": water["current_m_s"] + water["turbidity_ntu"]}
        expectation = Expectation.check("load", metrics, at_most=0.45)
        summary = Summary(command="run", metrics=metrics, expectations=[expectation], wall_time_s=0)
        time.sleep(0.02)
        return CaseOutcome(summary=summary)

    monkeypatch.setattr(workers, "run_case", stand_in)
    return asked


def table(folder):
    with (folder / "sweep.csv").open() as file:
        return list(csv.DictReader(file))


@pytest.mark.usefixtures("undrawn")
def test_a_case_equals_a_run_needs_no_shared_disk_and_survives_anothers_crash(scenario, tmp_path):
    alone = run_scenario(scenario, tmp_path / "alone").summary
    plan = plan_sweep(scenario, {FLOW: [9, 1]})
    for file in ("mine.py", "sink.toml"):
        (tmp_path / file).unlink()
    result = sweep(plan, tmp_path / "sweep")
    crashed, sunk = table(result.folder)
    assert (crashed["result"], crashed["reason"]) == ("crashed", "exit status 139")
    assert (sunk["result"], sunk["reason"]) == ("failed", "Missed: deepest_m.")
    assert float(sunk["deepest_m"]) == pytest.approx(alone.metrics["deepest_m"], rel=1e-9)


def test_the_limits_say_where_each_setting_stops_working(cli, tmp_path, runs):
    varied = ("--vary", "water.current_m_s=0.4,0,0.2", "--vary", "water.turbidity_ntu=0,0.2")
    result = cli("sweep", "net-approach", *varied, "--seeds", 2, "--out", "s")
    assert result.status == 1
    assert "10 of 12 cases pass" in result.out
    assert "= 0.2, water.current_m_s passes from 0 to 0.2; fails at 0.4." in result.out
    assert [row["seed"] for row in table(tmp_path / "s")] == ["0", "1"] * 6
    assert "0 of 2" in (tmp_path / "s" / "report.html").read_text()


@pytest.mark.parametrize("folder", ["s", None])
@pytest.mark.usefixtures("undrawn")
def test_an_interrupted_sweep_goes_on_where_it_stopped(tmp_path, monkeypatch, runs, folder):
    def interrupt(done, total):
        if done == 2:
            signal.raise_signal(signal.SIGINT)

    monkeypatch.chdir(tmp_path)
    plan = plan_sweep("net-approach", {"water.current_m_s": [0, 0.1]}, seeds=10)
    out = folder and tmp_path / folder
    first = sweep(plan, out, progress=interrupt)
    left = first.summary.metrics["not_run"]
    assert 0 < left <= 18
    runs.clear()
    second = sweep(plan, out)
    assert (second.folder, len(runs), second.summary.passed) == (first.folder, left, True)


@pytest.mark.usefixtures("undrawn")
def test_a_case_that_a_power_cut_left_empty_runs_again(tmp_path, runs):
    plan = plan_sweep("net-approach", {"water.current_m_s": [0, 0.1]})
    sweep(plan, tmp_path)
    (tmp_path / "summary.json").unlink()
    next(tmp_path.glob("cases-*/1.json")).write_bytes(b"")
    runs.clear()
    assert sweep(plan, tmp_path).summary.passed
    assert [water["current_m_s"] for water in runs] == [0.1]


def test_a_change_to_the_vehicle_holds_for_each_vehicle_that_is_swept():
    vehicles, late = ["blueye", "bluerov2-heavy"], {"vehicle.thrust.command_delay_s": 0.4}
    plan = plan_sweep("net-approach", {"vehicle": vehicles}, overrides=late)
    tables = [tomllib.loads(case.files["scenario.toml"].decode())["vehicle"] for case in plan.cases]
    assert [each["thrust"]["command_delay_s"] for each in tables] == [0.4, 0.4]
    assert tables[0]["hull"] != tables[1]["hull"]


@pytest.mark.usefixtures("undrawn")
def test_earlier_results_are_never_overwritten(tmp_path, runs):
    plans = [plan_sweep("net-approach", {"water.current_m_s": [x]}) for x in (0, 0.1)]
    sweep(plans[0], tmp_path)
    for plan, message in zip(plans, ("not empty", "other settings"), strict=True):
        with pytest.raises(InputError, match=message):
            sweep(plan, tmp_path)


def test_values_may_be_numbers_words_or_lists():
    varied = parse_varied(["a=0, 0.5", "b=blueye,bluerov2-heavy", "c=[1,2],[3,4]"])
    assert varied == {"a": [0, 0.5], "b": ["blueye", "bluerov2-heavy"], "c": [[1, 2], [3, 4]]}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--vary", "water.curent_m_s=0,1"], "did you mean 'current_m_s'"),
        (["--vary", "water.current_m_s=0,9"], "less than or equal to 3"),
        (["--vary", "water.current_m_s"], "expected key=a,b,c"),
        (["--vary", "water.current_m_s=0,1,0"], "only once"),
        (["--vary", "mission.controller=gone.py:Gone"], "gone.py: No such file"),
        (["--seeds", 10**9], "over the limit"),
    ],
)
def test_a_bad_sweep_is_refused_before_anything_runs(cli, tmp_path, runs, arguments, message):
    result = cli("sweep", "net-approach", *arguments)
    assert (result.status, runs, list(tmp_path.iterdir())) == (2, [], [])
    assert message in result.err


@pytest.mark.full
def test_a_dask_cluster_gives_the_local_table_even_if_a_worker_is_killed(scenario, tmp_path):
    distributed = pytest.importorskip("distributed")
    plan = plan_sweep(scenario, {FLOW: [0, 1]}, seeds=2)
    local = sweep(plan, tmp_path / "local", workers=2)
    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        victim = cluster.workers[0].pid

        def kill_midway(done, total):
            if done == 1:
                os.kill(victim, signal.SIGKILL)

        address = cluster.scheduler_address
        remote = sweep(plan, tmp_path / "dask", scheduler=address, progress=kill_midway)
        assert cluster.workers[0].pid != victim
    assert table(remote.folder) == table(local.folder)
    assert [row["result"] for row in table(remote.folder)] == ["passed"] * 2 + ["failed"] * 2
