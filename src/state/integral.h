/* The integral over time of a level that moves in steps. It is updated only at a step, and its
 * arithmetic wraps, so only the results need fit in 64 bits. */
#ifndef SEECUBE_STATE_INTEGRAL_H
#define SEECUBE_STATE_INTEGRAL_H

#include "base/nanos.h"
#include "base/varint.h"

typedef struct {
    uint64_t level;
    uint64_t base; /* what the integral would be at time 0, had the level always been this */
} Integral;

static inline void integral_raise(Integral *integral, Nanos time) {
    integral->level++;
    integral->base -= (uint64_t)time;
}

static inline void integral_lower(Integral *integral, Nanos time) {
    integral->level--;
    integral->base += (uint64_t)time;
}

/* `sign` is 1, or UINT64_MAX to subtract. */
static inline void integral_add(Integral *sum, Integral other, uint64_t sign) {
    sum->level += sign * other.level;
    sum->base += sign * other.base;
}

static inline uint64_t integral_at(Integral integral, Nanos time) {
    return integral.base + integral.level * (uint64_t)time;
}

static inline uint8_t *integral_put(uint8_t *out, Integral integral, Nanos time) {
    return varint_put(varint_put(out, integral.level), integral_at(integral, time));
}

static inline Integral integral_get(VarintReader *reader, Nanos time) {
    uint64_t level = varint_get(reader);
    return (Integral){level, varint_get(reader) - level * (uint64_t)time};
}

#endif
