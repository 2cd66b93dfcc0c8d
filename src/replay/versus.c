#include "replay/versus.h"

#include "base/memory.h"
#include "base/minmax.h"

#include <stdlib.h>
#include <string.h>

bool versus_is_wanted(const Settings *settings) {
    const VersusOptions *options = &settings->versus;
    return options->trace || options->topology || options->placement || options->machine ||
           options->routes || options->host_names;
}

static const char *last_part(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash && slash[1] ? slash + 1 : path;
}

static const char *placement_name(const ModelOptions *options, const Model *model) {
    if (options->placement)
        return last_part(options->placement);
    return model->placement_remembered ? "remembered"
           : model->placement.on_hosts ? "recorded"
           : model->placement.identity ? "identity"
                                       : "block";
}

/* The title names what distinguishes this side from the other. */
static void write_title(char *title, const char *name, const VersusOptions *differing,
                        const ModelOptions *options, const Model *model) {
    const Network *network = model->placement.network;
    char text[VERSUS_TITLE_SIZE] = "";
    text_append(text, sizeof text, "%s", name);
    if (differing->topology)
        text_append(text, sizeof text, " on %s",
                    network->from_file ? last_part(network->spec) : network->spec);
    if (differing->routes)
        text_append(text, sizeof text, ", %s routes",
                    options->routes ? last_part(options->routes) : "its own");
    if (differing->placement)
        text_append(text, sizeof text, ", %s placement", placement_name(options, model));
    if (differing->machine)
        text_append(text, sizeof text, ", %s", model->machine->title);
    utf8_clean(span_of(text), title, VERSUS_TITLE_SIZE);
}

static bool write_titles(Versus *versus, const Trace *first, const char *const names[2],
                         const Settings *settings, const ModelOptions *options, Error *error) {
    Model model;
    if (!model_build(&settings->model, trace_info(first), &model, error))
        return false;
    write_title(versus->titles[0], names[0], &settings->versus, &settings->model, &model);
    write_title(versus->titles[1], names[1], &settings->versus, options, &versus->indexed->model);
    model_free(&model);
    if (strcmp(versus->titles[0], versus->titles[1]) == 0) {
        text_append(versus->titles[0], VERSUS_TITLE_SIZE, " (A)");
        text_append(versus->titles[1], VERSUS_TITLE_SIZE, " (B)");
    }
    return true;
}

Versus *versus_open(const Trace *first, const char *first_title, const Settings *settings,
                    const Progress *progress, Error *error) {
    const VersusOptions *wanted = &settings->versus;
    ModelOptions options = settings->model;
    if (wanted->topology) {
        options.topology = wanted->topology;
        options.routes = options.host_names = NULL; /* they belong to the first side's file */
    }
    options.routes = wanted->routes ? wanted->routes : options.routes;
    options.host_names = wanted->host_names ? wanted->host_names : options.host_names;
    options.placement = wanted->placement ? wanted->placement : options.placement;
    options.machine = wanted->machine ? wanted->machine : options.machine;
    Versus *versus = memory_new(1, sizeof *versus, error);
    char *title = NULL;
    if (versus && wanted->trace) {
        InputPaths inputs = {&(const char *){wanted->trace}, 1};
        versus->trace = replay_open_trace(inputs, settings, progress, error);
        title = versus->trace ? replay_title(inputs, error) : NULL;
    }
    if (versus && (title || !wanted->trace))
        versus->indexed =
            indexed_model_new(title ? versus->trace : first, &options, progress, error);
    const char *const names[] = {first_title, title ? title : first_title};
    bool ok =
        versus && versus->indexed && write_titles(versus, first, names, settings, &options, error);
    free(title);
    if (ok)
        return versus;
    if (error->kind == ERROR_USAGE)
        error_prefix(error, "second side");
    versus_close(versus);
    return NULL;
}

void versus_close(Versus *versus) {
    if (!versus)
        return;
    indexed_model_free(versus->indexed);
    trace_close(versus->trace);
    free(versus);
}

bool versus_prepare_pairs(const Index *first, const Versus *versus, const Progress *progress,
                          Error *error) {
    return index_prepare_pairs(first, progress, error) &&
           (!versus || index_prepare_pairs(versus_index(versus), progress, error));
}

const Index *versus_index(const Versus *versus) {
    return versus ? versus->indexed->index : NULL;
}

static Nanos duration_of(const Index *index) {
    return trace_info(index_trace(index))->duration;
}

/* A busy moment at which both sides are running, if there is one. The slower side's is preferred,
 * since it has more to explain. */
static Nanos busy_time(const Index *longer, const Index *shorter) {
    Nanos time = index_busiest_time(longer);
    return time < index_model(shorter)->range.to ? time : index_busiest_time(shorter);
}

Timing timing_of(const Settings *settings, const Index *index, const Index *other) {
    const Index *longer = other && duration_of(other) > duration_of(index) ? other : index;
    Timing timing = {index_model(longer)->range, settings_range(settings, longer),
                     settings_time(settings, longer), settings_window(settings, longer),
                     duration_of(longer)};
    if (!other)
        return timing;
    const Index *shorter = longer == index ? other : index;
    timing.whole.from = LESSER(timing.whole.from, index_model(shorter)->range.from);
    Nanos from = time_spec_resolve(settings->zoom_from, timing.duration, timing.whole.from);
    timing.range.from = CLAMPED(from, timing.whole.from, timing.range.from);
    if (settings->at.kind == TIME_UNSET) {
        Nanos busy = busy_time(longer, shorter);
        timing.at = CLAMPED(busy, timing.range.from, timing.range.to);
    }
    return timing;
}
