/* What the MPI calls around each message say about its flight: when its receive was posted, when
 * its send completed, and who was blocked on it. These facts do not depend on the network. */
#ifndef SEECUBE_FLIGHT_EVIDENCE_H
#define SEECUBE_FLIGHT_EVIDENCE_H

#include "base/storage/scratch.h"
#include "flight/message_record.h"
#include "trace/segments.h"

typedef struct Evidence Evidence;

Evidence *evidence_new(uint32_t rank_count, Error *error);
void evidence_free(Evidence *evidence);

/* Reads the events that it has not read yet, of one trace or of successive snapshots of one. */
bool evidence_read(Evidence *evidence, const Trace *trace, const Progress *progress, Error *error);

/* Collective. Reads a share of a finished trace, and gives the records of the messages that are
 * sent in it, which are those that one pass over the whole trace gives. `visit`, unless it is NULL,
 * sees each event of the share once. NULL on failure. */
Evidence *evidence_of_share(const TraceShare *share, EventRunVisitor visit, void *context,
                            Error *error);

/* A MessageRecord for each message, by id, from the first of the share. */
const Scratch *evidence_records(const Evidence *evidence);

/* Whether the trace has any rank in the activity. If it has none in `wait`, a receive may or may
 * not have been blocked. ACTIVITY_NONE asks whether it has no activities at all. */
bool evidence_shows(const Evidence *evidence, Activity activity);

/* For a live trace, which names a post's message only at its receive: when the rank last posted a
 * receive that is still open, or began to wait. NANOS_NEVER if it is ready for no message, and 0 if
 * the trace would not show that. */
Nanos evidence_ready_since(const Evidence *evidence, Rank rank);

#endif
