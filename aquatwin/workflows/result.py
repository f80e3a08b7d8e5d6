"""What every job leaves in its folder, and gives back to its caller."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Generic, TypeVar

from aquatwin.reporting.blocks import Banner
from aquatwin.reporting.page import REPORT_FILE, Page, write_page
from aquatwin.reporting.summary import AnySummary, Summary, losses_banner, write_summary

OwnSummary = TypeVar("OwnSummary", bound=Summary, covariant=True)


@dataclass(frozen=True)
class Result(Generic[OwnSummary]):
    """A results folder, and what its summary.json and the head of its report say."""

    folder: Path
    summary: OwnSummary
    banner: Banner

    @property
    def metrics(self) -> Mapping[str, float]:
        return self.summary.metrics

    def check(self) -> None:
        """Raise AssertionError, with each reason, where the command would exit with 1."""
        __tracebackhide__ = True  # pytest then shows the caller's line
        if not self.summary.passed:
            head = f"{self.summary.scenario or self.summary.command} did not pass:"
            report = f"Report: {(self.folder / REPORT_FILE).absolute()}"
            raise AssertionError("\n  ".join([head, *self._failures(), report]))

    def _failures(self) -> Iterator[str]:
        summary = self.summary
        if summary.aborted is not None:
            yield f"aborted: {summary.aborted}"
        yield from summary.losses
        for miss in summary.missed:
            found = f"has {miss.value_in_words}" if miss.value is None else f"= {miss.value:g}"
            yield f"{miss.metric} {found}; expected {miss.bounds}"
        if summary.verdict == "inconclusive":
            yield f"inconclusive: {self.banner.detail}"


def publish(folder: Path, summary: AnySummary, page: Page) -> Result[AnySummary]:
    """The summary goes last, as scripts and resumed sweeps take it to mean that all is there."""
    if summary.losses:
        page = replace(page, banner=losses_banner(summary), blocks=[page.banner, *page.blocks])
    write_page(folder, page)
    write_summary(folder, summary)
    return Result(folder, summary, page.banner)
