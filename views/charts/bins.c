#include "views/charts/bins.h"

#include "base/minmax.h"
#include "draw/ticks.h"
#include "network/part.h"
#include "state/parameter_words.h"

#include <math.h>

enum {
    MOST_SINGLES = 32, /* whole counts up to this get a bin each */
    USUAL_BINS = 40,
    LEAST_OCTAVES = 4,
    MOST_OCTAVES = 12, /* of a windowed value, which can be as small as one likes */
};

static void add_single(Bins *bins, double value, const char *name, Rgb color) {
    bins->bins[bins->count++] = (Bin){value, value, name, color};
    bins->singles = bins->count;
}

static void add_ranges(Bins *bins, Scale scale, size_t count) {
    bins->scale = scale;
    for (size_t i = 0; i < count; i++)
        bins->bins[bins->count++] = (Bin){scale_value(&scale, (double)i / (double)count),
                                          scale_value(&scale, (double)(i + 1) / (double)count)};
}

/* Values past either end count in the bin at that end. */
static size_t bin_of(const Bins *bins, double value) {
    if (bins->type == TYPE_CATEGORY) {
        size_t place = 0;
        while (place + 1 < bins->count && bins->bins[place].low != value &&
               !(isnan(value) && isnan(bins->bins[place].low)))
            place++;
        return place;
    }
    if (bins->singles == bins->count)
        return (size_t)fmax(0, fmin(value, (double)bins->count - 1));
    if (!(value > 0))
        return 0;
    double ranges = (double)(bins->count - bins->singles);
    double place = scale_position(&bins->scale, value) * ranges + (bins->whole ? 1e-9 : -1e-9);
    return bins->singles + (size_t)CLAMPED(place, 0, ranges - 1);
}

static void make_category_bins(Bins *bins, const Palette *palette) {
    size_t listed = palette_category_count(palette);
    ParameterId id = palette_parameter(palette)->id;
    bool activities = id == PARAM_NODE_ACTIVITY;
    add_single(bins, NAN, activities ? activity_label(ACTIVITY_NONE) : "none",
               palette_idle_color(palette));
    for (size_t i = 0; i < listed; i++) {
        Category category = palette_category(palette, i);
        add_single(bins, category.value,
                   activities ? activity_label((unsigned)category.value) : category.name,
                   category.color);
    }
    /* The trace's list may lack the rarest. */
    if (id == PARAM_NODE_REGION || id == PARAM_CHANNEL_TAG)
        add_single(bins, INFINITY, "other", palette_map(palette)->cycle.colors[0]);
}

static void make_octave_bins(Bins *bins, const Distribution *distribution) {
    bool counted = bins->whole && bins->type == TYPE_COUNT;
    double top = log2(distribution->most);
    top = bins->whole ? floor(top) + 1 : ceil(top);
    double octaves = top - floor(log2(distribution->least));
    octaves = fmax(LEAST_OCTAVES, fmin(octaves, bins->whole ? USUAL_BINS : MOST_OCTAVES));
    /* Finer bins than octaves would hold no whole number at the low end. */
    bool coarse = counted && top - octaves < 2;
    double each = coarse ? 1 : fmin(4, exp2(floor(log2(USUAL_BINS / octaves))));
    add_ranges(bins, (Scale){exp2(top - octaves), exp2(top), true}, (size_t)(octaves * each));
}

static void make_number_bins(Bins *bins, const Palette *palette, const Distribution *distribution) {
    double most = bins->type == TYPE_FRACTION || distribution->most <= 0 ? 1 : distribution->most;
    add_single(bins, 0, NULL, palette_idle_color(palette));
    if (bins->whole && bins->type == TYPE_COUNT && most <= MOST_SINGLES) {
        for (int value = 1; value <= fmax(most, 2); value++)
            add_single(bins, value, NULL, palette_color(palette, value));
    } else if (palette_map(palette)->logarithmic && distribution->least > 0) {
        make_octave_bins(bins, distribution);
    } else {
        double step = fmax(ticks_round_step(most / USUAL_BINS), bins->whole ? 1 : 0);
        double count = ceil(most / step - 1e-9);
        add_ranges(bins, (Scale){0, count * step}, (size_t)count);
    }
    for (Bin *bin = bins->bins + bins->singles; bin < bins->bins + bins->count; bin++) {
        /* A logarithmic bin is coloured by the end that it holds, where round values lie. */
        double end = bins->whole ? bin->low * (1 + 1e-9) : bin->high * (1 - 1e-9);
        double value = bins->scale.logarithmic ? end : (bin->low + bin->high) / 2;
        bin->color = palette_color(palette, value);
    }
}

static bool count_pairs(Bins *bins, const ChartContext *context, const Target *selection,
                        Error *error) {
    const Pair *pairs = NULL;
    size_t count = 0;
    if (!sampler_pairs(context->sampler, &pairs, &count, error))
        return false;
    bool selects = selection->kind == TARGET_PAIR &&
                   selection->of_ranks == pairs_are_ranks(chart_placement(context));
    uint32_t from = selection->of_ranks ? (uint32_t)selection->source : selection->node;
    uint32_t to = selection->of_ranks ? (uint32_t)selection->destination : selection->peer;
    bins->selected = selects ? 0 : MOST_BINS;
    for (size_t i = 0; i < count; i++) {
        size_t bin = bin_of(bins, pair_value(&pairs[i], context->spec->counted));
        bins->bins[bin].count++;
        if (selects && pairs[i].from == from && pairs[i].to == to)
            bins->selected = bin;
    }
    bins->bins[0].count += bins->ceiling - count;
    return true;
}

