#include "merge/passes/peers.h"

#include "base/map.h"

typedef struct {
    uint64_t id;
    uint32_t envelope; /* of the first send with this id, plus 1; 0 in a free slot */
    Rank source;
} IdSlot;

typedef struct {
    PassRunner *runner;
    const RawRecords *raw;
    Streams *streams;
    IdSlot *slots;
    size_t mask;
} PeerFinder;

/* Ids tend to count up, so consecutive ones get adjacent slots, which share cache lines. */
static IdSlot *slot_of(const PeerFinder *finder, uint64_t id) {
    size_t place = (size_t)(map_mix(id >> 6) * 64 + (id & 63));
    for (size_t stride = (size_t)(map_mix(id >> 6) >> 32) | 1;; place += stride) {
        IdSlot *slot = &finder->slots[place & finder->mask];
        if (slot->envelope == 0 || slot->id == id)
            return slot;
    }
}

static void visit_record(const PeerFinder *finder, const EventRecord *record) {
    const Streams *streams = finder->streams;
    Extra extra = streams_extra(streams, record);
    if (!(extra.flags & EVENT_HAS_ID))
        return;
    Rank rank = record->stream == NETWORK_MOST_NODES ? RANK_FRONT_END : (Rank)record->stream;
    IdSlot *slot = slot_of(finder, extra.id);
    if (record->kind == EVENT_SEND) {
        if (slot->envelope == 0)
            *slot = (IdSlot){extra.id, record->data + 1, rank};
    } else if (slot->envelope != 0) {
        Envelope *end = &streams->envelopes[record->data];
        Envelope *send = &streams->envelopes[slot->envelope - 1];
        if (end->peer == RANK_NONE)
            end->peer = slot->source;
        if (send->peer == RANK_NONE && end->peer == slot->source)
            send->peer = rank;
    }
}

/* Visits the records of some kinds in the order of their batches. */
static bool visit_kinds(const PeerFinder *finder, EventKind least, EventKind most, Error *error) {
    const RawRecords *raw = finder->raw;
    const RecordBatch *batches = raw->batches.bytes;
    uint32_t done = 0;
    for (size_t i = 0; i < raw->batches.size / sizeof *batches; i++) {
        const EventRecord *record = (const EventRecord *)raw->records.bytes + batches[i].first;
        for (const EventRecord *end = record + batches[i].count; record < end; record++) {
            if (record->kind >= least && record->kind <= most)
                visit_record(finder, record);
            if (!runner_scan(finder->runner, "Pairing", done++, finder->streams->record_count,
                             error))
                return false;
        }
    }
    return true;
}

bool peers_find(PassRunner *runner, const RecordCounts *counts, const RawRecords *raw,
                Streams *streams, Error *error) {
    if (!counts->open_peers)
        return true;
    size_t size = 64;
    while (size < counts->by_kind[EVENT_SEND] * 3 / 2)
        size *= 2;
    Scratch table = {0};
    if (!scratch_resize(&table, size * sizeof(IdSlot), error))
        return false;
    PeerFinder finder = {runner, raw, streams, table.bytes, size - 1};
    bool ok = visit_kinds(&finder, EVENT_SEND, EVENT_SEND, error) &&
              visit_kinds(&finder, EVENT_ARRIVE, EVENT_POST, error);
    scratch_free(&table);
    return ok;
}
