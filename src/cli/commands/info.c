/* seecube info: what a trace holds, and how healthy it is. */
#include "base/memory.h"
#include "base/minmax.h"
#include "cli/command.h"
#include "cli/terminal.h"
#include "flight/describe.h"
#include "flight/times.h"
#include "model/selection.h"
#include "network/placements/hosts.h"
#include "text/json.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

enum { OPTION_JSON };
enum { MOST_CLOCKS_SHOWN = 64, MOST_HOSTS_SHOWN = 8 };

static const Option options[] = {
    [OPTION_JSON] = {"json", 0, NULL, "write JSON"},
};

/* It borrows what it points to. */
typedef struct {
    const TraceInfo *info;
    const Model *model;
    FlightBasis flights;
    uint64_t messages, bytes, matched; /* of those that the model selects */
    Nanos duration;                    /* of its range */
    double collective_share;           /* of all ranks' time, 0 to 1 */
    char inferred[256];
    HostList hosts; /* its own */
} TraceOverview;

static bool count_message(void *context, const Message *message, Error *error) {
    (void)error;
    TraceOverview *overview = context;
    overview->messages++;
    overview->bytes += LESSER(message->bytes, UINT64_MAX - overview->bytes);
    overview->matched += message->receive != NANOS_NEVER;
    return true;
}

static bool list_hosts(TraceOverview *overview, Error *error) {
    const char **host_of = trace_info_hosts(overview->info, error);
    bool ok =
        host_of && host_list_build(host_of, overview->info->rank_count, &overview->hosts, error);
    free(host_of);
    return ok;
}

static bool compute_overview(const Trace *trace, const Progress *progress, TraceOverview *overview,
                             Error *error) {
    const TraceInfo *info = overview->info;
    const Model *model = overview->model;
    model_describe_inferences(model, info, overview->inferred, sizeof overview->inferred);
    overview->duration = model->range.to - model->range.from;
    if (info->duration > 0)
        overview->collective_share =
            (double)info->collective_time / ((double)info->duration * info->rank_count);
    if (!list_hosts(overview, error) ||
        !index_find_flight_basis(trace, model, progress, &overview->flights, error))
        return false;
    if (!selection_is_whole(model))
        return selection_messages(trace, model, count_message, overview, progress, error);
    overview->messages = info->message_count;
    overview->bytes = info->byte_count;
    overview->matched = info->health.matched;
    return true;
}

static void print_hosts(const HostList *hosts) {
    if (hosts->count == 0)
        return;
    printf("Hosts        %s:", number_grouped(hosts->count).text);
    for (uint32_t i = 0; i < LESSER(hosts->count, MOST_HOSTS_SHOWN); i++)
        printf("%s %s", i > 0 ? "," : "", hosts->names[i]);
    if (hosts->count > MOST_HOSTS_SHOWN)
        printf(" and %s more, which --json lists",
               number_grouped(hosts->count - MOST_HOSTS_SHOWN).text);
    putchar('\n');
}

static void print_network(const Model *model) {
    const Placement *placement = &model->placement;
    const Network *network = placement->network;
    printf("Topology     %s%s\n", network->spec,
           model->topology_assumed     ? " (assumed: the trace names no network; see --topology)"
           : model->network_remembered ? " (as merged)"
                                       : "");
    if (network->switch_count > 0 || network->from_file)
        printf("Network      %s node%s, %s switch%s, %s link%s; %s\n",
               number_grouped(network->node_count).text, number_plural(network->node_count),
               number_grouped(network->switch_count).text, network->switch_count == 1 ? "" : "es",
               number_grouped(network->channel_count / 2).text,
               number_plural(network->channel_count / 2), model_routes_source(model));
    if (placement->on_hosts || model->placement_remembered)
        printf("Placement    %s\n", placement->on_hosts ? "each rank on its host" : "as merged");
}

static void print_run(const TraceOverview *overview) {
    const TraceInfo *info = overview->info;
    const Model *model = overview->model;
    if (info->format)
        printf("Format       %s%s\n", info->format,
               info->flags & TRACE_PREDICTED   ? " (predicted, not a real run)"
               : info->flags & TRACE_GENERATED ? " (generated, not recorded from a real run)"
                                               : "");
    printf("Nodes        %s%s\n", number_grouped(info->rank_count).text,
           info->flags & TRACE_HAS_FRONT_END ? ", and a host" : "");
    print_hosts(&overview->hosts);
    print_network(model);
    printf("Duration     %s s", nanos_seconds(overview->duration).text);
    if (model->cut)
        printf(" (from %s to %s, of %s)", nanos_brief(model->range.from).text,
               nanos_brief(model->range.to).text, nanos_brief(info->duration).text);
    printf("\nEvents       %s\n", number_grouped(info->event_count).text);
    if (model->filter_text)
        printf("Filter       %s\n", model->filter_text);
}

