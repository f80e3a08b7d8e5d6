#include "fish.h"

#include <math.h>
#include <string.h>

enum {
    SILENCE_MS = 2000,       /* without a command for this long, the link counts as lost */
    MAX_DEPTH_AGE_MS = 500,  /* five missed readings mean that the pressure sensor has failed */
    MAX_PROBE_AGE_MS = 3000, /* four of the thermometer's conversions */
    LOG_PERIOD_MS = 1000,
};

static const uint32_t MAX_DIVE_MS = 3600000;
static const float SURFACE_M = 0.1f; /* afloat, the sensor is about 4 cm under water */
static const FishCommand SURFACE = {.syringes = {-1, -1}};
static const FishArm STOWED = {0, 175 * FISH_TAU / 360, -155 * FISH_TAU / 360, 1};

void fish_init(Fish *fish, const FishDepthGains *gains, float max_depth_m) {
    memset(fish, 0, sizeof *fish);
    fish->syringes = SURFACE.syringes;
    fish->arm = STOWED;
    fish->gains = *gains;
    fish->max_depth_m = max_depth_m;
    fish->command = SURFACE;
    fish->water = (FishWater){.depth_m = NAN, .temperature_c = NAN, .tds.ppm = NAN};
}

/* What an earlier run took makes room. What it did not take is numbered from 0 again. */
static void forget_delivered_log(Fish *fish) {
    size_t received = fish->command.log_received;
    size_t delivered = received < fish->logged ? received : fish->logged;
    fish->logged -= delivered;
    memmove(fish->log, fish->log + delivered, fish->logged * sizeof *fish->log);
}

void fish_receive(Fish *fish, uint8_t byte, uint32_t now_ms) {
    FishCommand command;
    if (!fish_decode_command(&fish->receiver, byte, &command)) {
        return;
    }
    bool new_run = command.log_received < fish->command.log_received;
    if (new_run) {
        forget_delivered_log(fish);
    }
    fish->command = command;
    fish->heard_ms = now_ms;
    if (command.has_arm) {
        fish->arm = command.arm;
    }
}

/* Whether this is a new reading, or else the last one has grown too old to keep. */
static bool supersedes(float reading, uint32_t *last_ms, uint32_t max_age_ms, uint32_t now_ms) {
    if (isnan(reading)) {
        return now_ms - *last_ms > max_age_ms;
    }
    *last_ms = now_ms;
    return true;
}

static void take_readings(Fish *fish, const FishWater *news, uint32_t now_ms) {
    if (supersedes(news->depth_m, &fish->depth_ms, MAX_DEPTH_AGE_MS, now_ms)) {
        fish->water.depth_m = news->depth_m;
    }
    if (supersedes(news->temperature_c, &fish->temperature_ms, MAX_PROBE_AGE_MS, now_ms)) {
        fish->water.temperature_c = news->temperature_c;
    }
    if (supersedes(news->tds.ppm, &fish->tds_ms, MAX_PROBE_AGE_MS, now_ms)) {
        fish->water.tds = news->tds;
    }
}

static void store(Fish *fish, uint32_t now_ms) {
    bool due = fish->logged == 0 ||
               now_ms - fish->log[fish->logged - 1].time_ms > LOG_PERIOD_MS - FISH_TICK_MS / 2;
    if (due && fish->logged < FISH_LOG_CAPACITY) {
        fish->log[fish->logged++] = fish_log_entry(&fish->water, now_ms);
    }
}

static void drive_syringes(Fish *fish, const FishCommand *command) {
    if (command->has_depth) {
        const FishGait *gait = &fish->gait;
        float swim_m_s = fish->gains.stride_m_per_rad * gait->rear_rad * gait->frequency_hz;
        float drive = fish_depth_update(&fish->depth_loop, &fish->gains, command->depth_m,
                                        fish->water.depth_m, FISH_TICK_MS / 1000.0f, swim_m_s);
        fish->syringes = (FishSyringes){drive, drive};
    } else {
        fish->syringes = command->syringes;
        fish->depth_loop.motion = (FishMotion){0};
    }
}

FishFrame fish_tick(Fish *fish, const FishNews *news, uint32_t now_ms) {
    take_readings(fish, &news->water, now_ms);
    const FishCommand *command = &fish->command;
    uint32_t silent_ms = now_ms - fish->heard_ms;
    bool linked = silent_ms <= SILENCE_MS;
    bool diving = command->has_depth && silent_ms < command->dive_ms && silent_ms < MAX_DIVE_MS;
    bool sensing = !isnan(fish->water.depth_m);
    if (sensing) {
        fish->too_deep = fish->water.depth_m > (fish->too_deep ? SURFACE_M : fish->max_depth_m);
        if (diving && !linked) {
            store(fish, now_ms);
        }
    }
    if (!sensing || fish->too_deep || !(linked || diving)) {
        command = &SURFACE;
    }
    fish->gait = linked ? command->gait : SURFACE.gait; /* nothing on board steers */
    drive_syringes(fish, command);
    return fish_encode_report(news, fish->log, fish->command.log_received, fish->logged, now_ms);
}
