/* What an analysis must know of the MPI calls before its range. A trace has only the series that it
 * needs. */
#ifndef SEECUBE_INDEX_FORMAT_CALL_SERIES_H
#define SEECUBE_INDEX_FORMAT_CALL_SERIES_H

#include "base/map.h"
#include "index/format/storage_writer.h"
#include "model/collectives/unseen_calls.h"

/* Whether a wait is for a non-blocking collective depends on all of a rank's calls before it. So a
 * trace with such calls, or with one-sided ones, has checkpoints of an UnseenCalls. They lie
 * between events of different times, and are followed by a summary of the whole trace.
 *
 * `position` is that of the next event, and `time` that of the one before. */
bool call_checkpoint_write(StorageWriter *writer, const UnseenCalls *calls, uint64_t position,
                           Nanos time, Error *error);

/* Fills in the calls and the count of states. */
bool call_checkpoint_read(const Storage *storage, uint64_t number, UnseenCalls *calls,
                          uint64_t *position, Error *error);

typedef struct {
    bool exists;          /* if not, there are no checkpoints either */
    bool shows_transfers; /* as in UnseenCalls */
    bool has_requests;    /* each start of a non-blocking collective has a state and a request */
} CallSummary;

bool call_summary_write(StorageWriter *writer, CallSummary summary, Error *error);
bool call_summary_read(const Storage *storage, CallSummary *summary, Error *error);

/* Each part has the collective calls since the one before, up to its time. One ends at each rank
 * checkpoint, unless it would be empty. The map is by comm << 32 | rank. Reading adds to it. */
bool collective_counts_write(StorageWriter *writer, const Map *calls, Nanos time, Error *error);
bool collective_counts_read(const Storage *storage, uint64_t number, Map *calls, Error *error);

/* Part n has the counts of flight/post_counts.h after n + 1 of their spacings, by rank_number. */
bool post_counts_write(StorageWriter *writer, const uint32_t *counts, uint32_t rank_count,
                       Error *error);
bool post_counts_read(const Storage *storage, uint64_t number, uint32_t rank_count,
                      uint32_t *counts, Error *error);

#endif
