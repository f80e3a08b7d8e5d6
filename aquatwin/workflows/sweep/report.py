"""A sweep's table, its map of passes and failures, and the limits that they show."""

import itertools
import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from aquatwin.core.storage.tables import write_table
from aquatwin.reporting.blocks import Badge, Banner, Block, Heading, Table, Text, Tone
from aquatwin.reporting.glossary import term
from aquatwin.reporting.page import Page
from aquatwin.reporting.summary import Expectation, Summary, summary_banner
from aquatwin.workflows.result import Result, publish
from aquatwin.workflows.sweep.case import CaseOutcome
from aquatwin.workflows.sweep.margins import margins_plot
from aquatwin.workflows.sweep.plan import Case, SweepPlan

TABLE_FILE = "sweep.csv"
MAX_LIMITS_IN_BANNER = 4
MAX_FAILURES_ON_PAGE = 200


class SweepSummary(Summary):
    limits: Sequence[str]


class _Row(NamedTuple):
    case: Case
    result: str  # passed, failed, crashed, or not run
    reason: str
    summary: Summary | None = None

    @property
    def metrics(self) -> Mapping[str, float]:
        return self.summary.metrics if self.summary else {}


_Grid = Mapping[tuple[str, ...], Sequence[_Row]]  # the seeds' rows, by the varied values' labels


def report_sweep(
    folder: Path, plan: SweepPlan, outcomes: Mapping[int, CaseOutcome], wall_time_s: float
) -> Result[Summary]:
    rows = [_row(case, outcomes.get(number)) for number, case in enumerate(plan.cases)]
    grid: dict[tuple[str, ...], list[_Row]] = defaultdict(list)
    for row in rows:
        grid[tuple(map(_label, row.case.values))].append(row)
    _write_cases(folder / TABLE_FILE, plan, rows)

    counts = {
        result.replace(" ", "_"): sum(row.result == result for row in rows)
        for result in ("passed", "failed", "crashed", "not run")
    }
    metrics = {"cases": len(rows), **counts}
    unfinished = counts["crashed"] + counts["not_run"]
    summary = SweepSummary(
        command="sweep",
        metrics=metrics,
        expectations=(Expectation.check("failed", metrics, at_most=0),),
        wall_time_s=wall_time_s,
        aborted=f"cases that crashed or did not run: {unfinished}" if unfinished else None,
        scenario=plan.name,
        limits=list(_limits(plan, grid)),
    )
    banner = _banner(summary)
    blocks = [*_maps(plan, grid), *_margins(plan, rows), _failures(plan, rows)]
    if len(summary.limits) > MAX_LIMITS_IN_BANNER:
        blocks[:0] = [Heading("Limits"), *map(Text, summary.limits)]
    page = Page(f"Sweep of {plan.name}", "All cases are simulated.", banner, blocks)
    return publish(folder, summary, page)


def _row(case: Case, outcome: CaseOutcome | None) -> _Row:
    if outcome is None:
        return _Row(case, "not run", "")
    if (summary := outcome.summary) is None:
        return _Row(case, "crashed", outcome.crash)
    if summary.passed:
        return _Row(case, "passed", "", summary)
    missed = ", ".join(expectation.metric for expectation in summary.missed)
    reason = summary.aborted or (f"Missed: {missed}." if missed else summary_banner(summary).detail)
    return _Row(case, "failed", reason, summary)


def _label(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, default=str)


def _write_cases(path: Path, plan: SweepPlan, rows: Sequence[_Row]) -> None:
    metrics = list(dict.fromkeys(name for row in rows for name in row.metrics))
    cells = (
        [
            *(x if _is_number(x) else _label(x) for x in row.case.values),
            row.case.seed,
            {"passed": True, "failed": False}.get(row.result),
            row.result,
            row.reason,
            *map(row.metrics.get, metrics),
        ]
        for row in rows
    )
    write_table(path, [*plan.varied, "seed", "passed", "result", "reason", *metrics], cells)


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _numeric_key(plan: SweepPlan) -> str | None:
    """The first key, if its values lie along a line."""
    key = next(iter(plan.varied), None)
    return key if key is not None and all(map(_is_number, plan.varied[key])) else None


