"""The settings of a net scenario, and the twin and mission that they make."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field, ValidationInfo, field_validator

from aquatwin.controllers.net_following import NetFollower, NetGains
from aquatwin.controllers.policy import NetPolicy, is_policy
from aquatwin.core.camera import CameraModel
from aquatwin.core.errors import InputError
from aquatwin.core.numerics.randomness import stream
from aquatwin.core.pen import PenLayout
from aquatwin.core.protocols import Controller, Estimator, Mission, Twin
from aquatwin.core.settings import Settings, merged
from aquatwin.missions.net.mission import NetMission
from aquatwin.missions.net.settings import NetTask
from aquatwin.missions.pen.mission import PenMission
from aquatwin.perception.detectors.classifier import OnnxClassifier
from aquatwin.perception.detectors.model import find_model
from aquatwin.perception.distance import DistanceEstimator, DistanceLaw
from aquatwin.perception.gradient import GradientEstimator
from aquatwin.perception.mesh.pose import MeshEstimator
from aquatwin.scenarios.plugins import build_plugin, builtin_or_plugin, is_plugin
from aquatwin.scenarios.randomisation import NetRandomisation
from aquatwin.scenarios.schema import Assessment, Scenario
from aquatwin.sim.net import Net, NetSettings
from aquatwin.sim.rov.buffeting import TetherSettings
from aquatwin.sim.rov.events import RovEvent
from aquatwin.sim.rov.sensors import RovSensors
from aquatwin.sim.rov.twin import RovStart, SimulatedRov
from aquatwin.sim.rov.vehicle import Vehicle, load_vehicle
from aquatwin.sim.sea import Sea
from aquatwin.sim.water import Water

if TYPE_CHECKING:
    from aquatwin.reporting.recording.recorded_run import RecordedRun

DEFAULT_VEHICLE = "bluerov2-heavy"
_BUILTINS = {"name": ("net",), "estimator": ("mesh", "gradient", "cnn"), "controller": ("pid",)}


class Start(RovStart):
    """Where the camera starts. The seed moves it from here."""

    scatter: float = Field(1.0, ge=0, le=3)
    """At 1, by up to 0.2 m along and in depth, 5% in range and 3 degrees. At 0, not at all."""

    def scattered(self, seed: int) -> RovStart:
        along, down, away, turn = self.scatter * stream(seed, "start").uniform(-1, 1, 4)
        moved = {
            "along_m": self.along_m + 0.2 * along,
            "depth_m": max(0.0, self.depth_m + 0.2 * down),
            "range_m": self.range_m * (1 + 0.05 * away),
            "yaw_deg": self.yaw_deg + 3 * turn,
        }
        return self.model_copy(update=moved)


class NetWorld(Settings):
    net: NetSettings = NetSettings()
    start: Start = Start()
    tether: TetherSettings = TetherSettings()


class NetMissionSettings(NetTask):
    name: str = "net"
    """The mission: "net", or your own as file.py:Class."""
    params: dict[str, Any] = Field(default_factory=dict)
    """Arguments for your own mission."""
    estimator: str = "mesh"
    """How range and angle are read from a frame: "mesh", "gradient", "cnn" or file.py:Class."""
    estimator_params: dict[str, Any] = Field(default_factory=dict)
    """Arguments for your own estimator."""
    controller: str = "pid"
    """From errors to thrust: "pid", a policy's .onnx file, or file.py:Class."""
    controller_params: dict[str, Any] = Field(default_factory=dict)
    """Arguments for your own controller."""
    mesh_mm: float | None = Field(None, ge=5, le=200)
    """The bar length that the mission is told. Unset, it is told the twin's."""
    camera: CameraModel | None = None
    """The calibration that the mission is given. Unset, it is given the twin's."""
    gradient_setpoint: float = Field(142.0, gt=0)
    """For the gradient estimator: the gradient at the stand-off. It depends on water and light."""
    classifier: str = "net-distance"
    """For the cnn estimator: the far, good or close classifier, by name or as an .onnx file."""
    distance_law: DistanceLaw = "far-close"
    """For the cnn estimator: the two probabilities whose difference drives the vehicle forward."""
    gains: NetGains = NetGains()

    @field_validator(*_BUILTINS)
    @classmethod
    def _exists(cls, name: str, field: ValidationInfo) -> str:
        if field.field_name == "controller" and is_policy(name):
            return name
        return builtin_or_plugin(name, _BUILTINS[str(field.field_name)])


class NetScoring(Settings):
    settling_s: float = Field(20.0, ge=0)
    """Stand-off and yaw errors count from this long after the net is first seen."""
    settled_within_m: float = Field(0.05, gt=0)
    """The vehicle has settled once it stays this near the stand-off, and within 3 degrees."""
    smallest_hole_mm: float = Field(40.0, gt=0, le=1000)
    """Net counts as covered where a hole of this size would have shown."""


