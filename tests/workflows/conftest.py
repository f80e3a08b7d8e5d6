import os
import shutil

import pytest
from selenium import webdriver

from tests.missions.fishway.staging import RedDetector

QUIET_CHROMIUM = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --no-proxy-server --window-size=1300,800"
)


@pytest.fixture
def count(cli, monkeypatch):
    """Runs `aquatwin count` into `out`, with a detector that takes whatever is red for a fish."""
    monkeypatch.setattr("aquatwin.workflows.count.start.OnnxDetector", RedDetector)
    monkeypatch.setattr("aquatwin.reporting.fishway.report.figures", lambda _: [])
    usual = "--upstream", "left", "--timezone", "Europe/Oslo", "--out", "out"
    return lambda *arguments: cli("count", *usual, *arguments)


@pytest.fixture
def browser():
    if not (shutil.which("chromium") and shutil.which("chromedriver")):
        pytest.skip("chromium and chromedriver are not on the PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in QUIET_CHROMIUM.split():
        options.add_argument(flag)
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as driver:
        yield driver
