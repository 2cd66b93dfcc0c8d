#include "model/model.h"

#include "base/memory.h"
#include "base/minmax.h"
#include "model/choices.h"
#include "network/topology.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

static bool is_given(const char *text) {
    return span_trim(span_of(text)).length > 0;
}

bool model_parse_latency(Span text, TimeSpec *latency, Error *error) {
    Nanos time = 0;
    if (text.length > 0 && !nanos_parse(text, &time, error))
        return false;
    if (time < 0)
        return FAIL_USAGE(error, "a latency cannot be negative");
    *latency = (TimeSpec){text.length > 0 ? TIME_ABSOLUTE : TIME_UNSET, time};
    return true;
}

/* A bad default in the input is not the fault of the command line. */
static bool fail_in_trace(Error *error) {
    error_prefix(error, "in the trace");
    error->kind = ERROR_FAILURE;
    return false;
}

/* What the options say of the network, and where they are silent, what a merged file remembers. The
 * remembered speeds belong to the remembered network and machine. It borrows from both. */
static Choices combine(const ModelOptions *options, const Choices *remembered) {
    Choices choices = *remembered;
    if (is_given(options->topology) || is_given(options->machine)) {
        choices.bandwidth = 0;
        choices.latency = NANOS_NEVER;
    }
    if (is_given(options->topology)) {
        choices.topology = options->topology;
        choices.network = NULL;
    }
    if (is_given(options->placement)) {
        choices.placement = options->placement;
        choices.table = (RankTable){0};
    }
    if (is_given(options->machine))
        choices.machine = options->machine;
    if (options->bandwidth > 0)
        choices.bandwidth = options->bandwidth;
    choices.latency = time_spec_resolve(options->latency, 0, choices.latency);
    return choices;
}

static bool resolve_machine(const Choices *choices, const TraceInfo *info, Model *model,
                            Error *error) {
    model->machine = machine_find(choices->machine ? choices->machine : info->machine, error);
    return model->machine || (!choices->machine && fail_in_trace(error));
}

static bool resolve_placement(const ModelOptions *options, const Choices *choices,
                              const TraceInfo *info, Model *model, Error *error) {
    PlacementRequest request = {.topology = choices->topology,
                                .placement = choices->placement,
                                .rank_count = info->rank_count,
                                .routes = options->routes,
                                .host_names = options->host_names,
                                .growing = info->growing,
                                .network = choices->network,
                                .table = choices->table.place_of ? &choices->table : NULL};
    if ((options->routes || options->host_names) && !is_given(options->topology))
        return FAIL_USAGE(error, "--%s needs --topology with the file of the network",
                          options->routes ? "routes" : "host-names");
    if (!request.topology && !request.network) {
        /* A trace may name a kind of network, but never a file. */
        if (!topology_check(info->topology, error))
            return fail_in_trace(error);
        bool has_machine = model->machine != machine_at(0);
        request.topology = is_given(info->topology) ? info->topology
                           : has_machine            ? "hypercube"
                                                    : NULL;
        model->topology_assumed = !request.topology;
    }
    const char **hosts = trace_info_hosts(info, error);
    request.host_of = hosts;
    bool ok = hosts && placement_build(&request, &model->placement, error);

    /* A trace may name a torus that holds its hosts, but not each of its ranks. */
    if (!ok && hosts && request.topology == info->topology && !request.network &&
        !request.placement && !request.table && !model->on_one_host) {
        Error ignored;
        request.placement = "hosts";
        ok = placement_build(&request, &model->placement, &ignored);
    }
    free(hosts);
    return ok;
}

static bool resolve_network(const ModelOptions *options, const TraceInfo *info, Model *model,
                            Error *error) {
    Choices remembered;
    bool ok = choices_unpack(info, &remembered, error) || fail_in_trace(error);
    Choices choices = combine(options, &remembered);
    model->bandwidth = choices.bandwidth;
    model->latency = choices.latency;
    model->network_remembered =
        !is_given(options->topology) && (choices.topology || choices.network);
    model->placement_remembered =
        !is_given(options->placement) && (choices.placement || choices.table.place_of);
    ok = ok && resolve_machine(&choices, info, model, error) &&
         resolve_placement(options, &choices, info, model, error);
    choices_free(&remembered);
    return ok;
}

bool model_pack_choices(const Model *model, const ModelOptions *options, const TraceInfo *info,
                        Scratch *bytes, Error *error) {
    Choices remembered;
    bool ok = choices_unpack(info, &remembered, error);
    Choices choices = combine(options, &remembered);
    if (model->placement.network->from_file) {
        choices.topology = NULL;
        choices.network = model->placement.network;
    }
    if (model->placement.table.place_of) {
        choices.placement = NULL;
        choices.table = model->placement.table;
    }
    ok = ok && choices_pack(&choices, bytes, error);
    choices_free(&remembered);
    return ok;
}

static bool resolve_range(const ModelOptions *options, Nanos duration, Model *model, Error *error) {
    Nanos from = time_spec_resolve(options->from, duration, 0);
    Nanos to = time_spec_resolve(options->to, duration, GREATER(duration, from));
    if (to < from)
        return FAIL_USAGE(error, "--from (%s) is after --to (%s)", nanos_brief(from).text,
                          nanos_brief(to).text);
    model->range = (TimeRange){from, LESSER(to, GREATER(duration, from))};
    model->from_given = options->from.kind != TIME_UNSET;
    model->to_given = options->to.kind != TIME_UNSET;
    model->cut = from > 0 || to < duration;
    return true;
}

