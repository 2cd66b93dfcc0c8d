/* seecube state: parameters as CSV, at one time or all through the trace. */
#include "base/memory.h"
#include "base/minmax.h"
#include "cli/command.h"
#include "cli/terminal.h"
#include "query/sampler.h"
#include "text/csv.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { OPTION_PARAM, OPTION_EVERY };
enum { MOST_COLUMNS = 64 };

static const Option options[] = {
    [OPTION_PARAM] = {"param", 'p', "P[,P]", "the parameters, all of nodes, channels or pairs"},
    [OPTION_EVERY] = {"every", 0, "STEP", "in place of --at: every STEP, with the time first"},
};

typedef struct {
    const Parameter *columns[MOST_COLUMNS];
    size_t column_count;
    TimeSpec every;
    Sampler *sampler;
    const Names *names;
    const Placement *placement;
} StateTable;

static bool parse_columns(StateTable *table, const char *text, Error *error) {
    if (!text)
        return FAIL_USAGE(error, "give --param, such as --param node.activity,node.queue");
    Span rest = span_of(text), name;
    while (span_next_field(&rest, ',', &name)) {
        const Parameter *parameter = parameter_find(name, error);
        if (!parameter)
            return false;
        if (table->column_count == MOST_COLUMNS)
            return FAIL_USAGE(error, "--param takes at most %d parameters", MOST_COLUMNS);
        table->columns[table->column_count++] = parameter;
        if (parameter->object != table->columns[0]->object)
            return FAIL_USAGE(error,
                              "%s and %s cannot share a table: give parameters of nodes, of "
                              "channels or of pairs",
                              table->columns[0]->name, parameter->name);
    }
    return table->column_count > 0 || FAIL_USAGE(error, "--param names no parameter");
}

static bool parse_times(StateTable *table, const Invocation *invocation, Error *error) {
    const char *every = invocation->values[OPTION_EVERY];
    if (!every)
        return invocation->settings.at.kind != TIME_UNSET || invocation->settings.round > 0 ||
               FAIL_USAGE(error, "give --at TIME, or --every STEP for the whole trace");
    if (!time_spec_parse(span_of(every), &table->every, error)) {
        error_prefix(error, "--every");
        return false;
    }
    return table->every.value > 0 || FAIL_USAGE(error, "--every needs a step above 0");
}

/* At least six decimals and nine digits, so that no traffic is printed as none. */
static void print_real(double value) {
    int zeros = value > 0 && value < 1 ? (int)-floor(log10(value)) - 1 : 0;
    printf("%.*f", value > 0 && value < 1 ? 9 + zeros : 6, value);
}

static void print_value(const StateTable *table, const Parameter *parameter, Value value) {
    ShortText buffer;
    putchar(',');
    if (parameter->object == OBJECT_NODE && parameter->type == TYPE_CATEGORY)
        csv_write_text(stdout, parameter_value_text(parameter, value.real, table->names, &buffer));
    else if (parameter->type == TYPE_TIME)
        fputs(nanos_seconds(value.whole).text, stdout);
    else if (parameter->windowed)
        print_real(value.real);
    else if (!isnan(value.real))
        printf("%" PRId64, value.whole);
}

static void print_time(const StateTable *table) {
    if (table->every.kind != TIME_UNSET)
        printf("%s,", nanos_seconds(sampler_time(table->sampler)).text);
}

static void print_values(const StateTable *table, uint32_t object) {
    for (size_t i = 0; i < table->column_count; i++)
        print_value(table, table->columns[i],
                    sampler_value(table->sampler, table->columns[i]->id, object));
}

/* Names come last, and only where the network has some. */
static void print_name(const StateTable *table, VertexId vertex) {
    const Network *network = table->placement->network;
    if (!network->names)
        return;
    putchar(',');
    csv_write_text(stdout, network_name(network, vertex).text);
}

static void print_ends(const StateTable *table, VertexId from, VertexId to) {
    print_name(table, from);
    print_name(table, to);
    putchar('\n');
}

static NodeId node_of_end(const Placement *placement, uint32_t end) {
    return pairs_are_ranks(placement) ? placement->node_of[end] : end;
}

static void print_nodes(const StateTable *table, const Network *network) {
    for (NodeId node = 0; node < network->node_count; node++) {
        print_time(table);
        printf("%" PRIu32, node);
        print_values(table, node);
        print_name(table, node);
        putchar('\n');
    }
}

