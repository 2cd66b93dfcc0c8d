/* Building an index: one pass over the trace, through an interpreter into a recorder. The two work
 * side by side, the recorder on the batch of changes that the interpreter made last. */
#include "base/bounds.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "state/collectives.h"
#include "state/index_parts.h"
#include "state/interpreter.h"
#include "state/recorder.h"

#include <stdlib.h>

enum { STEPS_A_BATCH = 1 << 15, EVENTS_A_BACKWARD_STEP = 1 << 16 };

typedef struct {
    const TraceInfo *info;
    const Model *model;
    const Progress *progress;
    EventReader *events;
    MessageReader *messages;
    uint64_t *ends;     /* by rank: one past the number of its last event */
    uint64_t position;  /* of the event that is added next */
    const Event *event; /* that event, if it has been read */
    bool interpreted;   /* all of the trace */
    Scratch modelled;
    size_t modelled_done;
    Regions *regions;
    Recorder *recorder;
    Interpreter *interpreter;
    Scratch making, made; /* batches of changes */
} Build;

static bool read_event(Build *build, const Event **event, Error *error) {
    Next next = event_reader_next(build->events, event, error);
    if (next == NEXT_END)
        return FAIL(error, "the merged trace is damaged: it has fewer events than it says");
    return next == NEXT_ITEM;
}

/* Reads from the end until every rank has been met, which is seldom far. */
static bool find_last_events(Build *build, Error *error) {
    const TraceInfo *info = build->info;
    uint64_t missing = (uint64_t)info->rank_count + (info->flags & TRACE_HAS_HOST ? 1 : 0);
    for (uint64_t end = info->event_count, start; end > 0 && missing > 0; end = start) {
        start = (end - 1) / EVENTS_A_BACKWARD_STEP * EVENTS_A_BACKWARD_STEP;
        if (!progress_step(build->progress, "Indexing", 0, info->event_count, error) ||
            !event_reader_seek(build->events, start, error))
            return false;
        for (uint64_t position = start; position < end; position++) {
            const Event *event;
            if (!read_event(build, &event, error))
                return false;
            uint64_t *known = &build->ends[rank_number(event->rank, info->rank_count)];
            missing -= *known == 0 && missing > 0;
            *known = GREATER(*known, position + 1);
        }
    }
    return event_reader_seek(build->events, 0, error);
}

static bool add_modelled(Build *build, const ModelledMessage *modelled, Error *error) {
    Message message = collectives_message(modelled);
    message.region = regions_shown(build->regions, (uint32_t)message.source).name;
    build->modelled_done++;
    return interpreter_add_message(build->interpreter, &message, error);
}

static bool add_event(Build *build, const Event *event, Error *error) {
    bool last = build->ends[rank_number(event->rank, build->info->rank_count)] == ++build->position;
    build->event = NULL;
    if (!interpreter_add_event(build->interpreter, event, last, error))
        return false;
    if (event->kind != EVENT_SEND || event->id == MESSAGE_NONE)
        return true;
    const Message *message = message_reader_get(build->messages, event->id, error);
    return message && interpreter_add_message(build->interpreter, message, error);
}

/* Adds the next event or modelled message, whichever comes first. */
static bool interpret_next(Build *build, Error *error) {
    if (!build->event && build->position < build->info->event_count &&
        !read_event(build, &build->event, error))
        return false;
    if (build->modelled_done < build->modelled.size / sizeof(ModelledMessage)) {
        const ModelledMessage *next =
            (ModelledMessage *)build->modelled.bytes + build->modelled_done;
        if (!build->event || next->send < build->event->time)
            return add_modelled(build, next, error);
    }
    if (build->event)
        return add_event(build, build->event, error);
    build->interpreted = true;
    return interpreter_finish(build->interpreter, error);
}

static bool keep_changes(void *context, const Change *changes, size_t count, Error *error) {
    return scratch_append(&((Build *)context)->making, changes, count * sizeof *changes, error);
}

static bool work_on_batch(void *context, size_t job, size_t worker, Error *error) {
    (void)worker;
    Build *build = context;
    if (job == 1)
        return recorder_add(build->recorder, build->made.bytes, build->made.size / sizeof(Change),
                            error);
    for (size_t step = 0; step < STEPS_A_BATCH && !build->interpreted; step++)
        if (!interpret_next(build, error))
            return false;
    return true;
}

static bool run(Build *build, const Trace *trace, Scratch *image, Error *error) {
    if (!find_last_events(build, error) ||
        (build->model->model_collectives &&
         !collectives_expand(trace, build->progress, &build->modelled, error)))
        return false;
    size_t workers = LESSER(parallel_workers(), 2);
    while (!build->interpreted || build->made.size > 0) {
        bool both = !build->interpreted && build->made.size > 0;
        if (!progress_step(build->progress, "Indexing", build->position, build->info->event_count,
                           error) ||
            !parallel_run(2, both ? workers : 1, work_on_batch, build, error))
            return false;
        Scratch spent = build->made;
        build->made = build->making;
        build->making = spent;
        if (!scratch_resize(&build->making, 0, error))
            return false;
    }
    return recorder_finish(build->recorder, build->regions, image, error);
}

bool index_build(const Trace *trace, const Model *model, const Progress *progress, Scratch *image,
                 Error *error) {
    const TraceInfo *info = trace_info(trace);
    Build build = {
        .info = info,
        .model = model,
        .progress = progress,
        .events = event_reader_new(trace, error),
        .messages = message_reader_new(trace, error),
        .ends = memory_new((size_t)info->rank_count + 1, sizeof *build.ends, error),
        .regions = regions_new(info->rank_count, error),
        .recorder = recorder_new(trace, model, error),
    };
    if (build.events && build.messages && build.ends && build.regions && build.recorder)
        build.interpreter = interpreter_new(model, build.regions, keep_changes, &build, error);
    bool built = build.interpreter && run(&build, trace, image, error);
    interpreter_free(build.interpreter);
    recorder_free(build.recorder);
    regions_free(build.regions);
    scratch_free(&build.modelled);
    scratch_free(&build.making);
    scratch_free(&build.made);
    free(build.ends);
    message_reader_free(build.messages);
    event_reader_free(build.events);
    return built;
}
