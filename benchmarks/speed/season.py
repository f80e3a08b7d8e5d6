"""A season's count, and the time to open its review page."""

import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np
from selenium.webdriver.support.wait import WebDriverWait

from aquatwin.core.passages import Interval
from aquatwin.core.storage.database import with_checksum
from aquatwin.workflows.count.store import STORE_FILE, CountSite, Store, create_store
from aquatwin.workflows.review.server import ReviewPage
from aquatwin.workflows.review.session import subject_in
from benchmarks.speed.timing import Timing, clocked_s
from tests.browser import chromium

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

    def open_page(url: str) -> None:
        browser.get(url)
        WebDriverWait(browser, 60, 0.01).until(lambda _: browser.find_element("id", "heading").text)

    times_s = []
    with tempfile.TemporaryDirectory() as parent, chromium() as browser:
        for number, findings in enumerate((10, 10, 10_000)):  # the first warms the browser
            folder = season(Path(parent, str(number)), findings)
            with ReviewPage(folder, subject_in(folder), lambda: None) as page:
                times_s.append(clocked_s(open_page, page.url))
    return [Timing("`review` page, 10,000 findings", times_s[2], "10", times_s[1], PAGE_AIM_S)]
