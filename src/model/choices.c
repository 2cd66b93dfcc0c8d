#include "model/choices.h"

#include "base/memory.h"
#include "base/varint.h"
#include "network/bandwidth.h"
#include "network/topology.h"

#include <stdlib.h>

static bool put_number(Scratch *out, uint64_t number, Error *error) {
    uint8_t bytes[VARINT_MOST_BYTES];
    return scratch_append(out, bytes, (size_t)(varint_put(bytes, number) - bytes), error);
}

static bool put_span(Scratch *out, Span span, Error *error) {
    return put_number(out, span.length, error) &&
           (span.length == 0 || scratch_append(out, span.start, span.length, error));
}

static bool put_network(Scratch *out, const Network *network, Error *error) {
    size_t size = 0;
    uint8_t *bytes = network ? topology_pack(network, &size, error) : NULL;
    bool ok = (bytes || !network) && put_span(out, (Span){(const char *)bytes, size}, error);
    free(bytes);
    return ok;
}

static bool put_table(Scratch *out, const RankTable *table, Error *error) {
    bool ok =
        put_number(out, table->rank_count, error) && put_number(out, table->name_count, error);
    for (size_t i = 0; ok && i < table->name_count; i++)
        ok = put_span(out, span_of(table->names[i]), error);
    for (uint32_t rank = 0; ok && rank < table->rank_count; rank++)
        ok = put_number(out, table->place_of[rank], error);
    return ok;
}

bool choices_pack(const Choices *choices, Scratch *bytes, Error *error) {
    bool has_latency = choices->latency != NANOS_NEVER;
    if (!choices->topology && !choices->network && !choices->placement &&
        !choices->table.place_of && !choices->machine && choices->bandwidth == 0 && !has_latency)
        return true;
    ShortText bandwidth =
        choices->bandwidth > 0 ? bandwidth_exact(choices->bandwidth) : (ShortText){""};
    return put_span(bytes, span_of(choices->topology), error) &&
           put_span(bytes, span_of(choices->placement), error) &&
           put_span(bytes, span_of(choices->machine), error) &&
           put_span(bytes, span_of(bandwidth.text), error) &&
           put_number(bytes, has_latency ? (uint64_t)choices->latency + 1 : 0, error) &&
           put_network(bytes, choices->network, error) && put_table(bytes, &choices->table, error);
}

/* A number that is not below `limit` is damage, and reads as 0. */
static uint64_t get_below(VarintReader *in, uint64_t limit) {
    uint64_t number = varint_get(in);
    in->overrun |= number >= limit;
    return in->overrun ? 0 : number;
}

static Span get_span(VarintReader *in) {
    uint64_t length = varint_get(in);
    in->overrun |= length > (uint64_t)(in->end - in->at);
    Span span = {(const char *)in->at, in->overrun ? 0 : (size_t)length};
    in->at += span.length;
    return span;
}

static bool get_text(VarintReader *in, char **text, Error *error) {
    Span span = get_span(in);
    return span.length == 0 || (*text = memory_copy_text(span.start, span.length, error));
}

static bool get_speeds(VarintReader *in, Choices *choices, Error *error) {
    Span bandwidth = get_span(in);
    uint64_t latency = get_below(in, (uint64_t)NANOS_LIMIT + 2);
    choices->latency = latency > 0 ? (Nanos)latency - 1 : NANOS_NEVER;
    return bandwidth.length == 0 || bandwidth_parse(bandwidth, &choices->bandwidth, error);
}

static bool get_network(VarintReader *in, Choices *choices, Error *error) {
    Span bytes = get_span(in);
    if (bytes.length == 0)
        return true;
    choices->network = topology_unpack((const uint8_t *)bytes.start, bytes.length, error);
    in->overrun |= choices->network && !choices->network->from_file;
    return choices->network != NULL;
}

static bool get_table(VarintReader *in, uint32_t rank_count, RankTable *table, Error *error) {
    uint64_t ranks = varint_get(in), names = get_below(in, ranks + 1);
    in->overrun |= ranks != 0 && ranks != rank_count;
    if (ranks == 0 || in->overrun)
        return true;
    bool ok = rank_table_init(table, rank_count, error);
    for (uint64_t i = 0; ok && i < names && !in->overrun; i++)
        ok = rank_table_add_name(table, get_span(in), error);
    for (uint32_t rank = 0; ok && rank < rank_count; rank++)
        table->place_of[rank] =
            (uint32_t)get_below(in, names > 0 ? table->name_count : NETWORK_MOST_NODES);
    return ok;
}

bool choices_unpack(const TraceInfo *info, Choices *choices, Error *error) {
    *choices = (Choices){.latency = NANOS_NEVER};
    if (!info->choices)
        return true;
    VarintReader in = {info->choices, info->choices + info->choices_size};
    if (!get_text(&in, &choices->topology, error) || !get_text(&in, &choices->placement, error) ||
        !get_text(&in, &choices->machine, error) || !get_speeds(&in, choices, error) ||
        !get_network(&in, choices, error) ||
        !get_table(&in, info->rank_count, &choices->table, error))
        return false;
    if (in.overrun || placement_is_path(choices->placement))
        return FAIL(error, "the network that it remembers is damaged; merge it again");
    return topology_check(choices->topology, error);
}

void choices_free(Choices *choices) {
    free(choices->topology);
    network_release(choices->network);
    free(choices->placement);
    rank_table_free(&choices->table);
    free(choices->machine);
    *choices = (Choices){0};
}
