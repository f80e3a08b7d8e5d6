"""The regression suite at full size. Each kind's own tests run its scenarios shortened."""

import pytest

from aquatwin.scenarios.loading import builtin_names, load_scenario
from aquatwin.workflows.run import run_scenario

CASES = [pytest.param(name, {}, id=name) for name in builtin_names()] + [
    pytest.param(name, {"vehicle": "blueye"}, id=f"{name}-blueye")
    for name in builtin_names()
    if name.startswith("net-") and not name.startswith("net-pool")  # which has a Blueye already
]
# On some seeds these miss their own bound on recall (docs/counting.md). They may not fall further.
RECALL_FLOORS = {"fishway": 0.9, "fishway-busy": 0.75}


@pytest.mark.full
@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(("name", "overrides"), CASES)
def test_every_builtin_scenario_meets_its_expectations(name, overrides, seed, tmp_path):
    summary = run_scenario(load_scenario(name, seed=seed, overrides=overrides), tmp_path).summary
    if name in RECALL_FLOORS and [x.metric for x in summary.missed] == ["recall"]:
        assert summary.aborted is None
        assert summary.metrics["recall"] >= RECALL_FLOORS[name]
        pytest.xfail(f"a recall of {summary.metrics['recall']:.2f} is short of the bound")
    assert summary.passed, (summary.aborted, summary.missed, summary.verdict)
    (tmp_path / "run.mcap").unlink()  # together they would fill gigabytes
