#include "formats/paje/open_sends.h"

#include "base/hints.h"
#include "base/memory.h"
#include "base/minmax.h"

#include <stdlib.h>
#include <string.h>

/* These two return the ring's oldest send, or 0 if it is empty. */
static inline uint32_t join_ring(OpenSend *items, SendList list, uint32_t oldest, uint32_t added) {
    uint32_t newest = oldest ? items[oldest].lists[list].previous : added;
    oldest = oldest ? oldest : added;
    items[added].lists[list].previous = newest;
    items[added].lists[list].next = oldest;
    items[newest].lists[list].next = items[oldest].lists[list].previous = added;
    return oldest;
}

static inline uint32_t leave_ring(OpenSend *items, SendList list, uint32_t oldest, uint32_t gone) {
    uint32_t previous = items[gone].lists[list].previous, next = items[gone].lists[list].next;
    items[previous].lists[list].next = next;
    items[next].lists[list].previous = previous;
    if (next == gone)
        return 0;
    return oldest == gone ? next : oldest;
}

static inline bool is_in_list_to_rank(const OpenSend *send) {
    return send->destination != RANK_NONE && send->tag >= 0;
}

NOT_INLINED bool add_ranks(OpenSends *sends, size_t count, Error *error) {
    if (!ARRAY_RESERVE(sends->ranks, sends->rank_capacity, count, error))
        return false;
    memset(sends->ranks + sends->rank_count, 0, (count - sends->rank_count) * sizeof *sends->ranks);
    sends->rank_count = count;
    return true;
}

NOT_INLINED bool add_free_item(OpenSends *sends, Error *error) {
    if (sends->count == UINT32_MAX)
        return FAIL(error, "more than 2^32 messages are on their way at once");
    if (!ARRAY_RESERVE(sends->items, sends->capacity, sends->count + 2, error))
        return false;
    sends->first_free = (uint32_t)++sends->count;
    sends->items[sends->first_free].lists[SENDS_ON_CHANNEL].next = 0;
    return true;
}

bool open_sends_add(OpenSends *sends, const OpenSend *send, Error *error) {
    size_t rank_count = (size_t)GREATER(send->source, send->destination) + 1;
    if ((rank_count > sends->rank_count && !add_ranks(sends, rank_count, error)) ||
        (sends->first_free == 0 && !add_free_item(sends, error)))
        return false;
    uint64_t *oldest = map_insert(&sends->channels,
                                  channel_key(send->source, send->destination, send->tag), error);
    if (!oldest)
        return false;
    OpenSend *items = sends->items;
    uint32_t position = sends->first_free;
    sends->first_free = items[position].lists[SENDS_ON_CHANNEL].next;
    items[position] = *send;
    *oldest = join_ring(items, SENDS_ON_CHANNEL, (uint32_t)*oldest, position);
    if (is_in_list_to_rank(send)) {
        uint32_t *first = &sends->ranks[send->destination][SENDS_TO_RANK];
        *first = join_ring(items, SENDS_TO_RANK, *first, position);
    }
    if (send->has_id) {
        uint32_t *first = &sends->ranks[send->source][SENDS_FROM_RANK];
        *first = join_ring(items, SENDS_FROM_RANK, *first, position);
    }
    return true;
}

const OpenSend *open_sends_take(OpenSends *sends, uint32_t position) {
    OpenSend *items = sends->items, *send = &items[position];
    uint64_t key = channel_key(send->source, send->destination, send->tag);
    if (send->lists[SENDS_ON_CHANNEL].next == position) {
        map_remove(&sends->channels, key, NULL);
    } else {
        uint64_t *oldest = map_find(&sends->channels, key);
        *oldest = leave_ring(items, SENDS_ON_CHANNEL, (uint32_t)*oldest, position);
    }
    if (is_in_list_to_rank(send)) {
        uint32_t *first = &sends->ranks[send->destination][SENDS_TO_RANK];
        *first = leave_ring(items, SENDS_TO_RANK, *first, position);
    }
    if (send->has_id) {
        uint32_t *first = &sends->ranks[send->source][SENDS_FROM_RANK];
        *first = leave_ring(items, SENDS_FROM_RANK, *first, position);
    }
    send->lists[SENDS_ON_CHANNEL].next = sends->first_free;
    sends->first_free = position;
    return send;
}

void open_sends_free(OpenSends *sends) {
    free(sends->items);
    free(sends->ranks);
    map_free(&sends->channels);
}
