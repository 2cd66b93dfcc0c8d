#include "network/topologies/fat_tree.h"

#include "base/memory.h"
#include "base/minmax.h"
#include "network/fabric.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CHILDREN, PARENTS, CABLES, LIST_COUNT };

/* The sizes as the user wrote them, from level 1 up. */
typedef struct {
    size_t height;
    uint64_t lists[LIST_COUNT][FAT_TREE_MOST_LEVELS];
} FatTreeSizes;

/* A route climbs until it is above its destination, which chooses the parent and the cable. On the
 * way down the source chooses among parallel cables. */
static ChannelId next_channel(const void *state, NodeId from, VertexId at, NodeId to) {
    const FatTree *tree = state;
    const FatTreeLevel *level = &tree->levels[tree->height];
    while (at < level->first_vertex)
        level--;
    uint32_t position = at - level->first_vertex, subtree = position / level->peers;
    if (subtree != to / level->nodes_below) {
        const FatTreeLevel *above = level + 1;
        uint32_t choice = to / level->peers % (above->parents * above->cables);
        uint32_t link = position * above->parents + choice % above->parents;
        return fabric_channel(above->first_cable + link * above->cables + choice / above->parents,
                              false);
    }
    const FatTreeLevel *below = level - 1;
    uint32_t child = position % below->peers + to / below->nodes_below * below->peers;
    uint32_t link = child * level->parents + position / below->peers % level->parents;
    return fabric_channel(level->first_cable + link * level->cables + from % level->cables, true);
}

const FatTree *network_fat_tree(const Network *network) {
    bool is_one = network_is_fabric(network) && fabric_router(network)->next == next_channel;
    return is_one ? fabric_router(network)->state : NULL;
}

/* The least tree with two levels, or three for many nodes, whose switches have equally many
 * children. */
static void choose_sizes(uint32_t least_nodes, FatTreeSizes *sizes) {
    sizes->height = least_nodes > 1024 ? 3 : 2;
    uint64_t children = 1, below = 1; /* the nodes under one child of a top switch */
    while (children < 2 || below * children < least_nodes) {
        children++;
        below = sizes->height == 3 ? children * children : children;
    }
    uint64_t top = GREATER((least_nodes + below - 1) / below, 2);
    for (size_t l = 0; l < sizes->height; l++)
        sizes->lists[CHILDREN][l] = l + 1 < sizes->height ? children : top;
}

/* Returns how many lists there were, or 0 for a bad text. */
static size_t parse_lists(Span text, FatTreeSizes *sizes) {
    bool simgrid = memchr(text.start, ';', text.length) != NULL;
    uint64_t height = 0;
    size_t count = 0;
    for (bool more = true; more;) {
        const char *end = memchr(text.start, simgrid ? ';' : '/', text.length);
        Span part = {text.start, end ? (size_t)(end - text.start) : text.length};
        more = end != NULL;
        text = (Span){text.start + part.length + more, text.length - part.length - more};
        if (simgrid && height == 0) {
            if (network_parse_sizes(part, &height, 1) != 1)
                return 0;
            continue;
        }
        if (count == LIST_COUNT)
            return 0;
        sizes->height = network_parse_sizes(part, sizes->lists[count++], FAT_TREE_MOST_LEVELS);
        height = height ? height : sizes->height;
        if (sizes->height != height || height == 0)
            return 0;
    }
    /* A lone number is what a shell leaves of SimGrid's spelling if it is not in quotes. */
    return (simgrid && count < LIST_COUNT) || (count == 1 && height == 1) ? 0 : count;
}

static bool parse_sizes(Span text, uint32_t least_nodes, FatTreeSizes *sizes, Error *error) {
    size_t given = 1;
    if (text.start)
        given = parse_lists(text, sizes);
    else
        choose_sizes(least_nodes, sizes);
    if (given == 0)
        return FAIL_USAGE(error,
                          "'%.*s' is not a fat tree. Give the children and the parents at each "
                          "level, as in fattree:6x4/1x3 or, in quotes, 'fattree:2;6,4;1,3;1,1'",
                          SPAN_SHOWN(text));
    if (sizes->height > FAT_TREE_MOST_LEVELS)
        return FAIL_USAGE(error, "a fat tree has at most %d levels", FAT_TREE_MOST_LEVELS);
    for (size_t l = 0; l < sizes->height; l++) {
        if (given <= PARENTS)
            sizes->lists[PARENTS][l] = l == 0 ? 1 : sizes->lists[CHILDREN][l - 1];
        if (given <= CABLES)
            sizes->lists[CABLES][l] = 1;
    }
    return true;
}

