/* Between messages, flights and the departures that an index stores. */
#ifndef SEECUBE_STATE_FLIGHT_RULES_H
#define SEECUBE_STATE_FLIGHT_RULES_H

#include "state/change.h"
#include "state/flights.h"

/* When a message's flight ends under a model: never before its send, nor after NANOS_LIMIT. */
Nanos flight_end(const Message *message, const Model *model, bool *inferred);

/* Whether a flight is still under way at the present of a trace that grows, with no known end. */
bool flight_is_open(const Message *message, const Model *model, const TraceInfo *info);

/* The whole flight behind a departure at `send`. */
bool flight_restore(const Index *index, MessageReader *messages, const Departure *departure,
                    Nanos send, Flight *flight, Error *error);

#endif
