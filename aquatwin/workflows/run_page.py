"""A run's page. It has two verdicts: whether the run passed its test, and what it found."""

from dataclasses import replace

from aquatwin.reporting.blocks import Banner, Block, Heading, Table
from aquatwin.reporting.page import Page
from aquatwin.reporting.recording.recorded_run import RecordedRun
from aquatwin.reporting.summary import (
    Summary,
    expectations_table,
    measurements_table,
    summary_banner,
)
from aquatwin.reporting.wording import day, length, sentence
from aquatwin.scenarios.schema import Assessment, Scenario


def run_page(
    scenario: Scenario, run: RecordedRun, summary: Summary, assessment: Assessment
) -> Page:
    test, found = summary_banner(summary), assessment.banner
    expectations: list[Block] = [expectations_table(summary)]
    above: list[Block] = []
    if found and not _was_tested(summary):
        head = found
    elif found and _is_for_the_farm(run, assessment):
        head, above = found, [test]
    else:
        head, above = test, [found] if found else []
        if summary.missed or not found:
            above, expectations = above + expectations, []
    blocks = [*above, *assessment.blocks, Heading("The run"), _method(run, summary)]
    blocks += [*expectations, measurements_table(summary)]
    subtitle = f"{sentence(scenario.description)} {_origin(run, scenario.seed)}"
    return Page(scenario.name, subtitle, head, blocks)


def both_verdicts(summary: Summary, found: Banner | None) -> Banner:
    """In one line, for the terminal."""
    test = summary_banner(summary)
    if found is None:
        return test
    if not _was_tested(summary):
        return found
    return replace(test, detail=f"{test.detail} {found.headline}. {found.detail}")


def _was_tested(summary: Summary) -> bool:
    scored = any(expectation.status != "not scored" for expectation in summary.expectations)
    return scored or summary.aborted is not None


def _is_for_the_farm(run: RecordedRun, assessment: Assessment) -> bool:
    """Such a page leads with what was found, where a green "Passed" would hide the holes."""
    is_of_a_pen = assessment.verdict is not None and assessment.verdict.subject == "wall"
    return is_of_a_pen or not run.truth


def _origin(run: RecordedRun, seed: int) -> str:
    if run.truth:
        return f"Simulated, with seed\N{NO-BREAK SPACE}{seed}."
    started = run.recording.started if run.recording else None
    if started is not None:
        return f"A field run on {day(started)} at {started:%H:%M}."
    return "A field run." if len(run.time_s) else ""


def _method(run: RecordedRun, summary: Summary) -> Table:
    rows = [
        ("Length", length(summary.sim_time_s or 0.0)),
        ("Ended because", sentence(run.ending.reason)),
        *(("Model", model.name) for model in summary.models),
    ]
    return Table((), rows)
