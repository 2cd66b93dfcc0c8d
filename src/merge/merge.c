/* Runs the passes of a merge. Only this file sees all of their data. Each pass's header says what
 * it reads and writes, and whether it works on one rank at a time or needs several. */
#include "merge/merge.h"

#include "merge/clocks/repair.h"
#include "merge/passes/broadcasts.h"
#include "merge/passes/collect.h"
#include "merge/passes/emit.h"
#include "merge/passes/group.h"
#include "merge/passes/match.h"
#include "merge/passes/number.h"
#include "merge/passes/order.h"
#include "merge/passes/peers.h"
#include "merge/passes/report.h"
#include "merge/passes/requests.h"
#include "merge/passes/sends.h"
#include "merge/passes/totals.h"

#include <stdlib.h>

typedef struct {
    /* Data of single ranks. */
    RawRecords raw; /* until it is grouped into `streams` */
    Streams streams;
    Sends sends; /* until the messages are numbered */

    /* Data that crosses ranks, stored with the rank that receives. */
    Matches matches;
    Scratch headers; /* a SendHeader by match, until the messages are matched */
    Scratch ids;     /* a uint32_t by match: its MessageId */

    /* Global data: the readers' tables, and totals over all ranks. */
    TraceInfo info;
    RecordCounts counts;
    Anomalies anomalies;

    PassRunner runner;
} Merger;

/* Leaves each rank's events in a stream of their own, in order. */
static bool build_streams(Merger *self, const MergeInput *input, Error *error) {
    PassRunner *runner = &self->runner;
    Streams *streams = &self->streams;
    if (!collect_events(runner, input, &self->info, &self->counts, &self->raw, streams, error) ||
        !peers_find(runner, &self->counts, &self->raw, streams, error) ||
        !group_records(runner, &self->raw, streams, error))
        return false;
    /* The system can use these pages again, which costs less than finding fresh ones. */
    raw_records_free(&self->raw);
    return broadcasts_expand(runner, &self->counts, streams, error) &&
           streams_make_links(streams, error) &&
           order_streams(runner, &self->info, input->keep_clocks, streams, &self->anomalies, error);
}

/* Pairs sends with receives, and then makes the clocks agree with the pairs. */
static bool link_streams(Merger *self, bool keep_clocks, Error *error) {
    PassRunner *runner = &self->runner;
    Streams *streams = &self->streams;
    uint64_t backwards;
    if (!requests_link(runner, &self->counts, streams, &self->anomalies, error) ||
        !sends_list(runner, &self->info, streams, &self->sends, &self->matches, &self->headers,
                    &self->anomalies, error) ||
        !match_messages(runner, &self->counts, &self->headers, streams, &self->matches, &backwards,
                        error))
        return false;
    scratch_free(&self->headers);
    bool ok = clocks_repair(runner, &self->counts, backwards, keep_clocks, &self->info, streams,
                            &self->matches, &self->anomalies, error);
    scratch_free(&runner->spare);
    return ok;
}

static bool write_trace(Merger *self, int descriptor, const char *name, Error *error) {
    PassRunner *runner = &self->runner;
    const Streams *streams = &self->streams;
    const Matches *matches = &self->matches;
    TraceInfo *info = &self->info;
    if (!totals_find(runner, &self->counts, streams, matches, info, &self->anomalies, error) ||
        !report_anomalies(streams, matches, &self->anomalies, info, error) ||
        !number_messages(runner, streams, info->flags & TRACE_CLOCKS_REPAIRED, &self->sends,
                         &self->ids, error))
        return false;
    scratch_free(&self->sends.times);
    return emit_trace(runner, streams, matches, self->ids.bytes, info, descriptor, name, error);
}

static void merger_free(Merger *self) {
    raw_records_free(&self->raw);
    streams_free(&self->streams);
    scratch_free(&self->sends.times);
    free(self->sends.first);
    scratch_free(&self->matches.store);
    free(self->matches.first);
    scratch_free(&self->headers);
    scratch_free(&self->ids);
    trace_info_free(&self->info);
    scratch_free(&self->runner.spare);
}

bool merge_write(const MergeInput *input, int descriptor, const char *name,
                 const Progress *progress, Error *error) {
    Merger self = {0};
    Streams *streams = &self.streams;
    self.runner = (PassRunner){
        progress,
        parallel_workers(),
        streams,
        .spare.heap_limit = WORKER_HEAP_LIMIT,
        .stream_stores = {&self.raw.records, &streams->record_store, &streams->envelope_store,
                          &streams->extra_store, &self.sends.times, &self.runner.spare},
        .message_stores = {&streams->link_store, &self.matches.store, &self.headers, &self.ids}};
    bool ok = trace_info_init(&self.info, error) && build_streams(&self, input, error) &&
              link_streams(&self, input->keep_clocks, error) &&
              write_trace(&self, descriptor, name, error);
    merger_free(&self);
    return ok;
}
