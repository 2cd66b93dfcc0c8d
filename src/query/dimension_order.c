#include "query/dimension_order.h"

#include "query/flights.h"

#include <string.h>

enum { MOST_FLIGHTS = 1 << 17, MOST_NODES = 1 << DIMENSION_ORDER_MOST, NO_DIMENSION = UINT8_MAX };

/* Barriers and the reduction of a number often run the other way from the algorithm that they
 * serve, so messages as small as theirs count only in a run that has no others. */
enum { MOST_CONTROL_BYTES = 16 };

typedef struct {
    uint32_t count;
    uint32_t follows[DIMENSION_ORDER_MOST][DIMENSION_ORDER_MOST]; /* how often [a] led to [b] */
    uint8_t first;                                                /* of the run's first hop */
    uint8_t last_sent[MOST_NODES], last_received[MOST_NODES];     /* by node */
} DimensionSteps;

typedef struct {
    const Placement *placement;
    uint32_t flights;
    DimensionSteps of_all, of_data;
} OrderSearch;

/* A node that has not yet sent goes on from where it received, as in a tree. */
static void count_steps(DimensionSteps *steps, Route route) {
    NodeId from = route.from, to = route.to;
    if (from == to)
        return;
    bool one_hop = network_hops(route.network, from, to) == 1;
    uint8_t before = !one_hop                                 ? NO_DIMENSION
                     : steps->last_sent[from] != NO_DIMENSION ? steps->last_sent[from]
                                                              : steps->last_received[from];
    for (ChannelId channel; route_next(&route, &channel);) {
        uint8_t dimension = (uint8_t)(channel % route.network->dimensions);
        if (before != NO_DIMENSION && before != dimension) {
            steps->follows[before][dimension]++;
            steps->count++;
        }
        if (steps->first == NO_DIMENSION)
            steps->first = dimension;
        before = dimension;
    }
    steps->last_sent[from] = steps->last_received[to] = one_hop ? before : NO_DIMENSION;
}

static bool visit(void *context, const Flight *flight) {
    OrderSearch *search = context;
    const Message *message = &flight->message;
    Route route = placement_route(search->placement, message->source, message->destination);
    count_steps(&search->of_all, route);
    if (message->bytes > MOST_CONTROL_BYTES)
        count_steps(&search->of_data, route);
    return ++search->flights < MOST_FLIGHTS;
}

/* What counts for an order. Ties go to the one that starts as the run does, since repeated rounds
 * can make all its rotations equal, and then to one that goes steadily up or down. */
enum { WEIGHT_OF_STEP = 64, WEIGHT_OF_START = 32, WEIGHT_OF_NEIGHBOURS = 1 };

static uint32_t step_weight(const DimensionSteps *steps, uint32_t from, uint32_t to) {
    return WEIGHT_OF_STEP * steps->follows[from][to] +
           (from + 1 == to || to + 1 == from ? WEIGHT_OF_NEIGHBOURS : 0);
}

/* The heaviest path through all dimensions, by the method of Held and Karp. */
static void find_heaviest(const DimensionSteps *steps, uint32_t count, uint8_t *order) {
    /* The weight that can still be gained after visiting a set, when standing at one of its own. */
    uint32_t gain[MOST_NODES][DIMENSION_ORDER_MOST] = {{0}};
    uint32_t all = (1U << count) - 1;
    for (uint32_t set = all; set-- > 1;)
        for (uint32_t at = 0; at < count; at++)
            for (uint32_t next = 0; next < count; next++)
                if (!(set >> next & 1))
                    gain[set][at] = GREATER(gain[set][at], step_weight(steps, at, next) +
                                                               gain[set | 1U << next][next]);
    for (uint32_t place = 0, set = 0; place < count; set |= 1U << order[place++]) {
        int64_t best = -1;
        for (uint32_t next = 0; next < count; next++) {
            int64_t weight = gain[set | 1U << next][next];
            if (place > 0)
                weight += step_weight(steps, order[place - 1], next);
            else if (next == steps->first && weight >= WEIGHT_OF_STEP)
                weight += WEIGHT_OF_START;
            if (!(set >> next & 1) && weight > best) {
                best = weight;
                order[place] = (uint8_t)next;
            }
        }
    }
}

bool dimension_order_find(const Index *index, uint8_t order[DIMENSION_ORDER_MOST], Error *error) {
    const Model *model = index_model(index);
    const Network *network = model->placement.network;
    for (uint32_t i = 0; i < DIMENSION_ORDER_MOST; i++)
        order[i] = (uint8_t)i;
    if (!network->is_hypercube || network->dimensions > DIMENSION_ORDER_MOST)
        return true;
    DimensionSteps none = {.first = NO_DIMENSION};
    memset(none.last_sent, NO_DIMENSION, sizeof none.last_sent);
    memset(none.last_received, NO_DIMENSION, sizeof none.last_received);
    OrderSearch search = {&model->placement, 0, none, none};
    if (!flights_visit(index, model->range, visit, &search, error))
        return false;
    find_heaviest(search.of_data.count > 0 ? &search.of_data : &search.of_all, network->dimensions,
                  order);
    return true;
}
