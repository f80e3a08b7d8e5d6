"""summary.json: a command's outcome, for scripts to read."""

import hashlib
import math
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Literal, Self, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError, computed_field, field_validator

from aquatwin.core.errors import InputError
from aquatwin.core.net import VerdictWord
from aquatwin.core.storage.files import read_text, write_text
from aquatwin.reporting.blocks import Badge, Banner, Named, Table, Tone
from aquatwin.reporting.glossary import DIGITS, term
from aquatwin.reporting.wording import sentence

SUMMARY_FILE = "summary.json"
MAX_SUMMARY_BYTES = 50_000_000

ExpectationStatus = Literal["met", "missed", "not scored"]

STATUS_TONES: Mapping[ExpectationStatus, Tone] = {
    "met": "good",
    "missed": "bad",
    "not scored": "warning",
}


class Expectation(BaseModel):
    """Bounds on one metric, and how it fared."""

    model_config = ConfigDict(frozen=True)

    metric: str
    at_least: float | None = None
    at_most: float | None = None
    value: float | None = None
    status: ExpectationStatus
    reason: str | None = None  # why it has no value

    @classmethod
    def check(
        cls,
        metric: str,
        metrics: Mapping[str, float],
        at_least: float | None = None,
        at_most: float | None = None,
    ) -> Self:
        """A metric that is absent or NaN is missed."""
        missed = cls(metric=metric, at_least=at_least, at_most=at_most, status="missed")
        if not math.isfinite(value := metrics.get(metric, math.nan)):
            return missed
        met = (at_least is None or at_least <= value) and (at_most is None or value <= at_most)
        status = "met" if met else "missed"
        return missed.model_copy(update={"value": float(value), "status": status})

    def without_value(self, status: ExpectationStatus, reason: str) -> Self:
        return self.model_copy(update={"status": status, "reason": reason})

    @property
    def bounds(self) -> str:
        """In the metric's own unit, as a scenario gives them."""
        return self._bounds(1, "")

    @property
    def bounds_in_words(self) -> str:
        _, unit, scale = term(self.metric)
        return self._bounds(scale, unit)

    @property
    def value_in_words(self) -> str:
        """A near miss must not be rounded onto its bound."""
        if self.status != "missed":
            return term(self.metric).figure(self.value)
        if self.value is None:
            return f"no value: {self.reason}" if self.reason else "no value"
        return term(self.metric).figure(self.value, DIGITS + 1)

    def _bounds(self, scale: float, unit: str) -> str:
        limits = {"at least": self.at_least, "at most": self.at_most}
        return ", ".join(
            f"{word} {x * scale:g}{unit}" for word, x in limits.items() if x is not None
        )


class ModelUsed(BaseModel):
    """A learned model's file, and the checksum that tells it from others of that name."""

    model_config = ConfigDict(frozen=True)

    name: str
    sha256: str

    @classmethod
    def of(cls, path: Path) -> Self:
        with path.open("rb") as file:
            return cls(name=path.name, sha256=hashlib.file_digest(file, "sha256").hexdigest())


class Summary(BaseModel):
    """What every command reports. A command with more to say subclasses this."""

    model_config = ConfigDict(frozen=True)

    format: Literal[1] = 1
    command: str
    metrics: Mapping[str, int | float] = {}
    expectations: tuple[Expectation, ...] = ()
    wall_time_s: float
    models: tuple[ModelUsed, ...] = ()
    aborted: str | None = None  # why the work stopped early
    losses: tuple[str, ...] = ()  # what a damaged file has lost, each with the file's name

    scenario: str | None = None
    seed: int | None = None
    sim_time_s: float | None = None

    verdict: VerdictWord | None = None
    judged_share: float | None = None
    smallest_hole_mm: float | None = None  # that would have shown

    @field_validator("wall_time_s")
    @classmethod
    def _to_hundredths(cls, wall_time_s: float) -> float:
        return round(wall_time_s, 2)

    @field_validator("metrics", mode="before")
    @classmethod
    def _leave_out_unknown(cls, metrics: Mapping[str, float | None]) -> dict[str, float]:
        return {name: x for name, x in metrics.items() if x is not None and math.isfinite(x)}

    @property
    def missed(self) -> list[Expectation]:
        return [expectation for expectation in self.expectations if expectation.status == "missed"]

    @property
    def unchecked(self) -> list[Expectation]:
        return [e for e in self.expectations if e.status == "not scored"]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def passed(self) -> bool:
        whole = self.aborted is None and not self.losses
        return whole and not self.missed and self.verdict != "inconclusive"


AnySummary = TypeVar("AnySummary", bound=Summary)


def write_summary(folder: Path, summary: Summary) -> None:
    unused = {name for name, value in summary if value is None} - summary.model_fields_set
    write_text(folder / SUMMARY_FILE, summary.model_dump_json(indent=2, exclude=unused) + "\n")


def read_summary(folder: Path, model: type[AnySummary]) -> AnySummary:
    path = folder / SUMMARY_FILE
    try:
        return model.model_validate_json(read_text(path, MAX_SUMMARY_BYTES))
    except ValidationError as error:
        raise InputError(f"{path}: not a summary that this version of AquaTwin wrote") from error


def summary_banner(summary: Summary) -> Banner:
    """The head of a page whose verdict is whether the expectations were met."""
    if summary.aborted is not None:
        return Banner("bad", "Stopped early", sentence(summary.aborted))
    if summary.missed:
        return Banner("bad", "Failed", " ".join([*_misses(summary), *_unchecked(summary)]))
    if summary.verdict == "inconclusive":
        return Banner("warning", "Inconclusive", "Too little of the net could be judged.")
    met = sum(expectation.status == "met" for expectation in summary.expectations)
    tally = f"{met} of {len(summary.expectations)} expectations met."
    if summary.unchecked:
        headline = "Partly checked" if met else "Not checked"
        return Banner("warning", headline, " ".join([tally, *_unchecked(summary)]))
    return Banner("good", "Passed", tally) if met else Banner("good", "Done")


def _misses(summary: Summary) -> Iterator[str]:
    if outside := [term(e.metric).words.lower() for e in summary.missed if e.value is not None]:
        yield f"Out of bounds: {'; '.join(outside)}."
    for expectation in summary.missed:
        if expectation.value is None:
            yield f"{expectation.metric} has {expectation.value_in_words}."


def _unchecked(summary: Summary) -> Iterator[str]:
    if summary.unchecked:
        names = ", ".join(expectation.metric for expectation in summary.unchecked)
        yield f"These went unchecked, for want of ground truth: {names}."


def losses_banner(summary: Summary) -> Banner:
    detail = f"{'; '.join(summary.losses)}. This result is from what could still be read."
    return Banner("bad", "Incomplete", detail)


def expectations_table(summary: Summary) -> Table:
    """Those that were missed come first."""
    rows = [
        (
            Named(term(e.metric).words, e.metric),
            e.value_in_words,
            e.bounds_in_words,
            Badge(e.status, STATUS_TONES[e.status]),
        )
        for e in sorted(summary.expectations, key=lambda e: e.status != "missed")
    ]
    return Table(("What", "Measured", "Expected", "Result"), rows, "Expectations")


def measurements_table(summary: Summary) -> Table:
    """The metrics that no expectation bounds."""
    expected = {expectation.metric for expectation in summary.expectations}
    rows = [
        (Named(term(name).words, name), term(name).figure(value))
        for name, value in summary.metrics.items()
        if name not in expected
    ]
    return Table(("What", "Measured"), rows, "Other measurements")
