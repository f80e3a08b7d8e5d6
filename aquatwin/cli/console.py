"""What every command shows in the terminal, and the status that it exits with."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, NoReturn

import rich.progress
import typer
from rich.console import Console
from rich.table import Table
from rich.text import Text

from aquatwin.core.process.progress import Progress

if TYPE_CHECKING:
    from aquatwin.reporting.summary import Summary
    from aquatwin.workflows.result import Result


_TONE_COLOURS = {"good": "green", "bad": "red", "warning": "yellow"}


@contextmanager
def progress_bar(description: str) -> Iterator[Progress]:
    """A bar on standard error that clears itself, and stays out of logs and pipes."""
    console = Console(stderr=True)
    with rich.progress.Progress(
        rich.progress.TextColumn("{task.description}", markup=False),
        rich.progress.BarColumn(),
        rich.progress.TaskProgressColumn(),
        rich.progress.TimeRemainingColumn(),
        console=console,
        transient=True,
        refresh_per_second=4,
        disable=not console.is_terminal,
    ) as bar:
        task = bar.add_task(description, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def show_result(result: "Result[Summary]") -> None:
    """Print the verdict, each metric with its expectation, and where the results are."""
    from aquatwin.reporting.page import REPORT_FILE

    console = Console(markup=False, emoji=False, highlight=False)
    summary, banner = result.summary, result.banner
    name = f"{summary.scenario}: " if summary.scenario else ""
    headline = (f"{name}{banner.headline}.", f"bold {_TONE_COLOURS[banner.tone]}")
    console.print(Text.assemble(headline, f" {banner.detail}"), soft_wrap=True)
    console.print(_metrics_table(summary))
    console.print(f"Report: {result.folder / REPORT_FILE}", soft_wrap=True)


def finish(result: "Result[Summary]") -> NoReturn:
    show_result(result)
    raise typer.Exit(0 if result.summary.passed else 1)


def _metrics_table(summary: "Summary") -> Table:
    from aquatwin.reporting.summary import STATUS_TONES
    from aquatwin.reporting.wording import readable

    table = Table(box=None, show_header=False, padding=(0, 0, 0, 2))
    for expectation in summary.expectations:
        status = Text(expectation.status, _TONE_COLOURS[STATUS_TONES[expectation.status]])
        table.add_row(expectation.metric, readable(expectation.value), expectation.bounds, status)
    expected = {expectation.metric for expectation in summary.expectations}
    for metric, value in summary.metrics.items():
        if metric not in expected:
            table.add_row(metric, readable(value))
    return table
