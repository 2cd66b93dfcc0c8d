#include "analysis/compare/compare.h"

#include "analysis/traffic.h"
#include "analysis/waits/waits.h"
#include "base/map.h"
#include "base/memory.h"
#include "base/minmax.h"
#include "flight/describe.h"
#include "network/fabric.h"

#include <stdlib.h>
#include <string.h>

enum { FLIGHTS_PER_REPORT = 1 << 14 };

static const TableColumn finding_columns[] = {{"finding", "Finding", true}};
static const TableColumn figure_columns[] = {
    {"figure", "Figure", true}, {"a", "A"}, {"b", "B"}, {"ratio", "B / A"}};
static const TableColumn channel_columns[] = {{"from", "From"},
                                              {"to", "To"},
                                              {"flight_time_a", "Flight time A"},
                                              {"flight_time_b", "Flight time B"},
                                              {"bytes_a", "Bytes A"},
                                              {"bytes_b", "Bytes B"},
                                              {"peak_a", "Peak A"},
                                              {"peak_b", "Peak B"},
                                              {"from_name"},
                                              {"to_name"}};
static const char channels_note[] =
    "By flight time. The peak is the most messages in flight at once.";

static const TableLayout layouts[COMPARE_MISSING] = {
    {"findings", "Findings", "What differs, in words.", TABLE_COLUMNS(finding_columns)},
    {"figures", "Figures",
     "Flight time is summed over messages, and waiting, sending and computing over ranks.",
     TABLE_COLUMNS(figure_columns)},
    {"channels", "Channels that differ most", channels_note, TABLE_COLUMNS_BUT(channel_columns, 2)},
};
static const TableLayout named_channels_layout = {"channels", "Channels that differ most",
                                                  channels_note, TABLE_COLUMNS(channel_columns)};

bool compare_same_network(const Index *one, const Index *other) {
    return index_model(one)->placement.network->key == index_model(other)->placement.network->key;
}

/* The traffic matrix is by rank, so that a placement does not change it. */
typedef struct {
    Map bytes; /* by source << 32 | destination */
    uint64_t seen, expected;
    const Progress *progress;
    Error *error;
    bool failed;
} PairBytes;

static bool add_flight(void *context, const Flight *flight) {
    PairBytes *matrix = context;
    const Message *message = &flight->message;
    uint64_t key = (uint64_t)(uint32_t)message->source << 32 | (uint32_t)message->destination;
    uint64_t *bytes = map_insert(&matrix->bytes, key, matrix->error);
    if (bytes)
        *bytes += message->bytes;
    matrix->failed = !bytes || (++matrix->seen % FLIGHTS_PER_REPORT == 0 &&
                                !progress_step(matrix->progress, "Comparing", matrix->seen,
                                               matrix->expected, matrix->error));
    return !matrix->failed;
}

static bool count_differing_pairs(Measures sides[2], const Progress *progress, uint64_t *count,
                                  Error *error) {
    PairBytes matrices[2] = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < 2; i++) {
        const Index *index = sides[i].side.index;
        matrices[i] = (PairBytes){.expected = (uint64_t)sides[i].totals.messages, progress, error};
        ok = flights_visit(index, index_model(index)->range, add_flight, &matrices[i], error) &&
             !matrices[i].failed;
        sides[i].pairs = matrices[i].bytes.count;
    }
    *count = matrices[1].bytes.count;
    MapEntry entry;
    for (size_t position = 0; map_next(&matrices[0].bytes, &position, &entry);) {
        const uint64_t *other = map_find(&matrices[1].bytes, entry.key);
        if (!other)
            ++*count;
        else if (*other == entry.value)
            --*count;
    }
    map_free(&matrices[0].bytes);
    map_free(&matrices[1].bytes);
    return ok;
}

static bool measure(Measures *side, Traffic *traffic, const Progress *progress, Error *error) {
    if (!traffic_gather(side->side.index, progress, traffic, &side->totals, error))
        return false;
    side->peak_at = NANOS_NEVER;
    for (size_t i = 0; i < traffic->used_count; i++) {
        const ChannelUse *use = &traffic->channels[traffic->used[i]];
        if (use->figures[BY_PEAK] == side->totals.peak && use->peak_at < side->peak_at) {
            side->peak_channel = traffic->used[i];
            side->peak_at = use->peak_at;
        }
    }
    const Index *index = side->side.index;
    Waits waits;
    if (!top_measure_times(index, progress, &side->totals, NULL, error) ||
        !waits_analyse_contention(index, 1, progress, &waits, &side->contention, error))
        return false;
    side->waits = waits.totals;
    side->losses = losses_of(index, &side->totals, &side->waits, &side->contention);
    waits_free(&waits);
    return true;
}

