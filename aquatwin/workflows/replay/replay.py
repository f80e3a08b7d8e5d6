"""Replay a run, and report what the mission now does differently."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from aquatwin.core.errors import InputError
from aquatwin.core.observation import Observation
from aquatwin.core.process.progress import Progress, silent
from aquatwin.core.step import Tick
from aquatwin.reporting.blocks import Banner, Block, Heading, Table
from aquatwin.reporting.glossary import term
from aquatwin.reporting.page import Page
from aquatwin.reporting.plots import Line, time_series
from aquatwin.reporting.recording.reader import Recording
from aquatwin.reporting.recording.recorded_run import RecordedRun
from aquatwin.reporting.recording.robot import RecordedRobot
from aquatwin.reporting.results import new_results_folder
from aquatwin.reporting.summary import (
    Expectation,
    ModelUsed,
    Summary,
    expectations_table,
)
from aquatwin.scenarios.loading import load_scenario
from aquatwin.scenarios.loop import INTERRUPTED, run_loop
from aquatwin.scenarios.printing import commented_toml
from aquatwin.scenarios.schema import Scenario
from aquatwin.workflows.replay.differences import (
    Change,
    Channel,
    changed_findings,
    command_channels,
)
from aquatwin.workflows.result import Result, publish
from aquatwin.workflows.run_report import RECORDING_FILE, SCENARIO_FILE

# RMS, as a share of full thrust. The mission saw the frames before they were compressed.
COMMAND_TOLERANCE = 0.02


def replay(
    run_folder: Path,
    out: Path | None = None,
    *,
    overrides: Mapping[str, Any] | None = None,
    gains: Path | None = None,
    progress: Progress = silent,
) -> Result[Summary]:
    """The robot cannot answer the new commands, so nothing is scored against ground truth."""
    started_s = time.perf_counter()
    recording = Recording(run_folder / RECORDING_FILE)
    scenario = load_scenario(run_folder / SCENARIO_FILE, overrides=overrides, gains=gains)
    before = RecordedRun.read(recording)
    if not len(before.time_s):
        raise InputError(f"{recording.path}: nothing was recorded")
    after = _run_again(scenario, recording, float(before.time_s[-1]), progress)
    channels, changes = command_channels(before, after), changed_findings(before, after)

    folder = new_results_folder(out, f"replay-{scenario.name}")
    (folder / SCENARIO_FILE).write_text(commented_toml(scenario), "utf-8")
    assessment = scenario.assess(after, folder)
    metrics = {
        "command_rms": max((channel.rms for channel in channels), default=0.0),
        "command_max": max((float(channel.difference.max()) for channel in channels), default=0.0),
        "findings_changed": len(changes),
    }
    summary = Summary(
        command="replay",
        scenario=scenario.name,
        metrics=metrics,
        expectations=(
            Expectation.check("command_rms", metrics, at_most=COMMAND_TOLERANCE),
            Expectation.check("findings_changed", metrics, at_most=0),
        ),
        models=tuple(map(ModelUsed.of, scenario.model_files())),
        aborted=INTERRUPTED.reason if after.ending == INTERRUPTED else None,
        wall_time_s=time.perf_counter() - started_s,
    )
    banner = _banner(summary, before, after)
    blocks = [expectations_table(summary), *_differences(after, channels, changes)]
    blocks += [Heading("What the replay found"), *assessment.blocks] if assessment.blocks else []
    page = Page(f"Replay of {scenario.name}", str(run_folder), banner, blocks)
    return publish(folder, summary, page)


def _run_again(
    scenario: Scenario, recording: Recording, length_s: float, progress: Progress
) -> RecordedRun:
    ticks: list[Tick] = []

    def keep(tick: Tick) -> None:
        ticks.append(Tick(Observation(tick.observation.time_s), tick.step))  # without its frame
        progress(tick.observation.time_s, length_s)

    robot = RecordedRobot(recording, scenario.detector.build())
    ending = run_loop(robot, scenario.build_mission(), length_s, [keep])
    return replace(RecordedRun.from_ticks(ticks, ending), recording=recording)


def _banner(summary: Summary, before: RecordedRun, after: RecordedRun) -> Banner:
    extent = f"{len(after.time_s)} of {len(before.time_s)} ticks were replayed."
    if not after.ending.completed:
        extent += f" The replay ended: {after.ending.reason}."
    if summary.passed:
        return Banner("good", "Same commands and findings", extent)
    return Banner("warning", "The replay differs", extent)


def _differences(
    after: RecordedRun, channels: Sequence[Channel], changes: Sequence[Change]
) -> list[Block]:
    blocks: list[Block] = [Table(("Finding", "Recorded", "Replayed"), changes, "Changed findings")]
    for channel in channels:
        if channel.rms > 0:
            time_s = after.time_s[: len(channel.after)]
            lines = [
                Line("Recorded", time_s, channel.before, "truth"),
                Line("Replayed", time_s, channel.after),
            ]
            caption = f"They differ by {channel.rms:.2g}, RMS."
            blocks.append(time_series(term(channel.name).words, "Command", lines, caption=caption))
    return blocks
