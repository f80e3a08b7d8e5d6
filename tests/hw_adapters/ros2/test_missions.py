import pytest

from tests.workflows.field.missions import through_emulator


@pytest.mark.full
def test_net_approach_meets_its_simulated_bounds_over_dds(tmp_path):
    client, twin = through_emulator(tmp_path, "ros2", "net-approach")
    assert client["passed"]
    assert {expectation["status"] for expectation in twin["expectations"]} == {"met"}
