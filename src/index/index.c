#include "index/index.h"

#include "base/memory.h"
#include "base/minmax.h"
#include "index/build/build.h"
#include "index/format/distributions.h"
#include "index/pair_index.h"
#include "model/collectives/collectives.h"

#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

/* NEXT_END if the trace holds no index of this version, model and number of parameters. */
static Next open_stored(const Trace *trace, const Model *model, Storage *storage, Error *error) {
    size_t size = 0;
    const void *stored = trace_stored_index(trace, &size);
    if (!storage_is_current(stored, size))
        return NEXT_END;
    if (!storage_open(storage, stored, size, trace_name(trace), error))
        return NEXT_FAILED;
    StorageSource source = storage_source(trace_info(trace), model);
    bool fits = memcmp(&source, &storage->header.source, sizeof source) == 0 &&
                storage_count(storage, SERIES_DISTRIBUTIONS) == FIRST_PAIR_PARAMETER;
    return fits ? NEXT_ITEM : NEXT_END;
}

/* `*part` is NULL if no collective is modelled. */
static bool read_collectives(const Index *index, const uint8_t **part, Error *error) {
    const Storage *storage = &index->whole;
    StorageEntry entry;
    VarintReader reader;
    *part = NULL;
    if (storage_count(storage, SERIES_COLLECTIVES) == 0)
        return true;
    if (!storage_entry(storage, SERIES_COLLECTIVES, 0, &entry, error) ||
        !storage_part(storage, &entry, &reader, error))
        return false;
    *part = reader.at;
    return entry.size == 1 + accounted_bits_size(trace_info(index->trace)) ||
           FAIL_DAMAGED(storage, error);
}

bool index_accounted_collectives(const Index *index, const uint8_t **bits, Error *error) {
    bool ok = read_collectives(index, bits, error);
    *bits = ok && *bits ? *bits + 1 : NULL;
    return ok;
}

/* Collectives that are summed in the whole trace may be summed less in a part of it. */
static Next open_whole(Index *index, Error *error) {
    Model whole = *index->model; /* a shallow copy, which is not freed */
    Nanos duration = trace_info(index->trace)->duration;
    if (whole.range.from > duration)
        return NEXT_END;
    whole.range = (TimeRange){0, duration};
    whole.filter_text = NULL;
    whole.key = model_key(&whole);
    Next stored = open_stored(index->trace, &whole, &index->whole, error);
    const uint8_t *summed;
    if (stored != NEXT_ITEM)
        return stored;
    if (!read_collectives(index, &summed, error))
        return NEXT_FAILED;
    return summed && *summed ? NEXT_END : NEXT_ITEM;
}

static bool find_storage(Index *index, bool excerpt, const Progress *progress, Error *error) {
    Next stored = open_stored(index->trace, index->model, &index->storage, error);
    Next whole = stored == NEXT_END && excerpt ? open_whole(index, error) : NEXT_END;
    if (stored == NEXT_FAILED || whole == NEXT_FAILED)
        return false;
    if (stored == NEXT_END &&
        !((whole == NEXT_ITEM
               ? index_build_excerpt(index->trace, index->model, &index->whole, progress,
                                     &index->built, error)
               : index_build(&(IndexRequest){index->trace, index->model, &GROUP_OF_ONE, progress},
                             &index->built, error)) &&
          storage_open(&index->storage, index->built.bytes, index->built.size,
                       trace_name(index->trace), error)))
        return false;
    if (whole != NEXT_ITEM)
        index->whole = index->storage;
    return true;
}

bool index_find_flight_basis(const Trace *trace, const Model *model, const Progress *progress,
                             FlightBasis *basis, Error *error) {
    Storage storage;
    Next stored = open_stored(trace, model, &storage, error);
    if (stored == NEXT_ITEM)
        *basis = storage.header.flights;
    if (stored != NEXT_END)
        return stored == NEXT_ITEM;
    Planner *planner = planner_new(model, error);
    bool ok = planner && planner_plan(planner, trace, progress, error);
    if (ok)
        *basis = *planner_basis(planner);
    planner_free(planner);
    return ok;
}

/* The header's checksum covers the model and every part, but those hold names only by number. */
void index_take_fingerprint(Index *index) {
    const Names *names = trace_info(index->trace)->names;
    uint64_t hash = index->trailer.header.checksum;
    for (NameId id = 1; id < names_count(names); id++)
        hash = XXH3_64bits_withSeed(names_text(names, id), strlen(names_text(names, id)), hash);
    index->fingerprint = hash;
}

