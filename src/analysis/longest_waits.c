/* When each node's longest wait began. */
#include "analysis/sums.h"
#include "analysis/top.h"
#include "base/memory.h"
#include "query/event_parts.h"
#include "trace/scan.h"

#include <stdlib.h>

typedef struct {
    uint64_t lasts;
    Nanos from;
} LongestWait;

typedef struct {
    const Placement *placement;
    TimeRange range;
    struct {
        Activity activity;
        Nanos since;
    } * ranks;
    LongestWait *longest; /* by node */
} LongestWaits;

static void change_state(LongestWaits *self, Rank rank, Activity activity, Nanos time) {
    if (activity_waits(self->ranks[rank].activity)) {
        LongestWait *longest = &self->longest[placement_node(self->placement, rank)];
        uint64_t lasts = time_within(self->range, self->ranks[rank].since, time);
        if (lasts > longest->lasts)
            *longest = (LongestWait){lasts, GREATER(self->ranks[rank].since, self->range.from)};
    }
    self->ranks[rank].activity = activity;
    self->ranks[rank].since = time;
}

bool top_link_waits(const Index *index, const Progress *progress, Top *top, Error *error) {
    if (top->totals.wait_time == 0)
        return true;
    const Model *model = index_model(index);
    const TraceInfo *info = trace_info(index_trace(index));
    LongestWaits self = {
        .placement = &model->placement,
        .range = top->totals.efficiency.span.range,
        .ranks = memory_new(info->rank_count, sizeof *self.ranks, error),
        .longest = memory_new(model->placement.network->node_count, sizeof(LongestWait), error),
    };
    Scan scan = {index_trace(index), progress, "Finding the longest waits"};
    EventPart part;
    RankCheckpoint start = {0};
    bool ok = self.ranks && self.longest &&
              event_parts_find(index, model->range, &part, &(size_t){1}, error) &&
              event_part_load(index, part, &start, error);
    for (uint32_t rank = 0; ok && rank < info->rank_count; rank++)
        change_state(&self, (Rank)rank, (Activity)start.ranks[rank].activity,
                     start.ranks[rank].since);
    free(start.ranks);
    scan.position = start.position;
    for (const Event *event; ok && (event = scan_next(&scan, model->range.to, error));)
        if (event->kind == EVENT_STATE && event->rank >= 0)
            change_state(&self, event->rank, (Activity)event->activity, event->time);
    ok = scan_end(&scan) && ok;
    for (uint32_t rank = 0; ok && rank < info->rank_count; rank++)
        change_state(&self, (Rank)rank, ACTIVITY_NONE, info->duration);
    const Table *nodes = &top->tables[TOP_NODES];
    for (size_t row = 0; ok && row < nodes->row_count; row++) {
        const LongestWait *longest = &self.longest[nodes->links[row].target.node];
        nodes->links[row].time = longest->lasts > 0 ? longest->from : NANOS_NEVER;
    }
    free(self.ranks);
    free(self.longest);
    return ok;
}
