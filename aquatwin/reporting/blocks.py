"""The parts that a page is built from. Each has a macro of its name in templates/blocks.html."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Literal, NamedTuple, Self, TypeAlias
from urllib.parse import quote

from aquatwin.core.arrays import Image
from aquatwin.core.numerics.images import shrunk
from aquatwin.hw_adapters.video.stills import encode_jpeg

Tone = Literal["good", "bad", "warning"]

PICTURE_SIDE_PX = 960  # the width of the page


def data_url(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def _picture_url(image: Image) -> str:
    return data_url("image/jpeg", encode_jpeg(shrunk(image, PICTURE_SIDE_PX)))


@dataclass(frozen=True)
class Banner:
    """The verdict at the head of a page."""

    tone: Tone
    headline: str
    detail: str = ""


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Text:
    text: str


@dataclass(frozen=True)
class Notice:
    """Something that the reader must not miss."""

    text: str


class Fact(NamedTuple):
    label: str
    value: str
    note: str = ""


@dataclass(frozen=True)
class Facts:
    """A row of headline figures."""

    facts: Sequence[Fact]


@dataclass(frozen=True)
class Badge:
    """A coloured word in a table."""

    text: str
    tone: Tone


@dataclass(frozen=True)
class Table:
    """One with no rows is left off the page."""

    columns: Sequence[str]
    rows: Sequence[Sequence[str | float | Badge | None]]
    title: str = ""


@dataclass(frozen=True)
class Plot:
    """Made by the functions of `reporting.plots`."""

    url: str
    title: str
    caption: str = ""


@dataclass(frozen=True)
class Picture:
    url: str  # empty leaves only the words
    title: str = ""
    caption: str = ""
    clip: str = ""  # the path, from the page, of a video to link to

    @classmethod
    def of(cls, image: Image, title: str = "", caption: str = "", clip: str = "") -> Self:
        return cls(_picture_url(image), title, caption, clip)


@dataclass(frozen=True)
class Pictures:
    pictures: Sequence[Picture]


class Pair(NamedTuple):
    title: str
    caption: str
    before: Picture
    after: Picture


@dataclass(frozen=True)
class Pairs:
    pairs: Sequence[Pair]


@dataclass(frozen=True)
class Video:
    url: str
    title: str = ""
    caption: str = ""

    @classmethod
    def embedded(cls, path: Path, title: str = "", caption: str = "") -> Self:
        """Copied into the page, so keep it to a few megabytes."""
        return cls(data_url("video/mp4", path.read_bytes()), title, caption)

    @classmethod
    def beside(cls, path_from_page: PurePath, title: str = "", caption: str = "") -> Self:
        return cls(quote(path_from_page.as_posix()), title, caption)


class Span(NamedTuple):
    """A stretch of a timeline, with its ends as shares of the whole."""

    start: float
    end: float
    tone: Tone
    hint: str


class Mark(NamedTuple):
    at: float  # share of the timeline
    label: str


@dataclass(frozen=True)
class Timeline:
    title: str
    note: str
    spans: Sequence[Span]
    marks: Sequence[Mark]
    ticks: Sequence[Mark]


@dataclass(frozen=True)
class Legend:
    entries: Sequence[Badge]


Block: TypeAlias = (
    Heading | Text | Notice | Facts | Table | Plot | Pictures | Pairs | Video | Timeline | Legend
)


def section(heading: str, blocks: Sequence[Block]) -> list[Block]:
    """One with nothing in it has no heading either."""
    return [Heading(heading), *blocks] if blocks else []


def left_out(total: int, shown: int, where: str) -> list[Block]:
    return [Text(f"{total - shown} more are in {where}.")] if total > shown else []
