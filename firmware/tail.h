/* The wave that the two tail servos follow. Mirrors aquatwin/controllers/fish/gait.py. */

#ifndef FISH_TAIL_H
#define FISH_TAIL_H

#define FISH_TAIL_STEP_MS 5
#define FISH_TAU 6.2831853f

/* All zeros is a straight, still tail. */
typedef struct {
    float frequency_hz;
    float front_rad;  /* amplitude of the joint at the hull */
    float rear_rad;   /* amplitude of the joint at the fin */
    float lag_rad;    /* of the rear joint's phase behind the front one's */
    float bias_rad;   /* added to both joints; positive turns the fish to the right */
    float sine_share; /* 0: a triangle; 1: a sine */
} FishGait;

typedef struct {
    FishGait gait;
    float cycles;
} FishTail;

typedef struct {
    float front_rad, rear_rad;
} FishTailAngles;

/* One step on the way to the wanted gait. No change of gait makes a servo jump. */
FishTailAngles fish_tail_step(FishTail *tail, const FishGait *wanted);

/* The pulse for an angle from the servo's centre, kept within its safe span. */
unsigned fish_servo_us(float angle_rad);

#endif
