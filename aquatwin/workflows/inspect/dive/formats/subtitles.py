"""The .ass subtitles in which Cockpit and QGroundControl save telemetry beside a video."""

import math
import re
from collections.abc import Iterator
from pathlib import Path

from aquatwin.core.errors import InputError
from aquatwin.core.numerics.series import Series
from aquatwin.core.observation import Reading
from aquatwin.core.storage.tables import MAX_TABLE_BYTES
from aquatwin.workflows.inspect.dive.formats.channels import ANGLES, LENGTHS, Channels, RawLog

SUFFIXES = (".ass", ".ASS")
_ANGLES = ANGLES | {"°": math.radians(1)}
# Each channel's labels and units. A camera's tilt is often a percentage, which says no angle.
_LABELS = {
    "depth": (("depth", "alt (rel)", "altitude-rel"), LENGTHS),
    "heading": (("heading",), _ANGLES),
    "roll": (("roll",), _ANGLES),
    "pitch": (("pitch",), _ANGLES),
    "tilt": (("camera tilt",), _ANGLES),
}
_TIME = r"(\d+):(\d\d):(\d\d(?:\.\d+)?)"
_EVENT = re.compile(rf"^Dialogue: *[^,]*,{_TIME},{_TIME},(?:[^,\n]*,){{6}}(.*)\n", re.MULTILINE)
_STYLING = re.compile(r"\{.*?\}")
_VALUE = re.compile(r"(-?\d+(?:\.\d+)?(?:e[+-]?\d+)?) *(\S+)")


def subtitles_of(video: Path) -> Path | None:
    return next(filter(Path.is_file, map(video.with_suffix, SUFFIXES)), None)


def read_subtitles(path: Path) -> RawLog:
    """Times are those of the video."""
    try:
        if path.stat().st_size > MAX_TABLE_BYTES:
            raise InputError(f"{path}: larger than the limit of {MAX_TABLE_BYTES / 1e6:g} MB")
        text = path.read_text("utf-8-sig", "replace")  # a cut can split a letter
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    shown: dict[str, list[tuple[float, str]]] = {}
    for time_s, label, value in _shown(text):
        shown.setdefault(label.strip().casefold(), []).append((time_s, value.strip()))
    series = {
        name: _series(next((shown[label] for label in labels if label in shown), []), units)
        for name, (labels, units) in _LABELS.items()
    }
    if missing := [name for name in ("depth", "heading") if not len(series[name].time_s)]:
        raise InputError(
            f"{path}: shows no {' or '.join(missing)}; give this dive's .tlog or .BIN as --log, "
            "and for later dives add Depth and Heading, in English, to the values that are shown"
        )
    return RawLog(Channels(*series.values()), cut=not text.endswith("\n"))


def _shown(text: str) -> Iterator[tuple[float, str, str]]:
    """Each time, label and value.

    Cockpit writes "label: value" as a subtitle starts. QGroundControl writes a column of labels
    and then one of values, as the subtitle ends.
    """
    labels: list[str] = []
    for *clock, words in _EVENT.findall(text):
        start_s, end_s = (
            3600 * int(h) + 60 * int(m) + float(s) for h, m, s in (clock[:3], clock[3:])
        )
        lines = _STYLING.sub("", words).strip().split(r"\N")
        if all(line.endswith(":") for line in lines):
            labels = [line.removesuffix(":") for line in lines]
        elif labels:
            yield from ((end_s, label, value) for label, value in zip(labels, lines, strict=False))
            labels = []
        else:
            yield from ((start_s, *line.partition(":")[::2]) for line in lines)


def _series(shown: list[tuple[float, str]], units: dict[str, float]) -> Series:
    values = ((time_s, _VALUE.fullmatch(text)) for time_s, text in shown)
    return Series.of(
        Reading(time_s, float(value[1]) * units[value[2]])
        for time_s, value in values
        if value and value[2] in units
    )
