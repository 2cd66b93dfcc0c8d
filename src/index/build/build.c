/* Builds an index. Once the flights are planned, one pass over the trace turns its events into
 * changes. These go through a queue to the index writer, which works on another thread or, if
 * there is none, in another process of the group. */
#include "index/build/build.h"

#include "base/memory.h"
#include "base/minmax.h"
#include "base/parallel.h"
#include "index/build/change_queue.h"
#include "index/build/index_writer.h"
#include "index/build/remote_writer.h"
#include "model/collectives.h"

#include <stdlib.h>

enum {
    STEPS_PER_REPORT = 1 << 15,
    RUNS_PER_REPORT = 1 << 4,
    RUNS_PER_RELEASE = 1 << 9,
    EVENTS_PER_BACKWARD_STEP = 1 << 13,

    /* Rank checkpoints are spaced by their size, so that they are a small share of the index. */
    LEAST_EVENTS_PER_CHECKPOINT = 1 << 14,
    EVENTS_PER_CHECKPOINT_ITEM = 64,
};

typedef struct {
    const Trace *trace;
    const TraceInfo *info;
    const Model *model;
    const Progress *progress;
    EventReader *events;
    MessageReader *messages;
    uint64_t *ends; /* by rank: one past the number of its last event */
    ModelledCollectives modelled;
    size_t modelled_done;
    Nanos next_modelled;      /* its send, or NANOS_NEVER */
    uint64_t next_checkpoint; /* the number of the event from which one is due */
    Nanos latest;             /* the time of the latest event */
    Planner *planner;
    RegionTree *regions;
    IndexWriter *writer;
    ChangeQueue *change_queue; /* one of these two takes the changes */
    RemoteWriter *remote;
    ChangeBuilder *builder;
} Build;

static bool read_run(Build *build, EventRun *run, Error *error) {
    *run = (EventRun){
        .info = build->info, .first = event_reader_position(build->events), .ends = build->ends};
    Next next = event_reader_next_run(build->events, &run->events, &run->count, error);
    if (next == NEXT_END)
        return FAIL(error, "the merged trace is damaged: it has fewer events than it says");
    return next == NEXT_ITEM;
}

/* Reads backwards until it has seen an event of every rank, which is seldom far. */
static bool find_last_events(Build *build, Error *error) {
    const TraceInfo *info = build->info;
    uint64_t missing = (uint64_t)info->rank_count + (info->flags & TRACE_HAS_FRONT_END ? 1 : 0);
    for (uint64_t end = info->event_count, start; end > 0 && missing > 0; end = start) {
        start = (end - 1) / EVENTS_PER_BACKWARD_STEP * EVENTS_PER_BACKWARD_STEP;
        if (!progress_step(build->progress, "Indexing", 0, info->event_count, error) ||
            !event_reader_seek(build->events, start, error))
            return false;
        for (EventRun run; event_reader_position(build->events) < end;) {
            if (!read_run(build, &run, error))
                return false;
            for (size_t i = 0; i < run.count; i++) {
                uint64_t *known = &build->ends[rank_number(run.events[i].rank, info->rank_count)];
                missing -= *known == 0 && missing > 0;
                *known = GREATER(*known, run.first + i + 1);
            }
        }
    }
    return event_reader_seek(build->events, 0, error);
}

static bool report(const Build *build, Error *error) {
    return progress_step(build->progress, "Indexing", event_reader_position(build->events),
                         build->info->event_count, error);
}

/* Adds the modelled messages that are sent before `time`. */
static bool add_modelled(Build *build, Nanos time, Error *error) {
    const ModelledMessage *modelled = build->modelled.messages.bytes;
    size_t count = build->modelled.messages.size / sizeof *modelled, next = build->modelled_done;
    for (; next < count && modelled[next].send < time; next++) {
        Message message = collectives_message(&modelled[next]);
        message.region = region_tree_shown(build->regions)[message.source].name;
        if (!change_builder_add_message(build->builder, build->info, &message, error) ||
            (next % STEPS_PER_REPORT == 0 && !report(build, error)))
            return false;
    }
    build->modelled_done = next;
    build->next_modelled = next < count ? modelled[next].send : NANOS_NEVER;
    return true;
}

/* Removes and returns the events of a run that are at or before `time`. Some must be later. */
static EventRun take_until(EventRun *run, Nanos time) {
    EventRun before = *run;
    for (before.count = 0; run->events[before.count].time <= time;)
        before.count++;
    run->events += before.count;
    run->first += before.count;
    run->count -= before.count;
    return before;
}

