/* One row of the table format, and its text. This is all inline, so that what a call knows of its
 * rows as it is compiled costs nothing as it runs. */
#ifndef SEECUBE_COLLECTOR_ROW_H
#define SEECUBE_COLLECTOR_ROW_H

#include "base/hints.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define ROW_HEADER "time_ns,event,peer,tag,bytes,comm,request,thread,op,name\n"

enum {
    NO_PEER = -1,
    LONGEST_NAME = 1000, /* of a phase, before its quotes are doubled */
    PEN_ROOM = 4096,     /* bytes: a row with such a name, or a few without */
    STAMP_SIZE = 24,
    EIGHT_DIGITS = 100000000,
};

typedef struct {
    const char *event; /* NULL for no row */
    const char *name, *op;
    uint64_t bytes;
    uint64_t request; /* 0 for none */
    int32_t peer, tag;
    uint32_t comm;
} Row;

/* Writes rows of one time and one thread. */
typedef struct {
    char *out;
    char stamp[STAMP_SIZE]; /* a time, with its comma */
    size_t stamp_length;
    uint64_t digits; /* that take the place of its last eight */
    uint32_t thread;
} Pen;

/* A digit in each byte, the highest in the lowest. */
INLINED uint64_t eight_digits(uint32_t value) {
    uint64_t fours = value / 10000 | (uint64_t)(value % 10000) << 32;
    uint64_t high = fours * 10486 >> 20 & UINT64_C(0x7f0000007f); /* each divided by 100 */
    uint64_t twos = high | (fours - high * 100) << 16;
    high = twos * 103 >> 10 & UINT64_C(0x000f000f000f000f); /* each divided by 10 */
    return high | (twos - high * 10) << 8;
}

INLINED void put_digits(char *out, uint64_t digits) {
    digits |= UINT64_C(0x3030303030303030);
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    digits = __builtin_bswap64(digits);
#endif
    memcpy(out, &digits, sizeof digits);
}

/* For a value from 1 to below EIGHT_DIGITS. It writes eight bytes. */
INLINED char *put_short_number(char *out, uint32_t value) {
    uint64_t digits = eight_digits(value);
    unsigned zeros = (unsigned)__builtin_ctzll(digits) / 8;
    put_digits(out, digits >> 8 * zeros);
    return out + 8 - zeros;
}

char *put_long_number(char *out, uint64_t value);

/* These two end the field with a comma. */
INLINED char *put_number(char *out, uint64_t value, bool shown) {
    if (shown && value < 10)
        *out++ = (char)('0' + value);
    else if (shown)
        out = value < EIGHT_DIGITS ? put_short_number(out, (uint32_t)value)
                                   : put_long_number(out, value);
    *out++ = ',';
    return out;
}

INLINED char *put_word(char *restrict out, const char *word) {
    if (word && __builtin_constant_p(strlen(word)))
        out = (char *)memcpy(out, word, strlen(word)) + strlen(word);
    else
        while (word && *word)
            *out++ = *word++;
    *out++ = ',';
    return out;
}

INLINED void pen_put(Pen *restrict pen, const Row *row) {
    memcpy(pen->out, pen->stamp, STAMP_SIZE);
    put_digits(pen->out + pen->stamp_length - 9, pen->digits);
    char *out = put_word(pen->out + pen->stamp_length, row->event);
    out = put_number(out, (uint64_t)row->peer, row->peer >= 0);
    out = put_number(out, (uint64_t)row->tag, row->tag > 0);
    out = put_number(out, row->bytes, row->bytes > 0);
    out = put_number(out, row->comm, row->comm > 0);
    out = put_number(out, row->request, row->request > 0);
    out = put_number(out, pen->thread, pen->thread > 0);
    out = put_word(out, row->op);
    pen->out = put_word(out, row->name);
    pen->out[-1] = '\n';
}

#endif
