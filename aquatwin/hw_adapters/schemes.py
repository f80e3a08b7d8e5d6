"""Which adapter a URL names, and which emulators there are."""

from importlib.metadata import entry_points
from pkgutil import resolve_name
from typing import NamedTuple

from aquatwin.core.commands import Command, RovCommand
from aquatwin.core.errors import InputError, needs_extra, suggestion
from aquatwin.core.fish import FishCommand
from aquatwin.hw_adapters.address import Address
from aquatwin.hw_adapters.emulation import Emulator
from aquatwin.hw_adapters.link import Link

ENTRY_POINT_GROUP = "aquatwin.robots"


class Device(NamedTuple):
    """A built-in adapter, whose classes are in <scheme>/link.py and <scheme>/emulator.py."""

    class_prefix: str
    extra: str  # that installs its library
    takes: type[Command]
    vehicle: str | None = None  # the preset that models it, if it is one make of ROV


DEVICES = {
    "ardusub": Device("ArduSub", "ardusub", RovCommand, "bluerov2-heavy"),
    "blueye": Device("Blueye", "blueye", RovCommand, "blueye"),
    "fish": Device("Fish", "fish", FishCommand),
    "ros2": Device("Ros2", "ros", RovCommand),
}


def make_link(address: Address) -> Link:
    """The link that an address names, not yet connected."""
    added = {point.name: point for point in entry_points(group=ENTRY_POINT_GROUP)}
    if address.scheme in DEVICES:
        link: Link = _built_in(address.scheme, "Link")(address)
    elif address.scheme in added:
        link = added[address.scheme].load()(address)
    else:
        fix = suggestion(address.scheme, {*DEVICES, *added})
        raise InputError(f"{address}: unknown kind of robot; {fix}")
    return link


def make_emulator(scheme: str, **options: object) -> Emulator:
    emulator: Emulator = _built_in(scheme, "Emulator")(**options)
    return emulator


def _built_in(scheme: str, role: str) -> type:
    device = DEVICES[scheme]
    with needs_extra(device.extra):
        found: type = resolve_name(
            f"{__package__}.{scheme}.{role.lower()}:{device.class_prefix}{role}"
        )
    return found
