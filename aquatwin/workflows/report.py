"""Rebuild a results folder's report from what is stored in it."""

from pathlib import Path

from aquatwin.core.errors import InputError
from aquatwin.reporting.recording.reader import RECORDING_FILE
from aquatwin.reporting.summary import Summary, read_summary
from aquatwin.workflows.count.report import write_report
from aquatwin.workflows.count.store import is_count
from aquatwin.workflows.inspect.journal import is_inspection
from aquatwin.workflows.inspect.report import rebuild_report
from aquatwin.workflows.result import Result
from aquatwin.workflows.run_report import report_run


def rebuild(folder: Path) -> Result[Summary]:
    if is_count(folder):
        return write_report(folder)
    if is_inspection(folder):
        return rebuild_report(folder)
    if not (folder / RECORDING_FILE).is_file():
        raise InputError(f"{folder}: not a results folder of `aquatwin run`, `inspect` or `count`")
    try:
        earlier = read_summary(folder, Summary)
    except InputError:  # the run was killed, or the summary is damaged
        return report_run(folder, wall_time_s=0.0)
    return report_run(folder, earlier.wall_time_s)