class NetScenario(Scenario):
    METRICS = (
        "settling_s",
        "standoff_rms_m",
        "standoff_top_rms_m",
        "yaw_rms_deg",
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
        "judged_share",
        "smallest_hole_mm",
        "fouling",
    )

    kind: Literal["net"] = "net"
    """Which robot this is about."""
    water: Water = Water()
    sea: Sea = Sea()
    world: NetWorld = NetWorld()
    vehicle: Vehicle = Field(default_factory=lambda: load_vehicle(DEFAULT_VEHICLE))
    """A preset (bluerov2-heavy, blueye) or a vehicle file; as a table, `preset` plus changes."""
    sensors: RovSensors = RovSensors()
    mission: NetMissionSettings = NetMissionSettings()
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
        if not isinstance(vehicle, Mapping) or ("format" in vehicle and "preset" not in vehicle):
            return vehicle
        changes = dict(vehicle)
        try:
            preset = load_vehicle(str(changes.pop("preset", DEFAULT_VEHICLE)))
        except InputError as error:
            raise ValueError(str(error)) from error
        return merged(preset.model_dump(), changes)

    @property
    def must_finish(self) -> bool:
        return self.mission.sweep is not None or self.mission.survey is not None

    @property
    def told_camera(self) -> CameraModel:
        return self.mission.camera or self.sensors.camera.model

    @property
    def told_mesh_m(self) -> float:
        return (self.mission.mesh_mm or self.world.net.mesh_mm) / 1000

    @property
    def told_pen(self) -> PenLayout | None:
        """The pen of a survey."""
        survey, net = self.mission.survey, self.world.net
        if survey is None:
            return None
        if survey.pen is not None:
            return survey.pen
        self._refuse_surveying_a_flat_net()
        return PenLayout(
            shape=net.pen.outline if net.shape == "pen" else "round",
            circumference_m=net.length_m,
            depth_m=net.depth_m,
            side=net.side,
        )

    def build_twin(self, *, window: bool = False) -> Twin:
        self._refuse_leaving_the_net()
        self._refuse_surveying_a_flat_net()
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
            mission: Mission = self._own(self.mission.name, Mission, self.mission.params)
            return mission
        parts = (
            self.told_camera,
            self.told_mesh_m,
            self.build_estimator(),
            self.build_controller(),
            self.vehicle.top_speed_m_s,
        )
        if (survey := self.mission.survey) and (pen := self.told_pen):
            self._refuse_what_a_survey_cannot_do(pen)
            return PenMission(self.mission, survey, pen, *parts)
        return NetMission(self.mission, *parts)

    def build_estimator(self) -> Estimator:
        mission = self.mission
        if mission.estimator == "mesh":
            return MeshEstimator(self.told_camera, self.told_mesh_m)
        if mission.estimator == "gradient":
            return GradientEstimator(mission.standoff_m, mission.gradient_setpoint)
        if mission.estimator == "cnn":
            classify = OnnxClassifier(mission.classifier).classify
            return DistanceEstimator(classify, mission.standoff_m, mission.distance_law)
        estimator: Estimator = self._own(mission.estimator, Estimator, mission.estimator_params)
        return estimator

    def build_controller(self) -> Controller:
        mission = self.mission
        if mission.controller == "pid":
            return NetFollower(mission.gains)
        if is_policy(mission.controller):
            return NetPolicy(Path(mission.controller))
        controller: Controller = self._own(
            mission.controller, Controller, mission.controller_params
        )
        return controller

    def model_files(self) -> list[Path]:
        policies = map(Path, filter(is_policy, [self.mission.controller]))
        classifiers = [self.mission.classifier] if self.mission.estimator == "cnn" else []
        return [*super().model_files(), *policies, *map(find_model, classifiers)]

    def assess(self, run: "RecordedRun", folder: Path) -> Assessment:
        from aquatwin.scenarios.net.assessment import assess

        return assess(self, run, folder)

    def _refuse_leaving_the_net(self) -> None:
        net, start, sweep = self.world.net, self.world.start, self.mission.sweep
        right_m = start.along_m + (sweep.width_m if sweep else 0)
        if net.shape == "flat" and max(-start.along_m, right_m) > net.width_m / 2:
            raise InputError(f"{self.name}: world.net.width_m: the start or sweep is past its edge")
        if max(start.depth_m, sweep.bottom_m if sweep else 0) > net.depth_m:
            raise InputError(f"{self.name}: world.net.depth_m: the start or sweep is below the net")

    def _refuse_what_a_survey_cannot_do(self, pen: PenLayout) -> None:
        if pen.shape != "round":
            raise InputError(
                f"{self.name}: mission.survey flies round pens only, as it cannot turn a corner; "
                "pilot the dive, and map it with `aquatwin inspect --log`"
            )
        if self.mission.estimator in ("gradient", "cnn"):
            raise InputError(
                f'{self.name}: mission.estimator: a survey needs ranges in metres; use "mesh"'
            )

    def _refuse_surveying_a_flat_net(self) -> None:
        if self.mission.survey and not self.world.net.is_closed:
            raise InputError(f'{self.name}: mission.survey needs world.net.shape = "pen"')

    def _own(self, reference: str, protocol: type, params: Mapping[str, Any]) -> Any:
        offered = {
            "camera": self.told_camera,
            "mesh_m": self.told_mesh_m,
            "standoff_m": self.mission.standoff_m,
        }
        return build_plugin(reference, protocol, params, **offered)
