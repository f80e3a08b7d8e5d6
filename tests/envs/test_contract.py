"""What holds for every environment."""

import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.spaces import flatten
from gymnasium.utils.env_checker import check_env
from gymnasium.wrappers.vector import DictInfoToList

from aquatwin.core.errors import InputError
from aquatwin.envs import TASKS, cores

STEPS = 30


@pytest.fixture(scope="module", params=TASKS)
def env(request):
    return gymnasium.make(request.param, render_mode="rgb_array")


def actions_for(env):
    return np.random.default_rng(0).uniform(-0.5, 0.5, (STEPS, *env.action_space.shape))


def episode(env, seed):
    """The flattened observations, and the rewards and infos."""
    env.reset(seed=seed)
    observations, rewards, _, _, infos = zip(*map(env.step, actions_for(env)), strict=True)
    assert all(observation in env.observation_space for observation in observations)
    return np.array([flatten(env.observation_space, o) for o in observations]), rewards, infos


def test_gymnasiums_checker_finds_nothing_to_warn_of(env, recwarn):
    check_env(env.unwrapped)
    assert [str(warning.message) for warning in recwarn] == []


def test_the_seed_decides_the_episode(env):
    first, other, again = (episode(env, seed)[0] for seed in (1, 2, 1))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_no_observation_is_constant_but_the_flags_of_what_is_measured(env):
    observations = np.concatenate([episode(env, seed)[0] for seed in (1, 2)])
    constant = observations[0, np.ptp(observations, axis=0) == 0]
    assert constant.tolist() == [1.0] * len(env.unwrapped.task.SIGNALS.error_scales)


def test_the_reward_is_the_sum_of_its_named_terms(env):
    _, rewards, infos = episode(env, 1)
    assert rewards == pytest.approx([sum(info["reward_terms"].values()) for info in infos])
    assert max(rewards) <= 1
    assert infos[-1]["truth"]["depth_m"] != infos[0]["truth"]["depth_m"]


def test_the_rendering_follows_the_vehicle(env):
    env.reset(seed=1)
    first = env.render()
    episode(env, 2)
    assert (first.dtype, first.ndim) == (np.uint8, 3)
    assert not np.array_equal(first, env.render())


@pytest.mark.parametrize("bad", [np.nan, np.zeros(7)])
def test_an_action_that_no_vehicle_could_take_is_refused(env, bad):
    env.reset(seed=1)
    with pytest.raises(ValueError, match="finite numbers"):
        env.step(np.full(env.action_space.shape, bad) if np.isscalar(bad) else bad)


def test_a_fleet_of_one_is_the_single_environment(env):
    fleet = DictInfoToList(gymnasium.make_vec(env.spec.id, 1))
    fleet.reset(seed=1)
    steps = [fleet.step(action[None]) for action in actions_for(env)]
    _, rewards, infos = episode(env, 1)
    assert [step[1][0] for step in steps] == pytest.approx(rewards)
    assert steps[-1][4][0]["truth"] == infos[-1]["truth"]
    assert steps[-1][0] in fleet.observation_space


def test_only_a_vehicle_whose_time_is_up_starts_again(env):
    fleet = gymnasium.make_vec(env.spec.id, 3)
    fleet.reset(seed=1)
    fleet.task.ticks[1] = fleet.task.episode_ticks - 1
    still = np.zeros(fleet.action_space.shape)
    assert fleet.step(still)[3].tolist() == [False, True, False]
    _, rewards, _, truncated, _ = fleet.step(still)
    assert fleet.task.ticks.tolist() == [2, 0, 2]
    assert (rewards[1], truncated.any()) == (0, False)


def test_a_partial_reset_leaves_the_other_vehicles_observations_alone(env):
    fleet = gymnasium.make_vec(env.spec.id, 2)
    fleet.reset(seed=1)
    before = [fleet.step(np.full(fleet.action_space.shape, 0.3))[0] for _ in range(5)][-1]
    after, _ = fleet.reset(options={"reset_mask": np.array([False, True])})
    before, after = (o["readings"] if isinstance(o, dict) else o for o in (before, after))
    assert after[0] == pytest.approx(before[0])
    assert after[1] != pytest.approx(before[1])


@pytest.mark.parametrize(
    ("name", "size"), [("NetFollow-v0", 3100), ("NetFollowPixels-v0", 9), ("FishSwim-v0", 800)]
)
def test_the_number_of_cores_changes_no_result(name, size, monkeypatch):
    observations = []
    for count in (1, 3):
        monkeypatch.setattr(cores, "CORES", count)
        fleet = gymnasium.make_vec(f"AquaTwin/{name}", size)
        fleet.reset(seed=1)
        steps = [fleet.step(actions)[0] for actions in actions_for(fleet)[:8]]
        observations += [[flatten(fleet.observation_space, step) for step in steps]]
        fleet.close()
    assert np.array_equal(*observations)


def test_a_scenario_of_the_wrong_kind_is_refused():
    with pytest.raises(InputError, match="FishDepth needs a fish scenario"):
        gymnasium.make("AquaTwin/FishDepth-v0", scenario="net-approach")


@pytest.mark.parametrize(
    "imports",
    [
        "import gymnasium, aquatwin",
        "import aquatwin, sys; assert 'gymnasium' not in sys.modules; import gymnasium",
    ],
)
def test_importing_aquatwin_registers_them_in_either_order(imports):
    program = f"{imports}; gymnasium.spec('AquaTwin/FishDepth-v0')"
    assert subprocess.run([sys.executable, "-W", "error", "-c", program]).returncode == 0
