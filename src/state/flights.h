/* Flights: the messages that a model selects or infers, and when each is on the network. */
#ifndef SEECUBE_STATE_FLIGHTS_H
#define SEECUBE_STATE_FLIGHTS_H

#include "state/index.h"

typedef struct {
    Message message;   /* its id is MESSAGE_NONE if it is part of a modelled collective */
    Nanos end;         /* it flies from message.send until just before this */
    bool end_inferred; /* the end is neither an observed arrival nor the receive */
} Flight;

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
