"""The wall of a commercial pen, dive by dive: its simulated time, its scores and peak memory.

It takes about an hour. Name a folder for the dives, which hold several gigabytes.
"""

import resource
import sys
from pathlib import Path

import aquatwin

COMMERCIAL = {
    "duration_s": 5400,
    "water.jerlov": "II",
    "world.net.pen.circumference_m": 157,
    "world.net.depth_m": 15,
    "sensors.camera": {"width": 1920, "height": 1080, "rate_hz": 5},
    "mission.survey.smallest_hole_mm": 50,
}
SHOWN = "coverage", "claimed_coverage", "defect_recall", "false_defects", "contacts"


def main(folder: Path, seed: int = 0) -> None:
    dives = [aquatwin.run("pen-survey", seed=seed, overrides=COMMERCIAL, out=folder / "1")]
    while "battery" in (dives[-1].summary.aborted or ""):
        dives.append(aquatwin.run(resume=dives[-1].folder, out=folder / str(len(dives) + 1)))
    minutes = dives[-1].summary.sim_time_s / 60  # of all the dives
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{minutes:.0f} simulated minutes in {len(dives)} dives, and {peak_mb:.0f} MB at most")
    print(*(f"{name}: {dives[-1].metrics[name]:.3g}" for name in SHOWN), sep="\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]), *map(int, sys.argv[2:]))
