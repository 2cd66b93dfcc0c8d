#include "merge/live/match.h"

#include "base/map.h"
#include "base/memory.h"
#include "base/minmax.h"
#include "merge/rules.h"

#include <stdlib.h>
#include <xxhash.h>

/* No search goes further down a list, so that no input makes matching quadratic. */
enum { REACH = 1024 };

/* Links are numbered from 1. */
typedef struct {
    uint64_t value;
    uint32_t source; /* of a RawReceive, whose time is the value */
    uint32_t next;
} QueueLink;

/* Queues by key. A queue is the last link of a ring, and leaves the map when it is empty. */
typedef Map Queues;

struct LiveMatcher {
    LiveTrace *trace;
    TraceInfo *info;
    QueueLink *links;
    size_t link_count, link_capacity;
    uint32_t free_link;

    Queues sends;   /* by envelope: messages that are not yet received */
    Queues early;   /* by envelope: receives whose sends have not come */
    Queues posts;   /* by envelope: requests that are open */
    Map envelopes;  /* by rank and open request: its envelope */
    Map collective; /* by rank: when it entered the collective that it is in */
    Nesting nesting;
    Map first_stacks; /* by rank: its `first` in the nesting */
};

LiveMatcher *live_matcher_new(LiveTrace *trace, TraceInfo *info, Error *error) {
    LiveMatcher *self = memory_new(1, sizeof *self, error);
    if (self)
        *self = (LiveMatcher){trace, info, .link_count = 1};
    return self;
}

void live_matcher_free(LiveMatcher *matcher) {
    if (!matcher)
        return;
    Map *maps[] = {&matcher->sends,     &matcher->early,        &matcher->posts,
                   &matcher->envelopes, &matcher->first_stacks, &matcher->collective};
    for (size_t i = 0; i < COUNT_OF(maps); i++)
        map_free(maps[i]);
    nesting_free(&matcher->nesting);
    free(matcher->links);
    free(matcher);
}

/* 0 on failure. */
static uint32_t new_link(LiveMatcher *self, QueueLink link, Error *error) {
    uint32_t number = self->free_link;
    if (number)
        self->free_link = self->links[number].next;
    else if (self->link_count == UINT32_MAX)
        error_set(error, ERROR_FAILURE, "more than 2^32 messages are outstanding at once");
    else if (ARRAY_RESERVE(self->links, self->link_capacity, self->link_count + 1, error))
        number = (uint32_t)self->link_count++;
    if (number)
        self->links[number] = link;
    return number;
}

static bool enqueue(LiveMatcher *self, Queues *queues, uint64_t key, QueueLink link, Error *error) {
    uint32_t number = new_link(self, link, error);
    uint64_t *last = number ? map_insert(queues, key, error) : NULL;
    if (!last)
        return false;
    self->links[number].next = *last ? self->links[*last].next : number;
    if (*last)
        self->links[*last].next = number;
    *last = number;
    return true;
}

/* Takes the link at a position from the front, or the last if there are fewer. */
static bool dequeue(LiveMatcher *self, Queues *queues, uint64_t key, size_t position,
                    QueueLink *link) {
    uint64_t *last = map_find(queues, key);
    if (!last)
        return false;
    uint32_t before = (uint32_t)*last;
    for (; position > 0 && self->links[before].next != *last; position--)
        before = self->links[before].next;
    uint32_t taken = self->links[before].next;
    *link = self->links[taken];
    self->links[before].next = link->next;
    self->links[taken].next = self->free_link;
    self->free_link = taken;
    if (taken == before)
        map_remove(queues, key, NULL);
    else if (taken == *last)
        *last = before;
    return true;
}

static uint64_t key_of(uint64_t a, uint64_t b, uint64_t c) {
    const uint64_t parts[] = {a, b, c};
    return XXH3_64bits(parts, sizeof parts);
}

