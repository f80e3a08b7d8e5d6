"""A person's corrections to a count."""

from dataclasses import replace
from pathlib import Path

from aquatwin.core.errors import suggestion
from aquatwin.core.passages import DIRECTIONS, UNKNOWN, Direction
from aquatwin.core.storage.tables import Row, read_table
from aquatwin.missions.fish.species import species_key
from aquatwin.reporting.corrections import CORRECTIONS_FILE, STRUCK_OUT, numbered, offer_corrections
from aquatwin.reporting.fishway.count import Count, Entry

COLUMNS = ("id", "species", "direction", "time")


def corrected(count: Count, folder: Path) -> Count:
    """Apply the folder's corrections. Where it has none, leave an empty table to fill in."""
    offer_corrections(folder, (*COLUMNS, "note"))
    rows = read_table(folder / CORRECTIONS_FILE, required=COLUMNS[:1], optional=COLUMNS[1:])
    entries = {entry.id: entry for entry in count.entries}
    spellings = {species_key(entry.species): entry.species for entry in count.entries}
    added = []
    for number, row in numbered(rows, entries, "passage"):
        species = row.text("species")
        species = spellings.setdefault(species_key(species), species)
        if number is None:
            added.append(_added(row, species, count))
            continue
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


def _added(row: Row, species: str, count: Count) -> Entry:
    time_s = _time_within(row, count)
    return Entry(None, CORRECTIONS_FILE, time_s, species or UNKNOWN, direction_in(row), None, True)


def _time_within(row: Row, count: Count) -> float:
    time_s = time_in(row, "time", count)
    if not int(count.span_s[0]) <= time_s <= count.span_s[1]:
        first, last = map(count.clock.spoken, count.span_s)
        raise row.error("time", f"outside this count, which runs from {first} to {last}")
    return time_s
