/* A checkpoint stores a cursor's whole state in an index, so that a seek can start from there. */
#ifndef SEECUBE_INDEX_FORMAT_CHECKPOINT_H
#define SEECUBE_INDEX_FORMAT_CHECKPOINT_H

#include "index/format/stream.h"
#include "state/cursor.h"

/* The number of ranks, nodes, channels and flights that a checkpoint would hold now. */
uint64_t checkpoint_items(const Cursor *cursor);

bool checkpoint_write(StorageWriter *writer, StreamPlace place, const Cursor *cursor, Error *error);

/* Fills a cursor that has been reset from the checkpoint that was written at `time`. */
Applied checkpoint_read(VarintReader *reader, Nanos time, Cursor *cursor, Error *error);

#endif
