#include "analysis/levels.h"

#include "analysis/sums.h"
#include "base/memory.h"
#include "network/part.h"

#include <math.h>
#include <stdlib.h>

#define NEARLY_AS_FULL 0.9

const char *const levels_direction_names[DIRECTION_COUNT] = {"up", "down", "across"};

static const TableColumn columns[] = {
    {"level"},
    {"level_name", "Links", true},
    {"direction", "Way", true},
    {"channels", "Channels"},
    {"channels_used", "Used"},
    {"bytes", "Bytes"},
    {"utilization", "Of capacity"},
    {"hottest_from", "Hottest"},
    {"hottest_to", "To"},
    {"hottest_bytes", "Its bytes"},
    {"hottest_utilization", "Of capacity"},
    {"hottest_busy", "Busy"},
    {"hottest_from_name"},
    {"hottest_to_name"},
};

const TableLayout levels_layout = {
    "levels", "Load by level",
    "Up leads away from the hosts. Only the channels that the job can use count. The hottest "
    "carried most for its speed.",
    TABLE_COLUMNS(columns)};

typedef struct {
    int64_t channels, used, bytes;
    double capacity;
    ChannelId hottest; /* if any is used */
} LevelUse;

typedef struct {
    const Network *network;
    const Traffic *traffic;
    double span, room;
} LoadMeter;

static double utilization_of(const LoadMeter *self, ChannelId channel) {
    return share_of((double)self->traffic->channels[channel].figures[BY_BYTES],
                    self->room * network_capacity(self->network, channel));
}

/* A flight may end after the range that the user chose. */
static double busy_share_of(const LoadMeter *self, ChannelId channel) {
    return fmin(
        share_of((double)self->traffic->channels[channel].figures[BY_BUSY_TIME], self->span), 1);
}

/* Flight time breaks ties, as in a trace without sizes. */
static bool is_hotter(const LoadMeter *self, ChannelId channel, ChannelId other) {
    const ChannelUse *uses = self->traffic->channels;
    double more = utilization_of(self, channel) - utilization_of(self, other);
    return more != 0 ? more > 0
                     : uses[channel].figures[BY_FLIGHT_TIME] > uses[other].figures[BY_FLIGHT_TIME];
}

static void add_channel(const LoadMeter *self, ChannelId channel, LevelUse *level) {
    const int64_t *figures = self->traffic->channels[channel].figures;
    level->channels++;
    level->capacity += network_capacity(self->network, channel);
    if (figures[BY_MESSAGES] == 0)
        return;
    sum_add(&level->bytes, (uint64_t)figures[BY_BYTES]);
    if (level->used++ == 0 || is_hotter(self, channel, level->hottest))
        level->hottest = channel;
}

static bool list_level(const LoadMeter *self, uint32_t level, ChannelDirection direction,
                       const LevelUse *use, Table *table, Error *error) {
    const Network *network = self->network;
    const char *name = table_keep_text(table, fabric_level_name(network, level).text, error);
    Datum cells[COUNT_OF(columns)] =
        {
            ID_DATUM(level),
            TEXT_DATUM(name),
            TEXT_DATUM(levels_direction_names[direction]),
            COUNT_DATUM(use->channels),
            COUNT_DATUM(use->used),
            BYTES_DATUM(use->bytes),
            datum_share((double)use->bytes, self->room * use->capacity),
        },
          *cell = cells + 7;
    RowLink link = NO_LINK;
    if (use->used > 0) {
        const ChannelUse *hottest = &self->traffic->channels[use->hottest];
        VertexId from = network_channel_from(network, use->hottest);
        VertexId to = network_channel_to(network, use->hottest);
        *cell++ = datum_vertex(network, from);
        *cell++ = datum_vertex(network, to);
        *cell++ = BYTES_DATUM(hottest->figures[BY_BYTES]);
        *cell++ = datum_share(utilization_of(self, use->hottest), self->room > 0);
        *cell++ = datum_share(busy_share_of(self, use->hottest), self->span > 0);
        *cell++ = datum_vertex_name(network, from);
        *cell = datum_vertex_name(network, to);
        link = (RowLink){{TARGET_CHANNEL, .channel = use->hottest},
                         hottest->figures[BY_PEAK] > 0 ? hottest->peak_at : NANOS_NEVER};
    }
    return name && table_add_row(table, cells, link, error);
}

