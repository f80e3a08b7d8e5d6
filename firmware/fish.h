/* What the fish decides: it obeys the last command, and surfaces on silence, with no depth reading,
   or when too deep. Mirrors aquatwin/controllers/fish/onboard.py.

   This touches no hardware and allocates nothing. Call it from the main loop, not from interrupts.
   `now_ms` is any millisecond clock, such as HAL_GetTick(), and may wrap round. */

#ifndef FISH_H
#define FISH_H

#include "depth.h"
#include "protocol.h"

#define FISH_TICK_MS 100

#ifndef FISH_LOG_CAPACITY
#define FISH_LOG_CAPACITY 3600 /* seconds of a dive, at 12 bytes each */
#endif

typedef struct {
    /* What the board is to drive. */
    FishSyringes syringes;
    FishArm arm;
    FishGait gait; /* for fish_tail_step */

    FishDepthGains gains;
    float max_depth_m;
    FishReceiver receiver;
    FishCommand command;
    uint32_t heard_ms;
    FishWater water; /* the newest readings, and when each was made */
    uint32_t depth_ms, temperature_ms, tds_ms;
    bool too_deep; /* stays set until the fish is back at the surface */
    FishDepthLoop depth_loop;
    size_t logged;
    FishLogEntry log[FISH_LOG_CAPACITY];
} Fish;

void fish_init(Fish *fish, const FishDepthGains *gains, float max_depth_m);

/* With each byte from the UART. */
void fish_receive(Fish *fish, uint8_t byte, uint32_t now_ms);

/* Every FISH_TICK_MS, with the readings made since the last tick. Send the frame that it gives. */
FishFrame fish_tick(Fish *fish, const FishNews *news, uint32_t now_ms);

#endif
