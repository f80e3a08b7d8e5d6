"""corrections.csv as the review page changes it: one row at a time, and saved at once."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from aquatwin.core.errors import InputError
from aquatwin.core.storage.tables import Row, write_table
from aquatwin.reporting.corrections import CORRECTIONS_FILE, read_corrections
from aquatwin.workflows.review.subject import Cells, ReviewOutcome, ReviewSubject


class RowEdit(NamedTuple):
    before: Cells | None  # None: there was no such row
    after: Cells | None


class Ledger:
    """The corrections file, read again for each change so that a person may also edit it."""

    def __init__(self, folder: Path, subject: ReviewSubject) -> None:
        self._folder, self._subject = folder, subject
        self._history: list[RowEdit] = []

    def outcome(self) -> ReviewOutcome:
        return self._subject.apply(self._rows())

    def set(self, number: int, cells: Cells | None) -> ReviewOutcome:
        """The row of one finding, whose other cells stay. None deletes it."""
        mine = (row for row in self._rows() if row.text("id") and row.integer("id") == number)
        before = next(map(_cells, mine), None)
        after = None if cells is None else {**(before or {}), "id": str(number), **cells}
        return self._record(RowEdit(before, after))

    def set_added(
        self, position: int | None, edit: Callable[[Cells], Cells | None]
    ) -> ReviewOutcome:
        """The row at this position among those with no id, or with None a new one."""
        added = [_cells(row) for row in self._rows() if not row.text("id")]
        before = None if position is None else added[position]
        return self._record(RowEdit(before, edit(before or {})))

    def undo(self) -> tuple[RowEdit, ReviewOutcome]:
        if not self._history:
            raise InputError("There is nothing to undo. Backspace takes back any one decision.")
        change = self._history.pop()
        return change, self._make(RowEdit(change.after, change.before))

    def _record(self, change: RowEdit) -> ReviewOutcome:
        change = RowEdit(*(x and {k: v.strip() for k, v in x.items() if v.strip()} for x in change))
        outcome = self._make(change)
        self._history.append(change)
        return outcome

    def _make(self, change: RowEdit) -> ReviewOutcome:
        rows = self._rows()
        table = [_cells(row) for row in rows]
        if change.before and change.before not in table:
            raise InputError(f"That row of {CORRECTIONS_FILE} has since been edited.")
        at = table.index(change.before) if change.before else len(table)
        table[at : at + 1] = [change.after] if change.after else []
        theirs = rows[0].header if rows else ()
        columns = tuple(dict.fromkeys((*theirs, *self._subject.columns)))
        outcome = self._subject.apply(self._as_rows(table, columns, rows))  # a slip is not saved
        path = self._folder / CORRECTIONS_FILE
        write_table(path, columns, ([x.get(c, "") for c in columns] for x in table), typed_in=True)
        with path.open("rb+") as file:
            os.fsync(file.fileno())
        return outcome

    def _rows(self) -> list[Row]:
        return read_corrections(self._folder, self._subject.columns)

    def _as_rows(self, table: list[Cells], columns: Sequence[str], old: list[Row]) -> list[Row]:
        path, blank = self._folder / CORRECTIONS_FILE, dict.fromkeys(columns, "")
        marks = old[0].decimal_marks if old else "."
        return [Row(path, line, blank | x, marks, columns) for line, x in enumerate(table, 2)]


def _cells(row: Row) -> Cells:
    return {column: row.text(column) for column, cell in row.cells.items() if cell}
