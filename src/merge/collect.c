/* The sink: packs what the readers deliver, in whatever order it comes. */
#include "base/hints.h"
#include "base/task.h"
#include "merge/merger.h"

#include <pthread.h>
#include <string.h>

enum { PACK_SIZE = 1 << 15, DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS };

typedef struct {
    Step steps[PACK_SIZE];
    Envelope envelopes[PACK_SIZE];
    Extra extras[PACK_SIZE];
    uint32_t step_count, envelope_count, extra_count;
    uint32_t source;
    bool mixed; /* its lanes are not in order */
} Pack;

/* Events are packed apart from the shared stores, so that the lock is held only to copy them. */
typedef struct {
    Merger *merger;
    pthread_mutex_t *lock;
    Pack *filling;
    Pack *aside;  /* the errand's, to store; or NULL */
    Pack *sorted; /* room to put one in the order of its lanes; or NULL */
    Task errand;

    /* Over all of this worker's packs. */
    _Alignas(64) uint64_t kind_counts[EVENT_KIND_COUNT];
    uint64_t broadcasts, collectives;
    Rank highest;
    bool host, open_peers, has_ids;
} Packer;

typedef struct {
    pthread_mutex_t lock;
    Packer packers[PARALLEL_MOST_WORKERS];
} Collector;

static ExtraForm extra_form(const Event *event) {
    if (event->file | event->line | event->thread)
        return EXTRA_STORED;
    if (event->flags == EVENT_HAS_ID && event->id <= UINT32_MAX && event->request == 0)
        return EXTRA_ID;
    if (event->flags == EVENT_HAS_REQUEST && event->request <= UINT32_MAX)
        return EXTRA_REQUEST;
    return event->flags ? EXTRA_STORED : EXTRA_NONE;
}

/* Gives a step its envelope. */
SELDOM Step pack_envelope(Packer *packer, const Event *event, Step step) {
    Pack *pack = packer->filling;
    ExtraForm form = extra_form(event);
    Rank peer = event->peer == RANK_ALL && step.kind != EVENT_SEND ? RANK_NONE : event->peer;
    uint32_t extra = (uint32_t)(form == EXTRA_ID ? event->id : event->request);
    if (form == EXTRA_STORED) {
        extra = pack->extra_count++;
        pack->extras[extra] = (Extra){event->id,   event->request, event->file,
                                      event->line, event->thread,  event->flags};
    }
    step.data = pack->envelope_count++;
    step.has_envelope = true;
    step.extra_form = form & 3;
    pack->envelopes[step.data] =
        (Envelope){event->bytes, peer, event->tag, event->comm, event->name, extra};
    packer->highest = GREATER(packer->highest, peer);
    packer->collectives += step.activity == ACTIVITY_COLLECTIVE;
    packer->has_ids |= event->flags & EVENT_HAS_ID;
    if (RARELY(peer < 0)) {
        packer->host |= peer == RANK_HOST;
        packer->broadcasts += peer == RANK_ALL;
        packer->open_peers |= peer == RANK_NONE && step.kind <= EVENT_RECV;
    }
    return step;
}

INLINED bool has_details(const Event *event) {
    return (event->bytes | (uint32_t)event->tag | event->comm | event->file | event->line |
            event->thread | event->flags) != 0;
}

static void pack_events(Packer *packer, const Event *events, uint32_t count) {
    Pack *pack = packer->filling;
    Step *restrict out = pack->steps + pack->step_count;
    uint32_t last_lane = pack->step_count > 0 ? out[-1].lane : 0, mixed = 0;
    Rank highest = 0;
    for (const Event *event = events, *end = events + count; event < end; event++) {
        unsigned kind = event->kind;
        uint32_t lane = LESSER((uint32_t)event->rank, NETWORK_MOST_NODES);
        Step step = {.time = event->time, .lane = lane & 0x1fffff, .kind = kind & 15};
        bool bare;
        if (kind == EVENT_STATE) {
            step.data = (uint32_t)event->peer;
            unsigned activity = event->activity;
            step.activity = (activity + (activity == ACTIVITY_NONE)) & 7;
            highest = GREATER(highest, event->peer);
            bare = event->activity != ACTIVITY_COLLECTIVE && event->name == NAME_NONE &&
                   event->peer >= RANK_NONE;
        } else {
            step.data = event->name;
            bare = kind > EVENT_CANCEL && event->peer == RANK_NONE;
        }
        *out++ = bare && !has_details(event) ? step : pack_envelope(packer, event, step);
        packer->kind_counts[kind]++;
        mixed |= lane - last_lane;
        last_lane = lane;
    }
    pack->step_count += count;
    pack->mixed |= mixed >> 31;
    packer->highest = GREATER(packer->highest, highest);
}

