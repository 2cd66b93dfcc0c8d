#include "index/distribution.h"

#include <math.h>

/* The low end of a scale leaves out this share of the values: the slivers that a window's edge
 * cuts off a flight would else stretch it over many empty decades. */
#define LOW_TAIL 0.03

#define SHARE_UNIT 0x1p-32 /* of stored shares */

static double double_of_bits(uint64_t bits) {
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static uint64_t bits_of_double(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static double bin_start(size_t bin) {
    return double_of_bits((uint64_t)(bin + GATHERING_FIRST_BIN) << GATHERING_SHIFT);
}

/* From 0 to DISTRIBUTION_BINS. */
static double place_on_scale(const Distribution *distribution, double value) {
    if (value >= distribution->most)
        return DISTRIBUTION_BINS;
    if (value <= distribution->least)
        return 0;
    return DISTRIBUTION_BINS * log(value / distribution->least) /
           log(distribution->most / distribution->least);
}

static void spread_share(Distribution *distribution, size_t bin, double share) {
    double from = place_on_scale(distribution, bin_start(bin));
    double to = place_on_scale(distribution, bin_start(bin + 1));
    size_t first = (size_t)LESSER(from, DISTRIBUTION_BINS - 1);
    if (to <= from) {
        distribution->bins[first] += share;
        return;
    }
    for (size_t i = first; i < DISTRIBUTION_BINS && (double)i < to; i++)
        distribution->bins[i] +=
            share * (fmin(to, (double)i + 1) - fmax(from, (double)i)) / (to - from);
}

void distribution_of_values(const Gathering *gathering, Distribution *distribution) {
    *distribution = (Distribution){.zero_share = 1};
    uint64_t total = 0;
    for (size_t bin = 0; bin < GATHERING_BINS; bin++)
        total += gathering->bins[bin];
    if (total == 0)
        return;
    size_t low = 0;
    for (uint64_t below = gathering->bins[0]; (double)below <= LOW_TAIL * (double)total;)
        below += gathering->bins[++low];
    distribution->least = fmax(gathering->least, fmin(bin_start(low), gathering->most));
    distribution->most = gathering->most;
    double above_zero =
        fmin(fmax((double)gathering->hits, 1) / fmax((double)gathering->looks, 1), 1);
    distribution->zero_share = 1 - above_zero;
    for (size_t bin = 0; bin < GATHERING_BINS; bin++)
        if (gathering->bins[bin])
            spread_share(distribution, bin,
                         above_zero * (double)gathering->bins[bin] / (double)total);
}

static bool is_commoner(MapEntry a, MapEntry b) {
    return a.value != b.value ? a.value > b.value : (int64_t)a.key < (int64_t)b.key;
}

void distribution_add_categories(const Map *weights, Distribution *distribution) {
    MapEntry commonest[DISTRIBUTION_CATEGORIES + 1], entry;
    uint32_t count = 0;
    for (size_t position = 0; map_next(weights, &position, &entry);) {
        uint32_t i = count;
        for (; i > 0 && is_commoner(entry, commonest[i - 1]); i--)
            commonest[i] = commonest[i - 1];
        commonest[i] = entry;
        count += count < DISTRIBUTION_CATEGORIES;
    }
    for (uint32_t i = 0; i < count && distribution->category_count < DISTRIBUTION_CATEGORIES; i++) {
        double code = (double)(int64_t)commonest[i].key;
        uint32_t place = 0;
        while (place < distribution->category_count && distribution->categories[place] != code)
            place++;
        distribution->categories[place] = code;
        distribution->category_count += place == distribution->category_count;
    }
}

static uint8_t *put_share(uint8_t *out, double share) {
    return varint_put(out, (uint64_t)ceil(fmax(share, 0) / SHARE_UNIT));
}

static double get_share(VarintReader *reader) {
    return fmin((double)varint_get(reader) * SHARE_UNIT, 1);
}

bool distribution_write(ImageWriter *writer, const Distribution *distribution, Error *error) {
    size_t numbers = 4 + DISTRIBUTION_BINS + DISTRIBUTION_CATEGORIES;
    uint8_t *out = image_begin_part(writer, numbers * VARINT_MOST_BYTES, error);
    if (!out)
        return false;
    out = varint_put(out, bits_of_double(distribution->least));
    out = varint_put(out, bits_of_double(distribution->most));
    out = put_share(out, distribution->zero_share);
    for (size_t i = 0; i < DISTRIBUTION_BINS; i++)
        out = put_share(out, distribution->bins[i]);
    out = varint_put(out, distribution->category_count);
    for (size_t i = 0; i < distribution->category_count; i++)
        out = varint_put_signed(out, (int64_t)distribution->categories[i]);
    return image_end_part(writer, out, SERIES_DISTRIBUTIONS, (StreamPlace){0}, error);
}

static bool is_code(ParameterId parameter, int64_t code) {
    if (parameter == PARAM_NODE_ACTIVITY)
        return code >= 0 && code < ACTIVITY_COUNT;
    return code >= (parameter == PARAM_CHANNEL_TAG ? INT32_MIN : 0) && code <= INT32_MAX;
}

bool distribution_read(const Image *image, ParameterId parameter, Distribution *distribution,
                       Error *error) {
    ImageEntry entry;
    VarintReader reader;
    if (!image_entry(image, SERIES_DISTRIBUTIONS, parameter, &entry, error) ||
        !image_part(image, &entry, &reader, error))
        return false;
    *distribution = (Distribution){.least = double_of_bits(varint_get(&reader))};
    distribution->most = double_of_bits(varint_get(&reader));
    distribution->zero_share = get_share(&reader);
    for (size_t i = 0; i < DISTRIBUTION_BINS; i++)
        distribution->bins[i] = get_share(&reader);
    uint64_t count = varint_get(&reader);
    bool sound = count <= DISTRIBUTION_CATEGORIES && distribution->least <= distribution->most &&
                 distribution->most < bin_start(GATHERING_BINS) &&
                 distribution->least >= (distribution->most == 0 ? 0 : bin_start(0));
    while (sound && distribution->category_count < count) {
        int64_t code = varint_get_signed(&reader);
        distribution->categories[distribution->category_count++] = (double)code;
        sound = is_code(parameter, code);
    }
    return (sound && !reader.overrun) || FAIL_DAMAGED(image, error);
}