static void print_traffic(const TraceOverview *overview) {
    const TraceInfo *info = overview->info;
    const Health *health = &info->health;
    printf("Messages     %s", number_grouped(overview->messages).text);
    if (overview->messages != info->message_count)
        printf(" of %s", number_grouped(info->message_count).text);
    printf("\nBytes        %s (%s)\n", number_grouped(overview->bytes).text,
           info->flags & TRACE_NO_SIZES ? "the trace has no sizes"
                                        : number_bytes((double)overview->bytes).text);
    printf("Matched      %s; %s never received, %s never sent\n",
           number_grouped(overview->matched).text,
           number_grouped(overview->messages - overview->matched).text,
           number_grouped(health->unmatched_receives).text);
    printf("Backwards    %s before clock repair, %s after\n",
           number_grouped(health->reversed_before).text,
           number_grouped(health->reversed_after).text);
    printf("Link speed   %s\n", describe_link_speed(&overview->flights, overview->model).text);
    if (info->message_count > 0)
        printf("Flight ends  %s\n", describe_flight_ends(&overview->flights).text);
    if (overview->flights.held > 0)
        printf("Held         %s message%s, until the receive was posted\n",
               number_grouped(overview->flights.held).text, number_plural(overview->flights.held));
    if (info->collective_count > 0)
        printf("Collectives  %s call%s, %.1f%% of all node time; %s%s\n",
               number_grouped(info->collective_count).text, number_plural(info->collective_count),
               overview->collective_share * 100,
               overview->model->model_collectives ? "their traffic is modelled on "
                                                  : "no traffic is added for them",
               overview->model->model_collectives
                   ? algorithm_choice_title(&overview->model->algorithms)
                   : "");
    if (info->mpi)
        printf("MPI          %s\n", info->mpi);
    if (health->skipped_records > 0)
        printf("Skipped      %s record%s\n", number_grouped(health->skipped_records).text,
               number_plural(health->skipped_records));
    printf("Evidence     node events %s%s%s\n",
           overview->info->flags & TRACE_PREDICTED ? "predicted" : "observed",
           overview->inferred[0] ? "; " : "", overview->inferred);
}

static void print_clocks(const TraceInfo *info) {
    printf("\nClocks against node 0's (inferred)\n%8s %22s %13s  %s\n", "node", "offset (s)",
           "drift (ppm)", "times good to");
    for (uint32_t rank = 0; rank < LESSER(info->rank_count, MOST_CLOCKS_SHOWN); rank++) {
        const ClockFit *clock = &info->health.clocks[rank];
        printf("%8u %22s %13.2f  %s\n", rank, nanos_seconds(clock->offset).text, clock->drift,
               clock->uncertainty == NANOS_NEVER ? "unknown"
                                                 : nanos_brief(clock->uncertainty).text);
    }
    if (info->rank_count > MOST_CLOCKS_SHOWN)
        printf("%8s and %s more, which --json lists\n", "",
               number_grouped(info->rank_count - MOST_CLOCKS_SHOWN).text);
}

static void print_text(const TraceOverview *overview) {
    const Health *health = &overview->info->health;
    print_run(overview);
    print_traffic(overview);
    printf("\nHealth%s\n", health->finding_count == 0 ? "       nothing to report" : "");
    for (size_t i = 0; i < health->finding_count; i++)
        printf("  %s: %s\n", health->findings[i].severity == FINDING_WARNING ? "warning" : "note",
               health->findings[i].text);
    if (health->clocks)
        print_clocks(overview->info);
}

static void write_count(Json *json, const char *key, uint64_t count) {
    ShortText digits;
    snprintf(digits.text, sizeof digits.text, "%" PRIu64, count);
    json_number(json, key, digits.text);
}

static void write_time(Json *json, const char *key, Nanos time) {
    json_number(json, key, time == NANOS_NEVER ? "" : nanos_seconds(time).text);
}

static void write_real(Json *json, const char *key, double value) {
    json_number(json, key, isfinite(value) ? number_exact(value).text : "");
}

static void write_traffic(Json *json, const TraceOverview *overview) {
    const Health *health = &overview->info->health;
    write_count(json, "nodes", overview->info->rank_count);
    json_text(json, "topology", overview->model->placement.network->spec);
    write_time(json, "duration", overview->duration);
    write_count(json, "messages", overview->messages);
    write_count(json, "bytes", overview->bytes);
    write_count(json, "matched", overview->matched);
    write_count(json, "unmatched_sends", overview->messages - overview->matched);
    write_count(json, "unmatched_receives", health->unmatched_receives);
    write_count(json, "size_mismatches", health->size_mismatches);
    write_count(json, "reversed_before", health->reversed_before);
    write_count(json, "reversed_after", health->reversed_after);
    write_count(json, "skipped_records", health->skipped_records);
}

static void write_flights(Json *json, const FlightBasis *basis) {
    write_real(json, "bandwidth", round(basis->speed.bandwidth));
    json_text(json, "bandwidth_source", speed_source_names[basis->speed.source]);
    write_time(json, "latency", basis->speed.latency);
    write_count(json, "ends_at_arrival", basis->ends[END_ARRIVAL]);
    write_count(json, "ends_at_receive", basis->ends[END_RECEIVE]);
    write_count(json, "ends_at_send", basis->ends[END_SEND]);
    write_count(json, "ends_inferred", basis->ends[END_INFERRED]);
    write_count(json, "held", basis->held);
    if (basis->held > 0)
        write_count(json, "rendezvous_bytes", basis->rendezvous_bytes);
    else
        json_text(json, "rendezvous_bytes", NULL);
}

