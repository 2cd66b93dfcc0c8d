/* When each node's longest wait began. */
#include "analysis/sums.h"
#include "analysis/top.h"
#include "analysis/walk.h"
#include "base/memory.h"

#include <stdlib.h>

typedef struct {
    uint64_t lasts;
    Nanos from;
} Wait;

typedef struct {
    Walk walk;
    const Model *model;
    TimeRange range;
    Nanos *since;  /* by rank: the time of its latest state */
    Wait *longest; /* by node */
} Watch;

static void end_state(Watch *self, Rank rank, Nanos time) {
    if (activity_waits(walk_rank(&self->walk, rank)->activity)) {
        TimeRange range = self->range;
        Wait *longest = &self->longest[placement_node(&self->model->placement, rank)];
        uint64_t lasts = time_within(range, self->since[rank], time);
        if (lasts > longest->lasts)
            *longest = (Wait){lasts, GREATER(self->since[rank], range.from)};
    }
    self->since[rank] = time;
}

static bool visit_event(void *context, const Event *event, Error *error) {
    (void)error;
    if (event->kind == EVENT_STATE && event->rank >= 0)
        end_state(context, event->rank, event->time);
    return true;
}

bool top_link_waits(const Index *index, const Progress *progress, Top *top, Error *error) {
    if (top->totals.wait_time == 0)
        return true;
    const Model *model = index_model(index);
    const TraceInfo *info = trace_info(index_trace(index));
    Watch self = {
        .walk = {index, progress, "Finding the longest waits", visit_event, NULL, &self},
        .model = model,
        .range = top->totals.efficiency.span.range,
        .since = memory_new(info->rank_count, sizeof(Nanos), error),
        .longest = memory_new(model->placement.network.node_count, sizeof(Wait), error),
    };
    bool ok = self.since && self.longest && walk_begin(&self.walk, error) &&
              walk_until(&self.walk, model->range.to, error);
    for (uint32_t rank = 0; ok && rank < info->rank_count; rank++)
        end_state(&self, (Rank)rank, info->duration);
    const Table *nodes = &top->tables[TOP_NODES];
    for (size_t row = 0; ok && row < nodes->row_count; row++) {
        const Wait *longest = &self.longest[nodes->links[row].target.node];
        nodes->links[row].time = longest->lasts > 0 ? longest->from : NANOS_NEVER;
    }
    walk_end(&self.walk);
    free(self.since);
    free(self.longest);
    return ok;
}
