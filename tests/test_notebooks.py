"""The notebooks are plain Python, so their cells run here, with no Jupyter."""

import json
import shutil
from pathlib import Path
from types import SimpleNamespace

import matplotlib.pyplot as plt
import numpy as np
import pytest

from tests.conftest import REAL_DATA

NOTEBOOKS = Path(__file__).parents[1] / "notebooks"


def code_cells(path):
    cells = json.loads(path.read_text("utf-8"))["cells"]
    return [cell for cell in cells if cell["cell_type"] == "code"]


@pytest.fixture
def execute(monkeypatch, tmp_path, undrawn):
    """Runs a notebook in an empty folder, and gives its variables.

    Keywords replace the values in its cell that is tagged "parameters".
    """

    def run(name, **parameters):
        variables = {}
        for number, cell in enumerate(code_cells(NOTEBOOKS / f"{name}.ipynb"), start=1):
            exec(compile("".join(cell["source"]), f"{name}, cell {number}", "exec"), variables)
            if "parameters" in cell["metadata"].get("tags", ()):
                variables |= parameters
        return SimpleNamespace(**variables)

    plt.switch_backend("agg")
    monkeypatch.setattr(plt, "show", plt.close)
    monkeypatch.chdir(tmp_path)
    return run


@pytest.mark.parametrize("path", sorted(NOTEBOOKS.glob("*.ipynb")), ids=lambda path: path.stem)
def test_a_notebook_is_stored_without_outputs(path):
    assert not any(cell["outputs"] for cell in code_cells(path))


def test_the_gradient_depends_on_the_water_and_the_range_from_the_mesh_does_not(execute):
    notebook = execute("1-water-and-camera")
    at_1_m = np.abs(notebook.ranges_m - 1).argmin()
    ocean, coast, silty = (each[at_1_m] for each in notebook.gradients.values())
    assert ocean > coast > silty
    ranges_m = [each[at_1_m] for each in notebook.measured_m.values()]
    assert ranges_m == pytest.approx([1, 1, 1], rel=0.03)


def test_the_dive_finds_the_damage_where_it_was_put(execute):
    notebook = execute("2-net-inspection")
    assert notebook.result.summary.passed
    for found, put in zip(notebook.defects, notebook.damage, strict=True):
        assert found.kind == put["kind"]
        assert found.place == pytest.approx((put["along_m"], put["depth_m"]), abs=0.1)


def test_tuned_weights_hold_a_depth_better_than_depth_alone(execute):
    rewards = execute("3-fish-depth-tuning").mean_rewards
    assert rewards["Tuned"] > 2 * rewards["Depth alone"]


def widest_box(labels):
    return max(map(float, labels.read_text().split()[3::5]), default=0), labels.name


def few_deepfish(folder):
    """Seven frames with large fish, or no folder where the set is absent."""
    whole = REAL_DATA / "deepfish"
    for split, count in {"train": 5, "valid": 2}.items():
        for label in sorted(whole.glob(f"labels/{split}/*"), key=widest_box)[-count:]:
            for path in (whole / "data.yaml", *whole.glob(f"*/{split}/{label.stem}.*")):
                copy = folder / path.relative_to(whole)
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, copy)
    return folder


def test_a_little_training_keeps_what_the_fish_detector_knew(execute, tmp_path):
    notebook = execute("4-training", REAL_LABELS=few_deepfish(tmp_path / "few"), RENDERED_FRAMES=6)
    assert notebook.detector.classes == ("fish",)
    assert ("Real" in notebook.data) == REAL_DATA.is_dir()
    assert notebook.after > notebook.before / 2 > 0


@pytest.mark.full
def test_training_without_real_frames_says_so(execute, tmp_path, capsys):
    assert list(execute("4-training", REAL_LABELS=tmp_path / "absent").data) == ["Rendered"]
    assert "no real frames" in capsys.readouterr().out