typedef struct {
    const char *name;
    Datum value;
} ComparedFigure;

enum { FIGURE_COUNT = 26 };

static void list_figures(const Measures *side, uint64_t differing_pairs,
                         ComparedFigure figures[FIGURE_COUNT]) {
    const TopTotals *totals = &side->totals;
    const Efficiency *efficiency = &totals->efficiency;
    const FlightBasis *flights = index_flight_basis(side->side.index);
    const ComparedFigure all[FIGURE_COUNT] = {
        {"name", TEXT_DATUM(side->side.title)},
        {"duration", TIME_DATUM(totals->duration)},
        {"messages", COUNT_DATUM(totals->messages)},
        {"bytes", BYTES_DATUM(totals->bytes)},
        {"pairs", COUNT_DATUM(side->pairs)},
        {"pairs_that_differ", COUNT_DATUM(differing_pairs)},
        {"hop_bytes", BYTES_DATUM(totals->hop_bytes)},
        {"flight_time", TIME_DATUM(totals->flight_time)},
        {"slowest_flight", TIME_DATUM(totals->slowest)},
        {"channels_used", COUNT_DATUM(totals->channels_used)},
        {"most_bytes_on_a_channel", BYTES_DATUM(totals->heaviest)},
        {"peak_messages", COUNT_DATUM(totals->peak)},
        {"time_shared", datum_share((double)totals->shared_time, (double)totals->channel_time)},
        {"wait_time", TIME_DATUM(totals->wait_time)},
        {"send_time", TIME_DATUM(efficiency->time[ACTIVITY_SEND])},
        {"compute_time", TIME_DATUM(totals->compute_time)},
        {"load_balance", efficiency_datum(efficiency, efficiency->load_balance)},
        {"communication_efficiency",
         efficiency_datum(efficiency, efficiency->communication_efficiency)},
        {"parallel_efficiency", efficiency_datum(efficiency, efficiency->parallel_efficiency)},
        {"startup", TIME_DATUM(efficiency->span.startup)},
        {"shutdown", TIME_DATUM(efficiency->span.shutdown)},
        {"contention_delay", TIME_DATUM(side->contention.delay)},
        {"contention_wait", TIME_DATUM(side->contention.waited)},
        {"bandwidth", COUNT_DATUM(flights->speed.bandwidth + 0.5)},
        {"bandwidth_source", TEXT_DATUM(speed_source_names[flights->speed.source])},
        {"ends_observed", COUNT_DATUM(flight_ends_observed(flights))},
    };
    memcpy(figures, all, sizeof all);
}

static bool add_figures(const Measures sides[2], uint64_t differing_pairs, Table *table,
                        Error *error) {
    ComparedFigure a[FIGURE_COUNT], b[FIGURE_COUNT];
    list_figures(&sides[0], differing_pairs, a);
    list_figures(&sides[1], differing_pairs, b);
    for (size_t i = 0; i < FIGURE_COUNT; i++) {
        double base = datum_number(a[i].value);
        const Datum cells[] = {TEXT_DATUM(a[i].name), a[i].value, b[i].value,
                               base > 0 && b[i].value.type != DATUM_NONE
                                   ? REAL_DATUM(datum_number(b[i].value) / base)
                                   : NO_DATUM};
        if (!table_add_row(table, cells, NO_LINK, error))
            return false;
    }
    return true;
}

typedef struct {
    int64_t flight_time, bytes; /* how much they differ */
    VertexId from, to;
    ChannelId channel;
} ChannelDifference;

static int compare_differences(const void *one, const void *other) {
    const ChannelDifference *a = one, *b = other;
    if (a->flight_time != b->flight_time)
        return COMPARED(b->flight_time, a->flight_time);
    if (a->bytes != b->bytes)
        return COMPARED(b->bytes, a->bytes);
    if (a->from != b->from)
        return COMPARED(a->from, b->from);
    return a->to != b->to ? COMPARED(a->to, b->to) : COMPARED(a->channel, b->channel);
}

