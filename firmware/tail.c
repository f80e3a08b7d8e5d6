#include "tail.h"

#include <math.h>

static const float STEP_S = FISH_TAIL_STEP_MS / 1000.0f;
static const float CORNER_S = 0.005f; /* each peak of the triangle is rounded over this time */
static const float BLEND_S = 0.3f;    /* time constant with which one gait fades into the next */

static const float SERVO_US_PER_RAD = (2400 - 544) / (FISH_TAU / 2); /* Arduino's Servo library */
static const float SERVO_CENTRE_US = 1500.0f;
static const float SERVO_TRAVEL_US = 500.0f; /* either way (assumed) */

static void fade(float *value, float wanted) {
    *value += (wanted - *value) * (STEP_S / BLEND_S);
}

static float fraction(float cycles) {
    return cycles - floorf(cycles);
}

/* A triangle that peaks where a sine does, with a parabola within `corner` cycles of a peak. */
static float wave(float cycles, float corner, float sine_share) {
    float from_crest = fabsf(fraction(cycles + 0.25f) - 0.5f);
    float from_peak = fminf(from_crest, 0.5f - from_crest);
    if (from_peak < corner) {
        from_peak = (corner + from_peak * from_peak / corner) / 2;
    }
    float triangle = copysignf(1 - 4 * from_peak, 0.25f - from_crest);
    return triangle + sine_share * (sinf(FISH_TAU * cycles) - triangle);
}

FishTailAngles fish_tail_step(FishTail *tail, const FishGait *wanted) {
    FishGait *gait = &tail->gait;
    fade(&gait->frequency_hz, wanted->frequency_hz);
    fade(&gait->front_rad, wanted->front_rad);
    fade(&gait->rear_rad, wanted->rear_rad);
    fade(&gait->lag_rad, wanted->lag_rad);
    fade(&gait->bias_rad, wanted->bias_rad);
    fade(&gait->sine_share, wanted->sine_share);
    tail->cycles = fraction(tail->cycles + gait->frequency_hz * STEP_S);

    float corner = gait->frequency_hz * CORNER_S / 2;
    float front = wave(tail->cycles, corner, gait->sine_share);
    float rear = wave(tail->cycles - gait->lag_rad / FISH_TAU, corner, gait->sine_share);
    return (FishTailAngles){
        .front_rad = gait->bias_rad + gait->front_rad * front,
        .rear_rad = gait->bias_rad + gait->rear_rad * rear,
    };
}

unsigned fish_servo_us(float angle_rad) {
    float offset_us = fminf(fmaxf(angle_rad * SERVO_US_PER_RAD, -SERVO_TRAVEL_US), SERVO_TRAVEL_US);
    return (unsigned)lrintf(SERVO_CENTRE_US + offset_us);
}
