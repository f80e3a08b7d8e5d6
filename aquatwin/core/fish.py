"""What the robotic fish is told, what it reports, and what its missions find."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from aquatwin.core.commands import Command
from aquatwin.core.detection import Detection
from aquatwin.core.observation import Tds
from aquatwin.core.step import Finding

Wave = Literal["triangle", "sine"]
Quantity = Literal["temperature_c", "tds_ppm"]


class Gait(NamedTuple):
    """How the two tail servos swing. With no arguments the tail is straight and still."""

    frequency_hz: float = 0.0
    front_rad: float = 0.0  # amplitude of the joint at the hull
    rear_rad: float = 0.0  # amplitude of the joint at the fin
    lag_rad: float = 0.0  # of the rear joint's phase behind the front one's
    bias_rad: float = 0.0  # added to both joints; positive turns the fish to the right
    wave: Wave = "triangle"


class Syringes(NamedTuple):
    """Motor drive, from -1 to 1. Positive draws water in, so that the fish sinks."""

    fore: float = -1.0
    aft: float = -1.0


class ArmJoints(NamedTuple):
    turn_rad: float  # 0: the arm works ahead of its base; positive: to the right
    shoulder_rad: float  # of the upper arm below the horizontal
    elbow_rad: float  # 0: straight; positive bends the same way as the shoulder
    grip: float  # 0: open; 1: closed


@dataclass(frozen=True)
class FishCommand(Command):
    """A command to the fish. The default stills its tail, empties its syringes and surfaces."""

    gait: Gait = field(default_factory=Gait)
    syringes: Syringes = field(default_factory=Syringes)
    depth_m: float | None = None  # a set-point for the on-board loop, which then has the syringes
    dive_s: float = 0.0  # how long to keep to that set-point if nothing more is heard
    arm: ArmJoints | None = None  # None leaves the arm, and what it holds, as they are
    log_received: int = 0  # how many log entries have arrived, so that the next are sent


@dataclass(frozen=True)
class WaterSample(Finding):
    """The water at one place, which is dead-reckoned from where the run began."""

    time_s: float
    north_m: float
    east_m: float
    depth_m: float
    temperature_c: float
    tds: Tds | None


@dataclass(frozen=True)
class Alarm(Finding):
    """One excursion past a limit, at its worst. A later finding with the same id replaces it."""

    id: int
    quantity: Quantity
    value: float
    limit: float
    sample: WaterSample


@dataclass(frozen=True)
class Thermocline(Finding):
    depth_m: float
    above_c: float
    below_c: float


@dataclass(frozen=True)
class SpeciesSighting(Finding):
    time_s: float  # of the frame that settled it
    species: str
    share: float  # of all the detections' confidence
    depth_band_m: tuple[float, float]  # where the species prefers to be
    detections: tuple[Detection, ...]  # in that frame


@dataclass(frozen=True)
class HabitatCheck(Finding):
    """One property of the water at a species' depth, against that species' limits."""

    quantity: Quantity
    value: float
    limits: tuple[float, float]
    verdict: Literal["suitable", "too low", "too high", "unknown"]
