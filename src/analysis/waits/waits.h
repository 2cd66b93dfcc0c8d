/* The analysis of waits: who made whom wait, the critical path, and who is blocked at the end. It
 * uses only the facts of the trace, so it does not depend on the network, the placement or the
 * flights. */
#ifndef SEECUBE_ANALYSIS_WAITS_WAITS_H
#define SEECUBE_ANALYSIS_WAITS_WAITS_H

#include "analysis/waits/result.h"

/* `limit` bounds the rows of causes, nodes, regions and blocked ranks; 0 means no limit. After a
 * failure there is nothing to free. */
bool waits_analyse(const Index *index, size_t limit, const Progress *progress, Waits *waits,
                   Error *error);

/* Does the same, and also measures contention unless `contention` is NULL. */
bool waits_analyse_contention(const Index *index, size_t limit, const Progress *progress,
                              Waits *waits, Contention *contention, Error *error);

/* The general form of both. */
bool waits_analyse_as(const Index *index, const WaitsRequest *request, const Progress *progress,
                      Waits *waits, Error *error);
void waits_free(Waits *waits);

/* The path's segments as a table: start, time, kind, rank, peer. The caller frees it. */
bool waits_list_path(const Index *index, const Waits *waits, size_t limit, Table *table,
                     Error *error);

#endif
