#include "index/build/value_stats.h"

#include "index/format/distributions.h"
#include "state/amounts.h"

#include <stdlib.h>
#include <string.h>

enum {
    SAMPLES_PER_TOTAL = 50,       /* totals only grow, so a few samples give their distribution */
    MOST_NODES_PER_SAMPLE = 2048, /* of more, a subset is used, except for the send rate */
    MOST_CODES = 1 << 14,         /* of one category; later ones are not counted */
    RECENT_CODES = 64,
    WEIGHT_OF_SAMPLE = 1 << 20, /* being in a region at a sample outweighs entering it */
};

/* A copy of the table that the compiler can see. It unrolls the loops over parameters, and drops
 * the tests in them. */
static const Parameter parameters[] = {PARAMETERS(PARAMETER_ROW)};
/* NOLINTBEGIN(bugprone-macro-parentheses): `id` is declared */
#define FOR_PARAMETERS(id, first, end)                                                             \
    _Pragma("GCC unroll 64") for (ParameterId id = (ParameterId)(first); id < (ParameterId)(end);  \
                                  id++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* The amounts of an object's windowed parameters at the last even sample and the last odd one,
 * which are each a window before the next. The two parameters that follow bytes share one. */
#define PLUS_WINDOWED(id, name, type, period, amount)                                              \
    +((period) == PERIOD_WINDOWED) /* NOLINT(bugprone-macro-parentheses) */
typedef uint64_t EarlierNode[2][NODE_PARAMETERS(PLUS_WINDOWED)];
typedef uint64_t EarlierChannel[2][CHANNEL_PARAMETERS(PLUS_WINDOWED) - 1];

/* Caches the address of a code's count, which holds until the map gains a code. */
typedef struct {
    int64_t code;
    uint64_t *count;
} RecentCode;

struct ValueStats {
    Cursor *cursor;
    const LinkSpeed *speed;
    Nanos window, next_time;
    uint32_t samples;
    EarlierNode *nodes;
    EarlierChannel *channels;
    Bitset senders; /* nodes that have sent within the last window or so */
    uint64_t earlier_flights[2];
    double best_score;
    Nanos busiest_time;
    Map codes[PARAMETER_COUNT];
    RecentCode recent[PARAMETER_COUNT][RECENT_CODES];
    ValueCounts values[PARAMETER_COUNT];
    Distribution written[PARAMETER_COUNT];
};

ValueStats *value_stats_new(Cursor *cursor, const LinkSpeed *speed, Error *error) {
    const Model *model = cursor->model;
    const Network *network = model->placement.network;
    ValueStats *stats = memory_new(1, sizeof *stats, error);
    if (!stats)
        return NULL;
    stats->cursor = cursor;
    stats->speed = speed;
    stats->window = default_window_of(model, false);
    stats->next_time = model->range.from;
    stats->busiest_time = model->range.from + (model->range.to - model->range.from) / 2;
    stats->nodes = memory_new((size_t)network->node_count + 1, sizeof(EarlierNode), error);
    stats->channels =
        pages_new(network->channel_slots, sizeof(EarlierChannel), cursor->expected_uses, error);
    if (stats->nodes && stats->channels &&
        bitset_init(&stats->senders, (size_t)network->node_count + 1, error))
        return stats;
    value_stats_free(stats);
    return NULL;
}

void value_stats_free(ValueStats *stats) {
    if (!stats)
        return;
    for (size_t i = 0; i < PARAMETER_COUNT; i++)
        map_free(&stats->codes[i]);
    free(stats->senders.words);
    free(stats->nodes);
    free(stats->channels);
    free(stats);
}

Nanos value_stats_next_time(const ValueStats *stats) {
    return stats->next_time;
}

Nanos value_stats_busiest_time(const ValueStats *stats) {
    return stats->busiest_time;
}

NOT_INLINED bool count_other_code(ValueStats *stats, ParameterId id, int64_t code, uint64_t weight,
                                  Error *error) {
    Map *codes = &stats->codes[id];
    uint64_t *count = map_find(codes, (uint64_t)code);
    if (count) {
        *count += weight;
        stats->recent[id][(uint64_t)code % RECENT_CODES] = (RecentCode){code, count};
    }
    if (count || codes->count == MOST_CODES)
        return true;
    memset(stats->recent[id], 0, sizeof stats->recent[id]);
    return map_put(codes, (uint64_t)code, weight, error);
}

INLINED bool count_code(ValueStats *stats, ParameterId id, int64_t code, uint64_t weight,
                        Error *error) {
    RecentCode recent = stats->recent[id][(uint64_t)code % RECENT_CODES];
    if (recent.code != code || !recent.count)
        return count_other_code(stats, id, code, weight, error);
    *recent.count += weight;
    return true;
}

INLINED void note_amount(ValueStats *stats, ParameterId id, uint32_t object) {
    uint64_t amount = cursor_amount(stats->cursor, id, object);
    if (amount)
        value_counts_add(&stats->values[id], (double)amount);
}

/* These have short peaks, so their values are counted as messages raise them, and samples only tell
 * how often they are 0. */
static inline bool is_counted_as_it_rises(ParameterId id) {
    return id == PARAM_NODE_QUEUE || id == PARAM_NODE_QUEUE_BYTES || id == PARAM_CHANNEL_MESSAGES ||
           id == PARAM_CHANNEL_BYTES;
}

/* Counts and returns the value of one object, which stands for `weight` objects. A windowed
 * parameter uses the amount at `*earlier`, and advances that pointer. */
INLINED double sample(ValueStats *stats, ParameterId id, uint32_t object, uint32_t weight,
                      uint64_t **earlier) {
    uint64_t amount = cursor_amount(stats->cursor, id, object);
    if (parameters[id].windowed && earlier) {
        amount -= **earlier;
        *(*earlier)++ += amount;
    }
    if (amount == 0)
        return 0;
    double value = cursor_value(stats->cursor, &parameters[id], object, amount, stats->window);
    if (!is_counted_as_it_rises(id))
        value_counts_add(&stats->values[id], value);
    stats->values[id].nonzero += weight;
    return value;
}

bool value_stats_note_regions(ValueStats *stats, const ChangeList *list, Error *error) {
    NameId names[BLOCK_CHANGES] = {0};
    size_t count = 0;
    for (size_t i = 0; i < list->count; i++) {
        names[count] = list->changes[i]->region.name;
        count += names[count] != NAME_NONE;
    }
    for (size_t i = 0; i < count; i++)
        if (!count_code(stats, PARAM_NODE_REGION, names[i], 1, error))
            return false;
    return true;
}

void value_stats_note_send(ValueStats *stats, const Change *change) {
    bitset_add(&stats->senders, cursor_node(stats->cursor, change->departure.source));
    NodeId destination = cursor_node(stats->cursor, change->departure.destination);
    note_amount(stats, PARAM_NODE_QUEUE, destination);
    note_amount(stats, PARAM_NODE_QUEUE_BYTES, destination);
}

bool value_stats_note_start(ValueStats *stats, const Change *change, Error *error) {
    const Cursor *cursor = stats->cursor;
    const ActiveMessage *flight = &cursor->flights[change->subject];
    Route route = cursor_route_left(cursor, flight);
    ChannelId channel;
    if (!route_next(&route, &channel))
        return true;
    Volume load = cursor_channel_load(cursor, channel);
    value_counts_add(&stats->values[PARAM_CHANNEL_MESSAGES], (double)load.messages);
    if (load.bytes)
        value_counts_add(&stats->values[PARAM_CHANNEL_BYTES], (double)load.bytes);
    return count_code(stats, PARAM_CHANNEL_TAG, flight->departure.tag, 1, error);
}

static void sample_senders(ValueStats *stats) {
    uint32_t node;
    for (BitsetIterator walk = {&stats->senders}; bitset_next(&walk, &node);) {
        uint64_t *earlier = stats->nodes[node][stats->samples % 2];
        if (sample(stats, PARAM_NODE_SEND_RATE, node, 1, &earlier) == 0)
            bitset_remove(&stats->senders, node);
    }
}

/* It is odd, so that the subset of nodes does not line up with the dimensions of a cube. */
static uint32_t sampling_step(const ValueStats *stats) {
    return stats->cursor->model->placement.rank_count / MOST_NODES_PER_SAMPLE | 1;
}

static void sample_nodes(ValueStats *stats) {
    uint32_t node, step = sampling_step(stats);
    for (BitsetIterator walk = {&stats->cursor->used_nodes}; bitset_next(&walk, &node);) {
        if (step > 1 && node % step != 0)
            continue;
        uint64_t *earlier = stats->nodes[node][stats->samples % 2] + 1; /* after the send rate */
        FOR_PARAMETERS(id, 0, FIRST_CHANNEL_PARAMETER) {
            if (parameters[id].period != PERIOD_CUMULATIVE && id != PARAM_NODE_SEND_RATE)
                sample(stats, id, node, step, &earlier);
        }
    }
}

/* `earlier` is in units of 2^-16 bytes. Returns whether the channel carried any since. */
static inline bool sample_bytes(ValueStats *stats, ChannelId channel, uint64_t *earlier) {
    static const ParameterId ids[] = {PARAM_CHANNEL_RATE, PARAM_CHANNEL_UTILIZATION};
    uint64_t carried = (uint64_t)(cursor_carried(stats->cursor, channel) >> 48);
    double bytes = (double)(carried - *earlier) * 0x1p-16;
    *earlier = carried;
    for (size_t i = 0; i < COUNT_OF(ids) && bytes > 0; i++) {
        value_counts_add(&stats->values[ids[i]],
                         carried_value(stats->cursor, ids[i], channel, bytes, stats->window,
                                       stats->speed->bandwidth));
        stats->values[ids[i]].nonzero++;
    }
    return bytes > 0;
}

/* Returns its load. */
static inline double sample_channel(ValueStats *stats, ChannelId channel) {
    Cursor *cursor = stats->cursor;
    uint64_t *earlier = stats->channels[channel][stats->samples % 2];
    bool carried = sample_bytes(stats, channel, earlier++);
    double load = sample(stats, PARAM_CHANNEL_LOAD, channel, 1, &earlier);
    FOR_PARAMETERS(id, FIRST_CHANNEL_PARAMETER, FIRST_PAIR_PARAMETER) {
        if (parameters[id].period != PERIOD_CUMULATIVE && !parameter_follows_bytes(id) &&
            id != PARAM_CHANNEL_LOAD)
            sample(stats, id, channel, 1, &earlier);
    }
    if (!carried && load == 0 && cursor->channels[channel].flights.level == 0)
        bitset_remove(&cursor->changed_channels, channel);
    return load;
}

/* Returns the moment's score: the total load times the peak load, so that a hot spot counts for
 * more than even traffic. */
static double sample_channels(ValueStats *stats) {
    BitsetIterator walk = {&stats->cursor->changed_channels};
    ChannelId channels[BITSET_BATCH];
    double total = 0, most = 0;
    for (size_t count; (count = bitset_next_batch(&walk, channels)) > 0;) {
        for (size_t i = 0; i < count; i++) {
            PREFETCH_ITEM(&stats->cursor->channels[channels[i]]);
            PREFETCH_ITEM(&stats->cursor->backlogs[channels[i]]);
            PREFETCH_ITEM(&stats->channels[channels[i]]);
        }
        for (size_t i = 0; i < count; i++) {
            double load = sample_channel(stats, channels[i]);
            total += load;
            most = GREATER(most, load);
        }
    }
    return total * most;
}

/* Counts every object as sampled, also those that were passed over for being zero. */
static void count_sample(ValueStats *stats, bool cumulative) {
    const Network *network = stats->cursor->model->placement.network;
    for (const Parameter *each = parameters; each->object != OBJECT_PAIR; each++)
        if ((each->period == PERIOD_CUMULATIVE) == cumulative)
            stats->values[each->id].samples +=
                each->object == OBJECT_NODE ? network->node_count : network->channel_count;
}

INLINED void sample_cumulative(ValueStats *stats, const Bitset *objects, int first, int end) {
    uint32_t object;
    for (BitsetIterator walk = {objects}; bitset_next(&walk, &object);) {
        FOR_PARAMETERS(id, first, end) {
            if (parameters[id].period == PERIOD_CUMULATIVE)
                sample(stats, id, object, 1, NULL);
        }
    }
}

void value_stats_sample_totals(ValueStats *stats, Nanos time) {
    Cursor *cursor = stats->cursor;
    cursor->time = time;
    cursor_settle(cursor, NULL, NULL);
    sample_cumulative(stats, &cursor->used_nodes, 0, FIRST_CHANNEL_PARAMETER);
    sample_cumulative(stats, &cursor->used_channels, FIRST_CHANNEL_PARAMETER, FIRST_PAIR_PARAMETER);
    count_sample(stats, true);
}

void value_stats_set_window(ValueStats *stats, Nanos window) {
    stats->window = window;
}

static bool sample_regions(ValueStats *stats, Error *error) {
    const Cursor *cursor = stats->cursor;
    if (stats->codes[PARAM_NODE_REGION].count == 0)
        return true;
    for (uint32_t rank = 0; rank < cursor->model->placement.rank_count;
         rank += sampling_step(stats))
        if (cursor->regions[rank].name != NAME_NONE &&
            !count_code(stats, PARAM_NODE_REGION, cursor->regions[rank].name, WEIGHT_OF_SAMPLE,
                        error))
            return false;
    return true;
}

static void score_moment(ValueStats *stats, double score, bool last) {
    uint64_t *earlier = &stats->earlier_flights[stats->samples % 2];
    /* Messages that cross no channel, or take no time, decide only where there are no others. */
    score += 1e-60 * (double)(stats->cursor->flights_started - *earlier);
    *earlier = stats->cursor->flights_started;
    /* At the very end the nodes have stopped, and there is nothing left to play. */
    if (last)
        score /= 1000;
    if (score > stats->best_score) {
        stats->best_score = score;
        stats->busiest_time = stats->next_time;
    }
}

static bool take_sample(ValueStats *stats, Error *error) {
    TimeRange range = stats->cursor->model->range;
    bool last = stats->next_time >= range.to;
    stats->cursor->time = stats->next_time;
    cursor_settle(stats->cursor, NULL, NULL);
    sample_senders(stats);
    sample_nodes(stats);
    score_moment(stats, sample_channels(stats), last);
    stats->samples++;
    if (last || stats->samples % SAMPLES_PER_TOTAL == SAMPLES_PER_TOTAL / 2)
        value_stats_sample_totals(stats, stats->next_time);
    count_sample(stats, false);
    Nanos step = stats->samples % 2 ? stats->window / 2 : stats->window - stats->window / 2;
    stats->next_time = last ? NANOS_NEVER : LESSER(stats->next_time + step, range.to);
    return sample_regions(stats, error);
}

bool value_stats_sample_before(ValueStats *stats, Nanos time, Error *error) {
    while (stats->next_time < time)
        if (!take_sample(stats, error))
            return false;
    return true;
}

static bool count_fixed_codes(ValueStats *stats, const MachineTotals *totals, Nanos end,
                              Error *error) {
    for (int activity = ACTIVITY_COMPUTE; activity < ACTIVITY_COUNT; activity++) {
        uint64_t time = integral_at(totals->running.ranks[activity], end + 1);
        if (time && !count_code(stats, PARAM_NODE_ACTIVITY, activity, time, error))
            return false;
    }
    for (uint32_t i = 0; i < stats->cursor->model->placement.network->dimensions; i++)
        if (!count_code(stats, PARAM_CHANNEL_DIMENSION, i, 1, error))
            return false;
    return true;
}

bool value_stats_write(ValueStats *stats, const MachineTotals *totals, Nanos end,
                       StorageWriter *writer, Error *error) {
    Volume peak = stats->cursor->peak;
    if (peak.messages)
        value_counts_add(&stats->values[PARAM_CHANNEL_MESSAGES], (double)peak.messages);
    if (peak.bytes)
        value_counts_add(&stats->values[PARAM_CHANNEL_BYTES], (double)peak.bytes);
    if (!count_fixed_codes(stats, totals, end, error))
        return false;
    for (ParameterId id = 0; parameters[id].object != OBJECT_PAIR; id++) {
        Distribution *distribution = &stats->written[id];
        if (parameters[id].type == TYPE_CATEGORY)
            distribution_add_categories(&stats->codes[id], distribution);
        else
            distribution_of_values(&stats->values[id], distribution);
        if (!distribution_write(writer, distribution, error))
            return false;
    }
    return true;
}
