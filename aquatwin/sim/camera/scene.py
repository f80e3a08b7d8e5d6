"""What there is to see, and where it is seen from."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from aquatwin.core.arrays import Floats, Floats32
from aquatwin.core.frames import Pose
from aquatwin.sim.net import Net
from aquatwin.sim.solids import Solid
from aquatwin.sim.water import Water
from aquatwin.sim.world.scenery import Scenery


@dataclass(frozen=True)
class Scene:
    water: Water
    net: Net | None = None
    solids: Sequence[Solid] = ()
    # 3 x height x width: far scenery, as a multiple of the open water's own glow
    backdrop: Floats32 | None = None
    scenery: Scenery = field(default_factory=Scenery)


@dataclass(frozen=True)
class View:
    """The camera at the middle of one exposure. Vectors are in the world's axes."""

    pose: Pose
    velocity_m_s: Floats = field(default_factory=lambda: np.zeros(3))
    turn_rate_rad_s: Floats = field(default_factory=lambda: np.zeros(3))
    lights: float = 0.0  # the lamps beside the camera, from 0 to 1
    time_s: float = 0.0

    def drift(self, points_camera_m: Floats, velocity_m_s: Floats) -> Floats:
        """How fast points with this velocity in the world move in the camera's frame."""
        x, y, z = (self.turn_rate_rad_s @ self.pose.rotation).tolist()
        turning = points_camera_m @ np.array([[0.0, -z, y], [z, 0.0, -x], [-y, x, 0.0]])
        drift_m_s: Floats = turning + (velocity_m_s - self.velocity_m_s) @ self.pose.rotation
        return drift_m_s
