"""What an inspection comes to. "No defects" must never mean "saw nothing"."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np

from aquatwin.core.arrays import Floats
from aquatwin.core.net import NetPlace
from aquatwin.reporting.blocks import Banner, Fact, Facts, Tone
from aquatwin.reporting.net.stretches import judged_share, seconds_by_reason, stretches
from aquatwin.reporting.net.survey import NetSurvey
from aquatwin.reporting.net.wording import counted, percent
from aquatwin.reporting.page import UNKNOWN
from aquatwin.reporting.summary import VerdictWord

# A dive includes the way down and up, so not all of it shows net; but most of it has to.
MIN_FOOTAGE_SHARE = 0.5
# A section that was asked for has to be seen whole, but for slivers between the lanes.
MIN_SECTION_SHARE = 0.95
SECTION_CELLS = 400  # along each side of the grid that its share is counted on
# The smallest visible hole is quoted for the poorer frames, short of the few worst.
SMALLEST_HOLE_PERCENTILE = 95
WHOLE_PICTURE_SHARE = 0.8  # with less of a frame judged, the verdict says how much


@dataclass(frozen=True)
class Verdict:
    holes: int
    plastic: int
    doubts: int  # possible holes that were not confirmed
    largest_hole_mm: float | None
    subject: Literal["footage", "section"]
    judged_share: float  # of the footage's time, or of the section's area
    picture_share: float | None  # of a typical judged frame
    smallest_hole_mm: float | None  # that would have shown
    fouling: float | None
    main_hindrance: str | None
    damaged_files: int  # read in part
    unread_files: int
    finished: bool

    @property
    def word(self) -> VerdictWord:
        if self.holes or self.plastic:
            return "defects"
        needed = MIN_SECTION_SHARE if self.subject == "section" else MIN_FOOTAGE_SHARE
        enough = self.judged_share >= needed and self.finished and not self.unread_files
        return "clear" if enough else "inconclusive"


def judge(survey: NetSurvey) -> Verdict:
    defects = survey.defects
    holes = [found for found in defects if found.defect.kind == "hole"]
    parts = [
        part._replace(start_s=max(part.start_s, survey.judged_from_s))
        for source in survey.sources
        for part in stretches(source)
        if part.end_s > survey.judged_from_s
    ]
    section = survey.section
    return Verdict(
        holes=len(holes),
        plastic=len(defects) - len(holes),
        doubts=len(survey.doubts),
        largest_hole_mm=max((hole.size_mm for hole in holes if hole.size_mm), default=None),
        subject="section" if section else "footage",
        judged_share=_share_covered(section, survey.footprints) if section else judged_share(parts),
        picture_share=_percentile(_where_judged(survey, "judged_share"), 50),
        smallest_hole_mm=_percentile(
            _where_judged(survey, "smallest_hole_mm"), SMALLEST_HOLE_PERCENTILE
        ),
        fouling=_percentile(_where_judged(survey, "fouling"), 50),
        main_hindrance=next(filter(None, seconds_by_reason(parts)), None),
        damaged_files=sum(len(s) > 0 and s.problem is not None for s in survey.sources),
        unread_files=sum(len(s) == 0 for s in survey.sources),
        finished=survey.finished,
    )


def _share_covered(section: tuple[NetPlace, NetPlace], footprints: Sequence[Floats]) -> float:
    corner, size_m = np.min(section, axis=0), np.ptp(section, axis=0).clip(min=1e-3)
    covered = np.zeros((SECTION_CELLS, SECTION_CELLS), dtype=np.uint8)
    for outline in footprints:
        cells = np.floor((outline - corner) / size_m * SECTION_CELLS)
        cv2.fillPoly(covered, [cells.astype(np.int32)], 1)
    return float(covered.mean())


def _where_judged(survey: NetSurvey, column: str) -> Floats:
    tables = [source.frames for source in survey.sources]
    return np.concatenate([[], *(getattr(t, column)[t.hindrance_code == 0] for t in tables)])


def _percentile(values: Floats, rank: float) -> float | None:
    known = values[np.isfinite(values)]
    return round(float(np.percentile(known, rank)), 3) if len(known) else None


def verdict_banner(verdict: Verdict) -> Banner:
    detail = " ".join(_sentences(verdict))
    if verdict.word == "defects":
        counts = {"hole": verdict.holes, "plastic item": verdict.plastic}
        found = " and ".join(counted(count, noun) for noun, count in counts.items() if count)
        return Banner("bad", f"{found} found", detail)
    if verdict.word == "inconclusive":
        return Banner("warning", "Inconclusive", f"The net cannot be called clear. {detail}")
    tone: Tone = "warning" if verdict.damaged_files or verdict.doubts else "good"
    return Banner(tone, "No defects found", detail)


def _sentences(verdict: Verdict) -> list[str]:
    said = [] if verdict.finished else ["The inspection was stopped early."]
    if verdict.largest_hole_mm is not None:
        which = "The hole" if verdict.holes == 1 else "The largest hole"
        said.append(f"{which} is about {verdict.largest_hole_mm:.0f} mm across.")
    share = {0.0: "None", 1.0: "All"}.get(verdict.judged_share, percent(verdict.judged_share))
    said.append(f"{share} of the {verdict.subject} could be judged.")
    if verdict.word == "inconclusive" and verdict.main_hindrance is not None:
        said.append(f"The main cause: {verdict.main_hindrance}.")
    if verdict.word == "clear" and verdict.smallest_hole_mm is not None:
        said.append(f"A hole of {verdict.smallest_hole_mm:.0f} mm or more would have shown.")
    if verdict.word == "clear" and (part := verdict.picture_share or 1.0) < WHOLE_PICTURE_SHARE:
        said.append(f"That holds for only {percent(part)} of a typical frame.")
    if verdict.doubts:
        said.append(f"{counted(verdict.doubts, 'possible hole')} could not be confirmed.")
    if verdict.damaged_files:
        said.append(f"{counted(verdict.damaged_files, 'file')} could be read only in part.")
    if verdict.unread_files:
        said.append(f"{counted(verdict.unread_files, 'file')} went unread.")
    return said


def verdict_facts(verdict: Verdict) -> Facts:
    """The headline figures. Plastic is counted only if found, as it may not have been sought."""
    smallest, fouling, share = verdict.smallest_hole_mm, verdict.fouling, verdict.picture_share
    size_note = "needs the mesh size" if smallest is None else "smaller may be missed"
    plastic = [Fact("Plastic", str(verdict.plastic))] if verdict.plastic else []
    return Facts(
        [
            Fact("Holes", str(verdict.holes) if verdict.holes or share else UNKNOWN),
            *plastic,
            Fact(
                f"{verdict.subject.capitalize()} judged",
                percent(verdict.judged_share),
                "" if share is None else f"{percent(share)} of a typical frame",
            ),
            Fact(
                "Smallest visible hole",
                UNKNOWN if smallest is None else f"{smallest:.0f} mm",
                size_note if share else "",
            ),
            Fact(
                "Fouling",
                UNKNOWN if fouling is None else f"{fouling:.0%}",
                "" if fouling is None else "of the openings blocked",
            ),
        ]
    )
