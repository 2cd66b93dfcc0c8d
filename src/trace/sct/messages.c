/* Blocks of messages. Rows have one width, so that any message is read without decoding others:
 * each column stores its least value once, and the excess over it in as few bytes as it needs. */
#include "trace/sct/layout.h"

#include "base/minmax.h"
#include "text/bytewise.h"

enum { SEND, ARRIVE, RECEIVE, SOURCE, DESTINATION, TAG, COMM, BYTES, REGION, COLUMNS };
_Static_assert((int)COLUMNS == (int)SCT_MESSAGE_COLUMNS, "a name for each column");

enum {
    WIDTHS_AT = COLUMNS * 8,
    ROW_SIZE_AT = WIDTHS_AT + COLUMNS,
    ROWS_AT = ROW_SIZE_AT + 1,
    SLACK = 8, /* after the last row, so that every cell can be loaded as a whole word */
};

/* 0 is never; then come 0, -1, 1, -2 and so on, from the send. */
static uint64_t delay_code(Nanos time, Nanos send) {
    if (time == NANOS_NEVER)
        return 0;
    return time >= send ? (uint64_t)(time - send) * 2 + 1 : (uint64_t)(send - time) * 2;
}

static uint64_t time_of_delay(uint64_t code, uint64_t send) {
    if (code == 0)
        return NANOS_NEVER;
    return code & 1 ? send + code / 2 : send - code / 2;
}

static inline void cells_of(const Message *message, uint64_t cells[COLUMNS]) {
    cells[SEND] = (uint64_t)message->send;
    cells[ARRIVE] = delay_code(message->arrive, message->send);
    cells[RECEIVE] = delay_code(message->receive, message->send);
    cells[SOURCE] = sct_rank_code(message->source);
    cells[DESTINATION] = sct_rank_code(message->destination);
    cells[TAG] = (uint32_t)message->tag;
    cells[COMM] = message->comm;
    cells[BYTES] = message->bytes;
    cells[REGION] = message->region;
}

uint8_t *sct_encode_messages(const Message *messages, uint32_t count, uint8_t *out,
                             SctEntry *entry) {
    uint64_t least[COLUMNS], most[COLUMNS], cells[COLUMNS];
    cells_of(&messages[0], least);
    cells_of(&messages[0], most);
    for (uint32_t i = 1; i < count; i++) {
        cells_of(&messages[i], cells);
#pragma GCC unroll 9
        for (size_t c = 0; c < COLUMNS; c++) {
            least[c] = LESSER(least[c], cells[c]);
            most[c] = GREATER(most[c], cells[c]);
        }
    }
    uint8_t widths[COLUMNS] = {0};
    out[ROW_SIZE_AT] = 0;
    for (size_t c = 0; c < COLUMNS; c++) {
        for (uint64_t range = most[c] - least[c]; range; range >>= 8)
            widths[c]++;
        sct_store(out + c * 8, least[c]);
        out[WIDTHS_AT + c] = widths[c];
        out[ROW_SIZE_AT] += widths[c];
    }
    out += ROWS_AT;
    for (uint32_t i = 0; i < count; i++) {
        cells_of(&messages[i], cells);
#pragma GCC unroll 9
        for (size_t c = 0; c < COLUMNS; out += widths[c++])
            sct_store(out, cells[c] - least[c]);
    }
    sct_store(out, 0);
    *entry = (SctEntry){.from = messages[0].send, .to = messages[count - 1].send, .count = count};
    return out + SLACK;
}

void sct_find_message_rows(const uint8_t *content, SctMessageRows *rows) {
    rows->rows = content + ROWS_AT;
    rows->row_size = content[ROW_SIZE_AT];
    for (unsigned c = 0, offset = 0; c < COLUMNS; c++) {
        /* The width was checked, but another program may have overwritten the mapped file since. */
        unsigned width = content[WIDTHS_AT + c];
        width = LESSER(width, 8);
        rows->least[c] = sct_load(content + c * sizeof(uint64_t));
        rows->masks[c] = bytewise_lowest(width);
        rows->offsets[c] = (uint8_t)offset;
        offset += width;
    }
}

static inline void load_row(const SctMessageRows *rows, uint32_t row, uint64_t cells[COLUMNS]) {
    const uint8_t *at = rows->rows + row * rows->row_size;
#pragma GCC unroll 9
    for (size_t c = 0; c < COLUMNS; c++)
        cells[c] = rows->least[c] + (sct_load(at + rows->offsets[c]) & rows->masks[c]);
}

static bool delay_is_valid(uint64_t code, uint64_t send, const TraceInfo *info) {
    return code == 0 || time_of_delay(code, send) <= (uint64_t)info->duration;
}

static bool layout_is_valid(VarintReader content, uint32_t count) {
    size_t size = (size_t)(content.end - content.at), row_size = 0;
    if (size < ROWS_AT)
        return false;
    for (size_t c = 0; c < COLUMNS; c++) {
        if (content.at[WIDTHS_AT + c] > 8)
            return false;
        row_size += content.at[WIDTHS_AT + c];
    }
    return row_size == content.at[ROW_SIZE_AT] && size == ROWS_AT + row_size * count + SLACK;
}

bool sct_check_messages(VarintReader content, const SctEntry *entry, const TraceInfo *info) {
    if (!layout_is_valid(content, entry->count))
        return false;
    uint32_t names = names_count(info->names);
    uint64_t time = (uint64_t)entry->from;
    SctMessageRows rows;
    sct_find_message_rows(content.at, &rows);
    for (uint32_t row = 0; row < entry->count; row++) {
        uint64_t cells[COLUMNS];
        load_row(&rows, row, cells);
        if (cells[SEND] < time || (row == 0 && cells[SEND] != time) ||
            !delay_is_valid(cells[ARRIVE], cells[SEND], info) ||
            !delay_is_valid(cells[RECEIVE], cells[SEND], info) ||
            sct_rank_of(cells[SOURCE], info) == RANK_NONE ||
            sct_rank_of(cells[DESTINATION], info) == RANK_NONE ||
            (cells[TAG] | cells[COMM]) > UINT32_MAX || cells[REGION] >= names)
            return false;
        time = cells[SEND];
    }
    return time == (uint64_t)entry->to;
}

void sct_decode_message(const SctMessageRows *rows, uint32_t row, Message *message) {
    uint64_t cells[COLUMNS];
    load_row(rows, row, cells);
    message->send = (Nanos)cells[SEND];
    message->arrive = (Nanos)time_of_delay(cells[ARRIVE], cells[SEND]);
    message->receive = (Nanos)time_of_delay(cells[RECEIVE], cells[SEND]);
    message->source = (Rank)cells[SOURCE] + RANK_FRONT_END;
    message->destination = (Rank)cells[DESTINATION] + RANK_FRONT_END;
    message->tag = (int32_t)(uint32_t)cells[TAG];
    message->comm = (uint32_t)cells[COMM];
    message->bytes = cells[BYTES];
    message->region = (NameId)cells[REGION];
}
