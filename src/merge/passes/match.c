#include "merge/passes/match.h"

#include "base/map.h"
#include "base/memory.h"
#include "merge/rules.h"

#include <stdlib.h>
#include <string.h>

/* The sends from one source that share a key, linked in their order. */
typedef struct {
    uint64_t key;
    uint32_t source; /* its stream plus 1; 0 in a free slot */
    uint32_t first, last;
    uint32_t heads[END_COUNT]; /* the first that may still lack such an end */
} SendQueue;

/* One worker's state. It numbers sends from the first match of its current destination. */
typedef struct {
    _Alignas(64) PassRunner *runner;
    const RecordCounts *counts;
    Streams *streams;
    Matches *matches;

    MessageMatch *inbox; /* the matches of the current destination */
    const SendHeader *headers;
    uint32_t count;
    bool by_id;
    uint32_t (*heads)[END_COUNT]; /* by source: its first send that may still lack such an end */
    bool has_queues;              /* they are built only when a message is received out of order */
    Scratch table, links;
    size_t mask;
    MatchDoubts found; /* over all its streams */
} StreamMatcher;

static uint64_t key_of(const StreamMatcher *self, uint32_t send) {
    const SendHeader *header = &self->headers[send];
    return self->by_id ? header->id : message_order_key(header->comm, header->tag);
}

static SendQueue *queue_of(const StreamMatcher *self, uint32_t source, uint64_t key) {
    SendQueue *queues = self->table.bytes;
    for (size_t place = (size_t)map_mix(key + source * UINT64_C(0x9e3779b97f4a7c15));; place++) {
        SendQueue *queue = &queues[place & self->mask];
        if (queue->source == 0 || (queue->source == source + 1 && queue->key == key))
            return queue;
    }
}

/* False if the table is too small. */
static bool fill_queues(StreamMatcher *self) {
    uint32_t *next = self->links.bytes;
    size_t used = 0;
    memset(self->table.bytes, 0, self->table.size);
    for (uint32_t i = 0; i < self->count; i++) {
        const MessageMatch *match = &self->inbox[i];
        if (self->by_id && !match->has_id)
            continue;
        uint64_t key = key_of(self, i);
        SendQueue *queue = queue_of(self, match->source, key);
        next[i] = NOWHERE;
        if (queue->source != 0) {
            next[queue->last] = i;
            queue->last = i;
        } else if (++used > self->mask * 2 / 3) {
            return false;
        } else {
            *queue = (SendQueue){key, match->source + 1, i, i, {i, i}};
        }
    }
    return true;
}

static bool build_queues(StreamMatcher *self, Error *error) {
    self->has_queues = true;
    if (!scratch_resize(&self->links, self->count * sizeof(uint32_t), error))
        return false;
    size_t enough = 4;
    while ((enough - 1) * 2 / 3 < self->count)
        enough *= 2;
    for (size_t size = self->by_id ? enough : 256;; size *= 8) {
        self->mask = LESSER(size, enough) - 1;
        if (!scratch_resize(&self->table, (self->mask + 1) * sizeof(SendQueue), error))
            return false;
        if (fill_queues(self))
            return true;
    }
}

/* The queue had more receives than sends. A send may have been lost, and then every later one is
 * paired with the receive before its own. */
static void suspect_queue(const StreamMatcher *self, const SendQueue *queue) {
    const uint32_t *next = self->links.bytes;
    for (uint32_t i = queue->first; i != NOWHERE && !self->inbox[i].suspect; i = next[i])
        self->inbox[i].suspect = true;
}

/* What an arrival or a receive needs its send to have. */
typedef struct {
    uint64_t key;
    uint32_t source;
    MatchEnd end;
    bool has_id;
} MatchKey;

/* The fast path: most messages are received in the order in which their source sent them. Returns
 * NOWHERE for any other. */
static uint32_t find_at_head(const StreamMatcher *self, MatchKey wanted) {
    uint32_t *head = &self->heads[wanted.source][wanted.end];
    for (; *head < self->count && self->inbox[*head].source == wanted.source; ++*head) {
        const MessageMatch *match = &self->inbox[*head];
        if (match->ends[wanted.end] == NOWHERE && (match->has_id || !self->by_id))
            return key_of(self, *head) == wanted.key ? *head : NOWHERE;
    }
    return NOWHERE;
}

static uint32_t find_in_queue(const StreamMatcher *self, MatchKey wanted) {
    SendQueue *queue = queue_of(self, wanted.source, wanted.key);
    if (queue->source == 0)
        return NOWHERE;
    const uint32_t *next = self->links.bytes;
    uint32_t *head = &queue->heads[wanted.end];
    while (*head != NOWHERE && self->inbox[*head].ends[wanted.end] != NOWHERE)
        *head = next[*head];
    if (*head == NOWHERE && !wanted.has_id)
        suspect_queue(self, queue);
    return *head;
}

