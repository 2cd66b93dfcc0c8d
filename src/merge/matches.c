#include "merge/matches.h"

#include "base/memory.h"

#include <stdlib.h>

/* About how many messages the busiest process sends or receives in a full round of an exchange. */
enum { ROUND_MESSAGES = 1 << 16 };

/* `received` has, from each process, its counts for the own streams. */
static bool place_matches(Matches *matches, const PassRunner *runner, const uint32_t *counts,
                          const Parcel *received, Error *error) {
    const Streams *streams = runner->streams;
    uint32_t *span = matches->spans;
    uint64_t count = 0;
    for (uint32_t stream = 0; stream < streams->count; stream++) {
        matches->total += counts[stream];
        if (!streams_own(streams, stream))
            count += counts[stream];
        for (uint32_t other = 0; streams_own(streams, stream) && other < runner->group->size;
             other++) {
            *span = (uint32_t)count;
            count += ((const uint32_t *)received[other].bytes)[stream - streams->own_first];
            *++span = (uint32_t)count;
        }
        matches->first[stream + 1] = (uint32_t)count;
    }
    matches->count = (uint32_t)count;
    return records_check_count(count, error);
}

bool matches_reserve(Matches *matches, const PassRunner *runner, const uint32_t *counts,
                     Error *error) {
    const Streams *streams = runner->streams;
    Group *group = runner->group;
    size_t spans = (size_t)(streams->own_end - streams->own_first) * group->size + 1;
    matches->first = memory_new(streams->count + 1, sizeof(uint32_t), error);
    matches->spans = memory_new(spans, sizeof(uint32_t), error);
    Mailbox mailbox;
    bool ok = mailbox_init(&mailbox, group, error) && matches->first && matches->spans;
    for (const uint32_t *first = streams->first_stream, *end = first + group->size;
         ok && first < end; first++)
        ok = scratch_append(&mailbox.out[first - streams->first_stream], counts + first[0],
                            (first[1] - first[0]) * sizeof *counts, error);
    ok = ok && mailbox_exchange(&mailbox, error) &&
         place_matches(matches, runner, counts, mailbox.in, error);
    mailbox_free(&mailbox);
    size_t room = (size_t)matches->count + 1;
    matches->store.heap_limit = matches->header_store.heap_limit = matches->time_store.heap_limit =
        runner_scaled(runner, SCRATCH_HEAP_LIMIT);
    ok = ok && group_sum(group, &matches->total, 1, error) &&
         scratch_prepare(&matches->store, room * sizeof(MessageMatch), error) &&
         scratch_prepare(&matches->header_store, room * sizeof(SendHeader), error) &&
         scratch_prepare(&matches->time_store, room * sizeof(Nanos), error);
    runner_advise(runner, true);
    matches->items = matches->store.bytes;
    matches->headers = matches->header_store.bytes;
    matches->send_times = matches->time_store.bytes;
    return ok;
}

void matches_free(Matches *matches) {
    scratch_free(&matches->store);
    scratch_free(&matches->header_store);
    scratch_free(&matches->time_store);
    free(matches->first);
    free(matches->spans);
}

/* A walk through the matches that go to one other process, or come from it. That process walks
 * through its own matches of the same messages in the same order. */
typedef struct {
    MatchRange range;     /* what is left of the current run */
    uint32_t destination; /* of the next run, for those that come */
    uint32_t left;
} MatchWalk;

static MatchWalk walk_outgoing(const Matches *matches, const Streams *streams, uint32_t process) {
    MatchRange range = {matches->first[streams->first_stream[process]],
                        matches->first[streams->first_stream[process + 1]]};
    return (MatchWalk){range, .left = range.end - range.first};
}

static MatchWalk walk_incoming(const Matches *matches, const PassRunner *runner, uint32_t process) {
    MatchWalk walk = {.destination = runner->streams->own_first};
    for (uint32_t stream = walk.destination; stream < runner->streams->own_end; stream++) {
        MatchRange range = matches_from_process(matches, runner, stream, process);
        walk.left += range.end - range.first;
    }
    return walk;
}

