/* seecube place: a better placement of the ranks, as a launcher's file. */
#include "place/place.h"
#include "analysis/print.h"
#include "base/memory.h"
#include "base/storage/output.h"
#include "cli/command.h"
#include "cli/terminal.h"
#include "place/launchers.h"
#include "text/choice.h"
#include "text/json.h"

#include <stdlib.h>

enum { OPTION_OUTPUT, OPTION_FORMAT, OPTION_HOSTS, OPTION_CORES, OPTION_JSON };

static const Option options[] = {
    [OPTION_OUTPUT] = {"output", 'o', "FILE",
                       "write the placement; without it, only tell the gain"},
    [OPTION_FORMAT] = {"format", 0, "NAME", "csv (the default), rankfile, slurm, mpich or cray"},
    [OPTION_HOSTS] = {"hosts", 0, "LIST", "the hosts of the nodes in use, in order, as n[01-16]"},
    [OPTION_CORES] = {"cores-per-rank", 0, "N", "for a rankfile (1)"},
    [OPTION_JSON] = {"json", 0, NULL, "print the figures as JSON"},
};

/* One run of the command. It owns all that it points to. */
typedef struct {
    Trace *trace;
    Model model, changed;
    Scenario scenario;
    LaunchPlan plan;
    Predictor *predictor; /* NULL if the run cannot be replayed */
    Trust trust;
    PlaceResult result;
    char *command; /* NULL if no file is kept */
} PlaceRun;

static bool read_options(const Invocation *invocation, LaunchOptions *launch, Error *error) {
    const char *const *values = invocation->values;
    size_t format = LAUNCH_CSV;
    int64_t cores = 0;
    if ((values[OPTION_FORMAT] && !span_choose(span_of(values[OPTION_FORMAT]), launch_format_names,
                                               LAUNCH_FORMAT_COUNT, "format", &format, error)) ||
        !command_integer(invocation, OPTION_CORES, 1, 4096, &cores, error))
        return false;
    *launch = (LaunchOptions){(LaunchFormat)format, values[OPTION_HOSTS], (uint32_t)cores};
    if (invocation->settings.versus.trace)
        return FAIL_USAGE(error, "place takes one trace, and no --versus");
    if (values[OPTION_FORMAT] && !values[OPTION_OUTPUT])
        return FAIL_USAGE(error, "--format needs -o FILE");
    if (cores && format != LAUNCH_RANKFILE)
        return FAIL_USAGE(error, "--cores-per-rank is only for --format rankfile");
    return !launch->hosts || launch_format_has_hosts(launch->format) ||
           FAIL_USAGE(error, "--hosts is only for --format rankfile, slurm or mpich");
}

/* A run that cannot be replayed can still be placed by its traffic. */
static bool prepare_predictor(PlaceRun *self, const Progress *progress, Error *error) {
    self->predictor = predictor_new(self->trace, &self->model, progress, error);
    if (self->predictor) {
        self->trust = predictor_trust(self->predictor, &self->scenario);
        return true;
    }
    self->trust.level = TRUST_NONE;
    text_append(self->trust.text, sizeof self->trust.text, "No time is predicted: %s", error->text);
    return error->kind == ERROR_FAILURE;
}

static void write_figures(Json *json, const char *key, const PlacementFigures *figures,
                          const Network *network) {
    json_begin_object(json, key, JSON_LINES);
    json_integer(json, "hop_bytes", figures->hop_bytes);
    json_number(json, "mean_hops", number_significant(figures->mean_hops, 6).text);
    json_integer(json, "hottest_bytes", figures->hottest_bytes);
    bool is_used = figures->hottest != CHANNEL_NONE;
    json_text(json, "hottest_from",
              is_used ? network_name(network, network_channel_from(network, figures->hottest)).text
                      : NULL);
    json_text(json, "hottest_to",
              is_used ? network_name(network, network_channel_to(network, figures->hottest)).text
                      : NULL);
    ShortText time;
    json_number(json, "predicted", datum_exact(datum_moment(figures->predicted), &time));
    json_end(json);
}

static void print_json(const PlaceRun *self, FILE *stream) {
    const PlaceResult *result = &self->result;
    Nanos replayed = self->predictor ? predictor_baseline(self->predictor)->replayed : NANOS_NEVER;
    Json json = {stream};
    ShortText time;
    json_begin_object(&json, NULL, JSON_LINES);
    write_figures(&json, "before", &result->before, result->placement.network);
    write_figures(&json, "after", &result->after, result->placement.network);
    json_integer(&json, "moved", result->moved);
    json_number(&json, "recorded",
                datum_exact(TIME_DATUM(trace_info(self->trace)->duration), &time));
    json_number(&json, "replayed", datum_exact(datum_moment(replayed), &time));
    json_text(&json, "trust", trust_level_names[self->trust.level]);
    json_text(&json, "verdict", self->trust.text);
    json_text(&json, "command", self->command);
    json_end(&json);
}

