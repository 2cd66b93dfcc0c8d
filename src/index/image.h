/* The storage of an index: a header, parts, and for each series of parts a table in time order. It
 * holds no pointers, so it can be mapped from a file. Entries and parts are checked when read. */
#ifndef SEECUBE_INDEX_IMAGE_H
#define SEECUBE_INDEX_IMAGE_H

#include "base/nanos.h"
#include "base/scratch.h"
#include "base/varint.h"
#include "flight/plan.h"

typedef enum {
    SERIES_BLOCKS,        /* the stream of changes */
    SERIES_CHECKPOINTS,   /* whole states */
    SERIES_RANK_TOTALS,   /* each rank's time in each activity so far */
    SERIES_GROUP_TOTALS,  /* the same by groups of ranks, where there are many */
    SERIES_FRAMES,        /* pages of the tree of region stacks */
    SERIES_DISTRIBUTIONS, /* by node or channel parameter */
    SERIES_COUNT
} PartSeries;

/* What an index was made from. */
typedef struct {
    uint64_t model_key, event_count, message_count, rank_count, channel_slots;
} ImageSource;

ImageSource image_source(const Trace *trace, const Model *model);

typedef struct {
    uint64_t magic; /* tells the byte order too */
    uint64_t version;
    ImageSource source;
    FlightBasis flights;
    Nanos busiest_time;
    uint64_t digest; /* of all parts */
    struct {
        uint64_t offset, count;
    } tables[SERIES_COUNT];
    uint64_t checksum;
} ImageHeader;

/* A place in the stream: just before a block. */
typedef struct {
    Nanos time; /* of the last change before it */
    uint64_t block;
} StreamPlace;

typedef struct {
    StreamPlace place;
    uint64_t offset, size;
    uint32_t part_checksum, entry_checksum;
} ImageEntry;

/* It borrows the bytes and the name. */
typedef struct {
    const uint8_t *bytes;
    size_t size;
    const char *name; /* of the trace, for errors */
    ImageHeader header;
    const uint8_t *tables[SERIES_COUNT];
} Image;

/* Whether the bytes start as an index of this version and byte order does. */
bool image_is_current(const void *bytes, size_t size);
bool image_open(Image *image, const void *bytes, size_t size, const char *name, Error *error);

static inline uint64_t image_count(const Image *image, PartSeries series) {
    return image->header.tables[series].count;
}

bool image_entry(const Image *image, PartSeries series, uint64_t position, ImageEntry *entry,
                 Error *error);

/* The last entry at or before `time`. With none, it is zeroed: an empty part at the start. */
bool image_find(const Image *image, PartSeries series, Nanos time, ImageEntry *entry, Error *error);

bool image_part(const Image *image, const ImageEntry *entry, VarintReader *reader, Error *error);

void image_set_damaged(const Image *image, Error *error);
#define FAIL_DAMAGED(image, error) (image_set_damaged(image, error), false)

/* Zeroed, it is empty and ready. */
typedef struct {
    Scratch bytes;
    Scratch tables[SERIES_COUNT];
    size_t used; /* of `bytes`, by whole parts */
    uint64_t digest;
} ImageWriter;

/* Starts a part of at most `most` bytes, and returns where to write it, or NULL on failure. */
uint8_t *image_begin_part(ImageWriter *writer, size_t most, Error *error);
bool image_end_part(ImageWriter *writer, const uint8_t *end, PartSeries series, StreamPlace place,
                    Error *error);

/* Adds the tables and the header, and hands the bytes over to the caller, who frees them. */
bool image_finish(ImageWriter *writer, ImageSource source, const FlightBasis *flights,
                  Nanos busiest_time, Scratch *image, Error *error);
void image_writer_free(ImageWriter *writer);

/* The mappings that a snapshot keeps of storage that is still being written. */
typedef struct {
    ScratchView bytes, tables[SERIES_COUNT];
} ImageViews;

/* Call it on an empty writer of which snapshots will be taken. */
void image_writer_share(ImageWriter *writer);

/* Shows the parts so far through `views`, which the caller closes, also after a failure. */
bool image_snapshot(const ImageWriter *writer, ImageSource source, ImageViews *views, Image *image,
                    Error *error);
void image_views_close(ImageViews *views);

#endif
