#include "analysis/waits/sweep.h"

#include "analysis/sums.h"
#include "analysis/waits/blame.h"
#include "analysis/waits/passes.h"
#include "analysis/waits/path/ahead.h"
#include "base/memory.h"

#include <stdlib.h>

/* What one worker has summed. */
typedef struct {
    _Alignas(64) BlameTotals blame;
    PathTotals path;
    PathTime path_time; /* of its latest stretch */
    Nanos contended;
} SweepSums;

typedef struct {
    StretchPool pool;
    SweepSums sums[PARALLEL_MOST_WORKERS];
    WaitFacts facts;
    const WaitsRequest *request;
    Waits *waits;
    FlightDelays delays;
    bool has_position;
    PathPosition position;
    PathPiece open_piece;
} WaitSweep;

static bool is_in_span(const WaitSweep *self, const StretchWorker *worker) {
    return worker->intervals.stretch.from <= self->facts.span.range.to;
}

static bool charge_stretch(void *context, size_t job, size_t thread, Error *error) {
    (void)thread;
    WaitSweep *self = context;
    StretchWorker *worker = &self->pool.workers[job];
    SweepSums *sums = &self->sums[job];
    const WaitIntervals *intervals = &worker->intervals;
    if (!is_in_span(self, worker))
        return true;
    worker->walk.stage = "Charging waits";
    sums->path_time =
        path_time_begin(&worker->walk, &self->waits->path, intervals->stretch, &sums->path);
    return blame_stretch(intervals, &worker->walk, worker->result.charges_from, &sums->path_time,
                         &sums->blame, error) &&
           (intervals->stretch.to < self->facts.span.range.to ||
            path_time_finish(&sums->path_time, error)) &&
           contention_add_waiting(&self->delays, intervals, &sums->contended, error);
}

/* For the first stretch of the sweep, which is the latest. */
static bool take_end(WaitSweep *self, WaitIntervals *intervals, Error *error) {
    const TraceInfo *info = self->facts.info;
    Table *tables = self->waits->tables;
    BlockedOutput blocked = {&self->waits->totals, &tables[WAITS_BLOCKED], &tables[WAITS_CYCLES]};
    if (!self->has_position)
        self->position = (PathPosition){info->duration, intervals->last_rank};
    return self->facts.model->range.to < info->duration ||
           blocked_list(intervals, self->request->limit, self->pool.progress, blocked, error);
}

static bool take_round(WaitSweep *self, StretchPlan *plan, Error *error) {
    StretchWorker *workers = self->pool.workers;
    bool is_first = plan->end - plan->first == plan->total;
    size_t count;
    bool ok = stretches_gather(&self->pool, plan, NULL, NULL, &count, error) &&
              (!is_first || take_end(self, &workers->intervals, error));
    for (size_t i = 0; ok && i < count; i++)
        ok = path_trace(&workers[i].crossings, &self->position, &self->waits->path, error);
    ok = ok && parallel_run(count, count, charge_stretch, self, error);
    for (size_t i = 0; ok && i < count; i++)
        ok = !is_in_span(self, &workers[i]) ||
             path_time_join(&self->sums[i].path_time, &self->open_piece, error);
    scratch_release(&self->waits->path.segments);
    return ok;
}

/* Finds where the path is at the end of the span, if that takes less than the rest of the trace.
 * Gives the time that the sweep must cover. */
static bool find_range(WaitSweep *self, TimeRange *range, Error *error) {
    const RunSpan *span = &self->facts.span;
    Nanos duration = self->facts.info->duration;
    *range = (TimeRange){LESSER(span->range.from, duration), GREATER(span->range.to, duration)};
    self->has_position = span->shutdown > 0;
    if (self->has_position)
        self->position = (PathPosition){span->range.to, span->last_rank};
    else if (span->range.to < duration && !self->facts.is_indivisible &&
             !path_look_ahead(&self->pool, &self->position, &self->has_position, error))
        return false;
    if (self->has_position && self->facts.model->range.to < duration)
        range->to = span->range.to;
    return !self->position.has_crossed ||
           path_prepend(&self->waits->path, span->range, self->position.crossing, error);
}

static bool list_sums(WaitSweep *self, Error *error) {
    Waits *waits = self->waits;
    SweepSums *all = self->sums;
    for (const SweepSums *more = all + 1; more < all + self->pool.worker_count; more++) {
        if (!blame_add(&all->blame, &more->blame, error) ||
            !path_totals_add(&all->path, &more->path, error))
            return false;
        sum_add(&all->contended, (uint64_t)more->contended);
    }
    if (self->request->contention)
        self->request->contention->waited = all->contended;
    path_reverse(&waits->path);
    BlameOutput output = {&waits->totals, &waits->tables[WAITS_KINDS],
                          &waits->tables[WAITS_CAUSES]};
    return blame_list(&self->facts, &all->blame, self->request->limit, output, error) &&
           path_totals_list(&all->path, &self->facts, waits->path.length, self->request->limit,
                            &waits->tables[WAITS_PATH], error);
}

static bool run_sweep(WaitSweep *self, const Progress *progress, Error *error) {
    Contention *contention = self->request->contention;
    TimeRange range;
    StretchPlan plan;
    stretch_pool_init(&self->pool, &self->facts, self->request->stretch_size, progress);
    self->waits->span = self->facts.span;
    self->facts.measures_contention = contention != NULL;
    self->facts.is_indivisible |= self->request->stretch_size == STRETCH_WHOLE_TRACE;
    bool ok = (!contention ||
               contention_measure(self->facts.index, progress, &self->delays, contention, error)) &&
              find_range(self, &range, error) &&
              stretch_plan_begin(&self->pool, range, STRETCHES_BACK, &plan, error);
    while (ok && plan.first < plan.end)
        ok = take_round(self, &plan, error);
    return ok && list_sums(self, error);
}

bool waits_sweep(const Index *index, const WaitsRequest *request, const Progress *progress,
                 Waits *waits, Error *error) {
    WaitSweep *self = memory_new_aligned(sizeof *self, error);
    if (!self)
        return false;
    self->request = request;
    self->waits = waits;
    for (size_t i = 0; i < PARALLEL_MOST_WORKERS; i++)
        self->sums[i] = (SweepSums){NO_BLAME, path_totals_empty()};
    bool ok =
        wait_facts_find(index, progress, &self->facts, error) && run_sweep(self, progress, error);
    for (size_t i = 0; i < PARALLEL_MOST_WORKERS; i++) {
        keyed_totals_free(&self->sums[i].blame.causes);
        path_totals_free(&self->sums[i].path);
    }
    scratch_free(&self->delays.ends);
    stretch_pool_free(&self->pool);
    wait_facts_free(&self->facts);
    free(self);
    return ok;
}
