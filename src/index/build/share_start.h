/* Works out the state in which each share of the index starts, before any has been indexed. */
#ifndef SEECUBE_INDEX_BUILD_SHARE_START_H
#define SEECUBE_INDEX_BUILD_SHARE_START_H

#include "index/build/rank_summary.h"
#include "index/build/share_index.h"

/* Collective. Gives the state at the end of the share, as share_index_segments will if the summary
 * is right. The last share has no summary, and gets no state. */
bool share_guess_end(const ShareInput *input, const RankSummary *summary, Scratch *state,
                     Error *error);

#endif
