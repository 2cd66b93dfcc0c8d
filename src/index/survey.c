#include "index/survey.h"

#include "index/distributions.h"
#include "state/amounts.h"

#include <stdlib.h>
#include <string.h>

enum {
    LOOKS_A_TOTAL = 50,       /* totals only grow, so a few looks tell their distribution */
    MOST_NODES_A_LOOK = 2048, /* of more, a sample stands for all where no peak is at stake */
    MOST_CODES = 1 << 14,     /* of one category; later ones are not counted */
    RECENT_CODES = 64,
    WEIGHT_OF_LOOK = 1 << 20, /* being in a region at a look outweighs entering it */
};

/* A copy of the table that the compiler can see. It unrolls the loops over parameters, and drops
 * the tests in them. */
static const Parameter parameters[] = {PARAMETERS(PARAMETER_ROW)};
#define FOR_PARAMETERS(id, first, end)                                                             \
    _Pragma("GCC unroll 64") for (ParameterId id = (ParameterId)(first); id < (ParameterId)(end);  \
                                  id++)

/* The amounts of an object's windowed parameters at the last even sample and the last odd one,
 * which are each a window before the next. The two parameters that follow bytes share one. */
#define PLUS_WINDOWED(id, name, meaning, type, period, amount)                                     \
    +((period) == PERIOD_WINDOWED) /* NOLINT(bugprone-macro-parentheses) */
typedef uint64_t EarlierNode[2][NODE_PARAMETERS(PLUS_WINDOWED)];
typedef uint64_t EarlierChannel[2][CHANNEL_PARAMETERS(PLUS_WINDOWED) - 1];

/* Where a code's count is, until its map gains a code. */
typedef struct {
    int64_t code;
    uint64_t *count;
} RecentCode;

struct Survey {
    Cursor *cursor;
    const LinkSpeed *speed;
    Nanos window, next_time;
    uint32_t looks;
    EarlierNode *nodes;
    EarlierChannel *channels;
    Bitset senders; /* nodes that have sent within the last window or so */
    uint64_t earlier_flights[2];
    double best_score;
    Nanos telling_time;
    Map codes[PARAMETER_COUNT];
    RecentCode recent[PARAMETER_COUNT][RECENT_CODES];
    ValueCounts values[PARAMETER_COUNT];
    Distribution written[PARAMETER_COUNT];
};

Survey *survey_new(Cursor *cursor, const LinkSpeed *speed, Error *error) {
    const Model *model = cursor->model;
    const Network *network = &model->placement.network;
    Survey *survey = memory_new(1, sizeof *survey, error);
    if (!survey)
        return NULL;
    survey->cursor = cursor;
    survey->speed = speed;
    survey->window = default_window_of(model, false);
    survey->next_time = model->range.from;
    survey->telling_time = model->range.from + (model->range.to - model->range.from) / 2;
    survey->nodes = memory_new((size_t)network->node_count + 1, sizeof(EarlierNode), error);
    survey->channels =
        pages_new(network->channel_slots, sizeof(EarlierChannel), cursor->expected_uses, error);
    if (survey->nodes && survey->channels &&
        bitset_init(&survey->senders, (size_t)network->node_count + 1, error))
        return survey;
    survey_free(survey);
    return NULL;
}

void survey_free(Survey *survey) {
    if (!survey)
        return;
    for (size_t i = 0; i < PARAMETER_COUNT; i++)
        map_free(&survey->codes[i]);
    free(survey->senders.words);
    free(survey->nodes);
    free(survey->channels);
    free(survey);
}

Nanos survey_next_time(const Survey *survey) {
    return survey->next_time;
}

Nanos survey_telling_time(const Survey *survey) {
    return survey->telling_time;
}

SELDOM bool count_other_code(Survey *survey, ParameterId id, int64_t code, uint64_t weight,
                             Error *error) {
    Map *codes = &survey->codes[id];
    uint64_t *count = map_find(codes, (uint64_t)code);
    if (count) {
        *count += weight;
        survey->recent[id][(uint64_t)code % RECENT_CODES] = (RecentCode){code, count};
    }
    if (count || codes->count == MOST_CODES)
        return true;
    memset(survey->recent[id], 0, sizeof survey->recent[id]);
    return map_put(codes, (uint64_t)code, weight, error);
}

