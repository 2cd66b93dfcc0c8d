#include "flight/times.h"

#include "flight/plan.h"
#include "model/collectives/collectives.h"

static bool list_flight_times(Model *model, const Trace *trace, const Progress *progress,
                              Error *error) {
    const TraceInfo *info = trace_info(trace);
    Planner *planner = planner_new(model, error);
    MessageReader *messages = message_reader_new(trace, error);
    bool ok = planner && messages && planner_plan(planner, trace, progress, error) &&
              scratch_resize(&model->flight_times, info->message_count * sizeof(Nanos), error);
    for (MessageId id = 0; ok && id < info->message_count; id++) {
        const Message *message = message_reader_get(messages, id, error);
        ok = message != NULL;
        if (ok) {
            FlightPlan plan = planner_flight(planner, info, message);
            ((Nanos *)model->flight_times.bytes)[id] = plan.end - plan.start;
        }
    }
    message_reader_free(messages);
    planner_free(planner);
    return ok;
}

bool model_build_with_flights(const ModelOptions *options, const Trace *trace,
                              const Progress *progress, Model *model, Error *error) {
    if (!model_build(options, trace_info(trace), model, error))
        return false;
    if (collectives_settle(trace, progress, model, error) &&
        (!filter_needs_flights(model->filter) || list_flight_times(model, trace, progress, error)))
        return true;
    model_free(model);
    return false;
}
