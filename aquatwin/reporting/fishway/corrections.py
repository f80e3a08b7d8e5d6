"""A person's corrections to a count."""

from collections.abc import Iterable
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path

from aquatwin.core.errors import InputError, suggestion
from aquatwin.core.passages import DIRECTIONS, UNKNOWN, Direction
from aquatwin.core.storage.tables import Row
from aquatwin.missions.fish.species import species_key
from aquatwin.reporting.corrections import (
    CORRECTIONS_FILE,
    STRUCK_OUT,
    numbered,
    offer_corrections,
    read_corrections,
)
from aquatwin.reporting.fishway.count import Count, CountRow
from aquatwin.reporting.wording import clock, clock_time_s

COLUMNS = ("id", "species", "direction", "time", "source", "clip_time_s", "note")
_DIRECTION_WORDS = {word: x for x in DIRECTIONS for word in (x, x.removesuffix("stream"))}
_KEYWORDS = (STRUCK_OUT, *_DIRECTION_WORDS)
_MISSPELT = 0.85  # how like a keyword a species may be, by difflib's measure


def corrected(count: Count, folder: Path) -> Count:
    """Apply the folder's corrections. Where it has none, leave an empty table to fill in."""
    offer_corrections(folder, COLUMNS)
    return with_corrections(count, read_corrections(folder, COLUMNS))


def with_corrections(count: Count, rows: Iterable[Row]) -> Count:
    found = {entry.id: entry for entry in (*count.entries, *count.tracks)}
    counted = {entry.id for entry in count.entries}
    if not count.whole:  # the findings that some rows are about may be lost
        rows = [row for row in rows if not row.text("id") or row.integer("id") in found]
    spellings = {species_key(x): x for x in {entry.species for entry in found.values()}}
    added = []
    for number, row in numbered(map(_as_meant, rows), found, "passage or track"):
        species = row.text("species")
        species = spellings.setdefault(species_key(species), species)
        if number is None:
            added.append(_added(row, species, count))
            continue
        before = found[number]
        counts = _counts(before, row)
        after = _changed(before, row, species, count) if counts else before
        changed = counts != (number in counted) or after != before
        found[number] = after._replace(reviewed=True, corrected=changed, note=row.text("note"))
        (counted.add if counts else counted.discard)(number)
    entries = [*(x for x in found.values() if x.id in counted), *added]
    tracks = [x for x in found.values() if x.id not in counted]
    return replace(count, entries=_in_order(entries), tracks=_in_order(tracks))


def direction_in(row: Row) -> Direction:
    word = row.text("direction").casefold()
    if word not in _DIRECTION_WORDS:
        raise row.error("direction", f"found '{word}'; {suggestion(word, DIRECTIONS)}")
    return _DIRECTION_WORDS[word]


def time_in(row: Row, column: str, count: Count) -> float:
    try:
        return count.clock.parse(row.text(column))
    except ValueError as error:
        raise row.error(column, str(error)) from error


def _as_meant(row: Row) -> Row:
    """`3,none` and `3,downstream` name no species, though they stand in its column."""
    _refuse_misnamed_columns(row)
    species, direction = row.text("species").casefold(), row.text("direction").casefold()
    if species in _KEYWORDS:
        if direction and species != STRUCK_OUT and not species.startswith(direction[:2]):
            raise row.error("species", f"'{species}' is a direction, and the row gives another")
        return replace(row, cells={**row.cells, "species": "", "direction": species})
    if species and (near := get_close_matches(species, _KEYWORDS, 1, _MISSPELT)):
        raise row.error("species", f"found '{species}'; did you mean '{near[0]}'?")
    if direction and direction not in _KEYWORDS:
        choices = (*DIRECTIONS, STRUCK_OUT)
        raise row.error("direction", f"found '{direction}'; {suggestion(direction, choices)}")
    return row


def _refuse_misnamed_columns(row: Row) -> None:
    """A column of the person's own may stand beside ours, but not in place of one."""
    own = [name for name, cell in row.cells.items() if cell and name not in COLUMNS]
    lacking = [name for name in COLUMNS[1:3] if name not in row.header]
    if own and lacking:
        raise InputError(
            f"{row.path}: the column '{own[0]}' is not known; {suggestion(own[0], lacking)} "
            f"(the header is {','.join(COLUMNS)})"
        )


def _counts(entry: CountRow, row: Row) -> bool:
    """A track needs a direction to be counted: a name alone may be that of a turtle."""
    if direction := row.text("direction").casefold():
        return direction != STRUCK_OUT
    if entry.reason and (row.text("species") or row.text("time")):
        problem = f"{entry.id} is not counted; give its direction, or '{STRUCK_OUT}'"
        raise row.error("direction", problem)
    return entry.reason is None


def _changed(entry: CountRow, row: Row, species: str, count: Count) -> CountRow:
    return entry._replace(
        species=species or entry.species,
        direction=direction_in(row) if row.text("direction") else entry.direction,
        time_s=_time_within(row, count) if row.text("time") else entry.time_s,
    )


def _added(row: Row, species: str, count: Count) -> CountRow:
    if row.text("clip_time_s") and not row.text("time"):
        source, time_s = _moment_in_a_clip(row, count)
    else:
        source, time_s = CORRECTIONS_FILE, _time_within(row, count)
    entry = CountRow(None, source, time_s, species or UNKNOWN, direction_in(row), None)
    return entry._replace(reviewed=True, corrected=True, note=row.text("note"))


def _moment_in_a_clip(row: Row, count: Count) -> tuple[str, float]:
    name, text = row.text("source"), row.text("clip_time_s")
    clips = count.clips_by_name.get(name, ()) if name else count.clips
    if len(clips) > 1:
        raise row.error("source", "this does not tell one clip from the others; give a time")
    if not clips:
        raise row.error("source", f"found '{name}'; name a clip as passages.csv does")
    ((name, start_s, end_s),) = clips
    clip_s = clock_time_s(text) if ":" in text else row.number("clip_time_s")
    if clip_s is None or not 0 <= clip_s <= end_s - start_s:
        raise row.error("clip_time_s", f"expected 0:00 to {clock(end_s - start_s)}, found '{text}'")
    return name, start_s + clip_s


def _time_within(row: Row, count: Count) -> float:
    time_s = time_in(row, "time", count)
    if not int(count.span_s[0]) <= time_s <= count.span_s[1]:
        first, last = map(count.clock.spoken, count.span_s)
        raise row.error("time", f"outside this count, which runs from {first} to {last}")
    return time_s


def _in_order(entries: Iterable[CountRow]) -> list[CountRow]:
    return sorted(entries, key=lambda entry: entry.time_s)