INLINED bool count_code(Survey *survey, ParameterId id, int64_t code, uint64_t weight,
                        Error *error) {
    RecentCode recent = survey->recent[id][(uint64_t)code % RECENT_CODES];
    if (recent.code != code || !recent.count)
        return count_other_code(survey, id, code, weight, error);
    *recent.count += weight;
    return true;
}

INLINED void note_amount(Survey *survey, ParameterId id, uint32_t object) {
    uint64_t amount = cursor_amount(survey->cursor, id, object);
    if (amount)
        value_counts_add(&survey->values[id], (double)amount);
}

/* These have short peaks, so their values are counted as messages raise them, and samples only tell
 * how often they are 0. */
static inline bool is_counted_as_it_rises(ParameterId id) {
    return id == PARAM_NODE_QUEUE || id == PARAM_NODE_QUEUE_BYTES || id == PARAM_CHANNEL_MESSAGES ||
           id == PARAM_CHANNEL_BYTES;
}

/* Counts and returns the value of one object, which stands for `weight` objects. A windowed
 * parameter uses the amount at `*earlier`, and advances that pointer. */
INLINED double sample(Survey *survey, ParameterId id, uint32_t object, uint32_t weight,
                      uint64_t **earlier) {
    uint64_t amount = cursor_amount(survey->cursor, id, object);
    if (parameters[id].windowed) {
        amount -= **earlier;
        *(*earlier)++ += amount;
    }
    if (amount == 0)
        return 0;
    double value = cursor_value(survey->cursor, &parameters[id], object, amount, survey->window);
    if (!is_counted_as_it_rises(id))
        value_counts_add(&survey->values[id], value);
    survey->values[id].hits += weight;
    return value;
}

bool survey_note_regions(Survey *survey, const ChangeList *list, Error *error) {
    NameId names[BLOCK_CHANGES] = {0};
    size_t count = 0;
    for (size_t i = 0; i < list->count; i++) {
        names[count] = list->changes[i]->region.name;
        count += names[count] != NAME_NONE;
    }
    for (size_t i = 0; i < count; i++)
        if (!count_code(survey, PARAM_NODE_REGION, names[i], 1, error))
            return false;
    return true;
}

void survey_note_send(Survey *survey, const Change *change) {
    bitset_add(&survey->senders, cursor_node(survey->cursor, change->departure.source));
    NodeId destination = cursor_node(survey->cursor, change->departure.destination);
    note_amount(survey, PARAM_NODE_QUEUE, destination);
    note_amount(survey, PARAM_NODE_QUEUE_BYTES, destination);
}

bool survey_note_start(Survey *survey, const Change *change, Error *error) {
    const Cursor *cursor = survey->cursor;
    const LiveFlight *flight = &cursor->flights[change->subject];
    Route route = {&cursor->model->placement.network, flight->at, flight->to};
    ChannelId channel;
    if (!route_next(&route, &channel))
        return true;
    note_amount(survey, PARAM_CHANNEL_MESSAGES, channel);
    note_amount(survey, PARAM_CHANNEL_BYTES, channel);
    return count_code(survey, PARAM_CHANNEL_TAG, flight->departure.tag, 1, error);
}

static void look_at_senders(Survey *survey) {
    uint32_t node;
    for (BitsetWalk walk = {&survey->senders}; bitset_next(&walk, &node);) {
        uint64_t *earlier = survey->nodes[node][survey->looks % 2];
        if (sample(survey, PARAM_NODE_SEND_RATE, node, 1, &earlier) == 0)
            bitset_remove(&survey->senders, node);
    }
}

/* It is odd, so that the sample does not fall in step with the dimensions of a cube. */
static uint32_t sampling_step(const Survey *survey) {
    return survey->cursor->model->placement.rank_count / MOST_NODES_A_LOOK | 1;
}

