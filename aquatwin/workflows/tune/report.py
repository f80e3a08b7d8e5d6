"""The summary and the page of a tuning."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from aquatwin.reporting import plots
from aquatwin.reporting.blocks import Aside, Badge, Banner, Block, Fact, Facts, Heading, Plot, Table
from aquatwin.reporting.page import Page
from aquatwin.reporting.summary import Expectation, Summary, summary_banner
from aquatwin.reporting.wording import length, readable
from aquatwin.scenarios.loop import INTERRUPTED
from aquatwin.scenarios.schema import Scenario
from aquatwin.workflows.result import Result, publish
from aquatwin.workflows.tune.judging import GainsJudgement, LoopResult
from aquatwin.workflows.tune.search import value_of
from aquatwin.workflows.tune.trial import Costs

BAND_PERCENTILES = (5, 95)
PLOTTED_TICKS = 400


@dataclass(frozen=True)
class Tuning:
    scenario: Scenario
    judged: GainsJudgement
    runs: Sequence[Result[Summary]]  # the confirmations
    search_s: float
    interrupted: bool


class TuneSummary(Summary):
    improved: bool  # if not, gains.toml holds the starting gains


def report_tuning(tuning: Tuning, folder: Path, wall_time_s: float) -> Result[Summary]:
    before, after = tuning.judged.costs
    metrics = {"cost_before": before, "cost_after": after, "search_s": round(tuning.search_s, 1)}
    expectations = []
    if tuning.runs:
        metrics["confirmed_runs"] = sum(run.summary.passed for run in tuning.runs)
        expectations += [Expectation.check("confirmed_runs", metrics, at_least=len(tuning.runs))]
    summary = TuneSummary(
        command="tune",
        metrics=metrics,
        expectations=tuple(expectations),
        wall_time_s=wall_time_s,
        aborted=INTERRUPTED.reason if tuning.interrupted else None,
        scenario=tuning.scenario.name,
        seed=tuning.scenario.seed,
        improved=tuning.judged.improved,
    )
    banner = _banner(tuning)
    title = f"Tuning of {tuning.scenario.name}"
    page = Page(title, "All figures are simulated.", banner, _blocks(tuning))
    return publish(folder, summary, page)


def _banner(tuning: Tuning) -> Banner:
    before, after = (readable(cost, digits=3) for cost in tuning.judged.costs)
    costs = f"In conditions that the search never saw, the cost went from {before} to {after}"
    if tuning.judged.improved:
        banner = Banner("good", "Better gains", f"{costs}. The gains are in gains.toml.")
    else:
        banner = Banner("warning", "No better", f"{costs}, so gains.toml keeps the starting gains.")
    if tuning.interrupted:
        return Banner("bad", "Stopped early", f"{banner.detail} They are not confirmed.")
    if failed := [run for run in tuning.runs if not run.summary.passed]:
        why = summary_banner(failed[0].summary).detail
        return Banner("bad", "Not confirmed", f"{banner.detail} The full scenario failed. {why}")
    if not tuning.runs:
        return Banner("warning", banner.headline, f"{banner.detail} They are not confirmed.")
    return banner


def _blocks(tuning: Tuning) -> list[Block]:
    judged = tuning.judged
    before, after = (readable(cost, digits=3) for cost in judged.costs)
    facts = [
        Fact("Cost before", before),
        Fact("Cost after", after, "lower is better"),
        Fact("Unseen conditions", str(judged.loops[0].costs.shape[-1])),
        Fact("Search", length(tuning.search_s)),
    ]
    gains = [
        (knob.key, value_of(judged.start, knob), value_of(judged.found, knob))
        for result in judged.loops
        for knob in result.loop.knobs
    ]
    costs = [
        (
            result.loop.name.capitalize(),
            *(f"{old:.2f} \N{RIGHTWARDS ARROW} {new:.2f}" for old, new in result.terms.T),
        )
        for result in judged.loops
    ]
    return [
        Facts(facts),
        _confirmations(tuning.runs),
        Table(("Loop", *map(str.capitalize, Costs._fields)), costs, "Costs"),
        Aside("About 1 of each is just acceptable. Chatter is how restless the command is."),
        Heading("Before and after"),
        Aside("The lines are one unseen condition. The bands hold nine in ten of them."),
        *map(_before_and_after, judged.loops),
        Table(("Gain", "Before", "Found"), gains, "Gains"),
    ]


def _confirmations(runs: Sequence[Result[Summary]]) -> Table:
    rows = []
    for run in runs:
        banner = summary_banner(run.summary)
        result = Badge(banner.headline, banner.tone)
        rows.append((run.folder.name, run.summary.seed, result, banner.detail))
    return Table(("Folder", "Seed", "Result", "Detail"), rows, "The full scenario")


def _before_and_after(result: LoopResult) -> Plot:
    response = result.response
    shown = slice(None, None, max(len(response.time_s) // PLOTTED_TICKS, 1))
    conditions = response.errors.shape[1] // 2
    sides = [("Before", plots.AMBER, 0), ("After", plots.BLUE, conditions)]
    unit, scale = ("°", np.degrees(1)) if result.loop.unit == "rad" else (result.loop.unit, 1)

    def draw(figure: Figure) -> None:
        left, right = figure.subplots(1, 2)
        for label, colour, first in sides:
            errors = scale * response.errors[shown, first : first + conditions]
            band = np.percentile(errors, BAND_PERCENTILES, axis=1)
            left.fill_between(response.time_s[shown], *band, color=colour, alpha=0.25, linewidth=0)
            left.plot(response.time_s[shown], errors[:, 0], color=colour, label=label)
            right.plot(response.time_s, response.commands[:, first], color=colour, linewidth=0.8)
        left.set(xlabel="Time (s)", ylabel=f"Error ({unit})")
        right.set(xlabel="Time (s)", ylabel="Command")
        figure.legend(loc="outside upper left", ncols=2)

    return plots.plot(result.loop.name.capitalize(), draw)