static size_t list_differences(const Network *network, const Traffic traffic[2],
                               ChannelDifference *list) {
    size_t count = 0;
    for (size_t side = 0; side < 2; side++)
        for (size_t i = 0; i < traffic[side].used_count; i++) {
            ChannelId channel = traffic[side].used[i];
            const int64_t *a = traffic[0].channels[channel].figures;
            const int64_t *b = traffic[1].channels[channel].figures;
            if ((side == 0 || a[BY_MESSAGES] == 0) &&
                memcmp(a, b, CHANNEL_ORDER_COUNT * sizeof *a) != 0)
                list[count++] = (ChannelDifference){llabs(a[BY_FLIGHT_TIME] - b[BY_FLIGHT_TIME]),
                                                    llabs(a[BY_BYTES] - b[BY_BYTES]),
                                                    network_channel_from(network, channel),
                                                    network_channel_to(network, channel), channel};
        }
    qsort(list, count, sizeof *list, compare_differences);
    return count;
}

static bool add_channels(const Network *network, const Traffic traffic[2], size_t limit,
                         Table *table, Error *error) {
    ChannelDifference *list =
        memory_new(traffic[0].used_count + traffic[1].used_count, sizeof *list, error);
    bool ok = list;
    if (network_is_fabric(network))
        table->layout = &named_channels_layout;
    size_t count = ok ? table_limit(table, list_differences(network, traffic, list), limit) : 0;
    for (size_t i = 0; ok && i < count; i++) {
        const ChannelUse *a = &traffic[0].channels[list[i].channel];
        const ChannelUse *b = &traffic[1].channels[list[i].channel];
        const Datum cells[] = {
            datum_vertex(network, list[i].from),      datum_vertex(network, list[i].to),
            TIME_DATUM(a->figures[BY_FLIGHT_TIME]),   TIME_DATUM(b->figures[BY_FLIGHT_TIME]),
            BYTES_DATUM(a->figures[BY_BYTES]),        BYTES_DATUM(b->figures[BY_BYTES]),
            COUNT_DATUM(a->figures[BY_PEAK]),         COUNT_DATUM(b->figures[BY_PEAK]),
            datum_vertex_name(network, list[i].from), datum_vertex_name(network, list[i].to)};
        RowLink link = {{TARGET_CHANNEL, .channel = list[i].channel},
                        (a->figures[BY_PEAK] > b->figures[BY_PEAK] ? a : b)->peak_at};
        ok = table_add_row(table, cells, link, error);
    }
    free(list);
    return ok;
}

static void conclude(const Measures sides[2], uint64_t differing_pairs, Comparison *comparison) {
    bool second = measured_span(&sides[1]) > measured_span(&sides[0]);
    const Measures *slow = &sides[second], *fast = &sides[!second];
    double explained;
    comparison->cause = compare_find_cause(slow, fast, &explained);
    comparison->sentence_count = compare_write_sentences(slow, fast, comparison->cause, explained,
                                                         differing_pairs, comparison->sentences);
}

bool compare_analyse(const CompareSide sides[2], size_t limit, const Progress *progress,
                     Comparison *comparison, Error *error) {
    *comparison = (Comparison){0};
    Table *tables = comparison->tables;
    for (size_t i = 0; i < COUNT_OF(layouts); i++)
        tables[i].layout = &layouts[i];
    tables[COMPARE_MISSING].layout = &missing_traffic_sides_layout;
    Measures measures[] = {{sides[0]}, {sides[1]}};
    Traffic traffic[2] = {0};
    uint64_t differing_pairs = 0;
    bool ok = measure(&measures[0], &traffic[0], progress, error) &&
              measure(&measures[1], &traffic[1], progress, error) &&
              (!compare_same_network(sides[0].index, sides[1].index) ||
               add_channels(index_model(sides[0].index)->placement.network, traffic, limit,
                            &tables[COMPARE_CHANNELS], error));
    traffic_free(&traffic[0]);
    traffic_free(&traffic[1]);
    ok = ok && count_differing_pairs(measures, progress, &differing_pairs, error) &&
         add_figures(measures, differing_pairs, &tables[COMPARE_FIGURES], error);
    for (size_t i = 0; ok && i < 2; i++) {
        comparison->spans[i] = measures[i].totals.efficiency.span;
        ok = missing_traffic_list(&measures[i].totals.missing, i ? "B" : "A",
                                  &tables[COMPARE_MISSING], error);
    }
    if (ok)
        conclude(measures, differing_pairs, comparison);
    for (size_t i = 0; ok && i < comparison->sentence_count; i++)
        ok = table_add_row(&tables[COMPARE_FINDINGS], &TEXT_DATUM(comparison->sentences[i]),
                           NO_LINK, error);
    if (!ok)
        compare_free(comparison);
    return ok;
}

void compare_free(Comparison *comparison) {
    tables_free(comparison->tables, COMPARE_TABLE_COUNT);
}
