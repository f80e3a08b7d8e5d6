import json

import numpy as np
import pytest

from aquatwin.core.commands import RovCommand
from aquatwin.core.step import Status, Step
from aquatwin.hw_adapters.ardusub.channels import ChannelMap
from aquatwin.reporting.recording.recorder import Recorder
from aquatwin.scenarios.loading import load_scenario
from aquatwin.scenarios.loop import run_loop
from aquatwin.scenarios.printing import commented_toml
from aquatwin.workflows.fit.job import fit
from tests.workflows.inspect.dive import log_writers

ROV = "bluerov2-heavy"
TRUE_VEHICLE = {
    "vehicle.hull.added_mass_kg": [12.5, 16.5, 26.5],  # on top of 13.5 kg
    "vehicle.hull.linear_drag_n_s_m": [20, 25, 40],
    "vehicle.hull.quadratic_drag_n_s2_m2": [90, 150, 240],
    "vehicle.thrust.command_delay_s": 0.25,
}
TRUE_VALUES = {
    f"{axis}_{name}": value
    for name, values in {
        "mass_kg": (26, 30, 40),
        "linear_drag_n_s_m": (20, 25, 40),
        "quadratic_drag_n_s2_m2": (90, 150, 240),
    }.items()
    for axis, value in zip(("surge", "sway", "heave"), values, strict=True)
} | {"command_delay_s": 0.25}


