/* All is varints, and times are counted back from the checkpoint's. */
#include "index/format/call_series.h"

enum { MOST_NUMBERS_A_CALL = 5 };
enum { IS_OPEN = 1, HAS_MESSAGES = 2, IS_STATE = 4, HAS_REQUEST = 8, KIND_SHIFT = 4 };
enum { SHOWS_TRANSFERS = 1, HAS_REQUESTS = 2 };

bool call_checkpoint_write(StorageWriter *writer, const UnseenCalls *calls, uint64_t position,
                           Nanos time, Error *error) {
    size_t count = calls->info->rank_count;
    uint8_t *out =
        storage_begin_part(writer, (count + 1) * MOST_NUMBERS_A_CALL * VARINT_MOST_BYTES, error);
    if (!out)
        return false;
    out = varint_put(varint_put(out, position), calls->states);
    for (const OpenCall *call = calls->calls; call < calls->calls + count; call++) {
        out = varint_put(
            out, (call->is_open ? IS_OPEN : 0U) | (call->has_messages ? HAS_MESSAGES : 0U) |
                     (call->is_state ? IS_STATE : 0U) | (call->has_request ? HAS_REQUEST : 0U) |
                     (unsigned)call->kind << KIND_SHIFT);
        out =
            varint_put(varint_put(out, call->pending.with_request), call->pending.without_request);
        if (call->is_open)
            out = varint_put(varint_put(out, (uint64_t)(time - call->from)), call->bytes);
    }
    return storage_end_part(writer, out, SERIES_CALL_CHECKPOINTS, (StreamPlace){time}, error);
}

static void get_call(VarintReader *reader, Nanos time, OpenCall *call) {
    uint64_t head = varint_get(reader);
    reader->overrun |= head >> KIND_SHIFT > CALL_IS_WINDOW_SYNC;
    *call = (OpenCall){head & IS_OPEN, head & HAS_MESSAGES, head & IS_STATE,
                       (CallKind)(uint8_t)(head >> KIND_SHIFT), .has_request = head & HAS_REQUEST};
    call->pending.with_request = varint_get(reader);
    call->pending.without_request = varint_get(reader);
    if (!call->is_open)
        return;
    uint64_t age = varint_get(reader);
    reader->overrun |= time < 0 || age > (uint64_t)time;
    call->from = reader->overrun ? 0 : time - (Nanos)age;
    call->bytes = varint_get(reader);
}

bool call_checkpoint_read(const Storage *storage, uint64_t number, UnseenCalls *calls,
                          uint64_t *position, Error *error) {
    StorageEntry entry;
    VarintReader reader;
    if (!storage_entry(storage, SERIES_CALL_CHECKPOINTS, number, &entry, error) ||
        !storage_part(storage, &entry, &reader, error))
        return false;
    *position = varint_get(&reader);
    calls->states = varint_get(&reader);
    for (uint32_t rank = 0; rank < calls->info->rank_count; rank++)
        get_call(&reader, entry.place.time, &calls->calls[rank]);
    return (!reader.overrun && *position <= calls->info->event_count) ||
           FAIL_DAMAGED(storage, error);
}

/* It is the last part, at a time that no range reaches. */
bool call_summary_write(StorageWriter *writer, CallSummary summary, Error *error) {
    uint8_t *out = storage_begin_part(writer, VARINT_MOST_BYTES, error);
    unsigned flags = (summary.shows_transfers ? SHOWS_TRANSFERS : 0U) |
                     (summary.has_requests ? HAS_REQUESTS : 0U);
    return out && storage_end_part(writer, varint_put(out, flags), SERIES_CALL_CHECKPOINTS,
                                   (StreamPlace){NANOS_LIMIT}, error);
}

bool call_summary_read(const Storage *storage, CallSummary *summary, Error *error) {
    uint64_t count = storage_count(storage, SERIES_CALL_CHECKPOINTS);
    StorageEntry entry;
    VarintReader reader;
    *summary = (CallSummary){0};
    if (count == 0)
        return true;
    if (!storage_entry(storage, SERIES_CALL_CHECKPOINTS, count - 1, &entry, error) ||
        !storage_part(storage, &entry, &reader, error))
        return false;
    uint64_t flags = varint_get(&reader);
    *summary = (CallSummary){true, flags & SHOWS_TRANSFERS, flags & HAS_REQUESTS};
    return !reader.overrun || FAIL_DAMAGED(storage, error);
}

bool collective_counts_write(StorageWriter *writer, const Map *calls, Nanos time, Error *error) {
    uint8_t *out = storage_begin_part(writer, calls->count * 3 * VARINT_MOST_BYTES, error);
    MapEntry entry;
    for (size_t position = 0; out && map_next(calls, &position, &entry);)
        out = varint_put(varint_put(varint_put(out, entry.key >> 32), (uint32_t)entry.key),
                         entry.value);
    return out &&
           storage_end_part(writer, out, SERIES_COLLECTIVE_COUNTS, (StreamPlace){time}, error);
}

bool collective_counts_read(const Storage *storage, uint64_t number, Map *calls, Error *error) {
    StorageEntry entry;
    VarintReader reader;
    if (!storage_entry(storage, SERIES_COLLECTIVE_COUNTS, number, &entry, error) ||
        !storage_part(storage, &entry, &reader, error))
        return false;
    while (reader.at < reader.end && !reader.overrun) {
        uint64_t comm = varint_get(&reader);
        uint64_t *count = map_insert(calls, comm << 32 | (uint32_t)varint_get(&reader), error);
        if (!count)
            return false;
        *count += varint_get(&reader);
    }
    return !reader.overrun || FAIL_DAMAGED(storage, error);
}

bool post_counts_write(StorageWriter *writer, const uint32_t *counts, uint32_t rank_count,
                       Error *error) {
    uint8_t *out = storage_begin_part(writer, ((size_t)rank_count + 1) * VARINT_MOST_BYTES, error);
    for (uint32_t i = 0; out && i <= rank_count; i++)
        out = varint_put(out, counts[i]);
    return out && storage_end_part(writer, out, SERIES_POST_COUNTS, (StreamPlace){0}, error);
}

bool post_counts_read(const Storage *storage, uint64_t number, uint32_t rank_count,
                      uint32_t *counts, Error *error) {
    StorageEntry entry;
    VarintReader reader;
    if (!storage_entry(storage, SERIES_POST_COUNTS, number, &entry, error) ||
        !storage_part(storage, &entry, &reader, error))
        return false;
    for (uint32_t i = 0; i <= rank_count; i++)
        counts[i] = (uint32_t)varint_get(&reader);
    return !reader.overrun || FAIL_DAMAGED(storage, error);
}
