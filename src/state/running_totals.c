#include "state/running_totals.h"

enum { MOST_GROUPS = 1024 };

uint8_t *running_totals_put(uint8_t *out, const RunningTotals *running, Nanos time) {
    uint8_t *present = out++;
    *present = 0;
    for (unsigned activity = ACTIVITY_COMPUTE; activity < ACTIVITY_COUNT; activity++) {
        Integral ranks = running->ranks[activity];
        if (ranks.level || ranks.base) {
            *present |= (uint8_t)(1U << activity);
            out = integral_put(out, ranks, time);
        }
    }
    return varint_put(out, running->messages);
}

void running_totals_get(VarintReader *reader, RunningTotals *running, Nanos time) {
    uint64_t present = varint_get(reader);
    for (unsigned activity = 0; activity < ACTIVITY_COUNT; activity++)
        running->ranks[activity] =
            present >> activity & 1 ? integral_get(reader, time) : (Integral){0};
    running->messages = varint_get(reader);
}

unsigned running_totals_group_shift(uint32_t rank_count) {
    unsigned shift = 0;
    while (rank_count >> shift > MOST_GROUPS)
        shift++;
    return shift;
}
