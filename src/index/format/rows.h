/* Rows of numbers in an index, stored a column at a time: the high bytes that its cells have in
 * common, and then the rest of each. Unlike varints, they are written and read with no branch to
 * mispredict. */
#ifndef SEECUBE_INDEX_FORMAT_ROWS_H
#define SEECUBE_INDEX_FORMAT_ROWS_H

#include "base/bitset.h"
#include "base/varint.h"

#include <stddef.h>

enum {
    MOST_ROWS = 256,
    MOST_COLUMNS = 17,
    ROW_MOST_BYTES = MOST_COLUMNS * 8,
    ROWS_MOST_OVERHEAD = (MOST_COLUMNS + 1) * (VARINT_MOST_BYTES + 1),
};

typedef struct {
    size_t count;
    /* A spare cache line keeps the cells of one row out of one set of the cache. */
    uint64_t cells[MOST_COLUMNS][MOST_ROWS + 8];
} Rows;

/* Writes their first `columns` columns, and returns the end. */
uint8_t *rows_put(uint8_t *out, const Rows *rows, size_t columns);

/* Returns the number of rows. On bad input it sets the reader's `overrun`, and returns 0. */
size_t rows_get(VarintReader *reader, Rows *rows, size_t columns);

/* Fills a column with the next members of a set, and sets the count. False when there are none. */
bool rows_take_members(BitsetIterator *walk, Rows *rows, size_t column);

#endif
