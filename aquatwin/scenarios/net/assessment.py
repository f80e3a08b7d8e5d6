"""A net run's report: what the mission found, set against the truth where there is one."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from aquatwin.core.arrays import Image
from aquatwin.core.net import NetPlace, NetView
from aquatwin.core.observation import FramePlace
from aquatwin.missions.inspector.survey.survey import NetSurvey
from aquatwin.reporting.net.report import NetTruth, write_net_report
from aquatwin.reporting.plots import Line
from aquatwin.reporting.recording.reader import Recording
from aquatwin.reporting.recording.recorded_run import RecordedRun
from aquatwin.scenarios.loop import TIME_UP
from aquatwin.scenarios.net.scoring import score
from aquatwin.scenarios.net.settings import NetSetup
from aquatwin.scenarios.net.truth import first_seen_s, origin_along_m, true_defects
from aquatwin.scenarios.schema import Assessment

SOURCE = "camera"


def assess(scenario: NetSetup, run: RecordedRun, folder: Path) -> Assessment:
    metrics = score(scenario, run) if run.truth else {}
    if (recording := run.recording) is None:
        return Assessment(metrics)

    def fetch(source: str, places: Sequence[FramePlace]) -> Iterator[Image]:
        return (recording.picture(place.time_s) for place in places)

    survey = _survey(scenario, run, recording)
    if run.truth and survey.grid:
        metrics["coverage_claim_error"] = abs(survey.grid.share - metrics["coverage"])
    report = write_net_report(folder, survey, fetch, _truth_to_show(scenario, run))
    return Assessment(metrics | report.metrics, report.blocks, report.banner, report.verdict)


def _survey(scenario: NetSetup, run: RecordedRun, recording: Recording) -> NetSurvey:
    survey = NetSurvey(
        pen=scenario.told_pen,
        section=_section(scenario),
        judged_from_s=first_seen_s(run) or 0.0,
        finished=run.ending.completed and not (scenario.must_finish and run.ending == TIME_UP),
        sought_plastic=scenario.detector.model != "none",
        filmed=recording.started,
    )
    frame_number = 0
    for finding in run.findings:
        if isinstance(finding, NetView):  # the defects that follow it came with the same frame
            frame_number = recording.frame_number(finding.time_s)
        survey.add(SOURCE, frame_number, [finding])
    return survey


def _section(scenario: NetSetup) -> tuple[NetPlace, NetPlace] | None:
    if (sweep := scenario.mission.sweep) is None:
        return None
    return NetPlace(0.0, sweep.top_m), NetPlace(sweep.width_m, sweep.bottom_m)


def _truth_to_show(scenario: NetSetup, run: RecordedRun) -> NetTruth:
    ends_s = run.time_s[[0, -1]]
    standoff = Line("Wanted", ends_s, np.full(2, scenario.mission.standoff_m), "target")
    if not run.truth:
        return NetTruth(range_m=[standoff])
    origin_m = origin_along_m(scenario, run)
    return NetTruth(
        range_m=[Line("True", run.time_s, run.truth["range_m"], "truth"), standoff],
        yaw_deg=[Line("True", run.time_s, np.degrees(run.truth["yaw_rad"]), "truth")],
        holes=[
            NetPlace(defect.place.along_m - origin_m, defect.place.depth_m)
            for defect in true_defects(run)
        ],
    )
