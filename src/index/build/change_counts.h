/* The part of the distributions that is counted change by change: the codes of categories, and the
 * values that have short peaks, which samples would miss. The counts of segments add up. */
#ifndef SEECUBE_INDEX_BUILD_CHANGE_COUNTS_H
#define SEECUBE_INDEX_BUILD_CHANGE_COUNTS_H

#include "base/group/group.h"
#include "state/cursor.h"
#include "state/distribution.h"
#include "state/parameter.h"
#include "state/running_totals.h"

/* Their values are counted as messages raise them, and samples only tell how often they are 0. */
static inline bool is_counted_as_it_rises(ParameterId id) {
    return id == PARAM_NODE_QUEUE || id == PARAM_NODE_QUEUE_BYTES || id == PARAM_CHANNEL_MESSAGES ||
           id == PARAM_CHANNEL_BYTES;
}

/* Of many ranks or nodes, only every so many are sampled, except for the send rate. It is odd, so
 * that they do not line up with the dimensions of a cube. */
static inline uint32_t sampling_step(const Model *model) {
    enum { MOST_SAMPLED = 2048 };
    return model->placement.rank_count / MOST_SAMPLED | 1;
}

typedef struct ChangeCounts ChangeCounts;

/* The model must outlive it. */
ChangeCounts *change_counts_new(const Model *model, Error *error);
void change_counts_free(ChangeCounts *self);

/* Call these after the cursor has taken the changes. The second is for a send or a launch. */
bool change_counts_add_regions(ChangeCounts *self, const ChangeList *list, Error *error);
bool change_counts_add_message(ChangeCounts *self, const Cursor *cursor, const Change *change,
                               Error *error);

/* Counts the regions that the ranks are in at a sample. */
bool change_counts_sample_regions(ChangeCounts *self, const Cursor *cursor, Error *error);

/* It gains each node that sends, and the caller may remove them. */
Bitset *change_counts_senders(ChangeCounts *self);

/* The first appends all counts to `out` and forgets them. The second adds those to another's. */
bool change_counts_export(ChangeCounts *self, Scratch *out, Error *error);
bool change_counts_import(ChangeCounts *self, Parcel *exported, Error *error);

/* Adds what follows from the whole run: the most on any channel, and the time in each activity.
 * `totals` are those after the last change, which was at `end`. */
bool change_counts_complete(ChangeCounts *self, Volume peak, const MachineTotals *totals, Nanos end,
                            Error *error);

/* For a category, the weights by code; and for a parameter that is counted as it rises. */
const Map *change_counts_codes(const ChangeCounts *self, ParameterId id);
const ValueCounts *change_counts_values(const ChangeCounts *self, ParameterId id);

#endif
