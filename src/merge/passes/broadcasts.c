#include "merge/passes/broadcasts.h"

static bool is_broadcast(const Streams *streams, const EventRecord *record) {
    return record->kind == EVENT_SEND && streams->envelopes[record->data].peer == RANK_ALL;
}

/* Puts the sends before `*place`, which it moves back. */
static bool place_sends(const PassRunner *runner, Streams *streams, EventRecord record,
                        uint32_t *place, Error *error) {
    Envelope envelope = streams->envelopes[record.data];
    for (envelope.peer = (Rank)streams->rank_count; envelope.peer-- > 0;) {
        if (envelope.peer == (Rank)record.stream)
            continue;
        record.data = (uint32_t)(streams->envelope_store.size / sizeof envelope);
        if (!scratch_append(&streams->envelope_store, &envelope, sizeof envelope, error))
            return false;
        streams->envelopes = streams->envelope_store.bytes;
        streams->records[--*place] = record;
    }
    return progress_step(runner->progress, "Grouping", streams->record_count - *place,
                         streams->record_count, error);
}

static bool expand(const PassRunner *runner, Streams *streams, const EventRecord *records,
                   uint32_t count, Error *error) {
    uint32_t place = streams->record_count;
    for (uint32_t stream = streams->count, at = count; stream-- > 0;) {
        streams->first_record[stream + 1] = place;
        while (at > streams->first_record[stream]) {
            if (!is_broadcast(streams, &records[--at]))
                streams->records[--place] = records[at];
            else if (!place_sends(runner, streams, records[at], &place, error))
                return false;
        }
    }
    return true;
}

bool broadcasts_expand(const PassRunner *runner, const RecordCounts *counts, Streams *streams,
                       Error *error) {
    if (counts->broadcasts == 0)
        return true;
    uint32_t ranks = streams->rank_count, count = streams->record_count;
    uint64_t total = 0, broadcasts = 0;
    for (uint32_t at = 0; at < count; at++) {
        const EventRecord *record = &streams->records[at];
        broadcasts += is_broadcast(streams, record);
        total += is_broadcast(streams, record) ? ranks - (record->stream < ranks) : 1;
        if (!runner_tick(runner, "Counting", at, count, error))
            return false;
    }
    Scratch copy = {.heap_limit = WORKER_HEAP_LIMIT};
    bool ok = records_check_count(total + broadcasts, error) &&
              scratch_append(&copy, streams->records, count * sizeof(EventRecord), error) &&
              streams_resize(streams, (uint32_t)total, error) &&
              expand(runner, streams, copy.bytes, count, error);
    scratch_free(&copy);
    return ok;
}
