"""The part of a count's page from which it can be checked: corrections, and pictures."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from aquatwin.reporting.blocks import Block, Picture, Pictures, Table, Text, left_out, section
from aquatwin.reporting.corrections import CORRECTIONS_FILE, how_to_correct
from aquatwin.reporting.fishway.count import Count, CountRow
from aquatwin.reporting.fishway.pictures import picture_of
from aquatwin.reporting.fishway.tables import TRACKS_FILE
from aquatwin.reporting.wording import clock, spelt_out

MAX_PASSAGES, MAX_TRACKS, MAX_CORRECTIONS = 24, 12, 200  # on the page


def findings_sections(folder: Path, as_counted: Count, count: Count) -> list[Block]:
    return [
        *section("Corrections", _corrections(as_counted, count)),
        *section("Passages", _passages(folder, count)),
        *section("Not counted", _tracks(folder, count)),
        *([how_to_correct("passage or track", "direction")] if count.observed_s else []),
    ]


def moment(entry: CountRow, count: Count) -> str:
    """As a person finds it in the footage."""
    at = count.clock.spoken(entry.time_s)
    if (clip_s := count.clip_time_s(entry)) is None:
        return at
    within = f"{clock(clip_s)} in {entry.source}"
    return f"{within} ({at})" if count.clock.zone else within


def _corrections(as_counted: Count, count: Count) -> list[Block]:
    before = {x.id: _in_words(x) for x in as_counted.entries}
    before |= {x.id: f"Not counted: {x.reason}" for x in as_counted.tracks}
    changes = [(x, _in_words(x)) for x in count.entries if x.corrected]
    changes += [(x, "Struck out") for x in count.tracks if x.corrected]
    changes.sort(key=lambda change: change[0].time_s)
    rows = [
        (str(x.id or "Added"), moment(x, count), before.get(x.id, "Missed"), after, x.note)
        for x, after in changes[:MAX_CORRECTIONS]
    ]
    table = Table(("No.", "At", "The counter", "Corrected to", "Note"), rows)
    return [table, *left_out(len(changes), len(rows), CORRECTIONS_FILE)] if rows else []


def _passages(folder: Path, count: Count) -> list[Block]:
    shown = [x for x in count.entries if x.id]
    if len(shown) <= MAX_PASSAGES:
        return _pictures(folder, count, shown, counted=True)
    shown = sorted(shown, key=lambda x: (x.reviewed, x.confidence))[:MAX_PASSAGES]
    words = Text(f"These are the {MAX_PASSAGES} least certain; passages/ holds them all.")
    return [words, *_pictures(folder, count, shown, counted=True)]


def _tracks(folder: Path, count: Count) -> list[Block]:
    if not count.tracks:
        return []
    reasons = Counter(x.reason or "struck out" for x in count.tracks)
    kinds = ", ".join(f"{number} {reason}" for reason, number in reasons.most_common())
    words = f"{TRACKS_FILE} lists all else that moved through: {kinds}."
    # One that turned back is a fish, but the least likely to be a passage.
    ranked = sorted(
        count.tracks, key=lambda x: (x.reviewed, x.reason == "turned back", -(x.confidence or 0))
    )
    pictures = _pictures(folder, count, ranked[:MAX_TRACKS], counted=False)
    return [Text(f"{words} The likeliest to be missed fish come first."), *pictures]


def _pictures(
    folder: Path, count: Count, entries: Sequence[CountRow], counted: bool
) -> list[Block]:
    pictures = []
    for x in entries:
        if counted:
            title = f"{spelt_out(x.species)} no. {x.id}, {x.direction}"
        else:
            title = f"No. {x.id}, {x.reason or 'struck out'}"
        standing = f"Confidence {x.confidence:.0%}"
        if x.reviewed:
            standing = f"{'Corrected' if x.corrected else 'Confirmed'} by a person"
        caption = f"At {moment(x, count)}. {standing}."
        pictures.append(Picture.saved(folder / str(picture_of(x)), title, caption))
    return [Pictures(pictures)] if pictures else []


def _in_words(entry: CountRow) -> str:
    return f"{spelt_out(entry.species)}, {entry.direction}"
