"""What each of these commands leaves behind."""

from pathlib import Path
from typing import NamedTuple

from aquatwin.reporting.blocks import Banner
from aquatwin.reporting.page import Page, write_page
from aquatwin.reporting.summary import Summary, write_summary


class ModelSummary(Summary):
    notes: tuple[str, ...] = ()  # what was repaired, dropped or could not be read


class Result(NamedTuple):
    summary: ModelSummary
    folder: Path
    banner: Banner


def publish(folder: Path, summary: ModelSummary, page: Page) -> Result:
    write_page(folder, page)
    write_summary(folder, summary)
    return Result(summary, folder, page.banner)
