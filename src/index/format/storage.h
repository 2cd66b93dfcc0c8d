/* The storage of an index: parts, for each series of parts a table in time order, and last a
 * header. It holds no pointers, so it can be mapped from a file. Entries and parts are checked when
 * read.
 *
 * The segments of a trace are indexed apart, so the totals and the frames in a part count only from
 * about the start of its segment. Adding the segment's base makes them whole. */
#ifndef SEECUBE_INDEX_FORMAT_STORAGE_H
#define SEECUBE_INDEX_FORMAT_STORAGE_H

#include "base/nanos.h"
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

    /* See call_series.h. */
    SERIES_CALL_CHECKPOINTS,
    SERIES_COLLECTIVE_COUNTS,
    SERIES_POST_COUNTS,

    /* The bases of the segments from number 1 on. */
    SERIES_BLOCK_BASES,
    SERIES_CHECKPOINT_BASES,
    SERIES_RANK_TOTALS_BASES,
    SERIES_GROUP_TOTALS_BASES,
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
    uint64_t offset, size, segment;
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

/* Whether the bytes end as an index of this version and byte order does. */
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

/* The base for a part of the first four series, if its `segment` is not 0. */
bool storage_base(const Storage *storage, PartSeries series, uint64_t segment, VarintReader *reader,
                  Error *error);

void storage_set_damaged(const Storage *storage, Error *error);
#define FAIL_DAMAGED(storage, error) (storage_set_damaged(storage, error), false)

/* For writers: these fill in the checksum, and for a header also the magic number and version. */
void storage_seal_header(StorageHeader *header);
void storage_seal_entry(StorageEntry *entry, uint64_t position);

#endif
