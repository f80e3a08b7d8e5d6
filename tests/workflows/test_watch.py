import http.client
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

from selenium.webdriver.support.wait import WebDriverWait

from aquatwin.core.commands import RovCommand
from aquatwin.hw_adapters.safety.robot import SafeRobot
from aquatwin.reporting.live.display import Display
from aquatwin.reporting.live.server import LivePage
from aquatwin.scenarios.loading import load_scenario
from aquatwin.scenarios.loop import run_loop
from aquatwin.workflows.watch import watching
from tests.hw_adapters.fault_suite import Pusher
from tests.hw_adapters.safety.stand_in import StandInLink


def test_the_page_shows_a_run_in_chromium_and_its_stop_button_ends_it(browser, tmp_path):
    scenario = load_scenario("net-backoff")
    twin, mission, wait = (
        scenario.build_twin(),
        scenario.build_mission(),
        WebDriverWait(browser, 120),
    )
    with watching("<i>Pen 7</i>", twin) as watch, ThreadPoolExecutor() as threads:
        run = threads.submit(run_loop, twin, mission, 120, watch.listeners)
        browser.get(watch.url)
        wait.until(lambda _: "Distance to the net" in browser.find_element("id", "tables").text)
        wait.until(lambda _: browser.find_element("id", "picture").get_property("naturalWidth"))
        assert browser.find_element("id", "title").text == "<i>Pen 7</i>"
        browser.save_screenshot(tmp_path / "live.png")
        browser.find_element("id", "stop").click()
        assert run.result().reason == "stopped from the live page"
    wait.until(lambda _: browser.find_element("id", "state").text == "no answer")


def test_stop_ends_a_field_run_that_is_not_armed():
    robot = SafeRobot(StandInLink())
    with watching("run", robot) as watch:
        page = urlsplit(watch.url)
        connection = http.client.HTTPConnection(page.netloc, timeout=30)
        connection.request("POST", f"{page.path}stop", headers={"Origin": f"http://{page.netloc}"})
        assert connection.getresponse().status == 200
        ending = run_loop(robot, Pusher(RovCommand()), 5, watch.listeners)
    assert ending.reason == "stopped from the live page"


def test_only_the_page_itself_can_press_a_button_or_read_the_run():
    presses = []
    with LivePage("run", Display(), str, {"resume": lambda: presses.append(1)}) as page:
        secret = urlsplit(page.url).path

        def status(method, path, **headers):
            connection = http.client.HTTPConnection("127.0.0.1", page.server_port, timeout=30)
            connection.request(method, path, headers=headers)
            return connection.getresponse().status

        assert status("POST", "/resume", Origin=page.origin) == 403
        assert status("POST", f"{secret}resume", Origin="https://other.example") == 403
        assert status("POST", f"{secret}resume") == 403
        assert status("GET", f"{secret}resume") == 403
        assert status("GET", f"{secret}state", Host="other.example") == 403
        assert status("GET", "/state") == 403
        assert presses == []
        assert status("POST", f"{secret}resume", Origin=page.origin) == 200
        assert presses == [1]
