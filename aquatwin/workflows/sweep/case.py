"""Running one case in a process and a folder of its own, so that a crash takes nothing with it."""

import subprocess
import sys
import tempfile
from pathlib import Path

from pydantic import BaseModel

from aquatwin.reporting.summary import SUMMARY_FILE, Summary, read_summary
from aquatwin.scenarios.loop import INTERRUPTED
from aquatwin.workflows.dives import SCENARIO_FILE
from aquatwin.workflows.sweep.plan import Files

_RESULTS = "results"
_PROGRAM = (
    "from aquatwin.workflows.run import run_scenario; "
    f"run_scenario({SCENARIO_FILE!r}, {_RESULTS!r}, summary_only=True)"
)


class CaseOutcome(BaseModel):
    """A case's summary, or else why it has none."""

    summary: Summary | None = None
    crash: str = ""

    @property
    def finished(self) -> bool:
        return self.summary is not None and self.summary.aborted != INTERRUPTED.reason

    @property
    def passed(self) -> bool:
        return self.summary is not None and self.summary.passed


def run_case(files: Files) -> CaseOutcome:
    """What `aquatwin run` does, less the report."""
    with tempfile.TemporaryDirectory(prefix="aquatwin-sweep-") as scratch:
        folder = Path(scratch)
        for name, content in files.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_bytes(content)
        process = subprocess.run(
            [sys.executable, "-c", _PROGRAM],
            cwd=folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
        )
        if process.returncode == 0 and (folder / _RESULTS / SUMMARY_FILE).exists():
            return CaseOutcome(summary=read_summary(folder / _RESULTS, Summary))
    last_words = process.stderr.strip().splitlines()[-1:]
    return CaseOutcome(crash=": ".join([f"exit status {process.returncode}", *last_words]))
