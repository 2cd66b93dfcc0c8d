#include "color/evenness.h"

#include "query/sampler.h"

#include <math.h>

ParameterId evenness_basis(ParameterId parameter) {
    const Parameter *about = parameter_get(parameter);
    if (parameter == PARAM_PAIR_RATE)
        return PARAM_PAIR_TOTAL_BYTES;
    bool traffic = about->type == TYPE_COUNT || about->type == TYPE_BYTES;
    return traffic && about->period == PERIOD_CUMULATIVE ? parameter : PARAMETER_COUNT;
}

static void add_total(FinalTotals *totals, double *count, double value) {
    if (!(value > 0))
        return;
    totals->most = fmax(totals->most, value);
    totals->mean += (value - totals->mean) / ++*count;
}

static bool add_totals(Sampler *sampler, ParameterId basis, FinalTotals *totals, Error *error) {
    double seen = 0;
    if (parameter_get(basis)->object == OBJECT_PAIR) {
        const Pair *pairs;
        size_t count;
        if (!sampler_pairs(sampler, &pairs, &count, error))
            return false;
        for (size_t i = 0; i < count; i++)
            add_total(totals, &seen, pair_value(&pairs[i], basis));
        return true;
    }
    Values values;
    if (!sampler_values(sampler, basis, &values, error))
        return false;
    for (uint32_t i = 0; i < values.active_count; i++)
        add_total(totals, &seen, values.values[values.active[i]]);
    return true;
}

bool final_totals_find(const Index *index, ParameterId basis, FinalTotals *totals, Error *error) {
    *totals = (FinalTotals){0};
    Sampler *sampler = sampler_new(index, error);
    bool ok = sampler && sampler_seek(sampler, index_model(index)->range.to, 1, error) &&
              add_totals(sampler, basis, totals, error);
    sampler_free(sampler);
    return ok;
}

double evenness_of(FinalTotals one, FinalTotals other) {
    double most = fmax(one.most, other.most);
    double mean = fmin(one.mean > 0 ? one.mean : most, other.mean > 0 ? other.mean : most);
    return most > 0 ? CLAMPED(1 - log2(most / mean), 0, 1) : 0;
}
