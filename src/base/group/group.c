#include "base/group/group.h"

#include "base/memory.h"
#include "base/minmax.h"

#include <stdlib.h>
#include <string.h>

/* Every exchange starts with the sizes of its parcels. A process that has failed sends this. */
#define SIZE_OF_FAILURE UINT64_MAX

enum { REDUCED_AT_ONCE = 4 << 20, COPIED_AT_ONCE = 1 << 20 }; /* bytes */

bool group_init(Group *group, const Transport *transport, Error *error) {
    size_t room = 2 * (size_t)transport->size;
    *group = (Group){transport->self, transport->size, transport,
                     .numbers = memory_new(room, sizeof(uint64_t), error),
                     .parcels = memory_new(room, sizeof(Parcel), error)};
    return group->numbers && group->parcels;
}

void group_free(Group *group) {
    free(group->numbers);
    free(group->parcels);
    *group = GROUP_OF_ONE;
}

static bool fail_as_known(const Group *group, Error *error) {
    *error = group->error;
    return false;
}

/* A transport between threads breaks the group if one of them has left. */
static bool swap_parcels(Group *group, Error *error) {
    group->transport->swap_bytes(group->transport->context, group->parcels,
                                 group->parcels + group->size);
    return group->state == GROUP_WORKING || fail_as_known(group, error);
}

/* `error` matters only in the process that `failed`. */
static bool spread_failure(Group *group, uint32_t failed, Error *error) {
    Parcel *sent = group->parcels, *received = sent + group->size;
    Parcel text = {&group->error, sizeof group->error};
    if (failed == group->self)
        group->error = *error;
    for (uint32_t other = 0; other < group->size; other++) {
        sent[other] = failed == group->self && other != failed ? text : (Parcel){0};
        received[other] = failed != group->self && other == failed ? text : (Parcel){0};
    }
    if (swap_parcels(group, error))
        group->state = GROUP_FAILED;
    return fail_as_known(group, error);
}

/* Sends the first half of `numbers` and receives the second. */
static bool swap_sizes(Group *group, Error *error) {
    if (group->state != GROUP_WORKING)
        return fail_as_known(group, error);
    uint64_t *received = group->numbers + group->size;
    group->transport->swap_numbers(group->transport->context, group->numbers, received);
    if (group->state != GROUP_WORKING)
        return fail_as_known(group, error);
    for (uint32_t other = 0; other < group->size; other++)
        if (received[other] == SIZE_OF_FAILURE)
            return spread_failure(group, other, error);
    return true;
}

bool group_agree(Group *group, bool ok, Error *error) {
    if (group->size == 1)
        return ok;
    for (uint32_t other = 0; other < group->size; other++)
        group->numbers[other] = ok ? 0 : SIZE_OF_FAILURE;
    return swap_sizes(group, error);
}

static size_t aligned(uint64_t size) {
    return (size_t)(size + 7) / 8 * 8;
}

/* Sends the first half of `parcels`, and leaves what came in the second. It is appended to `store`,
 * with each parcel aligned if that is `padded`. */
static bool exchange(Group *group, Scratch *store, bool padded, Error *error) {
    Parcel *sent = group->parcels, *received = sent + group->size, own = sent[group->self];
    sent[group->self] = (Parcel){0};
    for (uint32_t other = 0; other < group->size; other++)
        group->numbers[other] = sent[other].size;
    if (!swap_sizes(group, error))
        return false;
    const uint64_t *sizes = group->numbers + group->size;
    size_t total = 0;
    for (uint32_t other = 0; other < group->size; other++)
        total += padded ? aligned(sizes[other]) : sizes[other];
    char *room = total > 0 ? scratch_extend(store, total, error) : NULL;
    if (total > 0 && !room) {
        group->state = GROUP_BROKEN;
        group->error = *error;
        return false;
    }
    for (size_t other = 0, at = 0; other < group->size; other++) {
        received[other] = sizes[other] ? (Parcel){room + at, sizes[other]} : (Parcel){0};
        at += padded ? aligned(sizes[other]) : sizes[other];
    }
    bool ok = swap_parcels(group, error);
    received[group->self] = own;
    return ok;
}

static void send_to_all(Group *group, Parcel parcel) {
    for (uint32_t other = 0; other < group->size; other++)
        group->parcels[other] = parcel;
}

bool mailbox_init(Mailbox *mailbox, Group *group, Error *error) {
    *mailbox = (Mailbox){group, memory_new(group->size, sizeof(Scratch), error),
                         memory_new(group->size, sizeof(Parcel), error)};
    return mailbox->out && mailbox->in;
}

