/* How the flights of a whole trace were found. It is stored in an index as it is. */
#ifndef SEECUBE_FLIGHT_BASIS_H
#define SEECUBE_FLIGHT_BASIS_H

#include "flight/bounds.h"
#include "flight/link_speed.h"

typedef struct {
    LinkSpeed speed;
    uint64_t rendezvous_bytes;      /* as in Protocol */
    uint64_t held;                  /* how many messages waited for their receive */
    uint64_t ends[END_BASIS_COUNT]; /* counts of messages, by how their ends were found */
    double needed_bandwidth; /* if arrivals contradict the speed, the least they allow; else 0 */
} FlightBasis;

#endif
