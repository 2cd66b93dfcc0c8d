/* Runs the passes of a merge, and holds what they share. */
#include "merge/merger.h"

/* Lanes are handed to workers in runs of about this many steps. */
enum { JOB_STEPS = 1 << 16 };

/* Steps between releases. A pass across the lanes then has to fetch a page of each again. */
enum { SWEEP_ALONG = 1 << 18, LEAST_SWEEP_ACROSS = 1 << 19, SWEEP_A_LANE = 3 << 10 };

/* The stores that grow with the trace. A pass across the lanes is all over the last few at once,
 * so it keeps those. */
enum { STORE_COUNT = 9, STORES_BY_STEP = 5 };

static Scratch *store_at(Merger *merger, size_t position) {
    Scratch *stores[STORE_COUNT] = {
        &merger->step_store, &merger->envelope_store, &merger->extra_store,
        &merger->spare,      &merger->sends,          &merger->link_store,
        &merger->numbers,    &merger->match_store,    &merger->labels};
    return stores[position];
}

static void sweep(Merger *merger, uint32_t steps, uint64_t interval, size_t stores) {
    if (atomic_fetch_add(&merger->swept, steps) % interval + steps < interval)
        return;
    for (size_t i = 0; i < stores; i++)
        scratch_release(store_at(merger, i));
}

void merger_sweep(Merger *merger, uint32_t steps) {
    sweep(merger, steps, GREATER(SWEEP_ALONG, merger->step_count / 32), STORE_COUNT);
}

void merger_sweep_across(Merger *merger, uint32_t steps) {
    uint64_t interval = GREATER(LEAST_SWEEP_ACROSS, (uint64_t)merger->lane_count * SWEEP_A_LANE);
    sweep(merger, steps, GREATER(interval, merger->step_count / 32), STORES_BY_STEP);
}

void tally_add(Tally *tally, uint32_t example) {
    size_t kept = (size_t)LESSER(tally->count, TALLY_EXAMPLES), place = kept;
    tally->count++;
    for (; place > 0 && tally->examples[place - 1] > example; place--)
        if (place < TALLY_EXAMPLES)
            tally->examples[place] = tally->examples[place - 1];
    if (place < TALLY_EXAMPLES)
        tally->examples[place] = example;
}

Tally merger_tally(const Merger *merger, Oddity oddity) {
    Tally sum = {0};
    uint64_t count = 0;
    for (size_t worker = 0; worker < merger->workers; worker++) {
        const Tally *part = &merger->tallies[worker][oddity];
        for (size_t i = 0; i < LESSER(part->count, TALLY_EXAMPLES); i++)
            tally_add(&sum, part->examples[i]);
        count += part->count;
    }
    sum.count = count;
    return sum;
}

typedef struct {
    const Merger *merger;
    LaneVisitor visit;
    void *context;
} LaneWork;

uint32_t merger_lane_from(const Merger *merger, uint64_t step) {
    uint32_t low = 0, high = merger->lane_count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (merger->first_step[middle] < step)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool visit_lanes(void *context, size_t job, size_t worker, Error *error) {
    const LaneWork *work = context;
    uint32_t end = merger_lane_from(work->merger, ((uint64_t)job + 1) * JOB_STEPS);
    for (uint32_t lane = merger_lane_from(work->merger, (uint64_t)job * JOB_STEPS); lane < end;
         lane++)
        if (!work->visit(work->context, lane, worker, error))
            return false;
    return true;
}

bool merger_each_lane(const Merger *merger, LaneVisitor visit, void *context, Error *error) {
    LaneWork work = {merger, visit, context};
    return parallel_run(merger->step_count / JOB_STEPS + 1, merger->workers, visit_lanes, &work,
                        error);
}

bool merger_check_count(uint64_t events, Error *error) {
    return events <= MERGE_MOST_EVENTS ||
           FAIL(error, "the trace has more events than the limit of %s",
                number_grouped(MERGE_MOST_EVENTS).text);
}

static void merger_free(Merger *merger) {
    for (size_t i = 0; i < STORE_COUNT; i++)
        scratch_free(store_at(merger, i));
    trace_info_free(&merger->info);
    scratch_free(&merger->deliveries);
    scratch_free(&merger->rank_sizes);
    free(merger->first_step);
    free(merger->first_send);
    free(merger->first_match);
}

bool merge_write(const MergeInput *input, int descriptor, const char *name,
                 const Progress *progress, Error *error) {
    Merger merger = {
        .progress = progress, .keep_clocks = input->keep_clocks, .workers = parallel_workers()};
    /* Stores that grow piece by piece are copied as they leave the heap, so they leave it early. */
    merger.spare.heap_limit = merger.envelope_store.heap_limit = merger.extra_store.heap_limit =
        WORKER_HEAP_LIMIT;
    bool ok = trace_info_init(&merger.info, error) && merger_collect(&merger, input, error) &&
              merger_find_peers(&merger, error) && merger_group(&merger, error) &&
              merger_tie_requests(&merger, error) && merger_list_sends(&merger, error) &&
              merger_match(&merger, error) && merger_repair_clocks(&merger, error) &&
              merger_survey(&merger, error) && merger_report(&merger, error) &&
              merger_number_messages(&merger, error) &&
              merger_emit(&merger, descriptor, name, error);
    merger_free(&merger);
    return ok;
}
