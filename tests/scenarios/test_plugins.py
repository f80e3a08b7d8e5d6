import sys

import numpy as np
import pytest

from aquatwin.core.errors import InputError, RobotFault
from aquatwin.scenarios.loading import load_scenario

ANSWERS = """
class Mine:
    def __init__(self, answer): self.answer = answer
    def update(self, errors, dt_s): return self.answer
    def estimate(self, image): return self.answer
"""


@pytest.fixture
def scenario_with(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])

    def load(part, code=ANSWERS, base="net-approach", **params):
        (tmp_path / "mine.py").write_text(code)
        changes = {f"mission.{part}": f"{tmp_path}/mine.py:Mine", f"mission.{part}_params": params}
        return load_scenario(base, overrides=changes)

    return load


def test_a_class_can_import_the_file_beside_it(scenario_with, tmp_path):
    (tmp_path / "my_shared_parts.py").write_text(ANSWERS)
    scenario = scenario_with("controller", "from my_shared_parts import Mine", answer=[1, 0, 0, 0])
    assert scenario.build_controller().update(np.zeros(4), 0.1).tolist() == [1, 0, 0, 0]


def test_a_depth_controller_may_answer_with_a_plain_number(scenario_with):
    controller = scenario_with("controller", base="fish-depth-hold", answer=0.5).build_controller()
    assert controller.update(np.zeros(3), 0.1).tolist() == [0.5]


@pytest.mark.parametrize("answer", [[0.1, 0, 0], None, {"surge": 1}, ["a", "b", "c", "d"]])
def test_a_controller_with_a_wrong_answer_is_told_what_is_wanted(scenario_with, answer):
    controller = scenario_with("controller", answer=answer).build_controller()
    with pytest.raises(RobotFault, match=r"mine\.py:Mine: .* \[surge, sway, heave, yaw\]"):
        controller.update(np.zeros(4), 0.1)


def test_an_estimator_that_answers_a_bare_range_is_told_what_is_wanted(scenario_with):
    estimator = scenario_with("estimator", answer=1.0).build_estimator()
    with pytest.raises(RobotFault, match=r"NetPose or None, not 1\.0"):
        estimator.estimate(np.zeros((4, 4, 3), np.uint8))


def test_a_constructor_that_does_not_fit_is_told_what_it_can_have(scenario_with):
    with pytest.raises(InputError, match=r"'answer'; .* camera, mesh_m, standoff_m"):
        scenario_with("estimator").build_estimator()
