"""The parts of the page that tell of the footage: what could be judged, and what could not."""

from collections import Counter

from aquatwin.missions.inspector.survey.stretches import longest_first, typical_row
from aquatwin.missions.inspector.survey.survey import NetSurvey, Source
from aquatwin.reporting.blocks import (
    Aside,
    Badge,
    Block,
    Legend,
    Notice,
    Pictures,
    Table,
    left_out,
    section,
)
from aquatwin.reporting.glossary import term
from aquatwin.reporting.net.footage.evidence import Evidence
from aquatwin.reporting.net.footage.figures import timeline
from aquatwin.reporting.net.wording import ADVICE, moment
from aquatwin.reporting.wording import clock, counted, length

# What a page can hold and stay readable. The CSV files have everything.
MAX_LISTED_STRETCHES = 20
MAX_LISTED_FILES = 100
MAX_NOTICES = 2
SAMPLES = 3
MIN_LISTED_S = 1.0  # the frames on either side of a shorter one show the same net


def problem_notices(survey: NetSurvey) -> list[Block]:
    """Many would push the defects off the first screen, and are listed further down instead."""
    problems = _problems(survey)
    if len(problems) > MAX_NOTICES:
        return [Notice(f"{len(problems)} files could not be read in full. They are listed below.")]
    return [Notice(f"{name}: {problem}") for name, problem in problems]


def footage_sections(survey: NetSurvey, evidence: Evidence) -> list[Block]:
    samples = [] if survey.defects else _samples(survey, evidence)
    return [
        *section("What was judged", [*_timelines(survey), *samples, *_stills(survey)]),
        *section("What could not be judged", [*_unjudged(survey), *_examples(survey, evidence)]),
        *section("What could not be read", _unread(survey)),
    ]


def _problems(survey: NetSurvey) -> list[tuple[str, str]]:
    return [(source.name, source.problem) for source in survey.sources if source.problem]


def _unread(survey: NetSurvey) -> list[Block]:
    if len(problems := _problems(survey)) <= MAX_NOTICES:
        return []
    table = Table(("File", "Problem"), problems[:MAX_LISTED_FILES])
    return [table, *left_out(len(problems), MAX_LISTED_FILES, "summary.json")]


def _timelines(survey: NetSurvey) -> list[Block]:
    key = [Badge("Judged", "good"), Badge("Not judged", "warning")]
    key += [Badge("Defect", "bad")] if survey.defects else []
    timelines = [timeline(video, survey.defects_in(video)) for video in survey.videos]
    return [Legend(key), *timelines] if timelines else []


def _samples(survey: NetSurvey, evidence: Evidence) -> list[Block]:
    """A few judged frames, so that a page without defects still shows the net."""
    judged = [(source, part) for source, part in longest_first(survey) if part.reason is None]
    pictures = []
    for source, part in judged[:SAMPLES]:
        row = typical_row(source.frames, part)
        pictures.append(evidence.frame_picture(source, row, "Judged", moment(survey, source, row)))
    return [Pictures(pictures)] if pictures else []


def _stills(survey: NetSurvey) -> list[Block]:
    """Those that need attention come first."""
    stills = [source for source in survey.sources if source.is_still and len(source)]
    defects = Counter(entry.source for entry in survey.defects)
    doubted = {entry.source for entry in survey.candidates if entry.kind == "hole"}
    stills.sort(
        key=lambda x: (not defects[x.name], x.name not in doubted, not x.frames.hindrance(0))
    )
    rows = [
        (
            still.name,
            _result(still, defects[still.name], still.name in doubted),
            term("range_m").figure(round(still.frames.range_m[0], 2)),
            term("fouling").figure(round(still.frames.fouling[0], 2)),
        )
        for still in stills[:MAX_LISTED_FILES]
    ]
    table = Table(("Picture", "Result", "Distance", "Fouling"), rows)
    return [table, *left_out(len(stills), len(rows), "frames.csv")] if rows else []


def _result(still: Source, defects: int, doubted: bool) -> Badge:
    if defects:
        return Badge(counted(defects, "defect"), "bad")
    hindrance = "possible hole" if doubted else still.frames.hindrance(0)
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
        blocks.append(Aside(f"unjudged.csv also lists {counted(shorter, 'short gap')}."))
    return blocks


def _examples(survey: NetSurvey, evidence: Evidence) -> list[Block]:
    """A frame from the longest stretch of each cause, and what to do about it."""
    longest = {part.reason: (source, part) for source, part in reversed(longest_first(survey))}
    pictures = []
    for reason, advice in ADVICE.items():
        if reason in longest:
            source, part = longest[reason]
            row = typical_row(source.frames, part)
            caption = f"{advice} {moment(survey, source, row)}"
            pictures.append(evidence.frame_picture(source, row, reason.capitalize(), caption))
    return [Pictures(pictures)] if pictures else []
