/* Runs the passes of a merge, and holds what they share. */
#include "merge/merger.h"

/* Lanes are handed to workers in runs of about this many steps. */
enum { JOB_STEPS = 1 << 16 };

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

/* The first lane that starts at or after a step, or the number of lanes. */
static uint32_t lane_from(const Merger *merger, uint64_t step) {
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
    uint32_t end = lane_from(work->merger, ((uint64_t)job + 1) * JOB_STEPS);
    for (uint32_t lane = lane_from(work->merger, (uint64_t)job * JOB_STEPS); lane < end; lane++)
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
    trace_info_free(&merger->info);
    scratch_free(&merger->deliveries);
    scratch_free(&merger->step_store);
    scratch_free(&merger->envelope_store);
    scratch_free(&merger->extra_store);
    scratch_free(&merger->match_store);
    scratch_free(&merger->spare);
    free(merger->first_step);
    free(merger->first_match);
}

bool merge_write(const MergeInput *input, int descriptor, const char *name,
                 const Progress *progress, Error *error) {
    Merger merger = {
        .progress = progress, .keep_clocks = input->keep_clocks, .workers = parallel_workers()};
    bool ok = trace_info_init(&merger.info, error) && merger_collect(&merger, input, error) &&
              merger_find_peers(&merger, error) && merger_group(&merger, error) &&
              merger_tie_requests(&merger, error) && merger_list_sends(&merger, error) &&
              merger_match(&merger, error) && merger_repair_clocks(&merger, error) &&
              merger_survey(&merger, error) && merger_report(&merger, error) &&
              merger_order(&merger, error) && merger_emit(&merger, descriptor, name, error);
    merger_free(&merger);
    return ok;
}
