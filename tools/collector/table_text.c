#include "table_text.h"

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
    const TableText *table;
    uint64_t digits; /* the last eight of the time */
    uint32_t thread;
} RowWriter;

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

NOT_INLINED char *put_long_number(char *out, uint64_t value) {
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
INLINED char *begin_row(char *restrict out, RowWriter writer, const TableRow *row) {
    static const Word events[] = {
        [ROW_SEND] = WORD("send,"), [ROW_RECV] = WORD("recv,"),     [ROW_POST] = WORD("post,"),
        [ROW_SENT] = WORD("sent,"), [ROW_CANCEL] = WORD("cancel,"), [ROW_STATE] = WORD("state,"),
        [ROW_MARK] = WORD("mark,"), [ROW_LEAVE] = WORD("leave,"),   [ROW_ENTER] = WORD("enter,"),
    };
    memcpy(out, writer.table->time_text, TIME_TEXT_SIZE);
    out += writer.table->time_text_length;
    put_digits(out - 9, writer.digits);
    out = put_word(out, &events[row->event]);
    out = put_number(out, (uint64_t)row->peer, row->peer >= 0);
    out = put_number(out, (uint64_t)row->tag, row->tag > 0);
    out = put_number(out, row->bytes, row->bytes > 0);
    out = put_number(out, row->comm, row->comm > 0);
    out = put_number(out, row->request, row->request > 0);
    return put_number(out, writer.thread, writer.thread > 0);
}

INLINED char *put_edge(char *out, RowWriter writer, const JournalEntry *entry) {
    static const Word activities[] = {[BOUNDARY_SEND] = WORD(",send\n"),
                                      [BOUNDARY_WAIT] = WORD(",wait\n"),
                                      [BOUNDARY_IO] = WORD(",io\n"),
                                      [BOUNDARY_COLLECTIVE] = WORD(",collective\n"),
                                      [BOUNDARY_LEAVE_LAST] = WORD(",compute\n")};
    if (entry->boundary >= BOUNDARY_LEAVE) {
        if (entry->boundary == BOUNDARY_LEAVE_LAST)
            out = put_word(begin_row(out, writer, &(TableRow){.event = ROW_STATE, .peer = NO_PEER}),
                           &activities[BOUNDARY_LEAVE_LAST]);
        out = begin_row(out, writer, &(TableRow){.event = ROW_LEAVE, .peer = NO_PEER});
        return stpcpy(out, ",\n");
    }
    out = begin_row(out, writer, &(TableRow){.event = ROW_ENTER, .peer = NO_PEER});
    *out++ = ',';
    out = stpcpy(out, entry->function);
    *out++ = '\n';
    TableRow state = {.event = ROW_STATE, .peer = entry->awaited};
    if (entry->boundary != BOUNDARY_COLLECTIVE)
        return put_word(begin_row(out, writer, &state), &activities[entry->boundary]);
    state.comm = entry->row.comm;
    state.bytes = entry->row.bytes;
    out = stpcpy(begin_row(out, writer, &state), entry->function);
    return put_word(out, &activities[BOUNDARY_COLLECTIVE]);
}

void table_text_flush(TableText *table) {
    table->write(table->text, table->size);
    table->size = 0;
}

/* Puts a name of any length at `out`, and returns its end. */
NOT_INLINED char *put_name(TableText *table, char *out, const TableRow *row) {
    for (const char *at = row->name; *at; at++) {
        table->size = (size_t)(out - table->text);
        if (table->size > TABLE_TEXT_SIZE - MOST_NOTE_BYTES) {
            table_text_flush(table);
            out = table->text;
        }
        *out++ = *at;
    }
    if (row->event >= ROW_ENTER)
        free((void *)row->name);
    return out;
}

NOT_INLINED void set_base_time(TableText *table, int64_t time) {
    table->base_time = time - time % EIGHT_DIGITS;
    table->time_text_length =
        (size_t)snprintf(table->time_text, TIME_TEXT_SIZE, "%08" PRId64 ",", time);
}

void table_text_add(TableText *table, const JournalEntry *entry) {
    if (table->size > TABLE_TEXT_SIZE - MOST_NOTE_BYTES)
        table_text_flush(table);
    if ((uint64_t)(entry->time - table->base_time) >= EIGHT_DIGITS || !table->time_text_length)
        set_base_time(table, entry->time);
    RowWriter writer = {table, eight_digits((uint32_t)(entry->time - table->base_time)),
                        entry->thread};
    char *out = table->text + table->size;
    if (entry->row.event != ROW_NONE &&
        (entry->row.event < ROW_PUT || entry->row.event > ROW_SHARE)) {
        if (entry->row.event != ROW_LINE) {
            out = begin_row(out, writer, &entry->row);
            *out++ = ',';
        }
        if (entry->row.name)
            out = put_name(table, out, &entry->row);
        *out++ = '\n';
    }
    if (entry->boundary != BOUNDARY_NONE)
        out = put_edge(out, writer, entry);
    table->size = (size_t)(out - table->text);
}
