"""Making clips to count, and reading what a count wrote into `out`."""

import csv
import itertools
import json
from pathlib import Path

import av

from aquatwin.hw_adapters.video.writer import VideoWriter
from tests.missions.fishway.staging import FPS

NOON = "clips/2025-08-14_12-00-00.mp4"

_takes = itertools.count()


def film(name, frames, quality=20):
    """No two are alike to the byte, as no two real clips are."""
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    with VideoWriter(Path("take.mp4"), FPS, quality) as writer:
        for image in frames:
            writer.write(image)
    return remuxed("take.mp4", name, title=f"take {next(_takes)}")


def remuxed(source, name, container="mp4", **metadata):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    with av.open(source) as original, av.open(name, "w", container) as copy:
        copy.metadata.update(metadata)
        stream = copy.add_stream_from_template(original.streams.video[0])
        for packet in (packet for packet in original.demux() if packet.size):
            packet.stream = stream
            copy.mux(packet)
    return name


def table(name, *columns):
    with Path("out", name).open(encoding="utf-8-sig") as file:
        return [tuple(row[column] for column in columns) for row in csv.DictReader(file)]


def metrics(*names):
    found = json.loads(Path("out/summary.json").read_text())["metrics"]
    return tuple(found[name] for name in names or ("upstream", "downstream"))


def page():
    return Path("out/report.html").read_text("utf-8")
