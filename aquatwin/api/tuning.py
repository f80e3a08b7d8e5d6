"""`tune`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from aquatwin.api.arguments import AnyPath, AnyPaths, as_texts, optional_path
from aquatwin.core.errors import InputError
from aquatwin.core.process.progress import Progress, silent
from aquatwin.reporting.summary import Summary
from aquatwin.scenarios.loading import load_scenario
from aquatwin.scenarios.schema import Scenario
from aquatwin.workflows.result import Result
from aquatwin.workflows.tune import job

MAX_CONFIRMATIONS = 100


def tune(
    scenario: str | Path | Scenario,
    *,
    seed: int | None = None,
    overrides: Mapping[str, Any] | None = None,
    gains: AnyPath | None = None,
    vehicles: AnyPaths | None = None,
    confirm: int = 1,
    out: AnyPath | None = None,
    progress: Progress = silent,
) -> Result[Summary]:
    """Search for a scenario's gains. The result's folder can be given to `run` as `gains`.

    One set is found for all `vehicles`, and tried in the full scenario on `confirm` seeds.
    """
    if not isinstance(confirm, int) or not 0 <= confirm <= MAX_CONFIRMATIONS:
        raise InputError(f"--confirm: give 0 to {MAX_CONFIRMATIONS} seeds (found {confirm!r})")
    variants = [overrides]
    if vehicles:
        if "vehicle" in (overrides or ()):
            raise InputError("--vehicle and --set vehicle=... both name the ROV; keep one of them")
        variants = [{"vehicle": x, **(overrides or {})} for x in as_texts(vehicles, "vehicles")]
    loaded = [load_scenario(scenario, seed=seed, overrides=own, gains=gains) for own in variants]
    return job.tune(loaded, optional_path(out, "out"), confirmations=confirm, progress=progress)