/* The ranks are part of the key, so ids pair only where both ends give an id and a peer. */
static uint64_t envelope_of(const Event *event) {
    bool sends = event->kind == EVENT_SEND;
    uint64_t source = (uint32_t)(sends ? event->rank : event->peer);
    uint64_t destination = (uint32_t)(sends ? event->peer : event->rank);
    if (event->flags & EVENT_HAS_ID)
        return key_of(source << 32 | destination, event->id, true);
    return key_of(source << 32 | destination, message_order_key(event->comm, event->tag), false);
}

static uint64_t request_of(const Event *event) {
    return key_of((uint32_t)event->rank, event->request, 0);
}

/* How many open posts on an envelope are ahead of the event's own. All are, if it has none. */
static size_t posts_ahead(const LiveMatcher *self, uint64_t envelope, const Event *event) {
    const uint64_t *last = map_find(&self->posts, envelope);
    size_t count = 0;
    for (uint32_t at = last ? self->links[*last].next : 0; at && count < REACH; count++) {
        if (event->flags & EVENT_HAS_REQUEST && self->links[at].value == event->request)
            break;
        at = at == *last ? 0 : self->links[at].next;
    }
    return count;
}

static void close_post(LiveMatcher *self, const Event *event) {
    uint64_t envelope;
    QueueLink link;
    if (event->flags & EVENT_HAS_REQUEST &&
        map_remove(&self->envelopes, request_of(event), &envelope))
        dequeue(self, &self->posts, envelope, posts_ahead(self, envelope, event), &link);
}

/* A post with a wildcard joins no queue, because what it will receive is not known yet. Its receive
 * takes its turn when it completes. */
static bool open_post(LiveMatcher *self, const Event *event, Error *error) {
    close_post(self, event);
    uint64_t envelope = envelope_of(event);
    return !(event->flags & EVENT_HAS_REQUEST) || event->peer == RANK_NONE ||
           (map_put(&self->envelopes, request_of(event), envelope, error) &&
            enqueue(self, &self->posts, envelope, (QueueLink){event->request}, error));
}

static void receive(LiveMatcher *self, MessageId id, Nanos time) {
    live_trace_end_message(self->trace, id, EVENT_RECV, time);
    self->info->health.matched++;
}

static bool take_receive(LiveMatcher *self, const Event *event, RawReceive as_read, MessageId *id,
                         Error *error) {
    uint64_t envelope = envelope_of(event);
    size_t position = posts_ahead(self, envelope, event);
    close_post(self, event);
    QueueLink link;
    if (dequeue(self, &self->sends, envelope, position, &link)) {
        receive(self, *id = link.value, event->time);
        return true;
    }
    self->info->health.unmatched_receives++;
    return enqueue(self, &self->early, envelope,
                   (QueueLink){(uint64_t)as_read.time, as_read.source}, error);
}

static MessageId take_arrival(LiveMatcher *self, const Event *event) {
    const uint64_t *last = map_find(&self->sends, envelope_of(event));
    uint32_t at = last ? self->links[*last].next : 0;
    for (size_t count = 0; at && count < REACH; count++) {
        MessageId id = self->links[at].value;
        if (live_trace_message(self->trace, id)->arrive == NANOS_NEVER) {
            live_trace_end_message(self->trace, id, EVENT_ARRIVE, event->time);
            self->info->arrival_count++;
            return id;
        }
        at = at == *last ? 0 : self->links[at].next;
    }
    return MESSAGE_NONE;
}

/* The open regions of the event's thread. NULL on failure. */
static RegionStack *stack_of(LiveMatcher *self, const Event *event, Error *error) {
    uint64_t *stored = map_insert(&self->first_stacks, (uint32_t)event->rank, error);
    if (!stored)
        return NULL;
    uint32_t first = (uint32_t)*stored;
    RegionStack *stack = nesting_stack_of(&self->nesting, &first, event, error);
    *stored = first;
    return stack;
}

