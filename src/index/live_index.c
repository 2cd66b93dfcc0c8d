#include "index/live_index.h"

#include "base/map.h"
#include "base/memory.h"
#include "index/build/change_builder.h"
#include "index/build/index_writer.h"
#include "index/pair_index.h"

#include <stdlib.h>

enum { EVENTS_PER_REPORT = 1 << 15 };

struct LiveIndex {
    Model model;    /* the latest snapshot's, with no end; its pointers hold only while extending */
    unsigned flags; /* those of the trace that the state depends on */
    uint64_t events; /* that are in the index */
    Planner *planner;
    RegionTree *regions;
    StorageWriter storage;
    IndexWriter *writer;
    ChangeBuilder *builder;
    PairIndex *pairs;
    Map awaited; /* by message not yet received: its slot */
};

LiveIndex *live_index_new(Error *error) {
    return memory_new(1, sizeof(LiveIndex), error);
}

static void reset(LiveIndex *live) {
    change_builder_free(live->builder);
    index_writer_free(live->writer);
    storage_writer_free(&live->storage);
    region_tree_free(live->regions);
    planner_free(live->planner);
    pair_index_free(live->pairs);
    map_free(&live->awaited);
    *live = (LiveIndex){0};
}

void live_index_free(LiveIndex *live) {
    if (live)
        reset(live);
    free(live);
}

/* The run is indexed again if the model changes, as when a rank that `# nodes` did not announce
 * changes the network. */
static bool adopt_model(LiveIndex *live, const Trace *snapshot, const Model *model, Error *error) {
    Model endless = *model;
    endless.range.to = NANOS_LIMIT;
    endless.key = model_key(&endless);
    unsigned flags = trace_info(snapshot)->flags & TRACE_NO_RECEIVES;
    if (endless.key != live->model.key || flags != live->flags)
        reset(live);
    live->model = endless;
    live->flags = flags;
    storage_writer_share(&live->storage);
    return live->builder ||
           ((live->pairs = pair_index_new(true, error)) &&
            (live->planner = planner_new(&live->model, error)) &&
            (live->regions = region_tree_new(model->placement.rank_count, error)) &&
            (live->writer =
                 index_writer_new(trace_info(snapshot), &live->model, planner_basis(live->planner),
                                  &live->storage, NULL, error)) &&
            (live->builder = change_builder_new(&live->model, live->planner, live->regions,
                                                index_writer_add, live->writer, error)));
}

static bool add_message(LiveIndex *live, const Message *message, const TraceInfo *info,
                        Error *error) {
    if (message->receive != NANOS_NEVER || live->flags & TRACE_NO_RECEIVES ||
        !planner_selects(live->planner, info, message))
        return change_builder_add_message(live->builder, info, message, error);
    uint32_t slot;
    return change_builder_open_message(live->builder, info, message, &slot, error) &&
           map_put(&live->awaited, message->id, slot, error);
}

/* An arrival or a receive of a message that had not been received when it was added. */
static bool add_end(LiveIndex *live, const Event *event, Error *error) {
    uint32_t slot = (uint32_t)*map_find(&live->awaited, event->id);
    if (event->kind == EVENT_RECV)
        map_remove(&live->awaited, event->id, NULL);
    return change_builder_close_message(live->builder, slot, event, error);
}

static bool add_event(LiveIndex *live, const Event *event, MessageReader *messages,
                      const TraceInfo *info, Error *error) {
    if (!change_builder_add_event(live->builder, event, error))
        return false;
    if (event->kind != EVENT_SEND)
        return event->kind > EVENT_RECV || !map_find(&live->awaited, event->id) ||
               add_end(live, event, error);
    const Message *message = message_reader_get(messages, event->id, error);
    return message && add_message(live, message, info, error);
}

static bool plan_flights(LiveIndex *live, const Trace *snapshot, MessageReader *messages,
                         const Progress *progress, Error *error) {
    if (!planner_plan_snapshot(live->planner, snapshot, progress, error))
        return false;
    MapEntry entry;
    for (size_t position = 0; map_next(&live->awaited, &position, &entry);) {
        const Message *message = message_reader_get(messages, entry.key, error);
        if (!message || !change_builder_replan_message(live->builder, trace_info(snapshot), message,
                                                       (uint32_t)entry.value, error))
            return false;
    }
    return true;
}

static bool add_events(LiveIndex *live, const Trace *snapshot, const Progress *progress,
                       Error *error) {
    const TraceInfo *info = trace_info(snapshot);
    EventReader *events = event_reader_new(snapshot, error);
    MessageReader *messages = message_reader_new(snapshot, error);
    bool ok = events && messages && plan_flights(live, snapshot, messages, progress, error) &&
              event_reader_seek(events, live->events, error);
    for (const Event *event; ok && live->events < info->event_count;)
        ok = event_reader_next(events, &event, error) == NEXT_ITEM &&
             add_event(live, event, messages, info, error) &&
             (++live->events % EVENTS_PER_REPORT != 0 ||
              progress_step(progress, "Indexing", live->events, info->event_count, error));
    message_reader_free(messages);
    event_reader_free(events);
    return ok && change_builder_flush(live->builder, info->duration, error);
}

Index *live_index_extend(LiveIndex *live, const Trace *snapshot, const Model *model,
                         const Progress *progress, Error *error) {
    Index *index = memory_new(1, sizeof *index, error);
    if (index && adopt_model(live, snapshot, model, error)) {
        *index = (Index){.trace = snapshot, .model = model, .pairs = live->pairs};
        live->pairs->owners++;
        index_writer_set_window(live->writer, index_default_window(index));
        /* Once pairs have been queried, keep them up to date so that no query has to wait. */
        if (add_events(live, snapshot, progress, error) &&
            index_writer_snapshot(live->writer, live->regions, index, error) &&
            (live->pairs->blocks_ready == 0 || index_prepare_pairs(index, progress, error))) {
            index_take_fingerprint(index);
            return index;
        }
    }
    index_close(index);
    reset(live);
    return NULL;
}