void mailbox_free(Mailbox *mailbox) {
    for (uint32_t other = 0; mailbox->out && other < mailbox->group->size; other++)
        scratch_free(&mailbox->out[other]);
    free(mailbox->out);
    free(mailbox->in);
    scratch_free(&mailbox->store);
    *mailbox = (Mailbox){0};
}

void mailbox_clear(Mailbox *mailbox) {
    for (uint32_t other = 0; other < mailbox->group->size; other++)
        mailbox->out[other].size = 0;
}

bool mailbox_deliver(Mailbox *mailbox, Error *error) {
    Group *group = mailbox->group;
    if (group->size == 1)
        return true;
    memcpy(group->parcels, mailbox->in, group->size * sizeof(Parcel));
    mailbox->store.size = 0;
    if (!exchange(group, &mailbox->store, true, error))
        return false;
    memcpy(mailbox->in, group->parcels + group->size, group->size * sizeof(Parcel));
    return true;
}

bool mailbox_exchange(Mailbox *mailbox, Error *error) {
    for (uint32_t other = 0; other < mailbox->group->size; other++)
        mailbox->in[other] = (Parcel){mailbox->out[other].bytes, mailbox->out[other].size};
    return mailbox_deliver(mailbox, error);
}

bool mailbox_share(Mailbox *mailbox, const void *bytes, size_t size, Error *error) {
    for (uint32_t other = 0; other < mailbox->group->size; other++)
        mailbox->in[other] = (Parcel){bytes, size};
    return mailbox_deliver(mailbox, error);
}

bool mailbox_send(Mailbox *mailbox, uint32_t to, Parcel parcel, Error *error) {
    for (uint32_t other = 0; other < mailbox->group->size; other++)
        mailbox->in[other] = other == to ? parcel : (Parcel){0};
    return mailbox_deliver(mailbox, error);
}

/* The sender reads the next piece while the receiver writes the last. */
bool group_copy(Group *group, GroupCopy copy, Error *error) {
    uint64_t range[2] = {copy.offset, copy.offset + copy.size};
    Scratch piece = {0};
    Mailbox mailbox;
    bool ok = mailbox_init(&mailbox, group, error) &&
              group_broadcast(group, copy.from, range, sizeof range, error);
    for (uint64_t at = range[0]; ok && at < range[1]; at += COPIED_AT_ONCE) {
        size_t size = (size_t)LESSER(range[1] - at, COPIED_AT_ONCE);
        piece.size = 0;
        ok = (group->self != copy.from || (scratch_extend(&piece, size, error) &&
                                           copy.read(copy.source, at, piece.bytes, size, error))) &&
             mailbox_send(&mailbox, copy.to, (Parcel){piece.bytes, piece.size}, error) &&
             (group->self != copy.to ||
              copy.write(copy.destination, at, mailbox.in[copy.from].bytes, size, error));
    }
    mailbox_free(&mailbox);
    scratch_free(&piece);
    return ok;
}

bool scratch_read_piece(void *scratch, uint64_t offset, void *bytes, size_t size, Error *error) {
    return scratch_read(scratch, offset, bytes, size, error);
}

static bool append_piece(void *scratch, uint64_t offset, const void *bytes, size_t size,
                         Error *error) {
    (void)offset;
    return scratch_append(scratch, bytes, size, error);
}

bool group_append(Group *group, uint32_t from, Scratch *scratch, Error *error) {
    GroupCopy copy = {from,         0,      0, scratch->size, scratch_read_piece, scratch,
                      append_piece, scratch};
    return group_copy(group, copy, error);
}

bool group_broadcast(Group *group, uint32_t root, void *bytes, size_t size, Error *error) {
    if (group->size == 1)
        return true;
    if (!group_agree(group, true, error))
        return false;
    Parcel *sent = group->parcels, *received = sent + group->size;
    send_to_all(group, group->self == root ? (Parcel){bytes, size} : (Parcel){0});
    memset(received, 0, group->size * sizeof *received);
    sent[root] = (Parcel){0};
    if (group->self != root)
        received[root] = (Parcel){bytes, size};
    return swap_parcels(group, error);
}

bool group_gather(Group *group, Scratch *scratch, Error *error) {
    if (group->size == 1)
        return true;
    send_to_all(group, (Parcel){0});
    group->parcels[0] = (Parcel){scratch->bytes, scratch->size};
    return exchange(group, scratch, false, error);
}

bool group_publish(Group *group, Scratch *scratch, Error *error) {
    if (group->size == 1)
        return true;
    if (!group_leads(group))
        scratch->size = 0;
    send_to_all(group, (Parcel){scratch->bytes, scratch->size});
    return exchange(group, scratch, false, error);
}

