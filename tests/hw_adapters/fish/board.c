/* The least board that the firmware can run on: arrays of numbers in place of hardware. */

#include <string.h>

#include "fish.h"

static Fish fish;
static FishTail tail;

void board_reset(const FishDepthGains *gains, float max_depth_m) {
    fish_init(&fish, gains ? gains : &FISH_DEFAULT_GAINS, max_depth_m);
    tail = (FishTail){0};
}

void board_receive(const uint8_t *bytes, unsigned length, uint32_t now_ms) {
    for (unsigned i = 0; i < length; i++) {
        fish_receive(&fish, bytes[i], now_ms);
    }
}

unsigned board_tick(const float *read, uint32_t now_ms, uint8_t *sent, FishSyringes *syringes,
                    FishArm *arm) {
    FishNews news = {{read[0], read[1], {read[2], read[3] > 0}}, read[4], read[5], read[6]};
    FishFrame frame = fish_tick(&fish, &news, now_ms);
    memcpy(sent, frame.bytes, frame.length);
    *syringes = fish.syringes;
    *arm = fish.arm;
    return (unsigned)frame.length;
}

void board_wag(FishTailAngles *angles) {
    for (int step = 0; step < FISH_TICK_MS / FISH_TAIL_STEP_MS; step++) {
        angles[step] = fish_tail_step(&tail, &fish.gait);
    }
}
