"""The net report: the tables beside the page, and the page's sections in order."""

from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from aquatwin.missions.inspector.survey.entries import Entry, ranked
from aquatwin.missions.inspector.survey.migration import with_candidates
from aquatwin.missions.inspector.survey.survey import NetSurvey
from aquatwin.missions.inspector.survey.verdict import Verdict, judge
from aquatwin.reporting.blocks import Banner, Block, Picture, Pictures, Text, left_out, section
from aquatwin.reporting.corrections import (
    how_to_correct,
    offer_corrections,
    set_aside_notices,
)
from aquatwin.reporting.net.corrections import Scope, columns_to_offer, corrected
from aquatwin.reporting.net.footage.evidence import Evidence, Fetch
from aquatwin.reporting.net.footage.figures import NetTruth, measurement_plots
from aquatwin.reporting.net.footage.sections import footage_sections, problem_notices
from aquatwin.reporting.net.headline import verdict_banner, verdict_facts
from aquatwin.reporting.net.maps.sections import map_sections
from aquatwin.reporting.net.maps.stored import MAP_FILE, store_map
from aquatwin.reporting.net.maps.unseen import UNSEEN_FILE, write_unseen
from aquatwin.reporting.net.mosaic.build import write_mosaic
from aquatwin.reporting.net.mosaic.frames import MosaicFootage
from aquatwin.reporting.net.tables import CANDIDATES_FILE, DEFECTS_FILE, write_net_tables
from aquatwin.reporting.net.wording import defect_title, moment, standing, whereabouts
from aquatwin.reporting.wording import sentence

__all__ = ["NetReport", "NetTruth", "write_net_report"]

MAX_PICTURED_DEFECTS = 60  # what a page can hold and stay readable
NO_TRUTH = NetTruth()
ABOUT_CANDIDATES = (
    "These were seen too briefly or too poorly to count, and no other view showed whole mesh in "
    "their place. Settle each in corrections.csv: its kind accepts it, and “none” rules it out."
)


@dataclass(frozen=True)
class NetReport:
    verdict: Verdict
    metrics: dict[str, float]
    banner: Banner
    blocks: Sequence[Block] = ()

    @classmethod
    def of(cls, survey: NetSurvey) -> Self:
        """With nothing drawn."""
        verdict = judge(survey)
        return cls(verdict, _metrics(survey, verdict), verdict_banner(verdict))


def write_net_report(
    folder: Path,
    as_found: NetSurvey,
    fetch: Fetch,
    truth: NetTruth = NO_TRUTH,
    placed: MosaicFootage | None = None,
    fetch_small: Fetch | None = None,
) -> NetReport:
    """Write the tables, pictures, clips and mosaic, and give what the page and summary need.

    All of them have the folder's corrections applied. A mistake in those stops it before it writes.
    """
    as_found, scope = with_candidates(as_found), Scope.of(as_found)
    survey = as_found.with_entries(corrected(as_found.entries, scope, folder))
    offer_corrections(folder, columns_to_offer(survey.pen, mapped=survey.grid is not None))
    write_net_tables(folder, survey)
    _write_map_files(folder, as_found)
    verdict, evidence = judge(survey), Evidence(folder, survey, fetch, fetch_small or fetch)
    blocks = [
        *problem_notices(survey),
        *set_aside_notices(folder / DEFECTS_FILE),
        *set_aside_notices(folder / CANDIDATES_FILE),
        verdict_facts(verdict),
        *_sections(evidence, truth, placed),
    ]
    return NetReport(verdict, _metrics(survey, verdict), verdict_banner(verdict), blocks)


def _sections(evidence: Evidence, truth: NetTruth, placed: MosaicFootage | None) -> list[Block]:
    """The video takes as long as all the rest, so it is made on another core meanwhile."""
    survey = evidence.survey
    with ThreadPoolExecutor(1) as thread:
        overview = thread.submit(evidence.overview)
        maps = map_sections(survey, truth.holes)
        mosaic = (
            write_mosaic(evidence.folder, survey, placed, evidence.fetch_small) if placed else []
        )
        plots = measurement_plots(survey.videos, truth)
        defects = _pictures(survey.defects, evidence, DEFECTS_FILE)
        candidates = _pictures(survey.candidates, evidence, CANDIDATES_FILE)
        dismissed = _pictures((x for x in survey.entries if x.dismissed), evidence, "pictures/")
        footage = footage_sections(survey, evidence)
        video = overview.result()
    return [
        *maps,
        *section("Defects", defects and [*defects, how_to_correct("defect", "kind or size")]),
        *section("The net in one picture", mosaic),
        *section("Worth a look", candidates and [Text(ABOUT_CANDIDATES), *candidates]),
        *section("Not counted as defects", dismissed),
        *footage,
        *section("Video", [video] if video else []),
        *section("Measurements", plots),
    ]


def _write_map_files(folder: Path, survey: NetSurvey) -> None:
    if survey.pen and survey.grid:
        write_unseen(folder, survey.pen, survey.grid)
        store_map(folder, survey, survey.pen, survey.grid)
    else:
        # An inspection can be placed again with other options, and be left with no map.
        for name in (UNSEEN_FILE, MAP_FILE):
            (folder / name).unlink(missing_ok=True)


def _metrics(survey: NetSurvey, verdict: Verdict) -> dict[str, float]:
    parts = verdict.part_shares if verdict.subject == "netting" else {}
    figures = {
        "frames": sum(map(len, survey.sources)),
        "holes": verdict.holes,
        "defects": verdict.holes + verdict.plastic,
        "candidates": len(survey.candidates),
        "judged_share": round(verdict.judged_share, 4),
        "claimed_coverage": round(survey.grid.share, 4) if survey.grid else None,
        **{f"claimed_coverage_{part}": round(share, 4) for part, share in parts.items()},
        "unseen_m2": verdict.unseen_m2 and round(verdict.unseen_m2, 2),
        "smallest_hole_mm": verdict.smallest_hole_mm,
        "fouling": verdict.fouling,
        "corrections": verdict.corrections,
        "reviewed_share": round(verdict.reviewed / verdict.findings, 4)
        if verdict.findings
        else None,
    }
    return {name: value for name, value in figures.items() if value is not None}


def _pictures(entries: Iterable[Entry], evidence: Evidence, listed_in: str) -> list[Block]:
    """Every picture is saved in the folder, also those that the page has no room for."""
    shown: list[Picture] = []
    entries = ranked(entries)
    for entry in entries:
        caption = _caption(entry, evidence.survey)
        picture = evidence.defect_picture(entry, defect_title(entry), caption)
        if len(shown) < MAX_PICTURED_DEFECTS:
            shown.append(picture)
    return [Pictures(shown), *left_out(len(entries), len(shown), listed_in)] if shown else []


def _caption(entry: Entry, survey: NetSurvey) -> str:
    shot = survey.best_shot(entry)
    plain = not (entry.reviewed or entry.dismissed or entry.second_look)
    sentences = [
        whereabouts(entry, survey.pen),
        moment(survey, *shot) if shot else "",
        f"Confidence {entry.confidence:.0%}." if plain else sentence(standing(entry)),
    ]
    return " ".join(filter(None, sentences))
