"""Find the scale and the colour at which a picture's mesh shows best."""

import math
from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np

from aquatwin.core.arrays import Image
from aquatwin.perception.holes.mesh import (
    MIN_SMOOTHING_PX,
    MIN_WORKING_SIDE_PX,
    THIN_TWINE,
    TINTS,
    Focus,
    TracedMesh,
    trace_mesh,
    trace_scaled,
    working_picture,
)

GLANCE_PITCH_PX = 12.0  # tracing tuned to this finds cells from half to twice as wide
CLOSE_UP_GUESSES = (4.0, 6.0)  # cells across the picture
SAME_PITCH = 0.25  # as a log ratio
THIN_TWINE_GAIN = 1.15  # less smoothing lets in specks too, so it must find this much more mesh
AMPLE_MERIT = 0.25  # no other focus would show much more of the mesh
LOST_SEARCH_S, POOR_SEARCH_S, AMPLE_SEARCH_S = 0.9, 2.0, 8.0  # the time between searches


class MeshFollower:
    """Keeps the mesh in focus through a video, and searches afresh only now and then."""

    def __init__(self) -> None:
        self._focus: Focus | None = None
        self._searched_s = -math.inf
        self._searched_merit = 0.0

    def trace(self, image: Image, time_s: float, likely_pitch_px: float | None) -> TracedMesh:
        age_s = time_s - self._searched_s
        mesh = None if self._focus is None else trace_mesh(image, self._focus)
        if mesh is None or self._search_due(mesh.merit, age_s):
            found = search_mesh(image, likely_pitch_px)
            mesh = found if mesh is None else max(mesh, found, key=_merit)
            self._searched_s, self._searched_merit = time_s, mesh.merit
        if len(mesh.cells) or self._focus is None:
            self._focus = mesh.focus
        return mesh

    def _search_due(self, merit: float, age_s: float) -> bool:
        if merit < self._searched_merit / 2:
            return True
        if merit == 0:
            return age_s >= LOST_SEARCH_S
        return age_s >= (AMPLE_SEARCH_S if merit > AMPLE_MERIT else POOR_SEARCH_S)


def search_mesh(image: Image, likely_pitch_px: float | None = None) -> TracedMesh:
    """Trace a mesh of unknown colour, and of unknown size if the likely one shows too little."""
    tried = [] if likely_pitch_px is None else [_best_at_pitch(image, likely_pitch_px)]
    if not tried or tried[0].merit < AMPLE_MERIT:
        tried += _search_octaves(image)
    return max(tried, key=_merit)


def _search_octaves(image: Image) -> list[TracedMesh]:
    """Glance at every octave, then trace at each pitch that showed well. Moire fails that step."""
    glances = [_best_tint(pic, scale, GLANCE_PITCH_PX / scale) for pic, scale in _octaves(image)]
    glances.sort(key=_merit, reverse=True)
    likely_px = [g.focus.pitch_px for g in glances if g.merit > glances[0].merit / 2]
    # A glance needs luck to find a mesh of only a few cells, and tracing so few is cheap.
    close_up_px = [min(image.shape[:2]) / cells for cells in CLOSE_UP_GUESSES]
    pitches_px: list[float] = []
    for pitch_px in likely_px + close_up_px:
        if all(abs(math.log(pitch_px / other)) > SAME_PITCH for other in pitches_px):
            pitches_px.append(pitch_px)
    return [_best_at_pitch(image, pitch_px) for pitch_px in pitches_px]


def _best_at_pitch(image: Image, pitch_px: float) -> TracedMesh:
    picture, scale = working_picture(image, pitch_px)
    best = _best_tint(picture, scale, pitch_px)
    if best.smoothing_px == MIN_SMOOTHING_PX:
        return best
    thin = trace_scaled(picture, scale, replace(best.traced_with, smoothing=THIN_TWINE))
    return thin if thin.share > THIN_TWINE_GAIN * best.share else best


def _best_tint(picture: Image, scale: float, pitch_px: float) -> TracedMesh:
    return max((trace_scaled(picture, scale, Focus(pitch_px, tint)) for tint in TINTS), key=_merit)


def _merit(mesh: TracedMesh) -> float:
    return mesh.merit


def _octaves(image: Image) -> Iterator[tuple[Image, float]]:
    """The picture halved again and again, with its scale."""
    picture, scale = working_picture(image, GLANCE_PITCH_PX)
    yield picture, scale
    while min(picture.shape[:2]) >= 2 * MIN_WORKING_SIDE_PX:
        picture, scale = np.asarray(cv2.pyrDown(picture)), scale / 2
        yield picture, scale
