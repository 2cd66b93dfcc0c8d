/* What a share's events do to the ranks' activities and regions, whatever those were at its start.
 * With it the next share can start before this one has been indexed. */
#ifndef SEECUBE_INDEX_BUILD_RANK_SUMMARY_H
#define SEECUBE_INDEX_BUILD_RANK_SUMMARY_H

#include "index/format/rank_checkpoint.h"

typedef struct RankSummary RankSummary;

RankSummary *rank_summary_new(uint32_t rank_count, Error *error);
void rank_summary_free(RankSummary *self);

bool rank_summary_add(RankSummary *self, const Event *events, size_t count, Error *error);

/* Turns the ranks of `state` from those at the share's start into those at the state's position.
 * `ends` is by rank: one past the number of its last event in the trace.
 *
 * It can be wrong about the source line of a rank with several threads, and about a leave that
 * searches past hundreds of regions, so the caller checks it later. */
bool rank_summary_apply(const RankSummary *self, const uint64_t *ends, RankCheckpoint *state,
                        Error *error);

#endif
