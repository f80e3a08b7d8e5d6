"""The tables that only a net scenario has."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, field_validator

from aquatwin.controllers.net_following import NetGains
from aquatwin.controllers.policy import is_policy
from aquatwin.core.camera import CameraModel
from aquatwin.core.errors import InputError, suggestion
from aquatwin.core.numerics.randomness import stream
from aquatwin.core.pen import PenLayout
from aquatwin.core.protocols import Detector
from aquatwin.core.settings import Settings, merged
from aquatwin.missions.net.settings import NetTask
from aquatwin.perception.distance import DistanceLaw
from aquatwin.perception.segmentation import DEFAULT_SEGMENTER
from aquatwin.perception.segmentation.segmenter import is_segmenter
from aquatwin.scenarios.plugins import builtin_or_plugin, is_plugin
from aquatwin.scenarios.randomisation import NetRandomisation
from aquatwin.scenarios.schema import DetectorSettings, Scenario
from aquatwin.sim.net import NetSettings
from aquatwin.sim.rov.buffeting import TetherSettings
from aquatwin.sim.rov.events import RovEvent
from aquatwin.sim.rov.sensors import RovSensors
from aquatwin.sim.rov.twin import RovStart
from aquatwin.sim.rov.vehicle import PRESETS, Vehicle, load_vehicle
from aquatwin.sim.sea import Sea
from aquatwin.sim.water import Water
from aquatwin.sim.world.settings import World

DEFAULT_VEHICLE = "bluerov2-heavy"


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


class NetDetector(DetectorSettings):
    """Another segmenter, or a detector of plastic. With "none", the shipped segmenter does all."""

    @property
    def segmenter(self) -> str:
        is_own = self.model != "none" and not is_plugin(self.model) and is_segmenter(self.model)
        return self.model if is_own else DEFAULT_SEGMENTER

    def build(self) -> Detector | None:
        return None if self.model == self.segmenter else super().build()


class NetWorld(World):
    net: NetSettings = NetSettings()
    start: Start = Start()
    tether: TetherSettings = TetherSettings()


class NetMissionSettings(NetTask):
    name: Annotated[str, builtin_or_plugin("net")] = "net"
    """The mission: "net", or your own as file.py:Class."""
    params: dict[str, Any] = Field(default_factory=dict)
    """Arguments for your own mission."""
    estimator: Annotated[str, builtin_or_plugin("mesh", "gradient", "cnn")] = "mesh"
    """How range and angle are read from a frame: "mesh", "gradient", "cnn" or file.py:Class."""
    estimator_params: dict[str, Any] = Field(default_factory=dict)
    """Arguments for your own estimator."""
    controller: Annotated[str, builtin_or_plugin("pid", also=is_policy)] = "pid"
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
    bracket_good: bool = False
    """For the cnn estimator: from afar, touch close before settling. It suits clear water."""
    gains: NetGains = NetGains()


class NetScoring(Settings):
    settling_s: float = Field(20.0, ge=0)
    """Stand-off and yaw errors count from this long after the net is first seen."""
    settled_within_m: float = Field(0.05, gt=0)
    """The vehicle has settled once it stays this near the stand-off."""
    settled_within_deg: float = Field(3.0, gt=0)
    """And this near to square."""
    smallest_hole_mm: float = Field(40.0, gt=0, le=1000)
    """Net counts as covered where a hole of this size, or else of a survey's own, would show."""
    needs_verdict: bool = True
    """False for a test of control alone: the report's verdict is then left out of the summary."""
    placed_within_m: float = Field(0.5, gt=0)
    """A defect counts toward `placed_recall` if its reported place is this near the true one."""


class NetSetup(Scenario):
    """All the tables of a net scenario: what scoring and siting read."""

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
        return self.mission.camera or self.sensors.camera.model

    @property
    def has_metric_ranges(self) -> bool:
        return self.mission.estimator != "gradient"

    @property
    def told_mesh_m(self) -> float:
        return (self.mission.mesh_mm or self.world.net.mesh_mm) / 1000

    @property
    def smallest_hole_mm(self) -> float:
        survey = self.mission.survey
        return (survey and survey.smallest_hole_mm) or self.scoring.smallest_hole_mm

    @property
    def told_task(self) -> NetTask:
        """With the twin's visibility, for a survey that is given none."""
        if (survey := self.mission.survey) is None or survey.visibility_m is not None:
            return self.mission
        survey = survey.model_copy(update={"visibility_m": self.water.visibility_m})
        return self.mission.model_copy(update={"survey": survey})

    @property
    def told_pen(self) -> PenLayout | None:
        """None unless the mission is a survey."""
        survey, net = self.mission.survey, self.world.net
        if survey is None:
            return None
        if survey.pen is not None:
            unwanted = {} if survey.bottom else {"bottom_slope_deg": None}
            return survey.pen.model_copy(update=unwanted)
        self.refuse_surveying_a_flat_net()
        return PenLayout(
            shape=net.pen.outline if net.shape == "pen" else "round",
            circumference_m=net.length_m,
            depth_m=net.depth_m,
            side=net.side,
            bottom_slope_deg=net.pen.cone_slope_deg if survey.bottom else None,
        )

    @property
    def surveyed_depth_m(self) -> float:
        """How far down the twin's netting a survey is asked to go."""
        survey, net = self.mission.survey, self.world.net
        return net.netting_depth_m if survey and survey.bottom else net.depth_m

    def refuse_surveying_a_flat_net(self) -> None:
        if self.mission.survey and not self.world.net.is_closed:
            raise InputError(f'{self.name}: mission.survey needs world.net.shape = "pen"')
