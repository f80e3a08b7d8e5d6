"""Things found in an image."""

from dataclasses import dataclass
from typing import NamedTuple


class Box(NamedTuple):
    """The edges of a rectangle, in pixels of the image that it was found in."""

    x0: float
    y0: float
    x1: float
    y1: float

    @property
    def width(self) -> float:
        return self.x1 - self.x0

    @property
    def height(self) -> float:
        return self.y1 - self.y0

    @property
    def centre(self) -> tuple[float, float]:
        return (self.x0 + self.x1) / 2, (self.y0 + self.y1) / 2

    def holds(self, x: float, y: float) -> bool:
        return self.x0 <= x <= self.x1 and self.y0 <= y <= self.y1


@dataclass(frozen=True)
class Detection:
    label: str
    box: Box
    confidence: float = 1.0
