"""Paints the mosaic into a pyramid of JPEG tiles, with one frame in memory at a time."""

import itertools
import math
from collections import defaultdict
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from aquatwin.core.arrays import Floats32, Image
from aquatwin.core.numerics.images import shrunk
from aquatwin.core.storage.jpeg import decode_picture, encode_jpeg
from aquatwin.reporting.drawing import DARK
from aquatwin.reporting.net.mosaic.chart import CELL_PX, Chart
from aquatwin.reporting.net.mosaic.flat_field import FlatField, LightCorrection
from aquatwin.reporting.net.mosaic.seams import Patch, Seams, Window

TILE_PX = 512
TILE_CELLS = TILE_PX // CELL_PX
QUALITY = 80

Tile = tuple[int, int]  # column and row


def top_level(chart: Chart) -> int:
    """The level that is one tile. Each has half the scale of the one below, from 0."""
    return max(math.ceil(math.log2(max(chart.size_px) / TILE_PX)), 0)


def tile_name(level: int, tile: Tile) -> str:
    return f"{level}_{tile[0]}_{tile[1]}.jpg"


class Painter:
    """A tile waits on disk, uncompressed, from its first patch to its last."""

    def __init__(self, folder: Path, seams: Seams) -> None:
        self._folder, self._seams, self._chart = folder, seams, seams.chart
        self._flat_field = FlatField()
        self._tiles_of: dict[int, list[Tile]] = defaultdict(list)  # by a patch's number
        rows, columns = (range(math.ceil(side / TILE_CELLS)) for side in self._chart.cells)
        for tile in itertools.product(columns, rows):
            for number in filter(None, np.unique(seams.owner[_cells(tile)]).tolist()):
                self._tiles_of[number].append(tile)
        self._last_patch = {tile: n for n, _ in self.patches() for tile in self._tiles_of[n]}

    def patches(self) -> list[tuple[int, Patch]]:
        """Those that show anywhere, with their numbers, in the order to paint them."""
        patches = ((number, self._seams.patches[number - 1]) for number in self._tiles_of)
        return sorted(patches, key=lambda each: (each[1].source, each[1].time_s))

    def paint(self, number: int, patch: Patch, image: Image) -> None:
        light = self._flat_field.update(image)
        if (pose := patch.viewpoint.pose) is not None:  # a finer frame would make moire
            side_px = max(patch.camera.width, patch.camera.height)
            needed_px = self._chart.px_per_m * pose.range_m / patch.camera.fx * side_px
            image = shrunk(image, round(needed_px)) if needed_px < 0.7 * max(image.shape) else image
        for tile in self._tiles_of[number]:
            owned = self._seams.owner[_cells(tile)] == number
            left, top, width, height = cv2.boundingRect(owned.view(np.uint8))
            row, column = top + tile[1] * TILE_CELLS, left + tile[0] * TILE_CELLS
            window = np.s_[row : row + height, column : column + width]
            mask = owned[top : top + height, left : left + width].view(np.uint8)
            canvas = self._canvas(tile)
            part = canvas[top * CELL_PX :, left * CELL_PX :][: height * CELL_PX, : width * CELL_PX]
            mask = mask.repeat(CELL_PX, axis=0).repeat(CELL_PX, axis=1)
            cv2.copyTo(self._warped(patch, window, image, light), mask, part)
            if self._last_patch[tile] == number:
                self._save(0, tile, canvas)
                del canvas, part  # Windows cannot delete a file that is mapped
                self._raw_path(tile).unlink()

    def finish(self) -> None:
        """Make each coarser level from the one below."""
        tiles = set(self._last_patch)
        for level in range(1, top_level(self._chart) + 1):
            parents = defaultdict(list)
            for column, row in tiles:
                parents[column // 2, row // 2].append((column, row))
            for parent, children in parents.items():
                canvas = np.full((2 * TILE_PX, 2 * TILE_PX, 3), DARK, np.uint8)
                for child in children:
                    picture = read_tile(self._folder, level - 1, child)
                    left, top = np.multiply(np.mod(child, 2), TILE_PX)
                    canvas[top:, left:][: picture.shape[0], : picture.shape[1]] = picture
                self._save(level, parent, np.asarray(cv2.pyrDown(canvas)))
            tiles = set(parents)

    def _warped(self, patch: Patch, window: Window, image: Image, light: LightCorrection) -> Image:
        """The lens is evaluated at the cells' centres, with a ring more to interpolate from."""
        rows, columns = (slice(span.start - 1, span.stop + 1) for span in window)
        pixels = patch.pixels(patch.points_m(self._chart, (rows, columns)))
        shares = np.nan_to_num((pixels + 0.5) / (patch.camera.width, patch.camera.height))

        def lookup(picture: Image | Floats32) -> Floats32:
            return np.asarray(shares * picture.shape[1::-1] - 0.5, np.float32)

        def per_pixel(per_cell: Floats32) -> Floats32:
            fine = cv2.resize(per_cell, None, fx=CELL_PX, fy=CELL_PX)
            return np.asarray(fine[CELL_PX:-CELL_PX, CELL_PX:-CELL_PX])

        def sampled(picture: Image | Floats32, at: Floats32) -> np.ndarray:
            return cv2.remap(picture, at, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)

        flat = sampled(image, per_pixel(lookup(image)))
        offset: Any = light.offset  # OpenCV's stubs lack its scalars
        gain = per_pixel(sampled(light.gains, lookup(light.gains)))
        return np.asarray(cv2.subtract(flat * gain, offset, dtype=cv2.CV_8U))

    def _raw_path(self, tile: Tile) -> Path:
        return (self._folder / tile_name(0, tile)).with_suffix(".rgb")

    def _canvas(self, tile: Tile) -> Image:
        if not (path := self._raw_path(tile)).exists():
            path.write_bytes(bytes(DARK) * TILE_PX**2)
        return np.memmap(path, np.uint8, "r+", shape=(TILE_PX, TILE_PX, 3))

    def _save(self, level: int, tile: Tile, canvas: Image) -> None:
        """Tiles at the right and the bottom end with the picture."""
        size_px = np.ceil(np.divide(self._chart.size_px, 2**level)).astype(int)
        width, height = size_px - np.multiply(tile, TILE_PX)
        jpeg = encode_jpeg(canvas[:height, :width], QUALITY)
        (self._folder / tile_name(level, tile)).write_bytes(jpeg)


def read_tile(folder: Path, level: int, tile: Tile) -> Image:
    picture = decode_picture((folder / tile_name(level, tile)).read_bytes())
    assert picture is not None
    return picture


def overview(folder: Path, chart: Chart, side_px: int) -> Image:
    """The whole mosaic, from the coarsest level that has at least so many pixels."""
    level = max(math.floor(math.log2(max(chart.size_px) / side_px)), 0)
    width, height = (math.ceil(side / 2**level) for side in chart.size_px)
    canvas = np.full((height, width, 3), DARK, np.uint8)
    for top, left in itertools.product(range(0, height, TILE_PX), range(0, width, TILE_PX)):
        if (folder / tile_name(level, tile := (left // TILE_PX, top // TILE_PX))).exists():
            canvas[top : top + TILE_PX, left : left + TILE_PX] = read_tile(folder, level, tile)
    return shrunk(canvas, side_px)


def _cells(tile: Tile) -> Window:
    left, top = tile[0] * TILE_CELLS, tile[1] * TILE_CELLS
    return np.s_[top : top + TILE_CELLS, left : left + TILE_CELLS]
