from pathlib import Path

import pytest

from aquatwin.core.settings import load_settings
from aquatwin.hw_adapters.ardusub.emulator import ArduSubEmulator
from aquatwin.hw_adapters.site import Site
from aquatwin.reporting.recording.reader import Recording
from aquatwin.scenarios.loading import load_scenario
from aquatwin.workflows.field import check
from tests.hw_adapters.ardusub.rig import sitl_program
from tests.hw_adapters.bench import Bench
from tests.workflows.field.missions import TIMEOUT_S, emulating, summary_in

AT_ONE_METRE = {"range_m": 1.0, "yaw_deg": 0, "scatter": 0}
ANSWERS = ["--range-m", 1, "--max-depth-m", 10, "--hfov-deg", 72, "--out", "check"]


@pytest.fixture(scope="module")
def bench():
    scenario = load_scenario("net-approach", overrides={"world.start": AT_ONE_METRE})
    with scenario.build_twin() as twin:
        twin.act(ArduSubEmulator.takes())
        image = twin.observe().image.value
    with Bench(ArduSubEmulator(), image=image) as bench:
        yield bench


@pytest.fixture
def _brief(monkeypatch):
    monkeypatch.setattr(check, "LISTEN_S", 0.5)


@pytest.mark.usefixtures("_brief")
def test_a_confirmed_range_earns_a_site_file(cli, bench):
    assert cli("check", bench.emulator.url, "--mesh-mm", 27.5, *ANSWERS).status == 0
    site = load_settings(Site, Path("check/site.toml"))
    assert (site.robot, site.max_depth_m, site.camera.width) == ("ardusub", 10, 640)
    assert (site.net.mesh_mm, site.net.vehicle) == (27.5, "bluerov2-heavy")
    assert site.net.gradient.range_m == pytest.approx(1, abs=0.03)
    assert site.emulator == bench.emulator.url
    assert not bench.emulator.driven


@pytest.mark.usefixtures("_brief")
def test_a_mesh_entered_as_twice_its_size_earns_none(cli, bench):
    result = cli("check", bench.emulator.url, "--mesh-mm", 55, "--arm", *ANSWERS)
    assert result.status == 1
    assert summary_in(Path("check"))["metrics"]["range_m"] == pytest.approx(2, abs=0.06)
    assert "knot to knot" in result.out
    assert not Path("check/site.toml").exists()


@pytest.mark.full
@pytest.mark.parametrize("device", ["ardusub", "ardusub-sitl", "blueye"])
def test_an_armed_check_confirms_every_axis_and_holds_its_depth(cli, tmp_path, device):
    start = [f"--set=world.start.{key}={value}" for key, value in AT_ONE_METRE.items()]
    start += ["--sitl", sitl_program()] if device == "ardusub-sitl" else []
    with emulating(tmp_path / "twin", device, "net-approach", "--once", *start) as (twin, robot):
        assert cli("check", robot[1], "--mesh-mm", 27.5, "--arm", *ANSWERS).status == 0
        twin.wait(TIMEOUT_S)
    ticks = Recording(tmp_path / "twin" / "run.mcap").ticks(images=False)
    depths_m = [tick.truth["depth_m"] for tick in ticks]
    assert depths_m == pytest.approx([depths_m[0]] * len(depths_m), abs=0.3)
    metrics = summary_in(Path("check"))["metrics"]
    assert [metrics[f"{axis}_sign"] for axis in ("surge", "sway", "heave", "yaw")] == [1] * 4
