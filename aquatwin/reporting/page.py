"""report.html: one self-contained page, with the verdict first."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from importlib.metadata import version
from pathlib import Path

import jinja2

from aquatwin.core.storage.files import replacing
from aquatwin.reporting.blocks import Banner, Block
from aquatwin.reporting.wording import day, readable

REPORT_FILE = "report.html"


@dataclass(frozen=True)
class Page:
    title: str
    subtitle: str
    banner: Banner
    blocks: Sequence[Block]


def write_page(folder: Path, page: Page) -> Path:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("aquatwin.reporting"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"readable": readable, "day": day, "kind": lambda x: type(x).__name__}
    html = templates.get_template("page.html").render(
        page=page, version=version("aquatwin"), made=datetime.now()
    )
    path = folder / REPORT_FILE
    with replacing(path) as partial:
        partial.write_text(html, "utf-8", errors="replace")
    return path
