/* Building an index: one pass over the trace, through an interpreter into a recorder. */
#include "base/bounds.h"
#include "base/memory.h"
#include "state/collectives.h"
#include "state/index_parts.h"
#include "state/interpreter.h"
#include "state/recorder.h"

#include <stdlib.h>

enum { EVENTS_A_REPORT = 1 << 15, EVENTS_A_BACKWARD_STEP = 1 << 16 };

typedef struct {
    const TraceInfo *info;
    const Model *model;
    const Progress *progress;
    EventReader *events;
    MessageReader *messages;
    uint64_t *ends; /* by rank: one past the number of its last event */
    Scratch modelled;
    size_t modelled_done;
    Regions *regions;
    Recorder *recorder;
    Interpreter *interpreter;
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

static bool add_modelled_before(Build *build, Nanos time, uint64_t position, Error *error) {
    const ModelledMessage *all = build->modelled.bytes;
    size_t count = build->modelled.size / sizeof *all;
    while (build->modelled_done < count && all[build->modelled_done].send < time) {
        Message message = collectives_message(&all[build->modelled_done++]);
        message.region = regions_shown(build->regions, (uint32_t)message.source).name;
        if (!interpreter_add_message(build->interpreter, &message, error) ||
            (build->modelled_done % EVENTS_A_REPORT == 0 &&
             !progress_step(build->progress, "Indexing", position, build->info->event_count,
                            error)))
            return false;
    }
    return true;
}

static bool add_event(Build *build, uint64_t position, Error *error) {
    const Event *event;
    if (!read_event(build, &event, error) ||
        !add_modelled_before(build, event->time, position, error))
        return false;
    bool last = build->ends[rank_number(event->rank, build->info->rank_count)] == position + 1;
    if (!interpreter_add_event(build->interpreter, event, last, error))
        return false;
    if (event->kind != EVENT_SEND || event->id == MESSAGE_NONE)
        return true;
    const Message *message = message_reader_get(build->messages, event->id, error);
    return message && interpreter_add_message(build->interpreter, message, error);
}

static bool run(Build *build, const Trace *trace, Scratch *image, Error *error) {
    uint64_t count = build->info->event_count;
    if (!find_last_events(build, error) ||
        (build->model->model_collectives &&
         !collectives_expand(trace, build->progress, &build->modelled, error)))
        return false;
    for (uint64_t position = 0; position < count; position++)
        if ((position % EVENTS_A_REPORT == 0 &&
             !progress_step(build->progress, "Indexing", position, count, error)) ||
            !add_event(build, position, error))
            return false;
    return add_modelled_before(build, NANOS_NEVER, count, error) &&
           interpreter_finish(build->interpreter, error) &&
           recorder_finish(build->recorder, build->regions, image, error);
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
        build.interpreter =
            interpreter_new(model, build.regions, recorder_add, build.recorder, error);
    bool built = build.interpreter && run(&build, trace, image, error);
    interpreter_free(build.interpreter);
    recorder_free(build.recorder);
    regions_free(build.regions);
    scratch_free(&build.modelled);
    free(build.ends);
    message_reader_free(build.messages);
    event_reader_free(build.events);
    return built;
}
