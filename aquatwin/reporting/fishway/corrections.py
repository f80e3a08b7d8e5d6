"""corrections.csv: what a person changed after looking at the pictures.

The counter's own answers are never altered, so deleting a row here undoes it.
"""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from aquatwin.core.errors import suggestion
from aquatwin.core.passages import DIRECTIONS, UNKNOWN, Direction
from aquatwin.core.tables import Row, read_table, write_table
from aquatwin.missions.fish.species import species_key
from aquatwin.reporting.fishway.count import Count, Entry

CORRECTIONS_FILE = "corrections.csv"
COLUMNS = ("id", "species", "direction", "time")
STRUCK_OUT = "none"


def corrected(count: Count, folder: Path) -> Count:
    """Apply the folder's corrections. Where it has none, leave an empty table to fill in."""
    path = folder / CORRECTIONS_FILE
    if not path.exists():
        write_table(path, (*COLUMNS, "note"), [])
    entries = {entry.id: entry for entry in count.entries}
    spellings = {species_key(entry.species): entry.species for entry in count.entries}
    added = []
    changed: set[int] = set()
    for row in read_table(path, required=COLUMNS[:1], optional=COLUMNS[1:]):
        species = row.text("species")
        species = spellings.setdefault(species_key(species), species)
        if not row.text("id"):
            added.append(_added(row, species, count))
            continue
        number = _passage_number(row, entries, changed)
        changed.add(number)
        entry = entries.pop(number)
        if row.text("direction").casefold() != STRUCK_OUT:
            entries[number] = entry._replace(
                species=species or entry.species,
                direction=direction_in(row) if row.text("direction") else entry.direction,
                time_s=_time_within(row, count) if row.text("time") else entry.time_s,
                corrected=True,
            )
    return replace(count, entries=sorted([*entries.values(), *added], key=lambda x: x.time_s))


def direction_in(row: Row) -> Direction:
    word = row.text("direction").casefold()
    for direction in DIRECTIONS:
        if word in (direction, direction.removesuffix("stream")):
            return direction
    raise row.error("direction", f"found '{word}'; {suggestion(word, DIRECTIONS)}")


def time_in(row: Row, column: str, count: Count) -> float:
    try:
        return count.clock.parse(row.text(column))
    except ValueError as error:
        raise row.error(column, str(error)) from error


def _passage_number(row: Row, entries: Mapping[int | None, Entry], changed: set[int]) -> int:
    number = row.integer("id")
    if number in changed:
        raise row.error("id", f"passage {number} is corrected twice; keep one row for it")
    if number not in entries:
        raise row.error("id", f"there is no passage {number}; to add one, leave id empty")
    return number


def _added(row: Row, species: str, count: Count) -> Entry:
    time_s = _time_within(row, count)
    return Entry(None, CORRECTIONS_FILE, time_s, species or UNKNOWN, direction_in(row), None, True)


def _time_within(row: Row, count: Count) -> float:
    time_s = time_in(row, "time", count)
    if not int(count.span_s[0]) <= time_s <= count.span_s[1]:
        first, last = map(count.clock.spoken, count.span_s)
        raise row.error("time", f"outside this count, which runs from {first} to {last}")
    return time_s
