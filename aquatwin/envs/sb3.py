"""A vector environment in the interface that Stable-Baselines3 has of its own."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices, VecEnvStepReturn

from aquatwin.envs.environments import TaskVectorEnv


class FleetVecEnv(VecEnv):
    """Takes the arguments of `gymnasium.make_vec`, whose environment is `fleet`.

    An episode that ends restarts in the same step, and its `info` then has `terminal_observation`.
    Ground truth stays in `fleet.task`, since a table for each vehicle would cost more than a step.
    """

    def __init__(self, name: str, num_envs: int, **options: Any) -> None:
        fleet = gymnasium.make_vec(name, num_envs, **options)
        if not isinstance(fleet, TaskVectorEnv):
            raise ValueError(f"{name} is not one of AquaTwin's own vector environments")
        self.fleet = fleet
        super().__init__(num_envs, fleet.single_observation_space, fleet.single_action_space)

    def reset(self) -> Any:
        observations, _ = self.fleet.reset(seed=self._seeds[0])
        self._reset_seeds()
        return observations

    def step_async(self, actions: Any) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        task = self.fleet.task
        task.step(self._actions)
        rewards, ended = task.total_rewards().astype(np.float32), task.failed | task.timed_out()
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        rows = ended.nonzero()[0]
        for row in rows.tolist():
            infos[row]["terminal_observation"] = task.observation(row)
            infos[row]["TimeLimit.truncated"] = not task.failed[row]
        if len(rows):
            task.reset(rows)
        return task.observations, rewards, ended, infos

    def close(self) -> None:
        self.fleet.close()

    def get_images(self) -> Sequence[Any]:
        return self.fleet.render() or [None] * self.num_envs

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self.fleet, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        raise NotImplementedError("the vehicles share one environment: set it on `fleet`")

    def env_method(self, method_name: str, *arguments: Any, **options: Any) -> list[Any]:
        raise NotImplementedError("the vehicles share one environment: call it on `fleet`")

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]