/* Merges in the messages of modelled collectives, each after the events of its time. */
static bool add_run(Build *build, EventRun run, Error *error) {
    while (run.count > 0 && build->next_modelled < run.events[run.count - 1].time)
        if (!change_builder_add_run(build->builder, take_until(&run, build->next_modelled),
                                    build->messages, error) ||
            !add_modelled(build, run.events[0].time, error))
            return false;
    return change_builder_add_run(build->builder, run, build->messages, error);
}

static bool add_run_with_checkpoint(Build *build, EventRun run, Error *error) {
    Nanos time = build->latest;
    build->latest = run.events[run.count - 1].time;
    if (run.first >= build->next_checkpoint && build->latest > time) {
        uint64_t items;
        if (!add_run(build, take_until(&run, time), error) ||
            !region_tree_save(build->regions, run.first, time, &items, error))
            return false;
        build->next_checkpoint =
            run.first + GREATER(items * EVENTS_PER_CHECKPOINT_ITEM, LEAST_EVENTS_PER_CHECKPOINT);
    }
    return add_run(build, run, error);
}

static bool add_all_events(Build *build, Error *error) {
    for (uint64_t runs = 0; event_reader_position(build->events) < build->info->event_count;
         runs++) {
        EventRun run;
        if ((runs % RUNS_PER_REPORT == 0 && !report(build, error)) ||
            !read_run(build, &run, error) || !add_run_with_checkpoint(build, run, error))
            return false;
        if (runs % RUNS_PER_RELEASE == RUNS_PER_RELEASE - 1) {
            trace_release(build->trace);
            planner_release(build->planner);
        }
    }
    return add_modelled(build, NANOS_NEVER, error) &&
           change_builder_flush(build->builder, NANOS_LIMIT, error);
}

static bool model_collectives(Build *build, Error *error) {
    return collectives_model(build->trace, build->model,
                             planner_basis(build->planner)->speed.bandwidth, build->progress,
                             &build->modelled, error) &&
           index_writer_note_collectives(build->writer, &build->modelled, error);
}

static bool build_storage(Build *build, Scratch *storage, Error *error) {
    return planner_begin(build->planner, build->trace, build->progress, error) &&
           find_last_events(build, error) &&
           (!build->model->model_collectives || model_collectives(build, error)) &&
           add_all_events(build, error) && planner_finish(build->planner, error) &&
           (build->remote ? remote_writer_finish(build->remote, error)
                          : change_queue_finish(build->change_queue, error)) &&
           index_writer_finish(build->writer, build->regions, storage, error);
}

static ChangeBuilder *connect_builder(Build *build, Group *group, Error *error) {
    const Model *model = build->model;
    if (group->size > 1 && parallel_workers() == 1) {
        build->remote = remote_writer_new(group, build->info, model, planner_basis(build->planner),
                                          build->writer, error);
        return build->remote ? change_builder_new(model, build->planner, build->regions,
                                                  remote_writer_add, build->remote, error)
                             : NULL;
    }
    if (!remote_writer_decline(group, error) ||
        !(build->change_queue = change_queue_new(index_writer_add, build->writer, error)))
        return NULL;
    return change_builder_new(model, build->planner, build->regions, change_queue_add,
                              build->change_queue, error);
}

bool index_build(const Trace *trace, const Model *model, Group *group, const Progress *progress,
                 Scratch *storage, Error *error) {
    const TraceInfo *info = trace_info(trace);
    Build build = {
        .trace = trace,
        .info = info,
        .model = model,
        .progress = progress,
        .events = event_reader_new(trace, error),
        .messages = message_reader_new(trace, error),
        .ends = memory_new((size_t)info->rank_count + 1, sizeof *build.ends, error),
        .next_checkpoint = LEAST_EVENTS_PER_CHECKPOINT,
        .planner = planner_new(model, error),
        .regions = region_tree_new(info->rank_count, error),
    };
    if (build.events && build.messages && build.ends && build.planner && build.regions)
        build.writer = index_writer_new(info, model, planner_basis(build.planner), error);
    if (build.writer)
        build.builder = connect_builder(&build, group, error);
    bool built = build.builder && build_storage(&build, storage, error);
    change_builder_free(build.builder);
    change_queue_free(build.change_queue);
    remote_writer_free(build.remote);
    index_writer_free(build.writer);
    region_tree_free(build.regions);
    planner_free(build.planner);
    scratch_free(&build.modelled.messages);
    free(build.modelled.accounted_for);
    free(build.ends);
    message_reader_free(build.messages);
    event_reader_free(build.events);
    return built;
}
