/* The fish's side of the serial protocol. docs/fish-protocol.md gives every byte. */

#ifndef FISH_PROTOCOL_H
#define FISH_PROTOCOL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "probes.h"
#include "tail.h"

#define FISH_MAX_FRAME_BYTES 80
#define FISH_LOG_ENTRIES_A_FRAME 4 /* what fits beside the readings at 9600 baud */

/* Motor drive, from -1 to 1. Positive draws water in, so that the fish sinks. */
typedef struct {
    float fore, aft;
} FishSyringes;

typedef struct {
    float turn_rad;     /* 0: the arm works ahead of its base; positive: to the right */
    float shoulder_rad; /* of the upper arm below the horizontal */
    float elbow_rad;    /* 0: straight; positive bends the same way as the shoulder */
    float grip;         /* 0: open; 1: closed */
} FishArm;

typedef struct {
    FishGait gait;
    FishSyringes syringes;
    bool has_depth, has_arm;
    float depth_m;    /* a set-point for the on-board loop, which then has the syringes */
    uint32_t dive_ms; /* how long to keep to it if nothing more is heard */
    FishArm arm;
    uint16_t log_received;
} FishCommand;

/* In these two, NAN is no news. */
typedef struct {
    float depth_m, temperature_c;
    FishTds tds;
} FishWater;

typedef struct {
    FishWater water;
    float heading_rad; /* clockwise from north */
    float speed_m_s;   /* forward, through the water */
    float battery;     /* share of a full charge */
} FishNews;

/* Kept as it is sent, in 12 bytes. */
typedef struct {
    uint32_t time_ms;
    uint8_t water[7];
} FishLogEntry;

/* It starts as all zeros. */
typedef struct {
    uint8_t stuffed[FISH_MAX_FRAME_BYTES];
    size_t length;
} FishReceiver;

typedef struct {
    uint8_t bytes[FISH_MAX_FRAME_BYTES];
    size_t length;
} FishFrame;

/* Whether this byte completes an intact command. Only then is `command` written. */
bool fish_decode_command(FishReceiver *receiver, uint8_t byte, FishCommand *command);

FishLogEntry fish_log_entry(const FishWater *water, uint32_t now_ms);

/* The news, and as many entries as fit from log[first] up to, but without, log[end]. */
FishFrame fish_encode_report(const FishNews *news, const FishLogEntry *log, size_t first,
                             size_t end, uint32_t now_ms);

#endif
