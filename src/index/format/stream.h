/* The stream of changes in an index. It is cut into blocks, each of which starts with the totals
 * so far and can be read by itself. */
#ifndef SEECUBE_INDEX_FORMAT_STREAM_H
#define SEECUBE_INDEX_FORMAT_STREAM_H

#include "flight/bounds.h"
#include "index/format/rows.h"
#include "index/format/storage_writer.h"
#include "state/running_totals.h"
#include "text/lines.h"

/* Writes at most BLOCK_CHANGES changes as the block that follows `place`. */
bool stream_write_block(StorageWriter *writer, StreamPlace place, const MachineTotals *totals,
                        const Change *changes, size_t count, Error *error);

/* Writes the running totals of some groups of ranks, or with a zeroed place their base. */
bool totals_write(StorageWriter *writer, PartSeries series, StreamPlace place,
                  const RunningTotals *groups, uint32_t count, Error *error);

/* What the blocks and checkpoints of a segment leave out. */
typedef struct {
    uint32_t frames; /* it is added to every frame but 0 */
    MachineTotals totals;
} BlockBase;

bool stream_write_base(StorageWriter *writer, const BlockBase *base, Error *error);
bool stream_read_base(const Storage *storage, uint64_t segment, BlockBase *base, Error *error);

enum {
    DEPARTURE_ORIGIN,
    DEPARTURE_BYTES,
    DEPARTURE_HELD,
    DEPARTURE_DURATION,
    DEPARTURE_SOURCE,
    DEPARTURE_DESTINATION,
    DEPARTURE_TAG,
    DEPARTURE_FLAGS, /* the basis, above a bit each for open, launched and modelled */
    DEPARTURE_COLUMNS
};

static inline void departure_put(Rows *rows, size_t row, const Departure *departure) {
    rows->cells[DEPARTURE_ORIGIN][row] = departure->origin;
    rows->cells[DEPARTURE_BYTES][row] = departure->bytes;
    rows->cells[DEPARTURE_HELD][row] = (uint64_t)departure->held;
    rows->cells[DEPARTURE_DURATION][row] = (uint64_t)departure->duration;
    rows->cells[DEPARTURE_SOURCE][row] = departure->source;
    rows->cells[DEPARTURE_DESTINATION][row] = departure->destination;
    rows->cells[DEPARTURE_TAG][row] = (uint32_t)departure->tag;
    rows->cells[DEPARTURE_FLAGS][row] = departure->basis * 8U + departure->open * 4U +
                                        departure->launched * 2U + departure->modelled;
}

/* False if it is out of range. */
static inline bool departure_get(const Rows *rows, size_t row, uint32_t rank_count,
                                 Departure *departure) {
    uint64_t held = rows->cells[DEPARTURE_HELD][row], flags = rows->cells[DEPARTURE_FLAGS][row];
    uint64_t duration = rows->cells[DEPARTURE_DURATION][row];
    departure->origin = rows->cells[DEPARTURE_ORIGIN][row];
    departure->bytes = rows->cells[DEPARTURE_BYTES][row];
    departure->held = (Nanos)held;
    departure->duration = (Nanos)duration;
    departure->source = (uint32_t)rows->cells[DEPARTURE_SOURCE][row];
    departure->destination = (uint32_t)rows->cells[DEPARTURE_DESTINATION][row];
    departure->tag = (int32_t)(uint32_t)rows->cells[DEPARTURE_TAG][row];
    departure->basis = (uint8_t)(flags / 8 % END_BASIS_COUNT);
    departure->open = flags & 4;
    departure->launched = flags & 2;
    departure->modelled = flags & 1;
    return (held | duration | (held + duration)) <= NANOS_LIMIT &&
           departure->source <= rank_count && departure->destination <= rank_count;
}

/* The message of a modelled collective's departure, which the trace does not hold. */
Message departure_modelled_message(const Departure *departure, Nanos send, uint32_t rank_count);

/* Reads a stream. With only `storage` set, which it borrows, it is at the start. */
typedef struct {
    const Storage *storage;
    uint64_t next_block;
    size_t position, count; /* in `changes` */
    MachineTotals totals;   /* before the block that was read last */
    uint64_t segment;       /* of that block */
    BlockBase base;
    Change changes[BLOCK_CHANGES];
} Stream;

void stream_go_to(Stream *stream, uint64_t block);

/* Reads the next block, whose ranks, activities and times are then known to be in range. */
Next stream_read_block(Stream *stream, Error *error);

/* Goes to the start of the block that holds the first change at or after `time`. */
bool stream_go_near(Stream *stream, Nanos time, Error *error);

/* The next change, unless it comes after `until`. It is valid until the next call. */
static inline Next stream_next(Stream *stream, Nanos until, const Change **change, Error *error) {
    if (stream->position == stream->count) {
        Next next = stream_read_block(stream, error);
        if (next != NEXT_ITEM)
            return next;
    }
    if (stream->changes[stream->position].time > until)
        return NEXT_END;
    *change = &stream->changes[stream->position++];
    return NEXT_ITEM;
}

/* The next changes that are in one block and not after `until`: at least one. */
Next stream_next_run(Stream *stream, Nanos until, const Change **changes, size_t *count,
                     Error *error);

/* Whether loading a stored state is quicker than reading the changes up to it. */
bool stream_should_skip(const Stream *stream, const StorageEntry *state);

#endif
