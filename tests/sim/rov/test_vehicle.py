import math

import numpy as np
import pytest

from aquatwin.core.errors import InputError
from aquatwin.sim.rov.vehicle import PRESETS, load_vehicle

BLUEYE = PRESETS["blueye"].read_text()


def test_the_bluerov2s_curve_is_the_measured_t200s(real_data):
    table = np.genfromtxt(real_data / "t200_bollard.csv", delimiter=",", names=True)
    rows = table[table["voltage_V"] == 16]
    found_n = load_vehicle("bluerov2-heavy").thrust.force_n((rows["pwm_us"] - 1500) / 400)
    assert found_n == pytest.approx(rows["force_kgf"] * 9.81, abs=0.03 * 51.45)
    assert np.array_equal(found_n == 0, rows["force_kgf"] == 0)


def test_full_effort_is_what_the_thrusters_give_in_reverse():
    vectored_n, arm_m = 4 * 39.92 * math.sqrt(0.5), 0.156 + 0.111
    expected = [vectored_n, vectored_n, 4 * 39.92, vectored_n * arm_m]
    assert load_vehicle("bluerov2-heavy").full_effort == pytest.approx(expected)


def test_the_blueyes_top_speed_is_near_the_makers_figure():
    assert load_vehicle("blueye").top_speed_m_s == pytest.approx(1.5, rel=0.05)


def test_a_copy_of_a_preset_saved_on_windows_is_the_same_vehicle(tmp_path):
    path = tmp_path / "Båt.TOML"
    path.write_text(BLUEYE, encoding="utf-8-sig", newline="\r\n")
    assert load_vehicle(path) == load_vehicle(str(path)) == load_vehicle("blueye")


def test_a_mistyped_preset_gets_the_nearest_name():
    with pytest.raises(InputError, match="did you mean 'bluerov2-heavy'"):
        load_vehicle("bluerov2")


@pytest.mark.parametrize(
    ("good", "bad", "message"),
    [
        ("format = 1", "format = 2", "format"),
        ("mass_kg = 9.0", "mass_kg = -9.0", "hull.mass_kg"),
        ("mass_kg = 9.0", "mas_kg = 9.0", "did you mean 'mass_kg'"),
        ("volume_m3 = 0.00885", "volume_m3 = 8.85", "check their units"),
        ("[0.5, 15.5]", "[0.5, 1.5]", "must both rise"),
        ("[0.08, 0.3]", "[0.08, 0.0]", "leave out pairs with a zero"),
        ("[1.0, 45.0]", "[0.9, 45.0]", "to signal 1"),
        ("[0.0, 1.0, 0.0]", "[0.0, 0.0, 0.0]", "thrusters.2: direction"),
        ("[0.0, 1.0, 0.0]", "[0.0, 0.0, 1.0]", "cannot drive sway"),
        ("full_turn_rate_deg_s = 90.0", "", "full_turn_rate_deg_s"),
        ("stiffness_n_m_rad = 12.0", "stiffness_n_m_rad = 900.0", "autopilot.heading: .* shake"),
        ("[31.0, 75.0, 51.0]", "[31.0, 75e5, 51.0]", "hull: .* sway"),
        (
            "[autopilot.heading]",
            "[autopilot.level]\nstiffness_n_m_rad = 1\ndamping_n_m_s = 1\n[autopilot.heading]",
            "cannot drive roll or pitch",
        ),
    ],
)
def test_an_impossible_vehicle_is_refused_by_file_and_key(tmp_path, good, bad, message):
    path = tmp_path / "mine.toml"
    path.write_text(BLUEYE.replace(good, bad))
    with pytest.raises(InputError, match=rf"mine\.toml: .*{message}"):
        load_vehicle(path)
