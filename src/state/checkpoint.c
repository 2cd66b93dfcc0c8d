#include "state/checkpoint.h"

#include "state/index_parts.h"

/* A checkpoint is the tally, every rank, and three lists: the nodes and channels in use and the
 * flights. An item of a list starts with 1 + the numbers skipped before it, and a 0 ends the list.
 */
enum { ITEM_MOST_BYTES = 11 * VARINT_MOST_BYTES };

static uint64_t count_members(const Bitset *set) {
    uint64_t count = 0;
    for (size_t i = 0; i < set->word_count; i++)
        count += set->words[i] ? (uint64_t)__builtin_popcountll(set->words[i]) : 0;
    return count;
}

uint64_t checkpoint_items(const Cursor *cursor) {
    return TALLY_BINS + cursor->model->placement.rank_count + count_members(&cursor->used_nodes) +
           count_members(&cursor->used_channels) + count_members(&cursor->live_slots);
}

static uint8_t *put_number(uint8_t *out, uint32_t number, uint32_t *next) {
    out = varint_put(out, number - *next + 1);
    *next = number + 1;
    return out;
}

/* False at the end of the list. A number that is not below `limit` overruns the reader. */
static bool get_number(VarintReader *reader, uint64_t limit, uint32_t *number, uint32_t *next) {
    uint64_t step = varint_get(reader);
    if (step > limit - *next)
        reader->overrun = true;
    if (step == 0 || reader->overrun)
        return false;
    *next += (uint32_t)step;
    *number = *next - 1;
    return true;
}

static uint8_t *put_traffic(uint8_t *out, Traffic traffic) {
    return varint_put(varint_put(out, traffic.messages), traffic.bytes);
}

static Traffic get_traffic(VarintReader *reader) {
    uint64_t messages = varint_get(reader);
    return (Traffic){messages, varint_get(reader)};
}

static uint8_t *put_ranks(uint8_t *out, const Cursor *cursor) {
    for (uint32_t rank = 0; rank <= cursor->model->placement.rank_count; rank++) {
        RankRegion region = cursor->regions[rank];
        out = varint_put(out, (uint64_t)region.frame * ACTIVITY_COUNT + cursor->activities[rank]);
        if (region.frame)
            out = varint_put(out, region.name);
    }
    return out;
}

static void get_ranks(VarintReader *reader, Cursor *cursor) {
    for (uint32_t rank = 0; rank <= cursor->model->placement.rank_count; rank++) {
        uint64_t both = varint_get(reader);
        cursor->activities[rank] = (uint8_t)(both % ACTIVITY_COUNT);
        if (both >= ACTIVITY_COUNT)
            cursor->regions[rank] =
                (RankRegion){(uint32_t)(both / ACTIVITY_COUNT), (NameId)varint_get(reader)};
    }
}

static uint8_t *put_nodes(uint8_t *out, const Cursor *cursor, Nanos time) {
    uint32_t id, next = 0;
    for (BitsetWalk walk = {&cursor->used_nodes}; bitset_next(&walk, &id);) {
        const NodeState *node = &cursor->nodes[id];
        out = put_traffic(put_number(out, id, &next), node->sent);
        out = put_traffic(put_traffic(out, node->received), node->addressed);
        out = integral_put(integral_put(out, node->computing, time), node->waiting, time);
    }
    return varint_put(out, 0);
}

static void get_nodes(VarintReader *reader, Cursor *cursor, Nanos time) {
    uint64_t limit = (uint64_t)cursor->model->placement.network.node_count + 1;
    for (uint32_t id, next = 0; get_number(reader, limit, &id, &next);) {
        NodeState *node = &cursor->nodes[id];
        node->sent = get_traffic(reader);
        node->received = get_traffic(reader);
        node->addressed = get_traffic(reader);
        node->computing = integral_get(reader, time);
        node->waiting = integral_get(reader, time);
        bitset_add(&cursor->used_nodes, id);
    }
}

static uint8_t *put_channels(uint8_t *out, const Cursor *cursor, Nanos time) {
    uint32_t id, next = 0;
    for (BitsetWalk walk = {&cursor->used_channels}; bitset_next(&walk, &id);) {
        const ChannelState *channel = &cursor->channels[id];
        uint64_t level = channel->flights.level;
        out = integral_put(put_number(out, id, &next), channel->flights, time);
        /* The flight time less the busy time, which is 0 where flights never overlapped. */
        out = varint_put(out, channel->flights.base - channel->busy_base +
                                  (level ? (level - 1) * (uint64_t)time : 0));
        out = varint_put(varint_put(out, channel->total_messages), channel->total_bytes);
        if (level)
            out = varint_put(out, channel->bytes);
    }
    return varint_put(out, 0);
}

static void get_channels(VarintReader *shared, Cursor *cursor, Nanos time) {
    VarintReader reader = *shared; /* a copy stays in registers */
    uint64_t limit = cursor->model->placement.network.channel_slots;
    for (uint32_t id, next = 0; get_number(&reader, limit, &id, &next);) {
        ChannelState *channel = &cursor->channels[id];
        channel->flights = integral_get(&reader, time);
        uint64_t level = channel->flights.level;
        channel->busy_base = channel->flights.base - varint_get(&reader) +
                             (level ? (level - 1) * (uint64_t)time : 0);
        channel->total_messages = varint_get(&reader);
        channel->total_bytes = varint_get(&reader);
        channel->bytes = level ? varint_get(&reader) : 0;
        bitset_add(&cursor->used_channels, id);
    }
    bitset_copy(&cursor->changed_channels, &cursor->used_channels);
    *shared = reader;
}

