/* Counts what the passes find wrong or unusual in the input, for the health report. */
#ifndef SEECUBE_MERGE_ANOMALIES_H
#define SEECUBE_MERGE_ANOMALIES_H

#include "base/group/group.h"
#include "base/parallel.h"
#include "text/number.h"
#include "trace/event.h"

typedef enum {
    ANOMALY_UNMATCHED_SEND, /* the examples of these are records */
    ANOMALY_UNMATCHED_RECEIVE,
    ANOMALY_UNMATCHED_ARRIVAL,
    ANOMALY_NO_DESTINATION,
    ANOMALY_WITHDRAWN,
    ANOMALY_SIZE,
    ANOMALY_REVERSED,
    ANOMALY_WRONG_MATCH,
    ANOMALY_WRONG_COLLECTIVE,
    ANOMALY_STEP_BACK,
    ANOMALY_JUMP,
    ANOMALY_OPEN_REGION,
    ANOMALY_MISNESTED,
    ANOMALY_ENDS_WAITING,
    ANOMALY_STOPS_EARLY,
    ANOMALY_MISSING, /* the examples of this are streams */
    ANOMALY_COUNT
} Anomaly;

enum { TALLY_EXAMPLES = 3 };

/* How often an anomaly was seen, with the lowest few of its examples. */
typedef struct {
    uint64_t count;
    uint32_t examples[TALLY_EXAMPLES];
} AnomalyTally;

/* Those of one process, whose examples are its own records. Each worker has its own tallies,
 * so none needs a lock. Zeroed, it is empty and ready. */
typedef struct {
    AnomalyTally tallies[PARALLEL_MOST_WORKERS][ANOMALY_COUNT];
} Anomalies;

void tally_add(AnomalyTally *tally, uint32_t example);

/* The sum over all workers. It does not depend on which worker saw what. */
AnomalyTally anomalies_total(const Anomalies *anomalies, Anomaly anomaly);

/* The count over all processes. */
bool anomalies_count(const Anomalies *anomalies, Anomaly anomaly, Group *group, uint64_t *count,
                     Error *error);

/* How a finding names a rank, as "node 3" or "the host". */
ShortText node_text(Rank rank);

#endif
