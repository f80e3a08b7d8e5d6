#include "protocol.h"

#include <math.h>
#include <string.h>

enum { COMMAND = 1, REPORT = 2 };
enum { SINE = 1, HAS_DEPTH = 2, HAS_ARM = 4 };
enum { COMMAND_BYTES = 30, CRC_BYTES = 2, NO_NEWS = 0x8000 };

/* Counts for each unit. */
enum { MILLI = 1000, PER_DIVE_S = 10, PER_HEADING_RAD = 10000, PER_DEGREE_C = 100, PER_PPM = 10 };

/* CRC-16/CCITT-FALSE. */
static uint16_t crc(const uint8_t *bytes, size_t length) {
    uint32_t sum = 0xFFFF;
    for (size_t i = 0; i < length; i++) {
        sum ^= (uint32_t)bytes[i] << 8;
        for (int bit = 0; bit < 8; bit++) {
            sum = sum & 0x8000 ? sum << 1 ^ 0x1021 : sum << 1;
        }
    }
    return (uint16_t)sum;
}

static uint16_t u16_at(const uint8_t *at) {
    return (uint16_t)(at[0] | at[1] << 8);
}

static float milli_at(const uint8_t *at) {
    int32_t counts = u16_at(at);
    return (float)(counts < 0x8000 ? counts : counts - 0x10000) / MILLI;
}

static float drive_at(const uint8_t *at) {
    return fminf(fmaxf(milli_at(at), -1), 1);
}

static FishCommand command_in(const uint8_t *message) {
    uint8_t flags = message[1];
    return (FishCommand){
        .gait.frequency_hz = milli_at(message + 2),
        .gait.front_rad = milli_at(message + 4),
        .gait.rear_rad = milli_at(message + 6),
        .gait.lag_rad = milli_at(message + 8),
        .gait.bias_rad = milli_at(message + 10),
        .gait.sine_share = flags & SINE ? 1.0f : 0.0f,
        .syringes.fore = drive_at(message + 12),
        .syringes.aft = drive_at(message + 14),
        .has_depth = flags & HAS_DEPTH,
        .depth_m = milli_at(message + 16),
        .has_arm = flags & HAS_ARM,
        .arm.turn_rad = milli_at(message + 18),
        .arm.shoulder_rad = milli_at(message + 20),
        .arm.elbow_rad = milli_at(message + 22),
        .arm.grip = milli_at(message + 24),
        .dive_ms = (uint32_t)u16_at(message + 26) * (MILLI / PER_DIVE_S),
        .log_received = u16_at(message + 28),
    };
}

/* Undoes COBS in place, for what follows the first byte. False if the runs do not add up. */
static bool unstuff(uint8_t *stuffed, size_t length) {
    size_t at = 0;
    while (at < length) {
        size_t run = stuffed[at];
        stuffed[at] = 0;
        at += run;
    }
    return at == length;
}

bool fish_decode_command(FishReceiver *receiver, uint8_t byte, FishCommand *command) {
    if (byte != 0) {
        if (receiver->length < sizeof receiver->stuffed) {
            receiver->stuffed[receiver->length++] = byte;
        }
        return false;
    }
    size_t length = receiver->length;
    receiver->length = 0;
    const uint8_t *message = receiver->stuffed + 1;
    if (length != 1 + COMMAND_BYTES + CRC_BYTES || !unstuff(receiver->stuffed, length) ||
        message[0] != COMMAND || crc(message, COMMAND_BYTES) != u16_at(message + COMMAND_BYTES)) {
        return false;
    }
    *command = command_in(message);
    return true;
}

/* Each of these returns where the next field goes. */

static uint8_t *put_u16(uint8_t *at, uint32_t value) {
    at[0] = (uint8_t)value;
    at[1] = (uint8_t)(value >> 8);
    return at + 2;
}

static uint8_t *put_u32(uint8_t *at, uint32_t value) {
    return put_u16(put_u16(at, value), value >> 16);
}

static uint8_t *put_measure(uint8_t *at, float value, float per_unit) {
    if (isnan(value)) {
        return put_u16(at, NO_NEWS);
    }
    return put_u16(at, (uint32_t)lrintf(fminf(fmaxf(value * per_unit, -0x7FFF), 0x7FFF)));
}

static uint8_t *put_water(uint8_t *at, const FishWater *water) {
    at = put_measure(at, water->depth_m, MILLI);
    at = put_measure(at, water->temperature_c, PER_DEGREE_C);
    at = put_measure(at, water->tds.ppm, PER_PPM);
    *at = water->tds.saturated;
    return at + 1;
}

FishLogEntry fish_log_entry(const FishWater *water, uint32_t now_ms) {
    FishLogEntry entry = {.time_ms = now_ms};
    put_water(entry.water, water);
    return entry;
}

/* COBS in place: each zero from `start` on becomes the distance to the next, the last at `end`. */
static void stuff(uint8_t *start, uint8_t *end) {
    for (uint8_t *at = end - 1, *next = end; at >= start; at--) {
        if (*at == 0) {
            *at = (uint8_t)(next - at);
            next = at;
        }
    }
}

FishFrame fish_encode_report(const FishNews *news, const FishLogEntry *log, size_t first,
                             size_t end, uint32_t now_ms) {
    FishFrame frame = {0};
    uint8_t *message = frame.bytes + 2; /* after the opening zero and the first run's length */
    uint8_t *at = message;
    *at++ = REPORT;
    at = put_measure(at, remainderf(news->heading_rad, FISH_TAU), PER_HEADING_RAD);
    at = put_measure(at, news->speed_m_s, MILLI);
    at = put_measure(at, news->battery, MILLI);
    at = put_water(at, &news->water);
    for (size_t number = first; number < end && number < first + FISH_LOG_ENTRIES_A_FRAME;
         number++) {
        at = put_u16(at, (uint16_t)number);
        at = put_u32(at, now_ms - log[number].time_ms);
        memcpy(at, log[number].water, sizeof log[number].water);
        at += sizeof log[number].water;
    }
    at = put_u16(at, crc(message, (size_t)(at - message)));
    stuff(message - 1, at);
    frame.length = (size_t)(at - frame.bytes) + 1; /* with the closing zero */
    return frame;
}