static uint8_t *put_flights(uint8_t *out, const Cursor *cursor, Nanos time) {
    uint32_t slot, next = 0;
    uint64_t origin = 0;
    out = varint_put(out, cursor->flights_started);
    for (BitsetWalk walk = {&cursor->live_slots}; bitset_next(&walk, &slot);) {
        const LiveFlight *flight = &cursor->flights[slot];
        out = departure_put(put_number(out, slot, &next), &flight->departure, &origin);
        out = varint_put(out, (uint64_t)(time - flight->send));
        out = varint_put(varint_put(out, cursor->flights_started - flight->sequence), flight->at);
    }
    return varint_put(out, 0);
}

static Applied get_flights(VarintReader *reader, Cursor *cursor, Nanos time, Error *error) {
    const Placement *placement = &cursor->model->placement;
    uint64_t origin = 0;
    cursor->flights_started = varint_get(reader);
    for (uint32_t slot, next = 0; get_number(reader, cursor->most_slots, &slot, &next);) {
        Departure departure;
        departure_get(reader, &departure, &origin, placement->rank_count);
        uint64_t age = varint_get(reader);
        uint64_t sequence = cursor->flights_started - varint_get(reader);
        uint64_t at = varint_get(reader);
        if (reader->overrun || age > (uint64_t)time || at >= placement->network.node_count)
            return APPLY_IMPOSSIBLE;
        Applied taken = cursor_take_slot(cursor, slot, error);
        if (taken != APPLIED)
            return taken;
        cursor->flights[slot] = (LiveFlight){departure, time - (Nanos)age, sequence, (NodeId)at,
                                             cursor_route(cursor, &departure).to};
    }
    return reader->overrun ? APPLY_IMPOSSIBLE : APPLIED;
}

bool checkpoint_write(ImageWriter *writer, StreamPlace place, const Cursor *cursor, Error *error) {
    uint8_t *out = image_begin_part(writer, checkpoint_items(cursor) * ITEM_MOST_BYTES, error);
    if (!out)
        return false;
    for (size_t i = 0; i < TALLY_BINS; i++)
        out = varint_put(varint_put(out, cursor->tally.sizes[i]), cursor->tally.latencies[i]);
    out = put_ranks(out, cursor);
    out = put_nodes(out, cursor, place.time);
    out = put_channels(out, cursor, place.time);
    out = put_flights(out, cursor, place.time);
    return image_end_part(writer, out, SERIES_CHECKPOINTS, place, error);
}

static bool check_applied(const Player *player, Applied applied, Error *error) {
    if (applied == APPLY_IMPOSSIBLE)
        image_set_damaged(player->stream.image, error);
    return applied == APPLIED;
}

static bool load(Player *player, const ImageEntry *checkpoint, Error *error) {
    Cursor *cursor = &player->cursor;
    Nanos time = checkpoint->place.time;
    cursor_reset(cursor);
    stream_go_to(&player->stream, checkpoint->place.block);
    player->last_change = checkpoint->size ? time : INT64_MIN;
    if (checkpoint->size == 0)
        return true;
    VarintReader reader;
    if (!image_part(player->stream.image, checkpoint, &reader, error))
        return false;
    for (size_t i = 0; i < TALLY_BINS; i++) {
        cursor->tally.sizes[i] = varint_get(&reader);
        cursor->tally.latencies[i] = varint_get(&reader);
    }
    get_ranks(&reader, cursor);
    get_nodes(&reader, cursor, time);
    get_channels(&reader, cursor, time);
    return check_applied(player, get_flights(&reader, cursor, time, error), error);
}

bool player_init(Player *player, const Index *index, Error *error) {
    player->stream.image = &index->image;
    player->last_change = INT64_MIN;
    stream_go_to(&player->stream, 0);
    if (!cursor_init(&player->cursor, trace_info(index->trace), index->model, error))
        return false;
    /* Each flight takes more than eight bytes of the stream. */
    player->cursor.most_slots = LESSER(index->image.size / 8, UINT32_MAX);
    return true;
}

/* Picks the cheapest start: where the player is, the other player, or a checkpoint. */
static bool start_near(Player *player, Nanos time, const Player *earlier, Error *error) {
    ImageEntry start;
    if (!image_find(player->stream.image, SERIES_CHECKPOINTS, time, &start, error))
        return false;
    bool copies = earlier && earlier->stream.next_block > start.place.block;
    if (copies)
        start.place.block = earlier->stream.next_block;
    if (time >= player->last_change && !stream_should_skip(&player->stream, &start))
        return true;
    if (!copies)
        return load(player, &start, error);
    player->stream = earlier->stream;
    player->last_change = earlier->last_change;
    return cursor_copy(&player->cursor, &earlier->cursor, error);
}

static bool play(Player *player, Nanos time, Error *error) {
    Stream *stream = &player->stream;
    const Change *change;
    Next next;
    while ((next = stream_next(stream, time, &change, error)) == NEXT_ITEM) {
        if (change == stream->changes)
            cursor_prefetch(&player->cursor, stream->changes, stream->count);
        if (!check_applied(player, cursor_apply(&player->cursor, change, error), error))
            return false;
        player->last_change = change->time;
    }
    return next == NEXT_END;
}

bool player_seek(Player *player, Nanos time, const Player *earlier, Error *error) {
    player->cursor.time = time;
    if (start_near(player, time, earlier, error) && play(player, time, error))
        return true;
    player->last_change = NANOS_NEVER;
    return false;
}
