/* Numbers the messages in the order of their sends. */
#include "merge/kway_merge.h"
#include "merge/merger.h"

_Static_assert(sizeof(Send) == sizeof(SortItem) &&
                   offsetof(Send, match) == offsetof(SortItem, second),
               "sends are sorted as they are");

typedef struct {
    Merger *merger;
    KwayMerge *weave;
} Numbering;

static bool retime_sends(void *context, uint32_t lane, size_t worker, Error *error) {
    (void)worker, (void)error;
    Merger *merger = context;
    Send *sends = merger->sends.bytes;
    for (uint32_t i = merger->first_send[lane]; i < merger->first_send[lane + 1]; i++)
        sends[i].time = merger->steps[sends[i].step].time;
    merger_sweep(merger, merger->first_step[lane + 1] - merger->first_step[lane]);
    return true;
}

static bool number_slice(void *context, Slice slice, Error *error) {
    Merger *merger = context;
    uint32_t *numbers = merger->numbers.bytes;
    for (uint32_t i = 0; i < slice.count; i++)
        numbers[slice.items[i].second] = slice.first + i;
    merger_sweep_across(merger, slice.count);
    return progress_step(merger->progress, "Numbering", slice.first, merger->match_count, error);
}

static bool number_part(void *context, size_t part, size_t worker, Error *error) {
    const Numbering *numbering = context;
    return kway_merge_visit(numbering->weave, part, worker, number_slice, numbering->merger, error);
}

bool merger_number_messages(Merger *merger, Error *error) {
    scratch_free(&merger->spare);
    if ((merger->info.flags & TRACE_CLOCKS_REPAIRED &&
         !merger_each_lane(merger, retime_sends, merger, error)) ||
        !scratch_prepare(&merger->numbers, ((size_t)merger->match_count + 1) * sizeof(uint32_t),
                         error))
        return false;
    Numbering numbering = {
        merger, kway_merge_new(&merger->sends, merger->first_send, merger->lane_count, error)};
    bool ok = numbering.weave && parallel_run(kway_merge_part_count(numbering.weave),
                                              LESSER(merger->workers, WEAVE_MOST_WORKERS),
                                              number_part, &numbering, error);
    kway_merge_free(numbering.weave);
    scratch_free(&merger->sends);
    return ok;
}
