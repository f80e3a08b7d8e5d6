"""Scoring the counter against a site's own manual counts, in whichever form the site keeps them."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import NamedTuple

from aquatwin.core.errors import InputError
from aquatwin.core.passages import ANY_FISH, Edge
from aquatwin.core.storage.tables import MissingColumns, Row, read_table
from aquatwin.missions.fish.species import species_key
from aquatwin.reporting.blocks import Badge, Table
from aquatwin.reporting.fishway.corrections import direction_in, time_in
from aquatwin.reporting.fishway.count import Count, Tally
from aquatwin.reporting.fishway.matching import Crossing, match, scores
from aquatwin.reporting.wording import spelt_out

MANUAL_FILE = "manual-counts.csv"
TOLERANCE_S = 10.0  # between the time that a person notes and the fish's crossing of the middle
LAYOUTS = (
    ("time", "direction"),
    ("date", "upstream", "downstream"),
    ("clips", "upstream", "downstream"),
    ("clips", "leftward", "rightward"),
)
OPTIONAL = ("species", "date")
_TIME_OF_DAY = re.compile(r"\d\d?:")
_TO_THE_MINUTE = re.compile(r"[T ]\d\d?:\d\d(?![:\d])")  # as people, and spreadsheets, write it
_CLIP_NAME = re.compile(r"[^\s;,].*?(?:\.[A-Za-z]\w{1,3}(?=[\s;,]|$)|$)")  # names may hold spaces


class Scored(NamedTuple):
    metrics: dict[str, float]
    table: Table
    left_out: int  # rows about footage that has not been counted


def read_manual(path: Path) -> list[Row]:
    for layout in LAYOUTS:
        try:
            return read_table(path, layout, optional=[x for x in OPTIONAL if x not in layout])
        except MissingColumns:
            continue
    choices = "; or ".join(", ".join(layout) for layout in LAYOUTS)
    raise InputError(f"{path}: the header line must name the columns {choices}")


def score_against(rows: Sequence[Row], count: Count, upstream: Edge) -> Scored:
    """Manual counts for footage that has not been counted are left out."""
    if not rows or "time" in rows[0].cells:
        return _by_passage(rows, count)
    if "clips" in rows[0].cells:
        return _by_tally(rows, "clips", upstream, _ClipTallies(count).of)
    days = {count.clock.date(day.start_s): day.tally for day in count.days}
    return _by_tally(
        rows, "date", upstream, lambda row: days.get(count.clock.date(time_in(row, "date", count)))
    )


def _by_passage(rows: Sequence[Row], count: Count) -> Scored:
    first_s, last_s = count.span_s
    noted = [_noted(row, count) for row in rows]
    true = [
        x for x in noted if first_s - TOLERANCE_S - x.lasts_s <= x.time_s <= last_s + TOLERANCE_S
    ]
    counted = [Crossing(entry.time_s, entry.direction, entry.species) for entry in count.entries]
    pairs = match(counted, true, TOLERANCE_S)
    errors = sorted(_disagreements(counted, true, pairs), key=lambda error: error[0].time_s)
    lines = [
        (count.clock.spoken(x.time_s), x.direction, spelt_out(x.species), Badge(fault, "bad"))
        for x, fault in errors
    ]
    metrics = {"manual_passages": len(true), **scores(counted, true, pairs)}
    if all(x.species == ANY_FISH for x in counted):  # there are no names to score
        metrics.pop("species_right", None)
    table = Table(("Time", "Direction", "Species", "Error"), lines, "Disagreements")
    return Scored(metrics, table, len(noted) - len(true))


def _disagreements(
    counted: Sequence[Crossing], true: Sequence[Crossing], pairs: dict[int, int]
) -> list[tuple[Crossing, str]]:
    found = set(pairs.values())
    errors = [(x, "not in the manual count") for i, x in enumerate(counted) if i not in pairs]
    errors += [(x, "missed") for j, x in enumerate(true) if j not in found]
    for ours, theirs in ((counted[i], true[j]) for i, j in pairs.items()):
        named = theirs.species and ours.species != ANY_FISH
        if named and species_key(theirs.species) != species_key(ours.species):
            errors.append((theirs, f"taken for {spelt_out(ours.species)}"))
    return errors


def _noted(row: Row, count: Count) -> Crossing:
    time = row.text("time")
    if row.text("date") and _TIME_OF_DAY.match(time) and count.clock.zone:
        time = f"{count.clock.date(time_in(row, 'date', count))} {time}"
    try:
        time_s = count.clock.parse(time)
    except ValueError as error:
        raise row.error("time", str(error)) from error
    vague_s = 60.0 if _TO_THE_MINUTE.search(time) else 0.0
    return Crossing(time_s, direction_in(row), row.text("species"), lasts_s=vague_s)


def _by_tally(
    rows: Sequence[Row], key: str, upstream: Edge, counted_in: Callable[[Row], Tally | None]
) -> Scored:
    manual: dict[str, Tally] = {}
    counted: dict[str, Tally] = {}
    for row in rows:
        name, more = row.text(key), _manual_tally(row, upstream)
        if (tally := counted_in(row)) is not None:
            up, down = manual.get(name, (0, 0))  # a site may keep a row for each species
            manual[name], counted[name] = Tally(up + more.upstream, down + more.downstream), tally
    errors = {
        name: sum(abs(a - b) for a, b in zip(manual[name], counted[name], strict=True))
        for name in manual
    }
    lines = [(name, *manual[name], *counted[name], errors[name]) for name in manual]
    columns = (key.title(), "Manual up", "Manual down", "Counted up", "Counted down", "Errors")
    metrics: dict[str, float] = {"manual_rows": len(manual)}
    if manual:
        metrics["manual_passages"] = sum(map(sum, manual.values()))
        metrics["count_errors"] = sum(errors.values())
    return Scored(metrics, Table(columns, lines), sum(row.text(key) not in manual for row in rows))


def _manual_tally(row: Row, upstream: Edge) -> Tally:
    if "upstream" in row.cells:
        return Tally(row.integer("upstream"), row.integer("downstream"))
    if upstream not in ("left", "right"):
        raise row.error("leftward", f"with --upstream {upstream}, name it upstream or downstream")
    leftward, rightward = row.integer("leftward"), row.integer("rightward")
    return Tally(leftward, rightward) if upstream == "left" else Tally(rightward, leftward)


class _ClipTallies:
    def __init__(self, count: Count) -> None:
        self._entries = defaultdict(list)
        for entry in count.entries:
            self._entries[entry.source].append(entry)
        self._sources = defaultdict(set)  # by file name, with and without its ending
        for source in count.clips_by_name:
            for name in (PurePosixPath(source).name, PurePosixPath(source).stem):
                self._sources[name].add(source)

    def of(self, row: Row) -> Tally | None:
        meant = [self._named(name) for name in _CLIP_NAME.findall(row.text("clips"))]
        if not meant or not all(meant):
            return None
        return Tally.of(entry for source in set().union(*meant) for entry in self._entries[source])

    def _named(self, name: str) -> set[str]:
        """Folders tell apart clips of one name, as a counter's folder for each day may hold."""
        path = PureWindowsPath(name)
        alike = self._sources[path.name]
        endings = {x: (f"/{x}", f"/{x.rpartition('.')[0]}") for x in alike}
        return {x for x in alike if f"/{path.as_posix()}".endswith(endings[x])} or alike
