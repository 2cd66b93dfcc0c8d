/* A cut is merged like any other input, with the selected part of a trace as its reader. */
#include "base/memory.h"
#include "base/minmax.h"
#include "merge/merge.h"
#include "model/selection.h"

#include <string.h>

enum { BATCH_EVENTS = 512 };

typedef struct {
    const Trace *trace;
    const Model *model;
    const EventSink *sink;
    Event batch[BATCH_EVENTS];
    size_t count;
} CutReader;

/* Names keep their ids, as they are added in the same order to an empty table. */
bool merge_copy_tables(const TraceInfo *whole, TraceInfo *info, Error *error) {
    info->rank_count = whole->rank_count;
    info->flags = whole->flags;
    bool ok = memory_replace_text(&info->format, whole->format, error) &&
              memory_replace_text(&info->machine, whole->machine, error) &&
              memory_replace_text(&info->topology, whole->topology, error) &&
              memory_replace_text(&info->mpi, whole->mpi, error);
    for (NameId id = 1, copy; ok && id < names_count(whole->names); id++)
        ok = names_intern(info->names, span_of(names_text(whole->names, id)), &copy, error);
    for (size_t i = 0; ok && i < whole->comm_count; i++) {
        const Communicator *comm = &whole->comms[i];
        ok = trace_info_set_comm(info, comm->id, comm->members, comm->size, error);
    }
    for (size_t rank = 0; ok && rank < whole->host_count; rank++)
        ok = trace_info_set_host(info, (Rank)rank, whole->host_of[rank], error);
    return ok;
}

static bool note_cut(const Model *model, const TraceInfo *whole, Health *health, Error *error) {
    if (model->cut &&
        !health_add(health, FINDING_NOTE, error,
                    "Cut from a trace of %s, between %s and %s. Times count from the cut's start, "
                    "and messages sent before it are not shown.",
                    nanos_brief(whole->duration).text, nanos_brief(model->range.from).text,
                    nanos_brief(model->range.to).text))
        return false;
    return !model->filter ||
           health_add(health, FINDING_NOTE, error,
                      "Filtered by '%.500s'. Other messages are not shown.", model->filter_text);
}

/* The findings of the readers and of clock repair cannot be found again, so they are copied. In a
 * cut they become notes, since the merger will warn of whatever still holds. */
static bool copy_health(const Model *model, const TraceInfo *whole, Health *health, Error *error) {
    const Health *old = &whole->health;
    bool same = selection_is_whole(model);
    for (size_t i = 0; i < old->finding_count; i++)
        if (!health_add(health, same ? old->findings[i].severity : FINDING_NOTE, error, "%s%s",
                        same ? "" : "Before the cut: ", old->findings[i].text))
            return false;
    health->skipped_records = old->skipped_records;
    if (!same || !old->clocks)
        return true;
    health->reversed_before = old->reversed_before;
    health->clocks = memory_new(whole->rank_count, sizeof *old->clocks, error);
    if (health->clocks)
        memcpy(health->clocks, old->clocks, whole->rank_count * sizeof *old->clocks);
    return health->clocks != NULL;
}

static bool copy_info(const CutReader *cut, TraceInfo *info, Error *error) {
    const TraceInfo *whole = trace_info(cut->trace);
    return merge_copy_tables(whole, info, error) &&
           note_cut(cut->model, whole, &info->health, error) &&
           copy_health(cut->model, whole, &info->health, error);
}

static bool flush(CutReader *cut, Error *error) {
    size_t count = cut->count;
    cut->count = 0;
    return count == 0 || cut->sink->put(cut->sink->context, 0, 0, cut->batch, count, error);
}

Event merge_input_event(const TraceInfo *whole, const Event *merged) {
    Event event = *merged;
    event.time += whole->origin;
    /* An end with no message gets an id that no send has, so that it stays unmatched. */
    bool has_id = merged->kind <= EVENT_RECV;
    event.id = has_id ? LESSER(merged->id, whole->message_count) : 0;
    event.flags = (merged->flags & EVENT_HAS_REQUEST) | (has_id ? EVENT_HAS_ID : 0);
    return event;
}

static bool unmerge_event(void *context, const Event *merged, Error *error) {
    CutReader *cut = context;
    cut->batch[cut->count++] = merge_input_event(trace_info(cut->trace), merged);
    return cut->count < BATCH_EVENTS || flush(cut, error);
}

static bool read_cut(void *context, const EventSink *sink, TraceInfo *info,
                     const Progress *progress, Error *error) {
    CutReader *cut = context;
    cut->sink = sink;
    return copy_info(cut, info, error) &&
           selection_events(cut->trace, cut->model, unmerge_event, cut, progress, error) &&
           flush(cut, error);
}

bool merge_write_cut(const Trace *trace, const Model *model, int descriptor, const char *name,
                     const Progress *progress, Error *error) {
    Nanos duration = trace_info(trace)->duration;
    if (model->range.from > duration)
        return FAIL_USAGE(error, "--from (%s) is past the end of the trace (%s)",
                          nanos_brief(model->range.from).text, nanos_brief(duration).text);
    CutReader cut = {trace, model};
    MergeInput input = {read_cut, &cut, .keep_clocks = true};
    return merge_write(&input, descriptor, name, progress, error);
}
