"""A run's page. It has two verdicts: whether the run passed its test, and what it found."""

from collections.abc import Sequence
from dataclasses import replace

from aquatwin.reporting.blocks import Banner, Block, Heading, Table
from aquatwin.reporting.page import Page
from aquatwin.reporting.recording.dives import source_name
from aquatwin.reporting.recording.recorded_run import RecordedRun
from aquatwin.reporting.summary import (
    Summary,
    expectations_table,
    losses_banner,
    measurements_table,
    summary_banner,
)
from aquatwin.reporting.wording import day, length, sentence
from aquatwin.scenarios.schema import Assessment, Dive, Scenario

_GRAVEST_FIRST = ("bad", "warning", "good")


def run_page(
    scenario: Scenario,
    run: RecordedRun,
    summary: Summary,
    assessment: Assessment,
    video: Sequence[Block] = (),
    earlier: Sequence[Dive] = (),
) -> Page:
    head, *lesser = _verdicts(summary, assessment.banner)
    expectations = [expectations_table(summary)]
    urgent = summary.missed or assessment.banner is None
    blocks: list[Block] = [*lesser, *(expectations if urgent else ()), *video, *assessment.blocks]
    blocks += [Heading("The run"), _method(run, summary, earlier)]
    blocks += [*(() if urgent else expectations), measurements_table(summary)]
    subtitle = f"{sentence(scenario.description)} {_origin(run, scenario.seed)}"
    if earlier:
        subtitle += f" Flown in {len(earlier) + 1} dives."
    return Page(scenario.name, subtitle, head, blocks)


def both_verdicts(summary: Summary, found: Banner | None) -> Banner:
    """In one line, for the terminal, where the test's comes first: it is the exit status."""
    if summary.losses:
        lost = losses_banner(summary)
        return replace(lost, detail=f"{sentence(summary.aborted or '')} {lost.detail}".strip())
    if found is None or not _was_tested(summary):
        return found or summary_banner(summary)
    test = _test_banner(summary)
    return replace(test, detail=f"{test.detail} What it found: {found.headline}. {found.detail}")


def _verdicts(summary: Summary, found: Banner | None) -> list[Banner]:
    """The graver leads, so that a green banner never stands over holes or over a failure."""
    if found is None or not _was_tested(summary):
        return [found or summary_banner(summary)]
    return sorted([found, _test_banner(summary)], key=lambda x: _GRAVEST_FIRST.index(x.tone))


def _was_tested(summary: Summary) -> bool:
    return bool(summary.expectations) or summary.aborted is not None


def _test_banner(summary: Summary) -> Banner:
    """Named as the test's, to tell it from the verdict on the net, the water or the fish."""
    banner = summary_banner(summary)
    return replace(banner, headline=f"Test {banner.headline.lower()}")


def _origin(run: RecordedRun, seed: int) -> str:
    if run.truth:
        return f"Simulated, with seed\N{NO-BREAK SPACE}{seed}."
    started = run.recording.started if run.recording else None
    if started is not None:
        return f"A field run on {day(started)} at {started:%H:%M}."
    return "A field run." if len(run.time_s) else ""


def _method(run: RecordedRun, summary: Summary, earlier: Sequence[Dive]) -> Table:
    endings = [
        (
            f"Dive {number} ({source_name(number)}), of {length(dive.time_s.max(initial=0.0))}",
            sentence(dive.ending.reason),
        )
        for number, dive in enumerate([*(dive.run for dive in earlier), run], 1)
    ]
    rows = [
        ("Length", length(summary.sim_time_s or 0.0)),
        *(endings if earlier else [("Ended because", sentence(run.ending.reason))]),
        *(("Model", model.name) for model in summary.models),
    ]
    return Table((), rows)
