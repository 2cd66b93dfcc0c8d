#include "merge/clocks/fit/one_way.h"

#include "merge/anomalies.h"
#include "text/times.h"

/* An offset of less than one part in this many of the longest stream hardly shows. */
enum { VISIBLE_PART = 50 };

/* A warning needs a receiver that starts late by more than both QUICK_ROUND_TRIP and the visible
 * part of the longest stream. */
Nanos one_way_least_visible(const Streams *streams) {
    Nanos earliest = NANOS_LIMIT, latest = -NANOS_LIMIT, longest = 0;
    for (uint32_t stream = 0; stream < streams->count; stream++) {
        if (streams->extents[stream].length == 0)
            continue;
        Nanos start = streams->extents[stream].first;
        Nanos span = bounded_sum(streams->extents[stream].last, -start);
        earliest = LESSER(earliest, start);
        latest = GREATER(latest, start);
        longest = GREATER(longest, span);
    }
    Nanos visible = GREATER(longest / VISIBLE_PART, QUICK_ROUND_TRIP);
    return bounded_sum(latest, -earliest) > visible ? visible : NANOS_NEVER;
}

/* How far the receiver's clock seems to be ahead; 0 if nothing suggests it. */
static Nanos suspected_offset(const ClockBounds *bounds, uint32_t number) {
    const Streams *streams = bounds->streams;
    const Arc *arc = &bounds->graph.arcs[number];
    const Bound *bound = &bounds->items[number];
    const StreamExtent *sender = &streams->extents[arc->from],
                       *receiver = &streams->extents[arc->to];
    /* A stream that opens with a message does not show when its rank started. */
    bool shows_starts = sender->first_kind > EVENT_CANCEL && receiver->first_kind > EVENT_CANCEL;
    if (bounds->component[arc->from] == bounds->component[arc->to] ||
        (!shows_starts && bound->samples < MANY_SAMPLES))
        return 0;
    Nanos offset = bounded_sum(receiver->first, -sender->first);
    for (uint32_t i = bound->first; i < bound->first + bound->count; i++)
        offset = LESSER(offset, bounded_sum(bounds->points[i].after, -bounds->points[i].before));
    return offset;
}

bool one_way_warn(const ClockBounds *bounds, Nanos least_visible, Health *health, Error *error) {
    const Streams *streams = bounds->streams;
    Nanos most = least_visible;
    const Arc *worst = NULL;
    for (uint32_t i = 0; i < bounds->graph.arc_count; i++) {
        Nanos offset = suspected_offset(bounds, i);
        if (offset > most) {
            most = offset;
            worst = &bounds->graph.arcs[i];
        }
    }
    return !worst ||
           health_add(
               health, FINDING_WARNING, error,
               "Clock offsets cannot be known from this traffic, which runs one way only. "
               "The record of %s starts at least %s after that of %s, and all traffic "
               "between them takes that long. If that is an offset, flights and the whole run "
               "look too long by as much.",
               node_text(streams_rank(streams, worst->to)).text, nanos_brief(most).text,
               node_text(streams_rank(streams, worst->from)).text);
}