static void look_at_nodes(Survey *survey) {
    uint32_t node, step = sampling_step(survey);
    for (BitsetWalk walk = {&survey->cursor->used_nodes}; bitset_next(&walk, &node);) {
        if (step > 1 && node % step != 0)
            continue;
        uint64_t *earlier = survey->nodes[node][survey->looks % 2] + 1; /* after the send rate */
        FOR_PARAMETERS(id, 0, FIRST_CHANNEL_PARAMETER) {
            if (parameters[id].period != PERIOD_CUMULATIVE && id != PARAM_NODE_SEND_RATE)
                sample(survey, id, node, step, &earlier);
        }
    }
}

/* `earlier` is in units of 2^-16 bytes. Returns whether the channel carried any since. */
static inline bool look_at_bytes(Survey *survey, ChannelId channel, uint64_t *earlier) {
    static const ParameterId ids[] = {PARAM_CHANNEL_RATE, PARAM_CHANNEL_UTILIZATION};
    uint64_t carried = (uint64_t)(cursor_carried(survey->cursor, channel) >> 48);
    double bytes = (double)(carried - *earlier) * 0x1p-16;
    *earlier = carried;
    for (size_t i = 0; i < COUNT_OF(ids) && bytes > 0; i++) {
        value_counts_add(&survey->values[ids[i]],
                         carried_value(ids[i], bytes, survey->window, survey->speed->bandwidth));
        survey->values[ids[i]].hits++;
    }
    return bytes > 0;
}

/* Returns its load. */
static inline double look_at_channel(Survey *survey, ChannelId channel) {
    Cursor *cursor = survey->cursor;
    uint64_t *earlier = survey->channels[channel][survey->looks % 2];
    bool carried = look_at_bytes(survey, channel, earlier++);
    double load = sample(survey, PARAM_CHANNEL_LOAD, channel, 1, &earlier);
    FOR_PARAMETERS(id, FIRST_CHANNEL_PARAMETER, FIRST_PAIR_PARAMETER) {
        if (parameters[id].period != PERIOD_CUMULATIVE && !parameter_follows_bytes(id) &&
            id != PARAM_CHANNEL_LOAD)
            sample(survey, id, channel, 1, &earlier);
    }
    if (!carried && load == 0 && cursor->channels[channel].flights.level == 0)
        bitset_remove(&cursor->changed_channels, channel);
    return load;
}

/* Returns how much there is to see: the total load times the greatest, so that a hot spot counts
 * for more than even traffic. */
static double look_at_channels(Survey *survey) {
    BitsetWalk walk = {&survey->cursor->changed_channels};
    ChannelId channels[BITSET_BATCH];
    double total = 0, most = 0;
    for (size_t count; (count = bitset_next_batch(&walk, channels)) > 0;) {
        for (size_t i = 0; i < count; i++) {
            PREFETCH_ITEM(&survey->cursor->channels[channels[i]]);
            PREFETCH_ITEM(&survey->cursor->backlogs[channels[i]]);
            PREFETCH_ITEM(&survey->channels[channels[i]]);
        }
        for (size_t i = 0; i < count; i++) {
            double load = look_at_channel(survey, channels[i]);
            total += load;
            most = GREATER(most, load);
        }
    }
    return total * most;
}

/* Counts every object as sampled, also those that were passed over for being zero. */
static void count_look(Survey *survey, bool cumulative) {
    const Network *network = &survey->cursor->model->placement.network;
    for (const Parameter *each = parameters; each->object != OBJECT_PAIR; each++)
        if ((each->period == PERIOD_CUMULATIVE) == cumulative)
            survey->values[each->id].looks +=
                each->object == OBJECT_NODE ? network->node_count : network->channel_count;
}

INLINED void sample_cumulative(Survey *survey, const Bitset *objects, int first, int end) {
    uint32_t object;
    for (BitsetWalk walk = {objects}; bitset_next(&walk, &object);) {
        FOR_PARAMETERS(id, first, end) {
            if (parameters[id].period == PERIOD_CUMULATIVE)
                sample(survey, id, object, 1, NULL);
        }
    }
}

