#include "merge/clocks/fit/exits.h"

#include "merge/clocks/fit/median.h"
#include "merge/clocks/fit/solve.h"

#include <math.h>
#include <stdlib.h>

/* Ranks do not steadily leave a collective this far apart. */
#define MOST_STAGGER (NANOS_PER_SECOND / 100)

/* It takes this many exits to show that a difference is steady. */
enum { STEADY_COUNT = 4 };

/* The exits of two clocks from the same instances. In a sample, `first` and `second` are calls. */
typedef struct {
    const ClockBounds *bounds;
    const FittedClocks *fit;
    const SortItem *samples, *end;
    uint32_t from, to;
    Nanos base; /* the first difference, from which the others are counted */
    Median median;
} ExitSamples;

static uint32_t clock_of_call(const ClockBounds *bounds, uint32_t call) {
    return bounds->clock_of[bounds->evidence->calls[call].stream];
}

static bool waits_for_all(const TimedCall *call) {
    return call->is_source && call->is_dependent;
}

/* Sorted by their pairs of clocks. The first call of each is its instance's anchor. */
static size_t list_samples(const ClockBounds *bounds, SortItem *samples) {
    const ClockEvidence *evidence = bounds->evidence;
    size_t count = 0;
    for (uint32_t i = 0; i < evidence->call_count; i++) {
        const TimedInstance *instance = &evidence->instances[evidence->calls[i].instance];
        uint32_t from = clock_of_call(bounds, instance->anchor), to = clock_of_call(bounds, i);
        if (from != to && waits_for_all(&evidence->calls[i]) &&
            waits_for_all(&evidence->calls[instance->anchor]))
            samples[count++] =
                (SortItem){(int64_t)to * bounds->streams->count + from, instance->anchor, i};
    }
    sort_items(samples, samples + count, count);
    return count;
}

static Nanos exit_time(const ExitSamples *exits, uint32_t call) {
    const TimedCall *timed = &exits->bounds->evidence->calls[call];
    return fit_time(exits->fit, exits->bounds, timed->stream, timed->exit);
}

static Nanos difference_of(const ExitSamples *exits, const SortItem *sample) {
    return bounded_sum(exit_time(exits, sample->second), -exit_time(exits, sample->first));
}

/* A sample as a point: x is its time and y its difference, both from the first sample's. */
static double x_of(const ExitSamples *exits, const SortItem *sample) {
    return (double)bounded_sum(exit_time(exits, sample->first),
                               -exit_time(exits, exits->samples->first));
}

static double y_of(const ExitSamples *exits, const SortItem *sample) {
    return (double)bounded_sum(difference_of(exits, sample), -exits->base);
}

/* Of the samples whose x lies in a range. */
static double median_between(ExitSamples *exits,
                             double (*value)(const ExitSamples *, const SortItem *), double low,
                             double high) {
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
static double width_about(ExitSamples *exits, double level, double slope) {
    median_clear(&exits->median);
    for (const SortItem *sample = exits->samples; sample < exits->end; sample++) {
        Nanos shortest =
            exits->bounds->instances->items[exits->bounds->evidence->calls[sample->first].instance]
                .shortest_call;
        median_offer(&exits->median, (double)shortest + fabs(y_of(exits, sample) - level -
                                                             slope * x_of(exits, sample)));
    }
    return median_value(&exits->median) + 1;
}

/* The line through the medians of the earlier and the later half. */
static Relation relate_rates(ExitSamples *exits) {
    if (exits->end - exits->samples < MANY_SAMPLES)
        return (Relation){0};
    double middle = median_between(exits, x_of, -INFINITY, INFINITY);
    double early_x = median_between(exits, x_of, -INFINITY, middle);
    double early_y = median_between(exits, y_of, -INFINITY, middle);
    double span = median_between(exits, x_of, middle, INFINITY) - early_x;
    double rise = median_between(exits, y_of, middle, INFINITY) - early_y;
    if (span <= 0 || fabs(rise) > CRYSTAL_DRIFT * span ||
        fabs(rise) > (double)exits->bounds->proven_error)
        return (Relation){0};
    double slope = rise / span, width = width_about(exits, early_y - slope * early_x, slope);
    if (fabs(rise) < 2 * width)
        return (Relation){0};
    double margin = LOOSE_FACTOR * width / span;
    return (Relation){exits->from, exits->to, llround(log1p(slope) * RATE_STEPS),
                      1 / (margin * margin)};
}

/* Leaving together may move a clock by at most 1.5 times the proven error, unless the exits are
 * steadily more than MOST_STAGGER apart. */
static Relation relate_shifts(ExitSamples *exits) {
    double level = median_between(exits, y_of, -INFINITY, INFINITY);
    double width = LOOSE_FACTOR * width_about(exits, level, 0);
    Nanos difference = bounded_sum(exits->base, (Nanos)level), proven = exits->bounds->proven_error;
    bool steady = exits->end - exits->samples >= STEADY_COUNT &&
                  (double)llabs(difference) > fmax(width, (double)MOST_STAGGER);
    if (!steady && llabs(difference) - proven > proven / 2)
        return (Relation){0};
    return (Relation){exits->from, exits->to, -difference, 1 / (width * width)};
}

static bool relate_all(const ClockBounds *bounds, const FittedClocks *fit,
                       Relation (*relate)(ExitSamples *), Scratch *relations, Error *error) {
    if (bounds->evidence->call_count == 0)
        return true;
    Scratch store = {0};
    if (!scratch_resize(&store, 2 * (size_t)bounds->evidence->call_count * sizeof(SortItem), error))
        return false;
    const SortItem *first = store.bytes, *end = first + list_samples(bounds, store.bytes);
    ExitSamples exits = {bounds, fit, .end = first};
    bool ok = true;
    while (ok && exits.end < end) {
        exits.samples = exits.end;
        while (exits.end < end && exits.end->key == exits.samples->key)
            exits.end++;
        exits.from = clock_of_call(bounds, exits.samples->first);
        exits.to = clock_of_call(bounds, exits.samples->second);
        exits.base = difference_of(&exits, exits.samples);
        ok = relations_add(relations, relate(&exits), error) &&
             progress_step(bounds->runner->progress, CLOCK_STAGE, (uint64_t)(exits.end - first),
                           (uint64_t)(end - first), error);
    }
    scratch_free(&store);
    return ok;
}

bool exits_relate_rates(const ClockBounds *bounds, const FittedClocks *fit, Scratch *relations,
                        Error *error) {
    return relate_all(bounds, fit, relate_rates, relations, error);
}

bool exits_relate_shifts(const ClockBounds *bounds, const FittedClocks *fit, Scratch *relations,
                         Error *error) {
    return relate_all(bounds, fit, relate_shifts, relations, error);
}
