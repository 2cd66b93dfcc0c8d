/* Positions go by port (dimension and direction), then by row, then by the coordinate in the row.
 */
#include "network/route_tree.h"

#include "base/memory.h"
#include "base/minmax.h"
#include "network/topologies/cartesian.h"

#include <stdlib.h>

enum { MOST_TREE_CHANNELS = 1 << 21 };

/* A channel's number is the sum of `added` from the root down to its leaf. The other two are the
 * extremes of those sums from this node down, and may be negative. */
typedef struct {
    uint64_t added;
    int64_t least, most;
} RouteTreeNode;

/* Node 1 is the root, and node i has the children 2i and 2i + 1. */
struct RouteTree {
    const Network *network;
    uint32_t leaf_count; /* a power of two */
    RouteTreeNode *nodes;
};

bool network_suits_route_tree(const Network *network) {
    return network_is_cartesian(network) && !network->is_hypercube &&
           network->channel_slots <= MOST_TREE_CHANNELS;
}

static uint32_t position_of(const Network *network, ChannelId channel) {
    uint32_t port = channel % network->most_degree, node = channel / network->most_degree;
    uint32_t size = cartesian_size(network, port / 2), stride = cartesian_stride(network, port / 2);
    uint32_t row = node / stride / size * stride + node % stride;
    return port * network->node_count + row * size + node / stride % size;
}

ChannelId route_tree_channel_at(const Network *network, uint32_t position) {
    uint32_t port = position / network->node_count, place = position % network->node_count;
    uint32_t size = cartesian_size(network, port / 2), stride = cartesian_stride(network, port / 2);
    uint32_t row = place / size,
             node = (row / stride * size + place % size) * stride + row % stride;
    return node * network->most_degree + port;
}

size_t route_runs(Route route, ChannelRun runs[MOST_ROUTE_RUNS]) {
    const Network *network = route.network;
    size_t count = 0;
    ChannelId channel;
    for (Route step = route; route_next(&step, &channel); step = route) {
        uint32_t dimension = network_channel_dimension(network, channel);
        uint32_t from = cartesian_coordinate(network, route.at, dimension);
        uint32_t to = cartesian_coordinate(network, route.to, dimension);
        uint32_t row = position_of(network, channel) - from;
        ChannelRun run = channel % 2 ? (ChannelRun){row + to + 1, row + from + 1}
                                     : (ChannelRun){row + from, row + to};
        if (run.first > run.end) { /* it goes round the end of a ring */
            runs[count++] = (ChannelRun){run.first, row + cartesian_size(network, dimension)};
            run.first = row;
        }
        runs[count++] = run;
        route.at += (to - from) * cartesian_stride(network, dimension);
    }
    return count;
}

static inline int64_t plus(int64_t value, uint64_t amount) {
    return (int64_t)((uint64_t)value + amount);
}

static inline void update_extremes(RouteTreeNode *nodes, size_t at) {
    nodes[at].least = plus(LESSER(nodes[2 * at].least, nodes[2 * at + 1].least), nodes[at].added);
    nodes[at].most = plus(GREATER(nodes[2 * at].most, nodes[2 * at + 1].most), nodes[at].added);
}

RouteTree *route_tree_new(const Network *network,
                          uint64_t (*initial)(const void *context, ChannelId channel),
                          const void *context, Error *error) {
    RouteTree *tree = memory_new(1, sizeof *tree, error);
    if (!tree)
        return NULL;
    for (*tree = (RouteTree){network, 1}; tree->leaf_count < network->channel_slots;)
        tree->leaf_count *= 2;
    if (!(tree->nodes = memory_new(2 * (size_t)tree->leaf_count, sizeof *tree->nodes, error))) {
        free(tree);
        return NULL;
    }
    for (ChannelId channel = 0; channel < network->channel_slots; channel++) {
        uint64_t value = initial(context, channel);
        if (value > 0)
            tree->nodes[tree->leaf_count + position_of(network, channel)] =
                (RouteTreeNode){value, (int64_t)value, (int64_t)value};
    }
    for (size_t at = tree->leaf_count; at-- > 1;)
        update_extremes(tree->nodes, at);
    return tree;
}

void route_tree_free(RouteTree *tree) {
    if (tree)
        free(tree->nodes);
    free(tree);
}

/* Node `at` covers `whole`, which overlaps the run. Returns the run's greatest sum from there down.
 */
static int64_t add_below(RouteTreeNode *nodes, size_t at, ChannelRun whole, ChannelRun run,
                         uint64_t amount) {
    RouteTreeNode *node = &nodes[at];
    if (run.first <= whole.first && whole.end <= run.end) {
        *node = (RouteTreeNode){node->added + amount, plus(node->least, amount),
                                plus(node->most, amount)};
        return node->most;
    }
    uint32_t middle = (whole.first + whole.end) / 2;
    int64_t lower = INT64_MIN, upper = INT64_MIN;
    if (run.first < middle)
        lower = add_below(nodes, 2 * at, (ChannelRun){whole.first, middle}, run, amount);
    if (run.end > middle)
        upper = add_below(nodes, 2 * at + 1, (ChannelRun){middle, whole.end}, run, amount);
    update_extremes(nodes, at);
    return plus(GREATER(lower, upper), node->added);
}

uint64_t route_tree_add(RouteTree *tree, const ChannelRun *runs, size_t count, uint64_t amount) {
    int64_t most = 0;
    for (size_t i = 0; i < count; i++) {
        if (runs[i].first == runs[i].end)
            continue;
        int64_t own = add_below(tree->nodes, 1, (ChannelRun){0, tree->leaf_count}, runs[i], amount);
        most = GREATER(most, own);
    }
    return (uint64_t)most;
}

uint64_t route_tree_get(const RouteTree *tree, ChannelId channel) {
    uint64_t sum = 0;
    for (size_t at = tree->leaf_count + position_of(tree->network, channel); at > 0; at /= 2)
        sum += tree->nodes[at].added;
    return sum;
}

typedef struct {
    const RouteTreeNode *nodes;
    ChannelRun run;
    void (*visit)(void *context, ChannelRun zeros);
    void *context;
} ZeroSearch;

/* `above` is the sum of `added` over the node's ancestors. */
static void find_zeros(const ZeroSearch *search, size_t at, ChannelRun whole, uint64_t above) {
    const RouteTreeNode *node = &search->nodes[at];
    ChannelRun part = {GREATER(whole.first, search->run.first), LESSER(whole.end, search->run.end)};
    if (part.first >= part.end || plus(node->least, above) != 0)
        return;
    if (node->most == node->least) {
        search->visit(search->context, part);
        return;
    }
    uint32_t middle = (whole.first + whole.end) / 2;
    find_zeros(search, 2 * at, (ChannelRun){whole.first, middle}, above + node->added);
    find_zeros(search, 2 * at + 1, (ChannelRun){middle, whole.end}, above + node->added);
}

void route_tree_visit_zeros(const RouteTree *tree, ChannelRun run,
                            void (*visit)(void *context, ChannelRun zeros), void *context) {
    find_zeros(&(ZeroSearch){tree->nodes, run, visit, context}, 1,
               (ChannelRun){0, tree->leaf_count}, 0);
}
