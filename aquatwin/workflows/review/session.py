"""Serving a review until Ctrl-C, with the folder's tables and report kept up to date."""

import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from aquatwin.core.errors import InputError
from aquatwin.core.process.interrupts import interrupting_signals
from aquatwin.workflows.count.store import is_count
from aquatwin.workflows.inspect.journal import is_inspection
from aquatwin.workflows.review.labels import export_labels
from aquatwin.workflows.review.ledger import Ledger
from aquatwin.workflows.review.server import ReviewPage
from aquatwin.workflows.review.subject import ReviewSubject

QUIET_S = 2.0  # after a decision, before the report is made again: more may follow
POLL_S = 0.5  # on Windows, Ctrl-C does not end a wait


def subject_in(folder: Path) -> ReviewSubject:
    if is_count(folder):
        from aquatwin.workflows.review.counts import CountReview

        return CountReview(folder)
    if is_inspection(folder):
        from aquatwin.workflows.review.inspections import InspectionReview

        return InspectionReview(folder)
    raise InputError(f"{folder}: not a results folder of `aquatwin count` or `inspect`")


def review(folder: Path, announce: Callable[[str], None] = print) -> None:
    """The page's address is the first thing announced."""
    decided, stale = threading.Event(), False
    page = ReviewPage(folder, subject_in(folder), decided.set)
    with page, interrupting_signals(), suppress(KeyboardInterrupt):
        announce(page.url)
        announce("Each decision is saved at once. Press Ctrl-C to end.")
        while True:
            if decided.wait(QUIET_S if stale else POLL_S):
                stale = True
                decided.clear()
            elif stale:
                _refresh_report(folder, announce)
                stale = False
    if stale or decided.is_set():
        _refresh_report(folder, announce)


def export_reviewed(folder: Path, out: Path) -> int:
    """Write the reviewed frames and their boxes in YOLO form. Returns how many there are."""
    subject = subject_in(folder)
    return export_labels(subject, Ledger(folder, subject).outcome(), out)


def _refresh_report(folder: Path, announce: Callable[[str], None]) -> None:
    from aquatwin.workflows.report import rebuild

    try:
        rebuild(folder)
    except (InputError, OSError) as error:
        announce(f"the report was not brought up to date: {error}")
