#include "probes.h"

#include <math.h>

static const float VOLTS_A_COUNT = 3.3f / 4095;

/* The XGZP6847A's 3.3 V version spans 0.2 to 2.7 V, so much outside that means a broken wire. */
static const float PRESSURE_LEAST_V = 0.1f;
static const float PRESSURE_MOST_V = 2.8f;

static const float POWER_ON_C = 85.0f;    /* a DS18B20 before a conversion has completed */
static const float NO_ANSWER_C = -127.0f; /* the DallasTemperature library's failed read */

static const float TDS_SATURATED_V = 2.28f; /* within noise of the top */
static const float PPM_PER_US_CM = 0.5f;
static const float CONDUCTIVITY_PER_C = 0.02f;

float fish_depth_m(FishDepthCalibration calibration, unsigned counts) {
    float volts = (float)counts * VOLTS_A_COUNT;
    if (volts < PRESSURE_LEAST_V || volts > PRESSURE_MOST_V) {
        return NAN;
    }
    return ((float)counts - calibration.zero_counts) / calibration.counts_per_m;
}

float fish_temperature_c(float raw_c) {
    return raw_c == POWER_ON_C || raw_c == NO_ANSWER_C ? NAN : raw_c;
}

FishTds fish_dissolved_solids(unsigned counts, float water_c) {
    float volts = (float)counts * VOLTS_A_COUNT;
    float us_cm = ((133.42f * volts - 255.86f) * volts + 857.39f) * volts; /* DFRobot's cubic */
    return (FishTds){
        .ppm = PPM_PER_US_CM * us_cm / (1 + CONDUCTIVITY_PER_C * (water_c - 25)),
        .saturated = volts >= TDS_SATURATED_V,
    };
}
