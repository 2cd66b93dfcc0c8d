/* The inside of a ReadMetadata, for metadata.c and metadata_gather.c only. */
#ifndef SEECUBE_FORMATS_CONTEXT_METADATA_PARTS_H
#define SEECUBE_FORMATS_CONTEXT_METADATA_PARTS_H

#include "formats/context/metadata_types.h"
#include "formats/context/thread_numbers.h"

#include <pthread.h>

typedef struct {
    Origin origin;
    Severity severity;
    char *text;
} HeldFinding;

struct ReadMetadata {
    pthread_mutex_t lock;
    TraceInfo *info;
    Map comm_sources, host_sources; /* id or rank -> 1 + the source that gave it */
    uint64_t default_sources[DEFAULT_COUNT];
    FindingTally *tallies;
    size_t tally_count, tally_capacity;
    HeldFinding *findings;
    size_t finding_count, finding_capacity;
    Map finding_places; /* hash of the text -> 1 + its position */
    ThreadNumbers threads;
    Scratch gathered; /* from other processes; tallies point into it */

    Nanos first_time_of_day; /* NANOS_NEVER until there is one */
    uint32_t leading_source;
    bool awaits_leader;
    pthread_cond_t leader_answered;
};

#endif
