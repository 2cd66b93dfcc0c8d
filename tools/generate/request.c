#include "tools/generate/request.h"

#include "base/memory.h"
#include "network/bandwidth.h"
#include "network/topologies/cartesian.h"
#include "network/topology.h"
#include "text/choice.h"
#include "text/notation.h"
#include "text/option.h"
#include "text/size.h"
#include "text/times.h"

#include <stdlib.h>

#define LONGEST_TIME (INT64_C(1000000) * NANOS_PER_SECOND)
#define DEFAULT_BANDWIDTH 12.5e9 /* 100 Gbit/s */

enum { OPTION_WIDTH = 23, DEFAULT_DIMENSIONS = 4, MOST_DRIFT = 100000000 /* parts per billion */ };

typedef enum {
    KEY_ROUNDS,
    KEY_BYTES,
    KEY_COMPUTE,
    KEY_ROOT,
    KEY_DISTANCE,
    PHASE_KEY_COUNT,
    KEY_DIMENSION = PHASE_KEY_COUNT,
    KEY_NODES,
    KEY_TOPOLOGY,
    KEY_ROUTES,
    KEY_HOST_NAMES,
    KEY_RANKS_PER_NODE,
    KEY_MACHINE,
    KEY_BANDWIDTH,
    KEY_LATENCY,
    KEY_JITTER,
    KEY_SEED,
    KEY_NO_ARRIVE,
    KEY_CLOCK_OFFSET,
    KEY_CLOCK_DRIFT,
    KEY_OUTPUT, /* this and the following do not affect the simulation */
    KEY_SINGLE,
    KEY_GZIP,
    KEY_HELP,
    KEY_COUNT
} RequestKey;

static const Option options[KEY_COUNT] = {
    [KEY_ROUNDS] = {"rounds", 'r', "N", "times that each pattern repeats (1)"},
    [KEY_BYTES] = {"bytes", 'b', "SIZE", "of each message (4k)"},
    [KEY_COMPUTE] = {"compute", 0, "TIME", "work before each round or exchange step (1ms)"},
    [KEY_ROOT] = {"root", 0, "NODE", "of a broadcast or a hot spot (0)"},
    [KEY_DISTANCE] = {"distance", 0, "N", "of a shift, in ranks (half of them)"},
    [KEY_DIMENSION] = {"dimension", 'd', "D", "of the cube (4, or the least that holds the nodes)"},
    [KEY_NODES] = {"nodes", 'n', "N", "that take part (all)"},
    [KEY_TOPOLOGY] = {"topology", 0, "SPEC",
                      "a network or its file, as seecube takes it (hypercube)"},
    [KEY_ROUTES] = {"routes", 0, "FILE", "InfiniBand forwarding tables for that file"},
    [KEY_HOST_NAMES] = {"host-names", 0, "FILE", "the hosts of that file's adapters"},
    [KEY_RANKS_PER_NODE] = {"ranks-per-node", 0, "N", "that run on each node (1)"},
    [KEY_MACHINE] = {"machine", 0, "NAME", "whose costs apply on a hypercube (ipsc860)"},
    [KEY_BANDWIDTH] = {"bandwidth", 0, "SPEED",
                       "of links that messages share (100Gbit/s, or the file's)"},
    [KEY_LATENCY] = {"latency", 0, "TIME", "start-up time of a message (the machine's, or 1us)"},
    [KEY_JITTER] = {"jitter", 0, "TIME", "mean random delay of each send and computation (0)"},
    [KEY_SEED] = {"seed", 0, "N", "of the jitter and the clocks (1)"},
    [KEY_NO_ARRIVE] = {"no-arrive", 0, NULL, "leave out arrive events, as most tracers do"},
    [KEY_CLOCK_OFFSET] = {"clock-offset", 0, "TIME", "clocks are off by up to this, either way"},
    [KEY_CLOCK_DRIFT] = {"clock-drift", 0, "PPM", "clocks run fast or slow by up to this"},
    [KEY_OUTPUT] = {"output", 'o', "PATH", "a new folder; or NAME.csv, NAME.csv.gz or -"},
    [KEY_SINGLE] = {"single", 0, NULL, "write one file, whatever its name"},
    [KEY_GZIP] = {"gzip", 0, NULL, "compress the files"},
    [KEY_HELP] = {"help", 'h', NULL, "show this"},
};

