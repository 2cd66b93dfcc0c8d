#include "replay/replay.h"

#include "base/memory.h"
#include "base/minmax.h"
#include "base/storage/scratch.h"
#include "flight/times.h"
#include "formats/filename.h"
#include "formats/formats.h"
#include "merge/merge.h"
#include "trace/scan.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool replay_is_merged(InputPaths inputs) {
    return inputs.count == 1 && trace_is_merged_file(inputs.paths[0]);
}

static bool read_files(void *request, const EventSink *sink, TraceInfo *info,
                       const Progress *progress, Error *error) {
    return formats_read(request, sink, info, progress, error);
}

/* `partial` and `group` are as in a ReadRequest. */
static bool merge_files(InputPaths inputs, const Settings *settings, bool *partial, Group *group,
                        int descriptor, const char *name, const Progress *progress, Error *error) {
    for (size_t i = 0; i < inputs.count; i++)
        if (trace_is_merged_file(inputs.paths[i]))
            return FAIL_AT(error, inputs.paths[i], 0,
                           "a merged trace cannot be combined with other inputs; name it alone");
    ReadRequest request = {inputs.paths,      inputs.count,       settings->description,
                           settings->lenient, .partial = partial, .group = group};
    MergeInput input = {read_files, &request, settings->keep_clocks, group};
    return merge_write(&input, descriptor, name, progress, error);
}

bool replay_merge_files(InputPaths inputs, const Settings *settings, Group *group, int descriptor,
                        const char *name, const Progress *progress, Error *error) {
    return merge_files(inputs, settings, NULL, group, descriptor, name, progress, error);
}

static Trace *open_trace(InputPaths inputs, const Settings *settings, bool *partial, Group *group,
                         const Progress *progress, Error *error) {
    if (inputs.count == 0) {
        error_set(error, ERROR_USAGE, "no trace was named");
        return NULL;
    }
    if (replay_is_merged(inputs))
        return trace_open(inputs.paths[0], error);
    int descriptor = scratch_open_file(error);
    if (descriptor < 0)
        return NULL;
    Trace *trace = merge_files(inputs, settings, partial, group, descriptor,
                               "a working file (TMPDIR sets where)", progress, error)
                       ? trace_open_descriptor(descriptor, inputs.paths[0], error)
                       : NULL;
    close(descriptor);
    return trace;
}

Trace *replay_open_in_group(InputPaths inputs, const Settings *settings, Group *group,
                            const Progress *progress, Error *error) {
    return open_trace(inputs, settings, NULL, group, progress, error);
}

Trace *replay_open_trace(InputPaths inputs, const Settings *settings, const Progress *progress,
                         Error *error) {
    return open_trace(inputs, settings, NULL, NULL, progress, error);
}

/* index_open or index_open_excerpt. */
typedef Index *IndexOpener(const Trace *, const Model *, const Progress *, Error *);

static IndexedModel *index_model_with(IndexOpener *open, const Trace *trace,
                                      const ModelOptions *options, const Progress *progress,
                                      Error *error) {
    IndexedModel *indexed = memory_new(1, sizeof *indexed, error);
    if (!indexed || !model_build_with_flights(options, trace, progress, &indexed->model, error)) {
        free(indexed);
        return NULL;
    }
    indexed->index = open(trace, &indexed->model, progress, error);
    if (!indexed->index) {
        indexed_model_free(indexed);
        return NULL;
    }
    return indexed;
}

IndexedModel *indexed_model_new(const Trace *trace, const ModelOptions *options,
                                const Progress *progress, Error *error) {
    return index_model_with(index_open, trace, options, progress, error);
}

void indexed_model_free(IndexedModel *indexed) {
    if (!indexed)
        return;
    index_close(indexed->index);
    model_free(&indexed->model);
    free(indexed);
}

char *replay_title(InputPaths inputs, Error *error) {
    char path[PATH_MAX] = "";
    if (!realpath(inputs.paths[0], path))
        snprintf(path, sizeof path, "%s", inputs.paths[0]);
    char *slash = filename_is_descriptor(path) ? NULL : strrchr(path, '/');
    /* Score-P names every archive's anchor file traces.otf2, so use the folder's name. */
    if (slash && slash != path && (inputs.count > 1 || strcmp(slash, "/traces.otf2") == 0)) {
        *slash = '\0';
        slash = strrchr(path, '/');
    }
    char title[3 * NAME_MAX + 1];
    size_t length = utf8_clean(span_of(slash ? slash + 1 : path), title, sizeof title);
    return memory_copy_text(title, length, error);
}

