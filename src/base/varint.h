/* Whole numbers in one to ten bytes: seven bits a byte, lowest first, the top bit for "more". */
#ifndef SEECUBE_BASE_VARINT_H
#define SEECUBE_BASE_VARINT_H

#include <stdbool.h>
#include <stdint.h>

enum { VARINT_MOST_BYTES = 10 };

/* Returns the end of what it wrote. */
static inline uint8_t *varint_put(uint8_t *out, uint64_t value) {
    while (value >= 0x80) {
        *out++ = (uint8_t)(value | 0x80);
        value >>= 7;
    }
    *out++ = (uint8_t)value;
    return out;
}

/* The same with no branch to mispredict between one byte and two, for numbers that often take
 * either. It always writes two bytes or more. */
static inline uint8_t *varint_put_short(uint8_t *out, uint64_t value) {
    if (value >= 1 << 14)
        return varint_put(out, value);
    unsigned more = value >= 0x80;
    out[0] = (uint8_t)(value | more << 7);
    out[1] = (uint8_t)(value >> 7);
    return out + 1 + more;
}

static inline uint64_t varint_fold(int64_t value) {
    return ((uint64_t)value << 1) ^ (value < 0 ? UINT64_MAX : 0);
}

static inline int64_t varint_unfold(uint64_t value) {
    return (int64_t)((value >> 1) ^ (0 - (value & 1)));
}

/* Small negative numbers stay short: 0, -1, 1, -2 are stored as 0, 1, 2, 3. */
static inline uint8_t *varint_put_signed(uint8_t *out, int64_t value) {
    return varint_put(out, varint_fold(value));
}

/* Reading past the end gives 0 and sets `overrun`, so a decoder may check once a record. */
typedef struct {
    const uint8_t *at, *end;
    bool overrun;
} VarintReader;

static inline uint64_t varint_get(VarintReader *reader) {
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && reader->at < reader->end; shift += 7) {
        uint8_t byte = *reader->at++;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    reader->overrun = true;
    return 0;
}

static inline int64_t varint_get_signed(VarintReader *reader) {
    return varint_unfold(varint_get(reader));
}

#endif