/* A stable sort by one digit of the lane. Returns the bits that any lane has above that digit. */
static uint32_t sort_by_lane(const Step *from, Step *to, uint32_t count, unsigned shift) {
    uint32_t places[DIGITS] = {0}, bits = 0;
    for (const Step *step = from; step < from + count; step++) {
        places[step->lane >> shift & (DIGITS - 1)]++;
        bits |= step->lane;
    }
    for (uint32_t digit = 0, place = 0; digit < DIGITS; digit++) {
        uint32_t size = places[digit];
        places[digit] = place;
        place += size;
    }
    for (const Step *step = from; step < from + count; step++)
        to[places[step->lane >> shift & (DIGITS - 1)]++] = *step;
    return bits >> shift >> DIGIT_BITS;
}

/* Envelopes and extras move with their steps, so that a walk along a lane finds them in runs. */
static Pack *sort_pack(Pack *pack, Pack *sorted) {
    uint32_t count = pack->step_count, envelopes = 0, extras = 0;
    /* Another core may have them, and they are about to be taken in no order. */
    for (uint32_t i = 0; i < pack->envelope_count; i += 2)
        __builtin_prefetch(&pack->envelopes[i]);
    if (sort_by_lane(pack->steps, sorted->steps, count, 0) != 0) {
        memcpy(pack->steps, sorted->steps, count * sizeof(Step));
        sort_by_lane(pack->steps, sorted->steps, count, DIGIT_BITS);
    }
    for (Step *step = sorted->steps; step < sorted->steps + count; step++) {
        if (!step->has_envelope)
            continue;
        Envelope *envelope = &sorted->envelopes[envelopes];
        *envelope = pack->envelopes[step->data];
        step->data = envelopes++;
        if (step->extra_form != EXTRA_STORED)
            continue;
        sorted->extras[extras] = pack->extras[envelope->extra];
        envelope->extra = extras++;
    }
    sorted->step_count = count;
    sorted->envelope_count = envelopes;
    sorted->extra_count = extras;
    sorted->source = pack->source;
    return sorted;
}

/* Counts what each lane has of a sorted pack, and numbers its envelopes from `base`. */
static bool count_lanes(Merger *merger, Pack *pack, uint32_t base, Error *error) {
    Scratch *sizes = &merger->rank_sizes;
    for (Step *step = pack->steps, *end = step + pack->step_count; step < end;) {
        const Step *first = step;
        uint32_t lane = step->lane, envelopes = 0;
        for (; step < end && step->lane == lane; step++) {
            envelopes += step->has_envelope;
            step->data += step->has_envelope * base;
        }
        merger->has_host |= lane == NETWORK_MOST_NODES;
        if (lane == NETWORK_MOST_NODES)
            break;
        size_t size = ((size_t)lane + 1) * sizeof(LaneSize);
        if (size > sizes->size && !scratch_resize(sizes, size, error))
            return false;
        ((LaneSize *)sizes->bytes)[lane].steps += (uint32_t)(step - first);
        ((LaneSize *)sizes->bytes)[lane].envelopes += envelopes;
    }
    return true;
}

static bool append_pack(Merger *merger, Pack *pack, Error *error) {
    size_t steps = merger->spare.size / sizeof(Step);
    uint32_t envelopes = (uint32_t)(merger->envelope_store.size / sizeof(Envelope));
    uint32_t extras = (uint32_t)(merger->extra_store.size / sizeof(Extra));
    for (uint32_t i = 0; pack->extra_count > 0 && i < pack->step_count; i++)
        if (pack->steps[i].extra_form == EXTRA_STORED)
            pack->envelopes[pack->steps[i].data].extra += extras;
    Delivery delivery = {pack->source, (uint32_t)steps, pack->step_count, pack->steps[0].lane,
                         pack->steps[pack->step_count - 1].lane};
    merger->interleaved |= delivery.first_lane != delivery.last_lane;
    return merger_check_count(steps + pack->step_count, error) &&
           count_lanes(merger, pack, envelopes, error) &&
           scratch_append(&merger->deliveries, &delivery, sizeof delivery, error) &&
           scratch_append(&merger->spare, pack->steps, pack->step_count * sizeof(Step), error) &&
           scratch_append(&merger->envelope_store, pack->envelopes,
                          pack->envelope_count * sizeof(Envelope), error) &&
           scratch_append(&merger->extra_store, pack->extras, pack->extra_count * sizeof(Extra),
                          error);
}

