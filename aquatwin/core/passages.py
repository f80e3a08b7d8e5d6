"""What a fish counter reports."""

from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

from aquatwin.core.detection import Box
from aquatwin.core.step import Finding

Side: TypeAlias = Literal["left", "right"]
Edge: TypeAlias = Literal["left", "right", "top", "bottom"]
Direction: TypeAlias = Literal["upstream", "downstream"]
CameraCondition: TypeAlias = Literal["watching", "blind", "down"]
Reason: TypeAlias = Literal["not a fish", "turned back", "partly seen"]

DIRECTIONS: tuple[Direction, ...] = ("upstream", "downstream")
ANY_FISH = "fish"  # the one class of a model that knows no species
SMALL_FISH = "small fish"
UNKNOWN = "unknown"


class Glimpse(NamedTuple):
    """A fish in one frame."""

    time_s: float
    box: Box  # as shares of the picture's width and height


@dataclass(frozen=True)
class Movement(Finding):
    """Something that moved through the picture."""

    time_s: float  # when it last crossed the middle, or came nearest to it
    source: str  # the clip or camera that showed this
    direction: Direction
    species: str
    confidence: float  # that it is a fish
    level: float  # where it was then: 0 is the top of the picture, 1 the bottom
    glimpses: tuple[Glimpse, ...]  # coming, at its clearest, and going


@dataclass(frozen=True)
class Passage(Movement):
    """A fish that went from one side of the picture to the other."""


@dataclass(frozen=True)
class Uncounted(Movement):
    """A movement that was not counted, with the direction and species that it would have had."""

    reason: Reason


class Interval(NamedTuple):
    """A stretch of time for which the camera's state is known."""

    start_s: float
    end_s: float
    state: CameraCondition
    excused_s: float = 0.0  # a pause after it, up to this long, is the counter waiting for a fish
