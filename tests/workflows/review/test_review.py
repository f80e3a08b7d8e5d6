"""`aquatwin review`, in Chromium and through the requests that its page makes."""

import http.client
import json
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait

from aquatwin.hw_adapters.video.stills import read_still
from aquatwin.perception.labels.yolo import read_described
from aquatwin.workflows.review.server import ReviewPage
from aquatwin.workflows.review.session import subject_in
from tests.missions.fishway.staging import GREEN, RedDetector, empty, leftward
from tests.workflows.count.counting import NOON, film, metrics, page, table
from tests.workflows.inspect.test_inspect import PAN_PX, net

TIMEOUT_S = 120
FISH = {"kept": True, "label": "fish", "direction": "upstream"}


@pytest.fixture
def counted(count):
    """1 and 3 are passages. 2 is green, and so not taken for a fish."""
    count(film(NOON, leftward() + leftward(colour=GREEN) + leftward()))


@contextmanager
def command():
    """Gives the address and the process, which is killed at the end."""
    program = [sys.executable, "-c", "from aquatwin.cli.app import main; main()"]
    arguments, root = ["review", Path("out").absolute()], Path(__file__).parents[3]
    with subprocess.Popen(program + arguments, cwd=root, stdout=subprocess.PIPE) as process:
        try:
            yield process.stdout.readline().decode().strip(), process
        finally:
            process.kill()


def served():
    return ReviewPage(Path("out"), subject_in(Path("out")), lambda: None)


def request(server, name, body=None, **headers):
    connection = http.client.HTTPConnection("127.0.0.1", server.server_port, timeout=TIMEOUT_S)
    method, content = ("GET", None) if body is None else ("POST", json.dumps(body))
    path = urlsplit(server.url).path + name
    connection.request(method, path, content, {"Origin": server.origin, **headers})
    response = connection.getresponse()
    return response.status, response.read()


class Reviewer:
    def __init__(self, browser):
        self.browser, self._wait = browser, WebDriverWait(browser, TIMEOUT_S, 0.05)

    def press(self, *keys):
        ActionChains(self.browser).send_keys(*keys).perform()

    def sees(self, **texts):
        for name, text in texts.items():
            shown = self.browser.find_element("id", name)
            self._wait.until(lambda _, shown=shown, text=text: text in shown.text, text)

    def sees_video_play(self):
        video = self.browser.find_element("id", "video")
        self._wait.until(lambda _: video.get_property("currentTime") > 0.3)


def test_a_count_is_reviewed_and_outlasts_a_reload_a_kill_and_more_counting(
    counted, count, browser
):
    person = Reviewer(browser)
    with command() as (url, _):
        browser.get(url)
        person.sees(heading="No. 2: not a fish", totals="2 upstream, 0 downstream")
        person.sees_video_play()
        browser.save_screenshot("count.png")
        person.press("a", "t")
        person.sees(totals="2 upstream, 1 downstream", reviewed="2 of 3")
        person.press("s", "<i>ål</i>", Keys.ENTER, "r")
        person.sees(totals="1 upstream, 1 downstream", reviewed="3 of 3", queue="<i>ål</i>")
        person.press("u")
        person.sees(totals="2 upstream, 1 downstream", reviewed="2 of 3")
        browser.refresh()
        person.sees(heading="No. 3", reviewed="2 of 3")
        person.sees_video_play()
        person.press("m")
        person.sees(heading="Added", totals="3 upstream, 1 downstream")
    person.press("r")
    person.sees(problem="has ended")

    count(film("clips/2025-08-14_13-00-00.mp4", leftward()))
    assert metrics("upstream", "downstream", "reviewed_share") == (4, 1, 0.5)
    assert ("1", "<i>ål</i>", "downstream") in table("passages.csv", "id", "species", "direction")
    with command() as (url, process):
        browser.get(url)
        person.sees(totals="4 upstream, 1 downstream", reviewed="2 of 4")
        person.press("r")
        person.sees(reviewed="3 of 4")
        process.terminate()
        assert process.wait(TIMEOUT_S) == 0
    assert metrics() == (3, 1)


def test_an_inspection_is_reviewed(cli, browser, undrawn):
    dive = film("dive.mp4", [net(torn=True, left=PAN_PX * n) for n in range(20)])
    cli("inspect", dive, "--model", "none", "--out", "out")
    person = Reviewer(browser)
    with served() as server:
        browser.get(server.url)
        person.sees(heading="No. 1: hole", totals="1 hole, 0 plastic")
        person.sees_video_play()
        browser.save_screenshot("inspection.png")
        person.press("r")
        person.sees(totals="0 holes")
        cli("report", "out")
    with served() as server:
        browser.get(server.url)
        person.sees(heading="struck out", reviewed="1 of 1")
        person.press("a", "m", "2")
        person.sees(totals="1 hole, 1 plastic item")
    cli("report", "out")
    assert table("defects.csv", "kind", "corrected") == [("hole", "0"), ("plastic", "1")]
    assert "1 of 1, by a person" in page()


def test_only_the_page_itself_may_write_or_read(counted):
    strike = {"id": 1, "decision": FISH | {"kept": False}}
    with served() as server:
        assert request(server, "decide", strike, Origin="https://other.example")[0] == 403
        assert request(server, "decide", strike, Host="other.example")[0] == 403
        assert request(server, "findings", Host="other.example")[0] == 403
        assert request(server, "decide?id=1")[0] == 403
        assert table("corrections.csv", "id") == []
        assert request(server, "decide", strike)[0] == 200


def test_a_persons_own_rows_and_columns_stay_and_a_slip_is_not_saved(counted):
    Path("out/corrections.csv").write_text("id;species;direction;by\n1;carp;;Åse\n", "utf-8")
    with served() as server:
        assert request(server, "decide", {"id": 3, "decision": FISH | {"label": "=eel"}})[0] == 200
        assert request(server, "decide", {"id": 2, "decision": FISH | {"label": "nonee"}})[0] == 400
        assert request(server, "decide", {"id": 9, "decision": FISH})[0] == 400
    assert table("corrections.csv", "id", "species", "by") == [
        ("1", "carp", "Åse"),
        ("3", "'=eel", ""),
    ]


def test_a_clip_that_has_gone_is_named_and_plays_again_once_it_is_counted_in_its_new_place(
    counted, count
):
    Path("clips").rename("archive")
    with served() as server:
        assert b"moved or changed" in request(server, "video?id=1")[1]
        assert request(server, "picture?id=1")[0] == 200
    count("archive")
    with served() as server:
        assert request(server, "video?id=1")[0] == 200


def test_reviewed_frames_are_exported_with_no_fish_in_both_splits(count, cli):
    film(NOON, leftward() + empty(3) + leftward(colour=GREEN) + leftward())
    film("clips/2025-08-14_13-00-00.mp4", leftward())
    count("clips")
    Path("out/corrections.csv").write_text("id,species,direction\n1,carp,\n2,,none\n4,eel,\n")
    assert cli("review", "out", "--export", "labels").status == 0
    splits = read_described(Path("labels/data.yaml")).splits
    names = {k: {tuple(y.label for y in x.labels) for x in images} for k, images in splits.items()}
    assert names == {"train": {("carp",), ()}, "valid": {("eel",)}}
    for labelled in splits["valid"]:
        image = read_still(labelled.path)
        (fish,), (label,) = RedDetector().detect(image), labelled.labels_px(*image.shape[1::-1])
        assert label.box == pytest.approx(fish.box, abs=3)
