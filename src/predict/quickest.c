#include "predict/quickest.h"

#include "base/memory.h"

/* Usual shapers save up for a few packets. More would explain away a wrong link speed. */
#define LARGEST_BURST 65536.0

/* A cost may exceed a time by this factor, as a message's envelope is not in its size. */
#define SLACK 1.002

void quickest_add(QuickestMessages *quickest, uint64_t bytes, uint32_t hops, Nanos time) {
    QuickMessage added = {(double)bytes, hops, (double)time / NANOS_PER_SECOND};
    uint32_t size = (uint32_t)(63 - __builtin_clzll(bytes | 1));
    QuickMessage *kept = &quickest->classes[LESSER(size, QUICKEST_SIZES - 1) * QUICKEST_HOPS +
                                            LESSER(hops - 1, QUICKEST_HOPS - 1)];
    if (time > 0 && (kept->seconds == 0 ||
                     (added.bytes + 1) * kept->seconds > (kept->bytes + 1) * added.seconds))
        *kept = added;
}

double quickest_burst(const QuickestMessages *quickest, double bandwidth) {
    double burst = 0;
    for (size_t i = 0; i < COUNT_OF(quickest->classes); i++)
        burst =
            GREATER(burst, quickest->classes[i].bytes - quickest->classes[i].seconds * bandwidth);
    return LESSER(burst, LARGEST_BURST);
}

/* The sum of each message's cost over its time; 0 if any cost is too high. */
static double closeness(const QuickMessage *messages, size_t count, LoneCost cost) {
    double sum = 0;
    for (const QuickMessage *at = messages; at < messages + count; at++) {
        double share = (cost.of_byte * at->bytes + cost.latency * at->hops) / at->seconds;
        if (share > SLACK)
            return 0;
        sum += share;
    }
    return sum;
}

/* The best cost is exact for two of the messages. */
LoneCost quickest_cost(const QuickestMessages *quickest, bool per_hop) {
    QuickMessage messages[COUNT_OF(quickest->classes)];
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(messages); i++) {
        messages[count] = quickest->classes[i];
        messages[count].hops = per_hop ? messages[count].hops : 1;
        count += messages[count].seconds > 0;
    }
    LoneCost best = {0};
    double closest = 0;
    for (const QuickMessage *a = messages; a < messages + count; a++)
        for (const QuickMessage *b = messages; b < a; b++) {
            double determinant = a->bytes * b->hops - b->bytes * a->hops;
            if (determinant == 0)
                continue;
            LoneCost cost = {(a->seconds * b->hops - b->seconds * a->hops) / determinant,
                             (a->bytes * b->seconds - b->bytes * a->seconds) / determinant};
            double close =
                cost.of_byte > 0 && cost.latency > 0 ? closeness(messages, count, cost) : 0;
            best = close > closest ? cost : best;
            closest = GREATER(closest, close);
        }
    return best;
}
