/* Which file a merge may replace. */
#ifndef SEECUBE_REPLAY_DESTINATION_H
#define SEECUBE_REPLAY_DESTINATION_H

#include "base/error.h"

/* It passes a new name, an empty file, a merged trace, and a .sct file that is damaged. Anything
 * else is likely to be the first of the user's traces, as after `merge -o *.csv`. */
bool destination_check_merge(const char *path, Error *error);

#endif
