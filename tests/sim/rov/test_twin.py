import math
import subprocess
import sys

import numpy as np
import pytest

from aquatwin.controllers.net_following import NetFollower, NetGains
from aquatwin.core.commands import Command, RovCommand
from aquatwin.core.errors import InputError, RobotFault
from aquatwin.core.protocols import Twin
from aquatwin.sim.net import DefectSettings, Net, NetSettings
from aquatwin.sim.rov.events import Gust, SedimentCloud, SensorFault
from aquatwin.sim.rov.sensors import RovSensors
from aquatwin.sim.rov.twin import RovStart, SimulatedRov
from aquatwin.sim.rov.vehicle import PRESETS, load_vehicle
from aquatwin.sim.water import Water

NEUTRAL = Water(density_kg_m3=9.0 / 0.00885)  # for the Blueye
SMALL_CAMERA = {"width": 160, "height": 90, "delay_s": 0.0}
NETS = {
    "flat": NetSettings(defects=[DefectSettings(kind="hole", along_m=2.0, depth_m=1.5)]),
    "inside": NetSettings(shape="cylinder", side="inside", diameter_m=12),
    "outside": NetSettings(shape="cylinder", side="outside", diameter_m=12),
}


def new_rov(preset="blueye", water=NEUTRAL, net="flat", start=None, sensors=None, **options):
    return SimulatedRov(
        load_vehicle(preset),
        water,
        Net(NETS[net], 0),
        RovSensors(**{"camera": {"enabled": False}, **(sensors or {})}),
        RovStart(**start or {}),
        **options,
    )


def hold(rov, duration_s, **command):
    """Each tick's observation and truth, while one command is held."""
    ticks = []
    for _ in range(round(duration_s * 10)):
        rov.act(RovCommand(**command))
        ticks.append((rov.observe(), rov.truth()))
    return ticks


@pytest.mark.parametrize("net", NETS)
@pytest.mark.parametrize("yaw_deg", [30, -140])
def test_the_truth_at_the_start_is_the_start_pose(net, yaw_deg):
    start = {"along_m": 4.0, "depth_m": 3.0, "range_m": 1.5}
    with new_rov(net=net, start={**start, "yaw_deg": yaw_deg}) as rov:
        assert isinstance(rov, Twin)
        truth = rov.truth()
    expected = {**start, "yaw_rad": math.radians(yaw_deg), "net_pitch_rad": 0, "contacts": 0}
    assert {name: truth[name] for name in expected} == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("net", NETS)
@pytest.mark.parametrize("preset", PRESETS)
def test_the_net_stops_the_hull_and_each_separate_touch_counts_once(net, preset):
    vehicle = load_vehicle(preset)
    nose_m = vehicle.hull.size_m[0] / 2 - vehicle.camera.position_m[0]
    with new_rov(preset, net=net, start={"along_m": 7.0, "range_m": 0.6}) as rov:
        pushing = [truth for _, truth in hold(rov, 6, surge=0.2)]
        hold(rov, 2, surge=-0.2)
        assert rov.truth()["contacts"] == 1
        ramming = [truth for _, truth in hold(rov, 4, surge=1.0)]
    assert all(truth["contacts"] == 0 for truth in pushing if truth["range_m"] > nose_m + 0.03)
    assert pushing[-1]["range_m"] == pytest.approx(nose_m, abs=0.012)
    assert min(truth["range_m"] for truth in ramming) > -0.03
    assert ramming[-1]["contacts"] == 2


def test_the_first_tick_alone_lists_the_defects():
    with new_rov() as rov:
        first, (_, second) = rov.truth(), hold(rov, 0.1)[0]
    assert first.keys() - second.keys() == {"hole.0.along_m", "hole.0.depth_m", "hole.0.size_m"}
    assert (first["hole.0.along_m"], first["hole.0.depth_m"]) == pytest.approx((2, 1.5), abs=0.06)


def test_passing_a_centimetre_from_the_net_is_no_contact():
    with new_rov(start={"range_m": 0.485 / 2 - 0.22 + 0.01}) as rov:
        _, truth = hold(rov, 8, sway=0.2)[-1]
    assert truth["contacts"] == 0
    # 7.6 N = 8 v + 75 v^2
    assert truth["speed_m_s"] == pytest.approx(0.2694, abs=1e-3)
    assert truth["along_m"] > 1.5


@pytest.mark.parametrize("preset", PRESETS)
def test_the_follower_backs_off_and_squares_up_against_a_current(preset):
    water, start = Water(current_m_s=0.15, current_toward_deg=0), {"range_m": 0.3, "yaw_deg": 15}
    follower = NetFollower(NetGains())
    with new_rov(preset, water, "inside", start) as rov:
        for _ in range(200):
            true = rov.truth()
            errors = [true["range_m"] - 1, -true["along_m"], 2 - true["depth_m"], -true["yaw_rad"]]
            rov.act(RovCommand(*follower.update(np.array(errors), 0.1)))
    assert true["contacts"] == 0
    assert errors == pytest.approx([0, 0, 0, 0], abs=0.03)


