"""What is done with each frame, whether it comes from a clip or from a live camera."""

import time

from aquatwin.core.arrays import Image
from aquatwin.core.numerics.images import shrunk
from aquatwin.core.passages import CameraCondition, Spell
from aquatwin.missions.fishway.counter import FishCounter
from aquatwin.missions.fishway.judging import Counted
from aquatwin.perception.detectors.detector import OnnxDetector
from aquatwin.reporting.summary import ModelUsed
from aquatwin.workflows.count.export import FrameExport
from aquatwin.workflows.count.store import Store

SIDE_PX = 640  # enough for a person to check a fish, and for a detector to be trained on
SAVE_EVERY_S = 1.0  # a crash turns at most this much of the watching into a gap


class Watch:
    """Feeds the counter, and keeps the store's record of when the camera could see."""

    def __init__(self, store: Store, detector: OnnxDetector, export: FrameExport | None) -> None:
        self.store, self.side_px = store, max(SIDE_PX, detector.size_px)
        self._model = ModelUsed.of(detector.model.path)
        self.counter = FishCounter(store.site.upstream)
        self._detector, self._export = detector, export
        self._spell: Spell | None = None
        self._spell_number: int | None = None
        self._saved_s = 0.0

    def see(self, image: Image, time_s: float, source: str) -> list[Counted]:
        if self._model not in self.store.site.models:
            self.store.update_site(models=(*self.store.site.models, self._model))
        image = shrunk(image, self.side_px)
        seen = self.counter.feed(image, time_s, self._detector.detect, source)
        self.note(time_s, seen.state)
        if self._export:
            self._export.offer(image, time_s, source, seen)
        if seen.counted:
            self._save()
        return seen.counted

    def note(self, time_s: float, state: CameraCondition) -> None:
        """The camera has been in this state since the last note."""
        spell = self._spell or Spell(time_s, time_s, state)
        if spell.state != state:
            self.pause()
            spell = Spell(spell.end_s, spell.end_s, state)
        self._spell = spell._replace(end_s=max(time_s, spell.end_s))
        if time.monotonic() - self._saved_s >= SAVE_EVERY_S:
            self._save()

    def retract(self, since_s: float) -> None:
        """What has passed for watching since then was not. The next note says what it was."""
        if (spell := self._spell) and spell.state == "watching":
            self._spell = spell._replace(end_s=max(since_s, spell.start_s))

    def pause(self, excused_s: float = 0.0) -> None:
        """The next note does not follow on from the last one."""
        if self._spell:
            self._spell = self._spell._replace(excused_s=excused_s)
            self._save()
        self._spell = self._spell_number = None

    def _save(self) -> None:
        if self._spell:
            self._spell_number = self.store.save_spell(self._spell, self._spell_number)
        self._saved_s = time.monotonic()