typedef struct {
    const Matches *matches;
    PassRunner *runner;
    const MatchCargo *cargo;
    MatchWalk *packed, *unpacked; /* by process */
    Mailbox mailbox;
} MatchExchange;

static uint32_t next_match(const MatchExchange *self, MatchWalk *walk, uint32_t process) {
    while (walk->range.first == walk->range.end)
        walk->range =
            matches_from_process(self->matches, self->runner, walk->destination++, process);
    walk->left--;
    return walk->range.first++;
}

static bool exchange_round(MatchExchange *self, uint64_t rounds_left, Error *error) {
    const MatchCargo *cargo = self->cargo;
    Mailbox *mailbox = &self->mailbox;
    mailbox_clear(mailbox);
    for (uint32_t other = 0; other < mailbox->group->size; other++) {
        size_t size = (self->packed[other].left + rounds_left - 1) / rounds_left * cargo->item_size;
        char *items = scratch_extend(&mailbox->out[other], size, error);
        if (!items)
            return false;
        for (size_t at = 0; at < size; at += cargo->item_size)
            cargo->pack(cargo->context, next_match(self, &self->packed[other], other), items + at);
    }
    if (!mailbox_exchange(mailbox, error))
        return false;
    for (uint32_t other = 0; other < mailbox->group->size; other++)
        for (size_t at = 0; at < mailbox->in[other].size; at += cargo->item_size)
            cargo->unpack(cargo->context, next_match(self, &self->unpacked[other], other),
                          (const char *)mailbox->in[other].bytes + at);
    runner_release(self->runner, 4 * (uint32_t)runner_scaled(self->runner, ROUND_MESSAGES));
    return true;
}

bool matches_exchange(const Matches *matches, PassRunner *runner, MatchDirection direction,
                      const MatchCargo *cargo, Error *error) {
    Group *group = runner->group;
    MatchWalk *outgoing = memory_new(2 * (size_t)group->size, sizeof *outgoing, error);
    if (!outgoing)
        return false;
    MatchWalk *incoming = outgoing + group->size;
    int64_t crossing = 0;
    for (uint32_t other = 0; other < group->size; other++) {
        if (other == group->self)
            continue;
        outgoing[other] = walk_outgoing(matches, runner->streams, other);
        incoming[other] = walk_incoming(matches, runner, other);
        crossing += (int64_t)outgoing[other].left + incoming[other].left;
    }
    bool forward = direction == TO_DESTINATIONS;
    MatchExchange self = {matches, runner, cargo, forward ? outgoing : incoming,
                          forward ? incoming : outgoing};
    int64_t round_size = (int64_t)runner_scaled(runner, ROUND_MESSAGES);
    int64_t needed = (crossing + round_size - 1) / round_size;
    bool ok = mailbox_init(&self.mailbox, group, error) && group_greatest(group, &needed, 1, error);
    for (uint64_t round = 0, rounds = (uint64_t)needed; ok && round < rounds; round++)
        ok = exchange_round(&self, rounds - round, error) &&
             progress_step(runner->progress, "Exchanging", round, rounds, error);
    mailbox_free(&self.mailbox);
    free(outgoing);
    return ok;
}

static void pack_value(void *values, uint32_t match, void *item) {
    *(Nanos *)item = ((const Nanos *)values)[match];
}

static void unpack_value(void *values, uint32_t match, const void *item) {
    ((Nanos *)values)[match] = *(const Nanos *)item;
}

bool matches_exchange_times(const Matches *matches, PassRunner *runner, MatchDirection direction,
                            Nanos *times, Error *error) {
    MatchCargo cargo = {sizeof(Nanos), pack_value, unpack_value, times};
    return matches_exchange(matches, runner, direction, &cargo, error);
}
