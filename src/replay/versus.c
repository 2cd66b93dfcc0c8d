#include "replay/versus.h"

#include "base/memory.h"
#include "base/minmax.h"
#include "network/bandwidth.h"

#include <stdlib.h>
#include <string.h>

bool versus_is_wanted(const Settings *settings) {
    const VersusOptions *options = &settings->versus;
    return options->trace || options->topology || options->placement || options->machine ||
           options->routes || options->host_names || versus_is_predicted(options);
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
    if (differing->placement && !differing->better_placement)
        text_append(text, sizeof text, ", %s placement", placement_name(options, model));
    if (differing->machine)
        text_append(text, sizeof text, ", %s", model->machine->title);
    if (differing->bandwidth > 0 && options->bandwidth > 0)
        text_append(text, sizeof text, ", %s", bandwidth_brief(options->bandwidth).text);
    if (differing->latency.kind != TIME_UNSET && options->latency.kind != TIME_UNSET)
        text_append(text, sizeof text, ", latency %s", nanos_brief(model->latency).text);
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

static bool open_recorded(Versus *versus, const Trace *first, const char *first_title,
                          const Settings *settings, const Progress *progress, Error *error) {
    ModelOptions options = versus_model_options(settings);
    char *title = NULL;
    if (settings->versus.trace) {
        InputPaths inputs = {&(const char *){settings->versus.trace}, 1};
        versus->trace = replay_open_trace(inputs, settings, progress, error);
        title = versus->trace ? replay_title(inputs, error) : NULL;
        if (!title)
            return false;
    }
    versus->indexed = indexed_model_new(title ? versus->trace : first, &options, progress, error);
    const char *const names[] = {first_title, title ? title : first_title};
    bool ok = versus->indexed && write_titles(versus, first, names, settings, &options, error);
    free(title);
    return ok;
}

/* The mark and the error come first, where a narrow picture does not cut them off. */
static void write_predicted_titles(Versus *versus, const char *first_title,
                                   const Settings *settings) {
    const PredictedSide *side = versus->prediction;
    ModelOptions options = versus_model_options(settings);
    char name[VERSUS_TITLE_SIZE] = "";
    utf8_clean(span_of(first_title), versus->titles[0], VERSUS_TITLE_SIZE);
    text_append(name, sizeof name, "the predicted run (%s)%s", predicted_side_error(side).text,
                !settings->versus.better_placement ? ""
                : side->search.moved > 0           ? " with a better placement"
                                                   : " with no better placement found");
    write_title(versus->titles[1], name, &settings->versus, &options, &side->model);
}

static bool open_predicted(Versus *versus, const Trace *first, const char *first_title,
                           const Settings *settings, const Progress *progress, Error *error) {
    if (settings->versus.trace)
        return FAIL_USAGE(error, "it is either another trace or a prediction, not both");
    versus->prediction = memory_new(1, sizeof *versus->prediction, error);
    if (!versus->prediction)
        return false;
    versus->trace = predicted_side_run(versus->prediction, first, settings, progress, error);
    if (!versus->trace)
        return false;
    write_predicted_titles(versus, first_title, settings);

    /* The predicted trace remembers its network, placement and speed. */
    ModelOptions options = settings->model;
    options.topology = options.machine = options.placement = NULL;
    options.routes = options.host_names = NULL;
    options.bandwidth = 0;
    options.latency = (TimeSpec){0};
    versus->indexed = indexed_model_new(versus->trace, &options, progress, error);
    return versus->indexed != NULL;
}

Versus *versus_open(const Trace *first, const char *first_title, const Settings *settings,
                    const Progress *progress, Error *error) {
    Versus *versus = memory_new(1, sizeof *versus, error);
    if (versus && (versus_is_predicted(&settings->versus) ? open_predicted : open_recorded)(
                      versus, first, first_title, settings, progress, error))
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
    if (versus->prediction)
        predicted_side_free(versus->prediction);
    free(versus->prediction);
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
