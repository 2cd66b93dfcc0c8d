#include "replay/scenario.h"

ModelOptions versus_model_options(const Settings *settings) {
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
    options.bandwidth = wanted->bandwidth > 0 ? wanted->bandwidth : options.bandwidth;
    options.latency = wanted->latency.kind != TIME_UNSET ? wanted->latency : options.latency;
    return options;
}

bool scenario_of_settings(const Settings *settings, const TraceInfo *info, Model *model,
                          Scenario *scenario, Error *error) {
    const VersusOptions *wanted = &settings->versus;
    ModelOptions options = versus_model_options(settings);
    if (!model_build(&options, info, model, error))
        return false;
    bool moves = wanted->topology || wanted->placement || wanted->routes || wanted->host_names;
    *scenario =
        (Scenario){moves ? &model->placement : NULL, wanted->machine ? model->machine : NULL,
                   wanted->bandwidth, wanted->latency};
    return true;
}
