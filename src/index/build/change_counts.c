#include "index/build/change_counts.h"

#include "state/amounts.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_CODES = 1 << 14, /* of one category; later ones are not counted */
    RECENT_CODES = 64,
    WEIGHT_OF_SAMPLE = 1 << 20, /* being in a region at a sample outweighs entering it */
};

/* Caches the address of a code's count, which holds until the map gains a code. */
typedef struct {
    int64_t code;
    uint64_t *count;
} RecentCode;

struct ChangeCounts {
    const Model *model;
    Bitset senders;
    Map codes[FIRST_PAIR_PARAMETER];
    RecentCode recent[FIRST_PAIR_PARAMETER][RECENT_CODES];
    ValueCounts values[FIRST_PAIR_PARAMETER];
};

ChangeCounts *change_counts_new(const Model *model, Error *error) {
    ChangeCounts *self = memory_new(1, sizeof *self, error);
    if (!self)
        return NULL;
    self->model = model;
    if (bitset_init(&self->senders, (size_t)model->placement.network->node_count + 1, error))
        return self;
    free(self);
    return NULL;
}

void change_counts_free(ChangeCounts *self) {
    if (!self)
        return;
    for (size_t i = 0; i < FIRST_PAIR_PARAMETER; i++)
        map_free(&self->codes[i]);
    free(self->senders.words);
    free(self);
}

NOT_INLINED bool count_other_code(ChangeCounts *self, ParameterId id, int64_t code, uint64_t weight,
                                  Error *error) {
    Map *codes = &self->codes[id];
    uint64_t *count = map_find(codes, (uint64_t)code);
    if (count) {
        *count += weight;
        self->recent[id][(uint64_t)code % RECENT_CODES] = (RecentCode){code, count};
    }
    if (count || codes->count == MOST_CODES)
        return true;
    memset(self->recent[id], 0, sizeof self->recent[id]);
    return map_put(codes, (uint64_t)code, weight, error);
}

INLINED bool count_code(ChangeCounts *self, ParameterId id, int64_t code, uint64_t weight,
                        Error *error) {
    RecentCode recent = self->recent[id][(uint64_t)code % RECENT_CODES];
    if (recent.code != code || !recent.count)
        return count_other_code(self, id, code, weight, error);
    *recent.count += weight;
    return true;
}

INLINED void count_value(ChangeCounts *self, ParameterId id, uint64_t amount) {
    if (amount)
        value_counts_add(&self->values[id], (double)amount);
}

bool change_counts_add_regions(ChangeCounts *self, const ChangeList *list, Error *error) {
    NameId names[BLOCK_CHANGES] = {0};
    size_t count = 0;
    for (size_t i = 0; i < list->count; i++) {
        names[count] = list->changes[i]->region.name;
        count += names[count] != NAME_NONE;
    }
    for (size_t i = 0; i < count; i++)
        if (!count_code(self, PARAM_NODE_REGION, names[i], 1, error))
            return false;
    return true;
}

bool change_counts_add_message(ChangeCounts *self, const Cursor *cursor, const Change *change,
                               Error *error) {
    if (change->kind == CHANGE_SEND) {
        bitset_add(&self->senders, cursor_node(cursor, change->departure.source));
        NodeId destination = cursor_node(cursor, change->departure.destination);
        count_value(self, PARAM_NODE_QUEUE, amount_queued_messages(cursor, destination));
        count_value(self, PARAM_NODE_QUEUE_BYTES, amount_queued_bytes(cursor, destination));
    }
    const ActiveMessage *flight = &cursor->flights[change->subject];
    Route route = cursor_route_left(cursor, flight);
    ChannelId channel;
    if (!change_starts_flight(change) || !route_next(&route, &channel))
        return true;
    Volume load = cursor_channel_load(cursor, channel);
    count_value(self, PARAM_CHANNEL_MESSAGES, load.messages);
    count_value(self, PARAM_CHANNEL_BYTES, load.bytes);
    return count_code(self, PARAM_CHANNEL_TAG, flight->departure.tag, 1, error);
}