static bool resolve_filter(const char *text, const TraceInfo *info, Model *model, Error *error) {
    if (!is_given(text))
        return true;
    model->filter = filter_compile(text, info, error);
    return model->filter && memory_replace_text(&model->filter_text, text, error);
}

static uint64_t hash_text(const char *text, uint64_t seed) {
    return XXH3_64bits_withSeed(text, strlen(text), seed);
}

uint64_t model_key(const Model *model) {
    const Placement *placement = &model->placement;
    int64_t numbers[] = {model->range.from, model->range.to, model->model_flights,
                         model->model_collectives, model->latency};
    uint64_t key = XXH3_64bits(numbers, sizeof numbers);
    key = XXH3_64bits_withSeed(&model->bandwidth, sizeof model->bandwidth, key);
    key = XXH3_64bits_withSeed(placement->node_of, placement->rank_count * sizeof(NodeId), key);
    key = XXH3_64bits_withSeed(&placement->network->key, sizeof(uint64_t), key);
    if (model->model_collectives)
        key = XXH3_64bits_withSeed(&model->algorithms, sizeof model->algorithms, key);
    key = hash_text(model->machine->name, key);
    return hash_text(model->filter_text ? model->filter_text : "", key);
}

static bool is_on_one_host(const TraceInfo *info) {
    for (uint32_t rank = 0; rank < info->rank_count; rank++)
        if (!trace_info_same_host(info, 0, (Rank)rank))
            return false;
    return info->rank_count > 0;
}

bool model_build(const ModelOptions *options, const TraceInfo *info, Model *model, Error *error) {
    *model = (Model){.model_flights = options->model_flights,
                     .model_collectives = options->model_collectives,
                     .wants_collectives = options->model_collectives,
                     .on_one_host = is_on_one_host(info)};
    if (!resolve_network(options, info, model, error) ||
        !algorithm_choice_parse(info->mpi, options->algorithms, &model->algorithms, error) ||
        !resolve_range(options, info->duration, model, error) ||
        !resolve_filter(options->filter, info, model, error)) {
        model_free(model);
        return false;
    }
    model->key = model_key(model);
    return true;
}

void model_free(Model *model) {
    if (!model)
        return;
    placement_free(&model->placement);
    filter_free(model->filter);
    free(model->filter_text);
    scratch_free(&model->flight_times);
    *model = (Model){0};
}

/* A modelled message, or one of a live run, has no entry in `flight_times`. */
static Nanos flight_time_of(const Model *model, const Message *message) {
    if (message->id < model->flight_times.size / sizeof(Nanos))
        return ((const Nanos *)model->flight_times.bytes)[message->id];
    Nanos end = LESSER(message->arrive, message->receive);
    return end == NANOS_NEVER ? NANOS_NEVER : end - message->send;
}

bool model_accepts(const Model *model, const Message *message) {
    return !model->filter || filter_accepts(model->filter, message, flight_time_of(model, message),
                                            &model->placement);
}

static bool holds_send(const Model *model, const Message *message) {
    return message->send >= model->range.from && message->send <= model->range.to;
}

bool model_selects(const Model *model, const Message *message) {
    return holds_send(model, message) && model_accepts(model, message);
}

bool model_selects_flight(const Model *model, const Message *message, Nanos flight) {
    return holds_send(model, message) &&
           (!model->filter || filter_accepts(model->filter, message, flight, &model->placement));
}

ShortText model_network_title(const Model *model) {
    ShortText title = model->placement.network->title;
    text_append(title.text, sizeof title.text, "%s", model->topology_assumed ? " (assumed)" : "");
    return title;
}

const char *model_routes_source(const Model *model) {
    const Network *network = model->placement.network;
    return !network->from_file       ? "routes by the network's rule"
           : network->routes_guessed ? "routes are a guess"
                                     : "routes from forwarding tables";
}

void model_describe_inferences(const Model *model, const TraceInfo *info, char *text, size_t size) {
    const char *parts[4];
    size_t count = 0;
    bool expands = model->model_collectives && info->collective_count > 0;
    const Network *network = model->placement.network;
    bool has_routes = info->message_count > 0 || expands;
    if (has_routes && !network->from_file)
        parts[count++] = "routes";
    if (info->arrival_count < info->message_count)
        parts[count++] = "arrivals";
    if (expands)
        parts[count++] = "collectives";
    if (info->flags & TRACE_CLOCKS_REPAIRED)
        parts[count++] = "clocks";

    text[0] = '\0';
    text_append(text, size, "%s", info->growing ? "provisional; " : "");
    if (has_routes && network->from_file)
        text_append(text, size, "%s; ", model_routes_source(model));
    for (size_t i = 0; i < count; i++)
        text_append(text, size, "%s%s", i == 0 ? "" : i + 1 < count ? ", " : " and ", parts[i]);
    text_append(text, size, "%s inferred",
                count > 0    ? ""
                : has_routes ? "nothing else"
                             : "nothing");
}
