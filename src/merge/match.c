/* Pairs arrivals and receives with sends, one destination at a time: first those that ids decide,
 * then the rest by their order on each (source, communicator, tag). Time plays no part. */
#include "base/map.h"
#include "merge/merger.h"

#include <string.h>

/* The sends from one source that share a key, linked in their order. */
typedef struct {
    uint64_t key;
    uint32_t source; /* its lane plus 1; 0 in a free slot */
    uint32_t first, last;
    uint32_t heads[END_COUNT]; /* the first that may still lack such an end */
} Queue;

/* One worker's queues for the lane in hand. Sends are numbered from the lane's first match. */
typedef struct {
    _Alignas(64) Merger *merger;
    Match *matches;
    const Label *labels;
    uint32_t count;
    bool by_id;
    uint32_t (*heads)[END_COUNT]; /* by source: its first send that may still lack such an end */
    bool has_queues;              /* they are built when an end is not that of such a head */
    Scratch table, links;
    size_t mask;
    uint64_t backwards; /* over all its lanes */
} Inbox;

static uint64_t order_key(uint32_t comm, int32_t tag) {
    return (uint64_t)comm << 32 | (uint32_t)tag;
}

static uint64_t key_of(const Inbox *inbox, uint32_t send) {
    const Label *label = &inbox->labels[send];
    return inbox->by_id ? label->id : order_key(label->comm, label->tag);
}

static Queue *queue_of(const Inbox *inbox, uint32_t source, uint64_t key) {
    Queue *queues = inbox->table.bytes;
    for (size_t place = (size_t)map_mix(key + source * UINT64_C(0x9e3779b97f4a7c15));; place++) {
        Queue *queue = &queues[place & inbox->mask];
        if (queue->source == 0 || (queue->source == source + 1 && queue->key == key))
            return queue;
    }
}

/* False if the table is too small. */
static bool fill_queues(Inbox *inbox) {
    uint32_t *next = inbox->links.bytes;
    size_t used = 0;
    memset(inbox->table.bytes, 0, inbox->table.size);
    for (uint32_t i = 0; i < inbox->count; i++) {
        const Match *match = &inbox->matches[i];
        if (inbox->by_id && !match->has_id)
            continue;
        uint64_t key = key_of(inbox, i);
        Queue *queue = queue_of(inbox, match->source, key);
        next[i] = NOWHERE;
        if (queue->source != 0) {
            next[queue->last] = i;
            queue->last = i;
        } else if (++used > inbox->mask * 2 / 3) {
            return false;
        } else {
            *queue = (Queue){key, match->source + 1, i, i, {i, i}};
        }
    }
    return true;
}

static bool build_queues(Inbox *inbox, Error *error) {
    inbox->has_queues = true;
    if (!scratch_resize(&inbox->links, inbox->count * sizeof(uint32_t), error))
        return false;
    size_t enough = 4;
    while ((enough - 1) * 2 / 3 < inbox->count)
        enough *= 2;
    for (size_t size = inbox->by_id ? enough : 256;; size *= 8) {
        inbox->mask = LESSER(size, enough) - 1;
        if (!scratch_resize(&inbox->table, (inbox->mask + 1) * sizeof(Queue), error))
            return false;
        if (fill_queues(inbox))
            return true;
    }
}

/* A queue ran dry, so a send may have been lost, and all after it paired one too early. */
static void suspect_queue(const Inbox *inbox, const Queue *queue) {
    const uint32_t *next = inbox->links.bytes;
    for (uint32_t i = queue->first; i != NOWHERE && !inbox->matches[i].suspect; i = next[i])
        inbox->matches[i].suspect = true;
}

void merger_attach(const Merger *merger, uint32_t number, uint32_t at, uint64_t bytes) {
    Match *match = &merger->matches[number];
    End end = step_end(&merger->steps[at]);
    uint64_t received = merger_envelope(merger, at)->bytes;
    match->ends[end] = at;
    merger_set_link(merger, at, number);
    /* A receive that gives no size says nothing against the sender's. */
    if (end == END_RECEIVE && received != 0)
        match->size_differs =
            merger->info.flags & TRACE_BUFFER_SIZES ? received < bytes : received != bytes;
}

/* An arrival or a receive, as it looks for its send. */
typedef struct {
    uint64_t key;
    uint32_t source;
    End end;
    bool has_id;
} Seeker;

/* Most messages are taken in the order in which their source sent them. NOWHERE for any other. */
static uint32_t find_at_head(const Inbox *inbox, Seeker seeker) {
    uint32_t *head = &inbox->heads[seeker.source][seeker.end];
    for (; *head < inbox->count && inbox->matches[*head].source == seeker.source; ++*head) {
        const Match *match = &inbox->matches[*head];
        if (match->ends[seeker.end] == NOWHERE && (match->has_id || !inbox->by_id))
            return key_of(inbox, *head) == seeker.key ? *head : NOWHERE;
    }
    return NOWHERE;
}

