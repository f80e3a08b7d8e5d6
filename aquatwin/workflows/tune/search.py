"""CMA-ES over gains: a search for each loop, all sharing the same episodes."""

from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from typing import Any, TypeVar

import cma
import numpy as np

from aquatwin.core.arrays import Floats
from aquatwin.core.settings import Settings
from aquatwin.envs.conditions import BatchRng
from aquatwin.workflows.tune.trial import Knob, Loop, LoopResponse, Trial, pooled

POPULATION = 16
FIRST_SPREAD = 0.2  # of each knob's range: wide, as the starting gains may be far out
DIGITS = 3

AnyGains = TypeVar("AnyGains", bound=Settings)


def value_of(gains: Settings, knob: Knob) -> float | None:
    value: Any = reduce(getattr, knob.key.split("."), gains)
    return None if value is None else float(value)


def with_values(gains: AnyGains, values: Mapping[str, float]) -> AnyGains:
    table = gains.model_dump()
    for key, value in values.items():
        *tables, name = key.split(".")
        reduce(dict.__getitem__, tables, table)[name] = value
    return gains.model_validate(table)


class _LoopSearch:
    """Works on each knob's place in its range, from 0 to 1."""

    def __init__(self, loop: Loop, start: Settings, rng: np.random.Generator) -> None:
        self._knobs = [knob for knob in loop.knobs if value_of(start, knob) or not knob.optional]
        self._low, self._high = np.transpose([(knob.low, knob.high) for knob in self._knobs])
        values = [knob.high if (x := value_of(start, knob)) is None else x for knob in self._knobs]
        within = np.clip(values, self._low, self._high)
        places = np.log(within / self._low) / np.log(self._high / self._low)
        options = {
            "bounds": [0, 1],
            "popsize": POPULATION,
            "randn": lambda *shape: rng.standard_normal(shape),
            "seed": np.nan,  # leaves NumPy's global generator alone
            "verbose": -9,
        }
        self._strategy = cma.CMAEvolutionStrategy(places, FIRST_SPREAD, options)

    def ask(self) -> list[dict[str, float]]:
        self._asked = self._strategy.ask()
        return [self._values(places) for places in self._asked]

    def tell(self, costs: Floats) -> None:
        self._strategy.tell(self._asked, costs.tolist())

    @property
    def centre(self) -> dict[str, float]:
        """The distribution's mean. The best candidate is mostly the one with the best luck."""
        return self._values(self._strategy.result.xfavorite)

    def _values(self, places: Floats) -> dict[str, float]:
        values = self._low * (self._high / self._low) ** places
        return {k.key: float(f"{x:.{DIGITS}g}") for k, x in zip(self._knobs, values, strict=True)}


def search(
    trials: Sequence[Trial], start: AnyGains, rng: np.random.Generator
) -> Iterator[AnyGains]:
    """The gains after each generation. The trials are alike but for their vehicles."""
    searches = [_LoopSearch(loop, start, rng) for loop in trials[0].loops]
    for _ in range(trials[0].GENERATIONS):
        asked = zip(*(each.ask() for each in searches), strict=True)
        candidates = [with_values(start, _joined(parts)) for parts in asked]
        responses = [compare(trial, candidates, trial.CONDITIONS, rng) for trial in trials]
        for each, costs in zip(searches, costs_of(responses, POPULATION), strict=True):
            each.tell(pooled(costs).sum(axis=0))
        yield with_values(start, _joined([each.centre for each in searches]))


def compare(
    trial: Trial, candidates: Sequence[Settings], conditions: int, rng: np.random.Generator
) -> list[LoopResponse]:
    """Put every candidate through the same newly drawn conditions."""
    each_vehicle = [gains for gains in candidates for _ in range(conditions)]
    return trial.run(each_vehicle, BatchRng(rng, copies=len(candidates)))


def costs_of(responses: Sequence[Sequence[LoopResponse]], candidates: int) -> Floats:
    """Loops x terms x candidates x conditions, from the responses of each trial."""
    costs = np.stack([[response.costs for response in loops] for loops in responses], axis=-1)
    return costs.reshape(*costs.shape[:2], candidates, -1)


def _joined(parts: Sequence[Mapping[str, float]]) -> dict[str, float]:
    return {key: value for part in parts for key, value in part.items()}
