#include "network/files/packed.h"

#include "base/memory.h"
#include "base/varint.h"
#include "network/bandwidth.h"
#include "network/fabric.h"
#include "network/files/site.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum { PACKED_VERSION = 1 };
enum { FORM_KIND, FORM_GUESSED, FORM_TABLES };
enum { MOST_BODY = 1 << 30, MOST_COMPRESSION = 1032 }; /* the latter is deflate's limit */

static uint8_t *put_text(uint8_t *out, const char *text) {
    size_t length = strlen(text);
    out = varint_put(out, length);
    /* NOLINTNEXTLINE(bugprone-not-null-terminated-result): the length comes before it */
    return (uint8_t *)memcpy(out, text, length) + length;
}

static uint8_t *put_site(uint8_t *out, const Network *network, const ClusterSite *site) {
    uint64_t bandwidth;
    memcpy(&bandwidth, &network->bandwidth, sizeof bandwidth);
    const uint64_t numbers[] = {site->format, network->node_count, network->switch_count,
                                network->channel_count / 2, bandwidth};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        out = varint_put(out, numbers[i]);
    int64_t ends[2] = {0, 0};
    for (ChannelId channel = 0; channel < network->channel_count; channel++) {
        int64_t end = network_channel_from(network, channel);
        out = varint_put_signed(out, end - ends[channel % 2]);
        ends[channel % 2] = end;
        if (channel % 2) {
            float capacity = (float)network_capacity(network, channel);
            uint32_t bits;
            memcpy(&bits, &capacity, sizeof bits);
            out = varint_put(out, bits);
        }
    }
    for (VertexId vertex = 0; vertex < network_vertex_count(network); vertex++)
        out = put_text(out, network->names[vertex]);
    if (!site->tables)
        return out;
    return (uint8_t *)memcpy(out, site->tables->exits, site->tables->size) + site->tables->size;
}

static size_t most_body_size(const Network *network, const ClusterSite *site) {
    size_t size = strlen(network->spec) + (size_t)7 * VARINT_MOST_BYTES;
    if (!site)
        return size;
    for (VertexId vertex = 0; vertex < network_vertex_count(network); vertex++)
        size += strlen(network->names[vertex]) + 2;
    return size + (size_t)network->channel_count * VARINT_MOST_BYTES +
           (site->tables ? site->tables->size : 0);
}

uint8_t *packed_write(const Network *network, size_t *size, Error *error) {
    const ClusterSite *site = network_site(network);
    uint8_t *body = memory_new(most_body_size(network, site), 1, error);
    if (!body)
        return NULL;
    uint8_t *end = varint_put(body, !site ? FORM_KIND : site->tables ? FORM_TABLES : FORM_GUESSED);
    end = put_text(end, network->spec);
    end = site ? put_site(end, network, site) : end;
    uLongf length = (uLongf)(end - body), room = compressBound(length);
    uint8_t *bytes = memory_new(room + (size_t)2 * VARINT_MOST_BYTES, 1, error);
    if (bytes) {
        uint8_t *out = varint_put(varint_put(bytes, PACKED_VERSION), length);
        if (compress(out, &room, body, length) == Z_OK) {
            *size = (size_t)(out - bytes) + room;
        } else {
            error_set(error, ERROR_FAILURE, "out of memory");
            free(bytes);
            bytes = NULL;
        }
    }
    free(body);
    return bytes;
}

static bool fail_damaged(Error *error) {
    return FAIL(error, "the stored network is damaged");
}

static size_t bytes_left(const VarintReader *in) {
    return (size_t)(in->end - in->at);
}

static bool get_text(VarintReader *in, Span *text, Error *error) {
    uint64_t length = varint_get(in);
    if (in->overrun || length > bytes_left(in) || memchr(in->at, 0, length))
        return fail_damaged(error);
    *text = (Span){(const char *)in->at, length};
    in->at += length;
    return true;
}

static bool get_cables(VarintReader *in, const FabricPlan *plan, Error *error) {
    uint64_t ends[2] = {0, 0}, vertices = (uint64_t)plan->node_count + plan->switch_count;
    for (size_t i = 0; i < plan->cable_count; i++) {
        ends[0] += (uint64_t)varint_get_signed(in);
        ends[1] += (uint64_t)varint_get_signed(in);
        uint32_t bits = (uint32_t)varint_get(in);
        float capacity;
        memcpy(&capacity, &bits, sizeof capacity);
        if (in->overrun || ends[0] >= ends[1] || ends[1] >= vertices ||
            !(capacity >= 1e-19F && capacity <= 1e19F))
            return fail_damaged(error);
        plan->cables[i] = (Cable){{(VertexId)ends[0], (VertexId)ends[1]}, capacity};
    }
    return true;
}

