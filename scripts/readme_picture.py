"""Make docs/images/twin.jpg from three finished runs. It needs Chromium.

aquatwin run pen-survey fish-habitat fishway --out runs/shown
python scripts/readme_picture.py runs/shown/{pen-survey,fish-habitat,fishway} 11 42.2

The two numbers choose the hole to show, and the moment in the fishway.
"""

import math
import re
import subprocess
import tempfile
from pathlib import Path

import typer

from aquatwin.core.fish import SpeciesSighting
from aquatwin.core.net import NetView, standing_defects
from aquatwin.core.numerics.images import resized
from aquatwin.core.storage.jpeg import encode_jpeg
from aquatwin.hw_adapters.video.stills import read_still
from aquatwin.perception.labels.dataset import scaled
from aquatwin.reporting.blocks import Picture
from aquatwin.reporting.drawing import GREEN, RED, draw_box
from aquatwin.reporting.fish.habitat import marked_school
from aquatwin.reporting.recording.reader import Recording
from aquatwin.reporting.recording.recorded_run import RecordedRun
from aquatwin.reporting.wording import spelt_out

OUT = Path(__file__).parents[1] / "docs" / "images" / "twin.jpg"
CHROMIUM = ("chromium", "--headless", "--no-sandbox", "--disable-background-networking")
STYLE = """<style>
body { display: grid; grid-template: 500px 420px / 1fr 1fr; gap: 10px; height: 930px; margin: 0; }
figure { position: relative; margin: 0; overflow: hidden; border-radius: 12px; }
img { width: 100%; height: 100%; object-fit: cover; }
img[src^="data:image/svg"] { height: 448px; object-fit: contain; }
figcaption { position: absolute; inset: auto 0 0; padding: 12px 18px; background: #16282fe6;
  color: #dde5e8; font: 24px "Liberation Sans", sans-serif; }
b { margin-right: 12px; color: white; }
</style>"""
HEIGHT_PX = 930
ZOOM = 1.5  # the fishway's frames are small


def hole(recording: Recording, number: int) -> Picture:
    run = RecordedRun.read(recording)
    found = next(defect for defect in standing_defects(run.findings) if defect.id == number)
    pose = next(x.pose for x in run.found(NetView) if x.pose and x.time_s >= found.time_s)
    frame = recording.frame(found.time_s).copy()
    draw_box(frame, found.box, RED, f"hole no. {found.id}, {1000 * (found.size_m or 0):.0f} mm")
    readings = f"{pose.range_m:.2f} m from the net, yaw {math.degrees(pose.yaw_rad):+.1f}°"
    return Picture.of(frame, "An ROV finds a hole", readings)


def pen_map(folder: Path) -> Picture:
    url = re.findall(r'"(data:image/svg[^"]+)"', (folder / "report.html").read_text("utf-8"))[0]
    return Picture(url, "It maps the pen", "its track, the fouling and the defects")


def school(recording: Recording) -> Picture:
    (seen,) = RecordedRun.read(recording).found(SpeciesSighting)
    frame = marked_school(recording.frame(seen.time_s), seen)
    return Picture.of(frame, "A robotic fish names a school", spelt_out(seen.species))


def fishway(recording: Recording, time_s: float) -> Picture:
    results = (tick.observation.detections for tick in recording.ticks(images=False))
    seen = next(result for result in results if result and result.time_s >= time_s)
    frame = recording.frame(seen.time_s)
    frame = resized(frame, round(ZOOM * frame.shape[1]), round(ZOOM * frame.shape[0]))
    for fish in seen.value:
        draw_box(frame, scaled(fish, ZOOM, ZOOM).box, GREEN, spelt_out(fish.label))
    return Picture.of(frame, "A fishway camera counts", "by species and direction")


def main(pen: Path, habitat: Path, culvert: Path, hole_number: int, culvert_s: float) -> None:
    rov, fish, camera = (Recording(folder / "run.mcap") for folder in (pen, habitat, culvert))
    panels = hole(rov, hole_number), pen_map(pen), school(fish), fishway(camera, culvert_s)
    figure = '<figure><img src="{0.url}"><figcaption><b>{0.title}</b> {0.caption}</figure>'
    with tempfile.TemporaryDirectory() as scratch:
        page, shot = Path(scratch, "page.html"), Path(scratch, "shot.png")
        page.write_text(STYLE + "".join(map(figure.format, panels)), "utf-8-sig")
        options = "--window-size=1600,1200", f"--screenshot={shot}"
        subprocess.run([*CHROMIUM, *options, page.as_uri()], check=True)
        OUT.write_bytes(encode_jpeg(read_still(shot)[:HEIGHT_PX], quality=76))


if __name__ == "__main__":
    typer.run(main)
