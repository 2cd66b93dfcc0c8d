/* From the departures that an index stores back to whole flights. */
#ifndef SEECUBE_STATE_FLIGHT_RULES_H
#define SEECUBE_STATE_FLIGHT_RULES_H

#include "index/flights.h"
#include "state/change.h"

/* The whole flight behind a departure at `send`. */
bool flight_restore(const Index *index, MessageReader *messages, const Departure *departure,
                    Nanos send, Flight *flight, Error *error);

#endif
