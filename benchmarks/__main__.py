"""Markdown tables of speed: ratios to baselines from the same run, then growth with the input.

Run it as `python -m benchmarks` on an idle machine. It exits with 1 if an aim is missed.
"""

import argparse
import itertools
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.speed import footage
from benchmarks.speed.timing import Scaling, Timing, in_own_process
from benchmarks.wide.commands import ROWS as COMMAND_ROWS
from benchmarks.wide.environments import SB3_ROWS

# Each is a function under benchmarks/speed.
RATIOS = {
    "camera": "camera:measure",
    "net-inspection": "net:measure_section",
    "pen-survey": "net:measure_pen",
    "environments": "environments:measure",
    "inspect": "footage:measure_inspect",
    "count": "footage:measure_count",
}
OTHERS = {
    "interfaces": "environments:measure_interfaces",
    "inference": "inference:measure",
    "perception": "perception:measure",
    "fish": "fish:measure",
    "outside": "outside:measure",
    "review-page": "season:measure_review",
    "drive": "driving:measure",
    "help": "startup:measure_help",
    "first-run": "startup:measure_first_run",
}
ROWS = COMMAND_ROWS | footage.ROWS | SB3_ROWS
PARTS = RATIOS | OTHERS
TABLES = {"ratios": [*RATIOS], "wide": [*ROWS], "others": [*OTHERS]}
USUAL_TABLES = ["ratios", "wide"]


def measured(parts: Sequence[str], scratch: Path) -> Iterator[Timing | Scaling]:
    for part in parts:
        if part in ROWS:
            yield ROWS[part].measure(scratch)
        else:
            yield from in_own_process(f"benchmarks.speed.{PARTS[part]}")


def main() -> int:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    choices = "; ".join(f"{table}, or of it {', '.join(x)}" for table, x in TABLES.items())
    about = f"{choices}. By default, {' and '.join(USUAL_TABLES)}"
    parser.add_argument("names", nargs="*", default=USUAL_TABLES, metavar="PART", help=about)
    parts = [part for name in parser.parse_args().names for part in TABLES.get(name, [name])]
    if unknown := [part for part in parts if part not in PARTS | ROWS]:
        parser.error(f"no part is called {unknown[0]}; name {choices}")

    missed = False
    with tempfile.TemporaryDirectory() as scratch:
        for head, results in itertools.groupby(measured(parts, Path(scratch)), lambda x: x.HEAD):
            print(f"\n| {' | '.join(head)} |\n{'|---' * len(head)}|")
            for result in results:
                print(f"| {' | '.join(result.cells())} |", flush=True)
                missed |= result.misses_aim
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
