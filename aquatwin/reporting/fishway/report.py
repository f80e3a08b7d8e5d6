"""A count's tables and its part of the page, with a person's corrections applied."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from aquatwin.core.storage.tables import Cell
from aquatwin.reporting.blocks import (
    Banner,
    Block,
    Fact,
    Facts,
    Heading,
    Picture,
    Pictures,
    Table,
    Text,
    data_url,
)
from aquatwin.reporting.corrections import CORRECTIONS_FILE, STRUCK_OUT, set_aside_notices
from aquatwin.reporting.fishway.clock import HOUR_S
from aquatwin.reporting.fishway.corrections import corrected
from aquatwin.reporting.fishway.count import Count, Entry, Period, Tally, by_species
from aquatwin.reporting.fishway.figures import figures
from aquatwin.reporting.fishway.pictures import picture_name
from aquatwin.reporting.fishway.tables import PASSAGES_FILE, tally_cells, write_tables

MAX_PICTURES = 24
MAX_ROWS = 48  # of hours or gaps. The CSV files have them all
_TALLY = ("Upstream", "Downstream", "Net upstream")


class CountReport(NamedTuple):
    metrics: dict[str, float]
    banner: Banner
    blocks: Sequence[Block]


def write_count_report(folder: Path, as_counted: Count) -> CountReport:
    count = corrected(as_counted, folder)
    write_tables(folder, count)
    tally = Tally.of(count.entries)
    fish = {**tally._asdict(), "net_upstream": tally.net_upstream}
    struck_out = len(as_counted.entries) - sum(entry.id is not None for entry in count.entries)
    metrics = {
        **(fish if count.observed_s else {}),
        "hours_observed": round(count.observed_s / HOUR_S, 4),
        "gaps": len(count.gaps),
        "gap_hours": round(_gap_s(count) / HOUR_S, 4),
        "corrections": struck_out + sum(entry.corrected for entry in count.entries),
    }
    blocks = [
        *set_aside_notices(folder / PASSAGES_FILE),
        *(_totals(count) if count.observed_s else ()),
        *_gaps(count),
        *_passages(folder, count),
    ]
    return CountReport(metrics, _banner(count), blocks)


def _banner(count: Count) -> Banner:
    if not count.observed_s:
        return Banner("bad", "Nothing was observed", "The camera was down or blind throughout.")
    tally = Tally.of(count.entries)
    headline = f"{tally.upstream} upstream, {tally.downstream} downstream"
    detail = f"Net upstream: {tally.net_upstream}, in {_duration(count.observed_s)} observed."
    if count.gaps:
        detail += f" Fish may have passed unseen in gaps of {_duration(_gap_s(count))}."
    if count.problems:
        detail += f" Clips that could not be read in full: {len(count.problems)}."
    return Banner("warning" if count.gaps or count.problems else "good", headline, detail)


def _totals(count: Count) -> list[Block]:
    clock, tally = count.clock, Tally.of(count.entries)
    facts = [Fact(label, str(fish)) for label, fish in zip(_TALLY, tally_cells(tally), strict=True)]
    species = [(name, *tally_cells(tally)) for name, tally in by_species(count.entries).items()]
    days = [(clock.date(day.start_s) or "undated", *_cells(day)) for day in count.days]
    hours = [(clock.spoken(hour.start_s), *_cells(hour)) for hour in count.hours if hour.entries]
    hours = hours if len(hours) <= MAX_ROWS else []
    return [
        Facts([*facts, Fact("Observed", _duration(count.observed_s))]),
        *figures(count),
        Table(("Species", *_TALLY), species, "By species"),
        Table(("Date", *_TALLY, "Hours observed"), days, "By day"),
        Table(("From", *_TALLY, "Hours observed"), hours, "The hours in which fish passed"),
    ]


def _cells(period: Period) -> tuple[Cell, ...]:
    hours = period.observed_s / HOUR_S
    return *tally_cells(period.tally), "under 0.01" if 0 < hours < 0.01 else f"{hours:.2f}"


def _gaps(count: Count) -> list[Block]:
    if not count.gaps and not count.problems:
        return []
    longest = sorted(count.gaps, key=lambda gap: gap.start_s - gap.end_s)[:MAX_ROWS]
    rows = [
        (count.clock.spoken(start_s), count.clock.spoken(end_s), _duration(end_s - start_s), state)
        for start_s, end_s, state, _ in sorted(longest)
    ]
    title = "" if len(rows) == len(count.gaps) else f"The longest {len(rows)} of {len(count.gaps)}"
    return [
        Heading("Gaps"),
        Table(("From", "To", "Length", "The camera was"), rows, title),
        Table(("Clip", "Problem"), list(count.problems.items())),
    ]


def _passages(folder: Path, count: Count) -> list[Block]:
    shown = [x for x in count.entries if x.id and (folder / picture_name(x.id)).is_file()]
    if not shown:
        return []
    advice = (
        f"To change one, add its number to {CORRECTIONS_FILE} with the right species or direction "
        f"('{STRUCK_OUT}' strikes it out), and run \"aquatwin report\" on this folder."
    )
    if len(shown) > MAX_PICTURES:
        shown = sorted(shown, key=lambda entry: (entry.corrected, entry.confidence))[:MAX_PICTURES]
        advice = f"These are the {MAX_PICTURES} least certain; passages/ holds them all. {advice}"
    return [
        Heading("Passages"),
        Text(advice),
        Pictures([_picture(folder, x, count) for x in shown]),
    ]


def _picture(folder: Path, entry: Entry, count: Count) -> Picture:
    jpeg = (folder / picture_name(entry.id or 0)).read_bytes()
    standing = "corrected" if entry.corrected else f"confidence {entry.confidence:.2f}"
    return Picture(
        data_url("image/jpeg", jpeg),
        f"{entry.id}: {entry.species}, {entry.direction}",
        f"{count.clock.spoken(entry.time_s)} in {entry.source}; {standing}",
    )


def _gap_s(count: Count) -> float:
    return sum(gap.end_s - gap.start_s for gap in count.gaps)


def _duration(length_s: float) -> str:
    if length_s < 120:
        return f"{length_s:.0f} s"
    return f"{length_s / 60:.0f} min" if length_s < 2 * HOUR_S else f"{length_s / HOUR_S:.1f} h"