static bool store_pack(Packer *packer, Pack *pack, Error *error) {
    if (pack->mixed && !packer->sorted && !(packer->sorted = memory_new(1, sizeof(Pack), error)))
        return false;
    Pack *sorted = pack->mixed ? sort_pack(pack, packer->sorted) : pack;
    pthread_mutex_lock(packer->lock);
    bool ok = append_pack(packer->merger, sorted, error);
    pthread_mutex_unlock(packer->lock);
    pack->step_count = pack->envelope_count = pack->extra_count = 0;
    pack->mixed = false;
    return ok;
}

static bool store_aside(void *context, Error *error) {
    Packer *packer = context;
    return store_pack(packer, packer->aside, error);
}

/* Stores what has been packed. A file that holds many ranks is likely to be the only one, with
 * cores to spare, so its packs are stored while reading goes on. */
static bool turn_pack(Packer *packer, Error *error) {
    Pack *full = packer->filling;
    if (!task_wait(&packer->errand, error))
        return false;
    if (!full->mixed || full->step_count < PACK_SIZE || packer->merger->workers == 1)
        return full->step_count == 0 || store_pack(packer, full, error);
    if (!packer->aside && !(packer->aside = memory_new(1, sizeof(Pack), error)))
        return false;
    packer->filling = packer->aside;
    packer->aside = full;
    task_start(&packer->errand, store_aside, packer);
    return true;
}

static bool put_events(void *context, size_t worker, uint32_t source, const Event *events,
                       size_t count, Error *error) {
    Packer *packer = &((Collector *)context)->packers[worker];
    if (!packer->filling && !(packer->filling = memory_new(1, sizeof(Pack), error)))
        return false;
    for (size_t done = 0, part; done < count; done += part) {
        if ((packer->filling->step_count == PACK_SIZE || packer->filling->source != source) &&
            !turn_pack(packer, error))
            return false;
        part = LESSER(count - done, PACK_SIZE - packer->filling->step_count);
        packer->filling->source = source;
        pack_events(packer, events + done, (uint32_t)part);
    }
    return true;
}

/* Stores the rest if `ok`, and in any case frees the packs. */
static bool finish_packer(Packer *packer, bool ok, Error *error) {
    ok = ok && (!packer->filling || turn_pack(packer, error)) && task_wait(&packer->errand, error);
    task_end(&packer->errand);
    free(packer->filling);
    free(packer->aside);
    free(packer->sorted);
    return ok;
}

static void add_up(Merger *merger, const Packer *packer) {
    for (size_t kind = 0; kind < EVENT_KIND_COUNT; kind++)
        merger->kind_counts[kind] += packer->kind_counts[kind];
    merger->broadcasts += packer->broadcasts;
    merger->has_ids |= packer->has_ids;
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
    Collector collector = {.lock = PTHREAD_MUTEX_INITIALIZER};
    Packer *packers = collector.packers;
    for (size_t worker = 0; worker < PARALLEL_MOST_WORKERS; worker++)
        packers[worker] = (Packer){.merger = merger, .lock = &collector.lock};
    EventSink sink = {put_events, &collector};
    bool ok = input->read(input->context, &sink, &merger->info, merger->progress, error);
    for (size_t worker = 0; worker < PARALLEL_MOST_WORKERS; worker++)
        ok = finish_packer(&packers[worker], ok, error);
    pthread_mutex_destroy(&collector.lock);
    merger->info.collective_count = 0;
    for (size_t worker = 0; worker < PARALLEL_MOST_WORKERS; worker++)
        add_up(merger, &packers[worker]);
    merger->info.rank_count =
        GREATER(merger->info.rank_count, (uint32_t)(merger->rank_sizes.size / sizeof(LaneSize)));
    merger->info.flags |= merger->has_host ? TRACE_HAS_HOST : 0U;
    merger->lane_count = merger->info.rank_count + 1;
    merger->step_count = (uint32_t)(merger->spare.size / sizeof(Step));
    merger->envelopes = merger->envelope_store.bytes;
    merger->extras = merger->extra_store.bytes;
    if (ok && merger->deliveries.size > 0)
        qsort(merger->deliveries.bytes, merger->deliveries.size / sizeof(Delivery),
              sizeof(Delivery), compare_deliveries);
    return ok;
}
