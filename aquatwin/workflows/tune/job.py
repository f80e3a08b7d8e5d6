"""Search for gains, judge them on unseen conditions, and confirm them in the full scenario."""

import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from aquatwin.core.numerics.randomness import stream
from aquatwin.core.process.interrupts import deferred_interrupt
from aquatwin.core.process.progress import Progress, silent
from aquatwin.core.settings import Settings
from aquatwin.core.storage.files import replacing
from aquatwin.reporting.results import new_results_folder
from aquatwin.reporting.summary import Summary
from aquatwin.scenarios.loading import GAINS_FILE
from aquatwin.scenarios.loop import INTERRUPTED
from aquatwin.scenarios.printing import commented_toml
from aquatwin.scenarios.schema import Scenario
from aquatwin.workflows.result import Result
from aquatwin.workflows.run import run_scenario
from aquatwin.workflows.tune.fish import fish_trials
from aquatwin.workflows.tune.judging import judge
from aquatwin.workflows.tune.net import NetTrial
from aquatwin.workflows.tune.report import Tuning, report_tuning
from aquatwin.workflows.tune.search import search
from aquatwin.workflows.tune.trial import Trial

# By kind of scenario. Trials run environments, which lie above scenarios.
_TRIALS: Mapping[str, Callable[[Any], list[Trial]]] = {
    "net": lambda scenario: [NetTrial(scenario)],
    "fish": fish_trials,
}


def tune(
    scenarios: Sequence[Scenario],
    out: Path | None = None,
    *,
    confirmations: int = 1,
    progress: Progress = silent,
) -> Result[Summary]:
    """One set of gains for `scenarios`, which differ at most in their vehicles."""
    started_s = time.perf_counter()
    first, (start, *_) = scenarios[0], [scenario.tunable_gains() for scenario in scenarios]
    stages = list(zip(*map(_TRIALS[first.kind], scenarios), strict=True))  # a trial per vehicle
    folder = new_results_folder(out, f"tune-{first.name}")
    found, finished = _search(stages, start, first.seed, progress)
    judged = judge(stages, start, found, stream(first.seed, "unseen conditions"))
    search_s = time.perf_counter() - started_s
    with replacing(folder / GAINS_FILE) as partial:
        heading = "# For `aquatwin run --gains`.\nformat = 1\n"
        partial.write_text(heading + commented_toml(judged.gains), "utf-8")

    runs = _confirm(scenarios, judged.gains, confirmations, folder, progress) if finished else []
    interrupted = not finished or any(run.summary.aborted == INTERRUPTED.reason for run in runs)
    tuning = Tuning(first, judged, runs, search_s, interrupted)
    return report_tuning(tuning, folder, wall_time_s=time.perf_counter() - started_s)


def _search(
    stages: Sequence[Sequence[Trial]], start: Settings, seed: int, progress: Progress
) -> tuple[Settings, bool]:
    """The gains, and whether the search ran to its end."""
    gains, rng = start, stream(seed, "search")
    done, total = 0, sum(trials[0].GENERATIONS for trials in stages)
    with deferred_interrupt() as interrupted:
        for trials in stages:
            for latest in search(trials, gains, rng):
                gains, done = latest, done + 1
                progress(done, total)
                if interrupted.is_set():
                    return gains, False
    return gains, True


def _confirm(
    scenarios: Sequence[Scenario],
    gains: Settings,
    seeds: int,
    folder: Path,
    progress: Progress,
) -> list[Result[Summary]]:
    """Ordinary runs, with the camera and PyBullet."""
    runs: list[Result[Summary]] = []
    for scenario in scenarios:
        for seed in range(scenario.seed, scenario.seed + seeds):
            tuned = scenario.changed({"mission": {"gains": gains}, "seed": seed}, GAINS_FILE)
            runs.append(run_scenario(tuned, folder / f"confirm-{len(runs) + 1}", progress=progress))
            if runs[-1].summary.aborted == INTERRUPTED.reason:
                return runs
    return runs
