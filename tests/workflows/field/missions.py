"""`aquatwin emulate` and its client as two programs, as a user runs them."""

import json
import shlex
import subprocess
import sys
from contextlib import contextmanager

AQUATWIN = [sys.executable, "-c", "from aquatwin.cli.app import main; main()"]
TIMEOUT_S = 120


def summary_in(folder):
    return json.loads((folder / "summary.json").read_text())


@contextmanager
def emulating(folder, device, scenario, *options):
    """Gives the program, and the arguments that it tells its client to use."""
    command = [*AQUATWIN, "emulate", device, "--scenario", scenario, "--out", folder, *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as emulator:
        try:
            yield emulator, shlex.split(emulator.stdout.readline())
        finally:
            emulator.terminate()


def through_emulator(folder, device, scenario, *options, seed=0):
    """The summaries of the client and of the emulator."""
    seeded = ("--seed", str(seed))
    with emulating(folder / "twin", device, scenario, "--once", *seeded, *options) as (
        emulator,
        robot,
    ):
        client = [*AQUATWIN, "run", scenario, *seeded, *robot, "--arm", "--out", folder / "run"]
        subprocess.run(client, stdin=subprocess.DEVNULL, check=False)
        emulator.wait(TIMEOUT_S)
    return summary_in(folder / "run"), summary_in(folder / "twin")