/* A product that stops growing once it is past every limit. */
static uint64_t times(uint64_t a, uint64_t b) {
    return LESSER(a, UINT32_MAX >> 4) * LESSER(b, UINT32_MAX >> 4);
}

static bool lay_out_levels(const FatTreeSizes *sizes, FatTree *tree, FabricPlan *plan,
                           Error *error) {
    uint64_t nodes = 1, switches = 0, cables = 0;
    for (size_t l = 0; l < sizes->height; l++)
        nodes = times(nodes, sizes->lists[CHILDREN][l]);
    tree->height = (uint32_t)sizes->height;
    tree->levels[0] = (FatTreeLevel){.nodes_below = 1, .peers = 1};
    for (uint64_t l = 0, width = nodes; l < sizes->height; l++) {
        uint64_t children = sizes->lists[CHILDREN][l], parents = sizes->lists[PARENTS][l];
        tree->levels[l + 1] = (FatTreeLevel){
            .children = (uint32_t)children,
            .parents = (uint32_t)parents,
            .cables = (uint32_t)sizes->lists[CABLES][l],
            .nodes_below = tree->levels[l].nodes_below * (uint32_t)children,
            .peers = tree->levels[l].peers * (uint32_t)parents,
            .first_vertex = (VertexId)(nodes + switches),
            .first_cable = (uint32_t)cables,
        };
        cables += times(times(width, parents), sizes->lists[CABLES][l]);
        width = times(width / children, parents);
        switches += width;
        if (!fabric_check_size(nodes, switches, cables, error))
            return false;
    }
    plan->node_count = (uint32_t)nodes;
    plan->switch_count = (uint32_t)switches;
    plan->cable_count = cables;
    return true;
}

static void list_cables(const FatTree *tree, Cable *cable) {
    for (uint32_t l = 1; l <= tree->height; l++) {
        const FatTreeLevel *level = &tree->levels[l], *below = level - 1;
        for (uint32_t child = 0; child < level->first_vertex - below->first_vertex; child++) {
            uint32_t first_parent =
                child % below->peers + child / below->peers / level->children * level->peers;
            for (uint32_t i = 0; i < level->parents * level->cables; i++)
                *cable++ =
                    (Cable){{below->first_vertex + child, level->first_vertex + first_parent +
                                                              i / level->cables * below->peers}};
        }
    }
}

static bool name_switches(Network *network, const FatTree *tree, Error *error) {
    uint32_t level = 1;
    for (VertexId vertex = network->node_count; vertex < network_vertex_count(network); vertex++) {
        level += level < tree->height && vertex == tree->levels[level + 1].first_vertex;
        ShortText name = {""};
        if (level <= 2 || level == tree->height)
            text_append(name.text, sizeof name.text, "%s",
                        level == 1   ? "leaf"
                        : level == 2 ? "spine"
                                     : "core");
        else
            text_append(name.text, sizeof name.text, "level%u.", level);
        text_append(name.text, sizeof name.text, "%u", vertex - tree->levels[level].first_vertex);
        if (!network_set_name(network, vertex, span_of(name.text), error))
            return false;
    }
    return true;
}

/* In SimGrid's spelling. */
static void write_spec(const FatTreeSizes *sizes, char *spec, size_t size) {
    snprintf(spec, size, "fattree:%zu", sizes->height);
    for (size_t list = 0; list < LIST_COUNT; list++)
        for (size_t l = 0; l < sizes->height; l++)
            text_append(spec, size, "%c%u", l ? ',' : ';', (uint32_t)sizes->lists[list][l]);
}

Network *fat_tree_build(Span text, uint32_t least_nodes, Error *error) {
    FatTreeSizes sizes = {0};
    char spec[256];
    FabricPlan plan = {spec};
    FatTree *tree = memory_new(1, sizeof *tree, error);
    if (tree && parse_sizes(text, least_nodes, &sizes, error) &&
        lay_out_levels(&sizes, tree, &plan, error))
        plan.cables = memory_new(plan.cable_count, sizeof(Cable), error);
    Network *network = NULL;
    if (plan.cables) {
        write_spec(&sizes, spec, sizeof spec);
        list_cables(tree, plan.cables);
        network = fabric_new(&plan, error);
    }
    if (!network) {
        free(tree);
        return NULL;
    }
    fabric_set_router(network, (Router){next_channel, free, tree});
    text_append(network->title.text, sizeof network->title.text, "%s-node fat tree",
                number_grouped(network->node_count).text);
    if (name_switches(network, tree, error))
        return network;
    network_release(network);
    return NULL;
}
