"""What the logs of all devices share: they get cut short, and their tables need naming."""

import re
from pathlib import Path
from typing import NamedTuple

from aquatwin.core.errors import InputError
from aquatwin.core.storage.files import read_text
from aquatwin.core.storage.tables import MAX_TABLE_BYTES

# Before Blunux 3, a Blueye logged its UDP telemetry, a packet to a line. Each line begins with the
# protocol's version and the packet's type, and the fields' places are those of that protocol.
_BLUEYE_START = re.compile(r"([12])([,;\t])1\2(?>.*?\2){50}")
_BLUEYE_PLACES = {
    "1": {"time": 2, "depth": 20, "roll": 23, "pitch": 24, "yaw": 25},
    "2": {"time": 2, "depth": 22, "roll": 33, "pitch": 34, "yaw": 35}
    | {"control_force_surge": 29, "control_force_sway": 30, "control_force_heave": 31},
}
_BLUEYE_UNITS = {"time": "ms", "depth": "mm", "roll": "deg", "pitch": "deg", "yaw": "deg"}
_SEPARATOR = re.compile(r"[,;\t]")
_COMPARED_LINES = 200


class LogTable(NamedTuple):
    text: str
    cut: bool


def cut_notice(path: Path, at_s: float) -> str:
    return f"{path.name} is cut short, and was read up to the cut, {at_s:.0f} s into it."


def read_log_table(path: Path) -> LogTable:
    """A CSV log less any line that was cut off, and with a header if it is an older Blueye's."""
    stored = re.sub(r"\r\n?", "\n", read_text(path, MAX_TABLE_BYTES))
    text, zeroed, after = stored.partition("\0")  # a power cut leaves zeros at a file's end
    if after.strip("\0"):  # they join two rows, whose cells would be read under the wrong names
        line = text.count("\n") + 1
        raise InputError(f"{path}: line {line} is damaged; delete it, and save the file as UTF-8")
    whole, _, last = text.rpartition("\n")
    before = whole.rsplit("\n", _COMPARED_LINES)[1:]
    short = bool(last and before) and all(_shape(last) < _shape(line) for line in before if line)
    cut = short or bool(zeroed and whole)
    return LogTable(_with_blueye_header(whole if cut else text), cut)


def _shape(line: str) -> tuple[int, int]:
    """How many cells it has, and how long the last is."""
    cells = _SEPARATOR.split(line)
    return len(cells), len(cells[-1])


def _with_blueye_header(text: str) -> str:
    """It takes the first line's place, so that messages give the file's own line numbers."""
    first, _, rest = text.partition("\n")
    if not (start := _BLUEYE_START.match(rest if "rt_clock" in first else first)):
        return text
    version, separator = start.groups()
    names = [f"field_{place}" for place in range(first.count(separator) + 1)]
    for name, place in _BLUEYE_PLACES[version].items():
        names[place] = f"{name}_{_BLUEYE_UNITS.get(name, 'n')}"
    telemetry = f"{version}{separator}1{separator}"
    lines = (line if line.startswith(telemetry) else "" for line in rest.splitlines())
    return "\n".join([separator.join(names), *lines])
