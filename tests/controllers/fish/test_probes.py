import pytest

from aquatwin.controllers.fish.probes import DepthCalibration, dissolved_solids, temperature_c


def test_a_broken_pressure_wire_gives_no_depth():
    calibration = DepthCalibration(zero_counts=250, counts_per_m=760)
    assert [calibration.depth_m(counts) for counts in (0, 1010, 4095)] == [None, 1.0, None]


def test_only_the_thermometers_two_error_values_are_refused():
    assert [temperature_c(raw) for raw in (85.0, -127.0, 0.0, 24.5)] == [None, None, 0.0, 24.5]


def test_one_volt_is_the_makers_polynomial_at_one():
    one_volt = round(4095 / 3.3)
    ppm = (133.42 - 255.86 + 857.39) / 2
    assert dissolved_solids(one_volt, 25).ppm == pytest.approx(ppm, rel=1e-3)
    assert dissolved_solids(one_volt, 15).ppm == pytest.approx(ppm / 0.8, rel=1e-3)