def test_readings_scatter_round_the_truth_by_their_stated_noise():
    sensors = {"dvl": {"enabled": True}, "compass": {"noise_deg": 2.0}}
    with new_rov(start={"range_m": 5, "yaw_deg": 90}, sensors=sensors) as rov:
        hold(rov, 10, sway=-0.2)
        seen = [observation for observation, _ in hold(rov, 8, sway=-0.2)]
    for readings, mean, noise in [
        ([o.depth_m.value for o in seen], 2.0, 0.0024),
        ([o.heading_rad.value for o in seen], math.pi / 2, math.radians(2)),
        ([o.attitude.value.roll_rad for o in seen], 0.0, math.radians(0.07)),
        ([o.turn_rate_rad_s.value.down for o in seen], 0.0, math.radians(0.3)),
        ([o.velocity_m_s.value.right for o in seen], -0.2694, 0.0054),
    ]:
        assert np.mean(readings) == pytest.approx(mean, abs=noise / 2)
        assert np.std(readings) == pytest.approx(noise, rel=0.25)


def test_sensors_that_are_not_fitted_report_nothing():
    with new_rov() as rov:
        observation, _ = hold(rov, 1)[-1]
    assert observation.image is observation.velocity_m_s is None


def test_the_seed_alone_decides_the_readings_however_often_they_are_asked_for():
    def depths(seed, looks):
        with new_rov(seed=seed) as rov:
            for _ in range(looks):
                assert rov.observe() == rov.observe()
            return [observation.depth_m for observation, _ in hold(rov, 1, heave=0.3)]

    assert depths(1, looks=0) == depths(1, looks=3) != depths(2, looks=0)


@pytest.mark.parametrize("rate_hz", [4, 15, 30])
def test_a_tick_is_one_camera_period_and_the_motion_does_not_depend_on_it(rate_hz):
    with new_rov(sensors={"camera": {"enabled": False, "rate_hz": rate_hz}}) as rov:
        for _ in range(3 * rate_hz):
            rov.act(RovCommand(sway=0.5))
        time_s, along_m = rov.observe().time_s, rov.truth()["along_m"]
    with new_rov() as rov:
        assert along_m == pytest.approx(hold(rov, 3, sway=0.5)[-1][1]["along_m"], abs=0.005)
    assert time_s == 3.0


def test_the_camera_tilts_at_the_servos_speed_up_to_its_stop():
    with new_rov() as rov:
        ticks = hold(rov, 1, camera_tilt_rad=1.5)
    tilts_deg = np.degrees([observation.camera_tilt_rad.value for observation, _ in ticks])
    assert tilts_deg == pytest.approx([6, 12, 18, 24] + [30] * 6)
    assert ticks[-1][1]["net_pitch_rad"] == pytest.approx(math.radians(30))


def test_a_gust_carries_the_vehicle_only_once_it_has_begun():
    with new_rov(events=[Gust(at_s=2, duration_s=20, current_m_s=0.3, toward_deg=270)]) as rov:
        assert hold(rov, 2)[-1][1]["along_m"] == pytest.approx(0, abs=1e-9)
        during = hold(rov, 18)[-1][1]
        after = hold(rov, 12)[-1][1]
    assert during["along_m"] < -4
    assert (during["speed_m_s"], after["speed_m_s"]) == pytest.approx((0.3, 0.0), abs=0.005)


def test_frames_arrive_late_and_go_stale_during_a_fault():
    fault = SensorFault(sensor="camera", at_s=0.3, duration_s=0.4)
    with new_rov(sensors={"camera": {**SMALL_CAMERA, "delay_s": 0.2}}, events=[fault]) as rov:
        first, *frames = [observation.image for observation, _ in hold(rov, 1)]
    assert first is None
    assert [frame.time_s for frame in frames] == [0, 0.1, 0.2, 0.2, 0.2, 0.2, 0.2, 0.7, 0.8]
    assert frames[0].value.shape == (90, 160, 3)


def last_frame(water=NEUTRAL, events=(), **command):
    camera = {**SMALL_CAMERA, "noise": 0.0}
    with new_rov(
        "blueye", water, "flat", {"range_m": 0.4}, {"camera": camera}, events=events
    ) as rov:
        return hold(rov, 1.2, **command)[-1][0].image.value.astype(float)


def test_the_lights_show_the_net_at_night():
    night = NEUTRAL.model_copy(update={"daylight": 0.0})
    assert last_frame(night, lights=1.0).mean() > last_frame(night).mean() + 30


def test_a_sediment_cloud_washes_out_the_twine():
    cloud = SedimentCloud(at_s=0, duration_s=10, turbidity_ntu=30)
    murky, clear = (np.abs(np.diff(last_frame(events=e), axis=1)).mean() for e in ([cloud], []))
    assert murky < clear / 2


@pytest.mark.parametrize("command", [RovCommand(surge=math.nan), Command()])
def test_a_command_that_means_nothing_is_a_fault(command):
    with new_rov() as rov, pytest.raises(RobotFault, match="finite numbers"):
        rov.act(command)


@pytest.mark.skipif(sys.platform != "linux", reason="only X11 can be absent")
def test_a_window_with_no_display_is_refused(monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    with pytest.raises(InputError, match="DISPLAY"), new_rov(window=True):
        pass


def test_a_twin_that_has_been_closed_says_so():
    with new_rov() as rov:
        pass
    with pytest.raises(RobotFault, match="closed"):
        rov.act(RovCommand())


def test_pybullet_prints_nothing():
    program = "from aquatwin.sim.physics.bullet import Bullet; Bullet(0.02).close()"
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, check=True)
    assert done.stdout == done.stderr == b""
