/* Runs the passes of a merge. Only this file sees all of their data. Each pass's header says what
 * it reads and writes, and whether it works on one rank at a time or needs several. All processes
 * of a group run all passes, each on its own streams. */
#include "merge/merge.h"

#include "base/memory.h"
#include "merge/clocks/repair.h"
#include "merge/passes/broadcasts.h"
#include "merge/passes/distribute.h"
#include "merge/passes/emit.h"
#include "merge/passes/group.h"
#include "merge/passes/number.h"
#include "merge/passes/order.h"
#include "merge/passes/peers.h"
#include "merge/passes/report.h"
#include "merge/passes/requests.h"
#include "merge/passes/sends.h"
#include "merge/passes/totals.h"

#include <stdlib.h>

typedef struct {
    const MergeInput *input;

    /* Data of single ranks. */
    RawRecords raw; /* until it is grouped into `streams` */
    Streams streams;
    uint32_t *send_counts; /* by stream */
    Anomalies anomalies;

    /* Data that crosses ranks. */
    Matches matches;

    /* Global data: the readers' tables, and totals over all ranks. */
    TraceInfo info;
    NameNumbers names;
    RecordCounts counts;

    PassRunner runner;
} Merger;

/* Reads this process's share, and leaves each event with the process that owns its rank. */
static bool read_events(Merger *self, Collector *collector, Error *error) {
    PassRunner *runner = &self->runner;
    Streams *streams = &self->streams;
    EventSink sink = collector_sink(collector);
    if (!self->input->read(self->input->context, &sink, &self->info, runner->progress, error) ||
        !collector_flush(collector, error))
        return false;
    collector_count(collector, &self->counts, &self->info);
    if (!unify_info(runner->group, &self->info, &self->counts, &self->names, error))
        return false;
    streams->rank_count = self->info.rank_count;
    streams->count = streams->rank_count + 1;
    return peers_find(runner, &self->counts, &self->raw, streams, error) &&
           distribute_streams(runner, &self->names, collector, &self->raw, streams, error);
}

/* Leaves each rank's events in a stream of their own, in order. */
static bool build_streams(Merger *self, Error *error) {
    PassRunner *runner = &self->runner;
    Streams *streams = &self->streams;
    Collector *collector = collector_new(runner, &self->raw, streams, error);
    bool ok = collector && read_events(self, collector, error);
    collector_free(collector);
    if (!ok || !group_records(runner, &self->raw, self->input->saves_disk, streams, error))
        return false;
    /* The system can use these pages again, which costs less than finding fresh ones. */
    raw_records_free(&self->raw);
    runner_release_all(runner);
    streams->link_store.heap_limit = runner_scaled(runner, SCRATCH_HEAP_LIMIT);
    return broadcasts_expand(runner, &self->counts, streams, error) &&
           streams_make_links(streams, error) &&
           order_streams(runner, &self->info, self->input->keep_clocks, streams, &self->anomalies,
                         error);
}

/* Pairs sends with receives, and then makes the clocks agree with the pairs. */
static bool link_streams(Merger *self, Error *error) {
    PassRunner *runner = &self->runner;
    Streams *streams = &self->streams;
    ClockInput clocks = {&self->counts, self->names.merged,
                         .keep_clocks = self->input->keep_clocks};
    return (self->send_counts = memory_new(streams->count, sizeof(uint32_t), error)) &&
           requests_link(runner, &self->counts, streams, &self->anomalies, error) &&
           sends_list(runner, &self->info, streams, self->send_counts, &self->matches,
                      &self->anomalies, error) &&
           match_messages(runner, &self->counts, streams, &self->matches, &clocks.doubts, error) &&
           clocks_repair(runner, &clocks, &self->info, streams, &self->matches, &self->anomalies,
                         error);
}

static bool write_trace(Merger *self, int descriptor, const char *name, Error *error) {
    PassRunner *runner = &self->runner;
    Matches *matches = &self->matches;
    TraceInfo *info = &self->info;
    Outcomes outcomes;
    EmitInput input = {&outcomes, self->names.merged, self->input->first_number};
    return outcomes_find(runner, &self->counts, matches, &outcomes, error) &&
           totals_find(runner, &self->counts, matches, &outcomes, info, &self->anomalies, error) &&
           report_anomalies(runner, matches, &self->anomalies, info, error) &&
           number_messages(runner, self->send_counts, input.first_number, matches, &outcomes,
                           error) &&
           unify_finish(&self->names, info, error) &&
           emit_trace(runner, &input, info, descriptor, name, error);
}

static void merger_free(Merger *self) {
    raw_records_free(&self->raw);
    streams_free(&self->streams);
    free(self->send_counts);
    matches_free(&self->matches);
    trace_info_free(&self->info);
    name_numbers_free(&self->names);
}

bool merge_write(const MergeInput *input, int descriptor, const char *name,
                 const Progress *progress, Error *error) {
    Group alone = GROUP_OF_ONE;
    Merger self = {input};
    Streams *streams = &self.streams;
    Matches *matches = &self.matches;
    self.runner = (PassRunner){input->group ? input->group : &alone,
                               progress,
                               parallel_workers(),
                               streams,
                               .stream_stores = {&self.raw.records, &streams->record_store,
                                                 &streams->envelope_store, &streams->detail_store},
                               .message_stores = {&streams->link_store, &matches->store,
                                                  &matches->header_store, &matches->time_store}};
    bool ok = trace_info_init(&self.info, error) && build_streams(&self, error) &&
              link_streams(&self, error) && write_trace(&self, descriptor, name, error);
    merger_free(&self);
    return ok;
}
