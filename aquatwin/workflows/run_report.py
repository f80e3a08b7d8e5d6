"""A run's summary and report, made from nothing but its scenario and its recording."""

from dataclasses import replace
from pathlib import Path

from aquatwin.core.step import Ending
from aquatwin.reporting.blocks import Banner, Block, Heading, Table
from aquatwin.reporting.page import Page
from aquatwin.reporting.recording.reader import Recording
from aquatwin.reporting.recording.recorded_run import RecordedRun
from aquatwin.reporting.summary import (
    Expectation,
    Summary,
    expectations_table,
    measurements_table,
    summary_banner,
)
from aquatwin.reporting.wording import day, length, sentence
from aquatwin.scenarios.loading import load_scenario
from aquatwin.scenarios.loop import TIME_UP
from aquatwin.scenarios.schema import Assessment, Scenario
from aquatwin.workflows.result import Result, publish

SCENARIO_FILE = "scenario.toml"
RECORDING_FILE = "run.mcap"


def report_run(folder: Path, wall_time_s: float, ending: Ending | None = None) -> Result[Summary]:
    """`ending` is for a caller who knows it: a full disk keeps it out of the recording."""
    scenario = load_scenario(folder / SCENARIO_FILE)
    recording = Recording(folder / RECORDING_FILE)
    run = RecordedRun.read(recording, ending)
    assessment = scenario.assess(run, folder) if len(run.time_s) else Assessment({})
    summary = summarise(scenario, run, assessment, wall_time_s)
    summary = summary.model_copy(update={"models": recording.models})
    publish(folder, summary, _page(scenario, run, summary, assessment))
    return Result(folder, summary, _both_verdicts(summary, assessment.banner))


def summarise(
    scenario: Scenario, run: RecordedRun, assessment: Assessment, wall_time_s: float
) -> Summary:
    expectations = tuple(
        Expectation.check(metric, assessment.metrics, bound.min, bound.max)
        for metric, bound in scenario.expect.items()
    )
    summary = Summary(
        command="run",
        metrics=assessment.metrics,
        expectations=expectations,
        wall_time_s=wall_time_s,
        aborted=_wrong_ending(run.ending, scenario),
        scenario=scenario.name,
        seed=scenario.seed,
        sim_time_s=float(run.time_s[-1]) if len(run.time_s) else 0.0,
    )
    if (verdict := assessment.verdict) is None:
        return summary
    return summary.model_copy(
        update={
            "verdict": verdict.word,
            "judged_share": verdict.judged_share,
            "smallest_hole_mm": verdict.smallest_hole_mm,
        }
    )


def _wrong_ending(ending: Ending, scenario: Scenario) -> str | None:
    expected_abort = scenario.expect_abort
    if ending == TIME_UP and scenario.must_finish:
        return f"duration_s ({scenario.duration_s:g}) ran out before the mission was done"
    if expected_abort is None:
        return None if ending.completed else ending.reason
    if not ending.completed and expected_abort in ending.reason:
        return None
    return f"expected an abort for '{expected_abort}', but it ended with '{ending.reason}'"


def _was_tested(summary: Summary) -> bool:
    scored = any(expectation.status != "not scored" for expectation in summary.expectations)
    return scored or summary.aborted is not None


def _both_verdicts(summary: Summary, found: Banner | None) -> Banner:
    """For the terminal: whether the run passed, then what it found."""
    test = summary_banner(summary)
    if found is None:
        return test
    if not _was_tested(summary):
        return found
    return replace(test, detail=f"{test.detail} {found.headline}. {found.detail}")


def _page(scenario: Scenario, run: RecordedRun, summary: Summary, assessment: Assessment) -> Page:
    head, *second = _banners(summary, assessment, simulated=bool(run.truth))
    # The expectations lead where they are all that the run has to say, or say why it failed.
    expectations = expectations_table(summary)
    early, late = (
        ([expectations], []) if summary.missed or not assessment.banner else ([], [expectations])
    )
    method = [
        ("Length", length(summary.sim_time_s or 0.0)),
        ("Ended because", sentence(run.ending.reason)),
        *(("Model", model.name) for model in summary.models),
    ]
    blocks: list[Block] = [*second, *early, *assessment.blocks, Heading("The run")]
    blocks += [Table((), method), *late, measurements_table(summary)]
    subtitle = f"{sentence(scenario.description)} {_origin(run, scenario.seed)}"
    return Page(scenario.name, subtitle, head, blocks)


def _origin(run: RecordedRun, seed: int) -> str:
    if run.truth:
        return f"Simulated, with seed\N{NO-BREAK SPACE}{seed}."
    started = run.recording.started if run.recording else None
    return f"A field run on {day(started)} at {started:%H:%M}." if started else "A field run."


def _banners(summary: Summary, assessment: Assessment, simulated: bool) -> list[Banner]:
    """A page for the farm leads with what was found: a green "Passed" would hide the holes."""
    test, found = summary_banner(summary), assessment.banner
    if found is None:
        return [test]
    if not _was_tested(summary):
        return [found]
    is_of_a_pen = assessment.verdict is not None and assessment.verdict.subject == "wall"
    return [test, found] if simulated and not is_of_a_pen else [found, test]
