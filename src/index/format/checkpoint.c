#include "index/format/checkpoint.h"

/* A checkpoint is every rank, the tally, and three lists: the nodes and channels in use and the
 * messages under way. A list is rows, a batch at a time, and ends with a batch of none. */
enum { SENT, RECEIVED = 2, ADDRESSED = 4, COMPUTING = 6, WAITING = 8, NODE = 10, NODE_COLUMNS };
enum { FLIGHTS, OVERLAP = 2, BYTES, TOTAL_MESSAGES, TOTAL_BYTES, CHANNEL, CHANNEL_COLUMNS };
enum { AGE = DEPARTURE_COLUMNS, SENDS_SINCE, AT, PHASE, LEG };
enum { LEG_DURATION = LEG, LEG_BYTES, LEG_REST, LATER_BYTES, SLOT, FLIGHT_COLUMNS };
_Static_assert((int)FLIGHT_COLUMNS <= (int)MOST_COLUMNS, "a flight must fit in a row");

/* This includes an item's share of a batch's overhead. The tally's spare room covers the lists'
 * ends. */
enum { ITEM_MOST_BYTES = ROW_MOST_BYTES + 2 * VARINT_MOST_BYTES };

uint64_t checkpoint_items(const Cursor *cursor) {
    return TALLY_BINS + cursor->model->placement.rank_count + bitset_count(&cursor->used_nodes) +
           bitset_count(&cursor->used_channels) + bitset_count(&cursor->active_slots);
}

/* The last column holds ids. One that is not below `limit` sets the reader's `overrun`. */
static bool get_batch(VarintReader *reader, Rows *rows, size_t columns, uint64_t limit) {
    uint64_t highest = 0;
    for (size_t row = rows_get(reader, rows, columns); row-- > 0;)
        highest = GREATER(highest, rows->cells[columns - 1][row]);
    reader->overrun |= rows->count > 0 && highest >= limit;
    return rows->count > 0 && !reader->overrun;
}

/* Volumes and integrals take two columns each. */
static inline void put_volume(Rows *rows, size_t column, size_t row, Volume volume) {
    rows->cells[column][row] = volume.messages;
    rows->cells[column + 1][row] = volume.bytes;
}

static inline void add_volume(Volume *sum, const Rows *rows, size_t column, size_t row,
                              uint64_t sign) {
    sum->messages += sign * rows->cells[column][row];
    sum->bytes += sign * rows->cells[column + 1][row];
}

static inline void put_integral(Rows *rows, size_t column, size_t row, Integral integral,
                                Nanos time) {
    rows->cells[column][row] = integral.level;
    rows->cells[column + 1][row] = integral_at(integral, time);
}

