#include "replay/predicted_side.h"

#include <math.h>

bool versus_is_predicted(const VersusOptions *options) {
    return options->predict || options->better_placement ||
           (!options->trace && (options->bandwidth > 0 || options->latency.kind != TIME_UNSET));
}

static Trace *run_scenario(PredictedSide *side, PlaceRequest request, bool searches,
                           const Progress *progress, Error *error) {
    if (searches && !place_search(&request, progress, &side->search, error))
        return NULL;
    if (side->search.moved > 0)
        request.scenario.placement = &side->search.placement;
    side->baseline = *predictor_baseline(request.predictor);
    side->trust = predictor_trust(request.predictor, &request.scenario);
    Trace *trace = predictor_trace(request.predictor, &request.scenario, progress, error);
    side->predicted = trace ? trace_info(trace)->duration : 0;
    return trace;
}

Trace *predicted_side_run(PredictedSide *side, const Trace *recorded, const Settings *settings,
                          const Progress *progress, Error *error) {
    /* A filter or a range chooses what is shown, and must not change the placement. */
    ModelOptions whole = settings->model;
    whole.filter = NULL;
    whole.from = whole.to = (TimeSpec){0};
    Model model = {0};
    Scenario scenario;
    Predictor *predictor = NULL;
    Trace *trace = NULL;
    if (scenario_of_settings(settings, trace_info(recorded), &side->model, &scenario, error) &&
        model_build(&whole, trace_info(recorded), &model, error))
        predictor = predictor_new(recorded, &model, progress, error);
    if (predictor)
        trace = run_scenario(side, (PlaceRequest){recorded, &model, predictor, scenario},
                             settings->versus.better_placement, progress, error);
    predictor_free(predictor);
    model_free(&model);
    return trace;
}

void predicted_side_free(PredictedSide *side) {
    place_result_free(&side->search);
    model_free(&side->model);
}

ShortText predicted_side_error(const PredictedSide *side) {
    double percent = round(1000 * baseline_error(&side->baseline)) / 10;
    ShortText text = {""};
    if (side->trust.level != TRUST_GOOD)
        text_append(text.text, sizeof text.text, "%s; ", trust_level_names[side->trust.level]);
    text_append(text.text, sizeof text.text, "replay error %s%s%%", percent > 0 ? "+" : "",
                percent != 0 ? number_significant(percent, 2).text : "0");
    return text;
}

PredictionText predicted_side_describe(const PredictedSide *side) {
    PredictionText result = {""};
    if (side->search.placement.network)
        text_append(result.text, sizeof result.text, "%s", place_verdict(&side->search).text);
    else
        text_append(result.text, sizeof result.text,
                    "The run is predicted to take %s instead of %s.",
                    nanos_brief(side->predicted).text, nanos_brief(side->baseline.replayed).text);
    text_append(result.text, sizeof result.text, " %s", side->trust.text);
    return result;
}
