/* A call such as MPI_Waitall names no peer. If it never returns, the trace shows only which
 * requests were open, and some of those may have been served by their peers. */
#include "analysis/waits/passes.h"

#include "base/memory.h"
#include "trace/scan.h"

#include <stdlib.h>
#include <xxhash.h>

typedef struct {
    uint64_t envelope; /* a hash of its source, destination, communicator and tag */
    uint64_t ordinal;  /* the earlier ones with the same envelope that are also open */
    Nanos time;
    Rank rank, peer;
    bool is_send, has_request, closed;
} OpenRequest;

typedef struct {
    WaitIntervals *intervals;
    Scratch list;   /* posts that got no message, and sends that were not received */
    Map positions;  /* of those in the list, by a hash of rank and request */
    Map counts[2];  /* by envelope, of posts and of sends */
    Nanos *receive; /* by rank_number: 1 + the time of its last receive, or 0 */
} RequestFinder;

static uint64_t request_hash(const Event *event) {
    const uint64_t parts[] = {(uint64_t)event->rank, event->request};
    return XXH3_64bits(parts, sizeof parts);
}

static bool add_request(RequestFinder *self, const Event *event, Error *error) {
    bool is_send = event->kind == EVENT_SEND, has_request = event->flags & EVENT_HAS_REQUEST;
    const int64_t parts[] = {is_send ? event->rank : event->peer,
                             is_send ? event->peer : event->rank, event->comm, event->tag};
    OpenRequest request = {XXH3_64bits(parts, sizeof parts),
                           .time = event->time,
                           .rank = event->rank,
                           .peer = event->peer,
                           .is_send = is_send,
                           .has_request = has_request};
    return (!has_request || map_put(&self->positions, request_hash(event),
                                    self->list.size / sizeof request, error)) &&
           scratch_append(&self->list, &request, sizeof request, error);
}

static bool take_event(RequestFinder *self, const Event *event, Error *error) {
    const TraceInfo *info = self->intervals->info;
    if (event->kind == EVENT_POST)
        return event->id != MESSAGE_NONE || add_request(self, event, error);
    if (event->kind == EVENT_SEND && event->id < info->message_count) {
        const Message *message = message_reader_get(self->intervals->reader, event->id, error);
        return message && (message->receive != NANOS_NEVER || add_request(self, event, error));
    }
    if (event->kind == EVENT_RECV)
        self->receive[rank_number(event->rank, info->rank_count)] = event->time + 1;
    uint64_t position;
    if (event->kind <= EVENT_CANCEL && event->kind != EVENT_ARRIVE &&
        event->flags & EVENT_HAS_REQUEST &&
        map_remove(&self->positions, request_hash(event), &position))
        ((OpenRequest *)self->list.bytes)[position].closed = true;
    return true;
}

/* A send that is complete may still serve a post. A post with no request may have been completed
 * by any later receive. */
static bool count_requests(RequestFinder *self, OpenRequest *list, size_t count, Error *error) {
    const TraceInfo *info = self->intervals->info;
    for (OpenRequest *request = list; request < list + count; request++) {
        Nanos receive = self->receive[rank_number(request->rank, info->rank_count)];
        request->closed |= request->is_send
                               ? !request->has_request || info->flags & TRACE_NO_RECEIVES
                               : !request->has_request && receive > request->time;
        if (request->closed && !request->is_send)
            continue;
        uint64_t *earlier = map_insert(&self->counts[request->is_send], request->envelope, error);
        if (!earlier)
            return false;
        request->ordinal = (*earlier)++;
    }
    return true;
}

/* 0 for a request that holds nobody up. A receive counts more than a send, which may have been
 * buffered, and a peer that is blocked more than one that is not, as it may close a cycle. */
static int suspicion(const RequestFinder *self, const OpenRequest *request) {
    const uint64_t *partners = map_find(&self->counts[!request->is_send], request->envelope);
    if (request->peer == RANK_NONE || (partners && request->ordinal < *partners))
        return 0;
    return (request->is_send ? 1 : 3) +
           (wait_intervals_endless(self->intervals, request->peer) != NULL);
}

static bool choose_peers(const RequestFinder *self, const OpenRequest *list, size_t count,
                         Error *error) {
    uint32_t rank_count = self->intervals->info->rank_count;
    uint8_t *best = memory_new((size_t)rank_count + 1, sizeof *best, error);
    for (const OpenRequest *request = list; best && request < list + count; request++) {
        uint32_t number = rank_number(request->rank, rank_count);
        int score = suspicion(self, request);
        if (request->closed || score < best[number])
            continue;
        best[number] = (uint8_t)score;
        self->intervals->ranks[number].request_peer = score ? request->peer : RANK_NONE;
    }
    free(best);
    return best != NULL;
}

bool open_requests_examine(WaitIntervals *intervals, const Progress *progress, Error *error) {
    RequestFinder self = {intervals};
    Scan scan = {index_trace(intervals->facts->index), progress, "Finding open requests"};
    self.receive = memory_new((size_t)intervals->info->rank_count + 1, sizeof(Nanos), error);
    bool ok = self.receive != NULL;
    for (const Event *event; ok && (event = scan_next(&scan, NANOS_NEVER, error));)
        ok = take_event(&self, event, error);
    size_t count = self.list.size / sizeof(OpenRequest);
    ok = scan_end(&scan) && ok &&
         (count == 0 || (count_requests(&self, self.list.bytes, count, error) &&
                         choose_peers(&self, self.list.bytes, count, error)));
    scratch_free(&self.list);
    map_free(&self.positions);
    map_free(&self.counts[0]);
    map_free(&self.counts[1]);
    free(self.receive);
    return ok;
}