static bool print_channels(const StateTable *table, const Network *network, Error *error) {
    ChannelId *channels = memory_new(network->most_degree, sizeof *channels, error);
    if (!channels)
        return false;
    for (VertexId from = 0; from < network_vertex_count(network); from++) {
        uint32_t count = network_channels_of(network, from, channels);
        for (uint32_t i = 0; i < count; i++) {
            print_time(table);
            VertexId to = network_channel_to(network, channels[i]);
            printf("%" PRIu32 ",%" PRIu32, from, to);
            print_values(table, channels[i]);
            print_ends(table, from, to);
        }
    }
    free(channels);
    return true;
}

static bool print_pairs(const StateTable *table, Error *error) {
    const Pair *pairs;
    size_t count;
    if (!sampler_pairs(table->sampler, &pairs, &count, error))
        return false;
    for (size_t row = 0; row < count; row++) {
        const Pair *pair = &pairs[row];
        print_time(table);
        printf("%" PRIu32 ",%" PRIu32, pair->from, pair->to);
        for (size_t i = 0; i < table->column_count; i++) {
            const Parameter *parameter = table->columns[i];
            print_value(table, parameter, pair_exact_value(pair, parameter->id));
        }
        print_ends(table, node_of_end(table->placement, pair->from),
                   node_of_end(table->placement, pair->to));
    }
    return true;
}

static bool print_rows(const StateTable *table, const Network *network, Error *error) {
    if (table->columns[0]->object == OBJECT_PAIR)
        return print_pairs(table, error);
    if (table->columns[0]->object == OBJECT_NODE)
        print_nodes(table, network);
    else
        return print_channels(table, network, error);
    return true;
}

static void print_header(const StateTable *table) {
    fputs(table->every.kind != TIME_UNSET ? "time," : "", stdout);
    fputs(table->columns[0]->object == OBJECT_NODE ? "node" : "from,to", stdout);
    for (size_t i = 0; i < table->column_count; i++)
        printf(",%s", table->columns[i]->name);
    if (table->placement->network->names)
        fputs(table->columns[0]->object == OBJECT_NODE ? ",name" : ",from_name,to_name", stdout);
    putchar('\n');
}

static bool print_table(const StateTable *table, const Invocation *invocation, const Replay *replay,
                        Error *error) {
    const Index *index = replay->indexed->index;
    const Model *model = index_model(index);
    Nanos duration = trace_info(replay->trace)->duration;
    Nanos window = settings_window(&invocation->settings, index);
    TimeRange range = model->range;
    if (table->every.kind == TIME_UNSET)
        range.from = range.to = time_spec_resolve(invocation->settings.at, duration, 0);
    TimeSpec passed = {table->every.kind, 0};
    for (Nanos time = range.from;;) {
        if (!progress_step(invocation->progress, "Writing", (uint64_t)(time - range.from),
                           (uint64_t)(range.to - range.from) + 1, error) ||
            !sampler_seek(table->sampler, time, window, error))
            return false;
        terminal_clear_progress_for(stdout);
        if (time == range.from)
            print_header(table);
        if (!print_rows(table, model->placement.network, error))
            return false;
        if (time >= range.to || ferror(stdout))
            return true;
        /* Steps are added up before they are rounded, so that ten of 10% reach the end. */
        passed.value += LESSER(table->every.value, INT64_MAX - passed.value);
        Nanos offset = LESSER(time_spec_resolve(passed, duration, 0), range.to - range.from);
        time = GREATER(range.from + offset, time + 1);
    }
}

static bool run(Invocation *invocation, Error *error) {
    StateTable table = {0};
    if (!parse_columns(&table, invocation->values[OPTION_PARAM], error) ||
        !parse_times(&table, invocation, error))
        return false;
    Replay *replay = command_open_at_moment(invocation, error);
    if (!replay)
        return false;
    table.names = trace_info(replay->trace)->names;
    table.placement = &replay->indexed->model.placement;
    table.sampler = sampler_new(replay->indexed->index, error);
    bool printed = table.sampler && print_table(&table, invocation, replay, error);
    sampler_free(table.sampler);
    replay_close(replay);
    return printed;
}

const Command state_command = {
    .name = "state",
    .arguments = "TRACE --at TIME --param P[,P]",
    .summary = "Print the state of every node, channel or pair as CSV.",
    .details = "A row is a node, a channel, or a pair of nodes with traffic so far. With --every\n"
               "the rows repeat from the start of the trace to its end, both included.\n"
               "Rates, fractions and channel.load are taken over --window.\n"
               "On a network with switches, names come last, and a pair is two ranks.\n",
    .inputs = INPUTS_REQUIRED,
    .options = options,
    .option_count = COUNT_OF(options),
    .settings = SETTINGS_READING | SETTINGS_MODEL | SETTINGS_TIME,
    .run = run,
};
