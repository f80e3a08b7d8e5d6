"""From the raw output of the fish's probes to readings. An error value gives None."""

from typing import NamedTuple

from aquatwin.core.observation import Tds

ADC_V = 3.3
ADC_COUNTS = 4095  # 12 bits

# The XGZP6847A's 3.3 V version spans 0.2 to 2.7 V, so much outside that means a broken wire.
PRESSURE_ZERO_V, PRESSURE_FULL_V = 0.2, 2.7
PRESSURE_SLACK_V = 0.1

THERMOMETER_POWER_ON_C = 85.0  # the DS18B20's register before a conversion has completed
THERMOMETER_NO_ANSWER_C = -127.0  # the DallasTemperature library's code for a failed read

# DFRobot's Gravity probe: microsiemens a centimetre against volts, highest power first.
TDS_CUBIC = (133.42, -255.86, 857.39, 0.0)
TDS_FULL_V = 2.3
TDS_SATURATED_V = 2.28  # within noise of the top
PPM_PER_US_CM = 0.5
CONDUCTIVITY_PER_C = 0.02


class DepthCalibration(NamedTuple):
    """The paper's equations 1 and 2: a reading in air, and its gain a metre down."""

    zero_counts: float
    counts_per_m: float

    def depth_m(self, counts: int) -> float | None:
        volts = counts * ADC_V / ADC_COUNTS
        if not PRESSURE_ZERO_V - PRESSURE_SLACK_V <= volts <= PRESSURE_FULL_V + PRESSURE_SLACK_V:
            return None
        return (counts - self.zero_counts) / self.counts_per_m


def temperature_c(raw_c: float) -> float | None:
    return None if raw_c in (THERMOMETER_POWER_ON_C, THERMOMETER_NO_ANSWER_C) else raw_c


def conductivity_gain(water_c: float) -> float:
    """How much better water conducts than it would at 25 degrees C."""
    return 1 + CONDUCTIVITY_PER_C * (water_c - 25)


def dissolved_solids(counts: int, water_c: float) -> Tds:
    volts = counts * ADC_V / ADC_COUNTS
    cube, square, linear, _ = TDS_CUBIC
    conductivity_us_cm = ((cube * volts + square) * volts + linear) * volts
    ppm = PPM_PER_US_CM * conductivity_us_cm / conductivity_gain(water_c)
    return Tds(ppm, saturated=volts >= TDS_SATURATED_V)
