#include "index/format/rows.h"

#include "base/minmax.h"
#include "trace/sct/layout.h"

static uint64_t mask_of(uint64_t width) {
    return width ? UINT64_MAX >> (64 - 8 * width) : 0;
}

static uint8_t *put_column(uint8_t *restrict out, const uint64_t *restrict cells, size_t count) {
    uint64_t differing = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++)
        differing |= cells[i] ^ cells[0];
    size_t width = differing ? 8 - (size_t)__builtin_clzll(differing) / 8 : 0;
    *out++ = (uint8_t)width;
    out = varint_put(out, cells[0] & ~mask_of(width));
    if (width == 0)
        return out;
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++)
        sct_store(out + i * width, cells[i]);
    return out + count * width;
}

uint8_t *rows_put(uint8_t *out, const Rows *rows, size_t columns) {
    out = varint_put(out, rows->count);
    for (size_t column = 0; column < columns && rows->count > 0; column++)
        out = put_column(out, rows->cells[column], rows->count);
    return out;
}

static bool get_column(VarintReader *reader, uint64_t *restrict cells, size_t count) {
    uint64_t width = varint_get(reader), common = varint_get(reader);
    const uint8_t *at = reader->at;
    size_t left = (size_t)(reader->end - at);
    if (width > 8 || count * width > left)
        return false;
    reader->at += count * width;
    /* A whole word is loaded for each cell, but for those too near the end. */
    size_t whole = left >= count * width + 8 ? count : width ? count - LESSER(count, 8) : 0;
    uint64_t mask = mask_of(width);
#pragma GCC unroll 8
    for (size_t i = 0; i < whole; i++)
        cells[i] = common | (sct_load(at + i * width) & mask);
    for (size_t i = whole; i < count; i++) {
        cells[i] = common;
        for (size_t byte = 0; byte < width; byte++)
            cells[i] |= (uint64_t)at[i * width + byte] << 8 * byte;
    }
    return true;
}

size_t rows_get(VarintReader *reader, Rows *rows, size_t columns) {
    uint64_t count = varint_get(reader);
    bool sound = count <= MOST_ROWS;
    for (size_t column = 0; column < columns && count > 0 && sound; column++)
        sound = get_column(reader, rows->cells[column], (size_t)count);
    reader->overrun |= !sound;
    return rows->count = reader->overrun ? 0 : (size_t)count;
}

bool rows_take_members(BitsetIterator *walk, Rows *rows, size_t column) {
    size_t count = 0;
    for (uint32_t number; count < MOST_ROWS && bitset_next(walk, &number);)
        rows->cells[column][count++] = number;
    rows->count = count;
    return count > 0;
}
