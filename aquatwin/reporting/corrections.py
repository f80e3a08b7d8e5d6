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
from aquatwin.core.storage.tables import Cell, Row, read_table, write_table
from aquatwin.reporting.blocks import Aside, Fact, Notice
from aquatwin.reporting.wording import UNKNOWN, percent

CORRECTIONS_FILE = "corrections.csv"
STRUCK_OUT = "none"


def offer_corrections(folder: Path, columns: Sequence[str]) -> None:
    """Leave an empty table to fill in, unless there is one."""
    if not (folder / CORRECTIONS_FILE).exists():
        write_table(folder / CORRECTIONS_FILE, columns, (), typed_in=True)


def read_corrections(folder: Path, columns: Sequence[str]) -> list[Row]:
    """With any columns of the person's own."""
    path = folder / CORRECTIONS_FILE
    return read_table(path, ("id",), columns, others=True) if path.exists() else []


def how_to_correct(noun: str, details: str) -> Aside:
    return Aside(
        f"To check each {noun} on video, run “aquatwin review” on this folder. Or add a row to "
        f"{CORRECTIONS_FILE} with its number as the id and the right {details} (“{STRUCK_OUT}” "
        "strikes it out, and a row with no id adds one), and then run “aquatwin report”."
    )


def reviewed_fact(reviewed: int, findings: int) -> Fact:
    share = percent(reviewed / findings) if findings else UNKNOWN
    return Fact("Reviewed", share, f"{reviewed} of {findings}, by a person")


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
