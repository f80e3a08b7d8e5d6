"""The summary and the page of a fit."""

import math
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from aquatwin.core.arrays import Floats
from aquatwin.core.numerics.statistics import rms
from aquatwin.hw_adapters.log_files import cut_notice
from aquatwin.reporting.blocks import (
    Aside,
    Banner,
    Block,
    Content,
    Fact,
    Facts,
    Heading,
    Named,
    Table,
)
from aquatwin.reporting.glossary import term
from aquatwin.reporting.page import Page
from aquatwin.reporting.plots import Line, time_series
from aquatwin.reporting.summary import Summary
from aquatwin.workflows.fit.model import OF_THE_VEHICLE, Parameters
from aquatwin.workflows.fit.motion import AXES, MAX_SPAN_S, LoggedMotion
from aquatwin.workflows.fit.solver import Fit
from aquatwin.workflows.result import Result, publish

SHOWN_ERRORS = (0.001, 10.0)  # from four decimals to none
NEVER_FITTED = (
    "The thrust curve is held fixed, since motion alone cannot scale thrust, mass and drag: "
    "a low battery or pilot's gain makes the vehicle look heavier. Roll, pitch and yaw keep the "
    "starting vehicle's figures, as its autopilot hides them."
)


class PredictedLog(NamedTuple):
    """A log, and its speeds as the starting vehicle and the fitted one predict them."""

    motion: LoggedMotion
    before_m_s: Sequence[Floats]
    after_m_s: Sequence[Floats]

    def rmse_m_s(self) -> dict[str, tuple[float, float]]:
        """Before and after, for each axis that is measured."""
        return {
            name: (rms(before - speeds.m_s), rms(after - speeds.m_s))
            for name, speeds, before, after in zip(AXES, self.motion.speeds, *self[1:], strict=True)
            if len(speeds.m_s)
        }


class FitSummary(Summary):
    unidentified: Mapping[str, str]  # each with its reason


def report_fit(
    folder: Path,
    start: Parameters,
    fit: Fit,
    on_log: PredictedLog,
    on_check: PredictedLog | None,
    wall_time_s: float,
) -> Result[Summary]:
    names = Parameters._fields[OF_THE_VEHICLE]
    metrics = {f"fit_rmse_{axis}_m_s": after for axis, (_, after) in on_log.rmse_m_s().items()}
    for axis, (before, after) in on_check.rmse_m_s().items() if on_check else ():
        metrics |= {f"rmse_{axis}_m_s": after, f"rmse_{axis}_before_m_s": before}
    metrics |= {n: getattr(fit.parameters, n) for n in names if n not in fit.unidentified}
    summary = FitSummary(
        command="fit",
        metrics=metrics,
        wall_time_s=wall_time_s,
        unidentified=fit.unidentified,
    )

    blocks: list[Block] = [
        _error_facts(on_check or on_log),
        _parameters(start, fit),
        Aside(NEVER_FITTED),
        *(_plots("The check log", on_check) if on_check else ()),
        *_plots("The fitted log", on_log),
    ]
    banner = _banner(fit, on_log, on_check)
    return publish(folder, summary, Page("Vehicle fit", on_log.motion.path.name, banner, blocks))


def _banner(fit: Fit, on_log: PredictedLog, on_check: PredictedLog | None) -> Banner:
    detail = "The vehicle is in vehicle.toml."
    if fit.unidentified:
        kept, total = len(fit.unidentified), len(Parameters._fields[OF_THE_VEHICLE])
        detail += f" The log cannot tell {kept} of its {total} figures, which stay as they were."
    for motion, *_ in filter(None, (on_log, on_check)):
        if motion.cut:
            detail += f" {cut_notice(motion.path, motion.commands.time_s[-1])}"
    if on_check is None:
        return Banner("warning", "Fitted, not checked", f"{detail} Test it with --check LOG.")
    before, after = np.square(list(on_check.rmse_m_s().values())).sum(axis=0)
    if after >= before:
        return Banner("warning", "No better on the check log", detail)
    return Banner("good", "Fitted", detail)


def _error_facts(comparison: PredictedLog) -> Facts:
    log = comparison.motion.path.name
    return Facts(
        [
            Fact(f"Error in {axis} speed", f"{after:.3f} m/s", f"was {before:.3f}, on {log}")
            for axis, (before, after) in comparison.rmse_m_s().items()
        ]
    )


def _parameters(start: Parameters, fit: Fit) -> Table:
    rows: list[list[Content]] = []
    names = Parameters._fields[OF_THE_VEHICLE]
    for name, was, now, error in zip(
        names, start, fit.parameters, fit.standard_errors, strict=False
    ):
        quantity, reason = term(name), fit.unidentified.get(name)
        fitted = f"kept: {reason}" if reason else _give_or_take(now, error) + quantity.unit
        rows.append([Named(quantity.words, name), quantity.figure(was), fitted])
    return Table(("What", "Before", "Fitted, with its standard error"), rows, "Parameters")


def _give_or_take(value: float, error: float) -> str:
    """To the second digit of the error."""
    decimals = 1 - math.floor(math.log10(np.clip(error, *SHOWN_ERRORS)))
    return f"{value:z.{decimals}f} ± {error:.{decimals}f}"


def _plots(heading: str, comparison: PredictedLog) -> Iterator[Block]:
    yield Heading(f"{heading}: {comparison.motion.path.name}")
    yield Aside("Each model is given only the log's commands, and is not put right along the way.")
    for name, (before, after) in comparison.rmse_m_s().items():
        axis = AXES.index(name)
        speeds = comparison.motion.speeds[axis]
        gaps = np.flatnonzero(np.diff(speeds.end_s) > MAX_SPAN_S) + 1
        time_s = np.insert(speeds.end_s, gaps, speeds.end_s[gaps])
        lines = [
            Line("Fitted", time_s, np.insert(comparison.after_m_s[axis], gaps, np.nan)),
            Line("Before", time_s, np.insert(comparison.before_m_s[axis], gaps, np.nan), "target"),
            Line("Measured", time_s, np.insert(speeds.m_s, gaps, np.nan), "truth"),
        ]
        caption = f"RMS error: {after:.3f} m/s, and {before:.3f} m/s before the fit."
        yield time_series(name.capitalize(), "Speed (m/s)", lines, caption=caption)
