from xml.etree import ElementTree

import pytest

from aquatwin.reporting.junit import write_junit
from aquatwin.reporting.summary import Expectation, Summary


def test_each_expectation_is_a_test_and_each_way_to_fail_shows(tmp_path):
    metrics = {"contacts": 2, "coverage": 1.0}
    expectations = [Expectation.check(name, metrics, at_most=1) for name in metrics]
    expectations += [Expectation.check("absent", {}, 1).without_value("not scored", "no truth")]
    scored = Summary(command="run", scenario='a <"&\x07>', expectations=expectations, wall_time_s=2)
    stopped = Summary(command="run", aborted="lost", verdict="inconclusive", wall_time_s=1)
    write_junit(tmp_path, [scored, stopped])

    root = ElementTree.parse(tmp_path / "junit.xml").getroot()
    assert [root.get(key) for key in ("tests", "failures", "errors", "skipped")] == list("6211")
    assert root[0].get("name") == 'a <"&?>'
    assert root.find(".//*[@name='contacts']/failure").get("message") == "2, expected at most 1"
    assert root[1].find(".//error").get("message") == "lost"


@pytest.mark.usefixtures("undrawn")
def test_a_run_of_several_scenarios_writes_one_file_for_all(cli, tmp_path):
    result = cli("run", "fish-cruise", "fish-depth-hold", "--set", "duration_s=1", "--out", "runs")
    root = ElementTree.parse(tmp_path / "runs" / "junit.xml").getroot()
    assert [suite.get("name") for suite in root] == ["fish-cruise", "fish-depth-hold"]
    assert result.status == 1
    assert int(root.get("failures")) > 0
