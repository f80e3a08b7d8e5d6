"""history.csv: each epoch's losses, with the validation scores where there are any."""

from pathlib import Path

from aquatwin.core.storage.tables import read_table, write_table
from aquatwin.reporting.blocks import Plot
from aquatwin.reporting.plots import Line, time_series
from aquatwin.workflows.models.pages import METRIC_NAMES

HISTORY_FILE = "history.csv"
LOSS_NAMES = {
    "class_loss": "Class",
    "box_loss": "Box",
    "dfl_loss": "DFL",
    "defect_loss": "Defect",
    "measure_loss": "Measures",
}
SCORE_NAMES = {key: METRIC_NAMES[key] for key in ("map50", "map50_95", "accuracy")}
COLUMNS = (*LOSS_NAMES, *SCORE_NAMES)


class History:
    def __init__(self, folder: Path, epochs_done: int) -> None:
        self._path = folder / HISTORY_FILE
        self._epochs: dict[int, dict[str, float | None]] = {}
        if self._path.exists():
            for row in read_table(self._path, ("epoch",), optional=COLUMNS)[:epochs_done]:
                self._epochs[row.integer("epoch")] = {x: row.optional_number(x) for x in COLUMNS}

    def record(self, epoch: int, values: dict[str, float]) -> None:
        self._epochs.setdefault(epoch, {}).update(values)
        rows = [(epoch, *map(row.get, COLUMNS)) for epoch, row in self._epochs.items()]
        write_table(self._path, ("epoch", *COLUMNS), rows)

    def curves(self) -> list[Plot]:
        return [
            time_series(title, y_label, lines, x_label="Epoch")
            for title, y_label, lines in (
                ("Validation", "Score", self._lines(SCORE_NAMES)),
                ("Training loss", "Loss", self._lines(LOSS_NAMES)),
            )
            if lines
        ]

    def _lines(self, names: dict[str, str]) -> list[Line]:
        lines = []
        for column, name in names.items():
            known = {e: x for e, row in self._epochs.items() if (x := row.get(column)) is not None}
            if len(known) > 1:  # one point draws no line
                lines.append(Line(name, list(known), list(known.values())))
        return lines