/* By key: NULL where not given, and "" for a flag. */
typedef struct {
    Span of[KEY_COUNT];
} OptionValues;

static bool fail_in_option(RequestKey key, Error *error) {
    error_prefix(error, "--%s", options[key].name);
    return false;
}

/* Each reader leaves its result alone if the key was not given. */

static bool read_count(const OptionValues *values, RequestKey key, int64_t least, int64_t most,
                       int64_t *count, Error *error) {
    return option_integer(&options[key], values->of[key], least, most, count, error);
}

static bool read_time(const OptionValues *values, RequestKey key, Nanos *time, Error *error) {
    if (values->of[key].start && !nanos_parse(values->of[key], time, error))
        return fail_in_option(key, error);
    return (*time >= 0 && *time <= LONGEST_TIME) ||
           FAIL_USAGE(error, "--%s: the time must be from 0 to 1,000,000 s", options[key].name);
}

static bool read_bytes(const OptionValues *values, int64_t *bytes, Error *error) {
    if (values->of[KEY_BYTES].start && !size_parse(values->of[KEY_BYTES], bytes, error))
        return fail_in_option(KEY_BYTES, error);
    return *bytes <= PHASE_MOST_BYTES || FAIL_USAGE(error, "--bytes: the limit is 1 TiB");
}

static bool read_clocks(const OptionValues *values, ClockLimits *clocks, Error *error) {
    Span text = values->of[KEY_CLOCK_DRIFT];
    char buffer[NOTATION_TEXT_SIZE];
    if (text.start && !notation_resolve(&text, QUANTITY_REAL, buffer, error))
        return false;
    if (text.start && (number_parse_scaled(text, 3, &clocks->drift) > NUMBER_ROUNDED ||
                       clocks->drift < 0 || clocks->drift > MOST_DRIFT))
        return FAIL_USAGE(error, "--clock-drift: '%.*s' is not 0 to 100,000 parts per million",
                          SPAN_SHOWN(text));
    return read_time(values, KEY_CLOCK_OFFSET, &clocks->offset, error);
}

/* With no --topology it is a hypercube, and with no size it is just large enough. */
static Network *open_network(const OptionValues *values, Error *error) {
    int64_t dimensions = DEFAULT_DIMENSIONS;
    if (values->of[KEY_DIMENSION].start && values->of[KEY_TOPOLOGY].start) {
        error_set(error, ERROR_USAGE, "give either --dimension or --topology");
        return NULL;
    }
    if (!read_count(values, KEY_DIMENSION, 0, NETWORK_MOST_DIMENSIONS, &dimensions, error))
        return NULL;
    int64_t nodes = INT64_C(1) << dimensions;
    if (!values->of[KEY_DIMENSION].start &&
        !read_count(values, KEY_NODES, 1, NETWORK_MOST_NODES, &nodes, error))
        return NULL;
    TopologyRequest request = {.spec = values->of[KEY_TOPOLOGY].start,
                               .routes = values->of[KEY_ROUTES].start,
                               .host_names = values->of[KEY_HOST_NAMES].start,
                               .least_nodes = (uint32_t)nodes};
    return topology_open(&request, error);
}

static bool check_reach(const Network *network, uint32_t count, Error *error) {
    NodeId *nodes = memory_new(count, sizeof *nodes, error);
    for (NodeId node = 0; nodes && node < count; node++)
        nodes[node] = node;
    bool ok = nodes && topology_check_reach(network, nodes, count, error);
    free(nodes);
    return ok;
}

