#include "merge/passes/number.h"

#include "merge/kway_merge.h"

_Static_assert(sizeof(SendTime) == sizeof(SortItem) &&
                   offsetof(SendTime, match) == offsetof(SortItem, second),
               "sends are sorted as they are");

typedef struct {
    PassRunner *runner;
    const Streams *streams;
    Sends *sends;
    uint32_t count; /* of messages */
    uint32_t *ids;
    KwayMerge *merge;
} MessageNumbering;

static bool retime_sends(void *context, uint32_t stream, size_t worker, Error *error) {
    (void)worker, (void)error;
    const MessageNumbering *self = context;
    SendTime *sends = self->sends->times.bytes;
    for (uint32_t i = self->sends->first[stream]; i < self->sends->first[stream + 1]; i++)
        sends[i].time = self->streams->records[sends[i].record].time;
    runner_release(self->runner, streams_length(self->streams, stream));
    return true;
}

static bool number_slice(void *context, KwaySlice slice, Error *error) {
    const MessageNumbering *self = context;
    for (uint32_t i = 0; i < slice.count; i++)
        self->ids[slice.items[i].second] = slice.first + i;
    runner_release_across(self->runner, slice.count);
    return progress_step(self->runner->progress, "Numbering", slice.first, self->count, error);
}

static bool number_part(void *context, size_t part, size_t worker, Error *error) {
    const MessageNumbering *self = context;
    return kway_merge_visit(self->merge, part, worker, number_slice, context, error);
}

bool number_messages(PassRunner *runner, const Streams *streams, bool retimed, Sends *sends,
                     Scratch *ids, Error *error) {
    MessageNumbering self = {runner, streams, sends, sends->first[streams->count]};
    if ((retimed && !runner_each_stream(runner, retime_sends, &self, error)) ||
        !scratch_prepare(ids, ((size_t)self.count + 1) * sizeof(uint32_t), error))
        return false;
    self.ids = ids->bytes;
    self.merge = kway_merge_new(&sends->times, sends->first, streams->count, error);
    bool ok = self.merge &&
              parallel_run(kway_merge_part_count(self.merge),
                           LESSER(runner->workers, KWAY_MOST_WORKERS), number_part, &self, error);
    kway_merge_free(self.merge);
    return ok;
}
