"""A net run's report: what the mission found, set against the truth where there is one."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, pairwise
from pathlib import Path

import numpy as np

from aquatwin.core.arrays import Floats, Image
from aquatwin.core.net import NetPlace, NetView
from aquatwin.core.observation import FramePlace
from aquatwin.missions.inspector.survey.migration import with_candidates
from aquatwin.missions.inspector.survey.survey import NetSurvey
from aquatwin.reporting.net.mosaic.frames import MosaicFootage, PlacedFrame
from aquatwin.reporting.net.report import NetReport, NetTruth, write_net_report
from aquatwin.reporting.plots import Line
from aquatwin.reporting.recording.dives import source_name
from aquatwin.reporting.recording.reader import Recording
from aquatwin.reporting.recording.recorded_run import RecordedRun
from aquatwin.scenarios.loop import TIME_UP
from aquatwin.scenarios.net.scoring import NetDive, score
from aquatwin.scenarios.net.settings import NetSetup
from aquatwin.scenarios.net.truth import first_seen_s, origin_along_m, true_defects
from aquatwin.scenarios.plugins import is_plugin
from aquatwin.scenarios.schema import Assessment

VIDEO_STEP_S = 0.2


def assess(dives: Sequence[NetDive], folder: Path | None) -> Assessment:
    """The last dive is the run itself, which resumed any others. With no folder, none is drawn."""
    *earlier, (scenario, run) = dives
    metrics = score(scenario, run, earlier) if run.truth else {}
    if run.recording is None:
        return Assessment(metrics)
    runs = {source_name(number): dive for number, (_, dive) in enumerate(dives, 1)}

    def fetch(source: str, places: Sequence[FramePlace]) -> Iterator[Image]:
        return (_recording(runs[source]).picture(place.time_s) for place in places)

    def placed_frames() -> Iterator[PlacedFrame]:
        for source, (own, dive) in zip(runs, dives, strict=True):
            yield from _placed(source, own, dive)

    survey = _survey(scenario, runs)
    if run.truth and survey.grid:
        metrics["coverage_claim_error"] = abs(survey.grid.share - metrics["coverage"])
    if folder is None:
        report = NetReport.of(with_candidates(survey))
    else:
        truth = _truth_to_show(scenario, [*runs.values()])
        placed = MosaicFootage(placed_frames, scenario.told_mesh_m)
        report = write_net_report(folder, survey, fetch, truth, placed)
    if is_plugin(scenario.mission.name) and not (scenario.must_finish or run.findings):
        return Assessment(metrics | report.metrics)  # the user's mission is not an inspection
    verdict = report.verdict if scenario.scoring.needs_verdict else None
    return Assessment(metrics | report.metrics, report.blocks, report.banner, verdict)


def _recording(run: RecordedRun) -> Recording:
    assert run.recording is not None
    return run.recording


def _placed(source: str, scenario: NetSetup, run: RecordedRun) -> Iterator[PlacedFrame]:
    """The first frame after each keyframe is the quickest to decode, and the rest are spare."""
    camera, pen, recording = scenario.told_camera, scenario.told_pen, _recording(run)
    frames = filter(None, (PlacedFrame.of(source, x, camera, pen) for x in run.found(NetView)))
    for _, group in groupby(frames, lambda frame: recording.keyframe_s(frame.time_s)):
        yield from (frame._replace(spare=number > 0) for number, frame in enumerate(group))


def _survey(scenario: NetSetup, runs: Mapping[str, RecordedRun]) -> NetSurvey:
    """`runs` are by the name of their source."""
    *_, last = runs.values()
    survey = NetSurvey(
        pen=scenario.told_pen,
        section=_section(scenario),
        judged_from_s=max(first_seen_s(run) or 0.0 for run in runs.values()),
        finished=last.ending.completed and not (scenario.must_finish and last.ending == TIME_UP),
        sought_plastic=scenario.detector.model != "none",
        filmed=_recording(last).started,
    )
    for source, run in runs.items():
        frame_number = 0
        for finding in run.findings:
            if isinstance(finding, NetView):  # the defects that follow it came with the same frame
                frame_number = _recording(run).frame_number(finding.time_s)
            survey.add(source, frame_number, [finding])
    for each in survey.sources:
        each.between = _between_keyframes(_recording(runs[each.name]), each.frames.time_s)
    return survey


def _between_keyframes(recording: Recording, keyframes_s: Floats) -> list[FramePlace]:
    spans_s = (
        np.arange(a + VIDEO_STEP_S, b - VIDEO_STEP_S / 4, VIDEO_STEP_S)
        for a, b in pairwise(keyframes_s)
    )
    times_s = np.array(recording.frame_times_s())
    numbers = np.searchsorted(times_s, np.concatenate([[], *spans_s]) - VIDEO_STEP_S / 8)
    shown = np.setdiff1d(numbers[numbers < len(times_s)], np.searchsorted(times_s, keyframes_s))
    return [FramePlace(number, float(times_s[number])) for number in shown.tolist()]


def _section(scenario: NetSetup) -> tuple[NetPlace, NetPlace] | None:
    if (sweep := scenario.mission.sweep) is None:
        return None
    return NetPlace(0.0, sweep.top_m), NetPlace(sweep.width_m, sweep.bottom_m)


def _truth_to_show(scenario: NetSetup, runs: Sequence[RecordedRun]) -> NetTruth:
    """With the dives end to end, as the plots have them."""
    run, starts_s = runs[-1], np.cumsum([0.0, *(x.time_s[-1] for x in runs[:-1])])
    time_s = np.concatenate([x.time_s + at_s for x, at_s in zip(runs, starts_s, strict=True)])
    standoff = Line("Wanted", time_s[[0, -1]], np.full(2, scenario.mission.standoff_m), "target")
    if not run.truth:
        return NetTruth(range_m=[standoff])
    origin_m = origin_along_m(scenario, run)
    range_m, yaw_rad = (np.concatenate([x.truth[n] for x in runs]) for n in ("range_m", "yaw_rad"))
    return NetTruth(
        range_m=[Line("True", time_s, range_m, "truth"), standoff],
        yaw_deg=[Line("True", time_s, np.degrees(yaw_rad), "truth")],
        holes=[
            NetPlace(defect.place.along_m - origin_m, defect.place.depth_m)
            for defect in true_defects(run)
        ],
    )
