"""Run a sweep, or take up one that was left unfinished."""

import time
from contextlib import suppress
from pathlib import Path

from aquatwin.core.errors import InputError
from aquatwin.core.process.interrupts import deferred_interrupt
from aquatwin.core.process.progress import Progress, silent
from aquatwin.core.storage.files import write_text
from aquatwin.reporting.results import DEFAULT_PARENT, new_results_folder
from aquatwin.reporting.summary import SUMMARY_FILE, Summary, read_summary
from aquatwin.workflows.result import Result
from aquatwin.workflows.sweep.case import CaseOutcome
from aquatwin.workflows.sweep.plan import SweepPlan
from aquatwin.workflows.sweep.report import report_sweep
from aquatwin.workflows.sweep.workers import open_workers, outcomes

FOLDER_NAME = "sweep"


def sweep(
    plan: SweepPlan,
    out: Path | None = None,
    *,
    workers: int = 1,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> Result[Summary]:
    """Each finished case is saved at once. Calling this again runs only the others."""
    started_s = time.perf_counter()
    with open_workers(workers, scheduler) as pool, deferred_interrupt() as interrupted:
        saved = _saved_cases(plan, out)
        results = _read_outcomes(saved)
        left = {n: case.files for n, case in enumerate(plan.cases) if n not in results}
        progress(len(results), len(plan.cases))
        for number, outcome in outcomes(pool, left, interrupted):
            if outcome.finished:
                write_text(saved / f"{number}.json", outcome.model_dump_json())
            if outcome.finished or not interrupted.is_set():
                results[number] = outcome
            progress(len(results), len(plan.cases))
        return report_sweep(saved.parent, plan, results, time.perf_counter() - started_s)


def _saved_cases(plan: SweepPlan, out: Path | None) -> Path:
    """The folder of this plan's finished cases: that of an unfinished sweep, or a new one."""
    name = f"cases-{plan.fingerprint[:16]}"
    for folder in [out] if out else sorted(DEFAULT_PARENT.glob(f"{FOLDER_NAME}-*"), reverse=True):
        if (folder / name).is_dir() and not _is_complete(folder):
            return folder / name
    if out and not (out / name).is_dir() and any(out.glob("cases-*")):
        raise InputError(
            f"{out}: holds a sweep with other settings or files; repeat that command to resume it, "
            "or give --out a new folder"
        )
    saved = new_results_folder(out, FOLDER_NAME) / name
    saved.mkdir()
    return saved


def _is_complete(folder: Path) -> bool:
    return (folder / SUMMARY_FILE).exists() and read_summary(folder, Summary).aborted is None


def _read_outcomes(saved: Path) -> dict[int, CaseOutcome]:
    """By case. One that a power cut left half written is left out, and so runs again."""
    results = {}
    for file in saved.glob("[0-9]*.json"):
        with suppress(ValueError):
            results[int(file.stem)] = CaseOutcome.model_validate_json(file.read_bytes())
    return results
