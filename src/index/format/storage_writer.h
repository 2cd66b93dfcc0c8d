/* Writes the storage of an index from its first byte to its last, a part at a time. */
#ifndef SEECUBE_INDEX_FORMAT_STORAGE_WRITER_H
#define SEECUBE_INDEX_FORMAT_STORAGE_WRITER_H

#include "base/group/group.h"
#include "index/format/storage.h"

/* Zeroed, it is empty and ready. */
typedef struct {
    IndexSink sink; /* with no `write`, the bytes go to `bytes` */
    Scratch bytes;
    uint64_t written;
    Scratch buffer; /* the parts that have not yet gone there */
    Scratch tables[SERIES_COUNT];
    uint64_t segment;            /* of the next parts */
    uint64_t activities, digest; /* for the header */
} StorageWriter;

/* Leaves it empty and ready, with its sink. */
void storage_writer_free(StorageWriter *writer);

/* Starts a part of at most `most` bytes, and returns where to write it, or NULL on failure. */
uint8_t *storage_begin_part(StorageWriter *writer, size_t most, Error *error);
bool storage_end_part(StorageWriter *writer, const uint8_t *end, PartSeries series,
                      StreamPlace place, Error *error);

static inline uint64_t storage_written_count(const StorageWriter *writer, PartSeries series) {
    return writer->tables[series].size / sizeof(StorageEntry);
}

/* Copies the parts of another writer, which has no sink, and empties it. */
bool storage_move_parts(StorageWriter *writer, StorageWriter *from, Error *error);

/* Collective. Appends all that the others have written to the leader's, in their order, as if it
 * had written that itself. Only the leader's may have a sink, and the others are left empty. */
bool storage_gather(Group *group, StorageWriter *writer, const Progress *progress, Error *error);

/* Adds the tables and the header. */
bool storage_finish(StorageWriter *writer, StorageSource source, const FlightBasis *flights,
                    Nanos busiest_time, Error *error);

/* Hands over the bytes of a finished writer with no sink. The caller frees them. */
Scratch storage_take_bytes(StorageWriter *writer);

/* The mappings that a snapshot keeps of storage that is still being written. */
typedef struct {
    ScratchView bytes, tables[SERIES_COUNT];
} StorageViews;

/* Call it on an empty writer of which snapshots will be taken. */
void storage_writer_share(StorageWriter *writer);

/* Shows the parts so far through `views`, which the caller closes, also after a failure. */
bool storage_snapshot(StorageWriter *writer, StorageSource source, StorageViews *views,
                      Storage *storage, Error *error);
void storage_views_close(StorageViews *views);

#endif
