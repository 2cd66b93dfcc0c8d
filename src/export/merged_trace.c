#include "export/merged_trace.h"

#include "base/storage/output.h"
#include "flight/times.h"
#include "formats/filename.h"
#include "formats/registry.h"
#include "merge/merge.h"

#include <sys/stat.h>

static bool is_in_known_format(const char *path) {
    char head[PROBE_SIZE + 1] = "";
    Probe probe = {path, {head, 0}};
    Error ignored;
    bool readable = lines_peek(path, head, PROBE_SIZE, &probe.head.length, &ignored);
    bool known = false;
    for (size_t i = 0; readable && probe.head.length > 0 && !known && i < format_count(); i++)
        known = format_at(i)->probe(&probe) != CLAIM_NONE;
    return known;
}

/* Accepts a new name, an empty file, a merged trace and a damaged .sct file. Anything else is
 * likely to be the first of the user's traces, as after `merge -o *.csv`. */
static bool check_destination(const char *path, Error *error) {
    if (output_is_stream(path))
        return FAIL_AT(error, path, 0, "a merged trace can be written only to a regular file");
    struct stat status;
    if (stat(path, &status) != 0 || status.st_size == 0 || trace_is_merged_file(path))
        return true;
    if (!protected_check(path, FILE_KIND_OTHER, error))
        return false;
    if (!filename_ends_with(path, ".sct") || is_in_known_format(path))
        return FAIL_AT(error, path, 0,
                       "it is not a merged trace, and would be lost; name a .sct file after -o");
    protected_remove(path); /* looking into it did not make it an input */
    return true;
}

static bool is_cut(const ModelOptions *options) {
    return options->filter || options->from.kind != TIME_UNSET || options->to.kind != TIME_UNSET;
}

static bool remember_choices(const Model *model, const ModelOptions *options, const TraceInfo *info,
                             int descriptor, const char *path, Error *error) {
    Scratch choices = {0};
    bool ok = model_pack_choices(model, options, info, &choices, error) &&
              (choices.size == 0 ||
               trace_append_choices(descriptor, path, choices.bytes, choices.size, error));
    scratch_free(&choices);
    return ok;
}

static bool remember_in_new_file(const ModelOptions *options, int descriptor, const char *path,
                                 Error *error) {
    Trace *trace = trace_open_descriptor(descriptor, path, error);
    Model model;
    bool ok = trace && model_build(options, trace_info(trace), &model, error);
    if (ok) {
        ok = remember_choices(&model, options, trace_info(trace), descriptor, path, error);
        model_free(&model);
    }
    trace_close(trace);
    return ok;
}

static bool write_trace(InputPaths inputs, const Settings *settings, int descriptor,
                        const char *path, const Progress *progress, Error *error) {
    const ModelOptions *options = &settings->model;
    if (!is_cut(options) && !replay_is_merged(inputs))
        return replay_merge_files(inputs, settings, descriptor, path, progress, error) &&
               remember_in_new_file(options, descriptor, path, error);
    Trace *whole = replay_open_trace(inputs, settings, progress, error);
    Model model;
    bool ok = whole && model_build_with_flights(options, whole, progress, &model, error);
    if (ok) {
        ok = merge_write_cut(whole, &model, descriptor, path, progress, error) &&
             remember_choices(&model, options, trace_info(whole), descriptor, path, error);
        model_free(&model);
    }
    trace_close(whole);
    return ok;
}

static bool write_index(const Settings *settings, int descriptor, const char *path,
                        const Progress *progress, Error *error) {
    /* The cut has been made and the file remembers its network, so only these options are left. */
    ModelOptions options = {.model_flights = settings->model.model_flights,
                            .model_collectives = settings->model.model_collectives,
                            .algorithms = settings->model.algorithms};
    Trace *trace = trace_open_descriptor(descriptor, path, error);
    IndexedModel *indexed = trace ? indexed_model_new(trace, &options, progress, error) : NULL;
    size_t size = 0;
    const void *image = indexed ? index_bytes(indexed->index, &size) : NULL;
    bool ok = image && trace_append_index(descriptor, path, image, size, error);
    indexed_model_free(indexed);
    trace_close(trace);
    return ok;
}

static Output *open_destination(const char *path, Error *error) {
    return check_destination(path, error) ? output_open_as(path, FILE_KIND_MERGED_TRACE, error)
                                          : NULL;
}

/* Adds the index to a trace that has been written, and commits the file. Otherwise discards it. */
static bool finish_output(Output *output, bool is_written, const Settings *settings,
                          const char *path, const Progress *progress, Error *error) {
    if (is_written && write_index(settings, output_descriptor(output), path, progress, error) &&
        progress_step(progress, "Writing", 1, 1, error))
        return output_commit(output, error);
    output_discard(output);
    return false;
}

Trace *export_merged_trace(InputPaths inputs, const Settings *settings, const char *path,
                           const Progress *progress, Error *error) {
    for (size_t i = 0; i < inputs.count; i++)
        protected_add(inputs.paths[i]);
    /* Merging a merged trace onto itself renews its index and loses nothing, unless it is cut. */
    if (replay_is_merged(inputs) && !is_cut(&settings->model))
        protected_add_as(inputs.paths[0], FILE_KIND_MERGED_TRACE);
    Output *output = open_destination(path, error);
    bool ok =
        output && write_trace(inputs, settings, output_descriptor(output), path, progress, error);
    return finish_output(output, ok, settings, path, progress, error) ? trace_open(path, error)
                                                                      : NULL;
}

bool export_predicted_trace(const Predictor *predictor, const Scenario *scenario,
                            const Settings *settings, const char *path, const Progress *progress,
                            Error *error) {
    Output *output = open_destination(path, error);
    bool ok = output && predictor_write(predictor, scenario, output_descriptor(output), path,
                                        progress, error);
    return finish_output(output, ok, settings, path, progress, error);
}
