"""A task behind Gymnasium's two interfaces: one vehicle, or a whole fleet at once."""

import pkgutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from aquatwin.core.arrays import Floats, Image, Mask
from aquatwin.core.errors import InputError
from aquatwin.envs.conditions import BatchRng
from aquatwin.envs.task import Task
from aquatwin.scenarios.loading import load_scenario

Info = dict[str, Any]


def build_task(
    task: str,
    count: int,
    scenario: str | Path | None = None,
    overrides: Mapping[str, Any] | None = None,
) -> Task:
    """`task` is module:Class. `overrides` has dotted keys: {"randomise.delay_s": 0.2}."""
    kind = pkgutil.resolve_name(task)
    loaded = load_scenario(
        scenario or kind.SCENARIO, overrides={**kind.OVERRIDES, **(overrides or {})}
    )
    if loaded.kind != kind.KIND:
        raise InputError(f"{scenario}: kind: {kind.__name__} needs a {kind.KIND} scenario")
    built: Task = kind(loaded, count)
    return built


def _metadata(task: Task, render_mode: str | None) -> Info:
    if render_mode not in (None, "rgb_array"):
        raise ValueError(f"render_mode must be None or 'rgb_array', not {render_mode!r}")
    return {"render_modes": ["rgb_array"], "render_fps": 1 / task.period_s}


class TaskEnv(gymnasium.Env[Any, Any]):
    """`info` has the tables `truth` and `reward_terms`. Other keywords go to `build_task`."""

    metadata = {"render_modes": ["rgb_array"]}  # noqa: RUF012

    def __init__(self, task: str, render_mode: str | None = None, **source: Any) -> None:
        self.task = build_task(task, 1, **source)
        self.metadata, self.render_mode = _metadata(self.task, render_mode), render_mode
        self.observation_space = self.task.observation_space
        self.action_space = self.task.action_space

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Any, Info]:
        super().reset(seed=seed)
        self.task.seed(BatchRng(self.np_random))
        self.task.reset(np.arange(1))
        return self.task.observation(0), self._info()

    def step(self, action: Any) -> tuple[Any, float, bool, bool, Info]:
        task = self.task
        task.step(np.asarray(action)[None])
        info, truncated = self._info(), bool(task.timed_out()[0])
        reward = sum(info["reward_terms"].values())
        return self.task.observation(0), reward, bool(task.failed[0]), truncated, info

    def render(self) -> Any:
        return self.task.picture(0) if self.render_mode else None

    def close(self) -> None:
        self.task.close()

    def _info(self) -> Info:
        task = self.task
        return {
            "truth": dict(zip(task.TRUTH, task.truth[0].tolist(), strict=True)),
            "reward_terms": dict(zip(task.reward_names, task.rewards[0].tolist(), strict=True)),
        }


class TaskVectorEnv(VectorEnv[Any, Any, Any]):
    """A vectorised `TaskEnv`. An episode that has ended restarts at the next step."""

    metadata = {"render_modes": ["rgb_array"]}  # noqa: RUF012

    def __init__(
        self, task: str, num_envs: int = 1, render_mode: str | None = None, **source: Any
    ) -> None:
        self.task = build_task(task, num_envs, **source)
        self.num_envs, self.render_mode = num_envs, render_mode
        self.metadata = _metadata(self.task, render_mode)
        self.metadata["autoreset_mode"] = AutoresetMode.NEXT_STEP
        self.single_observation_space = self.task.observation_space
        self.single_action_space = self.task.action_space
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self._ended: Mask | None = None  # until the first reset

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Any, Info]:
        """`options={"reset_mask": mask}` restarts only some of the vehicles."""
        super().reset(seed=seed)
        if self._ended is None or self.task.rng.generator is not self.np_random:
            self.task.seed(BatchRng(self.np_random))
        if self._ended is None:
            self._ended, options = np.zeros(self.num_envs, bool), None
        rows = np.arange(self.num_envs)[(options or {}).get("reset_mask", slice(None))]
        self.task.reset(rows)
        self._ended[rows] = False
        return self.task.observations, self._info()

    def step(self, actions: Any) -> tuple[Any, Floats, Mask, Mask, Info]:
        if self._ended is None:
            raise gymnasium.error.ResetNeeded("call reset before step")
        task = self.task
        task.step(actions, restarting=self._ended.nonzero()[0])
        terminated, truncated = task.failed.copy(), task.timed_out()
        self._ended = terminated | truncated
        return task.observations, task.total_rewards(), terminated, truncated, self._info()

    def render(self) -> tuple[Image, ...] | None:
        return tuple(map(self.task.picture, range(self.num_envs))) if self.render_mode else None

    def close_extras(self, **_: Any) -> None:
        self.task.close()

    def _info(self) -> Info:
        """By Gymnasium's convention, `_name` says which vehicles have a `name`."""
        task, everyone = self.task, np.ones(self.num_envs, bool)

        def table(entries: Info) -> Info:
            return entries | {f"_{name}": everyone for name in entries}

        truth = dict(zip(task.TRUTH, task.truth.copy().T, strict=True))
        terms = dict(zip(task.reward_names, task.rewards.copy().T, strict=True))
        return table({"truth": table(truth), "reward_terms": table(terms)})