class Pulses:
    """Two seconds each of random thrusts, weak and strong. `sighted` is a twin to be measured."""

    def __init__(self, axes=(1, 1, 1, 0.3), sighted=None):
        rng, self._sighted = np.random.default_rng(0), sighted
        self._commands = rng.uniform(-0.5, 0.5, (100, 4)) * rng.uniform(0.1, 1, (100, 1)) * axes

    def step(self, observation):
        values = {}
        if self._sighted:
            truth = self._sighted.truth()
            values = {name: truth[name] for name in ("range_m", "along_m")}
            values["yaw_deg"] = np.degrees(truth["yaw_rad"])
        command = RovCommand(*self._commands[int(observation.time_s // 2)].tolist())
        return Step(command, status=Status("pulsing", values))


def dive(**sensors):
    start = {"range_m": 20, "depth_m": 10}
    changes = {"world.start": start, "water.current_m_s": 0.1, "duration_s": 90}
    changes["sensors"] = {"camera": {"enabled": False}, "gyro": {"enabled": False}, **sensors}
    return load_scenario("net-approach", overrides=TRUE_VEHICLE | changes)


def recorded(folder, scenario, mission, twin=None):
    with Recorder(folder / "run.mcap", ()) as recorder:
        twin = twin or scenario.build_twin()
        recorder.end(run_loop(twin, mission, scenario.duration_s, [recorder]))
    return folder / "run.mcap"


def assert_recovered(summary, names, within=0.05):
    found = {name: summary.metrics.get(name) for name in names}
    assert found == pytest.approx({name: TRUE_VALUES[name] for name in names}, rel=within)


@pytest.mark.usefixtures("undrawn")
def test_a_simulated_dive_with_a_dvl_gives_back_its_vehicle_for_scenarios_to_use(tmp_path):
    log = recorded(tmp_path, dive(dvl={"enabled": True}), Pulses())
    result = fit(log, ROV, tmp_path / "fit")
    assert_recovered(result.summary, TRUE_VALUES)
    file = str(result.folder / "vehicle.toml")
    vehicle = load_scenario("net-approach", overrides={"vehicle": file}).vehicle
    assert vehicle.hull.inertia[:3] == pytest.approx([26, 30, 40], rel=0.05)
    assert vehicle.hull.volume_m3 == pytest.approx(0.0134, rel=0.002)


@pytest.mark.usefixtures("undrawn")
def test_with_no_dvl_the_cameras_way_over_the_net_serves(tmp_path):
    scenario = dive()
    twin = scenario.build_twin()
    recorded(tmp_path, scenario, Pulses(axes=(1, 1, 1, 0.1), sighted=twin), twin)
    (tmp_path / "scenario.toml").write_text(commented_toml(scenario))
    # The heading loop's corrections add thrust behind a fixed mixer, and the fit leaves them out.
    assert_recovered(fit(tmp_path, ROV, tmp_path / "fit").summary, TRUE_VALUES, within=0.1)


@pytest.mark.usefixtures("undrawn")
@pytest.mark.parametrize("name", ["a.tlog", "a.BIN", "blueye.csv"])
def test_a_vehicles_log_gives_heave_and_names_the_axes_that_it_does_not_measure(tmp_path, name):
    pulses, channels, scenario = (
        Pulses(axes=(0, 0, 1, 0)),
        ChannelMap(),
        dive(depth={"rate_hz": 10}),
    )
    rows, up_us, heave_n = [], [], []
    with scenario.build_twin() as twin:
        for _ in range(900):
            seen = twin.observe()
            sent = channels.pulses(pulses.step(seen).command)
            twin.act(command := channels.command(sent))
            rows.append((seen.time_s, seen.depth_m.value, 0, *np.degrees(seen.attitude.value)))
            up_us.append(sent.up)
            heave_n.append(command.heave * scenario.vehicle.full_effort[2])
    content = {
        "a.tlog": log_writers.tlog(rows, up_us),
        "a.BIN": log_writers.dataflash(rows, up_us),
        "blueye.csv": log_writers.blueye_csv(rows, heave_n),
    }[name]
    (tmp_path / name).write_bytes(content[:-7])

    result = fit(tmp_path / name, ROV, tmp_path / "fit")
    summary = result.summary
    assert f"{name} is cut short" in result.banner.detail
    assert_recovered(summary, [name for name in TRUE_VALUES if not name.startswith("s")])
    assert summary.unidentified["surge_mass_kg"] == "nothing in the log measures surge"
    assert "sway_mass_kg" not in summary.metrics
    vehicle = (tmp_path / "fit" / "vehicle.toml").read_text()
    assert "quadratic_drag_n_s2_m2 = [141.0, 217.0, " in vehicle


def test_a_fit_to_one_tank_run_predicts_another(cli, tmp_path, real_data):
    logs = real_data / "bluerov2_tank"
    options = ("--vehicle", ROV, "--density-kg-m3", 997, "--out", "f")
    result = cli("fit", logs / "fit.csv", "--check", logs / "check.csv", *options)
    metrics = json.loads((tmp_path / "f" / "summary.json").read_text())["metrics"]
    assert result.status == 0
    for axis, bound in {"surge": 0.063, "sway": 0.041, "heave": 0.040}.items():
        assert metrics[f"rmse_{axis}_m_s"] <= bound


def test_a_log_from_a_bench_is_refused(cli, tmp_path, real_data):
    result = cli("fit", real_data / "ardusub" / "bench.tlog", "--vehicle", ROV, "--out", "f")
    assert result.status == 2
    assert "holds no motion" in result.err
    assert not (tmp_path / "f").exists()


def tank_lines(surge_of=lambda time_s, stick: stick * (1 - np.exp(-(time_s % 4)))):
    lines = ["t_s,cmd_surge,cmd_sway,cmd_heave,u_m_s,v_m_s,w_m_s"]
    for time_s in np.arange(0, 40, 0.2).round(1):
        stick = (0.25, -0.5, 0.5, -0.25)[int(time_s // 4) % 4]
        lines += [f"{time_s},{stick},0,0,{surge_of(time_s, stick):.4f},0,0"]
    return lines


@pytest.mark.usefixtures("undrawn")
def test_a_spreadsheets_copy_gives_the_same_fit(tmp_path):
    header, *rows = tank_lines()
    european = [line.replace(",", ";").replace(".", ",") for line in (header.upper(), "", *rows)]
    (tmp_path / "plain.csv").write_text("\n".join([header, *rows]))
    (tmp_path / "saved.CSV").write_text("\r\n".join(["Tank;;", *european, ";;;"]), "utf-8-sig")
    plain, saved = (fit(tmp_path / n, ROV, tmp_path / n[:5]) for n in ("plain.csv", "saved.CSV"))
    assert saved.summary.metrics == plain.summary.metrics
    assert plain.summary.unidentified["sway_mass_kg"] == "the vehicle is not driven in sway"


def test_a_copy_of_the_fitted_log_is_no_check(cli, tmp_path):
    for name in ("log.csv", "copy.csv"):
        (tmp_path / name).write_text("\n".join(tank_lines()))
    result = cli("fit", "log.csv", "--vehicle", ROV, "--check", "copy.csv")
    assert result.status == 2
    assert "another dive" in result.err


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (tank_lines(lambda *_: 0), "holds no motion"),
        (tank_lines(lambda _, stick: -stick), "the commands explain too little of the surge"),
        (tank_lines(lambda _, stick: 100 * stick), "column u_m_s: 25 is beyond"),
        ([*tank_lines(), "1,0,0,0,0,0,0"], "line 202, column t_s: time runs backwards"),
        ([*tank_lines(), "9000000,0,0,0,0,0,0"], "over the limit"),
        ([line[:-2] for line in tank_lines()], "no column named w_m_s"),
    ],
)
def test_a_log_that_cannot_be_fitted_is_refused_with_the_cause(cli, tmp_path, lines, message):
    (tmp_path / "log.csv").write_text("\n".join(lines))
    result = cli("fit", "log.csv", "--vehicle", ROV)
    assert result.status == 2
    assert message in result.err
