"""The passages and uncounted tracks of a count, for review."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from aquatwin.core.passages import ANY_FISH, Direction
from aquatwin.core.storage.tables import Row
from aquatwin.missions.fishway.judging import MIN_CONFIDENCE
from aquatwin.perception.tracking.framing import WHOLE
from aquatwin.reporting.corrections import STRUCK_OUT
from aquatwin.reporting.fishway.corrections import COLUMNS, with_corrections
from aquatwin.reporting.fishway.count import CountRow, Tally
from aquatwin.reporting.fishway.findings import moment
from aquatwin.reporting.fishway.pictures import picture_of
from aquatwin.workflows.count.excerpts import excerpt_path
from aquatwin.workflows.count.store import ClipRecord, Store
from aquatwin.workflows.review.subject import (
    Added,
    Cells,
    Decision,
    Item,
    MarkedMoment,
    ReviewOutcome,
)

# How sure a decision is, for each unit by which its confidence clears the threshold. A detector
# misses more fish than it invents, so its silence counts for less than its box.
CERTAINTY = {None: 1.0, "not a fish": 0.5, "turned back": 0.5, "partly seen": 0.0}


class CountReview:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        with Store(folder) as store:
            self._count, self._site = store.count(), store.site
            self._clips = sorted(store.clips(), key=lambda clip: clip.start_s)
        self._by_fingerprint = {clip.fingerprint: clip for clip in self._clips}
        self._by_start = {(clip.name, clip.start_s): clip for clip in self._clips}
        found = sorted((*self._count.entries, *self._count.tracks), key=_certainty)
        self._entries = {entry.id or 0: entry for entry in found}
        side = "left" if self._site.upstream in ("left", "top") else "right"
        self.title = f"Fish passage. Upstream is to the {side}."
        self.directed = True
        self.columns: Sequence[str] = COLUMNS
        self.labels: Sequence[str] = [ANY_FISH, *sorted({x.species for x in found} - {ANY_FISH})]
        self.sources: Sequence[str] = [clip.name for clip in self._clips]
        self.items = {number: self._item(number, x) for number, x in self._entries.items()}

    def scene(self, number: int) -> MarkedMoment:
        entry = self._entries[number]
        with Store(self._folder) as store:
            evidence = store.evidence(number)
        if evidence is None:
            return self._scene_of(entry)
        if clip := self._by_fingerprint.get(evidence.fingerprint):
            scene = self._scene_in(clip, evidence.time_s)
        else:
            path, origin_s = excerpt_path(self._folder, number), entry.time_s - evidence.time_s
            scene = MarkedMoment(entry.source, _if_there(path), evidence.time_s, origin_s=origin_s)
        return scene._replace(crop=evidence.crop, boxes=evidence.path)

    def footage(self, source: int, time_s: float) -> MarkedMoment:
        return self._scene_in(self._clips[source], time_s)

    def picture(self, number: int) -> Path | None:
        return _if_there(self._folder / str(picture_of(self._entries[number])))

    def cells(self, item: Item, decision: Decision) -> Cells:
        species = "" if decision.label == item.found.label else decision.label
        direction = decision.direction or item.found.direction
        return {"species": species, "direction": str(direction) if decision.kept else STRUCK_OUT}

    def added_cells(self, decision: Decision) -> Cells:
        return {"species": decision.label, "direction": decision.direction or ""}

    def moment_cells(self, scene: MarkedMoment) -> Cells:
        """Its place in its clip where that is plain, as the clip may yet be given another time."""
        if len(self._count.clips_by_name.get(scene.source, ())) == 1:
            return {"source": scene.source, "clip_time_s": f"{scene.time_s:.2f}"}
        return {"time": self._count.clock.exact(scene.origin_s + scene.time_s)}

    def apply(self, rows: Sequence[Row]) -> ReviewOutcome:
        count = with_corrections(self._count, rows)
        decisions = {
            entry.id: _decision(entry, kept)
            for entries, kept in ((count.entries, True), (count.tracks, False))
            for entry in entries
            if entry.reviewed and entry.id
        }
        alone = replace(self._count, entries=(), tracks=())
        added = (with_corrections(alone, [row]).entries[0] for row in rows if not row.text("id"))
        return ReviewOutcome(
            str(Tally.of(count.entries)),
            decisions,
            [Added(_decision(x, True), moment(x, count), self._scene_of(x)) for x in added],
        )

    def _item(self, number: int, entry: CountRow) -> Item:
        found, when = _decision(entry, entry.reason is None), moment(entry, self._count)
        return Item(number, found, entry.confidence or 0.0, entry.reason or "", when)

    def _scene_of(self, entry: CountRow) -> MarkedMoment:
        for name, start_s, end_s in self._count.clips_by_name.get(entry.source, self._count.clips):
            if start_s <= entry.time_s <= end_s:
                return self._scene_in(self._by_start[name, start_s], entry.time_s - start_s)
        return MarkedMoment(entry.source, None, 0.0, origin_s=entry.time_s)

    def _scene_in(self, clip: ClipRecord, time_s: float) -> MarkedMoment:
        path = _if_there(clip.path) if clip.location else None
        crop = self._site.region or WHOLE
        return MarkedMoment(
            clip.name, path, time_s, True, crop, self._site.vertical, (), clip.start_s
        )


def _decision(entry: CountRow, kept: bool) -> Decision:
    return _shared_decision(kept, entry.species, entry.direction)


@cache
def _shared_decision(kept: bool, species: str, direction: Direction) -> Decision:
    """A season has a hundred thousand findings, of a few kinds."""
    return Decision.model_construct(kept=kept, label=species, direction=direction)


def _certainty(entry: CountRow) -> tuple[float, float]:
    return CERTAINTY[entry.reason] * abs((entry.confidence or 0) - MIN_CONFIDENCE), entry.time_s


def _if_there(path: Path) -> Path | None:
    return path if path.is_file() else None
