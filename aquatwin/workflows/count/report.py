"""A count's tables, summary and page, made from nothing but its folder."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from aquatwin.reporting.blocks import Aside, Banner, Block, Fact, Facts, Heading, Notice
from aquatwin.reporting.fishway.count import Count
from aquatwin.reporting.fishway.manual import MANUAL_FILE, Scored, read_manual, score_against
from aquatwin.reporting.fishway.report import write_count_report
from aquatwin.reporting.glossary import term
from aquatwin.reporting.page import Page
from aquatwin.reporting.results import folder_for_report
from aquatwin.reporting.summary import Summary
from aquatwin.reporting.wording import counted
from aquatwin.workflows.count.store import CountSite, Store
from aquatwin.workflows.result import Result, publish

MAX_NAMED = 20  # skipped files with one ending
UNFINISHED = "Some clips are not counted yet: repeat the command with this folder as --out."
UNDATED = (
    "The footage does not say when it was filmed, so times count from its start (see --start)."
)


def write_report(folder: Path) -> Result[Summary]:
    with Store(folder) as store:
        site, count, losses = store.site, store.count(), store.losses
    scored = None
    if (folder / MANUAL_FILE).is_file():
        scored = score_against(read_manual(folder / MANUAL_FILE), count, site.upstream)
    target, checks = folder_for_report(folder, losses), _checks(scored) if scored else ()
    metrics, banner, blocks = write_count_report(target, count, checks, pictures=folder)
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
        losses=losses,
    )
    notices = [] if site.zone else [Notice(UNDATED)]
    skipped = [Aside(skipped_in_words(site.skipped))] if site.skipped else []
    page = Page("Fish passage", _subtitle(site, count), banner, [*notices, *blocks, *skipped])
    return publish(target, summary, page)


def skipped_in_words(names: Sequence[str]) -> str:
    """Every kind of file is named, but not each of a thousand snapshots."""
    kinds = defaultdict(list)
    for name in names:
        kinds[PurePosixPath(name).suffix.lower()].append(name)
    listed = (
        ", ".join(x[:MAX_NAMED]) + (f" and {len(x) - MAX_NAMED} more" if x[MAX_NAMED:] else "")
        for x in kinds.values()
    )
    return f"Skipped, as they hold no video that can be read: {'; '.join(listed)}."


def _subtitle(site: CountSite, count: Count) -> str:
    first, last = map(count.clock.spoken, count.span_s)
    zone = f", {site.zone.key} time" if site.zone else ""
    turned = ", which is turned to the left here" if site.vertical else ""
    return f"{first} to {last}{zone}. Upstream is at the {site.upstream} of the picture{turned}."


def _checks(scored: Scored) -> list[Block]:
    facts = [Fact(term(name).words, term(name).figure(x)) for name, x in scored.metrics.items()]
    note = "These are the counter's own answers, before any corrections."
    if scored.left_out:
        note += f" Left out as being about other footage: {counted(scored.left_out, 'row')}."
    return [Heading("Against the manual count"), Facts(facts), scored.table, Aside(note)]
