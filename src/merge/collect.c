/* The sink: packs what the readers deliver, in whatever order it comes. */
#include "merge/merger.h"

#include <pthread.h>

enum { PACK_SIZE = 1024 };

/* Events are packed apart from the shared stores, so that the lock is held only to copy them. */
typedef struct {
    Step steps[PACK_SIZE];
    Envelope envelopes[PACK_SIZE];
    Extra extras[PACK_SIZE];
    uint32_t step_count, envelope_count, extra_count;

    /* Over all of this worker's packs. */
    uint64_t kind_counts[EVENT_KIND_COUNT];
    uint64_t broadcasts, collectives;
    Rank highest;
    bool host, open_peers;
} Packer;

typedef struct {
    Merger *merger;
    pthread_mutex_t lock;
    Packer *packers[PARALLEL_MOST_WORKERS];
} Collector;

static void pack_envelope(Packer *packer, const Event *event, Rank peer, bool has_extra) {
    packer->envelopes[packer->envelope_count++] =
        (Envelope){event->bytes, peer,        event->tag,
                   event->comm,  event->name, has_extra ? packer->extra_count : NOWHERE,
                   NOWHERE};
    if (has_extra)
        packer->extras[packer->extra_count++] = (Extra){event->id,   event->request, event->file,
                                                        event->line, event->thread,  event->flags};
    packer->broadcasts += peer == RANK_ALL;
    packer->collectives += event->kind == EVENT_STATE && event->activity == ACTIVITY_COLLECTIVE;
    packer->open_peers |= peer == RANK_NONE && event->kind <= EVENT_RECV;
}

static void pack_event(Packer *packer, const Event *event) {
    bool state = event->kind == EVENT_STATE;
    unsigned activity = state ? GREATER(event->activity, ACTIVITY_COMPUTE) : ACTIVITY_NONE;
    Rank peer = event->peer == RANK_ALL && event->kind != EVENT_SEND ? RANK_NONE : event->peer;
    bool has_extra = event->flags || event->file || event->line || event->thread;
    bool has_envelope = event->kind <= EVENT_CANCEL || has_extra || event->bytes || event->tag ||
                        event->comm || activity == ACTIVITY_COLLECTIVE ||
                        (state ? event->name != NAME_NONE : peer != RANK_NONE);
    uint32_t lane = event->rank == RANK_HOST ? NETWORK_MOST_NODES : (uint32_t)event->rank;
    packer->steps[packer->step_count++] = (Step){.time = event->time,
                                                 .data = has_envelope ? packer->envelope_count
                                                         : state      ? (uint32_t)peer
                                                                      : event->name,
                                                 .lane = lane & 0x1fffff,
                                                 .kind = event->kind,
                                                 .activity = activity & 7,
                                                 .has_envelope = has_envelope};
    if (has_envelope)
        pack_envelope(packer, event, peer, has_extra);
    packer->kind_counts[event->kind]++;
    packer->highest = GREATER(packer->highest, GREATER(event->rank, peer));
    packer->host |= event->rank == RANK_HOST || peer == RANK_HOST;
}

static bool store_pack(Merger *merger, Packer *packer, uint32_t source, Error *error) {
    size_t steps = merger->spare.size / sizeof(Step);
    uint32_t envelopes = (uint32_t)(merger->envelope_store.size / sizeof(Envelope));
    uint32_t extras = (uint32_t)(merger->extra_store.size / sizeof(Extra));
    for (Step *step = packer->steps; step < packer->steps + packer->step_count; step++)
        step->data += step->has_envelope ? envelopes : 0;
    for (uint32_t i = 0; packer->extra_count > 0 && i < packer->envelope_count; i++)
        if (packer->envelopes[i].extra != NOWHERE)
            packer->envelopes[i].extra += extras;
    Delivery delivery = {source, (uint32_t)steps, packer->step_count};
    return merger_check_count(steps + packer->step_count, error) &&
           scratch_append(&merger->deliveries, &delivery, sizeof delivery, error) &&
           scratch_append(&merger->spare, packer->steps, packer->step_count * sizeof(Step),
                          error) &&
           scratch_append(&merger->envelope_store, packer->envelopes,
                          packer->envelope_count * sizeof(Envelope), error) &&
           scratch_append(&merger->extra_store, packer->extras, packer->extra_count * sizeof(Extra),
                          error);
}

static bool put_events(void *context, size_t worker, uint32_t source, const Event *events,
                       size_t count, Error *error) {
    Collector *collector = context;
    if (!collector->packers[worker])
        collector->packers[worker] = memory_new(1, sizeof(Packer), error);
    Packer *packer = collector->packers[worker];
    bool ok = packer != NULL;
    for (size_t done = 0; done < count && ok;) {
        packer->step_count = packer->envelope_count = packer->extra_count = 0;
        for (size_t end = LESSER(count, done + PACK_SIZE); done < end; done++)
            pack_event(packer, &events[done]);
        pthread_mutex_lock(&collector->lock);
        ok = store_pack(collector->merger, packer, source, error);
        pthread_mutex_unlock(&collector->lock);
    }
    return ok;
}

static void add_up(Merger *merger, const Packer *packer) {
    for (size_t kind = 0; kind < EVENT_KIND_COUNT; kind++)
        merger->kind_counts[kind] += packer->kind_counts[kind];
    merger->broadcasts += packer->broadcasts;
    merger->open_peers |= packer->open_peers;
    merger->info.collective_count += packer->collectives;
    merger->info.rank_count = GREATER(merger->info.rank_count, (uint32_t)packer->highest + 1);
    merger->info.flags |= packer->host ? TRACE_HAS_HOST : 0U;
}

static int compare_deliveries(const void *left, const void *right) {
    const Delivery *a = left, *b = right;
    return a->source != b->source ? COMPARED(a->source, b->source) : COMPARED(a->first, b->first);
}

bool merger_collect(Merger *merger, const MergeInput *input, Error *error) {
    Collector collector = {merger, PTHREAD_MUTEX_INITIALIZER};
    EventSink sink = {put_events, &collector};
    bool ok = input->read(input->context, &sink, &merger->info, merger->progress, error);
    pthread_mutex_destroy(&collector.lock);
    merger->info.rank_count = GREATER(merger->info.rank_count, 1);
    merger->info.collective_count = 0;
    for (size_t worker = 0; worker < PARALLEL_MOST_WORKERS; worker++) {
        if (collector.packers[worker])
            add_up(merger, collector.packers[worker]);
        free(collector.packers[worker]);
    }
    merger->lane_count = merger->info.rank_count + 1;
    merger->step_count = (uint32_t)(merger->spare.size / sizeof(Step));
    merger->envelopes = merger->envelope_store.bytes;
    merger->extras = merger->extra_store.bytes;
    if (ok && merger->deliveries.size > 0)
        qsort(merger->deliveries.bytes, merger->deliveries.size / sizeof(Delivery),
              sizeof(Delivery), compare_deliveries);
    return ok;
}
