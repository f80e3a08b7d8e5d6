"""The tables that only a net scenario has."""

from typing import Annotated, Any

from pydantic import Field

from aquatwin.controllers.net_following import NetGains
from aquatwin.controllers.policy import is_policy
from aquatwin.core.camera import CameraModel
from aquatwin.core.numerics.randomness import stream
from aquatwin.core.protocols import Detector
from aquatwin.core.settings import Settings
from aquatwin.missions.net.settings import NetTask
from aquatwin.perception.distance import DistanceLaw
from aquatwin.perception.segmentation import DEFAULT_SEGMENTER
from aquatwin.perception.segmentation.segmenter import is_segmenter
from aquatwin.scenarios.plugins import builtin_or_plugin, is_plugin
from aquatwin.scenarios.schema import DetectorSettings
from aquatwin.sim.net import NetSettings
from aquatwin.sim.rov.buffeting import TetherSettings
from aquatwin.sim.rov.twin import RovStart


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
    """A segmenter in place of the shipped one, or a detector that seeks plastic in its stead."""

    @property
    def segmenter(self) -> str:
        is_own = self.model != "none" and not is_plugin(self.model) and is_segmenter(self.model)
        return self.model if is_own else DEFAULT_SEGMENTER

    def build(self) -> Detector | None:
        return None if self.model == self.segmenter else super().build()


class NetWorld(Settings):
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
    gains: NetGains = NetGains()


class NetScoring(Settings):
    settling_s: float = Field(20.0, ge=0)
    """Stand-off and yaw errors count from this long after the net is first seen."""
    settled_within_m: float = Field(0.05, gt=0)
    """The vehicle has settled once it stays this near the stand-off."""
    settled_within_deg: float = Field(3.0, gt=0)
    """And this near to square."""
    smallest_hole_mm: float = Field(40.0, gt=0, le=1000)
    """Net counts as covered where a hole of this size would have shown."""