/* The files of a partial trace stop at somewhat different times. This finds the first time at which
 * a busy rank stops; a quiet one may really have ended. */
static bool find_complete_part(const Trace *trace, TimeSpec *until, Error *error) {
    const TraceInfo *info = trace_info(trace);
    struct {
        uint64_t count;
        Nanos latest;
    } *ranks = memory_new(info->rank_count, sizeof *ranks, error);
    Scan scan = {trace};
    for (const Event *event; ranks && (event = scan_next(&scan, NANOS_NEVER, error));)
        if (event->rank >= 0) {
            ranks[event->rank].count++;
            ranks[event->rank].latest = event->time;
        }
    Nanos time = info->duration;
    for (uint32_t rank = 0; ranks && rank < info->rank_count; rank++)
        if (2 * ranks[rank].count * info->rank_count >= info->event_count && ranks[rank].latest > 0)
            time = LESSER(time, ranks[rank].latest);
    *until = time > 0 ? (TimeSpec){TIME_ABSOLUTE, time} : (TimeSpec){0};
    bool ok = scan_end(&scan) && ranks;
    free(ranks);
    return ok;
}

/* In a file that is sorted by rank, the first messages have only one of their ends. */
static bool stands_alone(const TraceInfo *info) {
    const Health *health = &info->health;
    return (info->flags & TRACE_NO_RECEIVES) ||
           health->unmatched_sends + health->unmatched_receives <= health->matched;
}

static bool mark_partial(Replay *replay, ModelOptions *options, Error *error) {
    char title[3 * NAME_MAX + 64];
    snprintf(title, sizeof title, "%s (partial: start of the run)", replay->title);
    return (stands_alone(trace_info(replay->trace)) || FAIL(error, "its start is not whole")) &&
           memory_replace_text(&replay->title, title, error) &&
           find_complete_part(replay->trace, &options->to, error);
}

static Replay *open_with(IndexOpener *open, InputPaths inputs, const Settings *settings,
                         bool *partial, const Progress *progress, Error *error) {
    Replay *replay = memory_new(1, sizeof *replay, error);
    if (!replay)
        return NULL;
    ModelOptions options = settings->model; /* a shallow copy, which is not freed */
    replay->trace = open_trace(inputs, settings, partial, NULL, progress, error);
    replay->title = replay->trace ? replay_title(inputs, error) : NULL;
    replay->partial = partial && *partial;
    if (replay->title && (!replay->partial || mark_partial(replay, &options, error)))
        replay->indexed = index_model_with(open, replay->trace, &options, progress, error);
    if (!replay->indexed) {
        replay_close(replay);
        return NULL;
    }
    return replay;
}

Replay *replay_open(InputPaths inputs, const Settings *settings, const Progress *progress,
                    Error *error) {
    return open_with(index_open, inputs, settings, NULL, progress, error);
}

static bool needs_whole_run(const Settings *settings) {
    const TimeSpec times[] = {settings->at, settings->zoom_from, settings->zoom_to,
                              settings->model.from, settings->model.to};
    for (size_t i = 0; i < COUNT_OF(times); i++)
        if (times[i].kind != TIME_UNSET)
            return true;
    return settings->round > 0;
}

Replay *replay_open_start(InputPaths inputs, const Settings *settings, const Progress *progress,
                          Error *error) {
    bool partial = false;
    Replay *replay = open_with(index_open, inputs, settings,
                               needs_whole_run(settings) ? NULL : &partial, progress, error);
    return replay || !partial || error->kind == ERROR_CANCELLED
               ? replay
               : replay_open(inputs, settings, progress, error);
}

Replay *replay_open_excerpt(InputPaths inputs, const Settings *settings, const Progress *progress,
                            Error *error) {
    return open_with(index_open_excerpt, inputs, settings, NULL, progress, error);
}

void replay_close(Replay *replay) {
    if (!replay)
        return;
    indexed_model_free(replay->indexed);
    trace_close(replay->trace);
    free(replay->title);
    free(replay);
}
