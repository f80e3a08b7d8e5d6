/* From the probes' raw output to readings, or to NAN for an error value. Counts are those of a
   12-bit converter at 3.3 V. Mirrors aquatwin/controllers/fish/probes.py. */

#ifndef FISH_PROBES_H
#define FISH_PROBES_H

#include <stdbool.h>

/* The pressure sensor's reading in air, and its gain a metre down. */
typedef struct {
    float zero_counts, counts_per_m;
} FishDepthCalibration;

/* Total dissolved solids, compensated to 25 degrees C. */
typedef struct {
    float ppm;
    bool saturated; /* past the probe's range, as in the sea */
} FishTds;

float fish_depth_m(FishDepthCalibration calibration, unsigned counts);
float fish_temperature_c(float raw_c);
FishTds fish_dissolved_solids(unsigned counts, float water_c);

#endif
