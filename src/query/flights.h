/* A flight is a message's time on the network. This lists the flights of the messages that an
 * index's model selects or infers. */
#ifndef SEECUBE_QUERY_FLIGHTS_H
#define SEECUBE_QUERY_FLIGHTS_H

#include "index/index.h"
#include "state/message.h"

/* "held", "in flight" and "queued". */
extern const char *const phase_names[PHASE_QUEUED + 1];

typedef struct {
    Message message;  /* its id is MESSAGE_NONE if it is part of a modelled collective */
    Nanos start, end; /* it is held until the first, and in flight until just before the second */
    EndBasis basis;
} Flight;

static inline Nanos flight_time(const Flight *flight) {
    return flight->end - flight->start;
}

/* For a time at which the message has been sent and not received. */
static inline Phase flight_phase(const Flight *flight, Nanos time) {
    return time < flight->start ? PHASE_HELD : time < flight->end ? PHASE_IN_FLIGHT : PHASE_QUEUED;
}

/* How long it would be in flight if no other message were in its way. */
Nanos flight_lone_time(const Index *index, const Flight *flight);

/* Return false to stop early, which is no failure. `flight` is valid only during the call. */
typedef bool (*FlightVisitor)(void *context, const Flight *flight);

/* Visits, in send order, the flights sent in `range`. */
bool flights_visit(const Index *index, TimeRange range, FlightVisitor visit, void *context,
                   Error *error);

/* From `time` on, `in_flight` messages are on the channel. */
typedef void (*OccupancyVisitor)(void *context, ChannelId channel, Nanos time, uint64_t in_flight);

/* Replays a part of the run through a cursor. `visit` sees each flight at its send, and `occupy` is
 * called for each time at which flights enter or leave a channel, once or more. */
bool flights_replay(const Index *index, TimeRange range, FlightVisitor visit,
                    OccupancyVisitor occupy, void *context, Error *error);

/* Cuts the run up to `until` into parts that cost about the same to replay, and are worth a thread
 * each. `*count` is at first the most that are wanted. */
bool flights_split(const Index *index, Nanos until, TimeRange *parts, size_t *count, Error *error);

/* About how many are sent in `range`, at a cost that does not grow with that number. */
uint64_t flights_estimate(const Index *index, TimeRange range);

/* When a flight is on hop `hop` (from 0) of `hops`: from `from` until just before `to`. */
TimeRange flight_hop_time(const Flight *flight, const Machine *machine, uint32_t hop,
                          uint32_t hops);

/* The whole flight of a message that the index has as sent at `send`. */
struct Departure;
bool flight_restore(const Index *index, MessageReader *messages, const struct Departure *departure,
                    Nanos send, Flight *flight, Error *error);

#endif
