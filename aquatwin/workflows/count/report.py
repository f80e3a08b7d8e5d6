"""A count's tables, summary and page, made from nothing but its folder."""

from pathlib import Path

from aquatwin.reporting.blocks import Aside, Banner, Block, Fact, Facts, Heading, Notice
from aquatwin.reporting.fishway.count import Count
from aquatwin.reporting.fishway.manual import MANUAL_FILE, Scored, read_manual, score_against
from aquatwin.reporting.fishway.report import write_count_report
from aquatwin.reporting.glossary import term
from aquatwin.reporting.page import Page
from aquatwin.reporting.summary import Summary
from aquatwin.reporting.wording import counted
from aquatwin.workflows.count.store import Site, Store
from aquatwin.workflows.result import Result, publish

UNFINISHED = "Some clips are not counted yet: repeat the command with this folder as --out."
UNDATED = (
    "The footage does not say when it was filmed, so times count from its start (see --start)."
)


def write_report(folder: Path) -> Result[Summary]:
    with Store(folder) as store:
        site, count = store.site, store.count()
    scored = None
    if (folder / MANUAL_FILE).is_file():
        scored = score_against(read_manual(folder / MANUAL_FILE), count, site.upstream)
    metrics, banner, blocks = write_count_report(folder, count, _checks(scored) if scored else ())
    aborted = None if count.observed_s else banner.detail
    if site.clips_waiting:
        aborted, banner = UNFINISHED, Banner("warning", f"So far: {banner.headline}", UNFINISHED)
    if scored:
        metrics |= scored.metrics
        if scored.left_out:
            metrics["manual_left_out"] = scored.left_out
    summary = Summary(
        command="count",
        metrics=metrics,
        wall_time_s=site.wall_time_s,
        models=site.models,
        aborted=aborted,
    )
    notices = [] if site.zone else [Notice(UNDATED)]
    page = Page("Fish passage", _subtitle(site, count), banner, [*notices, *blocks])
    return publish(folder, summary, page)


def _subtitle(site: Site, count: Count) -> str:
    first, last = map(count.clock.spoken, count.span_s)
    zone = f", {site.zone.key} time" if site.zone else ""
    return f"{first} to {last}{zone}. Upstream is to the {site.upstream} in the picture."


def _checks(scored: Scored) -> list[Block]:
    facts = [Fact(term(name).words, term(name).figure(x)) for name, x in scored.metrics.items()]
    note = "These are the counter's own answers, before any corrections."
    if scored.left_out:
        note += f" Left out as being about other footage: {counted(scored.left_out, 'row')}."
    return [Heading("Against the manual count"), Facts(facts), scored.table, Aside(note)]