/* Each process combines one range of the items, and then gives it to all. */
static bool reduce_piece(Group *group, char *items, size_t count, size_t item_size,
                         GroupCombiner combine, Scratch *store, Error *error) {
    Parcel *sent = group->parcels, *received = sent + group->size;
    for (size_t other = 0; other < group->size; other++) {
        size_t first = count * other / group->size, end = count * (other + 1) / group->size;
        sent[other] = (Parcel){items + first * item_size, (end - first) * item_size};
    }
    Parcel own = sent[group->self];
    store->size = 0;
    if (!exchange(group, store, true, error))
        return false;
    char *result = (char *)received[0].bytes;
    for (uint32_t other = 1; other < group->size; other++)
        for (size_t at = 0; at < own.size; at += item_size)
            combine(result + at, (const char *)received[other].bytes + at);
    if (own.size > 0)
        memmove((void *)own.bytes, result, own.size);
    memcpy(received, sent, group->size * sizeof *sent);
    send_to_all(group, own);
    sent[group->self] = (Parcel){0};
    return swap_parcels(group, error);
}

bool group_reduce(Group *group, void *items, size_t count, size_t item_size, GroupCombiner combine,
                  Error *error) {
    Scratch store = {0};
    size_t most = REDUCED_AT_ONCE / item_size + 1;
    bool ok = true;
    for (size_t done = 0; ok && group->size > 1 && done < count; done += most)
        ok = reduce_piece(group, (char *)items + done * item_size, LESSER(count - done, most),
                          item_size, combine, &store, error);
    scratch_free(&store);
    return ok;
}

static void add(void *result, const void *item) {
    uint64_t *sum = result;
    if (__builtin_add_overflow(*sum, *(const uint64_t *)item, sum))
        *sum = UINT64_MAX;
}

static void keep_greater(void *result, const void *item) {
    *(int64_t *)result = GREATER(*(int64_t *)result, *(const int64_t *)item);
}

bool group_sum(Group *group, uint64_t *values, size_t count, Error *error) {
    return group_reduce(group, values, count, sizeof *values, add, error);
}

bool group_greatest(Group *group, int64_t *values, size_t count, Error *error) {
    return group_reduce(group, values, count, sizeof *values, keep_greater, error);
}

bool group_any(Group *group, bool *flag, Error *error) {
    uint64_t count = *flag;
    bool ok = group_sum(group, &count, 1, error);
    *flag = count > 0;
    return ok;
}

bool parcel_put_text(Scratch *out, const char *text, Error *error) {
    return scratch_append(out, text ? text : "", text ? strlen(text) + 1 : 1, error);
}

const void *parcel_skip(Parcel *parcel, size_t size) {
    const char *start = parcel->bytes;
    if (size > 0)
        *parcel = (Parcel){start + size, parcel->size - size};
    return start;
}

const char *parcel_take_text(Parcel *parcel) {
    return parcel_skip(parcel, strlen(parcel->bytes) + 1);
}

void parcel_take(Parcel *parcel, void *bytes, size_t size) {
    if (size > 0)
        memcpy(bytes, parcel_skip(parcel, size), size);
}

bool parcel_put_bytes(Scratch *out, const void *bytes, size_t size, Error *error) {
    return scratch_append(out, &size, sizeof size, error) &&
           (size == 0 || scratch_append(out, bytes, size, error));
}

Parcel parcel_take_bytes(Parcel *parcel) {
    size_t size;
    parcel_take(parcel, &size, sizeof size);
    return (Parcel){parcel_skip(parcel, size), size};
}

bool parcel_put_map(Scratch *out, const Map *map, Error *error) {
    uint64_t count = 0;
    MapEntry entry;
    for (size_t position = 0; map_next(map, &position, &entry);)
        count++;
    bool ok = scratch_append(out, &count, sizeof count, error);
    for (size_t position = 0; ok && map_next(map, &position, &entry);)
        ok = scratch_append(out, &entry, sizeof entry, error);
    return ok;
}

bool parcel_take_map(Parcel *parcel, Map *map, bool *differs, Error *error) {
    uint64_t count;
    parcel_take(parcel, &count, sizeof count);
    for (MapEntry entry; count > 0; count--) {
        parcel_take(parcel, &entry, sizeof entry);
        const uint64_t *known = map_find(map, entry.key);
        if (differs && known && *known != entry.value)
            *differs = true;
        if (!map_put(map, entry.key, entry.value, error))
            return false;
    }
    return true;
}
