/* Describes, for people, how the link speed and the ends of the flights were found. */
#ifndef SEECUBE_FLIGHT_DESCRIBE_H
#define SEECUBE_FLIGHT_DESCRIBE_H

#include "flight/plan.h"

typedef struct {
    char text[256];
} BasisText;

/* "99.9 MB/s, estimated from the trace". */
BasisText describe_link_speed(const FlightBasis *basis, const Model *model);

/* "3,968 of 4,032 observed (64 at a blocked receive, 3,904 at a blocked send)". */
BasisText describe_flight_ends(const FlightBasis *basis);

/* Both in short: "3,968 of 4,032 flight ends observed; link speed 99.9 MB/s (estimated)". */
BasisText describe_flights(const FlightBasis *basis);

/* "at a blocked receive", and so on; "from the link speed" for an inferred end. */
extern const char *const end_basis_phrases[END_BASIS_COUNT];

static inline uint64_t flight_ends_observed(const FlightBasis *basis) {
    return basis->ends[END_ARRIVAL] + basis->ends[END_RECEIVE] + basis->ends[END_SEND];
}

#endif