def _others(plan: SweepPlan, first: int) -> Iterator[tuple[tuple[str, ...], str]]:
    """Each combination of the keys from the `first` on: its labels, and the same in words."""
    keys = list(plan.varied)[first:]
    for labels in itertools.product(*(map(_label, plan.varied[key]) for key in keys)):
        yield labels, ", ".join(f"{key} = {x}" for key, x in zip(keys, labels, strict=True))


def _limits(plan: SweepPlan, grid: _Grid) -> Iterator[str]:
    """Where every seed passes along the first key, for each setting of the others."""
    if (key := _numeric_key(plan)) is None:
        return
    for others, setting in _others(plan, 1):
        verbs = {x: _verb(grid[(x, *others)]) for x in map(_label, sorted(plan.varied[key]))}
        stretches = itertools.groupby(verbs, verbs.get)
        sentence = "; ".join(f"{verb} {_span(list(labels))}" for verb, labels in stretches)
        yield f"With {setting}, {key} {sentence}." if setting else f"{key} {sentence}."


def _verb(rows: Sequence[_Row]) -> str:
    results = {row.result for row in rows}
    return "passes" if results == {"passed"} else "fails" if "failed" in results else "is untested"


def _span(labels: Sequence[str]) -> str:
    return f"at {labels[0]}" if len(labels) == 1 else f"from {labels[0]} to {labels[-1]}"


def _maps(plan: SweepPlan, grid: _Grid) -> Iterator[Block]:
    """The first key runs across and the second down. Further keys each make further maps."""
    keys = list(plan.varied)
    if not keys:
        return
    yield Heading("Seeds that pass")
    across = [_label(value) for value in plan.varied[keys[0]]]
    down = [(_label(value),) for value in plan.varied[keys[1]]] if keys[1:] else [()]
    for others, setting in _others(plan, 2):
        rows: list[list[str | Badge]] = [
            [f"{keys[1]} = {y[0]}" if y else "", *(_cell(grid[(x, *y, *others)]) for x in across)]
            for y in down
        ]
        yield Table((keys[0], *across), rows, setting)


def _cell(rows: Sequence[_Row]) -> Badge:
    passed = sum(row.result == "passed" for row in rows)
    judged = passed + sum(row.result == "failed" for row in rows)
    tone: Tone = "good" if passed == len(rows) else "bad" if judged and not passed else "warning"
    untested = f", {len(rows) - judged} untested" if judged < len(rows) else ""
    return Badge(f"{passed} of {len(rows)}{untested}", tone)


def _margins(plan: SweepPlan, rows: Sequence[_Row]) -> list[Block]:
    """How near each expectation comes to its bound along the first key, if that is a number."""
    if (key := _numeric_key(plan)) is None:
        return []
    scores: dict[str, list[tuple[float, Expectation]]] = defaultdict(list)
    for row in rows:
        for expectation in row.summary.expectations if row.summary else ():
            if expectation.value is not None:
                scores[expectation.metric].append((row.case.values[0], expectation))
    return [margins_plot(key, scores)] if scores else []


def _why(row: _Row) -> str:
    if row.summary is None or row.summary.aborted or not row.summary.missed:
        return row.reason
    return " ".join(
        f"{term(e.metric).words}: {e.value_in_words}, expected {e.bounds_in_words}."
        for e in row.summary.missed
    )


def _failures(plan: SweepPlan, rows: Sequence[_Row]) -> Table:
    cells: list[list[str | int | Badge]] = [
        [*map(_label, row.case.values), row.case.seed, Badge(row.result, "bad"), _why(row)]
        for row in rows
        if row.result in ("failed", "crashed")
    ]
    title = f"Why cases fail (every case is in {TABLE_FILE})"
    return Table((*plan.varied, "Seed", "Result", "Reason"), cells[:MAX_FAILURES_ON_PAGE], title)


def _banner(summary: SweepSummary) -> Banner:
    headline = f"{summary.metrics['passed']} of {summary.metrics['cases']} cases pass"
    details = list(summary.limits) if len(summary.limits) <= MAX_LIMITS_IN_BANNER else []
    if summary.aborted:
        details += [f"{summary.aborted.capitalize()}. Repeat the command to try just those."]
    some_pass = summary.metrics["passed"] and not summary.aborted
    tone: Tone = "good" if summary.passed else "warning" if some_pass else "bad"
    return Banner(tone, headline, " ".join(details))
