#include "export/merged_trace.h"

#include "base/storage/output.h"
#include "flight/times.h"
#include "formats/filename.h"
#include "formats/registry.h"
#include "index/build/build.h"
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

/* The group merges, and the leader cuts. */
static bool write_cut(const MergeRequest *request, int descriptor, const Progress *progress,
                      Error *error) {
    InputPaths inputs = request->inputs;
    const ModelOptions *options = &request->settings->model;
    Trace *whole = replay_open_in_group(inputs, request->settings, request->group, progress, error);
    Model model;
    bool ok = whole && model_build_with_flights(options, whole, progress, &model, error);
    if (ok) {
        size_t size;
        bool lacks_only_index = !is_cut(options) && !trace_stored_index(whole, &size);
        ok = (lacks_only_index
                  ? trace_copy(whole, descriptor, request->path, progress, error)
                  : merge_write_cut(whole, &model, descriptor, request->path, progress, error)) &&
             remember_choices(&model, options, trace_info(whole), descriptor, request->path, error);
        model_free(&model);
    }
    trace_close(whole);
    return ok;
}

static bool write_trace(const MergeRequest *request, int descriptor, const Progress *progress,
                        Error *error) {
    const Settings *settings = request->settings;
    if (is_cut(&settings->model) || replay_is_merged(request->inputs))
        return write_cut(request, descriptor, progress, error);
    return replay_merge_files(request->inputs, settings, request->group, descriptor, request->path,
                              progress, error) &&
           remember_in_new_file(&settings->model, descriptor, request->path, error);
}

/* The cut has been made and the file remembers its network, so only these options are left. */
static ModelOptions options_of_index(const Settings *settings) {
    return (ModelOptions){.model_flights = settings->model.model_flights,
                          .model_collectives = settings->model.model_collectives,
                          .algorithms = settings->model.algorithms};
}

static bool build_index(void *context, IndexSink sink, Error *error) {
    IndexRequest *request = context;
    request->sink = sink;
    return index_build(request, NULL, error);
}

static bool write_index(const Settings *settings, Group *group, int descriptor, const char *path,
                        const Progress *progress, Error *error) {
    ModelOptions options = options_of_index(settings);
    Trace *trace = trace_open_descriptor(descriptor, path, error);
    Model model;
    bool ok = trace && model_build_with_flights(&options, trace, progress, &model, error);
    if (ok) {
        ok = trace_append_index(descriptor, path, build_index,
                                &(IndexRequest){trace, &model, group, progress}, error);
        model_free(&model);
    }
    trace_close(trace);
    return ok;
}

static Output *open_destination(const char *path, Error *error) {
    return check_destination(path, error) ? output_open_as(path, FILE_KIND_MERGED_TRACE, error)
                                          : NULL;
}

/* Commits a trace that has been written, after adding an index unless `settings` is NULL. Otherwise
 * discards it. */
static bool finish_output(Output *output, bool is_written, const Settings *settings, Group *group,
                          const char *path, const Progress *progress, Error *error) {
    if (is_written &&
        (!settings ||
         write_index(settings, group, output_descriptor(output), path, progress, error)) &&
        progress_step(progress, "Writing", 1, 1, error))
        return output_commit(output, error);
    output_discard(output);
    return false;
}

bool export_merge(const MergeRequest *request, const Progress *progress, Error *error) {
    InputPaths inputs = request->inputs;
    const Settings *settings = request->settings;
    const char *path = request->path;
    ModelOptions options = options_of_index(settings);
    if (!group_leads(request->group))
        return (replay_is_merged(inputs) ||
                replay_merge_files(inputs, settings, request->group, -1, path, progress, error)) &&
               (request->omits_index ||
                index_assist(request->group, &options, path, progress, error));
    for (size_t i = 0; i < inputs.count; i++)
        protected_add(inputs.paths[i]);
    /* Merging a merged trace onto itself renews its index and loses nothing, unless it is cut. */
    if (replay_is_merged(inputs) && !is_cut(&settings->model))
        protected_add_as(inputs.paths[0], FILE_KIND_MERGED_TRACE);
    Output *output = open_destination(path, error);
    bool ok = output && write_trace(request, output_descriptor(output), progress, error);
    return finish_output(output, ok, request->omits_index ? NULL : settings, request->group, path,
                         progress, error);
}

Trace *export_merged_trace(InputPaths inputs, const Settings *settings, const char *path,
                           const Progress *progress, Error *error) {
    MergeRequest request = {inputs, settings, path, &GROUP_OF_ONE};
    return export_merge(&request, progress, error) ? trace_open(path, error) : NULL;
}

bool export_predicted_trace(const Predictor *predictor, const Scenario *scenario,
                            const Settings *settings, const char *path, const Progress *progress,
                            Error *error) {
    Output *output = open_destination(path, error);
    bool ok = output && predictor_write(predictor, scenario, output_descriptor(output), path,
                                        progress, error);
    return finish_output(output, ok, settings, &GROUP_OF_ONE, path, progress, error);
}
