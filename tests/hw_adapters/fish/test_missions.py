from pathlib import Path

import pytest

from tests.workflows.field.missions import emulating, summary_in, through_emulator

pytestmark = pytest.mark.full


@pytest.mark.parametrize("scenario", ["fish-depth-hold", "fish-logged-dive"])
def test_a_mission_meets_its_simulated_bounds_at_9600_baud(tmp_path, scenario):
    client, twin = through_emulator(tmp_path, "fish", scenario)
    assert client["passed"]
    assert {expectation["status"] for expectation in twin["expectations"]} == {"met"}


def test_an_armed_check_confirms_the_turn_and_the_dive(cli, tmp_path):
    with emulating(tmp_path / "twin", "fish", "fish-depth-hold") as (_, robot):
        assert cli("check", robot[1], "--arm", "--max-depth-m", 3, "--out", "check").status == 0
    metrics = summary_in(Path("check"))["metrics"]
    assert (metrics["turn_sign"], metrics["dive_sign"]) == (1, 1)
