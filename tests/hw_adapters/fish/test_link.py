import os
import select
import socket
import time
from contextlib import closing, contextmanager

import pytest

from aquatwin.core.errors import InputError, RobotFault
from aquatwin.core.fish import FishCommand, Syringes
from aquatwin.core.observation import Observation
from aquatwin.hw_adapters.address import Address
from aquatwin.hw_adapters.fish import emulator
from aquatwin.hw_adapters.fish.framing import Deframer, framed
from aquatwin.hw_adapters.fish.link import FishLink
from aquatwin.hw_adapters.fish.messages import decode_command, encode_command
from aquatwin.hw_adapters.link import updated
from aquatwin.hw_adapters.safety.robot import SafeRobot
from tests.hw_adapters.bench import TIMEOUT_S, wait_until
from tests.hw_adapters.fish.board import Board


@contextmanager
def serial_port(path):
    """A pseudo-terminal at `path`, of which this gives the fish's end."""
    fish_end, our_end = os.openpty()
    path.symlink_to(os.ttyname(our_end))
    with os.fdopen(fish_end, "r+b", buffering=0) as uart, os.fdopen(our_end, "rb"):
        yield uart
    path.unlink()


@pytest.fixture
def link(tmp_path):
    with closing(FishLink(Address.parse(f"fish://{tmp_path}/rfcomm0"))) as link:
        yield link


def waiting_in(uart):
    return uart.read(4096) if select.select([uart], [], [], 0)[0] else b""


def exchange(link, command, uart, board, time_s, depth_m):
    """One tick at each end."""
    link.send(command)
    board.feed(waiting_in(uart), time_s)
    board.update(updated(Observation(0), time_s, depth_m=depth_m))
    uart.write(board.frame)
    return link.state().readings.log


def test_the_firmware_dives_out_of_reach_and_hands_over_its_log(firmware, link, tmp_path):
    board, dive = Board(firmware), FishCommand(depth_m=2.0, dive_s=5)
    with serial_port(tmp_path / "rfcomm0") as uart:
        link.connect()
        wait_until(lambda: exchange(link, dive, uart, board, 0, 0.05) and board.syringes.fore > 0)
    for tick in range(1, 100):
        board.update(updated(Observation(0), tick / 10, depth_m=tick / 100))

    with serial_port(tmp_path / "rfcomm0") as uart:
        wait_until(lambda: exchange(link, FishCommand(), uart, board, 10, 0.05).value)
        log = link.state().readings.log
        assert [entry.depth_m for entry in log.value] == [0.21, 0.31, 0.41]
        assert [log.time_s - entry.time_s for entry in log.value] == pytest.approx([7.9, 6.9, 5.9])
        thanks = FishCommand(log_received=3)
        wait_until(lambda: not exchange(link, thanks, uart, board, 10, 0.05).value)


def test_commands_that_come_too_fast_are_skipped_but_never_the_last(link, tmp_path):
    with serial_port(tmp_path / "rfcomm0") as uart:
        link.connect()
        started_s = time.monotonic()
        for count in range(100):
            link.send(FishCommand(syringes=Syringes(count / 100, 0)))
            time.sleep(0.002)
        link.send(FishCommand())
        link.disarm()
        link.close()
        sent = waiting_in(uart)
    assert len(sent) <= 960 * (time.monotonic() - started_s)
    assert [decode_command(message) for message in Deframer().feed(sent)][-2:] == [
        FishCommand()
    ] * 2


def test_a_missing_port_is_named(link):
    with pytest.raises(RobotFault, match=r"cannot connect: .*rfcomm0"), SafeRobot(link):
        pass


@pytest.mark.parametrize(
    ("url", "fix"),
    [
        ("fish://", "name the serial port"),
        ("fish://127.0.0.1", "fish://HOST:PORT"),
        ("fish://127.0.0.1:1?baud=4800", "from 9600 up"),
        ("fish://127.0.0.1:1?buad=9600", "did you mean 'baud'"),
    ],
)
def test_no_port_is_guessed(url, fix):
    with pytest.raises(InputError, match=fix):
        FishLink(Address.parse(url))


def test_the_emulator_is_as_slow_as_9600_baud_and_finishes_a_dive_unheard(monkeypatch):
    monkeypatch.setattr(emulator, "SILENCE_S", 0.0)
    dive = framed(encode_command(FishCommand(depth_m=2.0, dive_s=100)))
    with emulator.FishEmulator() as fish:
        started_s = time.monotonic()
        with socket.create_connection(("127.0.0.1", fish.line.port), TIMEOUT_S) as client:
            client.sendall(dive.rjust(480, b"\0"))
            wait_until(lambda: fish.driven)
        assert time.monotonic() - started_s > 0.49
    assert fish.command().depth_m == 2.0
    assert 100 - TIMEOUT_S < fish.command().dive_s < 100
