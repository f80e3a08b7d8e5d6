"""The net inspector: frames in, findings out. Missions and `aquatwin inspect` share it."""

from aquatwin.missions.inspector.inspector import NetInspector, inspect_still
from aquatwin.missions.inspector.viewpoint import Viewpoint

__all__ = ["NetInspector", "Viewpoint", "inspect_still"]
