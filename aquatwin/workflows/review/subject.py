"""What the review page needs to know of a results folder, whichever command made it."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol, TypeAlias

from pydantic import BaseModel, Field

from aquatwin.core.detection import Box
from aquatwin.core.passages import Direction, Glimpse
from aquatwin.core.storage.tables import Row
from aquatwin.perception.tracking.framing import WHOLE

Cells: TypeAlias = dict[str, str]  # of a row of corrections.csv, by column


class Decision(BaseModel, frozen=True):
    """What a finding is taken to be."""

    kept: bool
    label: str = Field(min_length=1, max_length=100, pattern=r"^[^\x00-\x1f]+$")  # species or kind
    direction: Direction | None = None  # of a fish


class Item(NamedTuple):
    """A finding, as the program left it."""

    id: int
    found: Decision
    confidence: float
    reason: str  # why it was not kept
    moment: str  # in words


class MarkedMoment(NamedTuple):
    """A moment in a file, and what to mark about it."""

    source: str
    path: Path | None  # None: there is no such file, or it has changed
    time_s: float
    is_video: bool = True
    crop: Box = WHOLE
    vertical: bool = False
    boxes: Sequence[Glimpse] = ()  # in shares of the framed picture, and times within the file
    origin_s: float = 0.0  # when the file starts, on one clock for all the footage
    in_pixels: bool = False  # the boxes are not in shares, but in the file's own pixels


class ReviewSubject(Protocol):
    """A count, or an inspection."""

    title: str
    columns: Sequence[str]  # of corrections.csv
    labels: Sequence[str]  # to offer
    directed: bool  # its findings go upstream or downstream
    items: dict[int, Item]  # the least certain first
    sources: Sequence[str]

    def scene(self, number: int) -> MarkedMoment: ...

    def footage(self, source: int, time_s: float) -> MarkedMoment:
        """Of one of `sources`, in which a person looks for what was missed."""

    def picture(self, number: int) -> Path | None: ...

    def cells(self, item: Item, decision: Decision) -> Cells: ...

    def added_cells(self, decision: Decision) -> Cells: ...

    def moment_cells(self, scene: MarkedMoment) -> Cells:
        """Those that say where an added finding is."""

    def apply(self, rows: Sequence[Row]) -> "ReviewOutcome":
        """Raises InputError for a row that is wrong."""


class Added(NamedTuple):
    decision: Decision
    moment: str
    scene: MarkedMoment


class ReviewOutcome(NamedTuple):
    totals: str
    decisions: Mapping[int, Decision]
    added: Sequence[Added]  # one for each row with no id, in their order
