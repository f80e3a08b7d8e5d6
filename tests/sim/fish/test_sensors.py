import numpy as np
import pytest

from aquatwin.sim.fish.pond import Plume, Pond, PondSettings
from aquatwin.sim.fish.sensors import (
    FishInstruments,
    FishSensors,
    PressureGauge,
    PressureSensor,
    Thermometer,
)
from aquatwin.sim.water import Water
from tests.sim.fish.tank import FRESH_KG_M3, hovering

FRESH = Water(density_kg_m3=FRESH_KG_M3)


def listen(pond, sensors=None, water=FRESH, ticks=100):
    instruments = FishInstruments(sensors or FishSensors(), hovering()[0], Pond(pond, water, 0), 0)
    return [instruments.read(tick / 10) for tick in range(ticks)]


def mixed(water_c, **more):
    return PondSettings(upper_c=water_c, lower_c=water_c, **more)


@pytest.mark.parametrize("density_kg_m3", [FRESH_KG_M3, 1025])
def test_calibration_leaves_under_a_centimetre_of_error_in_any_unit(density_kg_m3):
    for unit in range(30):
        gauge = PressureGauge(PressureSensor(), density_kg_m3, np.random.default_rng(unit))
        calibration = gauge.calibrate()
        for depth_m in (0.05, 1.0, 2.0, 3.0, 3.5):
            readings_m = [calibration.depth_m(gauge.counts(depth_m)) for _ in range(30)]
            assert np.mean(readings_m) == pytest.approx(depth_m, abs=0.01)


def test_the_pressure_sensor_ends_at_forty_kilopascals_in_steps_of_1_3_mm():
    gauge = PressureGauge(PressureSensor(tolerance=0), FRESH_KG_M3, np.random.default_rng(0))
    calibration = gauge.calibrate()
    assert calibration.depth_m(gauge.counts(9.0)) == pytest.approx(40 / 9.81 / 0.997, abs=0.02)
    assert 1 / calibration.counts_per_m == pytest.approx(0.0013, abs=0.0001)


def test_the_thermometer_steps_by_a_sixteenth_and_is_a_conversion_behind():
    heard = [o for o in listen(mixed(21.3)) if o.temperature_c]
    assert heard[0].time_s >= 1.5  # the first conversion is lost to the power-on value
    assert all(o.time_s - o.temperature_c.time_s >= 0.75 for o in heard)
    assert all((o.temperature_c.value * 16).is_integer() for o in heard)
    assert heard[-1].temperature_c.value == pytest.approx(21.3, abs=0.5)


def test_error_values_reach_neither_the_temperature_nor_the_tds():
    flaky = FishSensors(thermometer=Thermometer(errors=0.5))
    raw = FishInstruments(flaky, hovering()[0], Pond(mixed(20), FRESH, 0), 0)
    raw.read(1.0)
    rng = np.random.default_rng(0)
    assert {85.0, -127.0} < {raw.raw_c(rng) for _ in range(50)}
    heard = [o for o in listen(mixed(20, tds_ppm=300), flaky, ticks=600) if o.tds]
    assert [o.temperature_c.value for o in heard] == pytest.approx([20] * len(heard), abs=0.5)
    assert [o.tds.value.ppm for o in heard] == pytest.approx([300] * len(heard), abs=12)


@pytest.mark.parametrize("water_c", [5, 25, 35])
def test_tds_is_the_same_at_any_temperature(water_c):
    tds = listen(mixed(water_c, tds_ppm=400))[-1].tds.value
    assert tds == (pytest.approx(400, rel=0.03), False)


def test_the_tds_probe_says_that_it_is_saturated_in_the_sea():
    assert listen(mixed(12), water=Water(density_kg_m3=1025))[-1].tds.value.saturated


def test_a_plume_drifts_with_the_current():
    plume = Plume(centre_m=(0, 0, 1), peak_ppm=400, radius_m=2)
    eastward = Water(density_kg_m3=FRESH_KG_M3, current_m_s=0.1, current_toward_deg=90)
    pond = Pond(PondSettings(plume=plume, scatter_m=0), eastward, 0)
    assert pond.plume_ppm(np.array([0, 10, 1]), 100) == pytest.approx(400)
    assert pond.plume_ppm(np.array([2, 10, 1]), 100) == pytest.approx(400 * np.exp(-0.5))