static bool change_region(LiveMatcher *self, const Event *event, Error *error) {
    RegionStack *stack = stack_of(self, event, error);
    if (!stack || event->kind == EVENT_ENTER)
        return stack && region_stack_enter(stack, event, error);
    OpenRegion *region = region_stack_find(stack, event->name);
    if (region)
        region_stack_leave(stack, region, event->time);
    return true;
}

static bool take_send(LiveMatcher *self, const Event *event, MessageId *id, RawReceive *overtaken,
                      Error *error) {
    TraceInfo *info = self->info;
    const RegionStack *stack = stack_of(self, event, error);
    if (!stack)
        return false;
    Message message = {.id = info->message_count,
                       .source = event->rank,
                       .destination = event->peer,
                       .tag = event->tag,
                       .comm = event->comm,
                       .bytes = event->bytes,
                       .send = event->time,
                       .arrive = NANOS_NEVER,
                       .receive = NANOS_NEVER,
                       .region = sending_region(stack, info->names, NULL)};
    if (!live_trace_add_message(self->trace, &message, error))
        return false;
    *id = info->message_count++;
    info->byte_count = saturated_sum(info->byte_count, event->bytes);
    uint64_t envelope = envelope_of(event);
    QueueLink link;
    if (!dequeue(self, &self->early, envelope, 0, &link))
        return info->flags & TRACE_NO_RECEIVES ||
               enqueue(self, &self->sends, envelope, (QueueLink){*id}, error);
    receive(self, *id, event->time);
    info->health.unmatched_receives--;
    *overtaken = (RawReceive){(Nanos)link.value, link.source};
    return true;
}

static bool change_state(LiveMatcher *self, const Event *event, Error *error) {
    TraceInfo *info = self->info;
    uint64_t since;
    if (map_remove(&self->collective, (uint32_t)event->rank, &since))
        info->collective_time +=
            LESSER(event->time - (Nanos)since, INT64_MAX - info->collective_time);
    if (event->activity != ACTIVITY_COLLECTIVE)
        return true;
    info->collective_count++;
    return map_put(&self->collective, (uint32_t)event->rank, (uint64_t)event->time, error);
}

static bool match(LiveMatcher *self, const Event *event, RawReceive as_read, MessageId *id,
                  RawReceive *overtaken, Error *error) {
    switch (event->kind) {
    case EVENT_SEND:
        return take_send(self, event, id, overtaken, error);
    case EVENT_ARRIVE:
        *id = take_arrival(self, event);
        return true;
    case EVENT_RECV:
        return take_receive(self, event, as_read, id, error);
    case EVENT_POST:
        return open_post(self, event, error);
    case EVENT_CANCEL:
        close_post(self, event);
        return true;
    case EVENT_STATE:
        return change_state(self, event, error);
    case EVENT_ENTER:
    case EVENT_LEAVE:
        return change_region(self, event, error);
    default:
        return true;
    }
}

static bool add(LiveMatcher *self, Event event, RawReceive as_read, RawReceive *overtaken,
                Error *error) {
    MessageId id = MESSAGE_NONE;
    if (!match(self, &event, as_read, &id, overtaken, error))
        return false;
    event.id = id;
    self->info->event_count++;
    self->info->health.unmatched_sends = self->info->message_count - self->info->health.matched;
    return live_trace_add_event(self->trace, &event, error);
}

bool live_matcher_add(LiveMatcher *matcher, Event event, RawReceive as_read, RawReceive *overtaken,
                      Error *error) {
    overtaken->source = NO_EARLY_RECEIVE;
    event.activity = event.kind == EVENT_STATE ? state_activity(&event) & 15 : 0;
    if (event.kind == EVENT_SEND && event.peer == RANK_NONE)
        event.peer = event.rank;
    if (event.peer != RANK_ALL)
        return add(matcher, event, as_read, overtaken, error);
    for (event.peer = 0; (uint32_t)event.peer < matcher->info->rank_count; event.peer++)
        if (event.peer != event.rank && !add(matcher, event, as_read, overtaken, error))
            return false;
    return true;
}
