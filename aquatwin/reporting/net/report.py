"""The net report: the tables beside the page, and the page's sections in order."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from aquatwin.reporting.blocks import (
    Badge,
    Banner,
    Block,
    Heading,
    Legend,
    Notice,
    Picture,
    Pictures,
    Table,
    Text,
)
from aquatwin.reporting.net.evidence import Evidence, Fetch
from aquatwin.reporting.net.figures import NetTruth, measurement_plots, net_map, timeline
from aquatwin.reporting.net.stretches import longest_first, typical_row
from aquatwin.reporting.net.survey import FoundDefect, NetSurvey, Source
from aquatwin.reporting.net.tables import write_net_tables
from aquatwin.reporting.net.verdict import Verdict, judge, verdict_banner, verdict_facts
from aquatwin.reporting.net.wording import ADVICE, clock, counted, defect_title, length, moment

__all__ = ["NetReport", "NetTruth", "write_net_report"]

# What a page can hold and stay readable. The CSV files have everything.
MAX_PICTURED_DEFECTS = 60
MAX_PICTURED_DOUBTS = 12
MAX_LISTED_STRETCHES = 20
MAX_LISTED_STILLS = 100
MAX_NOTICES = 10
SAMPLES = 3
MIN_LISTED_S = 1.0  # the frames on either side of a shorter one show the same net

NO_TRUTH = NetTruth()


@dataclass(frozen=True)
class NetReport:
    verdict: Verdict
    metrics: dict[str, float]
    banner: Banner
    blocks: Sequence[Block]


def write_net_report(
    folder: Path, survey: NetSurvey, fetch: Fetch, truth: NetTruth = NO_TRUTH
) -> NetReport:
    """Write the tables, pictures and clips, and give what the page and the summary need."""
    write_net_tables(folder, survey)
    verdict, evidence = judge(survey), Evidence(folder, survey, fetch)
    overview, the_map = evidence.overview(), net_map(survey, truth)
    samples = [] if verdict.word == "defects" else _samples(survey, evidence)
    blocks = [
        *_notices(survey),
        verdict_facts(verdict),
        *([the_map] if the_map else []),
        *_section("Defects", _defects(survey, evidence)),
        *_section("Worth a look", _doubts(survey, evidence)),
        *_section("What was judged", [*_timelines(survey), *samples, *_stills(survey)]),
        *_section("What could not be judged", [*_unjudged(survey), *_examples(survey, evidence)]),
        *_section("Video", [overview] if overview else []),
        *_section("Measurements", measurement_plots(survey.videos, truth)),
    ]
    return NetReport(verdict, _metrics(survey, verdict), verdict_banner(verdict), blocks)


def _metrics(survey: NetSurvey, verdict: Verdict) -> dict[str, float]:
    figures = {
        "frames": sum(map(len, survey.sources)),
        "holes": verdict.holes,
        "defects": verdict.holes + verdict.plastic,
        "judged_share": round(verdict.judged_share, 4),
        "smallest_hole_mm": verdict.smallest_hole_mm,
        "fouling": verdict.fouling,
    }
    return {name: value for name, value in figures.items() if value is not None}


def _section(heading: str, blocks: Sequence[Block]) -> list[Block]:
    return [Heading(heading), *blocks] if blocks else []


def _left_out(total: int, limit: int, where: str) -> list[Block]:
    return [Text(f"{total - limit} more are in {where}.")] if total > limit else []


def _notices(survey: NetSurvey) -> list[Block]:
    problems = [f"{source.name}: {source.problem}" for source in survey.sources if source.problem]
    notices = [Notice(problem) for problem in problems[:MAX_NOTICES]]
    return [*notices, *_left_out(len(problems), MAX_NOTICES, "summary.json")]


def _defects(survey: NetSurvey, evidence: Evidence) -> list[Block]:
    """The largest come first, as they are the first to mend."""
    defects = sorted(survey.defects, key=lambda found: -round(found.size_mm or 0))
    shown: list[Picture] = []
    for found in defects:
        picture = evidence.defect_picture(found, defect_title(found), _whereabouts(found))
        if len(shown) < MAX_PICTURED_DEFECTS:
            shown.append(picture)
    where = "defects.csv, with their pictures in the folder beside this page"
    return [Pictures(shown), *_left_out(len(defects), len(shown), where)] if defects else []


def _doubts(survey: NetSurvey, evidence: Evidence) -> list[Block]:
    doubts = survey.doubts
    pictures = [
        evidence.doubt_picture(source, row, "Possible hole", f"{moment(source, row)}.")
        for source, row in doubts[:MAX_PICTURED_DOUBTS]
    ]
    note = "These looked like holes, but were seen too briefly or did not move with the net."
    if len(doubts) > len(pictures):
        note += f" They are the first {len(pictures)} of {len(doubts)}."
    return [Text(note), Pictures(pictures)] if doubts else []


def _whereabouts(found: FoundDefect) -> str:
    defect, source, row = found
    place = defect.place
    on_net = "" if place is None else f"{place.depth_m:.1f} m deep, {place.along_m:.1f} m along. "
    return f"{on_net}{moment(source, row)}. Confidence {defect.confidence:.0%}."


def _timelines(survey: NetSurvey) -> list[Block]:
    key = Legend([Badge("Judged", "good"), Badge("Not judged", "warning"), Badge("Defect", "bad")])
    return [key, *map(timeline, survey.videos)] if survey.videos else []


def _samples(survey: NetSurvey, evidence: Evidence) -> list[Block]:
    """A few judged frames, so that a page without defects still shows the net."""
    judged = [(source, part) for source, part in longest_first(survey) if part.reason is None]
    pictures = []
    for source, part in judged[:SAMPLES]:
        row = typical_row(source.frames, part)
        pictures.append(evidence.frame_picture(source, row, "Judged", f"{moment(source, row)}."))
    return [Pictures(pictures)] if pictures else []


def _stills(survey: NetSurvey) -> list[Block]:
    """Those that need attention come first."""
    stills = [source for source in survey.sources if source.is_still and len(source)]
    stills.sort(key=lambda still: (not still.defects, still.frames.hindrance(0) is None))
    rows = [
        (
            still.name,
            _result(still),
            round(still.frames.range_m[0], 2),
            round(100 * still.frames.fouling[0], 0),
        )
        for still in stills[:MAX_LISTED_STILLS]
    ]
    table = Table(("Picture", "Result", "Range (m)", "Fouling (%)"), rows)
    return [table, *_left_out(len(stills), len(rows), "frames.csv")] if rows else []


def _result(still: Source) -> Badge:
    if still.defects:
        return Badge(counted(len(still.defects), "defect"), "bad")
    hindrance = still.frames.hindrance(0)
    return Badge("no defects", "good") if hindrance is None else Badge(hindrance, "warning")


def _unjudged(survey: NetSurvey) -> list[Block]:
    """The longest stretches of video, in the order filmed."""
    found = [(s, part) for s, part in longest_first(survey) if part.reason and not s.is_still]
    listed = [pair for pair in found[:MAX_LISTED_STRETCHES] if pair[1].duration_s >= MIN_LISTED_S]
    listed.sort(key=lambda pair: (survey.sources.index(pair[0]), pair[1].start_s))
    rows = [
        (source.name, clock(part.start_s), clock(part.end_s), length(part.duration_s), part.reason)
        for source, part in listed
    ]
    blocks: list[Block] = [Table(("Video", "From", "To", "Length", "Why"), rows)] if rows else []
    if shorter := len(found) - len(rows):
        blocks.append(Text(f"unjudged.csv also lists {counted(shorter, 'short gap')}."))
    return blocks


def _examples(survey: NetSurvey, evidence: Evidence) -> list[Block]:
    """A frame from the longest stretch of each cause, and what to do about it."""
    longest = {part.reason: (source, part) for source, part in reversed(longest_first(survey))}
    pictures = []
    for reason, advice in ADVICE.items():
        if reason in longest:
            source, part = longest[reason]
            row = typical_row(source.frames, part)
            caption = f"{moment(source, row)}. {advice}"
            pictures.append(evidence.frame_picture(source, row, reason.capitalize(), caption))
    return [Pictures(pictures)] if pictures else []
