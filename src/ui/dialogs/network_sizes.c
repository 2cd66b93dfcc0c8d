#include "ui/dialogs/network_sizes.h"

#include "base/memory.h"
#include "base/minmax.h"
#include "network/topologies/cartesian.h"
#include "network/topologies/dragonfly.h"
#include "network/topologies/fat_tree.h"

#include <string.h>

enum { LEAF_HOSTS, LEAVES, LEAF_UPLINKS, PODS, SPINE_UPLINKS };

typedef struct {
    const char *kind;
    const char *labels[NETWORK_MOST_SIZES];
    size_t needed; /* this many of the first sizes must be given */
    const char *hint;
    void (*spell)(const uint32_t *size, NetworkSpec *spec); /* appends what follows the colon */
    NetworkSizes (*measure)(const Network *network);
    bool needs_sizes; /* the kind cannot choose its own */
} SizeScheme;

/* The sizes that are given, as "4x4x2". */
static void spell_product(const uint32_t *size, NetworkSpec *spec) {
    for (size_t i = 0; i < NETWORK_MOST_SIZES; i++)
        if (size[i])
            text_append(spec->text, sizeof spec->text, "%s%u", i ? "x" : "", size[i]);
}

static void spell_fat_tree(const uint32_t *size, NetworkSpec *spec) {
    uint32_t leaf_up = size[LEAF_UPLINKS] ? size[LEAF_UPLINKS] : size[LEAF_HOSTS];
    uint32_t spine_up = size[SPINE_UPLINKS] ? size[SPINE_UPLINKS] : size[LEAVES];
    text_append(spec->text, sizeof spec->text, "%ux%u", size[LEAF_HOSTS], size[LEAVES]);
    if (size[PODS] || size[SPINE_UPLINKS])
        text_append(spec->text, sizeof spec->text, "x%u/1x%ux%u", GREATER(size[PODS], 1U), leaf_up,
                    spine_up);
    else
        text_append(spec->text, sizeof spec->text, "/1x%u", leaf_up);
}

static void spell_dragonfly(const uint32_t *size, NetworkSpec *spec) {
    spell_product((NetworkSizes){{size[0], size[3], size[1], size[2]}}.of, spec);
}

static NetworkSizes measure_cube(const Network *network) {
    return (NetworkSizes){{network->dimensions}};
}

static NetworkSizes measure_grid(const Network *network) {
    NetworkSizes sizes = {0};
    for (uint32_t i = 0; i < network->dimensions && i < NETWORK_MOST_SIZES; i++)
        sizes.of[i] = cartesian_size(network, i);
    return sizes;
}

static NetworkSizes measure_switch(const Network *network) {
    return (NetworkSizes){{network->node_count}};
}

static NetworkSizes measure_fat_tree(const Network *network) {
    const FatTreeLevel *level = network_fat_tree(network)->levels;
    return (NetworkSizes){{level[1].children, level[2].children, level[2].parents,
                           level[3].children, level[3].parents}};
}

static NetworkSizes measure_dragonfly(const Network *network) {
    const Dragonfly *fly = network_dragonfly(network);
    return (NetworkSizes){
        {fly->groups, fly->routers, fly->nodes, fly->chassis > 1 ? fly->chassis : 0}};
}

#define FITS "Leave all empty for a size that fits the trace."
#define GRID_HINT "The number of nodes along each dimension that it has."

/* clang-format off */
static const SizeScheme schemes[] = {
    {"hypercube", {"Dimensions"}, 1, "Leave it empty for a size that fits the trace.",
     spell_product, measure_cube},
    {"torus", {"X", "Y", "Z", "4th", "5th"}, 1, GRID_HINT, spell_product, measure_grid, true},
    {"mesh", {"X", "Y", "Z", "4th", "5th"}, 1, GRID_HINT, spell_product, measure_grid, true},
    {"switch", {"Hosts"}, 1, "Leave it empty for a size that fits the trace.",
     spell_product, measure_switch},
    {"fattree", {"Hosts a leaf", "Leaves a pod", "Leaf uplinks", "Pods", "Spine uplinks"}, 2,
     "Empty uplinks match the links down. Pods add a third level. " FITS,
     spell_fat_tree, measure_fat_tree},
    {"dragonfly", {"Groups", "Routers", "Hosts a router", "Chassis"}, 3,
     "Routers are counted in a group, or in each chassis if a group has several. " FITS,
     spell_dragonfly, measure_dragonfly},
};
/* clang-format on */

/* A kind with no row above is offered with no sizes. */
static const SizeScheme *scheme_of(const Topology *kind) {
    static const SizeScheme none = {.hint = ""};
    for (size_t i = 0; i < COUNT_OF(schemes); i++)
        if (strcmp(schemes[i].kind, kind->name) == 0)
            return &schemes[i];
    return &none;
}

const char *network_size_label(const Topology *kind, size_t position) {
    return position < NETWORK_MOST_SIZES ? scheme_of(kind)->labels[position] : NULL;
}

const char *network_sizes_hint(const Topology *kind) {
    return scheme_of(kind)->hint;
}

bool network_sizes_spell(const Topology *kind, const NetworkSizes *sizes, NetworkSpec *spec,
                         Error *error) {
    const SizeScheme *scheme = scheme_of(kind);
    *spec = (NetworkSpec){""};
    text_append(spec->text, sizeof spec->text, "%s", kind->name);
    if (!scheme->needs_sizes && memcmp(sizes, &(NetworkSizes){0}, sizeof *sizes) == 0)
        return true;
    for (size_t i = 0; i < scheme->needed; i++)
        if (sizes->of[i] == 0)
            return FAIL(error, "Fill in “%s”.", scheme->labels[i]);
    text_append(spec->text, sizeof spec->text, ":");
    scheme->spell(sizes->of, spec);
    return true;
}

NetworkSizes network_sizes_of(const Topology *kind, const Network *network) {
    const SizeScheme *scheme = scheme_of(kind);
    NetworkSizes sizes = scheme->measure ? scheme->measure(network) : (NetworkSizes){0};
    NetworkSpec spec;
    Error ignored;
    Network *again = network_sizes_spell(kind, &sizes, &spec, &ignored)
                         ? topology_build(spec.text, 1, &ignored)
                         : NULL;
    bool same = again && strcmp(again->spec, network->spec) == 0;
    network_release(again);
    return same ? sizes : (NetworkSizes){0};
}
