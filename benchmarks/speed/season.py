"""A season's count: opening its review page, and scoring it against a manual count."""

import os
import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np
from selenium import webdriver
from selenium.webdriver.support.wait import WebDriverWait

from aquatwin.core.passages import Interval
from aquatwin.core.storage.database import with_checksum
from aquatwin.core.storage.tables import write_table
from aquatwin.reporting.fishway.manual import read_manual, score_against
from aquatwin.workflows.count.store import STORE_FILE, CountSite, Store, create_store
from aquatwin.workflows.review.server import ReviewPage
from aquatwin.workflows.review.session import subject_in
from benchmarks.speed.timing import Timing, clocked_s

START_S = 1_755_000_000
INTERVAL_S = 3.0  # between fish, on average: a salmon run at its height
PAGE_AIM_S = 1.0


def season(folder: Path, passages: int) -> Path:
    rng = np.random.default_rng(0)
    times_s = START_S + rng.exponential(INTERVAL_S, passages).cumsum()
    rows = (
        with_checksum((number, "camera", time_s, "fish", "upstream", rng.random(), None))
        for number, time_s in enumerate(times_s.tolist(), 1)
    )
    folder.mkdir()
    create_store(folder, CountSite(upstream="left", zone=ZoneInfo("UTC")))
    with closing(sqlite3.connect(folder / STORE_FILE)) as database, database:
        database.executemany("INSERT INTO passages VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)
    with Store(folder) as store:
        store.save_interval(Interval(START_S, float(times_s[-1]), "watching"))
    return folder


def measure_review() -> list[Timing]:
    """From asking for the page until it shows the first finding."""
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in ("--headless", "--disable-background-networking", "--no-proxy-server"):
        options.add_argument(flag)
    if os.name == "posix" and os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    service = webdriver.ChromeService(shutil.which("chromedriver"))

    def open_page(url: str) -> None:
        browser.get(url)
        WebDriverWait(browser, 60, 0.01).until(lambda _: browser.find_element("id", "heading").text)

    times_s = []
    with tempfile.TemporaryDirectory() as parent, webdriver.Chrome(options, service) as browser:
        for number, findings in enumerate((10, 10, 10_000)):  # the first warms the browser
            folder = season(Path(parent, str(number)), findings)
            with ReviewPage(folder, subject_in(folder), lambda: None) as page:
                times_s.append(clocked_s(open_page, page.url))
    return [Timing("`review` page, 10,000 findings", times_s[2], "10", times_s[1], PAGE_AIM_S)]


def measure_scoring() -> list[Timing]:
    def scoring_s(passages: int) -> float:
        with tempfile.TemporaryDirectory() as parent:
            with Store(season(Path(parent, "count"), passages)) as store:
                count = store.count()
            manual = Path(parent, "manual.csv")
            rows = ((count.clock.spoken(x.time_s), x.direction) for x in count.entries)
            write_table(manual, ("time", "direction"), rows)
            return clocked_s(lambda: score_against(read_manual(manual), count, "left"))

    work = "Scoring 100,000 passages against a manual count"
    return [Timing(work, scoring_s(100_000), "10,000, ten times", 10 * scoring_s(10_000))]
