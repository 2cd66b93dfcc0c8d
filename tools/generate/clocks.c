#include "tools/generate/clocks.h"

#include "base/random.h"

static int64_t draw_within(Random *random, int64_t limit) {
    return (int64_t)random_below(random, 2 * (uint64_t)limit + 1) - limit;
}

NodeClock clock_of_node(ClockLimits limits, uint64_t seed, uint32_t node) {
    if (node == 0)
        return (NodeClock){0, 0};
    Random random = {map_mix(map_mix(~seed) + node)};
    Nanos offset = draw_within(&random, limits.offset);
    return (NodeClock){offset, draw_within(&random, limits.drift)};
}

Nanos clock_reading(NodeClock clock, Nanos time) {
    int64_t seconds = time / NANOS_PER_SECOND, rest = time % NANOS_PER_SECOND;
    return time + clock.offset + seconds * clock.drift + rest * clock.drift / NANOS_PER_SECOND;
}
