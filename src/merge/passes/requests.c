/* Streams are walked backwards, so that sends that are never completed take no room. */
#include "merge/passes/requests.h"

#include "base/map.h"

/* By request, the nearest later record that ends it. A cancellation can end either kind. */
typedef struct {
    Map receives, sends;
} RequestEndings;

typedef struct {
    PassRunner *runner;
    const RecordCounts *counts;
    Streams *streams;
    Anomalies *anomalies;
    RequestEndings endings[PARALLEL_MOST_WORKERS];
} RequestLinker;

/* Takes a request's ending from one map, and from the other if it is the same. */
static uint32_t take_ending(Map *own, Map *other, uint64_t request) {
    uint64_t record;
    if (!map_remove(own, request, &record))
        return NOWHERE;
    const uint64_t *twin = map_find(other, request);
    if (twin && *twin == record)
        map_remove(other, request, NULL);
    return (uint32_t)record;
}

static void link_post(Streams *streams, uint32_t post, uint32_t ending) {
    if (ending == NOWHERE || streams->records[ending].kind != EVENT_RECV)
        return;
    streams_set_link(streams, post, ending);
    streams->records[ending].posted = true;
}

/* A send that was cancelled is not a message, so its record becomes a cancellation. */
static void link_send(Streams *streams, Anomalies *anomalies, uint32_t send, uint32_t ending,
                      size_t worker) {
    if (ending == NOWHERE)
        return;
    if (streams->records[ending].kind == EVENT_SENT) {
        streams_set_link(streams, ending, send);
        return;
    }
    streams->records[send].kind = EVENT_CANCEL;
    streams->records[send].withdrawn = true;
    tally_add(&anomalies->tallies[worker][ANOMALY_WITHDRAWN], send);
}

static bool link_record(RequestLinker *linker, uint32_t at, uint64_t request, size_t worker,
                        Error *error) {
    Streams *streams = linker->streams;
    Map *receives = &linker->endings[worker].receives, *sends = &linker->endings[worker].sends;
    switch (streams->records[at].kind) {
    case EVENT_POST:
        link_post(streams, at, take_ending(receives, sends, request));
        return true;
    case EVENT_SEND:
        link_send(streams, linker->anomalies, at, take_ending(sends, receives, request), worker);
        return true;
    case EVENT_RECV:
        return linker->counts->by_kind[EVENT_POST] == 0 || map_put(receives, request, at, error);
    case EVENT_SENT:
        return map_put(sends, request, at, error);
    case EVENT_CANCEL:
        return map_put(receives, request, at, error) && map_put(sends, request, at, error);
    default:
        return true;
    }
}

static bool link_stream(void *context, uint32_t stream, size_t worker, Error *error) {
    RequestLinker *linker = context;
    const Streams *streams = linker->streams;
    uint32_t first = streams->first_record[stream], end = streams->first_record[stream + 1];
    bool ok = true;
    for (uint32_t at = end; ok && at-- > first;) {
        const Details *details = streams_details(streams, &streams->records[at]);
        if (details->flags & EVENT_HAS_REQUEST)
            ok = link_record(linker, at, envelope_request(streams_envelope(streams, at), details),
                             worker, error);
        ok = ok && runner_scan(linker->runner, "Matching", first + (end - at),
                               streams->record_count, error);
    }
    map_free(&linker->endings[worker].receives);
    map_free(&linker->endings[worker].sends);
    return ok;
}

bool requests_link(PassRunner *runner, const RecordCounts *counts, Streams *streams,
                   Anomalies *anomalies, Error *error) {
    const uint64_t *kinds = counts->by_kind;
    if (kinds[EVENT_POST] + kinds[EVENT_SENT] + kinds[EVENT_CANCEL] == 0)
        return true;
    RequestLinker linker = {runner, counts, streams, anomalies};
    return runner_each_stream(runner, link_stream, &linker, error);
}