static bool add_figures(Table *table, const char *title, const PlacementFigures *figures,
                        const Network *network, Error *error) {
    char channel[2 * VERTEX_NAME_SIZE + 8] = "";
    if (figures->hottest != CHANNEL_NONE)
        text_append(channel, sizeof channel, "%s → %s",
                    network_name(network, network_channel_from(network, figures->hottest)).text,
                    network_name(network, network_channel_to(network, figures->hottest)).text);
    Datum cells[] = {TEXT_DATUM(title),
                     BYTES_DATUM(figures->hop_bytes),
                     REAL_DATUM(figures->mean_hops),
                     TEXT_DATUM(table_keep_text(table, channel, error)),
                     BYTES_DATUM(figures->hottest_bytes),
                     datum_moment(figures->predicted)};
    return cells[3].text && table_add_row(table, cells, NO_LINK, error);
}

static bool print_text(const PlaceRun *self, FILE *stream, Error *error) {
    static const TableColumn columns[] = {{"", "", true},    {"", "Hop-bytes"},
                                          {"", "Mean hops"}, {"", "Hottest channel", true},
                                          {"", "Its bytes"}, {"", "Predicted time"}};
    const PlaceResult *result = &self->result;
    const Placement *placement = &result->placement;
    char note[256] = "";
    text_append(note, sizeof note, "Network: %s. %s of %s ranks move.",
                model_network_title(self->scenario.placement ? &self->changed : &self->model).text,
                number_grouped(result->moved).text, number_grouped(placement->rank_count).text);
    Table table = {&(TableLayout){"", "Placement", note, TABLE_COLUMNS(columns)}};
    bool ok = add_figures(&table, "before", &result->before, placement->network, error) &&
              add_figures(&table, "after", &result->after, placement->network, error);
    if (ok) {
        table_print_text(&table, stream);
        fputc('\n', stream);
        print_wrapped(place_verdict(result).text, "", stream);
        print_wrapped(self->trust.text, "", stream);
    }
    if (ok && self->command) {
        fprintf(stream, "\n%s\n  %s\n",
                self->plan.options.format == LAUNCH_CSV ? "Try it in Seecube with:"
                                                        : "Run it with:",
                self->command);
        print_wrapped(launch_note(&self->plan, placement), "", stream);
    }
    tables_free(&table, 1);
    return ok;
}

static bool find_placement(PlaceRun *self, const Invocation *invocation, LaunchOptions launch,
                           Error *error) {
    const Progress *progress = invocation->progress;
    const TraceInfo *info = trace_info(self->trace);
    if (!model_build(&invocation->settings.model, info, &self->model, error) ||
        !scenario_of_settings(&invocation->settings, info, &self->changed, &self->scenario, error))
        return false;
    const Placement *present =
        self->scenario.placement ? self->scenario.placement : &self->model.placement;
    return launch_plan_build(launch, present, info, &self->plan, error) &&
           prepare_predictor(self, progress, error) &&
           place_search(&(PlaceRequest){self->trace, &self->model, self->predictor, self->scenario},
                        progress, &self->result, error);
}

static bool write_results(PlaceRun *self, const Invocation *invocation, Error *error) {
    const char *path = invocation->values[OPTION_OUTPUT];
    const Placement *placement = &self->result.placement;
    bool is_piped = path && output_is_stream(path);
    terminal_clear_progress();
    if (path && (!launch_file_save(&self->plan, placement, path, error) ||
                 !(self->command =
                       launch_command(&self->plan, placement, is_piped ? "FILE" : path, error))))
        return false;
    FILE *stream = is_piped ? stderr : stdout;
    if (!invocation->values[OPTION_JSON])
        return print_text(self, stream, error);
    print_json(self, stream);
    return true;
}

static bool run(Invocation *invocation, Error *error) {
    LaunchOptions launch;
    if (!read_options(invocation, &launch, error))
        return false;
    PlaceRun self = {command_open_trace(invocation, error)};
    bool ok = self.trace && find_placement(&self, invocation, launch, error) &&
              write_results(&self, invocation, error);
    free(self.command);
    place_result_free(&self.result);
    predictor_free(self.predictor);
    launch_plan_free(&self.plan);
    model_free(&self.changed);
    model_free(&self.model);
    trace_close(self.trace);
    return ok;
}

const Command place_command = {
    .name = "place",
    .arguments = "INPUT... [-o FILE] [--format csv|rankfile|slurm|mpich|cray]",
    .summary = "Find a better placement of the ranks, and predict what it gains.",
    .details =
        "The ranks keep the same nodes, with as many on each. The result is never predicted\n"
        "to be slower than the present placement. The model's options describe the recorded\n"
        "run; give --versus options to place the ranks on another network.\n",
    .inputs = INPUTS_REQUIRED,
    .options = options,
    .option_count = COUNT_OF(options),
    .settings = SETTINGS_READING | SETTINGS_MODEL | SETTINGS_VERSUS,
    .run = run,
};