void survey_look_at_totals(Survey *survey, Nanos time) {
    Cursor *cursor = survey->cursor;
    cursor->time = time;
    sample_cumulative(survey, &cursor->used_nodes, 0, FIRST_CHANNEL_PARAMETER);
    sample_cumulative(survey, &cursor->used_channels, FIRST_CHANNEL_PARAMETER,
                      FIRST_PAIR_PARAMETER);
    count_look(survey, true);
}

void survey_set_window(Survey *survey, Nanos window) {
    survey->window = window;
}

static bool look_at_regions(Survey *survey, Error *error) {
    const Cursor *cursor = survey->cursor;
    if (survey->codes[PARAM_NODE_REGION].count == 0)
        return true;
    for (uint32_t rank = 0; rank < cursor->model->placement.rank_count;
         rank += sampling_step(survey))
        if (cursor->regions[rank].name != NAME_NONE &&
            !count_code(survey, PARAM_NODE_REGION, cursor->regions[rank].name, WEIGHT_OF_LOOK,
                        error))
            return false;
    return true;
}

static void rate_moment(Survey *survey, double score, bool last) {
    uint64_t *earlier = &survey->earlier_flights[survey->looks % 2];
    /* Messages that cross no channel, or take no time, decide only where there are no others. */
    score += 1e-60 * (double)(survey->cursor->flights_started - *earlier);
    *earlier = survey->cursor->flights_started;
    /* At the very end the nodes have stopped, and there is nothing left to play. */
    if (last)
        score /= 1000;
    if (score > survey->best_score) {
        survey->best_score = score;
        survey->telling_time = survey->next_time;
    }
}

static bool survey_look(Survey *survey, Error *error) {
    TimeRange range = survey->cursor->model->range;
    bool last = survey->next_time >= range.to;
    survey->cursor->time = survey->next_time;
    look_at_senders(survey);
    look_at_nodes(survey);
    rate_moment(survey, look_at_channels(survey), last);
    survey->looks++;
    if (last || survey->looks % LOOKS_A_TOTAL == LOOKS_A_TOTAL / 2)
        survey_look_at_totals(survey, survey->next_time);
    count_look(survey, false);
    Nanos step = survey->looks % 2 ? survey->window / 2 : survey->window - survey->window / 2;
    survey->next_time = last ? NANOS_NEVER : LESSER(survey->next_time + step, range.to);
    return look_at_regions(survey, error);
}

bool survey_look_before(Survey *survey, Nanos time, Error *error) {
    while (survey->next_time < time)
        if (!survey_look(survey, error))
            return false;
    return true;
}

static bool count_fixed_codes(Survey *survey, const Totals *totals, Nanos end, Error *error) {
    for (int activity = ACTIVITY_COMPUTE; activity < ACTIVITY_COUNT; activity++) {
        uint64_t time = integral_at(totals->census.ranks[activity], end + 1);
        if (time && !count_code(survey, PARAM_NODE_ACTIVITY, activity, time, error))
            return false;
    }
    for (uint32_t i = 0; i < survey->cursor->model->placement.network.dimensions; i++)
        if (!count_code(survey, PARAM_CHANNEL_DIMENSION, i, 1, error))
            return false;
    return true;
}

bool survey_write(Survey *survey, const Totals *totals, Nanos end, ImageWriter *writer,
                  Error *error) {
    Volume peak = survey->cursor->peak;
    if (peak.messages)
        value_counts_add(&survey->values[PARAM_CHANNEL_MESSAGES], (double)peak.messages);
    if (peak.bytes)
        value_counts_add(&survey->values[PARAM_CHANNEL_BYTES], (double)peak.bytes);
    if (!count_fixed_codes(survey, totals, end, error))
        return false;
    for (ParameterId id = 0; parameters[id].object != OBJECT_PAIR; id++) {
        Distribution *distribution = &survey->written[id];
        if (parameters[id].type == TYPE_CATEGORY)
            distribution_add_categories(&survey->codes[id], distribution);
        else
            distribution_of_values(&survey->values[id], distribution);
        if (!distribution_write(writer, distribution, error))
            return false;
    }
    return true;
}
