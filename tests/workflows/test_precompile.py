"""The rehearsals must compile the very signatures that a run calls."""

import subprocess
import sys

import pytest

PROGRAM = """
import sys
from numba.core.event import install_recorder
import aquatwin
from aquatwin.workflows.precompile import STAGES

for stage in STAGES:
    stage()
with install_recorder("numba:compile") as recorder:
    aquatwin.run("net-inspection", overrides={"duration_s": 3}, out=sys.argv[1])
print(*{event.data["dispatcher"].py_func.__module__ for _, event in recorder.buffer})
"""


@pytest.mark.full
def test_after_the_rehearsals_a_run_compiles_nothing_of_the_camera_or_the_mesh(
    tmp_path, monkeypatch
):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("NUMBA_NUM_THREADS", "1")
    compiled = subprocess.check_output([sys.executable, "-c", PROGRAM, tmp_path / "run"], text=True)
    assert "aquatwin.sim.rov.dynamics" in compiled
    assert "aquatwin.sim.camera" not in compiled
    assert "aquatwin.perception.mesh" not in compiled
