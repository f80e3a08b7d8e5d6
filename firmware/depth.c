#include "depth.h"

#include <math.h>

const FishDepthGains FISH_DEFAULT_GAINS = {
    .depth = {.kp = 0.118f, .limit = 0.04f},
    .sinking = {.kp = 106.0f, .kd = 127.0f, .limit = 1.0f},
    .dead_band = 0.298f,
    .friction = 0.12f,
    .estimator_rad_s = 0.864f,
    .jerk_m_s3 = 0.0105f,
    .fin_damping_per_m = 1.8f,
    .stride_m_per_rad = 0.29f,
};

static float within(float value, float limit) {
    return fminf(fmaxf(value, -limit), limit);
}

/* aquatwin/controllers/pid.py, for an error whose rate is known. */
static float pid(const FishPidGains *gains, float *integral, float error, float rate, float dt_s) {
    bool far = gains->max_error > 0 && fabsf(error) > gains->max_error;
    float capped = far ? copysignf(gains->max_error, error) : error;
    float direct = gains->kp * capped + gains->kd * rate;
    bool on_the_way = far && error * rate < 0;
    if (!on_the_way) {
        /* Against wind-up, the integral grows only into the room left under the limit. */
        float lowest = fminf(*integral, fmaxf(-gains->limit - direct, -gains->limit));
        float highest = fmaxf(*integral, fminf(gains->limit - direct, gains->limit));
        *integral = fminf(fmaxf(*integral + gains->ki * capped * dt_s, lowest), highest);
    }
    return within(direct + *integral, gains->limit);
}

/* A Luenberger observer with all three poles together. */
static void estimate(FishMotion *motion, const FishDepthGains *gains, float measured_m,
                     float dt_s, float swim_m_s) {
    float pole = gains->estimator_rad_s;
    float predicted_m = motion->started ? motion->depth_m + motion->speed_m_s * dt_s : measured_m;
    float surprise = (measured_m - predicted_m) * dt_s;
    float damping = gains->fin_damping_per_m * swim_m_s * motion->acceleration_m_s2;
    float jerk_m_s3 = gains->jerk_m_s3 * motion->flow - damping;
    motion->started = true;
    motion->depth_m = predicted_m + 3 * pole * surprise;
    motion->speed_m_s += motion->acceleration_m_s2 * dt_s + 3 * pole * pole * surprise;
    motion->acceleration_m_s2 += jerk_m_s3 * dt_s + pole * pole * pole * surprise;
}

float fish_depth_update(FishDepthLoop *loop, const FishDepthGains *gains, float wanted_m,
                        float measured_m, float dt_s, float swim_m_s) {
    FishMotion *motion = &loop->motion;
    estimate(motion, gains, measured_m, dt_s, swim_m_s);
    float wanted_m_s =
        pid(&gains->depth, &loop->depth_integral, wanted_m - measured_m, -motion->speed_m_s, dt_s);
    float flow = pid(&gains->sinking, &loop->sinking_integral, wanted_m_s - motion->speed_m_s,
                     -motion->acceleration_m_s2, dt_s);
    if (fabsf(flow) <= gains->dead_band) {
        motion->flow = 0;
        return 0;
    }
    motion->flow = within(flow, 1);
    return copysignf(gains->friction, flow) + motion->flow * (1 - gains->friction);
}
