/* Flights: the messages that a model selects or infers, and when each is on the network. */
#ifndef SEECUBE_INDEX_FLIGHTS_H
#define SEECUBE_INDEX_FLIGHTS_H

#include "index/index.h"

typedef enum {
    PHASE_HELD,      /* sent, and waiting for its receive to be posted */
    PHASE_IN_FLIGHT, /* on the channels of its route */
    PHASE_QUEUED,    /* at its destination, and not yet received */
} Phase;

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

/* Return false to stop early, which is no failure. */
typedef bool (*FlightVisitor)(void *context, const Flight *flight);

/* Visits, in send order, the flights sent in `range`. */
bool flights_visit(const Index *index, TimeRange range, FlightVisitor visit, void *context,
                   Error *error);

/* About how many are sent in `range`, at a cost that does not grow with that number. */
uint64_t flights_estimate(const Index *index, TimeRange range);

/* When a flight is on hop `hop` (from 0) of `hops`: from `from` until just before `to`. */
TimeRange flight_hop_time(const Flight *flight, const Machine *machine, uint32_t hop,
                          uint32_t hops);

#endif
