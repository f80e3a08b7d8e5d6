import pytest

from aquatwin.scenarios.loading import load_scenario
from aquatwin.sim.camera.light import clarity
from aquatwin.sim.fishway.culvert import Culvert
from aquatwin.workflows.report import rebuild
from aquatwin.workflows.run import run_scenario


def visits(seed, **overrides):
    scenario = load_scenario("fishway", overrides=overrides)
    camera = scenario.sensors.camera
    return Culvert(scenario.world, scenario.water, camera, scenario.duration_s, seed).visits


def test_the_turbid_culverts_far_wall_keeps_a_tenth_of_its_contrast():
    scenario = load_scenario("fishway-turbid")
    assert clarity(scenario.water, scenario.world.culvert.far_wall_m) == pytest.approx(0.1, 0.02)


@pytest.mark.parametrize("upstream", ["left", "right"])
def test_a_true_passage_is_a_fish_that_leaves_by_the_other_side(upstream):
    kinds = set()
    for visit in visits(0, **{"world.culvert.upstream": upstream}):
        came, went = ("right" if x > 0 else "left" for x in visit.path(visit.path.x[[0, -1]])[:, 0])
        expected = None if came == went else "upstream" if went == upstream else "downstream"
        assert visit.direction == expected
        kinds.add(expected)
    assert kinds == {None, "upstream", "downstream"}


def test_a_short_run_counts_its_fish_and_a_rebuilt_report_agrees(tmp_path, undrawn):
    scenario = load_scenario("fishway", overrides={"duration_s": 20})
    metrics = run_scenario(scenario, tmp_path).summary.metrics
    assert metrics["passages"] >= 3
    assert min(metrics["precision"], metrics["recall"], metrics["species_right"]) >= 0.8
    assert len(list(tmp_path.glob("passages/*.jpg"))) == metrics["upstream"] + metrics["downstream"]
    assert rebuild(tmp_path).summary.metrics == metrics


def test_a_short_run_in_silt_counts_fish_that_did_pass(tmp_path, undrawn):
    scenario = load_scenario("fishway-turbid", overrides={"duration_s": 15})
    metrics = run_scenario(scenario, tmp_path).summary.metrics
    assert metrics["passages"] >= 3
    assert min(metrics["precision"], metrics["recall"]) >= 0.8