static bool read_network(const OptionValues *values, SimulatedRun *run, Error *error) {
    run->network = open_network(values, error);
    if (!run->network)
        return false;
    int64_t nodes = run->network->node_count, each = 1;
    if (!read_count(values, KEY_NODES, 1, nodes, &nodes, error) ||
        !read_count(values, KEY_RANKS_PER_NODE, 1, NETWORK_MOST_NODES / nodes, &each, error))
        return false;
    run->ranks = (uint32_t)(nodes * each);
    run->ranks_per_node = (uint32_t)each;
    return check_reach(run->network, (uint32_t)nodes, error);
}

/* It stays 0 where a hypercube machine can run the program. */
static bool read_bandwidth(const OptionValues *values, SimulatedRun *run, Error *error) {
    if (values->of[KEY_BANDWIDTH].start)
        return bandwidth_parse(values->of[KEY_BANDWIDTH], &run->bandwidth, error) ||
               fail_in_option(KEY_BANDWIDTH, error);
    if (!run->network->is_hypercube || run->ranks_per_node > 1)
        run->bandwidth = run->network->bandwidth > 0 ? run->network->bandwidth : DEFAULT_BANDWIDTH;
    return true;
}

static bool read_costs(const OptionValues *values, SimulatedRun *run, Error *error) {
    const char *name = values->of[KEY_MACHINE].start;
    if (!read_bandwidth(values, run, error))
        return false;
    if (name && run->bandwidth > 0)
        return FAIL_USAGE(error, "--machine is for a hypercube with one rank a node and no "
                                 "--bandwidth; here, give --bandwidth and --latency instead");
    const Machine *machine =
        run->bandwidth > 0 ? machine_at(0) : machine_find(name ? name : "ipsc860", error);
    if (!machine)
        return false;
    run->machine = *machine;
    if (values->of[KEY_LATENCY].start)
        run->machine.short_startup = 0;
    int64_t seed = 1;
    bool ok = read_time(values, KEY_LATENCY, &run->machine.startup, error) &&
              read_time(values, KEY_JITTER, &run->jitter, error) &&
              read_count(values, KEY_SEED, 0, INT64_MAX, &seed, error);
    run->seed = (uint64_t)seed;
    run->arrivals = !values->of[KEY_NO_ARRIVE].start;
    return ok;
}

/* "pattern,key=value,...", on top of the options for all phases. */
static bool read_phase(Span text, OptionValues values, SimulatedRun *run, Error *error) {
    const char *keys[PHASE_KEY_COUNT];
    for (size_t key = 0; key < PHASE_KEY_COUNT; key++)
        keys[key] = options[key].name;

    Span field = text;
    span_next_field(&text, ',', &field);
    RunPhase *phase = &run->phases[run->phase_count++];
    *phase = (RunPhase){pattern_find(field, error), .rounds = 1, .bytes = 4096, .compute = 1000000,
                        .distance = run->ranks / 2};
    if (!phase->pattern)
        return false;
    while (span_next_field(&text, ',', &field)) {
        Span name = field;
        size_t key;
        span_next_field(&field, '=', &name);
        if (!span_choose(name, keys, PHASE_KEY_COUNT, "phase setting", &key, error))
            return false;
        values.of[key] = field.length > 0 ? field : span_of("");
    }
    return read_count(&values, KEY_ROUNDS, 1, PHASE_MOST_ROUNDS, &phase->rounds, error) &&
           read_count(&values, KEY_ROOT, 0, run->ranks - 1, &phase->root, error) &&
           read_count(&values, KEY_DISTANCE, 0, run->ranks - 1, &phase->distance, error) &&
           read_bytes(&values, &phase->bytes, error) &&
           read_time(&values, KEY_COMPUTE, &phase->compute, error);
}

