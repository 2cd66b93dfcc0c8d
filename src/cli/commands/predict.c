/* seecube predict: how long the recorded program would take on another network. */
#include "analysis/print.h"
#include "base/memory.h"
#include "cli/command.h"
#include "cli/terminal.h"
#include "export/merged_trace.h"
#include "network/bandwidth.h"
#include "replay/scenario.h"
#include "text/json.h"

enum { OPTION_JSON, OPTION_OUTPUT };

static const Option options[] = {
    [OPTION_JSON] = {"json", 0, NULL, "write JSON"},
    [OPTION_OUTPUT] = {"output", 'o', "FILE", "write the predicted run as a .sct file"},
};

typedef struct {
    const Predictor *predictor;
    const Model *recorded, *other;
    Scenario scenario;
    Nanos predicted, unlimited;
} Forecast;

static void print_run(const char *label, Nanos duration, const Model *model, LinkSpeed speed,
                      const char *source) {
    printf("%-10s %-10s %s, %s (%s), latency %s\n", label, nanos_brief(duration).text,
           model_network_title(model).text, bandwidth_brief(speed.bandwidth).text, source,
           nanos_brief(speed.latency).text);
}

static const char *source_of(const Baseline *baseline, LinkSpeed speed) {
    return baseline->fitted && speed.source == SPEED_ESTIMATED ? "fitted"
                                                               : speed_source_names[speed.source];
}

static void print_text(const Forecast *self, const char *placement) {
    const Baseline *baseline = predictor_baseline(self->predictor);
    LinkSpeed speed = predictor_speed(self->predictor, &self->scenario);
    printf("%-10s %s\n", "Recorded", nanos_brief(baseline->recorded).text);
    print_run("Replayed", baseline->replayed, self->recorded, baseline->speed,
              source_of(baseline, baseline->speed));
    print_run("Predicted", self->predicted, self->other, speed, source_of(baseline, speed));
    if (placement)
        printf("%-21s placement %s\n", "", placement);
    printf("%-10s %-10s if messages between nodes took no time\n\n", "At best",
           nanos_brief(self->unlimited).text);
    char text[TRUST_TEXT_SIZE + 128] = "";
    text_append(text, sizeof text, "The predicted run takes %s the replay. %s",
                prediction_change(self->predicted, baseline->replayed).text,
                predictor_trust(self->predictor, &self->scenario).text);
    print_wrapped(text, "", stdout);
}

static void print_json(const Forecast *self) {
    const Baseline *baseline = predictor_baseline(self->predictor);
    LinkSpeed speed = predictor_speed(self->predictor, &self->scenario);
    Trust trust = predictor_trust(self->predictor, &self->scenario);
    Json json = {stdout};
    json_begin_object(&json, NULL, JSON_LINES);
    json_number(&json, "recorded", nanos_seconds(baseline->recorded).text);
    json_number(&json, "replayed", nanos_seconds(baseline->replayed).text);
    json_number(&json, "predicted", nanos_seconds(self->predicted).text);
    json_number(&json, "unlimited", nanos_seconds(self->unlimited).text);
    json_word(&json, "trust", trust_level_names[trust.level]);
    json_text(&json, "verdict", trust.text);
    json_number(&json, "replay_error", number_significant(baseline_error(baseline), 4).text);
    json_number(&json, "call_error", number_significant(baseline->call_error, 4).text);
    json_bool(&json, "fitted", baseline->fitted);
    json_number(&json, "replayed_unfitted", nanos_seconds(baseline->unfitted).text);
    json_number(&json, "bandwidth", number_significant(baseline->speed.bandwidth, 6).text);
    json_word(&json, "bandwidth_source", source_of(baseline, baseline->speed));
    json_number(&json, "latency", nanos_seconds(baseline->speed.latency).text);
    json_number(&json, "versus_bandwidth", number_significant(speed.bandwidth, 6).text);
    json_number(&json, "versus_latency", nanos_seconds(speed.latency).text);
    json_end(&json);
}

static bool forecast(Forecast *self, const Invocation *invocation, Error *error) {
    const char *path = invocation->values[OPTION_OUTPUT];
    const Progress *progress = invocation->progress;
    Scenario unlimited = self->scenario;
    unlimited.unlimited = true;
    if (!predictor_run(self->predictor, &self->scenario, progress, &self->predicted, error) ||
        !predictor_run(self->predictor, &unlimited, progress, &self->unlimited, error) ||
        (path && !export_predicted_trace(self->predictor, &self->scenario, &invocation->settings,
                                         path, progress, error)))
        return false;
    terminal_clear_progress();
    if (invocation->values[OPTION_JSON])
        print_json(self);
    else
        print_text(self, invocation->settings.versus.placement);
    return true;
}

static bool predict(const Invocation *invocation, const Trace *trace, const Model *recorded,
                    Error *error) {
    Model other;
    Forecast self = {.recorded = recorded, .other = &other};
    if (!scenario_of_settings(&invocation->settings, trace_info(trace), &other, &self.scenario,
                              error))
        return false;
    Predictor *predictor = predictor_new(trace, recorded, invocation->progress, error);
    self.predictor = predictor;
    bool ok = predictor && forecast(&self, invocation, error);
    predictor_free(predictor);
    model_free(&other);
    return ok;
}

static bool run(Invocation *invocation, Error *error) {
    const ModelOptions *chosen = &invocation->settings.model;
    if (invocation->settings.versus.trace)
        return FAIL_USAGE(error, "predict takes one trace; compare takes two");
    if (invocation->settings.versus.better_placement)
        return FAIL_USAGE(error,
                          "seecube place searches for a better placement, and predicts its gain");
    if (chosen->filter || chosen->from.kind != TIME_UNSET || chosen->to.kind != TIME_UNSET)
        return FAIL_USAGE(error, "predict replays the whole run, so it takes no --filter, --from "
                                 "or --to; merge can cut a part out first");
    Trace *trace = command_open_trace(invocation, error);
    Model recorded;
    bool ok = trace && model_build(chosen, trace_info(trace), &recorded, error);
    if (ok) {
        ok = predict(invocation, trace, &recorded, error);
        model_free(&recorded);
    }
    trace_close(trace);
    return ok;
}

const Command predict_command = {
    .name = "predict",
    .arguments = "INPUT... [--versus-placement HOW] [--versus-bandwidth SPEED] [-o OUT.sct]",
    .summary = "Tell how long the run would take on another network or placement.",
    .details = "Replays the program: computing takes as long as it did, and messages share the\n"
               "links. The model's options describe the recorded run, and the --versus options\n"
               "what changes. The replay of the recorded run shows how far to trust the result.\n",
    .inputs = INPUTS_REQUIRED,
    .options = options,
    .option_count = COUNT_OF(options),
    .settings = SETTINGS_READING | SETTINGS_MODEL | SETTINGS_VERSUS,
    .run = run,
};
