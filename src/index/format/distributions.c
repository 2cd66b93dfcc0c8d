#include "index/format/distributions.h"

#include <math.h>

#define SHARE_UNIT 0x1p-32 /* of stored shares */

static uint8_t *put_share(uint8_t *out, double share) {
    return varint_put(out, (uint64_t)ceil(fmax(share, 0) / SHARE_UNIT));
}

static double get_share(VarintReader *reader) {
    return fmin((double)varint_get(reader) * SHARE_UNIT, 1);
}

bool distribution_write(StorageWriter *writer, const Distribution *distribution, Error *error) {
    size_t numbers = 4 + DISTRIBUTION_BINS + DISTRIBUTION_CATEGORIES;
    uint8_t *out = storage_begin_part(writer, numbers * VARINT_MOST_BYTES, error);
    if (!out)
        return false;
    out = varint_put(out, (DoubleBits){distribution->least}.bits);
    out = varint_put(out, (DoubleBits){distribution->most}.bits);
    out = put_share(out, distribution->zero_share);
    for (size_t i = 0; i < DISTRIBUTION_BINS; i++)
        out = put_share(out, distribution->bins[i]);
    out = varint_put(out, distribution->category_count);
    for (size_t i = 0; i < distribution->category_count; i++)
        out = varint_put_signed(out, (int64_t)distribution->categories[i]);
    return storage_end_part(writer, out, SERIES_DISTRIBUTIONS, (StreamPlace){0}, error);
}

static bool is_code(ParameterId parameter, int64_t code) {
    if (parameter == PARAM_NODE_ACTIVITY)
        return code >= 0 && code < ACTIVITY_COUNT;
    return code >= (parameter == PARAM_CHANNEL_TAG ? INT32_MIN : 0) && code <= INT32_MAX;
}

bool distribution_read(const Storage *storage, ParameterId parameter, Distribution *distribution,
                       Error *error) {
    StorageEntry entry;
    VarintReader reader;
    if (!storage_entry(storage, SERIES_DISTRIBUTIONS, parameter, &entry, error) ||
        !storage_part(storage, &entry, &reader, error))
        return false;
    *distribution = (Distribution){.least = (DoubleBits){.bits = varint_get(&reader)}.real};
    distribution->most = (DoubleBits){.bits = varint_get(&reader)}.real;
    distribution->zero_share = get_share(&reader);
    for (size_t i = 0; i < DISTRIBUTION_BINS; i++)
        distribution->bins[i] = get_share(&reader);
    uint64_t count = varint_get(&reader);
    bool sound = count <= DISTRIBUTION_CATEGORIES && distribution->least <= distribution->most &&
                 distribution->most < VALUE_COUNTS_LIMIT &&
                 distribution->least >= (distribution->most == 0 ? 0 : VALUE_COUNTS_LEAST);
    while (sound && distribution->category_count < count) {
        int64_t code = varint_get_signed(&reader);
        distribution->categories[distribution->category_count++] = (double)code;
        sound = is_code(parameter, code);
    }
    return (sound && !reader.overrun) || FAIL_DAMAGED(storage, error);
}
