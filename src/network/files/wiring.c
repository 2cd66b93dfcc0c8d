#include "network/files/wiring.h"

#include "base/memory.h"
#include "network/fabric.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

void wiring_free(Wiring *wiring) {
    for (size_t i = 0; i < wiring->vertex_count; i++)
        free(wiring->vertices[i].name);
    free(wiring->vertices);
    free(wiring->cables);
    map_free(&wiring->by_name);
}

bool wiring_vertex(Wiring *wiring, Span name, bool is_switch, uint64_t line, uint32_t *position,
                   Error *error) {
    char clean[UTF8_CLEAN_GROWTH * VERTEX_NAME_SIZE];
    size_t length = utf8_clean(name, clean, sizeof clean);
    while (length > 0 && clean[length - 1] == ' ')
        length--;
    if (length >= VERTEX_NAME_SIZE)
        return FAIL(error, "the name '%.40s...' is longer than %d bytes", clean,
                    VERTEX_NAME_SIZE - 1);
    uint64_t *slot =
        map_insert(&wiring->by_name, XXH3_64bits_withSeed(clean, length, is_switch), error);
    if (!slot)
        return false;
    if (*slot == 0) {
        if (wiring->vertex_count == (size_t)NETWORK_MOST_NODES + FABRIC_MOST_SWITCHES)
            return FAIL(error,
                        "a network has at most 1,048,576 (2^20) nodes, and as many switches");
        if (!ARRAY_RESERVE(wiring->vertices, wiring->vertex_capacity, wiring->vertex_count + 1,
                           error))
            return false;
        char *copy = memory_copy_text(clean, length, error);
        if (!copy)
            return false;
        wiring->vertices[wiring->vertex_count++] = (WiringVertex){copy, is_switch, .line = line};
        *slot = wiring->vertex_count;
    }
    *position = (uint32_t)(*slot - 1);
    return true;
}

bool wiring_add_cable(Wiring *wiring, WiringCable cable, Error *error) {
    if (cable.ends[0] == cable.ends[1])
        return FAIL(error, "'%s' is joined to itself", wiring->vertices[cable.ends[0]].name);
    if (!fabric_check_size(0, 0, wiring->cable_count + 1, error) ||
        !ARRAY_RESERVE(wiring->cables, wiring->cable_capacity, wiring->cable_count + 1, error))
        return false;
    wiring->cables[wiring->cable_count++] = cable;
    return true;
}

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

/* Compares runs of digits as numbers, so that n2 comes before n10. */
static int compare_naturally(const char *a, const char *b) {
    while (*a && *b) {
        size_t length = 1;
        if (ascii_is_digit(*a) && ascii_is_digit(*b)) {
            a += strspn(a, "0");
            b += strspn(b, "0");
            length = strspn(a, "0123456789");
            size_t other = strspn(b, "0123456789");
            if (length != other)
                return ORDER(length, other);
        }
        int order = memcmp(a, b, length);
        if (order)
            return order;
        a += length;
        b += length;
    }
    return strcmp(a, b);
}

static int by_kind(const WiringVertex *a, const WiringVertex *b) {
    return ORDER(2 * a->is_switch + a->nameless, 2 * b->is_switch + b->nameless);
}

static int by_kind_and_position(const void *left, const void *right) {
    const WiringVertex *a = *(WiringVertex *const *)left, *b = *(WiringVertex *const *)right;
    return by_kind(a, b) ? by_kind(a, b) : ORDER(a, b);
}

static int by_kind_and_name(const void *left, const void *right) {
    const WiringVertex *a = *(WiringVertex *const *)left, *b = *(WiringVertex *const *)right;
    int order = by_kind(a, b) ? by_kind(a, b) : compare_naturally(a->name, b->name);
    return order ? order : strcmp(a->name, b->name);
}