static inline Integral get_integral(const Rows *rows, size_t column, size_t row, Nanos time) {
    uint64_t level = rows->cells[column][row];
    return (Integral){level, rows->cells[column + 1][row] - level * (uint64_t)time};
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

static void get_ranks(VarintReader *reader, uint32_t base_frames, Cursor *cursor) {
    for (uint32_t rank = 0; rank <= cursor->model->placement.rank_count; rank++) {
        uint64_t both = varint_get(reader);
        cursor->activities[rank] = (uint8_t)(both % ACTIVITY_COUNT);
        if (both >= ACTIVITY_COUNT)
            cursor->regions[rank] = (RankRegion){(uint32_t)(both / ACTIVITY_COUNT) + base_frames,
                                                 (NameId)varint_get(reader)};
    }
}

static uint8_t *put_nodes(uint8_t *out, const Cursor *cursor, const Bitset *nodes, Nanos time) {
    Rows rows;
    for (BitsetIterator walk = {nodes}; rows_take_members(&walk, &rows, NODE);) {
        for (size_t row = 0; row < rows.count; row++) {
            const NodeState *node = &cursor->nodes[rows.cells[NODE][row]];
            put_volume(&rows, SENT, row, node->sent);
            put_volume(&rows, RECEIVED, row, node->received);
            put_volume(&rows, ADDRESSED, row, node->addressed);
            put_integral(&rows, COMPUTING, row, node->computing, time);
            put_integral(&rows, WAITING, row, node->waiting, time);
        }
        out = rows_put(out, &rows, NODE_COLUMNS);
    }
    return rows_put(out, &rows, NODE_COLUMNS);
}

static void get_nodes(VarintReader *reader, Nanos time, TotalsSum sum) {
    uint64_t limit = (uint64_t)sum.sum->model->placement.network->node_count + 1;
    for (Rows rows; get_batch(reader, &rows, NODE_COLUMNS, limit);) {
        for (size_t row = 0; row < rows.count; row++) {
            NodeId id = (NodeId)rows.cells[NODE][row];
            NodeState node = sum.base->nodes[id];
            add_volume(&node.sent, &rows, SENT, row, sum.sign);
            add_volume(&node.received, &rows, RECEIVED, row, sum.sign);
            add_volume(&node.addressed, &rows, ADDRESSED, row, sum.sign);
            integral_add(&node.computing, get_integral(&rows, COMPUTING, row, time), sum.sign);
            integral_add(&node.waiting, get_integral(&rows, WAITING, row, time), sum.sign);
            sum.sum->nodes[id] = node;
            bitset_add(&sum.sum->used_nodes, id);
            if (sum.nodes)
                bitset_add(sum.nodes, id);
        }
    }
}

/* The flight time less the busy time is 0 where flights never overlapped, so that is what is
 * stored. This takes either the busy base or that overlap, and gives the other. */
static inline uint64_t overlap_or_base(Integral flights, uint64_t either, Nanos time) {
    return flights.base - either + (flights.level - (flights.level > 0)) * (uint64_t)time;
}

static uint8_t *put_channels(uint8_t *out, const Cursor *cursor, const Bitset *channels,
                             Nanos time) {
    Rows rows;
    for (BitsetIterator walk = {channels}; rows_take_members(&walk, &rows, CHANNEL);) {
        for (size_t row = 0; row < rows.count; row++) {
            const ChannelState *channel = &cursor->channels[rows.cells[CHANNEL][row]];
            put_integral(&rows, FLIGHTS, row, channel->flights, time);
            rows.cells[OVERLAP][row] = overlap_or_base(channel->flights, channel->busy_base, time);
            rows.cells[BYTES][row] = channel->bytes;
            rows.cells[TOTAL_MESSAGES][row] = channel->total_messages;
            rows.cells[TOTAL_BYTES][row] = channel->total_bytes;
        }
        out = rows_put(out, &rows, CHANNEL_COLUMNS);
    }
    return rows_put(out, &rows, CHANNEL_COLUMNS);
}

static void get_channels(VarintReader *reader, Nanos time, TotalsSum sum) {
    uint64_t limit = sum.sum->model->placement.network->channel_slots;
    for (Rows rows; get_batch(reader, &rows, CHANNEL_COLUMNS, limit);) {
        for (size_t row = 0; row < rows.count; row++) {
            ChannelId id = (ChannelId)rows.cells[CHANNEL][row];
            ChannelState channel = {0};
            if (bitset_has(&sum.base->used_channels, id))
                channel = sum.base->channels[id];
            Integral flights = get_integral(&rows, FLIGHTS, row, time);
            integral_add(&channel.flights, flights, sum.sign);
            channel.busy_base +=
                sum.sign * overlap_or_base(flights, rows.cells[OVERLAP][row], time);
            channel.bytes += sum.sign * rows.cells[BYTES][row];
            channel.total_messages += sum.sign * rows.cells[TOTAL_MESSAGES][row];
            channel.total_bytes += sum.sign * rows.cells[TOTAL_BYTES][row];
            sum.sum->channels[id] = channel;
            bitset_add(&sum.sum->used_channels, id);
            bitset_add(&sum.sum->changed_channels, id);
        }
    }
}

size_t cursor_totals_most_bytes(CursorTotals totals) {
    return (TALLY_BINS + bitset_count(totals.nodes) + bitset_count(totals.channels)) *
           ITEM_MOST_BYTES;
}

uint8_t *cursor_totals_put(uint8_t *out, CursorTotals totals) {
    const Cursor *cursor = totals.cursor;
    out = varint_put(out, cursor->flights_started);
    for (size_t i = 0; i < TALLY_BINS; i++)
        out = varint_put(varint_put(out, cursor->tally.sizes[i]), cursor->tally.latencies[i]);
    out = put_nodes(out, cursor, totals.nodes, totals.time);
    return put_channels(out, cursor, totals.channels, totals.time);
}

void cursor_totals_get(VarintReader *reader, Nanos time, TotalsSum sum) {
    sum.sum->flights_started = sum.base->flights_started + sum.sign * varint_get(reader);
    for (size_t i = 0; i < TALLY_BINS; i++) {
        sum.sum->tally.sizes[i] = sum.base->tally.sizes[i] + sum.sign * varint_get(reader);
        sum.sum->tally.latencies[i] = sum.base->tally.latencies[i] + sum.sign * varint_get(reader);
    }
    get_nodes(reader, time, sum);
    get_channels(reader, time, sum);
}

/* Most flights are a single leg. Each cell holds how the leg differs from that, and is then 0. */
static void put_leg(Rows *rows, size_t row, const ActiveMessage *flight) {
    const Departure *departure = &flight->departure;
    uint64_t end = (uint64_t)flight->send + (uint64_t)(departure->held + departure->duration);
    bool flies = flight->phase == PHASE_IN_FLIGHT;
    rows->cells[LEG_DURATION][row] =
        flies ? (uint64_t)(departure->duration - flight->leg.duration) : 0;
    rows->cells[LEG_BYTES][row] = flies ? departure->bytes - flight->leg.bytes : 0;
    rows->cells[LEG_REST][row] = flies ? end - (uint64_t)flight->leg_end : 0;
    rows->cells[LATER_BYTES][row] = flies ? flight->later_bytes : 0;
}

static void get_leg(const Rows *rows, size_t row, ActiveMessage *flight) {
    const Departure *departure = &flight->departure;
    uint64_t end = (uint64_t)flight->send + (uint64_t)(departure->held + departure->duration);
    flight->leg.duration =
        (Nanos)(((uint64_t)departure->duration - rows->cells[LEG_DURATION][row]) & NANOS_LIMIT);
    flight->leg.bytes = departure->bytes - rows->cells[LEG_BYTES][row];
    flight->leg_end = (Nanos)(end - rows->cells[LEG_REST][row]);
    flight->later_bytes = rows->cells[LATER_BYTES][row];
}

static uint8_t *put_flights(uint8_t *out, const Cursor *cursor, Nanos time) {
    Rows rows;
    for (BitsetIterator walk = {&cursor->active_slots}; rows_take_members(&walk, &rows, SLOT);) {
        for (size_t row = 0; row < rows.count; row++) {
            const ActiveMessage *flight = &cursor->flights[rows.cells[SLOT][row]];
            departure_put(&rows, row, &flight->departure);
            rows.cells[AGE][row] = (uint64_t)(time - flight->send);
            rows.cells[SENDS_SINCE][row] = cursor->flights_started - flight->sequence;
            rows.cells[AT][row] = flight->at;
            rows.cells[PHASE][row] = flight->phase;
            put_leg(&rows, row, flight);
        }
        out = rows_put(out, &rows, FLIGHT_COLUMNS);
    }
    return rows_put(out, &rows, FLIGHT_COLUMNS);
}

static bool is_on_route(Route route, uint64_t vertex) {
    for (ChannelId channel; route.at != vertex && route.to != vertex;)
        if (!route_next(&route, &channel))
            return false;
    return true;
}

static Applied get_flights(VarintReader *reader, Cursor *cursor, Nanos time, Error *error) {
    const Placement *placement = &cursor->model->placement;
    for (Rows rows; get_batch(reader, &rows, FLIGHT_COLUMNS, cursor->most_slots);) {
        for (size_t row = 0; row < rows.count; row++) {
            uint32_t slot = (uint32_t)rows.cells[SLOT][row];
            Applied taken = cursor_take_slot(cursor, slot, error);
            if (taken != APPLIED)
                return taken;
            ActiveMessage *flight = &cursor->flights[slot];
            if (!departure_get(&rows, row, placement->rank_count, &flight->departure) ||
                rows.cells[AGE][row] > (uint64_t)time || rows.cells[PHASE][row] > PHASE_QUEUED ||
                !is_on_route(cursor_route(cursor, &flight->departure), rows.cells[AT][row])) {
                bitset_remove(&cursor->active_slots, slot);
                return APPLY_IMPOSSIBLE;
            }
            flight->send = time - (Nanos)rows.cells[AGE][row];
            flight->sequence = cursor->flights_started - rows.cells[SENDS_SINCE][row];
            Route route = cursor_route(cursor, &flight->departure);
            flight->from = route.from;
            flight->to = route.to;
            flight->at = (VertexId)rows.cells[AT][row];
            flight->phase = (Phase)rows.cells[PHASE][row];
            get_leg(&rows, row, flight);
            cursor_restore_backlog(cursor, flight);
        }
    }
    return reader->overrun ? APPLY_IMPOSSIBLE : APPLIED;
}

bool checkpoint_write(StorageWriter *writer, StreamPlace place, const Cursor *cursor,
                      Error *error) {
    uint8_t *out = storage_begin_part(writer, checkpoint_items(cursor) * ITEM_MOST_BYTES, error);
    if (!out)
        return false;
    out = put_ranks(out, cursor);
    out = cursor_totals_put(
        out, (CursorTotals){cursor, &cursor->used_nodes, &cursor->used_channels, place.time});
    out = put_flights(out, cursor, place.time);
    return storage_end_part(writer, out, SERIES_CHECKPOINTS, place, error);
}

bool checkpoint_write_base(StorageWriter *writer, const Cursor *base, Error *error) {
    CursorTotals totals = {base, &base->used_nodes, &base->used_channels};
    uint8_t *out = storage_begin_part(writer, cursor_totals_most_bytes(totals), error);
    return out && storage_end_part(writer, cursor_totals_put(out, totals), SERIES_CHECKPOINT_BASES,
                                   (StreamPlace){0}, error);
}

bool checkpoint_load(const Storage *storage, const StorageEntry *entry, Cursor *cursor,
                     Error *error) {
    TotalsSum sum = {cursor, 1, cursor};
    VarintReader reader, base_totals = {0};
    BlockBase base;
    if (!storage_part(storage, entry, &reader, error) ||
        !stream_read_base(storage, entry->segment, &base, error) ||
        (entry->segment > 0 &&
         !storage_base(storage, SERIES_CHECKPOINTS, entry->segment, &base_totals, error)))
        return false;
    if (entry->segment > 0)
        cursor_totals_get(&base_totals, 0, sum);
    get_ranks(&reader, base.frames, cursor);
    cursor_totals_get(&reader, entry->place.time, sum);
    Applied applied = base_totals.overrun ? APPLY_IMPOSSIBLE
                                          : get_flights(&reader, cursor, entry->place.time, error);
    return applied == APPLIED || (applied == APPLY_IMPOSSIBLE && FAIL_DAMAGED(storage, error));
}