static void write_run(Json *json, const TraceOverview *overview) {
    const TraceInfo *info = overview->info;
    ShortText share;
    snprintf(share.text, sizeof share.text, "%.6f", overview->collective_share);
    json_text(json, "format", info->format);
    json_text(json, "machine", info->machine);
    write_count(json, "events", info->event_count);
    write_time(json, "origin", info->origin);
    write_count(json, "collectives", info->collective_count);
    write_time(json, "collective_time", info->collective_time);
    json_number(json, "collective_fraction", share.text);
    json_bool(json, "host", info->flags & TRACE_HAS_FRONT_END);
    json_bool(json, "generated", info->flags & TRACE_GENERATED);
    json_bool(json, "predicted", info->flags & TRACE_PREDICTED);
    json_bool(json, "receives_recorded", !(info->flags & TRACE_NO_RECEIVES));
    json_bool(json, "topology_assumed", overview->model->topology_assumed);
    json_bool(json, "clocks_repaired", info->flags & TRACE_CLOCKS_REPAIRED);
    json_text(json, "inferred", overview->inferred);
}

static void write_network(Json *json, const TraceOverview *overview) {
    const Network *network = overview->model->placement.network;
    write_count(json, "network_nodes", network->node_count);
    write_count(json, "switches", network->switch_count);
    write_count(json, "links", network->channel_count / 2);
    json_bool(json, "routes_guessed", network->routes_guessed);
    json_begin_array(json, "hosts", JSON_INLINE);
    for (uint32_t i = 0; i < overview->hosts.count; i++)
        json_text(json, NULL, overview->hosts.names[i]);
    json_end(json);
}

static void write_findings(Json *json, const char *key, const Health *health, Severity severity) {
    json_begin_array(json, key, JSON_INLINE);
    for (size_t i = 0; i < health->finding_count; i++)
        if (health->findings[i].severity == severity)
            json_text(json, NULL, health->findings[i].text);
    json_end(json);
}

static void write_clocks(Json *json, const TraceInfo *info) {
    json_begin_array(json, "clocks", JSON_INLINE);
    for (uint32_t rank = 0; info->health.clocks && rank < info->rank_count; rank++) {
        const ClockFit *clock = &info->health.clocks[rank];
        json_begin_object(json, NULL, JSON_LINES);
        write_count(json, "node", rank);
        write_time(json, "offset", clock->offset);
        write_real(json, "drift_ppm", clock->drift);
        write_time(json, "uncertainty", clock->uncertainty);
        json_end(json);
    }
    json_end(json);
}

static void print_json(const TraceOverview *overview) {
    Json json = {stdout, JSON_TABS};
    json_begin_object(&json, NULL, JSON_LINES);
    write_traffic(&json, overview);
    write_flights(&json, &overview->flights);
    write_run(&json, overview);
    write_findings(&json, "warnings", &overview->info->health, FINDING_WARNING);
    write_findings(&json, "notes", &overview->info->health, FINDING_NOTE);
    write_clocks(&json, overview->info);
    write_network(&json, overview);
    json_text(&json, "mpi", overview->info->mpi);
    json_end(&json);
}

static void print_overview(const Invocation *invocation, const Trace *trace,
                           const TraceOverview *overview) {
    bool as_json = invocation->values[OPTION_JSON] != NULL;
    terminal_clear_progress();
    /* The text includes the warnings, so on a terminal they are not printed twice. */
    if (as_json || !isatty(STDOUT_FILENO))
        command_print_warnings(trace);
    command_check_options(invocation, trace);
    if (as_json)
        print_json(overview);
    else
        print_text(overview);
}

static bool run(Invocation *invocation, Error *error) {
    Trace *trace =
        replay_open_trace(invocation->inputs, &invocation->settings, invocation->progress, error);
    Model model;
    if (!trace || !trace_verify(trace, invocation->progress, error) ||
        !model_build_with_flights(&invocation->settings.model, trace, invocation->progress, &model,
                                  error)) {
        trace_close(trace);
        return false;
    }
    TraceOverview overview = {trace_info(trace), &model};
    bool ok = compute_overview(trace, invocation->progress, &overview, error);
    if (ok)
        print_overview(invocation, trace, &overview);
    host_list_free(&overview.hosts);
    model_free(&model);
    trace_close(trace);
    return ok;
}

const Command info_command = {
    .name = "info",
    .arguments = "TRACE",
    .summary = "Say what a trace holds, and how healthy it is.",
    .details = "--filter, --from and --to narrow the duration and the counts of messages.\n"
               "The other figures and the health report are those of the whole trace.\n",
    .inputs = INPUTS_REQUIRED,
    .options = options,
    .option_count = COUNT_OF(options),
    .settings = SETTINGS_READING | SETTINGS_MODEL,
    .run = run,
};
