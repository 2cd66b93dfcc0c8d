#include "merge/anomalies.h"

#include "base/minmax.h"
#include "base/span.h"

void tally_add(AnomalyTally *tally, uint32_t example) {
    size_t kept = (size_t)LESSER(tally->count, TALLY_EXAMPLES), place = kept;
    tally->count++;
    for (; place > 0 && tally->examples[place - 1] > example; place--)
        if (place < TALLY_EXAMPLES)
            tally->examples[place] = tally->examples[place - 1];
    if (place < TALLY_EXAMPLES)
        tally->examples[place] = example;
}

AnomalyTally anomalies_total(const Anomalies *anomalies, Anomaly anomaly) {
    AnomalyTally sum = {0};
    uint64_t count = 0;
    for (size_t worker = 0; worker < PARALLEL_MOST_WORKERS; worker++) {
        const AnomalyTally *part = &anomalies->tallies[worker][anomaly];
        for (size_t i = 0; i < LESSER(part->count, TALLY_EXAMPLES); i++)
            tally_add(&sum, part->examples[i]);
        count += part->count;
    }
    sum.count = count;
    return sum;
}

bool anomalies_count(const Anomalies *anomalies, Anomaly anomaly, Group *group, uint64_t *count,
                     Error *error) {
    *count = anomalies_total(anomalies, anomaly).count;
    return group_sum(group, count, 1, error);
}

ShortText node_text(Rank rank) {
    ShortText text = {""};
    if (rank >= 0)
        text_append(text.text, sizeof text.text, "node %d", rank);
    else
        text_append(text.text, sizeof text.text,
                    rank == RANK_FRONT_END ? "the host" : "an unknown node");
    return text;
}
