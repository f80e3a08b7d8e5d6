"""Whether the gains that a search found are better, in conditions that it never met."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from aquatwin.core.arrays import Floats
from aquatwin.core.settings import Settings
from aquatwin.workflows.tune.search import compare, costs_of
from aquatwin.workflows.tune.trial import Loop, LoopResponse, Trial, pooled

UNSEEN_CONDITIONS = 128
STANDARD_ERRORS = 2.0  # by which the gain must exceed what luck could give
RESAMPLINGS = 200


@dataclass(frozen=True)
class LoopResult:
    loop: Loop
    response: LoopResponse  # on the first vehicle: every condition before, then every one after
    costs: Floats  # terms x (before, after) x conditions, over all the vehicles

    @property
    def terms(self) -> Floats:
        """(before, after) x terms."""
        return pooled(self.costs).T


@dataclass(frozen=True)
class GainsJudgement:
    start: Settings
    found: Settings
    loops: Sequence[LoopResult]
    standard_error: float  # of the fall in cost

    @property
    def costs(self) -> Floats:
        """Before and after."""
        return np.asarray(np.sum([result.terms for result in self.loops], axis=(0, 2)))

    @property
    def improved(self) -> bool:
        return bool(self.costs[0] - self.costs[1] > STANDARD_ERRORS * self.standard_error)

    @property
    def gains(self) -> Settings:
        """The ones to use."""
        return self.found if self.improved else self.start


def judge(
    stages: Sequence[Sequence[Trial]], start: Settings, found: Settings, rng: np.random.Generator
) -> GainsJudgement:
    results: list[LoopResult] = []
    for trials in stages:
        responses = [compare(trial, [start, found], UNSEEN_CONDITIONS, rng) for trial in trials]
        costs = costs_of(responses, candidates=2)
        results += map(LoopResult, trials[0].loops, responses[0], costs)
    standard_error = standard_error_of_fall([result.costs for result in results], rng)
    return GainsJudgement(start, found, results, standard_error)


def standard_error_of_fall(loops: Sequence[Floats], rng: np.random.Generator) -> float:
    """By resampling the conditions. The worst count most, so a plain mean's would be too small."""
    conditions = loops[0].shape[-1]
    picks = rng.integers(conditions, size=(RESAMPLINGS, conditions))
    before, after = np.sum([pooled(costs[..., picks]) for costs in loops], axis=(0, 1))
    return float(np.std(before - after))