static uint32_t find_in_queue(const Inbox *inbox, Seeker seeker) {
    Queue *queue = queue_of(inbox, seeker.source, seeker.key);
    if (queue->source == 0)
        return NOWHERE;
    const uint32_t *next = inbox->links.bytes;
    uint32_t *head = &queue->heads[seeker.end];
    while (*head != NOWHERE && inbox->matches[*head].ends[seeker.end] != NOWHERE)
        *head = next[*head];
    if (*head == NOWHERE && !seeker.has_id)
        suspect_queue(inbox, queue);
    return *head;
}

static bool match_end(Inbox *inbox, uint32_t at, Error *error) {
    const Merger *merger = inbox->merger;
    const Envelope *envelope = merger_envelope(merger, at);
    Extra extra = merger_extra(merger, &merger->steps[at]);
    bool has_id = extra.flags & EVENT_HAS_ID;
    if (merger_link(merger, at) != NOWHERE || envelope->peer == RANK_NONE ||
        (inbox->by_id && !has_id))
        return true;
    Seeker seeker = {inbox->by_id ? extra.id : order_key(envelope->comm, envelope->tag),
                     merger_lane(merger, envelope->peer), step_end(&merger->steps[at]), has_id};
    uint32_t send = find_at_head(inbox, seeker);
    if (send == NOWHERE) {
        if (!inbox->has_queues && !build_queues(inbox, error))
            return false;
        send = find_in_queue(inbox, seeker);
    }
    if (send != NOWHERE && (inbox->by_id || !has_id || !inbox->matches[send].has_id))
        merger_attach(merger, (uint32_t)(inbox->matches - merger->matches) + send, at,
                      inbox->labels[send].bytes);
    return true;
}

static bool match_ends(Inbox *inbox, uint32_t lane, bool by_id, Error *error) {
    const Merger *merger = inbox->merger;
    inbox->by_id = by_id;
    inbox->has_queues = false;
    for (uint32_t i = inbox->count; i-- > 0;) {
        uint32_t *heads = inbox->heads[inbox->matches[i].source];
        heads[END_ARRIVE] = heads[END_RECEIVE] = i;
    }
    for (uint32_t at = merger->first_step[lane], last = merger->first_step[lane + 1]; at < last;
         at++) {
        uint32_t end = merger_end_in_turn(merger, at);
        if ((end != NOWHERE && !match_end(inbox, end, error)) ||
            !merger_pass(inbox->merger, "Matching", at, merger->step_count, error))
            return false;
    }
    return true;
}

static bool any_end_is_free(const Inbox *inbox) {
    bool arrivals = inbox->merger->kind_counts[EVENT_ARRIVE] > 0;
    for (const Match *match = inbox->matches; match < inbox->matches + inbox->count; match++)
        if (match->ends[END_RECEIVE] == NOWHERE || (arrivals && match->ends[END_ARRIVE] == NOWHERE))
            return true;
    return false;
}

static uint64_t count_backwards(const Merger *merger, uint32_t lane) {
    const Label *labels = merger->labels.bytes;
    uint64_t count = 0;
    for (uint32_t i = merger->first_match[lane]; i < merger->first_match[lane + 1]; i++) {
        uint32_t end = match_first_end(&merger->matches[i]);
        count += end != NOWHERE && merger->steps[end].time < labels[i].time;
    }
    return count;
}

static bool match_lane(void *context, uint32_t lane, size_t worker, Error *error) {
    Inbox *inbox = (Inbox *)context + worker;
    const Merger *merger = inbox->merger;
    if (!inbox->heads &&
        !(inbox->heads = memory_new(merger->lane_count, sizeof *inbox->heads, error)))
        return false;
    inbox->matches = merger->matches + merger->first_match[lane];
    inbox->labels = (const Label *)merger->labels.bytes + merger->first_match[lane];
    inbox->count = merger->first_match[lane + 1] - merger->first_match[lane];
    bool ids = false;
    for (uint32_t i = 0; merger->has_ids && i < inbox->count && !ids; i++)
        ids = inbox->matches[i].has_id;
    bool ok = (!ids || match_ends(inbox, lane, true, error)) &&
              (!any_end_is_free(inbox) || match_ends(inbox, lane, false, error));
    inbox->backwards += count_backwards(merger, lane);
    return ok;
}

bool merger_match(Merger *merger, Error *error) {
    Inbox inboxes[PARALLEL_MOST_WORKERS];
    for (size_t i = 0; i < merger->workers; i++)
        inboxes[i] = (Inbox){.merger = merger,
                             .table.heap_limit = WORKER_HEAP_LIMIT,
                             .links.heap_limit = WORKER_HEAP_LIMIT};
    bool ok = merger_each_lane(merger, match_lane, inboxes, error);
    for (size_t i = 0; i < merger->workers; i++) {
        free(inboxes[i].heads);
        scratch_free(&inboxes[i].table);
        scratch_free(&inboxes[i].links);
        merger->backwards += inboxes[i].backwards;
    }
    scratch_free(&merger->labels);
    return ok;
}
