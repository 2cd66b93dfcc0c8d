#include "analysis/waits/stretches.h"

enum {
    USUAL_SIZE = 12, /* or more, to hold so many events: */
    USUAL_EVENTS = 1 << 19,
    LEAST_SIZE = 2,
    SIZES_A_MARGIN = 4, /* a stretch is so many times as long as a wide margin */
};

static bool report_round(void *context, const char *stage, double fraction) {
    const StretchPool *pool = context;
    if (!pool->progress || !pool->progress->report)
        return true;
    return pool->round_share == 1
               ? pool->progress->report(pool->progress->context, stage, fraction)
               : pool->progress->report(pool->progress->context, pool->stage, pool->done);
}

void stretch_pool_init(StretchPool *pool, WaitFacts *facts, uint64_t usual_size,
                       const Progress *progress) {
    if (usual_size == 0)
        usual_size = GREATER(USUAL_SIZE, USUAL_EVENTS / facts->checkpoint_events);
    *pool = (StretchPool){facts, progress, usual_size, parallel_workers(),
                          .round_progress = {report_round, pool}};
}

void stretch_pool_free(StretchPool *pool) {
    for (StretchWorker *worker = pool->workers; worker < pool->workers + pool->worker_count;
         worker++) {
        walk_end(&worker->walk);
        wait_intervals_free(&worker->intervals);
        path_crossings_free(&worker->crossings);
    }
}

bool stretch_plan_begin(const StretchPool *pool, TimeRange range, StretchOrder order,
                        StretchPlan *plan, Error *error) {
    *plan = (StretchPlan){order, range};
    if (!event_checkpoint_before(pool->facts->index, range.from, &plan->first, error) ||
        !event_checkpoint_before(pool->facts->index, range.to, &plan->end, error))
        return false;
    plan->end++;
    plan->total = plan->end - plan->first;
    return true;
}

static uint64_t divide_up(uint64_t whole, uint64_t parts) {
    return (whole + parts - 1) / parts;
}

/* Going back, the last round should keep all cores busy too. Going ahead, the answer may be near.
 */
static uint64_t choose_size(const StretchPool *pool, const StretchPlan *plan) {
    uint64_t left = plan->end - plan->first, size = (plan->total - left) / 2 / pool->worker_count;
    if (pool->facts->is_indivisible)
        return left;
    if (plan->order == STRETCHES_BACK) {
        uint64_t rounds = divide_up(divide_up(left, pool->worker_count), pool->usual_size);
        size = divide_up(left, rounds * pool->worker_count);
    }
    size = LESSER(GREATER(size, LEAST_SIZE), pool->usual_size);
    return GREATER(size, plan->margin > 1 ? plan->margin * SIZES_A_MARGIN : 0);
}

/* Takes the next stretch from the plan. */
static bool cut_stretch(const Index *index, StretchPlan *plan, uint64_t size, TimeRange *stretch,
                        Error *error) {
    *stretch = plan->range;
    Nanos time;
    if (size >= plan->end - plan->first) {
        plan->first = plan->end;
    } else if (plan->order == STRETCHES_BACK) {
        if (!event_checkpoint_time(index, plan->end -= size, &time, error))
            return false;
        stretch->from = time + 1;
        plan->range.to = time;
    } else {
        if (!event_checkpoint_time(index, plan->first += size, &time, error))
            return false;
        stretch->to = time;
        plan->range.from = time + 1;
    }
    return true;
}

typedef struct {
    StretchPool *pool;
    StretchJob job;
    void *context;
} StretchRound;

static bool gather_stretch(void *context, size_t job, size_t thread, Error *error) {
    (void)thread;
    const StretchRound *round = context;
    StretchPool *pool = round->pool;
    StretchWorker *worker = &pool->workers[job];
    if (!worker->walk.index) {
        worker->walk = (Walk){pool->facts->index, &pool->round_progress};
        if (!walk_begin(&worker->walk, error) ||
            !wait_intervals_init(&worker->intervals, pool->facts, error))
            return false;
    }
    worker->walk.stage = "Finding waits";
    if (!window_gather(&worker->intervals, &worker->walk, &worker->request, &worker->result, error))
        return false;
    return !worker->result.fits ||
           (path_crossings_find(&worker->crossings, &worker->intervals, error) &&
            (!round->job || round->job(round->context, worker, error)));
}

/* `rests` gets the plan as it is after each stretch. */
static bool request_stretches(StretchPool *pool, StretchPlan plan, StretchPlan *rests,
                              size_t *count, Error *error) {
    const Index *index = pool->facts->index;
    uint64_t size = choose_size(pool, &plan), left = plan.end - plan.first, latest;
    pool->stage = plan.order == STRETCHES_BACK ? "Explaining waits" : "Tracing the critical path";
    pool->done = 1 - (double)left / (double)plan.total;
    pool->round_share = (double)LESSER(size, left) / (double)plan.total;
    Nanos latest_start = 0;
    for (*count = 0; *count < pool->worker_count && plan.first < plan.end;
         rests[(*count)++] = plan) {
        WindowRequest *request = &pool->workers[*count].request;
        *request = (WindowRequest){.first_margin = GREATER(plan.margin_before, 1),
                                   .most_margin = GREATER(size, SIZES_A_MARGIN),
                                   .fallback_from = plan.range.from};
        if (*count == 0 && plan.order == STRETCHES_BACK)
            request->most_margin = MARGIN_UNLIMITED;
        if (!cut_stretch(index, &plan, size, &request->stretch, error))
            return false;
        latest_start = GREATER(latest_start, request->stretch.from);
    }
    return pool->facts->is_indivisible ||
           (event_checkpoint_before(index, latest_start, &latest, error) &&
            collective_counts_seek(&pool->facts->collectives, index, latest, error));
}

bool stretches_gather(StretchPool *pool, StretchPlan *plan, StretchJob job, void *context,
                      size_t *count, Error *error) {
    StretchPlan rests[PARALLEL_MOST_WORKERS];
    size_t wanted;
    if (!request_stretches(pool, *plan, rests, &wanted, error) ||
        !parallel_run(wanted, wanted, gather_stretch, &(StretchRound){pool, job, context}, error))
        return false;
    trace_release(index_trace(pool->facts->index));
    uint64_t margin = 0, margin_before = 0;
    for (*count = 0; *count < wanted && plan->first < plan->end; ++*count) {
        const StretchWorker *worker = &pool->workers[*count];
        if (!worker->result.fits) {
            margin = GREATER(margin, worker->request.most_margin);
            break;
        }
        *plan = rests[*count];
        if (worker->intervals.stretch.from < worker->request.stretch.from)
            plan->end = plan->first;
        margin = GREATER(margin, worker->result.margin);
        margin_before = GREATER(margin_before, worker->result.margin_before);
    }
    plan->margin = margin;
    plan->margin_before = margin_before / 2;
    return true;
}
