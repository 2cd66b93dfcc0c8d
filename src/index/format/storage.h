/* The storage of an index: a header, parts, and for each series of parts a table in time order. It
 * holds no pointers, so it can be mapped from a file. Entries and parts are checked when read. */
#ifndef SEECUBE_INDEX_FORMAT_STORAGE_H
#define SEECUBE_INDEX_FORMAT_STORAGE_H

#include "base/group/group.h"
#include "base/nanos.h"
#include "base/storage/scratch.h"
#include "base/varint.h"
#include "flight/plan.h"

typedef enum {
    SERIES_BLOCKS,           /* the stream of changes */
    SERIES_CHECKPOINTS,      /* whole states */
    SERIES_RANK_TOTALS,      /* each rank's time in each activity so far */
    SERIES_GROUP_TOTALS,     /* the same by groups of ranks, where there are many */
    SERIES_FRAMES,           /* pages of the tree of region stacks */
    SERIES_DISTRIBUTIONS,    /* by node or channel parameter */
    SERIES_RANK_CHECKPOINTS, /* ranks' activities and open regions */
    SERIES_COLLECTIVES, /* where modelled: a byte for `summed`, and the bits of `accounted_for` */
    SERIES_COUNT
} PartSeries;

/* What an index was made from. */
typedef struct {
    uint64_t model_key, event_count, message_count, rank_count, channel_slots;
} StorageSource;

StorageSource storage_source(const TraceInfo *info, const Model *model);

typedef struct {
    uint64_t magic; /* tells the byte order too */
    uint64_t version;
    StorageSource source;
    FlightBasis flights;
    Nanos busiest_time;
    uint64_t activities; /* a bit for each that a rank is ever in */
    uint64_t digest;     /* of all parts */
    struct {
        uint64_t offset, count;
    } tables[SERIES_COUNT];
    uint64_t checksum;
} StorageHeader;

/* A place in the stream: just before a block. */
typedef struct {
    Nanos time; /* of the last change before it */
    uint64_t block;
} StreamPlace;

typedef struct {
    StreamPlace place;
    uint64_t offset, size;
    uint32_t part_checksum, entry_checksum;
} StorageEntry;

/* It borrows the bytes and the name. */
typedef struct {
    const uint8_t *bytes;
    size_t size;
    const char *name; /* of the trace, for errors */
    StorageHeader header;
    const uint8_t *tables[SERIES_COUNT];
} Storage;

/* Whether the bytes start as an index of this version and byte order does. */
bool storage_is_current(const void *bytes, size_t size);
bool storage_open(Storage *storage, const void *bytes, size_t size, const char *name, Error *error);

static inline uint64_t storage_count(const Storage *storage, PartSeries series) {
    return storage->header.tables[series].count;
}

bool storage_entry(const Storage *storage, PartSeries series, uint64_t position,
                   StorageEntry *entry, Error *error);

/* How many entries are at or before `time`. */
bool storage_count_until(const Storage *storage, PartSeries series, Nanos time, uint64_t *count,
                         Error *error);

/* The last entry at or before `time`. With none, it is zeroed: an empty part at the start. */
bool storage_find(const Storage *storage, PartSeries series, Nanos time, StorageEntry *entry,
                  Error *error);

bool storage_part(const Storage *storage, const StorageEntry *entry, VarintReader *reader,
                  Error *error);

void storage_set_damaged(const Storage *storage, Error *error);
#define FAIL_DAMAGED(storage, error) (storage_set_damaged(storage, error), false)

/* Zeroed, it is empty and ready. */
typedef struct {
    Scratch bytes;
    Scratch tables[SERIES_COUNT];
    size_t used;                 /* of `bytes`, by whole parts */
    uint64_t activities, digest; /* for the header */
} StorageWriter;

/* Starts a part of at most `most` bytes, and returns where to write it, or NULL on failure. */
uint8_t *storage_begin_part(StorageWriter *writer, size_t most, Error *error);
bool storage_end_part(StorageWriter *writer, const uint8_t *end, PartSeries series,
                      StreamPlace place, Error *error);

/* Copies all parts of one series from another writer. */
bool storage_copy_series(StorageWriter *writer, const StorageWriter *from, PartSeries series,
                         Error *error);

/* The first moves all parts out of a writer, and appends them to `out`. The second adds them to
 * another writer, in the order in which they were written. */
bool storage_export_parts(StorageWriter *writer, Scratch *out, Error *error);
bool storage_import_parts(StorageWriter *writer, Parcel parts, Error *error);

/* Adds the tables and the header, and hands the bytes over to the caller, who frees them. */
bool storage_finish(StorageWriter *writer, StorageSource source, const FlightBasis *flights,
                    Nanos busiest_time, Scratch *storage, Error *error);
void storage_writer_free(StorageWriter *writer);

/* The mappings that a snapshot keeps of storage that is still being written. */
typedef struct {
    ScratchView bytes, tables[SERIES_COUNT];
} StorageViews;

/* Call it on an empty writer of which snapshots will be taken. */
void storage_writer_share(StorageWriter *writer);

/* Shows the parts so far through `views`, which the caller closes, also after a failure. */
bool storage_snapshot(const StorageWriter *writer, StorageSource source, StorageViews *views,
                      Storage *storage, Error *error);
void storage_views_close(StorageViews *views);

#endif
