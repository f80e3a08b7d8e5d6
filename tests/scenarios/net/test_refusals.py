import pytest

from aquatwin.core.errors import InputError
from aquatwin.scenarios.loading import load_scenario
from aquatwin.sim.rov.vehicle import PRESETS


@pytest.mark.parametrize(
    ("good", "bad", "message"),
    [
        ("[0.485, 0.257, 0.354]", "[485, 257, 354]", "hull.size_m"),
        ("[-0.172, 0.086, 0.0]", "[-17.2, 8.6, 0.0]", "thrusters.0.position_m: .* in metres"),
        ("[0.0, 0.0, -0.06]", "[0.0, 0.0, 0.06]", "capsize"),
    ],
)
def test_an_unlikely_vehicle_opens_but_is_not_flown(tmp_path, good, bad, message):
    path = tmp_path / "mine.toml"
    path.write_text(PRESETS["blueye"].read_text().replace(good, bad))
    scenario = load_scenario("net-approach", overrides={"vehicle": str(path)})
    with pytest.raises(InputError, match=message):
        scenario.build_twin()
