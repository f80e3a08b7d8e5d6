"""Makes a folder's mosaic, and the part of the report that leads to it."""

import hashlib
import itertools
import shutil
from pathlib import Path

import numpy as np

from aquatwin.missions.inspector.survey.survey import NetSurvey
from aquatwin.reporting.blocks import PICTURE_SIDE_PX, Block, Picture, Preview
from aquatwin.reporting.net.footage.evidence import Fetch, FootageGone
from aquatwin.reporting.net.mosaic.chart import chart_for
from aquatwin.reporting.net.mosaic.frames import MosaicFootage
from aquatwin.reporting.net.mosaic.seams import Seams
from aquatwin.reporting.net.mosaic.tiles import Painter, overview
from aquatwin.reporting.net.mosaic.viewer import write_viewer

MOSAIC_FILE, TILES_FOLDER = "mosaic.html", "mosaic"
CAPTION = (
    "It zooms to single meshes. Frames meet at seams, where the twine may not line up: "
    "that is no damage."
)


def write_mosaic(
    folder: Path, survey: NetSurvey, footage: MosaicFootage, fetch: Fetch
) -> list[Block]:
    """Nothing, if too few frames have a place, or they are needed and have been moved."""
    if (chart := chart_for(survey, footage)) is None:
        return []
    seams, tiles = Seams(chart, footage, survey.entries), folder / TILES_FOLDER
    try:
        _update_tiles(tiles, seams, survey, fetch)
    except FootageGone:
        return []
    write_viewer(folder / MOSAIC_FILE, tiles, seams, survey)
    picture = Picture.of(overview(tiles, chart, PICTURE_SIDE_PX), "Open the mosaic", CAPTION)
    return [Preview(picture, MOSAIC_FILE)]


def _update_tiles(tiles: Path, seams: Seams, survey: NetSurvey, fetch: Fetch) -> None:
    """Tiles that were painted along the same seams stay, so a corrected report is quick."""
    digest = hashlib.sha256(seams.owner.data)
    digest.update(repr((seams.chart.size_px, [patch.shift_m for patch in seams.patches])).encode())
    stamp = f"seams-{digest.hexdigest()[:16]}"
    if (tiles / stamp).exists():
        return
    partial = tiles.with_name(f".partial-{tiles.name}")
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir()
    try:
        _paint(Painter(partial, seams), survey, fetch)
        (partial / stamp).touch()
        shutil.rmtree(tiles, ignore_errors=True)
        partial.rename(tiles)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def _paint(painter: Painter, survey: NetSurvey, fetch: Fetch) -> None:
    sources = {source.name: source for source in survey.sources}
    for name, of_source in itertools.groupby(painter.patches(), lambda each: each[1].source):
        by_time = {t: [*x] for t, x in itertools.groupby(of_source, lambda each: each[1].time_s)}
        frames = sources[name].frames
        rows = np.searchsorted(frames.time_s, [*by_time]).tolist()

        images = iter(fetch(name, [frames.place(row) for row in rows]))
        for patches in by_time.values():
            if (image := next(images, None)) is None:
                raise FootageGone
            for number, patch in patches:
                painter.paint(number, patch, image)
    painter.finish()
