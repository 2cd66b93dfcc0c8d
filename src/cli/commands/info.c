/* seecube info: what a trace holds, and how healthy it is. */
#include "cli/commands/info.h"
#include "base/memory.h"
#include "base/minmax.h"
#include "cli/command.h"
#include "cli/terminal.h"
#include "flight/describe.h"
#include "flight/times.h"
#include "model/selection.h"

#include <stdio.h>
#include <unistd.h>

enum { OPTION_JSON };
enum { MOST_CLOCKS_SHOWN = 64 };

static const Option options[] = {
    [OPTION_JSON] = {"json", 0, NULL, "write JSON"},
};

static bool count_message(void *context, const Message *message, Error *error) {
    (void)error;
    TraceOverview *overview = context;
    overview->messages++;
    overview->bytes += LESSER(message->bytes, UINT64_MAX - overview->bytes);
    overview->matched += message->receive != NANOS_NEVER;
    return true;
}

static bool take_overview(const Trace *trace, const Progress *progress, TraceOverview *overview,
                          Error *error) {
    const TraceInfo *info = overview->info;
    const Model *model = overview->model;
    model_describe_inferences(model, info, overview->inferred, sizeof overview->inferred);
    overview->duration = model->range.to - model->range.from;
    if (info->duration > 0)
        overview->collective_share =
            (double)info->collective_time / ((double)info->duration * info->rank_count);
    if (!index_find_flight_basis(trace, model, progress, &overview->flights, error))
        return false;
    if (!selection_is_whole(model))
        return selection_messages(trace, model, count_message, overview, progress, error);
    overview->messages = info->message_count;
    overview->bytes = info->byte_count;
    overview->matched = info->health.matched;
    return true;
}

static void print_run(const TraceOverview *overview) {
    const TraceInfo *info = overview->info;
    const Model *model = overview->model;
    if (info->format)
        printf("Format       %s%s\n", info->format,
               info->flags & TRACE_GENERATED ? " (generated, not recorded from a real run)" : "");
    printf("Nodes        %s%s\n", number_grouped(info->rank_count).text,
           info->flags & TRACE_HAS_HOST ? ", and a host" : "");
    printf("Topology     %s%s\n", network_spec(&model->placement.network).text,
           model->topology_assumed ? " (assumed: the trace names no network; see --topology)" : "");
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
        printf("Collectives  %s call%s, %.1f%% of all node time; %s\n",
               number_grouped(info->collective_count).text, number_plural(info->collective_count),
               overview->collective_share * 100,
               overview->model->model_collectives
                   ? "the traffic of blocking ones is modelled"
                   : "their traffic is hidden (see --collectives model)");
    if (health->skipped_records > 0)
        printf("Skipped      %s record%s\n", number_grouped(health->skipped_records).text,
               number_plural(health->skipped_records));
    printf("Evidence     node events observed%s%s\n", overview->inferred[0] ? "; " : "",
           overview->inferred);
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
    bool ok = take_overview(trace, invocation->progress, &overview, error);
    terminal_clear_progress();
    /* The text holds the warnings, so they are not said twice on a terminal. */
    if (ok && (invocation->values[OPTION_JSON] || !isatty(STDOUT_FILENO)))
        command_print_warnings(trace);
    if (ok)
        command_check_clocks(invocation, trace);
    if (ok)
        command_check_names("filter", invocation->settings.model.filter, trace);
    if (ok && invocation->values[OPTION_JSON])
        ok = info_print_json(&overview, error);
    else if (ok)
        print_text(&overview);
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
