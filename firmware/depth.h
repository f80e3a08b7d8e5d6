/* Holding a depth with two syringes. Mirrors the cascade of aquatwin/controllers/fish/depth.py. */

#ifndef FISH_DEPTH_H
#define FISH_DEPTH_H

#include <stdbool.h>

typedef struct {
    float kp, ki, kd;
    float limit;     /* the largest effort, either way */
    float max_error; /* a larger error counts as this much; 0 for no such cap */
} FishPidGains;

/* The fields of a scenario's mission.gains.depth. */
typedef struct {
    FishPidGains depth;   /* from the depth error in m to a vertical speed in m/s */
    FishPidGains sinking; /* from that speed's error to the flow, as a share of the fastest */
    float dead_band;      /* smaller flows than this are not asked for */
    float friction;       /* share of full drive that is added to overcome the seals */
    float estimator_rad_s;
    float jerk_m_s3;         /* how fast full flow changes the acceleration */
    float fin_damping_per_m; /* how fast the fins damp vertical motion, per m/s of swimming */
    float stride_m_per_rad;  /* how far a beat swims, per radian at the rear joint */
} FishDepthGains;

extern const FishDepthGains FISH_DEFAULT_GAINS;

typedef struct {
    bool started;
    float depth_m, speed_m_s, acceleration_m_s2;
    float flow; /* asked for since the last reading */
} FishMotion;

/* It starts as all zeros. Zero `motion` again after something else has driven the syringes. */
typedef struct {
    FishMotion motion;
    float depth_integral, sinking_integral;
} FishDepthLoop;

/* The drive of both syringes, from -1 to 1. Positive draws water in. */
float fish_depth_update(FishDepthLoop *loop, const FishDepthGains *gains, float wanted_m,
                        float measured_m, float dt_s, float swim_m_s);

#endif
