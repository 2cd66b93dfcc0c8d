/* How many of each rank's calls of MPI_Irecv have no message yet, at every so many events. With
 * these, a pass that starts in the middle of a trace can pair the later calls with their receives.
 */
#ifndef SEECUBE_FLIGHT_POST_COUNTS_H
#define SEECUBE_FLIGHT_POST_COUNTS_H

#include "flight/evidence.h"

/* In events. It is well below the distance between rank checkpoints. */
static inline uint64_t post_counts_spacing(uint32_t rank_count) {
    return GREATER((uint64_t)rank_count * 16, 1 << 12);
}

/* As evidence_take_events, and keeps the counts if the trace names such calls. */
bool post_counts_take_events(Evidence *evidence, const Event *events, size_t count, Error *error);

/* The counts by rank_number after `events` events, a multiple of the spacing within the evidence's
 * share. NULL if there are none. */
const uint32_t *post_counts_at(const Evidence *evidence, uint64_t events);

#endif
