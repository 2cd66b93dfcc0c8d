/* The index of a live trace. Each snapshot of the trace extends it by the new events, and yields an
 * ordinary Index. The caller closes that, on any thread, before or after freeing this. Each event
 * is indexed once, and the snapshots share one index of pairs. */
#ifndef SEECUBE_INDEX_LIVE_INDEX_H
#define SEECUBE_INDEX_LIVE_INDEX_H

#include "index/index.h"

typedef struct LiveIndex LiveIndex;

LiveIndex *live_index_new(Error *error);
void live_index_free(LiveIndex *live);

/* `snapshot` is of the same trace as the one before. It and the model must outlive the result.
 * The model's range ends at the present, and it does not model collectives. Where it differs from
 * the one before in more than that end, indexing starts over. */
Index *live_index_extend(LiveIndex *live, const Trace *snapshot, const Model *model,
                         const Progress *progress, Error *error);

#endif
