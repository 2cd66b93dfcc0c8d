#include "report/outlook.h"

#include "place/place.h"

/* A search replays the run several times, so with more messages it is left to `seecube place`. */
enum { MOST_MESSAGES_TO_PLACE = 1 << 20 };

/* Below this gain, the network does not matter. */
#define LEAST_GAIN 0.05

#define SAY(text, ...) text_append(text, sizeof(text), __VA_ARGS__)

static bool describe_placement(const Analyses *analyses, const Predictor *predictor,
                               const Progress *progress, Outlook *outlook, Error *error) {
    const Model *model = analyses->model;
    if (model->filter || model->cut ||
        predictor_message_count(predictor) > MOST_MESSAGES_TO_PLACE) {
        SAY(outlook->placement, "The command \"seecube place\" searches for one.");
        return true;
    }
    PlaceRequest request = {index_trace(analyses->index), model, predictor, .quick = true};
    PlaceResult result;
    if (!place_search(&request, progress, &result, error))
        return false;
    SAY(outlook->placement, "%s%s", place_verdict(&result).text,
        result.moved > 0 ? " The command \"seecube place\" writes it for your launcher." : "");
    place_result_free(&result);
    return true;
}

static bool describe(const Analyses *analyses, const Predictor *predictor, const Progress *progress,
                     Outlook *outlook, Error *error) {
    Scenario unlimited = {.unlimited = true};
    Nanos best, replayed = predictor_baseline(predictor)->replayed;
    if (predictor_message_count(predictor) == 0)
        return true;
    if (!predictor_run(predictor, &unlimited, progress, &best, error))
        return false;
    Trust trust = predictor_trust(predictor, &unlimited);
    SAY(outlook->network,
        "On a network of unlimited speed the %srun would take %s, which is %s the %s of its "
        "replay. ",
        analyses->model->cut || analyses->model->filter ? "whole " : "", nanos_brief(best).text,
        prediction_change(best, replayed).text, nanos_brief(replayed).text);
    bool matters = (double)best < (double)replayed * (1 - LEAST_GAIN);
    if (!matters && trust.level != TRUST_NONE)
        SAY(outlook->network, "So a faster network would gain little. ");
    SAY(outlook->network, "%s", trust.text);
    return trust.level == TRUST_NONE || analyses->model->on_one_host ||
           describe_placement(analyses, predictor, progress, outlook, error);
}

bool outlook_make(const Analyses *analyses, const Progress *progress, Outlook *outlook,
                  Error *error) {
    *outlook = (Outlook){""};
    if (analyses->info->message_count == 0 && analyses->info->collective_count == 0)
        return true;
    Predictor *predictor =
        predictor_new(index_trace(analyses->index), analyses->model, progress, error);
    if (!predictor && error->kind == ERROR_CANCELLED)
        return false;
    if (!predictor)
        SAY(outlook->network, "That is not known, as %.1000s.", error->text);
    bool ok = !predictor || describe(analyses, predictor, progress, outlook, error);
    predictor_free(predictor);
    return ok;
}
