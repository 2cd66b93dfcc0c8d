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

void running_totals_add(RunningTotals *sum, const RunningTotals *other, uint64_t sign) {
    for (unsigned activity = ACTIVITY_COMPUTE; activity < ACTIVITY_COUNT; activity++)
        integral_add(&sum->ranks[activity], other->ranks[activity], sign);
    sum->messages += sign * other->messages;
}

uint8_t *machine_totals_put(uint8_t *out, const MachineTotals *totals, Nanos time) {
    out = integral_put(running_totals_put(out, &totals->running, time), totals->flights, time);
    return varint_put(varint_put(out, totals->under_way), totals->bytes);
}

void machine_totals_get(VarintReader *reader, MachineTotals *totals, Nanos time) {
    running_totals_get(reader, &totals->running, time);
    totals->flights = integral_get(reader, time);
    totals->under_way = varint_get(reader);
    totals->bytes = varint_get(reader);
}

void machine_totals_add(MachineTotals *sum, const MachineTotals *other, uint64_t sign) {
    running_totals_add(&sum->running, &other->running, sign);
    integral_add(&sum->flights, other->flights, sign);
    sum->under_way += sign * other->under_way;
    sum->bytes += sign * other->bytes;
}

unsigned running_totals_group_shift(uint32_t rank_count) {
    unsigned shift = 0;
    while (rank_count >> shift > MOST_GROUPS)
        shift++;
    return shift;
}

uint32_t running_totals_group_count(uint32_t rank_count) {
    unsigned shift = running_totals_group_shift(rank_count);
    return (rank_count + (1U << shift) - 1) >> shift;
}
