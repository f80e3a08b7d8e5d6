"""The underwater camera: from a scene and a pose to the picture that a real one would give."""

from aquatwin.sim.camera.renderer import Renderer
from aquatwin.sim.camera.scene import Scene, View
from aquatwin.sim.camera.settings import CameraSettings

__all__ = ["CameraSettings", "Renderer", "Scene", "View"]
