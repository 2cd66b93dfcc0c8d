/* Where a format ties the ends of a message only by an id, gives each end the other's rank. */
#include "base/map.h"
#include "merge/merger.h"

typedef struct {
    uint64_t id;
    uint32_t envelope; /* of the first send with this id, plus 1; 0 in a free slot */
    Rank source;
} Slot;

typedef struct {
    Merger *merger;
    Slot *slots;
    size_t mask;
} Finder;

/* Ids tend to count up, so runs of them share a stretch of the table, and of the cache. */
static Slot *slot_of(const Finder *finder, uint64_t id) {
    size_t place = (size_t)(map_mix(id >> 6) * 64 + (id & 63));
    for (size_t stride = (size_t)(map_mix(id >> 6) >> 32) | 1;; place += stride) {
        Slot *slot = &finder->slots[place & finder->mask];
        if (slot->envelope == 0 || slot->id == id)
            return slot;
    }
}

static void visit_step(const Finder *finder, const Step *step) {
    Extra extra = merger_extra(finder->merger, step);
    if (!(extra.flags & EVENT_HAS_ID))
        return;
    Rank rank = step->lane == NETWORK_MOST_NODES ? RANK_HOST : (Rank)step->lane;
    Slot *slot = slot_of(finder, extra.id);
    if (step->kind == EVENT_SEND) {
        if (slot->envelope == 0)
            *slot = (Slot){extra.id, step->data + 1, rank};
    } else if (slot->envelope != 0) {
        Envelope *end = &finder->merger->envelopes[step->data];
        Envelope *send = &finder->merger->envelopes[slot->envelope - 1];
        if (end->peer == RANK_NONE)
            end->peer = slot->source;
        if (send->peer == RANK_NONE && end->peer == slot->source)
            send->peer = rank;
    }
}

/* Visits the steps of some kinds in the order of their deliveries. */
static bool visit_kinds(const Finder *finder, EventKind least, EventKind most, Error *error) {
    const Merger *merger = finder->merger;
    const Delivery *deliveries = merger->deliveries.bytes;
    uint32_t done = 0;
    for (size_t i = 0; i < merger->deliveries.size / sizeof *deliveries; i++) {
        const Step *step = (const Step *)merger->spare.bytes + deliveries[i].first;
        for (const Step *end = step + deliveries[i].count; step < end; step++) {
            if (step->kind >= least && step->kind <= most)
                visit_step(finder, step);
            if (!merger_pass(finder->merger, "Pairing", done++, merger->step_count, error))
                return false;
        }
    }
    return true;
}

bool merger_find_peers(Merger *merger, Error *error) {
    if (!merger->open_peers)
        return true;
    size_t size = 64;
    while (size < merger->kind_counts[EVENT_SEND] * 3 / 2)
        size *= 2;
    Scratch table = {0};
    if (!scratch_resize(&table, size * sizeof(Slot), error))
        return false;
    Finder finder = {merger, table.bytes, size - 1};
    bool ok = visit_kinds(&finder, EVENT_SEND, EVENT_SEND, error) &&
              visit_kinds(&finder, EVENT_ARRIVE, EVENT_POST, error);
    scratch_free(&table);
    return ok;
}