static Index *open_index(const Trace *trace, const Model *model, bool excerpt,
                         const Progress *progress, Error *error) {
    Index *index = memory_new(1, sizeof *index, error);
    if (!index)
        return NULL;
    index->trace = trace;
    index->model = model;
    index->pairs = pair_index_new(false, error);
    if (!index->pairs || !find_storage(index, excerpt, progress, error)) {
        index_close(index);
        return NULL;
    }
    index->trailer = index->storage;
    index_take_fingerprint(index);
    return index;
}

Index *index_open(const Trace *trace, const Model *model, const Progress *progress, Error *error) {
    return open_index(trace, model, false, progress, error);
}

Index *index_open_excerpt(const Trace *trace, const Model *model, const Progress *progress,
                          Error *error) {
    return open_index(trace, model, true, progress, error);
}

void index_close(Index *index) {
    if (!index)
        return;
    for (KeptResult *kept = index->results; kept < index->results + RESULT_KIND_COUNT; kept++)
        if (kept->result)
            kept->release(kept->result);
    pair_index_free(index->pairs);
    storage_views_close(&index->views);
    scratch_free(&index->built);
    free(index);
}

const Trace *index_trace(const Index *index) {
    return index->trace;
}

const Model *index_model(const Index *index) {
    return index->model;
}

bool index_shows_activity(const Index *index, Activity activity) {
    return index->whole.header.activities >> activity & 1;
}

const FlightBasis *index_flight_basis(const Index *index) {
    return &index->trailer.header.flights;
}

uint64_t index_fingerprint(const Index *index) {
    return index->fingerprint;
}

const void *index_bytes(const Index *index, size_t *size) {
    *size = index->storage.size;
    return index->storage.bytes;
}

Nanos index_default_window(const Index *index) {
    return default_window_of(index->model, trace_info(index->trace)->growing);
}

Nanos index_busiest_time(const Index *index) {
    return index->trailer.header.busiest_time;
}

bool index_pairs_are_ready(const Index *index) {
    enum { QUICK_BLOCKS = 256 }; /* so many are indexed within a frame or two */
    return storage_count(&index->storage, SERIES_BLOCKS) <=
           index->pairs->blocks_ready + QUICK_BLOCKS;
}

bool index_prepare_pairs(const Index *index, const Progress *progress, Error *error) {
    bool ok = pair_index_lock(index, progress, error);
    pair_index_unlock(index);
    return ok;
}

const void *index_result(const Index *index, ResultKind kind) {
    return index->results[kind].result;
}

const void *index_keep_result(const Index *index, ResultKind kind, void *result,
                              void (*release)(void *result)) {
    KeptResult *kept = (KeptResult *)&index->results[kind];
    void *earlier = NULL;
    if (atomic_compare_exchange_strong(&kept->result, &earlier, result))
        kept->release = release;
    else
        release(result);
    return kept->result;
}

bool index_distribution(const Index *index, ParameterId parameter, Distribution *distribution,
                        Error *error) {
    if (parameter_get(parameter)->object != OBJECT_PAIR)
        return distribution_read(&index->trailer, parameter, distribution, error);
    bool ok = pair_index_lock(index, NULL, error);
    *distribution = index->pairs->distributions[parameter - FIRST_PAIR_PARAMETER];
    pair_index_unlock(index);
    return ok;
}

bool index_distribution_over(const Index *index, ParameterId parameter, Nanos window,
                             Distribution *distribution, Error *error) {
    const Parameter *about = parameter_get(parameter);
    Nanos usual = index_default_window(index);
    if (!index_distribution(index, parameter, distribution, error))
        return false;
    if (!about->windowed || window <= 0 || window >= usual || distribution->most <= 0)
        return true;
    Distribution ceiling = {.most = about->type == TYPE_FRACTION ? 1 : HUGE_VAL};
    if (parameter == PARAM_CHANNEL_RATE)
        ceiling.most = index_flight_basis(index)->speed.bandwidth *
                       link_capacities(index->model->placement.network).most;
    if (parameter == PARAM_CHANNEL_LOAD &&
        !index_distribution(index, PARAM_CHANNEL_MESSAGES, &ceiling, error))
        return false;
    double gain = CLAMPED(ceiling.most / distribution->most, 1, (double)usual / (double)window);
    distribution->least *= gain;
    distribution->most *= gain;
    return true;
}
