"""What the live page shows. The loop only leaves ticks here; the page's threads do the drawing."""

from dataclasses import asdict
from typing import Any

from aquatwin.core.detection import Box, Detection
from aquatwin.core.net import Defect, NetView
from aquatwin.core.numerics.images import shrunk
from aquatwin.core.observation import Observation, Reading
from aquatwin.core.step import Tick
from aquatwin.hw_adapters.video.stills import encode_jpeg
from aquatwin.reporting.drawing import AMBER, draw_box
from aquatwin.reporting.page import readable

PICTURE_SIDE_PX = 960
BOXES_LAST_S = 0.6  # a little longer than between two detector results
STALE_S = 1.0
_NOT_LISTED = ("time_s", "detections", "log", "overruled")


class Display:
    """A listener to the run loop."""

    def __init__(self) -> None:
        self._tick: Tick | None = None
        self._boxes: Reading[tuple[Detection, ...]] | None = None
        self._defects: set[int] = set()

    def __call__(self, tick: Tick) -> None:
        views = [finding for finding in tick.step.findings if isinstance(finding, NetView)]
        if views:
            self._boxes = Reading(views[-1].time_s, views[-1].sightings)
        elif not self._boxes or not tick.observation.fresh(self._boxes, BOXES_LAST_S):
            self._boxes = tick.observation.detections
        self._defects.update(found.id for found in tick.step.findings if isinstance(found, Defect))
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
            "Mission": {name: _text(value) for name, value in mission.items()},
            "Command": {name: _text(value) for name, value in asdict(tick.step.command).items()},
            "Sensors": _sensors(tick.observation),
        }
        overruled = tick.observation.is_overruled
        return {"state": tick.step.status.state, "overruled": overruled, "tables": tables}


def _sensors(observation: Observation) -> dict[str, str]:
    rows = {}
    for name, reading in vars(observation).items():
        if name not in _NOT_LISTED and reading is not None:
            age_s = observation.time_s - reading.time_s
            value = f"{age_s:.2f} s old" if name == "image" else _text(reading.value)
            rows[name] = f"silent for {age_s:.0f} s" if age_s > STALE_S else value
    return rows


def _text(value: object) -> str:
    if isinstance(value, tuple):
        return "  ".join(map(_text, value))
    if isinstance(value, float):
        return f"{value:z.2f}"
    return readable(None) if value is None else str(value)
