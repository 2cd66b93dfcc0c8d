#include "sheet.h"

#include "base/hints.h"

#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EIGHT_DIGITS = 100000000, MOST_NOTE_BYTES = 1024 /* but for what it owns */ };

/* A short word that is copied whole, with no search for its end. */
typedef struct {
    char text[15];
    uint8_t length;
} Word;

#define WORD(text)                                                                                 \
    { text, sizeof(text) - 1 }

/* Writes rows of one time and one thread. */
typedef struct {
    const Sheet *sheet;
    uint64_t digits; /* the last eight of the time */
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

SELDOM char *put_long_number(char *out, uint64_t value) {
    return out + snprintf(out, sizeof "18446744073709551615", "%" PRIu64, value);
}

/* Ends the field with a comma. */
INLINED char *put_number(char *out, uint64_t value, bool shown) {
    if (shown && value < 10)
        *out++ = (char)('0' + value);
    else if (shown)
        out = value < EIGHT_DIGITS ? put_short_number(out, (uint32_t)value)
                                   : put_long_number(out, value);
    *out++ = ',';
    return out;
}

INLINED char *put_word(char *out, const Word *word) {
    memcpy(out, word, sizeof *word);
    return out + word->length;
}

/* Writes all that comes before the operation and the name. */
INLINED char *begin_row(char *restrict out, Pen pen, const Row *row) {
    static const Word events[] = {
        [ROW_SEND] = WORD("send,"), [ROW_RECV] = WORD("recv,"),     [ROW_POST] = WORD("post,"),
        [ROW_SENT] = WORD("sent,"), [ROW_CANCEL] = WORD("cancel,"), [ROW_STATE] = WORD("state,"),
        [ROW_MARK] = WORD("mark,"), [ROW_LEAVE] = WORD("leave,"),   [ROW_ENTER] = WORD("enter,"),
    };
    memcpy(out, pen.sheet->stamp, STAMP_SIZE);
    out += pen.sheet->stamp_length;
    put_digits(out - 9, pen.digits);
    out = put_word(out, &events[row->event]);
    out = put_number(out, (uint64_t)row->peer, row->peer >= 0);
    out = put_number(out, (uint64_t)row->tag, row->tag > 0);
    out = put_number(out, row->bytes, row->bytes > 0);
    out = put_number(out, row->comm, row->comm > 0);
    out = put_number(out, row->request, row->request > 0);
    return put_number(out, pen.thread, pen.thread > 0);
}

INLINED char *put_edge(char *out, Pen pen, const Note *note) {
    static const Word activities[] = {[EDGE_SEND] = WORD(",send\n"),
                                      [EDGE_WAIT] = WORD(",wait\n"),
                                      [EDGE_COLLECTIVE] = WORD(",collective\n"),
                                      [EDGE_LEAVE_LAST] = WORD(",compute\n")};
    if (note->edge >= EDGE_LEAVE) {
        if (note->edge == EDGE_LEAVE_LAST)
            out = put_word(begin_row(out, pen, &(Row){.event = ROW_STATE, .peer = NO_PEER}),
                           &activities[EDGE_LEAVE_LAST]);
        out = begin_row(out, pen, &(Row){.event = ROW_LEAVE, .peer = NO_PEER});
        return stpcpy(out, ",\n");
    }
    out = begin_row(out, pen, &(Row){.event = ROW_ENTER, .peer = NO_PEER});
    *out++ = ',';
    out = stpcpy(out, note->function);
    *out++ = '\n';
    Row state = {.event = ROW_STATE, .peer = note->awaited};
    if (note->edge != EDGE_COLLECTIVE)
        return put_word(begin_row(out, pen, &state), &activities[note->edge]);
    state.comm = note->row.comm;
    state.bytes = note->row.bytes;
    out = stpcpy(begin_row(out, pen, &state), note->function);
    return put_word(out, &activities[EDGE_COLLECTIVE]);
}

void sheet_flush(Sheet *sheet) {
    sheet->write(sheet->text, sheet->size);
    sheet->size = 0;
}

/* Puts a name of any length at `out`, and returns its end. */
SELDOM char *put_name(Sheet *sheet, char *out, const Row *row) {
    for (const char *at = row->name; *at; at++) {
        sheet->size = (size_t)(out - sheet->text);
        if (sheet->size > SHEET_SIZE - MOST_NOTE_BYTES) {
            sheet_flush(sheet);
            out = sheet->text;
        }
        *out++ = *at;
    }
    if (row->event >= ROW_ENTER)
        free((void *)row->name);
    return out;
}

SELDOM void begin_stamp(Sheet *sheet, int64_t time) {
    sheet->stamp_time = time - time % EIGHT_DIGITS;
    sheet->stamp_length = (size_t)snprintf(sheet->stamp, STAMP_SIZE, "%08" PRId64 ",", time);
}

void sheet_add(Sheet *sheet, const Note *note) {
    if (sheet->size > SHEET_SIZE - MOST_NOTE_BYTES)
        sheet_flush(sheet);
    if ((uint64_t)(note->time - sheet->stamp_time) >= EIGHT_DIGITS || !sheet->stamp_length)
        begin_stamp(sheet, note->time);
    Pen pen = {sheet, eight_digits((uint32_t)(note->time - sheet->stamp_time)), note->thread};
    char *out = sheet->text + sheet->size;
    if (note->row.event != ROW_NONE) {
        if (note->row.event != ROW_LINE) {
            out = begin_row(out, pen, &note->row);
            *out++ = ',';
        }
        if (note->row.name)
            out = put_name(sheet, out, &note->row);
        *out++ = '\n';
    }
    if (note->edge != EDGE_NONE)
        out = put_edge(out, pen, note);
    sheet->size = (size_t)(out - sheet->text);
}
