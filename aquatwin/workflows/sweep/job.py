"""Run a sweep, or take up one that was left unfinished."""

import time
from pathlib import Path

from aquatwin.core.errors import InputError
from aquatwin.core.files import replacing
from aquatwin.core.interrupts import deferred_interrupt
from aquatwin.core.progress import Progress, silent
from aquatwin.reporting.page import REPORT_FILE
from aquatwin.reporting.results import DEFAULT_PARENT, new_results_folder
from aquatwin.workflows.run_report import RunResult
from aquatwin.workflows.sweep.case import Outcome
from aquatwin.workflows.sweep.plan import Plan
from aquatwin.workflows.sweep.report import report_sweep
from aquatwin.workflows.sweep.workers import open_workers, outcomes

FOLDER_NAME = "sweep"


def sweep(
    plan: Plan,
    out: Path | None = None,
    *,
    workers: int = 1,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> RunResult:
    """Each finished case is saved at once. Calling this again runs only the others."""
    started_s = time.perf_counter()
    with open_workers(workers, scheduler) as pool, deferred_interrupt() as interrupted:
        saved = _saved_cases(plan, out)
        results = {int(file.stem): _read(file) for file in _files(saved)}
        left = {n: case.files for n, case in enumerate(plan.cases) if n not in results}
        progress(len(results), len(plan.cases))
        for number, outcome in outcomes(pool, left, interrupted):
            if outcome.finished:
                with replacing(saved / f"{number}.json") as partial:
                    partial.write_text(outcome.model_dump_json(), "utf-8")
            if outcome.finished or not interrupted.is_set():
                results[number] = outcome
            progress(len(results), len(plan.cases))
        return report_sweep(saved.parent, plan, results, time.perf_counter() - started_s)


def _saved_cases(plan: Plan, out: Path | None) -> Path:
    """The folder of this plan's finished cases: that of an unfinished sweep, or a new one."""
    name = f"cases-{plan.fingerprint[:16]}"
    for folder in [out] if out else sorted(DEFAULT_PARENT.glob(f"{FOLDER_NAME}-*"), reverse=True):
        if (folder / name).is_dir() and not _is_complete(folder / name, plan):
            return folder / name
    if out and not (out / name).is_dir() and any(out.glob("cases-*")):
        raise InputError(
            f"{out}: holds a sweep with other settings or files; repeat that command to resume it, "
            "or give --out a new folder"
        )
    saved = new_results_folder(out, FOLDER_NAME) / name
    saved.mkdir()
    return saved


def _is_complete(saved: Path, plan: Plan) -> bool:
    return len(_files(saved)) == len(plan.cases) and saved.with_name(REPORT_FILE).exists()


def _files(saved: Path) -> list[Path]:
    return list(saved.glob("[0-9]*.json"))


def _read(file: Path) -> Outcome:
    try:
        return Outcome.model_validate_json(file.read_bytes())
    except ValueError as error:
        raise InputError(f"{file}: damaged; delete it, and that case will run again") from error
