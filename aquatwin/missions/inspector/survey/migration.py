"""What 0.3.0 stored has sightings but no candidates, so its candidates are found among those."""

import itertools
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from aquatwin.missions.inspector.survey.entries import Entry
from aquatwin.missions.inspector.survey.survey import NetSurvey, Source

SAME_GLIMPSE_S = 2.0


def with_candidates(survey: NetSurvey) -> NetSurvey:
    """One for each run of sightings in a source without a hole. Elsewhere they may be of that."""
    holed = {entry.source for entry in survey.entries if entry.kind == "hole"}
    sources = (x for x in survey.sources if not x.has_candidates and x.name not in holed)
    glimpses = itertools.chain.from_iterable(map(_glimpses, sources))
    first_id = 1 + max((entry.id for entry in survey.entries), default=0)
    numbered = (replace(entry, id=number) for number, entry in enumerate(glimpses, first_id))
    return survey.with_entries([*survey.entries, *numbered])


def _glimpses(source: Source) -> Iterator[Entry]:
    last_s = -np.inf
    for row, sightings in source.sightings.items():
        if seen := next((each for each in sightings if each.label == "hole"), None):
            time_s = float(source.frames.time_s[row])
            if time_s - last_s > SAME_GLIMPSE_S:
                yield Entry(
                    0, "hole", source.name, time_s, seen.box, seen.confidence, candidate=True
                )
            last_s = time_s
