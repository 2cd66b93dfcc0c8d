/* A channel's backlog: the bytes that the flights on it have still to move. It falls at a steady
 * rate between changes, so it is updated only at a change. It is kept in fixed point, so that sums
 * are exact in any order and an idle channel returns to exactly 0. */
#ifndef SEECUBE_STATE_BACKLOG_H
#define SEECUBE_STATE_BACKLOG_H

#include "state/change.h"

/* In units of 2^-64 bytes. Its arithmetic wraps, so only differences need fit. */
__extension__ typedef unsigned __int128 FineBytes;

static inline FineBytes fine_bytes(uint64_t bytes) {
    return (FineBytes)bytes << 64;
}

static inline double fine_bytes_real(FineBytes bytes) {
    return (double)(uint64_t)(bytes >> 64) + (double)(uint64_t)bytes * 0x1p-64;
}

typedef struct {
    FineBytes rate; /* by which it falls each nanosecond */
    FineBytes base; /* what it would be at time 0, had the rate always been this */
} Backlog;

/* The backlog of one flight during a leg that ends at `end`, with `later_bytes` after it. */
static inline Backlog backlog_of_leg(Leg leg, Nanos end, uint64_t later_bytes) {
    FineBytes rate = leg.duration > 0 ? fine_bytes(leg.bytes) / (uint64_t)leg.duration : 0;
    return (Backlog){rate, fine_bytes(later_bytes + leg.bytes) +
                               rate * ((uint64_t)end - (uint64_t)leg.duration)};
}

static inline void backlog_add(Backlog *sum, Backlog backlog) {
    sum->rate += backlog.rate;
    sum->base += backlog.base;
}

static inline FineBytes backlog_at(Backlog backlog, Nanos time) {
    return backlog.base - backlog.rate * (uint64_t)time;
}

#endif
