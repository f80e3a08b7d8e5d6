import math

import pytest

from aquatwin.reporting.glossary import term
from aquatwin.reporting.summary import Expectation


@pytest.mark.parametrize(
    ("name", "value", "words", "figure"),
    [
        ("standoff_rms_m", 0.031434, "Stand-off error", "0.0314 m"),
        ("sweep_speed_m_s", 0.25, "Speed over the net", "0.25 m/s"),
        ("sway_linear_drag_n_s_m", 13.7, "Sway linear drag", "13.7 N s/m"),
        ("defect_recall", 0.95, "True defects found", "95%"),
        ("heading_rad", math.pi / 2, "Heading", "90°"),
        ("frames", 123_456, "Frames analysed", "123456"),
        ("a_users_own", math.nan, "A users own", "\N{EN DASH}"),
    ],
)
def test_a_name_gives_its_words_and_its_unit(name, value, words, figure):
    assert (term(name).words, term(name).figure(value)) == (words, figure)


def test_a_near_miss_is_not_rounded_onto_its_bound():
    missed = Expectation.check("coverage", {"coverage": 0.9796}, at_least=0.98)
    assert (missed.value_in_words, missed.bounds_in_words) == ("97.96%", "at least 98%")
