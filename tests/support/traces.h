/* Small traces for tests, written in the table format. */
#ifndef SEECUBE_TESTS_TRACES_H
#define SEECUBE_TESTS_TRACES_H

#include "replay/replay.h"

/* The caller closes the result. `options` holds settings keys and values in turn and ends with
 * NULL, as OPTIONS("machine", "ipsc1") gives them; it may be NULL. */
Replay *test_replay(const char *table, const char *const *options);
Replay *test_replay_path(const char *path, const char *const *options);

#define OPTIONS(...) ((const char *const[]){__VA_ARGS__, NULL})

#endif