static FullChannels find_full_channels(const LoadMeter *self) {
    const Traffic *traffic = self->traffic;
    const Network *network = self->network;
    FullChannels full = {.one_level = true};
    for (size_t i = 0; i < traffic->used_count; i++)
        if (i == 0 || is_hotter(self, traffic->used[i], full.fullest))
            full.fullest = traffic->used[i];
    if (traffic->used_count == 0 || utilization_of(self, full.fullest) == 0)
        return full;
    full.utilization = utilization_of(self, full.fullest);
    full.busy = busy_share_of(self, full.fullest);

    /* An end that all have is one of the fullest channel's. */
    VertexId ends[] = {network_channel_from(network, full.fullest),
                       network_channel_to(network, full.fullest)};
    uint32_t arriving[2] = {0}, leaving[2] = {0};
    for (size_t i = 0; i < traffic->used_count; i++) {
        ChannelId channel = traffic->used[i];
        if (utilization_of(self, channel) < NEARLY_AS_FULL * full.utilization)
            continue;
        full.count++;
        full.one_level &= network_channel_dimension(network, channel) ==
                          network_channel_dimension(network, full.fullest);
        for (size_t end = 0; end < 2; end++) {
            arriving[end] += network_channel_to(network, channel) == ends[end];
            leaving[end] += network_channel_from(network, channel) == ends[end];
        }
    }
    for (size_t end = 0; end < 2; end++) {
        if (arriving[end] + leaving[end] < full.count)
            continue;
        full.one_link = full.to_hub || full.from_hub;
        full.hub = ends[end];
        full.to_hub = arriving[end] > 0;
        full.from_hub = leaving[end] > 0;
    }
    return full;
}

bool levels_list(const Index *index, const Traffic *traffic, double span, NetworkLoad *load,
                 Table *table, Error *error) {
    const Placement *placement = &index_model(index)->placement;
    const Network *network = placement->network;
    LoadMeter self = {network, traffic, span,
                      index_flight_basis(index)->speed.bandwidth * span / NANOS_PER_SECOND};
    *load = (NetworkLoad){self.room, .full = find_full_channels(&self)};
    size_t count = (size_t)network->dimensions * DIRECTION_COUNT;
    LevelUse *levels = memory_new(count, sizeof *levels, error);
    NetworkPart part = {0};
    bool ok = levels && network_part_find(placement, &part, error);
    for (ChannelId channel = 0; ok && channel < network->channel_slots; channel++) {
        if (!part_has_channel(&part, channel) &&
            traffic->channels[channel].figures[BY_MESSAGES] == 0)
            continue;
        load->channels++;
        add_channel(&self, channel,
                    &levels[network_channel_dimension(network, channel) * DIRECTION_COUNT +
                            fabric_direction(network, channel)]);
    }
    for (size_t i = 0; ok && i < count; i++)
        if (levels[i].channels > 0)
            ok = list_level(&self, (uint32_t)(i / DIRECTION_COUNT),
                            (ChannelDirection)(i % DIRECTION_COUNT), &levels[i], table, error);
    network_part_free(&part);
    free(levels);
    return ok;
}

ParallelCable levels_cable_of(const Network *network, ChannelId channel) {
    uint32_t count;
    const ChannelId *others =
        fabric_channels_of(network, network_channel_from(network, channel), &count);
    VertexId to = network_channel_to(network, channel);
    uint32_t low = 0;
    for (uint32_t high = count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (network_channel_to(network, others[middle]) < to)
            low = middle + 1;
        else
            high = middle;
    }
    ParallelCable cable = {0};
    for (; low < count && network_channel_to(network, others[low]) == to; low++, cable.count++)
        cable.number += others[low] < channel;
    return cable;
}
