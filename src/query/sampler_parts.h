/* The inside of a sampler, for this folder only. */
#ifndef SEECUBE_QUERY_SAMPLER_PARTS_H
#define SEECUBE_QUERY_SAMPLER_PARTS_H

#include "index/format/frames.h"
#include "index/index_parts.h"
#include "query/flights.h"
#include "query/index_cursor.h"
#include "state/amounts.h"

/* One parameter's values. They are kept, so that a seek need only clear those that were not 0. */
typedef struct {
    double *values;
    uint32_t *active;
    uint32_t count, active_count;
    uint64_t seek; /* the seek for which they hold */
} Column;

typedef struct {
    uint64_t sequence;
    const ActiveMessage *flight;
} ListedMessage;

typedef struct {
    Pair *pairs;
    size_t count, capacity;
    Scratch guesses; /* by pair: where the last query found its sends */
} PairList;

typedef struct Sampler {
    const Index *index;
    IndexCursor now, before;
    Nanos window;
    uint64_t seek; /* counted from 1 */
    Column columns[PARAMETER_COUNT];
    uint32_t *votes; /* by activity or name; all zero between uses */
    uint32_t name_count;
    PairList pairs;
    uint64_t pairs_seek;
    RegionPath path;
    MessageReader *messages;
    ListedMessage *listed;
    Flight *flights;
    size_t listed_count, listed_capacity, flight_capacity;
    uint64_t listed_seek, flights_seek;
    bool listed_all; /* false if it has only those in flight */
} Sampler;

/* Fills `listed` with the messages in flight, or with those in all phases, in send order. */
bool sampler_list_messages(Sampler *sampler, bool all, Error *error);

/* Call it before sampler_carried. */
bool sampler_follow_bytes(Sampler *sampler, Error *error);

/* The bytes that crossed a channel between the times of the two cursors. */
static inline double sampler_carried(const Sampler *sampler, ChannelId channel) {
    return fine_bytes_real(cursor_carried(&sampler->now.cursor, channel) -
                           cursor_carried(&sampler->before.cursor, channel));
}

#endif