static bool count_objects(Bins *bins, const ChartContext *context, const Parameter *parameter,
                          const Target *selection, Error *error) {
    Values values;
    if (!sampler_values(context->sampler, parameter->id, &values, error))
        return false;
    bool nodes = parameter->object == OBJECT_NODE;
    uint32_t end = nodes ? chart_placement(context)->network->node_count : values.count;
    bins->bins[0].count = bins->ceiling;
    for (uint32_t i = 0; i < values.active_count; i++) {
        double value = values.values[values.active[i]];
        bool inactive = parameter->id == PARAM_NODE_ACTIVITY && value == ACTIVITY_NONE;
        if (values.active[i] < end && !inactive) {
            bins->bins[0].count--;
            bins->bins[bin_of(bins, value)].count++;
        }
    }
    uint32_t object = nodes ? selection->node : selection->channel;
    if (selection->kind == (nodes ? TARGET_NODE : TARGET_CHANNEL) && object < end)
        bins->selected = bin_of(bins, values.values[object]);
    return true;
}

static bool count_totals(BinCache *cache, const Placement *placement, Error *error) {
    NetworkPart part;
    if (!network_part_find(placement, &part, error))
        return false;
    cache->totals[OBJECT_NODE] = part.node_count;
    cache->totals[OBJECT_CHANNEL] = part.channel_count;
    cache->totals[OBJECT_PAIR] = (uint64_t)pair_end_count(placement) * pair_end_count(placement);
    cache->has_totals = true;
    network_part_free(&part);
    return true;
}

static bool count_parameter(Bins *bins, BinCache *cache, const ChartContext *context,
                            const Target *selection, Error *error) {
    const Index *index = sampler_index(context->sampler);
    const Parameter *parameter = parameter_get(context->spec->counted);
    if (!cache->has_distribution || cache->parameter != parameter->id)
        cache->has_distribution =
            index_distribution(index, parameter->id, &cache->distribution, error);
    cache->parameter = parameter->id;
    const Palette *palette =
        cache->has_distribution ? palette_set_get(context->palettes, parameter->id, error) : NULL;
    if (!palette || (!cache->has_totals && !count_totals(cache, chart_placement(context), error)))
        return false;
    static const char *const nouns[] = {"node", "channel", "pair"};
    bins->noun = nouns[parameter->object];
    bins->ceiling = cache->totals[parameter->object];
    bins->quantity = parameter_words(parameter->id)->title;
    bins->type = parameter->type;
    bins->whole = !parameter->windowed;
    if (parameter->type == TYPE_CATEGORY)
        make_category_bins(bins, palette);
    else
        make_number_bins(bins, palette, &cache->distribution);
    return parameter->object == OBJECT_PAIR
               ? count_pairs(bins, context, selection, error)
               : count_objects(bins, context, parameter, selection, error);
}

static bool find_final_tally(BinCache *cache, const Index *index, Error *error) {
    Sampler *sampler = sampler_new(index, error);
    cache->has_tally = sampler && sampler_seek(sampler, index_model(index)->range.to, 1, error);
    if (cache->has_tally)
        cache->final_tally = *sampler_tally(sampler);
    sampler_free(sampler);
    return cache->has_tally;
}

/* From the lowest bin in use to the highest, with one to spare at each end. */
static void make_tally_bins(Bins *bins, const uint64_t *now, const uint64_t *final, Rgb color) {
    int first = 1, last = TALLY_BINS - 1;
    while (last > 1 && final[last] == 0)
        last--;
    while (first < last && final[first] == 0)
        first++;
    do {
        first = GREATER(first - 1, 1);
        last = LESSER(last + 1, TALLY_BINS - 1);
    } while (last - first < 2 * LEAST_OCTAVES);
    if (final[0] > 0)
        add_single(bins, 0, NULL, color);
    add_ranges(bins, (Scale){exp2(first - 1), exp2(last), true}, (size_t)(last - first) + 1);
    for (size_t i = 0; i < bins->count; i++) {
        size_t source = i < bins->singles ? 0 : (size_t)first + i - bins->singles;
        bins->bins[i].color = color;
        bins->bins[i].count = now[source];
        bins->bins[i].final_count = final[source];
        bins->ceiling = GREATER(bins->ceiling, final[source]);
    }
}

static bool count_messages(Bins *bins, BinCache *cache, const ChartContext *context,
                           const Target *selection, Error *error) {
    if (!cache->has_tally && !find_final_tally(cache, sampler_index(context->sampler), error))
        return false;
    bool sizes = context->spec->subject == SUBJECT_SIZES;
    bins->noun = "message";
    bins->quantity = sizes ? "size" : "time in flight";
    bins->type = sizes ? TYPE_BYTES : TYPE_TIME;
    bins->whole = true;
    const MessageTally *now = sampler_tally(context->sampler), *final = &cache->final_tally;
    make_tally_bins(bins, sizes ? now->sizes : now->latencies,
                    sizes ? final->sizes : final->latencies,
                    colormap_color_at(scheme_type_map(context->scheme, bins->type), 0.25));
    const Flight *flight = &selection->flight;
    if (selection->kind == TARGET_MESSAGE)
        bins->selected =
            bin_of(bins, sizes ? (double)flight->message.bytes : (double)flight_time(flight));
    return true;
}

bool bins_count(Bins *bins, BinCache *cache, const ChartContext *context, Error *error) {
    uint64_t key = index_fingerprint(sampler_index(context->sampler));
    if (cache->index_key != key)
        *cache = (BinCache){.index_key = key};
    *bins = (Bins){.selected = MOST_BINS};
    const Target nothing = {0}, *selection = context->selection ? context->selection : &nothing;
    return context->spec->subject == SUBJECT_PARAMETER
               ? count_parameter(bins, cache, context, selection, error)
               : count_messages(bins, cache, context, selection, error);
}