static bool match_end(StreamMatcher *self, uint32_t at, Error *error) {
    Streams *streams = self->streams;
    const Envelope *envelope = streams_envelope(streams, at);
    streams_fetch_ahead(envelope);
    const Details *details = &streams->details[envelope->details];
    bool has_id = details->flags & EVENT_HAS_ID;
    if (streams_link(streams, at) != NOWHERE || envelope->peer == RANK_NONE ||
        (self->by_id && !has_id))
        return true;
    MatchKey wanted = {self->by_id ? envelope_id(envelope, details)
                                   : message_order_key(details->comm, envelope->tag),
                       streams_of_rank(streams, envelope->peer), record_end(&streams->records[at]),
                       has_id};
    uint32_t send = find_at_head(self, wanted);
    if (send == NOWHERE) {
        if (!self->has_queues && !build_queues(self, error))
            return false;
        send = find_in_queue(self, wanted);
    }
    if (send != NOWHERE && (self->by_id || !has_id || !self->inbox[send].has_id))
        matches_attach(self->matches, streams,
                       (uint32_t)(self->inbox - self->matches->items) + send, at);
    return true;
}

static bool match_ends(StreamMatcher *self, uint32_t stream, bool by_id, Error *error) {
    const Streams *streams = self->streams;
    self->by_id = by_id;
    self->has_queues = false;
    for (uint32_t i = self->count; i-- > 0;) {
        uint32_t *heads = self->heads[self->inbox[i].source];
        __builtin_prefetch(&self->headers[i]);
        heads[END_ARRIVE] = heads[END_RECEIVE] = i;
    }
    for (uint32_t at = streams->first_record[stream], last = streams->first_record[stream + 1];
         at < last; at++) {
        streams_fetch_ahead(&streams->records[at]);
        uint32_t end = streams_receive_to_match(streams, at);
        if ((end != NOWHERE && !match_end(self, end, error)) ||
            !runner_scan(self->runner, "Matching", at, streams->record_count, error))
            return false;
    }
    return true;
}

static bool any_end_is_free(const StreamMatcher *self) {
    bool arrivals = self->counts->by_kind[EVENT_ARRIVE] > 0;
    for (const MessageMatch *match = self->inbox; match < self->inbox + self->count; match++)
        if (match->ends[END_RECEIVE] == NOWHERE || (arrivals && match->ends[END_ARRIVE] == NOWHERE))
            return true;
    return false;
}

static void count_doubts(StreamMatcher *self) {
    const EventRecord *records = self->streams->records;
    const Nanos *sent = self->matches->send_times + (self->inbox - self->matches->items);
    for (uint32_t i = 0; i < self->count; i++) {
        uint32_t end = match_first_end(&self->inbox[i]);
        self->found.backwards += end != NOWHERE && records[end].time < sent[i];
        self->found.suspects += self->inbox[i].suspect;
    }
}

static bool match_stream(void *context, uint32_t stream, size_t worker, Error *error) {
    StreamMatcher *self = (StreamMatcher *)context + worker;
    const Matches *matches = self->matches;
    if (!self->heads &&
        !(self->heads = memory_new(self->streams->count, sizeof *self->heads, error)))
        return false;
    self->inbox = matches->items + matches->first[stream];
    self->headers = matches->headers + matches->first[stream];
    self->count = matches->first[stream + 1] - matches->first[stream];
    bool ids = false;
    for (uint32_t i = 0; self->counts->ids > 0 && i < self->count && !ids; i++)
        ids = self->inbox[i].has_id;
    bool ok = (!ids || match_ends(self, stream, true, error)) &&
              (!any_end_is_free(self) || match_ends(self, stream, false, error));
    count_doubts(self);
    return ok;
}

bool match_messages(PassRunner *runner, const RecordCounts *counts, Streams *streams,
                    Matches *matches, MatchDoubts *doubts, Error *error) {
    StreamMatcher matchers[PARALLEL_MOST_WORKERS];
    for (size_t i = 0; i < runner->workers; i++) {
        matchers[i] = (StreamMatcher){runner, counts, streams, matches};
        matchers[i].table.heap_limit = matchers[i].links.heap_limit = WORKER_HEAP_LIMIT;
    }
    *doubts = (MatchDoubts){0};
    bool ok = runner_each_stream(runner, match_stream, matchers, error);
    for (size_t i = 0; i < runner->workers; i++) {
        free(matchers[i].heads);
        scratch_free(&matchers[i].table);
        scratch_free(&matchers[i].links);
        doubts->backwards += matchers[i].found.backwards;
        doubts->suspects += matchers[i].found.suspects;
    }
    return ok && group_sum(runner->group, &doubts->backwards, 1, error) &&
           group_sum(runner->group, &doubts->suspects, 1, error);
}
