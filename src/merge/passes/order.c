#include "merge/passes/order.h"

#include "merge/sort.h"

#include <string.h>

_Static_assert(sizeof(EventRecord) == sizeof(SortItem), "records are sorted as they are");

typedef struct {
    PassRunner *runner;
    bool program_order, keep_clocks;
    Streams *streams;
    Anomalies *anomalies;
    Scratch room[PARALLEL_MOST_WORKERS]; /* to sort a stream */
} StreamSorter;

/* The order of the input says nothing about events of different threads. */
static bool threads_interleave(const Streams *streams, const EventRecord *records, uint32_t count) {
    for (uint32_t i = 1; i < count; i++)
        if (records[i].time < records[i - 1].time &&
            streams_details(streams, &records[i])->thread !=
                streams_details(streams, &records[i - 1])->thread)
            return true;
    return false;
}

/* Makes times rise along a stream. If the clock was set back and stayed there, all that follows
 * moves later and keeps its intervals. A single wrong reading is moved alone. */
static void fix_steps_back(Streams *streams, bool keep_clocks, uint32_t first, uint32_t end,
                           AnomalyTally *tally) {
    EventRecord *records = streams->records;
    Nanos shift = 0, last_reading = records[first].time;
    for (uint32_t i = first + 1; i < end; i++) {
        Nanos reading = records[i].time, floor = records[i - 1].time - shift;
        if (reading < last_reading)
            tally_add(tally, i);
        if (reading < floor && !keep_clocks) {
            bool recovers = i + 1 < end && records[i + 1].time >= floor;
            bool was_ahead = i - first >= 2 && reading > records[i - 2].time - shift;
            if (!recovers && was_ahead)
                records[i - 1].time = reading + shift;
            else if (!recovers)
                shift = LESSER(records[i - 1].time - reading, NANOS_LIMIT);
        }
        records[i].time = CLAMPED(reading + shift, records[i - 1].time, NANOS_LIMIT);
        last_reading = reading;
    }
}

static bool order_stream(void *context, uint32_t stream, size_t worker, Error *error) {
    StreamSorter *self = context;
    Streams *streams = self->streams;
    uint32_t first = streams->first_record[stream], count = streams_length(streams, stream);
    if (!streams->unordered[stream])
        return true;
    if (self->program_order && !threads_interleave(streams, streams->records + first, count))
        fix_steps_back(streams, self->keep_clocks, first, first + count,
                       &self->anomalies->tallies[worker][ANOMALY_STEP_BACK]);
    else if (scratch_resize(&self->room[worker], count * sizeof(SortItem), error))
        sort_items((SortItem *)streams->records + first, self->room[worker].bytes, count);
    else
        return false;
    runner_release(self->runner, count);
    return first / RUNNER_TICK == (first + count) / RUNNER_TICK ||
           progress_step(self->runner->progress, "Sorting", first, streams->record_count, error);
}

bool order_streams(PassRunner *runner, const TraceInfo *info, bool keep_clocks, Streams *streams,
                   Anomalies *anomalies, Error *error) {
    StreamSorter self = {runner, info->flags & TRACE_PROGRAM_ORDER, keep_clocks, streams,
                         anomalies};
    bool ok = !memchr(streams->unordered, true, streams->count) ||
              runner_each_stream(runner, order_stream, &self, error);
    for (size_t worker = 0; worker < PARALLEL_MOST_WORKERS; worker++)
        scratch_free(&self.room[worker]);
    return ok;
}
