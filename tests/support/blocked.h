/* For the tests of calls that never return, in every format. */
#ifndef SEECUBE_TESTS_BLOCKED_H
#define SEECUBE_TESTS_BLOCKED_H

#include "trace/event.h"

/* Checks that the trace ends blocked, and that the rank's wait never ends. Returns for how long of
 * the trace that wait lasts. */
Nanos test_endless_wait(const char *path, Rank rank);

#endif
