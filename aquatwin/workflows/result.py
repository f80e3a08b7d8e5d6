"""What every job leaves in its folder, and gives back to its caller."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Generic, TypeVar

from aquatwin.reporting.blocks import Banner
from aquatwin.reporting.page import Page, write_page
from aquatwin.reporting.summary import AnySummary, Summary, losses_banner, write_summary

OwnSummary = TypeVar("OwnSummary", bound=Summary, covariant=True)


@dataclass(frozen=True)
class Result(Generic[OwnSummary]):
    folder: Path
    summary: OwnSummary
    banner: Banner


def publish(folder: Path, summary: AnySummary, page: Page) -> Result[AnySummary]:
    """The summary goes last, as scripts and resumed sweeps take it to mean that all is there."""
    if summary.losses:
        page = replace(page, banner=losses_banner(summary), blocks=[page.banner, *page.blocks])
    write_page(folder, page)
    write_summary(folder, summary)
    return Result(folder, summary, page.banner)
