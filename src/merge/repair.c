/* Counts the messages that run backwards. */
#include "merge/merger.h"

bool merger_repair_clocks(Merger *merger, Error *error) {
    merger->info.health.reversed_before = 0;
    for (uint32_t i = 0; i < merger->match_count; i++) {
        const Match *match = &merger->matches[i];
        uint32_t end = match_first_end(match);
        merger->info.health.reversed_before +=
            end != NOWHERE && merger->steps[end].time < merger->steps[match->send].time;
        if (!merger_tick(merger, "Checking clocks", i, merger->match_count, error))
            return false;
    }
    return true;
}
