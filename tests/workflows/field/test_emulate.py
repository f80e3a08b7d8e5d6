import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from aquatwin.core.settings import load_settings
from aquatwin.hw_adapters.site import Site
from aquatwin.reporting.recording.reader import Recording
from aquatwin.scenarios.loading import load_scenario
from aquatwin.workflows.field.run import prepare_field_run
from aquatwin.workflows.run import run_scenario
from tests.hw_adapters.bench import wait_until
from tests.workflows.field.missions import TIMEOUT_S, summary_in, through_emulator

TURNED_RIGHT_AND_FAR = """
extends = "net-approach"
duration_s = 1.5
detector.model = "none"
mission.standoff_m = 0.5
world.start = { range_m = 0.8, yaw_deg = 15 }
sensors.camera = { width = 320, height = 180 }
"""


def statuses(summary):
    return {expectation["metric"]: expectation["status"] for expectation in summary["expectations"]}


def drive(scenario, site_file):
    """The client, once the emulator has written where it is."""
    try:
        wait_until(lambda: site_file.exists() and site_file.read_text(), TIMEOUT_S)
        url = load_settings(Site, site_file).emulator
        sited, robot = prepare_field_run(load_scenario(scenario), url, site_file, arm=True)
        assert run_scenario(sited, "run", robot=robot).summary.passed
    except Exception:
        signal.raise_signal(signal.SIGINT)  # or else the emulator would wait for ever
        raise
    return url


@pytest.mark.usefixtures("undrawn")
def test_a_client_drives_the_twin_over_the_wire_and_only_the_twin_scores_it(cli):
    Path("mine.toml").write_text(TURNED_RIGHT_AND_FAR)
    Path("rov.toml").write_text(cli("show", "blueye").out)
    options = ("--scenario", "mine.toml", "--set", "vehicle=rov.toml", "--once", "--out", "twin")
    with ThreadPoolExecutor(1) as thread:
        client = thread.submit(drive, "mine.toml", Path("twin/site.toml"))
        printed = cli("emulate", "ardusub", *options).out
        assert printed.startswith(f"--robot {client.result()} --site ")
    assert Path("run/site.toml").read_text() == Path("twin/site.toml").read_text()
    assert set(statuses(summary_in(Path("run"))).values()) == {"not scored"}
    assert statuses(summary_in(Path("twin")))["contacts"] == "met"
    first, *_, last = (tick.truth for tick in Recording(Path("twin/run.mcap")).ticks(images=False))
    assert last["range_m"] < first["range_m"]
    assert last["yaw_rad"] < first["yaw_rad"]


@pytest.mark.full
@pytest.mark.parametrize("device", ["ardusub", "blueye"])
def test_net_approach_meets_its_simulated_bounds_over_the_wire(tmp_path, device):
    client, twin = through_emulator(tmp_path, device, "net-approach")
    assert (client["passed"], client["metrics"]["defects"]) == (True, 0)
    assert set(statuses(twin).values()) == {"met"}