bool change_counts_sample_regions(ChangeCounts *self, const Cursor *cursor, Error *error) {
    uint32_t step = sampling_step(self->model);
    for (uint32_t rank = 0; rank < self->model->placement.rank_count; rank += step)
        if (cursor->regions[rank].name != NAME_NONE &&
            !count_code(self, PARAM_NODE_REGION, cursor->regions[rank].name, WEIGHT_OF_SAMPLE,
                        error))
            return false;
    return true;
}

Bitset *change_counts_senders(ChangeCounts *self) {
    return &self->senders;
}

/* Most bins are empty, so only the others are listed, each after its number. */
static bool export_values(ValueCounts *values, Scratch *out, Error *error) {
    MapEntry bins[VALUE_COUNTS_BINS];
    size_t count = 0;
    for (size_t bin = 0; bin < VALUE_COUNTS_BINS; bin++)
        if (values->bins[bin])
            bins[count++] = (MapEntry){bin, values->bins[bin]};
    double range[2] = {values->least, values->most};
    *values = (ValueCounts){0};
    return scratch_append(out, range, sizeof range, error) &&
           parcel_put_bytes(out, bins, count * sizeof *bins, error);
}

static void import_values(ValueCounts *sum, Parcel *exported) {
    ValueCounts values = {0};
    parcel_take(exported, &values.least, sizeof values.least);
    parcel_take(exported, &values.most, sizeof values.most);
    MapEntry bin;
    for (Parcel bins = parcel_take_bytes(exported); bins.size > 0;) {
        parcel_take(&bins, &bin, sizeof bin);
        values.bins[bin.key] = bin.value;
    }
    value_counts_merge(sum, &values);
}

bool change_counts_export(ChangeCounts *self, Scratch *out, Error *error) {
    memset(self->recent, 0, sizeof self->recent);
    for (ParameterId id = 0; id < (ParameterId)FIRST_PAIR_PARAMETER; id++) {
        if (!parcel_put_map(out, &self->codes[id], error) ||
            (is_counted_as_it_rises(id) && !export_values(&self->values[id], out, error)))
            return false;
        map_free(&self->codes[id]);
    }
    return true;
}

bool change_counts_import(ChangeCounts *self, Parcel *exported, Error *error) {
    bool ok = true;
    for (ParameterId id = 0; ok && id < (ParameterId)FIRST_PAIR_PARAMETER; id++) {
        Map codes = {0};
        MapEntry code;
        ok = parcel_take_map(exported, &codes, NULL, error);
        for (size_t position = 0; ok && map_next(&codes, &position, &code);)
            ok = count_code(self, id, (int64_t)code.key, code.value, error);
        map_free(&codes);
        if (ok && is_counted_as_it_rises(id))
            import_values(&self->values[id], exported);
    }
    return ok;
}

bool change_counts_complete(ChangeCounts *self, Volume peak, const MachineTotals *totals, Nanos end,
                            Error *error) {
    count_value(self, PARAM_CHANNEL_MESSAGES, peak.messages);
    count_value(self, PARAM_CHANNEL_BYTES, peak.bytes);
    for (int activity = ACTIVITY_COMPUTE; activity < ACTIVITY_COUNT; activity++) {
        uint64_t time = integral_at(totals->running.ranks[activity], end + 1);
        if (time && !count_code(self, PARAM_NODE_ACTIVITY, activity, time, error))
            return false;
    }
    for (uint32_t i = 0; i < self->model->placement.network->dimensions; i++)
        if (!count_code(self, PARAM_CHANNEL_DIMENSION, i, 1, error))
            return false;
    return true;
}

const Map *change_counts_codes(const ChangeCounts *self, ParameterId id) {
    return &self->codes[id];
}

const ValueCounts *change_counts_values(const ChangeCounts *self, ParameterId id) {
    return &self->values[id];
}
