import pytest

from aquatwin.controllers.fish.depth import DepthGains
from aquatwin.controllers.fish.onboard import Onboard
from aquatwin.core.fish import ArmJoints, FishCommand, Gait, Syringes
from aquatwin.core.observation import Observation, Reading

SURFACING = Syringes(-1, -1)
SINK = FishCommand(Gait(1.0, 0.2, 0.4), Syringes(0.5, 0.5), arm=ArmJoints(0.1, 1.0, -1.0, 1.0))


@pytest.fixture
def fish():
    return Onboard(DepthGains(), max_depth_m=3.0)


def tick(fish, time_s, depth_m, command=None):
    if command is not None:
        fish.receive(command, time_s)
    fish.update(Observation(time_s, depth_m=Reading(time_s, depth_m)))
    return fish.syringes


def test_a_fish_that_has_heard_nothing_stays_afloat(fish):
    assert tick(fish, 0.0, 0.05) == SURFACING


def test_two_seconds_of_silence_still_the_tail_and_empty_the_syringes_but_keep_the_grip(fish):
    tick(fish, 0.0, 1.0, SINK)
    assert (tick(fish, 2.0, 1.0), fish.gait) == (SINK.syringes, SINK.gait)
    assert (tick(fish, 2.1, 1.0), fish.gait, fish.arm) == (SURFACING, Gait(), SINK.arm)
    assert tick(fish, 2.2, 1.0, SINK) == SINK.syringes


def test_a_silent_pressure_sensor_overrules_any_command(fish):
    fish.receive(SINK, 5.0)
    fish.update(Observation(5.0, depth_m=Reading(4.4, 1.0)))
    assert fish.syringes == SURFACING


def test_past_its_depth_limit_the_fish_obeys_nothing_until_it_is_afloat(fish):
    drives = [tick(fish, t, depth_m, SINK) for t, depth_m in enumerate((2.9, 3.1, 1.0, 0.05))]
    assert drives == [SINK.syringes, SURFACING, SURFACING, SINK.syringes]


def test_a_timed_dive_outlasts_the_link_and_logs_a_reading_a_second(fish):
    fish.receive(FishCommand(depth_m=2.0, dive_s=8.0), 0.0)
    drives = [tick(fish, step / 10, 1.0).fore for step in range(100)]
    assert min(drives[:80]) >= 0
    assert set(drives[80:]) == {-1}
    assert [entry.time_s for entry in fish.unsent_log()] == pytest.approx([2.1, 3.1, 4.1, 5.1])
    fish.receive(FishCommand(log_received=4), 10.0)
    assert [entry.number for entry in fish.unsent_log()] == [4, 5]
