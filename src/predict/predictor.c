#include "predict/predictor.h"

#include "base/memory.h"
#include "predict/calibration.h"
#include "predict/compile.h"

#include <stdlib.h>

static bool replay_recorded(Predictor *self, LinkSpeed speed, const Progress *progress,
                            Error *error) {
    const TraceInfo *info = trace_info(self->trace);
    Program *program = &self->program;
    Conditions conditions;
    ExecutionResult first = {0};
    bool ok =
        conditions_make(info, self->recorded, costs_first_guess(program, self->recorded, speed),
                        &(Scenario){0}, &conditions, error) &&
        program_execute_first(program, &conditions, (ExecutionRequest){progress, "Replaying"},
                              &first, error);
    ExecutionResult result = first;
    ok = ok && costs_calibrate(program, &conditions, progress, &result, error);
    self->costs = conditions.costs;
    self->baseline = (Baseline){
        .recorded = info->duration,
        .replayed = result.duration,
        .unfitted = first.duration,
        .speed = self->costs.speed,
        .fitted = result.call_error<first.call_error, .call_error = program->thread_time> 0
                      ? result.call_error / program->thread_time
                      : 0};
    conditions_free(&conditions);
    return ok;
}

Predictor *predictor_new(const Trace *trace, const Model *recorded, const Progress *progress,
                         Error *error) {
    Predictor *self = memory_new(1, sizeof *self, error);
    if (!self)
        return NULL;
    *self = (Predictor){trace, recorded};
    LinkSpeed speed;
    if (program_compile(trace, recorded, progress, &self->program, &speed, NULL, error) &&
        replay_recorded(self, speed, progress, error))
        return self;
    if (error->kind == ERROR_FAILURE)
        error_prefix(error, "the trace cannot be replayed");
    predictor_free(self);
    return NULL;
}

void predictor_free(Predictor *predictor) {
    if (!predictor)
        return;
    program_free(&predictor->program);
    free(predictor);
}

const Baseline *predictor_baseline(const Predictor *predictor) {
    return &predictor->baseline;
}

uint64_t predictor_message_count(const Predictor *predictor) {
    return program_message_count(&predictor->program);
}

LinkSpeed predictor_speed(const Predictor *predictor, const Scenario *scenario) {
    return costs_in_scenario(predictor->recorded, predictor->costs, scenario).speed;
}

bool predictor_run(const Predictor *predictor, const Scenario *scenario, const Progress *progress,
                   Nanos *duration, Error *error) {
    Conditions conditions;
    ExecutionResult result = {predictor->baseline.replayed};
    bool changes = scenario->placement || scenario->machine || scenario->bandwidth > 0 ||
                   scenario->latency.kind != TIME_UNSET || scenario->unlimited;
    bool ok =
        conditions_make(trace_info(predictor->trace), predictor->recorded, predictor->costs,
                        scenario, &conditions, error) &&
        (!changes || program_execute(&predictor->program, &conditions,
                                     (ExecutionRequest){progress, "Predicting"}, &result, error));
    conditions_free(&conditions);
    *duration = result.duration;
    return ok;
}
