#include "index/build/call_history.h"

#include "base/memory.h"
#include "index/format/call_series.h"
#include "trace/scan.h"

#include <stdlib.h>

enum { LEAST_EVENTS_APART = 1 << 14, EVENTS_APART_A_RANK = 128, EVENTS_A_RELEASE = 1 << 20 };

/* What a rank's latest start of a non-blocking collective still lacks. */
typedef enum { LACKS_NOTHING, LACKS_STATE, LACKS_REQUEST } StartLack;

/* Returns false if the event shows that a start has no state or no request. */
static bool follow_start(uint8_t *lack, const CallName *name, const Event *event) {
    StartLack before = (StartLack)*lack;
    if (event->kind == EVENT_ENTER && name->kind == CALL_IS_COLLECTIVE_START) {
        *lack = LACKS_STATE;
        return before == LACKS_NOTHING;
    }
    if (event->kind == EVENT_STATE) {
        if (event->activity == ACTIVITY_COLLECTIVE && name->nonblocking)
            *lack = LACKS_REQUEST;
        return before != LACKS_REQUEST;
    }
    if (before == LACKS_REQUEST && event->kind == EVENT_POST && event->id == MESSAGE_NONE &&
        (event->flags & EVENT_HAS_REQUEST))
        *lack = LACKS_NOTHING;
    return true;
}

static bool read_calls(Scan scan, UnseenCalls *calls, uint8_t *lacks, StorageWriter *writer,
                       Error *error) {
    uint32_t rank_count = calls->info->rank_count;
    uint64_t apart = GREATER((uint64_t)rank_count * EVENTS_APART_A_RANK, LEAST_EVENTS_APART);
    uint64_t due = apart;
    Nanos latest = 0;
    bool ok = true, has_requests = true;
    for (const Event *event; ok && (event = scan_next(&scan, NANOS_NEVER, error));) {
        if (scan.position > due && event->time > latest) {
            ok = call_checkpoint_write(writer, calls, scan.position - 1, latest, error);
            due = scan.position + apart;
        }
        if (scan.position % EVENTS_A_RELEASE == 0)
            trace_release(scan.trace);
        latest = event->time;
        unseen_calls_take(calls, event);
        if (event->rank >= 0)
            has_requests &= follow_start(&lacks[event->rank], &calls->names[event->name], event);
    }
    for (uint32_t rank = 0; rank < rank_count; rank++)
        has_requests &= lacks[rank] == LACKS_NOTHING;
    return scan_end(&scan) && ok &&
           call_summary_write(writer, (CallSummary){true, calls->shows_transfers, has_requests},
                              error);
}

bool call_history_write(const Trace *trace, const uint8_t *modelled, const Progress *progress,
                        StorageWriter *writer, Error *error) {
    const TraceInfo *info = trace_info(trace);
    CallName *names = call_names_new(info->names, error);
    UnseenCalls calls = {info, names, modelled};
    uint8_t *lacks = NULL;
    bool ok =
        names &&
        (!unseen_calls_need_history(info, names) ||
         ((calls.calls = memory_new(info->rank_count, sizeof(OpenCall), error)) &&
          (lacks = memory_new(info->rank_count, sizeof *lacks, error)) &&
          read_calls((Scan){trace, progress, "Reading calls"}, &calls, lacks, writer, error)));
    free(lacks);
    free(calls.calls);
    free(names);
    return ok;
}
