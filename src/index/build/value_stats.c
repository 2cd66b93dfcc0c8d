#include "index/build/value_stats.h"

#include "index/format/distributions.h"
#include "state/amounts.h"

#include <stdlib.h>
#include <string.h>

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

struct ValueStats {
    Cursor *cursor;
    const LinkSpeed *speed;
    SampleClock clock; /* of the sample that is being taken */
    EarlierNode *nodes;
    EarlierChannel *channels;
    uint64_t earlier_flights[2];
    double best_score;
    Nanos busiest_time;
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
    stats->busiest_time = model->range.from + (model->range.to - model->range.from) / 2;
    stats->nodes = memory_new((size_t)network->node_count + 1, sizeof(EarlierNode), error);
    stats->channels =
        pages_new(network->channel_slots, sizeof(EarlierChannel), cursor->expected_uses, error);
    if (stats->nodes && stats->channels)
        return stats;
    value_stats_free(stats);
    return NULL;
}

void value_stats_free(ValueStats *stats) {
    if (!stats)
        return;
    free(stats->nodes);
    free(stats->channels);
    free(stats);
}

Nanos value_stats_busiest_time(const ValueStats *stats) {
    return stats->busiest_time;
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
    double value =
        cursor_value(stats->cursor, &parameters[id], object, amount, stats->clock.window);
    if (!is_counted_as_it_rises(id))
        value_counts_add(&stats->values[id], value);
    stats->values[id].nonzero += weight;
    return value;
}

static void sample_senders(ValueStats *stats, Bitset *senders) {
    uint32_t node;
    for (BitsetIterator walk = {senders}; bitset_next(&walk, &node);) {
        uint64_t *earlier = stats->nodes[node][stats->clock.number % 2];
        if (sample(stats, PARAM_NODE_SEND_RATE, node, 1, &earlier) == 0)
            bitset_remove(senders, node);
    }
}

static void sample_nodes(ValueStats *stats) {
    uint32_t node, step = sampling_step(stats->cursor->model);
    for (BitsetIterator walk = {&stats->cursor->used_nodes}; bitset_next(&walk, &node);) {
        if (step > 1 && node % step != 0)
            continue;
        uint64_t *earlier =
            stats->nodes[node][stats->clock.number % 2] + 1; /* after the send rate */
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
                         carried_value(stats->cursor, ids[i], channel, bytes, stats->clock.window,
                                       stats->speed->bandwidth));
        stats->values[ids[i]].nonzero++;
    }
    return bytes > 0;
}

/* Returns its load. */
static inline double sample_channel(ValueStats *stats, ChannelId channel) {
    Cursor *cursor = stats->cursor;
    uint64_t *earlier = stats->channels[channel][stats->clock.number % 2];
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

static void score_moment(ValueStats *stats, double score, bool last) {
    uint64_t *earlier = &stats->earlier_flights[stats->clock.number % 2];
    /* Messages that cross no channel, or take no time, decide only where there are no others. */
    score += 1e-60 * (double)(stats->cursor->flights_started - *earlier);
    *earlier = stats->cursor->flights_started;
    /* At the very end the nodes have stopped, and there is nothing left to play. */
    if (last)
        score /= 1000;
    if (score > stats->best_score) {
        stats->best_score = score;
        stats->busiest_time = stats->clock.time;
    }
}

void value_stats_sample(ValueStats *stats, const SampleClock *clock, Bitset *senders) {
    stats->clock = *clock;
    stats->cursor->time = clock->time;
    cursor_settle(stats->cursor, NULL, NULL);
    sample_senders(stats, senders);
    sample_nodes(stats);
    score_moment(stats, sample_channels(stats), sample_clock_is_last(clock));
    if (sample_clock_takes_totals(clock))
        value_stats_sample_totals(stats, clock->time);
    count_sample(stats, false);
}

bool value_stats_write(ValueStats *stats, const ChangeCounts *counts, StorageWriter *writer,
                       Error *error) {
    for (ParameterId id = 0; parameters[id].object != OBJECT_PAIR; id++) {
        Distribution *distribution = &stats->written[id];
        ValueCounts values = stats->values[id];
        if (is_counted_as_it_rises(id))
            value_counts_merge(&values, change_counts_values(counts, id));
        if (parameters[id].type == TYPE_CATEGORY)
            distribution_add_categories(change_counts_codes(counts, id), distribution);
        else
            distribution_of_values(&values, distribution);
        if (!distribution_write(writer, distribution, error))
            return false;
    }
    return true;
}
