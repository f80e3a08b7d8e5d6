import numpy as np
import pytest

from aquatwin.sim.sensors import Sampling, Sensor


def new_sensor(measure=lambda rng: rng.random(), **sampling):
    return Sensor(Sampling(**sampling), measure, np.random.default_rng(0))


def stamps_s(sensor, duration_s):
    """The time stamp of the newest reading, at every step of 0.02 s."""
    found = []
    for time_s in np.cumsum(np.full(round(duration_s / 0.02), 0.02)) - 0.02:
        sensor.sample(time_s)
        reading = sensor.read(time_s)
        found.append(np.nan if reading is None else reading.time_s)
    return np.array(found)


@pytest.mark.parametrize("rate_hz", [0.5, 9.4, 10, 16, 50])
def test_a_rate_is_kept_even_when_it_does_not_divide_the_step(rate_hz):
    assert len(set(stamps_s(new_sensor(rate_hz=rate_hz), 20))) == round(20 * rate_hz)


def test_a_reading_arrives_after_the_delay_with_the_time_of_its_measurement():
    found = stamps_s(new_sensor(rate_hz=10, delay_s=0.3), 1)
    assert np.isnan(found[:15]).all()
    assert found[15:] == pytest.approx(np.repeat(np.arange(7) / 10, 5))


def test_the_stated_share_of_measurements_is_lost():
    found = stamps_s(new_sensor(rate_hz=50, dropouts=0.3), 100)
    assert len(np.unique(found)) == pytest.approx(0.7 * 5000, rel=0.03)


def test_a_failed_sensor_keeps_its_last_reading_and_then_recovers():
    sensor = new_sensor(rate_hz=2)
    sensor.fail(1.0, 2.0)
    assert np.unique(stamps_s(sensor, 4)) == pytest.approx([0, 0.5, 3, 3.5])


def test_nothing_to_measure_gives_no_reading():
    assert np.isnan(stamps_s(new_sensor(lambda rng: None), 1)).all()
