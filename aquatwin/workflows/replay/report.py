"""The page that sets a replay beside its recording."""

from collections.abc import Sequence

from aquatwin.reporting.blocks import Banner, Block, Heading, Table
from aquatwin.reporting.glossary import term
from aquatwin.reporting.page import Page
from aquatwin.reporting.plots import Line, time_series
from aquatwin.reporting.summary import Summary, expectations_table
from aquatwin.workflows.replay.differences import COMMAND_TOLERANCE, Channel, Differences

ROUNDING = 1e-6  # time stamps are stored to the nanosecond, which changes a command by less


def replay_page(
    source: str, summary: Summary, differences: Differences, findings: Sequence[Block]
) -> Page:
    blocks: list[Block] = [
        expectations_table(summary),
        Table(("Finding", "Recorded", "Replayed"), differences.changes, "Changed findings"),
        *(_plot(channel) for channel in differences.channels if channel.rms > ROUNDING),
    ]
    if findings:
        blocks += [Heading("What the replay found"), *findings]
    return Page(f"Replay of {summary.scenario}", source, _banner(summary, differences), blocks)


def _banner(summary: Summary, differences: Differences) -> Banner:
    before, after = differences.before, differences.after
    detail = f"{len(after.time_s)} of {len(before.time_s)} ticks were replayed."
    if not after.ending.completed:
        detail += f" The replay ended: {after.ending.reason}."
    for channel in differences.channels:
        if channel.rms > COMMAND_TOLERANCE:
            detail += f" The {channel.name} command first differs at {channel.parting_s:.1f} s."
    if summary.passed:
        return Banner("good", "Same commands and findings", detail)
    return Banner("warning", "The replay differs", detail)


def _plot(channel: Channel) -> Block:
    lines = [
        Line("Recorded", channel.time_s, channel.before, "truth"),
        Line("Replayed", channel.time_s, channel.after),
    ]
    caption = f"They differ by {channel.rms:.2g}, RMS."
    return time_series(term(channel.name).words, "Command", lines, caption=caption)