static bool read_destination(const OptionValues *values, SpoolDestination *destination,
                             Error *error) {
    Span path = values->of[KEY_OUTPUT];
    if (path.length == 0)
        return FAIL_USAGE(error, "say where the trace goes: -o FOLDER, -o NAME.csv or -o -");
    bool zipped_name = span_ends_with(path, ".gz");
    *destination = (SpoolDestination){.path = path.start,
                                      .single = values->of[KEY_SINGLE].start || zipped_name ||
                                                span_ends_with(path, ".csv") || span_is(path, "-"),
                                      .gzip = values->of[KEY_GZIP].start || zipped_name};
    return true;
}

static void describe(const OptionValues *values, const Span *phases, GeneratorRequest *request) {
    char *text = request->command;
    for (size_t i = 0; i < request->run.phase_count; i++)
        text_append(text, sizeof request->command, " %s", phases[i].start);
    for (RequestKey key = 0; key < KEY_OUTPUT; key++)
        if (values->of[key].start)
            text_append(text, sizeof request->command, " --%s%s%s", options[key].name,
                        options[key].value_name ? " " : "", values->of[key].start);
}

bool request_parse(char **arguments, GeneratorRequest *request, Error *error) {
    *request = (GeneratorRequest){.command = "seecube-generate"};
    OptionValues values = {0};
    Span phases[RUN_MOST_PHASES];
    size_t phase_count = 0;
    for (; *arguments; arguments++) {
        if (**arguments == '-') {
            size_t key;
            const char *value;
            if (!option_take(options, KEY_COUNT, &arguments, &key, &value, error))
                return false;
            values.of[key] = span_of(value);
        } else if (phase_count < RUN_MOST_PHASES)
            phases[phase_count++] = span_of(*arguments);
        else
            return FAIL_USAGE(error, "a run has at most %d phases", RUN_MOST_PHASES);
    }
    request->wants_help = values.of[KEY_HELP].start != NULL;
    if (request->wants_help)
        return true;
    if (phase_count == 0)
        return FAIL_USAGE(error, "name a pattern, such as exchange");
    if (!read_network(&values, &request->run, error) || !read_costs(&values, &request->run, error))
        return false;
    for (size_t i = 0; i < phase_count; i++)
        if (!read_phase(phases[i], values, &request->run, error))
            return false;
    describe(&values, phases, request);
    return read_clocks(&values, &request->clocks, error) &&
           read_destination(&values, &request->destination, error);
}

void request_free(GeneratorRequest *request) {
    network_release(request->run.network);
    request->run.network = NULL;
}

void request_print_help(FILE *stream) {
    fputs("Usage: seecube-generate PATTERN... [options] -o PATH\n\n"
          "Simulates parallel algorithms and writes a trace for each node. Several patterns\n"
          "run one after another, and each may have its own rounds, bytes, compute, root\n"
          "and distance:\n\n"
          "  seecube-generate broadcast,bytes=64k exchange,rounds=10 -d 6 -o run\n"
          "  seecube-generate shift,distance=8 --topology fattree:8x4/1x2 -b 1M -o tree\n\n"
          "Patterns:\n",
          stream);
    for (size_t i = 0; i < pattern_count(); i++)
        fprintf(stream, "  %-16s%s\n", pattern_at(i)->name, pattern_at(i)->summary);
    fputs("\nOptions:\n", stream);
    for (RequestKey key = 0; key < KEY_COUNT; key++)
        option_write_help(&options[key], OPTION_WIDTH, stream);
    fputs("\nNetworks:", stream);
    for (size_t i = 0; i < topology_count(); i++)
        fprintf(stream, " %s:%s", topology_at(i)->name, topology_at(i)->example);
    fputs("\nMachines:", stream);
    for (size_t i = 0; i < machine_count(); i++)
        fprintf(stream, " %s", machine_at(i)->name);
    fputc('\n', stream);
}
