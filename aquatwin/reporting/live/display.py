"""What the live page shows. The loop only leaves ticks here; the page's threads do the drawing."""

import math
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from aquatwin.core.detection import Box, Detection
from aquatwin.core.net import Defect, NetView, standing_defects
from aquatwin.core.numerics.images import shrunk
from aquatwin.core.observation import Observation, Reading
from aquatwin.core.step import Tick
from aquatwin.core.storage.jpeg import encode_jpeg
from aquatwin.reporting.blocks import PICTURE_SIDE_PX
from aquatwin.reporting.drawing import AMBER, draw_box
from aquatwin.reporting.glossary import Term, term
from aquatwin.reporting.wording import UNKNOWN

BOXES_LAST_S = 0.6  # a little longer than between two detector results
STALE_S = 1.0
SLOW_STALE_S = {"temperature_c": 5.0, "tds": 5.0}  # these probes answer about once a second
_NOT_LISTED = ("time_s", "detections", "log", "overruled")


class Display:
    """A listener to the run loop."""

    def __init__(self) -> None:
        self._tick: Tick | None = None
        self._boxes: Reading[tuple[Detection, ...]] | None = None
        self._defects: list[Defect] = []

    def __call__(self, tick: Tick) -> None:
        views = [finding for finding in tick.step.findings if isinstance(finding, NetView)]
        if views:
            self._boxes = Reading(views[-1].time_s, views[-1].sightings)
        elif not self._boxes or not tick.observation.fresh(self._boxes, BOXES_LAST_S):
            self._boxes = tick.observation.detections
        self._defects = standing_defects([*self._defects, *tick.step.findings])
        self._tick = tick

    def picture(self) -> bytes | None:
        """The newest frame as a JPEG, with what was sighted boxed."""
        tick = self._tick
        if tick is None or tick.observation.image is None:
            return None
        frame = tick.observation.image.value
        canvas = shrunk(frame, PICTURE_SIDE_PX).copy()
        scale = canvas.shape[1] / frame.shape[1]
        for found in tick.observation.fresh(self._boxes, BOXES_LAST_S) or ():
            draw_box(canvas, Box(*(edge * scale for edge in found.box)), AMBER, found.label)
        return encode_jpeg(canvas)

    def readings(self) -> dict[str, Any]:
        """The mission's state, and tables of (name, value) rows."""
        tick = self._tick
        if tick is None:
            return {"state": "starting", "tables": {}}
        mission = {"time_s": tick.observation.time_s, **tick.step.status.values}
        if self._defects:
            mission["defects"] = len(self._defects)
        tables = {
            "Mission": _rows(mission),
            "Command": _rows(asdict(tick.step.command)),
            "Sensors": _sensors(tick.observation),
        }
        overruled = tick.observation.is_overruled
        return {"state": tick.step.status.state, "overruled": overruled, "tables": tables}


def _rows(values: Mapping[str, object]) -> dict[str, str]:
    """A group with no unit of its own, such as a gait or an attitude, is spread out."""
    rows: dict[str, str] = {}
    for name, value in values.items():
        quantity = term(name)
        if hasattr(value, "_asdict") and not quantity.unit:
            rows |= _rows({f"{name}_{part}": x for part, x in value._asdict().items()})
        else:
            rows[quantity.words] = _text(quantity, value)
    return rows


def _sensors(observation: Observation) -> dict[str, str]:
    rows = {}
    for name, reading in vars(observation).items():
        if name in _NOT_LISTED or reading is None:
            continue
        if (age_s := observation.time_s - reading.time_s) > SLOW_STALE_S.get(name, STALE_S):
            rows[term(name).words] = f"silent for {age_s:.0f} s"
        else:
            rows |= _rows({name: f"{age_s:.2f} s old" if name == "image" else reading.value})
    return rows


def _text(quantity: Term, value: object) -> str:
    """With a fixed number of decimals, so that a changing figure does not jump about."""
    if isinstance(value, tuple):
        return "  ".join(_text(quantity._replace(unit=""), x) for x in value) + quantity.unit
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return UNKNOWN
    if isinstance(value, float):
        return f"{value * quantity.scale:z.{2 if quantity.scale == 1 else 0}f}{quantity.unit}"
    if isinstance(value, bool):
        return "yes" if value else "no"
    return str(value)
