#include "merge/passes/ends.h"

typedef struct {
    PassRunner *runner;
    const Matches *matches;
    const EndTimes *ends;
} EndFinder;

static Nanos time_of(const Streams *streams, uint32_t record) {
    return record == NOWHERE ? NANOS_NEVER : streams->records[record].time;
}

static bool note_ends(void *context, uint32_t stream, size_t worker, Error *error) {
    (void)worker;
    const EndFinder *self = context;
    const Matches *matches = self->matches;
    const Streams *streams = self->runner->streams;
    for (uint32_t i = matches->first[stream]; i < matches->first[stream + 1]; i++) {
        Nanos *times = self->ends->times + i * self->ends->width;
        times[0] = time_of(streams, matches->items[i].ends[END_RECEIVE]);
        if (self->ends->width > 1)
            times[1] = time_of(streams, matches->items[i].ends[END_ARRIVE]);
        if (!runner_scan_scattered(self->runner, "Checking", i, matches->count, error))
            return false;
    }
    return true;
}

bool ends_find(PassRunner *runner, const RecordCounts *counts, Matches *matches, EndTimes *ends,
               Error *error) {
    size_t width = counts->by_kind[EVENT_ARRIVE] > 0 ? 2 : 1;
    matches->send_times = NULL;
    if (!scratch_resize(&matches->time_store, ((size_t)matches->count + 1) * width * sizeof(Nanos),
                        error))
        return false;
    *ends = (EndTimes){matches->time_store.bytes, width};
    return runner_each_stream(runner, note_ends, &(EndFinder){runner, matches, ends}, error) &&
           matches_return_ends(matches, runner, error) &&
           matches_exchange_values(matches, runner, TO_SOURCES, ends->times, width, error);
}
