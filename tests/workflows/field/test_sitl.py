"""`emulate ardusub-sitl`. The firmware's own runs need AQUATWIN_SITL to name its program."""

import json
import socket
import struct
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from aquatwin.core.autopilot import HullState
from aquatwin.hw_adapters.ardusub.sitl import backend, emulator
from aquatwin.workflows.field import emulate
from tests.hw_adapters.ardusub.rig import sitl_program
from tests.workflows.field.missions import through_emulator

COMMAND = ("emulate", "ardusub-sitl", "--scenario", "net-approach", "--out", "twin")


@pytest.fixture(autouse=True)
def _unhurried(monkeypatch):
    monkeypatch.setattr(backend, "USUAL_PORT", 0)  # where no SITL of anyone else's sends
    monkeypatch.setattr(emulator, "START_S", 0.5)
    monkeypatch.setattr(emulate, "rehearse", lambda _: None)


def test_with_no_sitl_it_says_so_and_how_to_start_one(cli):
    result = cli(*COMMAND)
    assert result.status == 2
    assert result.out.startswith("--robot ardusub://127.0.0.1:")
    assert "No SITL is connected" in result.err
    assert f"--defaults {Path('twin/sitl.parm').absolute()}" in result.err
    assert "FRAME_CONFIG 2\n" in Path("twin/sitl.parm").read_text()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--sitl", "gone"], "--sitl gone: No such file"),
        (["--set", "vehicle=blueye"], "eight thrusters"),
    ],
)
def test_what_sitl_cannot_run_is_refused(cli, options, message):
    result = cli(*COMMAND, *options)
    assert (result.status, message in result.err) == (2, True), result.err


def test_a_frame_is_answered_once_with_what_an_imu_would_feel():
    def frame(count, pulse_us):
        sitl.send(struct.pack("<HHI16H", 18458, 400, count, *[pulse_us] * 16))

    east_and_speeding_up = HullState(
        np.array([1.0, 2, 3]), np.array([0, 0, np.pi / 2]), np.array([0, 0.01, 0]), np.zeros(3)
    )
    with (
        closing(backend.JsonBackend()) as physics,
        socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as sitl,
        ThreadPoolExecutor(1) as thread,
    ):
        sitl.connect(("127.0.0.1", physics.port))
        frame(0, 1500)
        frame(0, 1500)
        assert physics.receive(5)
        step = thread.submit(physics.step, east_and_speeding_up, 0.01)
        state = json.loads(sitl.recv(1000))
        frame(1, 1600)
        step.result()
    assert physics.outputs_us[0] == 1600
    assert (state["timestamp"], state["position"]) == (0.01, [1, 2, 3])
    assert state["imu"]["accel_body"] == pytest.approx([1, 0, -9.81], abs=0.01)


@pytest.mark.full
@pytest.mark.parametrize("seed", [1, 2, 3])
@pytest.mark.parametrize("scenario", ["net-approach", "net-inspection"])
def test_a_mission_meets_its_bounds_behind_the_firmware(tmp_path, scenario, seed):
    options = ("--sitl", sitl_program())
    _, twin = through_emulator(tmp_path, "ardusub-sitl", scenario, *options, seed=seed)
    assert {expectation["status"] for expectation in twin["expectations"]} == {"met"}
