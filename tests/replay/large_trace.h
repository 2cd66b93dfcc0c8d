/* A table that is just large enough for its start to be opened first. */
#ifndef SEECUBE_TESTS_REPLAY_LARGE_TRACE_H
#define SEECUBE_TESTS_REPLAY_LARGE_TRACE_H

#include <stdbool.h>

enum { LARGE_TRACE_MESSAGES = 200000 };

/* Rank 0 sends to rank 1 once a microsecond, and each message takes half of that. The rows are in
 * order of time, or of rank. Returns the path. */
const char *large_trace(const char *name, bool by_rank);

#endif
