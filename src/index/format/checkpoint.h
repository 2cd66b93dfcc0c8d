/* A checkpoint stores a cursor's whole state in an index, so that a seek can start from there. */
#ifndef SEECUBE_INDEX_FORMAT_CHECKPOINT_H
#define SEECUBE_INDEX_FORMAT_CHECKPOINT_H

#include "index/format/stream.h"
#include "state/cursor.h"

/* The number of ranks, nodes, channels and flights that a checkpoint would hold now. */
uint64_t checkpoint_items(const Cursor *cursor);

bool checkpoint_write(StorageWriter *writer, StreamPlace place, const Cursor *cursor, Error *error);

/* Fills a cursor that has been reset from the checkpoint of `entry`. */
bool checkpoint_load(const Storage *storage, const StorageEntry *entry, Cursor *cursor,
                     Error *error);

/* The part of a cursor's state that adds up over segments: its counts of messages, and the state of
 * some of its nodes and channels. */
typedef struct {
    const Cursor *cursor;
    const Bitset *nodes, *channels;
    Nanos time;
} CursorTotals;

size_t cursor_totals_most_bytes(CursorTotals totals);
uint8_t *cursor_totals_put(uint8_t *out, CursorTotals totals);

/* How stored totals are read: each object in them gets, in `sum`, its state in `base` plus `sign`
 * times its own. It then counts as used and changed. The two cursors may be the same. */
typedef struct {
    const Cursor *base;
    uint64_t sign; /* 1, or UINT64_MAX to subtract */
    Cursor *sum;
    Bitset *nodes; /* gains the nodes, unless it is NULL */
} TotalsSum;

/* `time` is that with which they were put. Bad bytes set the reader's `overrun`. */
void cursor_totals_get(VarintReader *reader, Nanos time, TotalsSum sum);

/* Writes a cursor's totals as the base of the next segment's checkpoints. */
bool checkpoint_write_base(StorageWriter *writer, const Cursor *base, Error *error);

#endif