static bool number_vertices(Wiring *wiring, uint32_t *node_count, Error *error) {
    WiringVertex **order = memory_new(wiring->vertex_count, sizeof(WiringVertex *), error);
    if (!order)
        return false;
    for (size_t i = 0; i < wiring->vertex_count; i++)
        order[i] = &wiring->vertices[i];
    qsort(order, wiring->vertex_count, sizeof(WiringVertex *),
          wiring->sort_by_name ? by_kind_and_name : by_kind_and_position);
    for (VertexId id = 0; id < wiring->vertex_count; id++) {
        order[id]->id = id;
        *node_count += !order[id]->is_switch;
    }
    free(order);
    return true;
}

static int by_ends(const void *left, const void *right) {
    const WiringCable *a = left, *b = right;
    for (size_t end = 0; end < 2; end++)
        if (a->ends[end] != b->ends[end])
            return ORDER(a->ends[end], b->ends[end]);
    if (a->ports[0] != b->ports[0])
        return ORDER(a->ports[0], b->ports[0]);
    return a->ports[1] != b->ports[1] ? ORDER(a->ports[1], b->ports[1])
                                      : ORDER(a->bandwidth, b->bandwidth);
}

/* Each cable then starts at its lower end, and the order of the file's lines does not matter. */
static void sort_cables(Wiring *wiring) {
    for (size_t i = 0; i < wiring->cable_count; i++) {
        WiringCable old = wiring->cables[i], *cable = &wiring->cables[i];
        bool turn = wiring->vertices[old.ends[0]].id > wiring->vertices[old.ends[1]].id;
        for (size_t end = 0; end < 2; end++) {
            cable->ends[end] = wiring->vertices[old.ends[end ^ turn]].id;
            cable->ports[end] = old.ports[end ^ turn];
            cable->lids[end] = old.lids[end ^ turn];
        }
    }
    qsort(wiring->cables, wiring->cable_count, sizeof *wiring->cables, by_ends);
}

/* The commonest speed of the cables that start below `limit`, or 0 if none has a speed. */
static bool commonest_speed(const Wiring *wiring, VertexId limit, double *speed, Error *error) {
    Map counts = {0};
    uint64_t most = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < wiring->cable_count && wiring->cables[i].ends[0] < limit; i++) {
        double own = wiring->cables[i].bandwidth;
        if (own == 0)
            continue;
        uint64_t *count = map_insert(&counts, (uint64_t)own, error);
        ok = count != NULL;
        if (ok && ++*count > most) {
            most = *count;
            *speed = own;
        }
    }
    map_free(&counts);
    return ok;
}

Network *wiring_finish(Wiring *wiring, Error *error) {
    FabricPlan plan = {wiring->path, .cable_count = wiring->cable_count};
    if (!number_vertices(wiring, &plan.node_count, error))
        return NULL;
    if (plan.node_count == 0 || plan.cable_count == 0) {
        error_set(error, ERROR_FAILURE, "it has no %s", plan.cable_count ? "hosts" : "links");
        return NULL;
    }
    plan.switch_count = (uint32_t)wiring->vertex_count - plan.node_count;
    sort_cables(wiring);
    double speed = 0;
    if (!commonest_speed(wiring, plan.node_count, &speed, error) ||
        (speed == 0 && !commonest_speed(wiring, UINT32_MAX, &speed, error)))
        return NULL;
    plan.cables = memory_new(plan.cable_count, sizeof(Cable), error);
    if (!plan.cables)
        return NULL;
    for (size_t i = 0; i < plan.cable_count; i++) {
        const WiringCable *cable = &wiring->cables[i];
        plan.cables[i] = (Cable){{cable->ends[0], cable->ends[1]},
                                 speed > 0 ? (float)(cable->bandwidth / speed) : 0};
    }
    Network *network = fabric_new(&plan, error);
    for (size_t i = 0; network && i < wiring->vertex_count; i++) {
        const WiringVertex *vertex = &wiring->vertices[i];
        network->bandwidth = speed;
        if (!network_set_name(network, vertex->id, span_of(vertex->name), error)) {
            network_release(network);
            return NULL;
        }
    }
    return network;
}
