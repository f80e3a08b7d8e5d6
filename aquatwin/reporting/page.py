"""report.html: one self-contained page, with the verdict first."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from importlib.metadata import version
from numbers import Integral
from pathlib import Path

import jinja2

from aquatwin.core.storage.files import replacing
from aquatwin.reporting.blocks import Banner, Block

REPORT_FILE = "report.html"
UNKNOWN = "\N{EN DASH}"


@dataclass(frozen=True)
class Page:
    title: str
    subtitle: str
    banner: Banner
    blocks: Sequence[Block]


def readable(number: float | None) -> str:
    """A number with as many digits as a person wants to read."""
    if number is None or not math.isfinite(number):
        return UNKNOWN
    if isinstance(number, Integral) or abs(number) >= 1000:
        return f"{number:.0f}"
    return f"{number:.4g}"


def write_page(folder: Path, page: Page) -> Path:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("aquatwin.reporting"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["readable"] = readable
    templates.filters["kind"] = lambda block: type(block).__name__
    html = templates.get_template("page.html").render(
        page=page, version=version("aquatwin"), made=datetime.now()
    )
    path = folder / REPORT_FILE
    with replacing(path) as partial:
        partial.write_text(html, "utf-8", errors="replace")
    return path
