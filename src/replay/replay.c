#include "replay/replay.h"

#include "base/memory.h"
#include "base/output.h"
#include "base/scratch.h"
#include "flight/times.h"
#include "formats/common/filename.h"
#include "formats/formats.h"
#include "merge/merge.h"
#include "replay/destination.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool is_merged(Inputs inputs) {
    return inputs.count == 1 && trace_is_merged_file(inputs.paths[0]);
}

static bool read_files(void *request, const EventSink *sink, TraceInfo *info,
                       const Progress *progress, Error *error) {
    return formats_read(request, sink, info, progress, error);
}

static bool merge_files(Inputs inputs, const Settings *settings, int descriptor, const char *name,
                        const Progress *progress, Error *error) {
    for (size_t i = 0; i < inputs.count; i++)
        if (trace_is_merged_file(inputs.paths[i]))
            return FAIL_AT(error, inputs.paths[i], 0,
                           "a merged trace cannot be combined with other inputs; name it alone");
    ReadRequest request = {inputs.paths, inputs.count, settings->description, settings->lenient};
    MergeInput input = {read_files, &request, settings->keep_clocks};
    return merge_write(&input, descriptor, name, progress, error);
}

Trace *replay_open_trace(Inputs inputs, const Settings *settings, const Progress *progress,
                         Error *error) {
    if (inputs.count == 0) {
        error_set(error, ERROR_USAGE, "no trace was named");
        return NULL;
    }
    if (is_merged(inputs))
        return trace_open(inputs.paths[0], error);
    int descriptor = scratch_open_file(error);
    if (descriptor < 0)
        return NULL;
    Trace *trace = merge_files(inputs, settings, descriptor, "a working file (TMPDIR sets where)",
                               progress, error)
                       ? trace_open_descriptor(descriptor, inputs.paths[0], error)
                       : NULL;
    close(descriptor);
    return trace;
}

Interpretation *interpretation_new(const Trace *trace, const ModelOptions *options,
                                   const Progress *progress, Error *error) {
    Interpretation *interpretation = memory_new(1, sizeof *interpretation, error);
    if (!interpretation ||
        !model_build_with_flights(options, trace, progress, &interpretation->model, error)) {
        free(interpretation);
        return NULL;
    }
    interpretation->index = index_open(trace, &interpretation->model, progress, error);
    if (!interpretation->index) {
        interpretation_free(interpretation);
        return NULL;
    }
    return interpretation;
}

void interpretation_free(Interpretation *interpretation) {
    if (!interpretation)
        return;
    index_close(interpretation->index);
    model_free(&interpretation->model);
    free(interpretation);
}

char *replay_title(Inputs inputs, Error *error) {
    char path[PATH_MAX] = "";
    if (!realpath(inputs.paths[0], path))
        snprintf(path, sizeof path, "%s", inputs.paths[0]);
    char *slash = filename_is_descriptor(path) ? NULL : strrchr(path, '/');
    /* Score-P gives every archive's anchor this one name. */
    if (slash && slash != path && (inputs.count > 1 || strcmp(slash, "/traces.otf2") == 0)) {
        *slash = '\0';
        slash = strrchr(path, '/');
    }
    char title[3 * NAME_MAX + 1];
    size_t length = utf8_clean(span_of(slash ? slash + 1 : path), title, sizeof title);
    return memory_copy_text(title, length, error);
}

Replay *replay_open(Inputs inputs, const Settings *settings, const Progress *progress,
                    Error *error) {
    Replay *replay = memory_new(1, sizeof *replay, error);
    if (!replay)
        return NULL;
    replay->trace = replay_open_trace(inputs, settings, progress, error);
    replay->title = replay->trace ? replay_title(inputs, error) : NULL;
    if (replay->title)
        replay->interpretation =
            interpretation_new(replay->trace, &settings->model, progress, error);
    if (!replay->interpretation) {
        replay_close(replay);
        return NULL;
    }
    return replay;
}

void replay_close(Replay *replay) {
    if (!replay)
        return;
    interpretation_free(replay->interpretation);
    trace_close(replay->trace);
    free(replay->title);
    free(replay);
}

static bool is_cut(const ModelOptions *options) {
    return options->filter || options->from.kind != TIME_UNSET || options->to.kind != TIME_UNSET;
}

static bool write_facts(Inputs inputs, const Settings *settings, int descriptor, const char *path,
                        const Progress *progress, Error *error) {
    const ModelOptions *options = &settings->model;
    if (!is_cut(options) && !is_merged(inputs))
        return merge_files(inputs, settings, descriptor, path, progress, error);
    Trace *whole = replay_open_trace(inputs, settings, progress, error);
    Model model;
    bool ok = whole && model_build_with_flights(options, whole, progress, &model, error);
    if (ok) {
        ok = merge_write_cut(whole, &model, descriptor, path, progress, error);
        model_free(&model);
    }
    trace_close(whole);
    return ok;
}

static bool write_index(const Settings *settings, int descriptor, const char *path,
                        const Progress *progress, Error *error) {
    /* The cut has been made, so the stored index is of all that is left. */
    ModelOptions options = settings->model;
    options.filter = NULL;
    options.from = options.to = (TimeSpec){0};
    Trace *trace = trace_open_descriptor(descriptor, path, error);
    Interpretation *interpretation =
        trace ? interpretation_new(trace, &options, progress, error) : NULL;
    size_t size = 0;
    const void *image = interpretation ? index_image(interpretation->index, &size) : NULL;
    bool ok = image && trace_append_index(descriptor, path, image, size, error);
    interpretation_free(interpretation);
    trace_close(trace);
    return ok;
}

Trace *replay_merge(Inputs inputs, const Settings *settings, const char *path,
                    const Progress *progress, Error *error) {
    for (size_t i = 0; i < inputs.count; i++)
        protected_add(inputs.paths[i]);
    /* Merging a merged trace onto itself renews its index and loses nothing, unless it is cut. */
    if (is_merged(inputs) && !is_cut(&settings->model))
        protected_add_as(inputs.paths[0], FILE_KIND_MERGED_TRACE);
    Output *output = destination_check_merge(path, error)
                         ? output_open_as(path, FILE_KIND_MERGED_TRACE, error)
                         : NULL;
    if (!output)
        return NULL;
    int descriptor = output_descriptor(output);
    if (!write_facts(inputs, settings, descriptor, path, progress, error) ||
        !write_index(settings, descriptor, path, progress, error) ||
        !progress_step(progress, "Writing", 1, 1, error)) {
        output_discard(output);
        return NULL;
    }
    return output_commit(output, error) ? trace_open(path, error) : NULL;
}
