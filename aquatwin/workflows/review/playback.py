"""The frames of a scene, and the short video of them that a browser plays."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from aquatwin.core.arrays import Image
from aquatwin.core.detection import Box
from aquatwin.core.errors import InputError
from aquatwin.core.numerics.images import resized
from aquatwin.hw_adapters.video.reader import VideoFile
from aquatwin.hw_adapters.video.stills import read_still
from aquatwin.hw_adapters.video.writer import VideoWriter, at_even_rate
from aquatwin.perception.tracking.framing import framed, region_shares
from aquatwin.reporting.drawing import AMBER, draw_box
from aquatwin.workflows.review.subject import MarkedMoment

SIDE_PX, FPS = 800, 15
LEAD_S = 1.0  # before a finding comes into view, and after it has gone
MAX_REACH_S = 5.0  # before and after its moment
BOX_S = 0.3  # for which a box shows before its first sighting, and after its last


class Playback:
    def __init__(self, scene: MarkedMoment, side_px: int = SIDE_PX) -> None:
        if scene.path is None:
            raise InputError(f"{scene.source} has been moved or changed, so it cannot be played.")
        self._scene, self._path, self._side_px = scene, scene.path, side_px
        whole = VideoFile(scene.path) if scene.is_video else None
        size = (whole.width, whole.height) if whole else read_still(scene.path).shape[1::-1]
        self._crop = region_shares(scene.crop, *size)
        self._times_s = [x.time_s for x in scene.boxes]
        self._boxes = np.reshape([x.box for x in scene.boxes], (-1, 4)) / (
            size * 2 if scene.in_pixels else 1
        )

    def frames(self, first_s: float, last_s: float) -> Iterator[tuple[float, Image]]:
        scene, crop = self._scene, self._crop
        source: Iterator[tuple[float, Image]]
        if scene.is_video:
            side_px = round(self._side_px / max(crop.width, crop.height))
            source = VideoFile(self._path, side_px).between(first_s, last_s)
        else:
            source = iter([(scene.time_s, read_still(self._path))])
        return ((time_s, framed(image, crop, scene.vertical)) for time_s, image in source)

    def box(self, time_s: float, image: Image) -> Box | None:
        """In pixels of one of its frames; None while it is out of view."""
        if not self._times_s or not self._times_s[0] - BOX_S <= time_s <= self._times_s[-1] + BOX_S:
            return None
        edges = [np.interp(time_s, self._times_s, edge) for edge in self._boxes.T]
        return Box(*np.multiply(edges, image.shape[1::-1] * 2).tolist())

    def video(self) -> tuple[float, bytes]:
        """When it starts in its file, and H.264. With nothing to mark, it runs on for longer."""
        time_s, times_s = self._scene.time_s, self._times_s
        first_s, last_s = time_s - LEAD_S, time_s + 2 * MAX_REACH_S
        if times_s:
            first_s = max(times_s[0] - LEAD_S, time_s - MAX_REACH_S)
            last_s = min(times_s[-1] + LEAD_S, time_s + MAX_REACH_S)
        start_s = None
        with tempfile.TemporaryDirectory() as folder:
            with VideoWriter(path := Path(folder, "scene.mp4"), FPS) as writer:
                for frame_s, image in at_even_rate(self.frames(max(first_s, 0), last_s), FPS):
                    start_s = frame_s if start_s is None else start_s
                    writer.write(self._marked(frame_s, image))
            if start_s is None:
                raise InputError(f"{self._scene.source} ends before this time.")
            return start_s, path.read_bytes()

    def _marked(self, time_s: float, image: Image) -> Image:
        scale = self._side_px / max(image.shape[:2])
        canvas = resized(image, *(max(round(x * scale), 2) for x in image.shape[1::-1])).copy()
        if box := self.box(time_s, canvas):
            draw_box(canvas, box, AMBER)
        return canvas
