"""corrections.csv: what a person changed after looking at a report's pictures.

Counts and net surveys follow one convention. A row with an id changes that finding, and an empty
cell changes nothing. A row without an id adds a finding. The program's own answers are never
altered, so deleting a row undoes it.
"""

import hashlib
import itertools
from collections.abc import Container, Iterable, Iterator, Sequence
from pathlib import Path

from aquatwin.core.storage.files import replacing
from aquatwin.core.storage.tables import Cell, Row, write_table
from aquatwin.reporting.blocks import Aside, Notice

CORRECTIONS_FILE = "corrections.csv"
STRUCK_OUT = "none"


def offer_corrections(folder: Path, columns: Sequence[str]) -> None:
    """Leave an empty table to fill in, unless there is one."""
    if not (folder / CORRECTIONS_FILE).exists():
        # With a byte-order mark, Excel saves what is typed into it as UTF-8.
        with replacing(folder / CORRECTIONS_FILE) as partial:
            partial.write_bytes(f"{','.join(columns)}\r\n".encode("utf-8-sig"))


def how_to_correct(noun: str, details: str) -> Aside:
    return Aside(
        f"To change a {noun}, add a row to {CORRECTIONS_FILE} with its number as the id and the "
        f"right {details} (“{STRUCK_OUT}” strikes it out). A row with no id adds one. Then run "
        "“aquatwin report” on this folder."
    )


def numbered(
    rows: Iterable[Row], known: Container[int | None], noun: str
) -> Iterator[tuple[int | None, Row]]:
    """Each row with the id of the finding that it changes, or with None if it adds one."""
    changed: set[int] = set()
    for row in rows:
        if not row.text("id"):
            yield None, row
            continue
        number = row.integer("id")
        if number in changed:
            raise row.error("id", f"{noun} {number} is corrected twice; keep one row for it")
        if number not in known:
            raise row.error("id", f"there is no {noun} {number}; to add one, leave id empty")
        changed.add(number)
        yield number, row


def write_findings(path: Path, columns: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
    """If a person has edited this table in place of corrections.csv, their work is set aside."""
    checksum = path.with_name(f".{path.stem}.sha256")
    if path.exists() and checksum.exists() and checksum.read_bytes() != _digest(path):
        copies = (path.with_stem(f"{path.stem}-edited-{number}") for number in itertools.count(1))
        path.rename(next(copy for copy in copies if not copy.exists()))
    checksum.unlink(missing_ok=True)
    write_table(path, columns, rows)
    with replacing(checksum) as partial:
        partial.write_bytes(_digest(path))


def set_aside_notices(path: Path) -> list[Notice]:
    return [
        Notice(
            f"{path.name} had been edited, and was kept as {copy.name}. Those edits are not "
            f"counted here: put them in {CORRECTIONS_FILE}, and delete that file."
        )
        for copy in sorted(path.parent.glob(f"{path.stem}-edited-*.csv"))
    ]


def _digest(path: Path) -> bytes:
    return hashlib.sha256(path.read_bytes()).digest()
