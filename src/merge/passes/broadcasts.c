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

bool broadcasts_expand(PassRunner *runner, const RecordCounts *counts, Streams *streams,
                       Error *error) {
    if (counts->broadcasts == 0)
        return true;
    uint32_t ranks = streams->rank_count, count = streams->record_count;
    uint64_t total = 0;
    for (uint32_t at = 0; at < count; at++) {
        const EventRecord *record = &streams->records[at];
        total += is_broadcast(streams, record) ? ranks - (record->stream < ranks) : 1;
        if (!runner_tick(runner, "Counting", at, count, error))
            return false;
    }
    size_t size = count * sizeof(EventRecord);
    if (!records_check_count(total + counts->broadcasts, error) ||
        !scratch_resize(&runner->spare, size, error) ||
        !scratch_write(&runner->spare, 0, streams->records, size, error) ||
        !streams_resize(streams, GREATER(count, (uint32_t)total), error))
        return false;
    const EventRecord *records = runner->spare.bytes;
    uint32_t place = streams->record_count = (uint32_t)total;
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
