"""CSV tables: written for spreadsheets, and read as people and spreadsheets save them."""

import csv
import io
import itertools
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import numpy as np

from aquatwin.core.errors import InputError
from aquatwin.core.storage.files import read_text, replacing

Cell: TypeAlias = str | float | None

MAX_TABLE_BYTES = 100_000_000
MAX_LINES_ABOVE_HEADER = 50
DELIMITERS = ",;\t"
UNKNOWN_CELLS = frozenset({"", "-", "nan", "na", "n/a", "#n/a"})

# A spreadsheet runs text that starts like this, unless an apostrophe stands before it.
_FORMULA = re.compile(r"'*(\s*[=+\-@]|[\t\r])")
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?")
_GROUPED = re.compile(r"[+-]?\d{1,3}([ .,'\u2019])\d{3}(\1\d{3})*((?!\1)[.,]\d+)?")
_THOUSANDS_OR_DECIMAL = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")


class MissingColumns(InputError):
    """A table has no header line with the columns that were asked for."""


def write_table(
    path: Path, columns: Sequence[str], rows: Iterable[Sequence[Cell]], typed_in: bool = False
) -> None:
    """Unknown values (None, NaN) are left empty, truth values become 0 and 1, text stays text.

    A table that will be `typed_in` always gets a byte-order mark, so Excel saves it as UTF-8.
    """
    table = io.StringIO()
    csv.writer(table).writerows(map(_written, row) for row in itertools.chain([columns], rows))
    text = table.getvalue()
    # Excel needs a byte-order mark to read anything but ASCII. It is left out where it can be, as
    # some programs take it for a part of the first column's name.
    with replacing(path) as partial:
        plain = text.isascii() and not typed_in
        partial.write_bytes(text.encode("ascii" if plain else "utf-8-sig", "replace"))


def _written(cell: Cell) -> str:
    if isinstance(cell, str):
        return f"'{cell}" if _FORMULA.match(cell) else cell
    if cell is None or not math.isfinite(cell):
        return ""
    if isinstance(cell, int | np.integer):
        return str(int(cell))
    return f"{float(cell) + 0.0:.10g}"  # adding zero turns -0 into 0


@dataclass(frozen=True, slots=True)
class Row:
    """One line of a table. An optional column that the file lacks reads as empty."""

    path: Path
    line: int
    cells: Mapping[str, str]
    decimal_marks: str  # those that this table is known to use
    header: Sequence[str]  # the columns that the file has, of those read

    def error(self, column: str, problem: str) -> InputError:
        return InputError(f"{self.path}: line {self.line}, column {column}: {problem}")

    def text(self, column: str) -> str:
        cell = self.cells[column]
        return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell

    def optional_number(self, column: str) -> float | None:
        return None if self.cells[column].casefold() in UNKNOWN_CELLS else self.number(column)

    def number(self, column: str) -> float:
        cell = " ".join(self.text(column).replace("\N{MINUS SIGN}", "-").split())
        if _THOUSANDS_OR_DECIMAL.fullmatch(cell):
            if self.decimal_marks != cell[-4]:
                whole = cell[:-4] + cell[-3:]
                raise self.error(
                    column, f"'{cell}' is ambiguous; write {whole}, or for decimals {cell}0"
                )
        elif grouped := _GROUPED.fullmatch(cell):
            cell = cell if _NUMBER.fullmatch(cell) else cell.replace(grouped[1], "")
        if not _NUMBER.fullmatch(cell) or math.isinf(value := float(cell.replace(",", "."))):
            raise self.error(column, f"expected a number, found '{self.cells[column]}'")
        return value

    def integer(self, column: str) -> int:
        value = self.number(column)
        if not value.is_integer():
            raise self.error(column, f"expected a whole number, found '{self.cells[column]}'")
        return int(value)


def read_table(
    path: Path,
    required: Sequence[str],
    optional: Sequence[str] = (),
    others: bool = False,
    text: str | None = None,
) -> list[Row]:
    """The rows under the first line that names every required column, in any order or case.

    With `others`, the columns that were not asked for are read too. `text` stands for the file's.
    """
    text = text or read_text(path, MAX_TABLE_BYTES)
    delimiter, header_line, names = _find_header(path, text, required)
    positions = _positions(
        path, names, (*required, *optional, *filter(None, names if others else ()))
    )
    records = {}
    for line, cells in _records(path, text, delimiter, strict=True):
        if line <= header_line or not any(cells):
            continue
        if any(cells[len(names) :]):
            raise InputError(
                f"{path}: line {line} has more cells than the header; name each column, and "
                f"put quotes around any value that holds a {delimiter!r}"
            )
        found = {column: cells[at] for column, at in positions.items() if at < len(cells)}
        records[line] = dict.fromkeys((*required, *optional), "") | found
    marks = _decimal_marks((cell for row in records.values() for cell in row.values()), delimiter)
    header = tuple(positions)
    return [Row(path, line, cells, marks, header) for line, cells in records.items()]


def possible_headers(path: Path, text: str) -> Iterator[list[str]]:
    """The names on each line that could be the header, for a table whose columns vary."""
    for _, _, names in _top_lines(path, text):
        yield names


def _records(
    path: Path, text: str, delimiter: str, strict: bool = False
) -> Iterator[tuple[int, list[str]]]:
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
    try:
        for cells in reader:
            yield reader.line_num, [cell.strip() for cell in cells]
    except csv.Error as error:
        raise InputError(
            f"{path}: line {reader.line_num} is not CSV ({error}); check its quotes"
        ) from error


def _plain(name: str) -> str:
    """'Size (mm)' and 'size_mm' name the same column."""
    return "_".join(re.findall(r"[^\W_]+", name.casefold()))


def _top_lines(path: Path, text: str) -> Iterator[tuple[str, int, list[str]]]:
    """Each delimiter, with the number and the names of each of the first lines."""
    for delimiter in DELIMITERS:
        for line, cells in _records(path, text, delimiter):
            if line > MAX_LINES_ABOVE_HEADER:
                break
            yield delimiter, line, [_plain(cell) for cell in cells]


def _find_header(path: Path, text: str, required: Sequence[str]) -> tuple[str, int, list[str]]:
    """The delimiter, the header's line number and its names."""
    fewest_missing = list(required)
    for delimiter, line, names in _top_lines(path, text):
        missing = [column for column in required if _plain(column) not in names]
        if not missing:
            while not names[-1]:
                names.pop()
            return delimiter, line, names
        fewest_missing = min(fewest_missing, missing, key=len)
    raise MissingColumns(
        f"{path}: no column named {', '.join(fewest_missing)}; "
        f"the header line must name {', '.join(required)}"
    )


def _positions(path: Path, names: Sequence[str], columns: Sequence[str]) -> dict[str, int]:
    for column in columns:
        if names.count(_plain(column)) > 1:
            raise InputError(f"{path}: two columns are named {column}; remove or rename one")
    return {column: names.index(_plain(column)) for column in columns if _plain(column) in names}


def _decimal_marks(cells: Iterable[str], delimiter: str) -> str:
    """The marks in numbers that can be read only one way, or else the delimiter's usual partner."""
    certain = (c for c in cells if _NUMBER.fullmatch(c) and not _THOUSANDS_OR_DECIMAL.fullmatch(c))
    marks = {mark for cell in certain for mark in ".," if mark in cell}
    return "".join(sorted(marks)) or {",": ".", ";": ","}.get(delimiter, "")
