/* Follows the requests of non-blocking calls: links each post to its receive and each completion to
 * its send, and withdraws cancelled sends. It works rank by rank. */
#ifndef SEECUBE_MERGE_PASSES_REQUESTS_H
#define SEECUBE_MERGE_PASSES_REQUESTS_H

#include "merge/anomalies.h"
#include "merge/runner.h"

bool requests_link(PassRunner *runner, const RecordCounts *counts, Streams *streams,
                   Anomalies *anomalies, Error *error);

#endif
