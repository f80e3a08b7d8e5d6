import json

import gymnasium
import numpy as np
import pytest

from aquatwin.controllers.policy import FISH_DEPTH, NET_FOLLOW, NetPolicy, Observer, Policy
from aquatwin.core.errors import InputError, RobotFault
from aquatwin.reporting.recording.reader import Recording
from aquatwin.scenarios.loading import load_scenario

onnx = pytest.importorskip("onnx")


def linear_policy(path, weights, bias=0.0):
    """Actions = observations @ weights + bias."""
    helper, (inputs, outputs) = onnx.helper, weights.shape
    constants = {"weights": weights, "bias": np.full(outputs, bias)}
    graph = helper.make_graph(
        [helper.make_node("Gemm", ["observation", *constants], ["action"])],
        "policy",
        [helper.make_tensor_value_info("observation", onnx.TensorProto.FLOAT, (1, inputs))],
        [helper.make_tensor_value_info("action", onnx.TensorProto.FLOAT, (1, outputs))],
        [onnx.numpy_helper.from_array(x.astype(np.float32), name) for name, x in constants.items()],
    )
    opsets = [helper.make_opsetid("", 17)]
    onnx.save(helper.make_model(graph, opset_imports=opsets, ir_version=8), path)
    return path


def test_a_steady_ramp_is_observed_as_its_slope():
    observer = Observer(FISH_DEPTH, count=1)
    for tick in range(50):
        errors = np.array([[0.05 * 0.1 * tick, np.nan, 0.0]])  # one scale a second
        observation = observer.observe(errors, np.array([[0.5]]), 0.1)[0]
    value, rate, _, measured = observation[:4]
    assert (value, rate, measured) == pytest.approx((4.9 / 5.9, 1 / 2, 1))
    assert not observation[4:8].any()
    assert observation[12] == pytest.approx(0.5)


@pytest.mark.parametrize(
    ("name", "signals"), [("NetFollow-v0", NET_FOLLOW), ("FishDepth-v0", FISH_DEPTH)]
)
def test_a_missions_policy_acts_as_it_would_in_its_environment(tmp_path, name, signals):
    weights = np.random.default_rng(0).normal(0, 0.02, (signals.observation_size, signals.actions))
    env = gymnasium.make(f"AquaTwin/{name}")
    task = env.unwrapped.task
    file = linear_policy(tmp_path / "policy.onnx", weights)
    scenario = load_scenario(task.SCENARIO, overrides={"mission.controller": str(file)})
    controller = scenario.build_controller()
    observation, _ = env.reset(seed=3)
    for _ in range(15):
        action = observation @ weights
        assert controller.update(task.errors[0], task.period_s) == pytest.approx(action, abs=1e-5)
        observation, *_ = env.step(action)


def test_a_policy_cannot_drive_a_blind_vehicle_toward_the_net(tmp_path):
    policy = NetPolicy(linear_policy(tmp_path / "bold.onnx", np.zeros((24, 4)), bias=3.0))
    assert policy.update(np.zeros(4), 0.1).tolist() == [1, 1, 1, 1]
    assert policy.update(np.array([np.nan, np.nan, 0, np.nan]), 0.1).tolist() == [0, 0, 1, 0]


def test_a_policy_that_answers_nan_stops_the_run(tmp_path):
    policy = NetPolicy(linear_policy(tmp_path / "broken.onnx", np.zeros((24, 4)), bias=np.nan))
    with pytest.raises(RobotFault, match=r"broken\.onnx"):
        policy.update(np.zeros(4), 0.1)


def test_another_environments_policy_is_refused_with_the_sizes_that_are_needed(tmp_path):
    with pytest.raises(InputError, match="14 float32 observations to 1 actions"):
        Policy(linear_policy(tmp_path / "net.onnx", np.zeros((24, 4))), FISH_DEPTH)


@pytest.mark.usefixtures("undrawn")
def test_a_policy_drives_the_fishs_syringes_and_is_named_in_the_summary(cli, tmp_path):
    linear_policy(tmp_path / "sink.onnx", np.zeros((14, 1)), bias=0.56)
    changes = ("mission.controller=sink.onnx", "duration_s=3", "world.start.depth_m=1")
    cli("run", "fish-depth-hold", *(f"--set={change}" for change in changes), "--out", "run")
    summary = json.loads((tmp_path / "run" / "summary.json").read_text())
    assert [model["name"] for model in summary["models"]] == ["sink.onnx"]
    *_, last = Recording(tmp_path / "run" / "run.mcap").ticks()
    assert last.step.command.syringes == pytest.approx((0.56, 0.56))
