#include "query/summary.h"

#include "base/minmax.h"

enum { SLICES = 100, MOST_PASSES = 4 };

static Nanos edge(TimeRange range, int slice) {
    return range.from + nanos_scale(range.to - range.from, CLAMPED(slice, 0, SLICES), SLICES);
}

/* Each pass closes in on the slices that have traffic, until they fill most of the range. */
bool summary_traffic_span(const Index *index, TrafficSpan *span, Error *error) {
    TimeRange range = index_model(index)->range;
    *span = (TrafficSpan){range, range.from};
    for (int pass = 0; pass < MOST_PASSES && range.to - range.from >= SLICES; pass++) {
        Slice slices[SLICES];
        if (!summary_slices(index, range, SLICES, slices, error))
            return false;
        int first = SLICES, last = -1, busiest = 0;
        for (int i = 0; i < SLICES; i++) {
            if (slices[i].in_flight <= 0 && slices[i].messages <= 0)
                continue;
            first = LESSER(first, i);
            last = i;
            busiest = slices[i].in_flight > slices[busiest].in_flight ? i : busiest;
        }
        if (last < 0)
            break;
        *span = (TrafficSpan){range, edge(range, busiest + 1)};
        if (last - first >= SLICES * 3 / 4)
            break;
        range = (TimeRange){edge(range, first - 1), edge(range, last + 2)};
    }
    return true;
}
