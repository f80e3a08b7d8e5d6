"""The fleet in Stable-Baselines3's interface."""

import gymnasium
import numpy as np
import pytest
from stable_baselines3 import PPO

from aquatwin.envs.sb3 import FleetVecEnv

PIXELS = "AquaTwin/NetFollowPixels-v0"


def test_an_episode_that_ends_gives_its_last_observation_and_restarts_in_the_same_step():
    env, native = FleetVecEnv(PIXELS, 3), gymnasium.make_vec(PIXELS, 3)
    env.seed(1)
    env.reset()
    native.reset(seed=1)
    for task in env.fleet.task, native.task:
        task.ticks[1] = task.episode_ticks - 1
    actions = np.full((3, 4), 0.2)
    observations, rewards, ended, infos = env.step(actions)
    last, native_rewards, *_ = native.step(actions)
    assert (ended.tolist(), env.fleet.task.ticks.tolist()) == ([False, True, False], [1, 0, 1])
    assert rewards == pytest.approx(native_rewards)
    assert (infos[0], infos[1]["TimeLimit.truncated"]) == ({}, True)
    for key in last:
        assert np.array_equal(infos[1]["terminal_observation"][key], last[key][1])
        assert not np.array_equal(observations[key][1], last[key][1])
        assert np.array_equal(observations[key][0], last[key][0])


def test_ppo_learns_on_it():
    model = PPO("MlpPolicy", FleetVecEnv("AquaTwin/FishDepth-v0", 8), n_steps=8, n_epochs=1, seed=0)
    assert model.learn(64).num_timesteps == 64
