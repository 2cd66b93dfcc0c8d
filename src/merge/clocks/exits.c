/* The members of a barrier or an allreduce leave it at about the same time, however unevenly they
 * enter. That shows where a clock lies between bounds that imbalance has made wide. It is no bound
 * itself, since a rank may be kept from leaving, so it only refines a repair that is needed. */
#include "merge/clocks/clocks.h"
#include "merge/clocks/solve.h"

#include <math.h>

/* Ranks do not steadily leave a collective this far apart. */
#define MOST_STAGGER (NANOS_PER_SECOND / 100)

/* So many exits can show a difference to be steady. */
enum { STEADY_COUNT = 4 };

/* The exits of two clocks from the same meetings. In a sample, `first` and `second` are calls. */
typedef struct {
    const Clocks *clocks;
    const SortItem *samples, *end;
    uint32_t from, to;
    Nanos base; /* the first difference, from which the others are counted */
    Median median;
} Exits;

static uint32_t clock_of_call(const Clocks *clocks, uint32_t call) {
    return clocks->clock_of[clocks->merger->steps[clocks->calls[call].entry].lane];
}

static bool waits_for_all(const Call *call) {
    return call->gives && call->takes;
}

/* Sorted by their pairs of clocks. The first call of each is its meeting's anchor. */
static size_t list_samples(const Clocks *clocks, SortItem *samples) {
    size_t count = 0;
    for (uint32_t i = 0; i < clocks->call_count; i++) {
        const Meeting *meeting = &clocks->meetings[clocks->calls[i].meeting];
        uint32_t from = clock_of_call(clocks, meeting->anchor), to = clock_of_call(clocks, i);
        if (meeting->binds && from != to && waits_for_all(&clocks->calls[i]) &&
            waits_for_all(&clocks->calls[meeting->anchor]))
            samples[count++] =
                (SortItem){(int64_t)to * clocks->merger->lane_count + from, meeting->anchor, i};
    }
    sort_items(samples, samples + count, count);
    return count;
}

static Nanos exit_time(const Clocks *clocks, uint32_t call) {
    return clocks_corrected(clocks, clocks->calls[call].exit);
}

static Nanos difference_of(const Clocks *clocks, const SortItem *sample) {
    return bounded_sum(exit_time(clocks, sample->second), -exit_time(clocks, sample->first));
}

/* A sample as a point: x is its time and y its difference, both from the first sample's. */
static double x_of(const Exits *exits, const SortItem *sample) {
    return (double)bounded_sum(exit_time(exits->clocks, sample->first),
                               -exit_time(exits->clocks, exits->samples->first));
}

static double y_of(const Exits *exits, const SortItem *sample) {
    return (double)bounded_sum(difference_of(exits->clocks, sample), -exits->base);
}

/* Of the samples whose x lies in a range. */
static double median_between(Exits *exits, double (*value)(const Exits *, const SortItem *),
                             double low, double high) {
    median_clear(&exits->median);
    for (const SortItem *sample = exits->samples; sample < exits->end; sample++) {
        double x = x_of(exits, sample);
        if (x >= low && x < high)
            median_offer(&exits->median, value(exits, sample));
    }
    return median_value(&exits->median);
}

/* How far the exits typically lie from a line, and how long the quickest member stays in the call:
 * by about that much the exits may be staggered every time. */
static double width_about(Exits *exits, double level, double slope) {
    median_clear(&exits->median);
    for (const SortItem *sample = exits->samples; sample < exits->end; sample++) {
        const Clocks *clocks = exits->clocks;
        Nanos shortest = clocks->meetings[clocks->calls[sample->first].meeting].shortest_call;
        median_offer(&exits->median, (double)shortest + fabs(y_of(exits, sample) - level -
                                                             slope * x_of(exits, sample)));
    }
    return median_value(&exits->median) + 1;
}

/* The line through the medians of the earlier and the later half. */
static Relation relate_rates(Exits *exits) {
    if (exits->end - exits->samples < MANY_SAMPLES)
        return (Relation){0};
    double middle = median_between(exits, x_of, -INFINITY, INFINITY);
    double early_x = median_between(exits, x_of, -INFINITY, middle);
    double early_y = median_between(exits, y_of, -INFINITY, middle);
    double span = median_between(exits, x_of, middle, INFINITY) - early_x;
    double rise = median_between(exits, y_of, middle, INFINITY) - early_y;
    if (span <= 0 || fabs(rise) > CRYSTAL_DRIFT * span ||
        fabs(rise) > (double)exits->clocks->proven_error)
        return (Relation){0};
    double slope = rise / span, width = width_about(exits, early_y - slope * early_x, slope);
    if (fabs(rise) < 2 * width)
        return (Relation){0};
    double margin = LOOSE_FACTOR * width / span;
    return (Relation){exits->from, exits->to, llround(log1p(slope) * RATE_STEPS),
                      1 / (margin * margin)};
}

static Relation relate_shifts(Exits *exits) {
    double level = median_between(exits, y_of, -INFINITY, INFINITY);
    double width = LOOSE_FACTOR * width_about(exits, level, 0);
    Nanos difference = bounded_sum(exits->base, (Nanos)level), proven = exits->clocks->proven_error;
    bool steady = exits->end - exits->samples >= STEADY_COUNT &&
                  (double)llabs(difference) > fmax(width, (double)MOST_STAGGER);
    if (!steady && llabs(difference) - proven > proven / 2)
        return (Relation){0};
    return (Relation){exits->from, exits->to, -difference, 1 / (width * width)};
}

static bool relate_all(const Clocks *clocks, Relation (*relate)(Exits *), Scratch *relations,
                       Error *error) {
    if (clocks->call_count == 0)
        return true;
    Scratch store = {0};
    if (!scratch_resize(&store, 2 * (size_t)clocks->call_count * sizeof(SortItem), error))
        return false;
    const SortItem *first = store.bytes, *end = first + list_samples(clocks, store.bytes);
    Exits exits = {clocks, .end = first};
    bool ok = true;
    while (ok && exits.end < end) {
        exits.samples = exits.end;
        while (exits.end < end && exits.end->key == exits.samples->key)
            exits.end++;
        exits.from = clock_of_call(clocks, exits.samples->first);
        exits.to = clock_of_call(clocks, exits.samples->second);
        exits.base = difference_of(clocks, exits.samples);
        Relation relation = relate(&exits);
        ok = (relation.weight == 0 ||
              scratch_append(relations, &relation, sizeof relation, error)) &&
             progress_step(clocks->merger->progress, CLOCK_STAGE, (uint64_t)(exits.end - first),
                           (uint64_t)(end - first), error);
    }
    scratch_free(&store);
    return ok;
}

bool clocks_relate_exit_rates(const Clocks *clocks, Scratch *relations, Error *error) {
    return relate_all(clocks, relate_rates, relations, error);
}

bool clocks_relate_exit_shifts(const Clocks *clocks, Scratch *relations, Error *error) {
    return relate_all(clocks, relate_shifts, relations, error);
}
