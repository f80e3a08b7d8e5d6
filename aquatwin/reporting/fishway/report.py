"""A count's tables and its part of the page, with a person's corrections applied."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from aquatwin.core.storage.tables import Cell
from aquatwin.reporting.blocks import Banner, Block, Fact, Facts, Heading, Table
from aquatwin.reporting.corrections import reviewed_fact, set_aside_notices
from aquatwin.reporting.fishway.clock import HOUR_S
from aquatwin.reporting.fishway.corrections import corrected
from aquatwin.reporting.fishway.count import Count, Period, Tally, by_species
from aquatwin.reporting.fishway.figures import figures
from aquatwin.reporting.fishway.findings import findings_sections
from aquatwin.reporting.fishway.tables import PASSAGES_FILE, TRACKS_FILE, tally_cells, write_tables
from aquatwin.reporting.wording import counted, length, spelt_out

MAX_HOURS, MAX_GAPS = 24, 48  # in a table. The CSV files have them all
_TALLY = ("Upstream", "Downstream", "Net upstream")


class CountReport(NamedTuple):
    metrics: dict[str, float]
    banner: Banner
    blocks: Sequence[Block]


def write_count_report(
    folder: Path, as_counted: Count, checks: Sequence[Block] = (), pictures: Path | None = None
) -> CountReport:
    """`checks` go below the totals. `pictures` is the folder with passages/, if it is another."""
    count = corrected(as_counted, folder)
    write_tables(folder, count)
    tally, found = Tally.of(count.entries), [*count.entries, *count.tracks]
    fish = {**tally._asdict(), "net_upstream": tally.net_upstream}
    corrections = sum(entry.corrected for entry in found)
    reviewed = [entry.reviewed for entry in found if entry.id is not None]
    metrics = {
        **(fish if count.observed_s else {}),
        "hours_observed": round(count.observed_s / HOUR_S, 4),
        "gaps": len(count.gaps),
        "gap_hours": round(_gap_s(count) / HOUR_S, 4),
        "uncounted_tracks": len(count.tracks),
        "corrections": corrections,
        **({"reviewed_share": round(sum(reviewed) / len(reviewed), 4)} if reviewed else {}),
    }
    blocks = [
        *set_aside_notices(folder / PASSAGES_FILE),
        *set_aside_notices(folder / TRACKS_FILE),
        *(_totals(count, reviewed_fact(sum(reviewed), len(reviewed))) if count.observed_s else ()),
        *_gaps(count),
        *checks,
        *findings_sections(pictures or folder, as_counted, count),
    ]
    return CountReport(metrics, _banner(count, Tally.of(as_counted.entries), corrections), blocks)


def _banner(count: Count, uncorrected: Tally, corrections: int) -> Banner:
    if not count.observed_s:
        return Banner("bad", "Nothing was observed", "The camera was down or blind throughout.")
    tally = Tally.of(count.entries)
    headline = f"{tally}, as corrected" if corrections else str(tally)
    detail = f"Net upstream: {tally.net_upstream}, in {length(count.observed_s)} observed."
    if corrections:
        detail += f" A person made {counted(corrections, 'correction')} to {uncorrected}."
    if count.tracks:
        detail += f" Not counted: {counted(len(count.tracks), 'other thing')} that moved through."
    if count.gaps:
        detail += f" Fish may have passed unseen in gaps of {length(_gap_s(count))}."
    if count.problems:
        detail += f" Clips that could not be read in full: {len(count.problems)}."
    return Banner("warning" if count.gaps or count.problems else "good", headline, detail)


def _totals(count: Count, reviewed: Fact) -> list[Block]:
    clock, tally = count.clock, Tally.of(count.entries)
    facts = [Fact(label, str(fish)) for label, fish in zip(_TALLY, tally_cells(tally), strict=True)]
    species = [(spelt_out(name), *tally_cells(x)) for name, x in by_species(count.entries).items()]
    days = [(clock.date(day.start_s), *_cells(day)) for day in count.days]
    hours = [(clock.spoken(hour.start_s), *_cells(hour)) for hour in count.hours if hour.entries]
    blocks: list[Block] = [Facts([*facts, Fact("Observed", length(count.observed_s)), reviewed])]
    blocks += [*figures(count), Table(("Species", *_TALLY), species, "By species")]
    # A single day or hour would only repeat the totals, and many hours are better read as a plot.
    if len(days) > 1:
        blocks.append(Table(("Date", *_TALLY, "Observed"), days, "By day"))
    if len(count.hours) > 1 and len(hours) <= MAX_HOURS:
        blocks.append(Table(("From", *_TALLY, "Observed"), hours, "The hours in which fish passed"))
    return blocks


def _cells(period: Period) -> tuple[Cell, ...]:
    return *tally_cells(period.tally), length(period.observed_s) if period.observed_s else "never"


def _gaps(count: Count) -> list[Block]:
    if not count.gaps and not count.problems:
        return []
    longest = sorted(count.gaps, key=lambda gap: gap.start_s - gap.end_s)[:MAX_GAPS]
    rows = [
        (count.clock.spoken(start_s), count.clock.spoken(end_s), length(end_s - start_s), state)
        for start_s, end_s, state, _ in sorted(longest)
    ]
    title = "" if len(rows) == len(count.gaps) else f"The longest {len(rows)} of {len(count.gaps)}"
    return [
        Heading("Gaps"),
        Table(("From", "To", "Length", "The camera was"), rows, title),
        Table(("Clip", "Problem"), list(count.problems.items())),
    ]


def _gap_s(count: Count) -> float:
    return sum(gap.end_s - gap.start_s for gap in count.gaps)