static bool get_names_and_routes(VarintReader *in, Network *network, ClusterSite site,
                                 bool has_tables, Error *error) {
    for (VertexId vertex = 0; vertex < network_vertex_count(network); vertex++) {
        Span name;
        char clean[VERTEX_NAME_SIZE];
        if (!get_text(in, &name, error))
            return false;
        utf8_clean(name, clean, sizeof clean);
        if (!network_set_name(network, vertex, span_of(clean), error))
            return false;
    }
    site.tables = has_tables ? forwarding_new(network, error) : NULL;
    if (has_tables && !site.tables)
        return false;
    if (bytes_left(in) != (site.tables ? site.tables->size : 0)) {
        forwarding_free(site.tables);
        return fail_damaged(error);
    }
    if (site.tables)
        memcpy(site.tables->exits, in->at, site.tables->size);
    return site_attach(network, site, error);
}

static Network *get_site(VarintReader *in, const char *spec, bool has_tables, Error *error) {
    uint64_t format = varint_get(in), nodes = varint_get(in), switches = varint_get(in);
    uint64_t cables = varint_get(in), bits = varint_get(in);
    double bandwidth;
    memcpy(&bandwidth, &bits, sizeof bandwidth);
    if (format >= WIRING_FORMAT_COUNT || nodes == 0 || cables == 0 || cables > bytes_left(in) ||
        !fabric_check_size(nodes, switches, cables, error) ||
        !(bits == 0 || (bandwidth >= BANDWIDTH_LEAST && bandwidth <= BANDWIDTH_MOST))) {
        fail_damaged(error);
        return NULL;
    }
    FabricPlan plan = {spec, (uint32_t)nodes, (uint32_t)switches,
                       memory_new(cables, sizeof(Cable), error), cables};
    if (!plan.cables || !get_cables(in, &plan, error)) {
        free(plan.cables);
        return NULL;
    }
    Network *network = fabric_new(&plan, error);
    if (!network)
        return NULL;
    network->bandwidth = bandwidth;
    if (get_names_and_routes(in, network, (ClusterSite){(WiringFormat)format}, has_tables, error))
        return network;
    network_release(network);
    return NULL;
}

static uint8_t *inflate_body(const uint8_t *bytes, size_t size, size_t *length, Error *error) {
    VarintReader in = {bytes, bytes + size};
    uint64_t version = varint_get(&in), stated = varint_get(&in);
    if (!in.overrun && version > PACKED_VERSION) {
        error_set(error, ERROR_FAILURE, "the network was stored by a later version of Seecube");
        return NULL;
    }
    if (in.overrun || version == 0 || stated > MOST_BODY || stated / MOST_COMPRESSION > size) {
        fail_damaged(error);
        return NULL;
    }
    uint8_t *body = memory_new(stated, 1, error);
    uLongf got = stated, used = bytes_left(&in);
    if (body && (uncompress2(body, &got, in.at, &used) != Z_OK || got != stated ||
                 used != bytes_left(&in))) {
        fail_damaged(error);
        free(body);
        return NULL;
    }
    *length = stated;
    return body;
}

Network *packed_read(const uint8_t *bytes, size_t size,
                     Network *(*build)(const char *spec, uint32_t least_nodes, Error *error),
                     Error *error) {
    size_t length;
    uint8_t *body = inflate_body(bytes, size, &length, error);
    if (!body)
        return NULL;
    VarintReader in = {body, body + length};
    uint64_t form = varint_get(&in);
    Span text;
    char *spec =
        get_text(&in, &text, error) ? memory_copy_text(text.start, text.length, error) : NULL;
    Network *network = NULL;
    if (spec && (form > FORM_TABLES || (form == FORM_KIND && bytes_left(&in) > 0)))
        fail_damaged(error);
    else if (spec)
        network = form == FORM_KIND ? build(spec, 1, error)
                                    : get_site(&in, spec, form == FORM_TABLES, error);
    if (!network)
        error->kind = ERROR_FAILURE;
    free(spec);
    free(body);
    return network;
}
