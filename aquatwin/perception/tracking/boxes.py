"""How boxes lie to each other."""

from aquatwin.core.detection import Box

NESTED = 0.7  # of the smaller of two boxes, inside the other


def area(box: Box) -> float:
    return box.width * box.height


def grown(box: Box, across: float, down: float) -> Box:
    return Box(box.x0 - across, box.y0 - down, box.x1 + across, box.y1 + down)


def shared_area(a: Box, b: Box) -> float:
    width, height = min(a.x1, b.x1) - max(a.x0, b.x0), min(a.y1, b.y1) - max(a.y0, b.y0)
    return max(width, 0.0) * max(height, 0.0)


def nested(a: Box, b: Box, share: float = NESTED) -> bool:
    """Whether they may be one fish boxed twice: once in part, or once with its shadow."""
    return shared_area(a, b) > share * min(area(a), area(b))


def overlap(a: Box, b: Box) -> float:
    """Intersection over union."""
    shared = shared_area(a, b)
    return shared / (area(a) + area(b) - shared) if shared else 0.0
