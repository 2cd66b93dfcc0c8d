/* Examines eight or sixteen bytes of text at once. The first byte is the lowest of a word, and the
 * lowest bit of a mask. The caller makes sure that so many bytes are readable. */
#ifndef SEECUBE_TEXT_BYTEWISE_H
#define SEECUBE_TEXT_BYTEWISE_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#define EACH_BYTE(value) (UINT64_C(0x0101010101010101) * (uint8_t)(value))

static inline uint64_t bytewise_load(const char *at) {
    uint64_t word;
    memcpy(&word, at, sizeof word);
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    word = __builtin_bswap64(word);
#endif
    return word;
}

/* A mask of the lowest 0 to 8 bytes of a word. */
static inline uint64_t bytewise_lowest(unsigned count) {
    static const uint64_t masks[] = {0,          0xff,         0xffff,         0xffffff,
                                     0xffffffff, 0xffffffffff, 0xffffffffffff, 0xffffffffffffff,
                                     UINT64_MAX};
    return masks[count];
}

/* Sets the top bit of each byte that is below `limit`. The result is valid only up to the first
 * byte above 127. */
static inline uint64_t bytewise_below(uint64_t word, uint8_t limit) {
    return ~(word + EACH_BYTE(0x80 - limit)) & EACH_BYTE(0x80);
}

/* The position of the first byte whose top bit is set; 8 if there is none. */
static inline unsigned bytewise_first(uint64_t marks) {
    return marks ? (unsigned)__builtin_ctzll(marks) >> 3 : 8;
}

/* How many of the leading bytes are from `low` to `high`, which are below 127. */
static inline unsigned bytewise_run(uint64_t word, uint8_t low, uint8_t high) {
    uint64_t outside =
        word | bytewise_below(word, low) | ~bytewise_below(word, (uint8_t)(high + 1));
    return bytewise_first(outside & EACH_BYTE(0x80));
}

/* Reads up to eight leading digits at once, and returns how many there were. For the decimals of
 * times it saves 1% of the instructions of a whole merge, compared with digits_read. */
static inline unsigned bytewise_digits(const char *at, uint64_t *value) {
    uint64_t word = bytewise_load(at);
    unsigned count = bytewise_run(word, '0', '9');
    word = count > 0 ? (word & EACH_BYTE(0x0f)) << (64 - 8 * count) : 0;
    word = (word * 10 + (word >> 8)) & UINT64_C(0x00ff00ff00ff00ff);
    word = (word * 100 + (word >> 16)) & UINT64_C(0x0000ffff0000ffff);
    *value = (word * 10000 + (word >> 32)) & UINT32_MAX;
    return count;
}

/* An unsigned binary integer of `size` bytes, up to eight. */
static inline uint64_t bytewise_integer(const void *at, size_t size, bool big_endian) {
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++)
        value = value << 8 | ((const uint8_t *)at)[big_endian ? i : size - 1 - i];
    return value;
}

enum { BYTEWISE_MASK_BYTES = 16 };

/* A bit for each of sixteen bytes that is from `low` to `high`. */
static inline uint64_t bytewise_mask(const char *at, uint8_t low, uint8_t high) {
#ifdef __SSE2__
    __m128i bytes = _mm_loadu_si128((const void *)at), lows = _mm_set1_epi8((char)low);
    if (low == high)
        return (uint32_t)_mm_movemask_epi8(_mm_cmpeq_epi8(bytes, lows));
    __m128i above = low == 0 ? bytes : _mm_sub_epi8(bytes, lows);
    __m128i kept = _mm_min_epu8(above, _mm_set1_epi8((char)(high - low)));
    return (uint32_t)_mm_movemask_epi8(_mm_cmpeq_epi8(above, kept));
#else
    uint64_t mask = 0;
    for (unsigned i = 0; i < BYTEWISE_MASK_BYTES; i++)
        mask |= (uint64_t)((uint8_t)((uint8_t)at[i] - low) <= high - low) << i;
    return mask;
#endif
}

/* A bit for each of sixteen bytes that is the same in both texts. */
static inline uint64_t bytewise_equal(const char *a, const char *b) {
#ifdef __SSE2__
    return (uint32_t)_mm_movemask_epi8(
        _mm_cmpeq_epi8(_mm_loadu_si128((const void *)a), _mm_loadu_si128((const void *)b)));
#else
    uint64_t mask = 0;
    for (unsigned i = 0; i < BYTEWISE_MASK_BYTES; i++)
        mask |= (uint64_t)(a[i] == b[i]) << i;
    return mask;
#endif
}

#endif
