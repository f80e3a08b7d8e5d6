"""Everything that a count found, and its sums by hour and by day."""

import itertools
import math
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from aquatwin.core.passages import Direction, Interval, Movement, Reason, Uncounted
from aquatwin.reporting.fishway.clock import HOUR_S, Clock

MIN_GAP_S = 1.0  # no fish gets through in less
# Where this share of the clips, and so many, follow on at once, the recorder runs nonstop.
NONSTOP_SHARE, NONSTOP_JOINS, JOIN_S = 0.8, 5, 3.0


class CountRow(NamedTuple):
    """A row of passages.csv, or of tracks.csv."""

    id: int | None  # None for one that a person added
    source: str
    time_s: float
    species: str
    direction: Direction
    confidence: float | None
    reason: Reason | None = None  # why the counter did not count it
    reviewed: bool = False  # a person has decided on it
    corrected: bool = False  # and otherwise than the counter did
    note: str = ""

    @classmethod
    def of(cls, number: int, x: Movement) -> "CountRow":
        reason = x.reason if isinstance(x, Uncounted) else None
        return cls(number, x.source, x.time_s, x.species, x.direction, x.confidence, reason)


class ClipSpan(NamedTuple):
    name: str
    start_s: float
    end_s: float


class Tally(NamedTuple):
    upstream: int
    downstream: int

    @classmethod
    def of(cls, entries: Iterable[CountRow]) -> "Tally":
        directions = Counter(entry.direction for entry in entries)
        return cls(directions["upstream"], directions["downstream"])

    def __str__(self) -> str:
        return f"{self.upstream} upstream, {self.downstream} downstream"

    @property
    def net_upstream(self) -> int:
        return self.upstream - self.downstream


class Period(NamedTuple):
    """An hour or a day."""

    start_s: float
    end_s: float
    observed_s: float
    entries: Sequence[CountRow]

    @property
    def tally(self) -> Tally | None:
        """None where the camera saw nothing, which is not the same as no fish."""
        return Tally.of(self.entries) if self.observed_s or self.entries else None


@dataclass(frozen=True)
class Count:
    entries: Sequence[CountRow]  # in order of time
    intervals: Sequence[Interval]
    clock: Clock = field(default_factory=Clock)
    clips: Sequence[ClipSpan] = ()  # that were read
    problems: Mapping[str, str] = field(default_factory=dict)  # by source
    tracks: Sequence[CountRow] = ()  # what moved through and is not counted, in order of time
    whole: bool = True  # False: damage has taken some of it

    @classmethod
    def of(cls, found: Iterable[CountRow], intervals: Sequence[Interval], **others: Any) -> "Count":
        """From all that the counter reported, counted or not."""
        ordered = sorted(found, key=lambda entry: entry.time_s)
        tracks = [entry for entry in ordered if entry.reason]
        return cls(
            [entry for entry in ordered if not entry.reason], intervals, tracks=tracks, **others
        )

    @cached_property
    def clips_by_name(self) -> Mapping[str, Sequence[ClipSpan]]:
        """A camera that numbers its clips begins again with each memory card."""
        named = defaultdict(list)
        for clip in self.clips:
            named[clip.name].append(clip)
        return dict(named)

    def clip_time_s(self, entry: CountRow) -> float | None:
        """How far into its clip it is. None if it is in none."""
        for clip in self.clips_by_name.get(entry.source, ()):
            if clip.start_s <= entry.time_s <= clip.end_s:
                return round(entry.time_s - clip.start_s, 2)
        return None

    @cached_property
    def span_s(self) -> tuple[float, float]:
        starts_s, ends_s = [x.start_s for x in self.intervals], [x.end_s for x in self.intervals]
        return min(starts_s, default=0.0), max(ends_s, default=0.0)

    @cached_property
    def gaps(self) -> list[Interval]:
        """When the camera was down or blind, between the count's first moment and its last."""
        blind_s = [*sorted(x.start_s for x in self.intervals if x.state == "blind"), math.inf]
        edges_s = [self.span_s[0], *itertools.chain(*self._observed), self.span_s[1]]
        gaps = []
        for start_s, end_s in zip(edges_s[::2], edges_s[1::2], strict=True):
            if end_s - start_s >= MIN_GAP_S:
                began_blind = blind_s[bisect(blind_s, start_s - MIN_GAP_S)] < start_s + MIN_GAP_S
                gaps.append(Interval(start_s, end_s, "blind" if began_blind else "down"))
        return gaps

    @property
    def observed_s(self) -> float:
        return sum(end_s - start_s for start_s, end_s in self._observed)

    @cached_property
    def hours(self) -> list[Period]:
        if not self.intervals:
            return []
        first_s = self.clock.hour_start_s(self.span_s[0])
        count = max(math.ceil((self.span_s[1] - first_s) / HOUR_S), 1)
        edges_s = first_s + HOUR_S * np.arange(count + 1)
        entries = defaultdict(list)
        for entry in self.entries:
            entries[min((entry.time_s - first_s) // HOUR_S, count - 1)].append(entry)
        observed_s = np.zeros(count)
        for start_s, end_s in self._observed:
            first, last = int(start_s - first_s) // HOUR_S, int(end_s - first_s) // HOUR_S
            observed_s[first : last + 1] += np.diff(edges_s[first : last + 2].clip(start_s, end_s))
        return [Period(edges_s[n], edges_s[n + 1], observed_s[n], entries[n]) for n in range(count)]

    @cached_property
    def days(self) -> list[Period]:
        days = []
        for _, group in itertools.groupby(self.hours, lambda hour: self.clock.date(hour.start_s)):
            hours = list(group)
            entries = [entry for hour in hours for entry in hour.entries]
            observed_s = sum(hour.observed_s for hour in hours)
            days.append(Period(hours[0].start_s, hours[-1].end_s, observed_s, entries))
        return days

    @cached_property
    def _observed(self) -> list[tuple[float, float]]:
        """Stretches that do not overlap, with the pauses in which a counter waited for a fish."""
        ordered = sorted(self.intervals)
        longest_pause_s = JOIN_S if _nonstop(ordered) else math.inf
        stretches: list[tuple[float, float]] = []
        for interval, following in itertools.zip_longest(ordered, ordered[1:]):
            if interval.state != "watching":
                continue
            start_s, end_s = interval.start_s, interval.end_s
            if following and following.start_s - end_s <= min(interval.excused_s, longest_pause_s):
                end_s = max(end_s, following.start_s)
            if stretches and start_s < stretches[-1][1] + MIN_GAP_S:
                start_s, earlier_end_s = stretches.pop()
                end_s = max(end_s, earlier_end_s)
            stretches.append((start_s, end_s))
        return stretches


def _nonstop(ordered: Sequence[Interval]) -> bool:
    pauses_s = [b.start_s - a.end_s for a, b in itertools.pairwise(ordered) if a.excused_s]
    joins = sum(abs(pause_s) <= JOIN_S for pause_s in pauses_s)
    return joins >= max(NONSTOP_JOINS, NONSTOP_SHARE * len(pauses_s))


def by_species(entries: Iterable[CountRow]) -> dict[str, Tally]:
    groups = defaultdict(list)
    for entry in entries:
        groups[entry.species].append(entry)
    return {species: Tally.of(groups[species]) for species in sorted(groups)}
