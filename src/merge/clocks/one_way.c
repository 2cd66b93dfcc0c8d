/* Where traffic runs one way only, a receiver's clock can be ahead by any amount and nothing runs
 * backwards. The sign of it is that the receiver's record starts late, and that all its messages
 * seem to take at least as long. That may also be true, so no clock is moved. */
#include "merge/clocks/clocks.h"

/* An offset of less than one part in this many of the longest record hardly shows. */
enum { VISIBLE_PART = 50 };

static const Step *first_step_of(const Merger *merger, uint32_t lane) {
    return &merger->steps[merger->first_step[lane]];
}

/* The least offset that is worth a warning, or NANOS_NEVER if no records start that far apart. */
static Nanos visible_offset(const Merger *merger) {
    Nanos earliest = NANOS_LIMIT, latest = -NANOS_LIMIT, longest = 0;
    for (uint32_t lane = 0; lane < merger->lane_count; lane++) {
        if (merger->first_step[lane] == merger->first_step[lane + 1])
            continue;
        Nanos start = first_step_of(merger, lane)->time;
        Nanos span = bounded_sum(merger->steps[merger->first_step[lane + 1] - 1].time, -start);
        earliest = LESSER(earliest, start);
        latest = GREATER(latest, start);
        longest = GREATER(longest, span);
    }
    Nanos visible = GREATER(longest / VISIBLE_PART, QUICK_ROUND_TRIP);
    return bounded_sum(latest, -earliest) > visible ? visible : NANOS_NEVER;
}

/* How far the receiver's clock seems to be ahead; 0 if nothing suggests it. */
static Nanos suspected_offset(const Clocks *clocks, uint32_t number) {
    const Merger *merger = clocks->merger;
    const Arc *arc = &clocks->graph.arcs[number];
    const Bound *bound = &clocks->bounds[number];
    const Step *sender = first_step_of(merger, arc->from),
               *receiver = first_step_of(merger, arc->to);
    /* A record that opens with a message does not show when its rank started. */
    bool shows_starts = sender->kind > EVENT_CANCEL && receiver->kind > EVENT_CANCEL;
    if (clocks->component[arc->from] == clocks->component[arc->to] ||
        (!shows_starts && bound->samples < MANY_SAMPLES))
        return 0;
    Nanos offset = bounded_sum(receiver->time, -sender->time);
    for (uint32_t i = bound->first; i < bound->first + bound->count; i++)
        offset = LESSER(offset, bounded_sum(merger->steps[clocks->points[i].second].time,
                                            -merger->steps[clocks->points[i].first].time));
    return offset;
}

bool clocks_check_one_way(Clocks *clocks, Error *error) {
    Nanos most = visible_offset(clocks->merger);
    if (most == NANOS_NEVER)
        return true;
    if (!clocks_find_bounds(clocks, error))
        return false;
    const Arc *worst = NULL;
    for (uint32_t i = 0; i < clocks->graph.arc_count; i++) {
        Nanos offset = suspected_offset(clocks, i);
        if (offset > most) {
            most = offset;
            worst = &clocks->graph.arcs[i];
        }
    }
    return !worst ||
           health_add(
               &clocks->merger->info.health, FINDING_WARNING, error,
               "Clock offsets cannot be known from this traffic, which runs one way only. "
               "The record of %s starts at least %s after that of %s, and all traffic "
               "between them takes that long. If that is an offset, flights and the whole run "
               "look too long by as much.",
               merger_node_text(merger_rank(clocks->merger, worst->to)).text,
               nanos_brief(most).text,
               merger_node_text(merger_rank(clocks->merger, worst->from)).text);
}
