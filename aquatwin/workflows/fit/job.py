"""Fit a vehicle to a log, write its file, and show how well it predicts."""

import filecmp
import time
from pathlib import Path

from aquatwin.core.errors import InputError
from aquatwin.core.storage.files import replacing
from aquatwin.reporting.results import new_results_folder
from aquatwin.reporting.summary import Summary
from aquatwin.scenarios.printing import commented_toml
from aquatwin.sim.rov.vehicle import Vehicle, load_vehicle
from aquatwin.sim.water import Water
from aquatwin.workflows.fit.logs import read_log
from aquatwin.workflows.fit.model import FreeRun, Parameters
from aquatwin.workflows.fit.report import PredictedLog, report_fit
from aquatwin.workflows.fit.solver import Fit, fit_parameters, in_its_own_water
from aquatwin.workflows.result import Result

VEHICLE_FILE = "vehicle.toml"


def fit(
    log: Path,
    vehicle: str,
    out: Path | None = None,
    *,
    check: Path | None = None,
    density_kg_m3: float = Water().density_kg_m3,
) -> Result[Summary]:
    """`vehicle`, a preset or a file, gives the thrusters and whatever the log cannot."""
    started_s = time.perf_counter()
    base = load_vehicle(vehicle)
    run = FreeRun(read_log(log, base), base)
    check_run = FreeRun(read_log(check, base), base) if check else None
    if check_run and filecmp.cmp(run.motion.path, check_run.motion.path, shallow=False):
        raise InputError(f"{check}: this is the log that is fitted; give --check another dive")

    start = Parameters.of(base, density_kg_m3)
    result = fit_parameters(run, start)
    if not result.found_any:
        reasons = "; ".join(dict.fromkeys(result.unidentified.values()))
        raise InputError(f"{log}: no mass or drag can be told from this log: {reasons}")
    fitted = result.parameters.applied_to(base, density_kg_m3, f"the vehicle fitted to {log}")

    def compared(each: FreeRun) -> PredictedLog:
        written = Parameters.of(fitted, density_kg_m3)
        before, after = (each.speeds_m_s(in_its_own_water(each, p)) for p in (start, written))
        return PredictedLog(each.motion, before, after)

    on_log, on_check = compared(run), compared(check_run) if check_run else None
    folder = new_results_folder(out, "fit")
    _write_vehicle(folder / VEHICLE_FILE, fitted, result)
    return report_fit(folder, start, result, on_log, on_check, time.perf_counter() - started_s)


def _write_vehicle(path: Path, vehicle: Vehicle, result: Fit) -> None:
    ending = ", and so are:" if result.unidentified else "."
    notes = [
        "From `aquatwin fit`. Fitted: the masses, drags, volume and command delay.",
        f"All else is as in the starting vehicle{ending}",
        *(f"  {name}, since {why}" for name, why in result.unidentified.items()),
    ]
    with replacing(path) as partial:
        heading = "".join(f"# {note}\n" for note in notes)
        partial.write_text(f"{heading}\n{commented_toml(vehicle)}", "utf-8")
