"""A net scenario, and the twin and mission that it makes."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from pydantic import Field, field_validator

from aquatwin.controllers.net_following import NetFollower
from aquatwin.controllers.policy import NetPolicy, is_policy
from aquatwin.core.camera import CameraModel
from aquatwin.core.errors import suggestion
from aquatwin.core.pen import PenLayout
from aquatwin.core.protocols import Controller, Estimator, Mission, Twin
from aquatwin.core.settings import merged
from aquatwin.missions.net.mission import NetMission
from aquatwin.missions.net.rig import Rig
from aquatwin.missions.pen.mission import PenMission
from aquatwin.perception.detectors.classifier import OnnxClassifier
from aquatwin.perception.detectors.model import find_model
from aquatwin.perception.distance import DistanceEstimator
from aquatwin.perception.gradient import GradientEstimator
from aquatwin.perception.mesh.pose import MeshEstimator
from aquatwin.perception.segmentation.segmenter import NetSegmenter
from aquatwin.scenarios.net.refusals import (
    refuse_an_unlikely_vehicle,
    refuse_leaving_the_net,
    refuse_surveying_a_flat_net,
    refuse_what_a_survey_cannot_do,
)
from aquatwin.scenarios.net.settings import NetDetector, NetMissionSettings, NetScoring, NetWorld
from aquatwin.scenarios.plugins import CheckedController, CheckedEstimator, build_plugin, is_plugin
from aquatwin.scenarios.randomisation import NetRandomisation
from aquatwin.scenarios.schema import Assessment, Scenario
from aquatwin.sim.net import Net
from aquatwin.sim.rov.events import RovEvent
from aquatwin.sim.rov.sensors import RovSensors
from aquatwin.sim.rov.twin import SimulatedRov
from aquatwin.sim.rov.vehicle import PRESETS, Vehicle, load_vehicle
from aquatwin.sim.sea import Sea
from aquatwin.sim.water import Water

if TYPE_CHECKING:
    from aquatwin.reporting.recording.recorded_run import RecordedRun

DEFAULT_VEHICLE = "bluerov2-heavy"


class NetScenario(Scenario):
    METRICS = (
        "settling_s",
        "standoff_rms_m",
        "standoff_top_rms_m",
        "yaw_rms_deg",
        "drift_m",
        "contacts",
        "nearest_m",
        "sweep_speed_m_s",
        "tether_turns",
        "coverage",
        "claimed_coverage",
        "unseen_m2",
        "corrections",
        "coverage_claim_error",
        "defect_recall",
        "false_defects",
        "hole_size_error",
        "placement_error_m",
        "frames",
        "holes",
        "defects",
        "candidates",
        "judged_share",
        "smallest_hole_mm",
        "fouling",
    )
    NEEDS: ClassVar[Mapping[str, str]] = {
        "settling_s": "the vehicle to settle at the stand-off",
        "standoff_rms_m": "part of a survey below the top metre",
        "standoff_top_rms_m": "part of a mission.survey in the top metre",
        "drift_m": "a mission that holds station, which a survey does not",
        "sweep_speed_m_s": "a mission.sweep or mission.survey that gets under way",
        "hole_size_error": "a hole that was found and given a size",
        "placement_error_m": "a defect that was found and given a place",
        "tether_turns": "a mission.survey",
        **dict.fromkeys(
            ("coverage", "claimed_coverage", "coverage_claim_error", "unseen_m2"),
            "a mission.sweep or mission.survey",
        ),
        **dict.fromkeys(("smallest_hole_mm", "fouling"), "some net that could be judged"),
    }

    kind: Literal["net"] = "net"
    """Which robot this is about."""
    water: Water = Water()
    sea: Sea = Sea()
    world: NetWorld = NetWorld()
    vehicle: Vehicle = Field(default_factory=lambda: load_vehicle(DEFAULT_VEHICLE))
    """A preset (bluerov2-heavy, blueye) or a vehicle file; as a table, `preset` plus changes."""
    sensors: RovSensors = RovSensors()
    mission: NetMissionSettings = NetMissionSettings()
    detector: NetDetector = NetDetector()
    events: tuple[RovEvent, ...] = Field((), max_length=1000)
    """Timed events, of kind "gust", "sediment" or "sensor_fault"."""
    scoring: NetScoring = NetScoring()
    randomise: NetRandomisation = NetRandomisation()
    """Spreads for `tune` and the environments. A run does not use them."""

    @field_validator("vehicle", mode="before")
    @classmethod
    def _from_preset(cls, vehicle: Any) -> Any:
        if isinstance(vehicle, str):
            vehicle = {"preset": vehicle}
        # A table with a format and no preset is a whole vehicle, as a run stores it.
        if not isinstance(vehicle, Mapping) or ("format" in vehicle and "preset" not in vehicle):
            return vehicle
        changes = dict(vehicle)
        name = str(changes.pop("preset", DEFAULT_VEHICLE))
        if name not in PRESETS and not Path(name).suffix:
            raise ValueError(f"no such preset; {suggestion(name, PRESETS)} (or give a .toml file)")
        return merged(load_vehicle(name).model_dump(), changes)

    @property
    def must_finish(self) -> bool:
        return self.mission.sweep is not None or self.mission.survey is not None

    @property
    def told_camera(self) -> CameraModel:
        """The camera that the mission assumes. Each `told_` value may differ from the twin's."""
        return self.mission.camera or self.sensors.camera.model

    @property
    def told_mesh_m(self) -> float:
        return (self.mission.mesh_mm or self.world.net.mesh_mm) / 1000

    @property
    def told_pen(self) -> PenLayout | None:
        """None unless the mission is a survey."""
        survey, net = self.mission.survey, self.world.net
        if survey is None:
            return None
        if survey.pen is not None:
            return survey.pen
        refuse_surveying_a_flat_net(self.name, self.mission, self.world)
        return PenLayout(
            shape=net.pen.outline if net.shape == "pen" else "round",
            circumference_m=net.length_m,
            depth_m=net.depth_m,
            side=net.side,
        )

    def build_twin(self, *, window: bool = False) -> Twin:
        refuse_an_unlikely_vehicle(self.name, self.vehicle)
        refuse_leaving_the_net(self.name, self.mission, self.world)
        refuse_surveying_a_flat_net(self.name, self.mission, self.world)
        return SimulatedRov(
            self.vehicle,
            self.water,
            Net(self.world.net, self.seed),
            self.sensors,
            self.world.start.scattered(self.seed),
            sea=self.sea,
            tether=self.world.tether,
            events=self.events,
            seed=self.seed,
            window=window,
        )

    def build_mission(self) -> Mission:
        if is_plugin(self.mission.name):
            mission: Mission = self._plugin(self.mission.name, Mission, self.mission.params)
            return mission
        rig = Rig(
            self.told_camera,
            self.told_mesh_m,
            self.build_estimator(),
            self.build_controller(),
            self.vehicle.top_speed_m_s,
            max_sway=min(self.mission.gains.sway.limit, 1.0),
            segmenter=NetSegmenter(self.detector.segmenter),
        )
        if (survey := self.mission.survey) and (pen := self.told_pen):
            refuse_what_a_survey_cannot_do(self.name, self.mission, pen)
            return PenMission(self.mission, survey, pen, rig)
        return NetMission(self.mission, rig)

    def build_estimator(self) -> Estimator:
        mission = self.mission
        if mission.estimator == "mesh":
            return MeshEstimator(self.told_camera, self.told_mesh_m)
        if mission.estimator == "gradient":
            return GradientEstimator(mission.standoff_m, mission.gradient_setpoint)
        if mission.estimator == "cnn":
            classify = OnnxClassifier(mission.classifier).classify
            return DistanceEstimator(classify, mission.standoff_m, mission.distance_law)
        own = self._plugin(mission.estimator, Estimator, mission.estimator_params)
        return CheckedEstimator(mission.estimator, own)

    def build_controller(self) -> Controller:
        mission = self.mission
        if mission.controller == "pid":
            return NetFollower(mission.gains)
        if is_policy(mission.controller):
            return NetPolicy(Path(mission.controller))
        own = self._plugin(mission.controller, Controller, mission.controller_params)
        return CheckedController(mission.controller, own, ("surge", "sway", "heave", "yaw"))

    def model_files(self) -> list[Path]:
        files, mission = super().model_files(), self.mission
        if not is_plugin(mission.name) and self.detector.model != (name := self.detector.segmenter):
            files.append(find_model(name))
        if is_policy(mission.controller):
            files.append(Path(mission.controller))
        if mission.estimator == "cnn":
            files.append(find_model(mission.classifier))
        return files

    def assess(self, run: "RecordedRun", folder: Path) -> Assessment:
        from aquatwin.scenarios.net.assessment import assess

        return assess(self, run, folder)

    def _plugin(self, reference: str, protocol: type, params: Mapping[str, Any]) -> Any:
        offered = {
            "camera": self.told_camera,
            "mesh_m": self.told_mesh_m,
            "standoff_m": self.mission.standoff_m,
        }
        return build_plugin(reference, protocol, params, **offered)
