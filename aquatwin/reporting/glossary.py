"""Metrics and readings in words, each with the unit that its name ends in."""

import math
from typing import NamedTuple

from aquatwin.reporting.wording import readable, spelt_out

DIGITS = 3

# Where one ending is part of another, the longer comes first.
_UNITS = {
    "_n_s2_m2": " N s²/m²",
    "_n_s_m": " N s/m",
    "_m_s2": " m/s²",
    "_m_s": " m/s",
    "_rad_s": "°/s",
    "_rad": "°",
    "_deg": "°",
    "_c": " °C",
    "_m2": " m²",
    "_n": " N",
    "_hz": " Hz",
    **{f"_{unit}": f" {unit}" for unit in ("m", "mm", "s", "kg", "ml", "px", "ppm")},
}
_SHARES = {
    "battery": "Battery",
    "claimed_coverage": "Net covered, by its own reckoning",
    "command_max": "Largest change of a command",
    "command_rms": "Typical change of the commands",
    "coverage": "Net truly covered",
    "coverage_claim_error": "Error in the coverage that it claims",
    "defect_recall": "True defects found",
    "depth_band_share": "Measuring done at the species' depths",
    "focal_uncertainty": "Uncertainty of the focal length",
    "fouling": "Openings blocked by fouling",
    "hole_size_error": "Worst error in a hole's size",
    "judged_share": "Share judged",
    "placed_recall": "True defects found and rightly placed",
    "precision": "Counted passages that were true",
    "recall": "True passages that were counted",
    "reviewed_share": "Findings reviewed by a person",
    "species_right": "Species named rightly",
}
# Any other name reads well enough as it is.
_WORDS = {
    # A net
    "contacts": "Touches of the net or an object",
    "traced": "True passages that were counted or listed",
    "corrections": "Corrections by a person",
    "defects": "Defects reported",
    "drift_m": "Furthest from its station",
    "frames": "Frames analysed",
    "holes": "Holes reported",
    "nearest_m": "Nearest approach",
    "placement_error_m": "Worst error in a defect's place",
    "range_m": "Distance to the net",
    "settling_s": "Time to settle",
    "smallest_hole_mm": "Smallest visible hole",
    "standoff_rms_m": "Stand-off error",
    "standoff_top_rms_m": "Stand-off error near the surface",
    "sweep_speed_m_s": "Speed over the net",
    "tether_turns": "Most turns in the tether",
    "unseen_m2": "Net not seen",
    "yaw_rms_deg": "Yaw error",
    # The robotic fish
    "deepest_m": "Greatest depth",
    "depth_error_max_m": "Worst depth error, once settled",
    "depth_recovery_s": "Time to recover from a disturbance",
    "depth_settling_s": "Time to settle at a new depth",
    "groundings": "Touches of the bed",
    "heading_error_max_deg": "Worst heading error",
    "plume_alarms": "Alarms in the plume",
    "rest_speed_m_s": "Speed left after a hover",
    "reversals_per_min": "Syringe reversals in a minute",
    "sample_retrieved": "Samples retrieved",
    "speed_error_max_m_s": "Worst speed error",
    "surfacing_s": "Time to surface",
    "tds_ppm": "Dissolved solids",
    "tds_saturated": "Probe saturated",
    "temperature_error_max_c": "Worst temperature error",
    "thermocline_error_m": "Error in the thermocline's depth",
    "thermocline_m": "Depth of the thermocline",
    "upstream_m": "Way made upstream",
    # A fishway
    "count_errors": "Fish miscounted",
    "downstream": "Counted downstream",
    "fish": "Fish that swam into the culvert",
    "manual_passages": "Passages counted by hand",
    "manual_rows": "Rows compared",
    "passages": "True passages",
    "uncounted_tracks": "Other things that moved through",
    "upstream": "Counted upstream",
    # Checks and calibration
    "attitude_age_s": "Age of the attitude reading",
    "depth_age_s": "Age of the depth reading",
    "error_px": "Error at the board's corners",
    "image_age_s": "Age of the picture",
    "tilt_spread_deg": "Spread of the board's tilts",
}


class Term(NamedTuple):
    words: str
    unit: str  # as it follows a number
    scale: float  # from the name's own unit to that one

    def figure(self, value: float | None, digits: int = DIGITS) -> str:
        """What is all but zero is given as zero, and not with an exponent."""
        if value is None or not math.isfinite(value):
            return readable(value)
        return readable(round(value * self.scale, digits + 1), digits) + self.unit


def term(name: str) -> Term:
    """Shares are given as percentages, and angles in degrees."""
    if name in _SHARES:
        return Term(_SHARES[name], "%", 100)
    ending = next(filter(name.endswith, _UNITS), "")
    words = _WORDS.get(name) or spelt_out(name.removesuffix(ending))
    return Term(words, _UNITS.get(ending, ""), math.degrees(1) if "_rad" in ending else 1)
