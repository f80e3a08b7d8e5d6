"""A run's summary and report, made from nothing but its scenario and its recording."""

from collections.abc import Iterator
from pathlib import Path

from aquatwin.core.errors import InputError
from aquatwin.core.settings import read_toml
from aquatwin.core.step import Ending
from aquatwin.core.storage.files import write_text
from aquatwin.reporting.recording.messages import checksum
from aquatwin.reporting.recording.reader import RECORDING_FILE, Recording
from aquatwin.reporting.recording.recorded_run import RecordedRun
from aquatwin.reporting.results import folder_for_report
from aquatwin.reporting.summary import Expectation, Summary
from aquatwin.scenarios.loading import load_scenario
from aquatwin.scenarios.loop import TIME_UP
from aquatwin.scenarios.printing import commented_toml
from aquatwin.scenarios.schema import Assessment, Scenario
from aquatwin.workflows.dives import SCENARIO_FILE, earlier_dives, earlier_losses
from aquatwin.workflows.outside_video import outside_section
from aquatwin.workflows.result import Result, publish
from aquatwin.workflows.run_page import both_verdicts, run_page


def store_scenario(folder: Path, scenario: Scenario) -> str:
    """Its checksum, for the recording: a TOML file that has lost some lines still reads."""
    write_text(folder / SCENARIO_FILE, commented_toml(scenario))
    return checksum(read_toml(folder / SCENARIO_FILE))


def report_run(folder: Path, wall_time_s: float, ending: Ending | None = None) -> Result[Summary]:
    """`ending` is for a caller who knows it: a full disk keeps it out of the recording."""
    scenario = load_scenario(folder / SCENARIO_FILE)
    recording = Recording(folder / RECORDING_FILE)
    losses = [*recording.losses(), *_changes(folder / SCENARIO_FILE, recording)]
    run, earlier = RecordedRun.read(recording, ending), earlier_dives(recording)
    losses += earlier_losses(recording, earlier)
    earlier = [dive for dive in earlier if len(dive.run.time_s)]
    video = outside_section(folder)
    folder = folder_for_report(folder, losses)
    assessment = scenario.assess_with(earlier, run, folder) if len(run.time_s) else Assessment({})
    summary = summarise(scenario, run, assessment, wall_time_s)
    sim_time_s = (summary.sim_time_s or 0.0) + sum(float(dive.run.time_s[-1]) for dive in earlier)
    stored = {"models": recording.models, "losses": tuple(losses), "sim_time_s": sim_time_s}
    summary = summary.model_copy(update=stored)
    publish(folder, summary, run_page(scenario, run, summary, assessment, video, earlier))
    return Result(folder, summary, both_verdicts(summary, assessment.banner))


def score_run(folder: Path, wall_time_s: float, ending: Ending) -> Result[Summary]:
    """Only the summary, of a run that has just ended and resumed no other."""
    scenario, recording = load_scenario(folder / SCENARIO_FILE), Recording(folder)
    run = RecordedRun.read(recording, ending)
    assessment = scenario.score(run, folder) if len(run.time_s) else Assessment({})
    summary = summarise(scenario, run, assessment, wall_time_s)
    summary = summary.model_copy(update={"models": recording.models})
    return Result(folder, summary, both_verdicts(summary, assessment.banner))


def _changes(path: Path, recording: Recording) -> list[str]:
    table = read_toml(path)
    if recording.scenario_checksum in (None, checksum(table)):
        return []
    if "kind" not in table:
        raise InputError(f"{path}: damaged, as it has no kind; restore it from a copy")
    return [f"{path.name} is no longer the scenario that was run"]


def summarise(
    scenario: Scenario, run: RecordedRun, assessment: Assessment, wall_time_s: float
) -> Summary:
    summary = Summary(
        command="run",
        metrics=assessment.metrics,
        expectations=tuple(_expectations(scenario, run, assessment)),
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


def _expectations(
    scenario: Scenario, run: RecordedRun, assessment: Assessment
) -> Iterator[Expectation]:
    metrics, in_the_field = assessment.metrics, len(run.time_s) > 0 and not run.truth
    for name, bound in scenario.expect.items():
        checked = Expectation.check(name, metrics, bound.min, bound.max)
        if checked.value is not None:
            yield checked
        elif in_the_field and name not in metrics:
            yield checked.without_value("not scored", "a field run has no ground truth")
        else:
            needs = scenario.NEEDS.get(name, "something to measure, which this run did not give")
            yield checked.without_value("missed", f"it needs {needs}")


def _wrong_ending(ending: Ending, scenario: Scenario) -> str | None:
    expected_abort = scenario.expect_abort
    if ending == TIME_UP and scenario.must_finish:
        return (
            f"the time (duration_s = {scenario.duration_s:g}) ran out with the mission unfinished"
        )
    if expected_abort is None:
        return None if ending.completed else ending.reason
    if not ending.completed and expected_abort in ending.reason:
        return None
    return f"expected an abort for '{expected_abort}', but it ended with '{ending.reason}'"
