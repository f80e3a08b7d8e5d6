"""A fish farm's net: its shape, its twine and fouling, and what is wrong with it."""

from aquatwin.sim.net.net import Net, NetDefect
from aquatwin.sim.net.settings import DefectSettings, NetSettings, Section

__all__ = ["DefectSettings", "Net", "NetDefect", "NetSettings", "Section"]
