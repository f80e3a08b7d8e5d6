"""The settings of a fishway scenario, and the twin and mission that they make."""

from pathlib import Path
from typing import TYPE_CHECKING, Literal, Self

from pydantic import model_validator

from aquatwin.core.errors import InputError
from aquatwin.core.protocols import Detector, Mission, Twin
from aquatwin.missions.fishway.mission import CountingMission
from aquatwin.perception.tracking.sightings import MIN_CONFIDENCE
from aquatwin.scenarios.plugins import is_plugin
from aquatwin.scenarios.schema import Assessment, DetectorSettings, Scenario
from aquatwin.sim.fishway.culvert import Culvert
from aquatwin.sim.fishway.settings import FishwaySensors, FishwayWorld
from aquatwin.sim.fishway.twin import SimulatedFishway
from aquatwin.sim.water import Water

if TYPE_CHECKING:
    from aquatwin.reporting.recording.recorded_run import RecordedRun


class CountingDetector(DetectorSettings):
    """The detector that says what is a fish. The counter sees only the frames that it is given."""

    def build(self) -> Detector | None:
        if is_plugin(self.model):
            return super().build()
        from aquatwin.perception.detectors.detector import OnnxDetector

        return OnnxDetector(self.model, min_confidence=MIN_CONFIDENCE)


class FishwayScenario(Scenario):
    METRICS = (
        *("upstream", "downstream", "uncounted_tracks", "fish", "passages"),
        *("precision", "recall", "traced", "species_right"),
    )

    kind: Literal["fishway"] = "fishway"
    """Which robot this is about."""
    detector: CountingDetector = CountingDetector(model="species", rate_hz=15, delay_s=0)
    water: Water = Water(density_kg_m3=997, current_m_s=0.5)
    world: FishwayWorld = FishwayWorld()
    sensors: FishwaySensors = FishwaySensors()

    @model_validator(mode="after")
    def _has_a_detector(self) -> Self:
        if self.detector.model == "none":
            raise ValueError('counting needs a detector.model, such as "species"')
        return self

    def build_twin(self, *, window: bool = False) -> Twin:
        if window:
            raise InputError(f"{self.name}: a fishway has no 3-D view; use --watch, not --window")
        camera = self.sensors.camera
        culvert = Culvert(self.world, self.water, camera, self.duration_s, self.seed)
        return SimulatedFishway(culvert, self.sensors, self.seed)

    def build_mission(self) -> Mission:
        return CountingMission(self.world.culvert.upstream, self.duration_s)

    def assess(self, run: "RecordedRun", folder: Path) -> Assessment:
        from aquatwin.scenarios.fishway.assessment import assess

        return assess(run, folder)
