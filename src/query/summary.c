#include "query/summary.h"

#include "base/memory.h"
#include "base/minmax.h"
#include "index/format/stream.h"
#include "index/index_parts.h"

#include <stdlib.h>
#include <string.h>

/* The edge between two slices. A message on an edge is in the later slice, except at the last edge.
 */
typedef struct {
    Nanos time;
    Nanos until; /* changes up to this time belong before it */
} SliceEdge;

static SliceEdge edge_at(TimeRange range, uint32_t number, uint32_t count) {
    Nanos from = CLAMPED(range.from, -NANOS_LIMIT, NANOS_LIMIT);
    Nanos to = CLAMPED(range.to, from, NANOS_LIMIT);
    Nanos time = from + nanos_scale(GREATER(to - from, 1), number, count);
    return (SliceEdge){time, number == count ? to : time - 1};
}

/* A slice of less than a nanosecond looks like the next one, and holds no message. */
static bool is_instant(TimeRange range, uint32_t number, uint32_t count) {
    return edge_at(range, number, count).time == edge_at(range, number + 1, count).time;
}

/* Running totals as they stood at the last edge. */
typedef struct {
    uint64_t time[ACTIVITY_COUNT], messages;
} TotalsAtEdge;

/* Returns what has been added since `last`, which it updates. */
static inline TotalsAtEdge growth_since(const RunningTotals *running, Nanos time,
                                        TotalsAtEdge *last) {
    TotalsAtEdge growth = {.messages = running->messages - last->messages};
    last->messages = running->messages;
    for (size_t i = ACTIVITY_COMPUTE; i < ACTIVITY_COUNT; i++) {
        growth.time[i] = integral_at(running->ranks[i], time) - last->time[i];
        last->time[i] += growth.time[i];
    }
    return growth;
}

static bool advance_totals(Stream *stream, MachineTotals *totals, Nanos until, Error *error) {
    uint32_t rank_count = (uint32_t)stream->storage->header.source.rank_count;
    if (stream->count == 0 || stream->changes[stream->count - 1].time <= until) {
        if (!stream_go_near(stream, until + 1, error))
            return false;
        *totals = stream->totals;
    }
    const Change *change;
    Next next;
    while ((next = stream_next(stream, until, &change, error)) == NEXT_ITEM)
        machine_totals_apply(totals, change, rank_count);
    return next == NEXT_END;
}

static Slice slice_of(const TotalsAtEdge *growth, double width, uint32_t rank_count) {
    Slice slice = {.messages = (double)growth->messages};
    double active = 0;
    for (size_t i = ACTIVITY_COMPUTE; i < ACTIVITY_COUNT; i++) {
        slice.ranks[i] = (double)growth->time[i] / width;
        active += (double)growth->time[i];
    }
    slice.ranks[ACTIVITY_NONE] = GREATER(rank_count - active / width, 0);
    return slice;
}

bool summary_slices(const Index *index, TimeRange range, uint32_t count, Slice *slices,
                    Error *error) {
    Stream stream = {.storage = &index->storage};
    MachineTotals totals = {0};
    TotalsAtEdge last = {0};
    uint64_t last_flight_time = 0, last_bytes = 0, last_under_way = 0;
    Nanos last_time = 0;
    for (uint32_t i = 0; count > 0 && i <= count; i++) {
        SliceEdge edge = edge_at(range, i, count);
        if (!advance_totals(&stream, &totals, edge.until, error))
            return false;
        TotalsAtEdge growth = growth_since(&totals.running, edge.time, &last);
        uint64_t flight_time = integral_at(totals.flights, edge.time);
        if (i > 0 && edge.time > last_time) {
            double width = (double)(edge.time - last_time);
            slices[i - 1] = slice_of(&growth, width, index->model->placement.rank_count);
            slices[i - 1].in_flight = (double)(flight_time - last_flight_time) / width;
            slices[i - 1].bytes = (double)(totals.bytes - last_bytes);
            slices[i - 1].under_way = (double)last_under_way;
        }
        last_time = edge.time;
        last_flight_time = flight_time;
        last_bytes = totals.bytes;
        last_under_way = totals.under_way;
    }
    for (uint32_t i = count; i-- > 1;)
        if (is_instant(range, i - 1, count)) {
            slices[i - 1] = slices[i];
            slices[i - 1].messages = slices[i - 1].bytes = 0;
        }
    return true;
}

enum { SLICES = 100, MOST_PASSES = 4 };

static Nanos slice_start(TimeRange range, int slice) {
    return range.from + nanos_scale(range.to - range.from, CLAMPED(slice, 0, SLICES), SLICES);
}

/* Each pass closes in on the slices that have traffic, until they fill most of the range. */
bool summary_traffic_span(const Index *index, TrafficSpan *span, Error *error) {
    TimeRange range = index_model(index)->range;
    *span = (TrafficSpan){range, range.from};
    for (int pass = 0; pass < MOST_PASSES && range.to - range.from >= SLICES; pass++) {
        Slice slices[SLICES];
        if (!summary_slices(index, range, SLICES, slices, error))
            return false;
        int first = SLICES, last = -1, busiest = 0;
        for (int i = 0; i < SLICES; i++) {
            if (slices[i].in_flight <= 0 && slices[i].messages <= 0)
                continue;
            first = LESSER(first, i);
            last = i;
            busiest = slices[i].in_flight > slices[busiest].in_flight ? i : busiest;
        }
        if (last < 0)
            break;
        *span = (TrafficSpan){range, slice_start(range, busiest + 1)};
        if (last - first >= SLICES * 3 / 4)
            break;
        range = (TimeRange){slice_start(range, first - 1), slice_start(range, last + 2)};
    }
    return true;
}

/* The running totals of the groups of ranks that a timeline shows, moving forward in time. */
typedef struct {
    const TimelineRequest *request;
    uint32_t rank_count; /* of the trace */
    PartSeries series;
    unsigned shift;
    uint32_t first, count; /* groups */
    RunningTotals *groups;
    RunningTotals *bases; /* of those, in `segment` */
    uint64_t segment;
    TotalsAtEdge *last;
    Stream stream;
} TimelineSweep;

/* Adds the stored totals of the sweep's groups to its own. */
static bool add_totals(TimelineSweep *sweep, VarintReader reader, Nanos time, Error *error) {
    for (uint32_t group = 0; group < sweep->first + sweep->count; group++) {
        RunningTotals stored;
        running_totals_get(&reader, &stored, time);
        if (group >= sweep->first)
            running_totals_add(&sweep->groups[group - sweep->first], &stored, 1);
    }
    return !reader.overrun || FAIL_DAMAGED(sweep->stream.storage, error);
}

static bool load_totals(TimelineSweep *sweep, const StorageEntry *entry, Error *error) {
    const Storage *storage = sweep->stream.storage;
    VarintReader reader;
    if (entry->segment != sweep->segment) {
        memset(sweep->groups, 0, sweep->count * sizeof *sweep->groups);
        if (entry->segment > 0 &&
            !(storage_base(storage, sweep->series, entry->segment, &reader, error) &&
              add_totals(sweep, reader, 0, error)))
            return false;
        memcpy(sweep->bases, sweep->groups, sweep->count * sizeof *sweep->groups);
        sweep->segment = entry->segment;
    }
    memcpy(sweep->groups, sweep->bases, sweep->count * sizeof *sweep->groups);
    stream_go_to(&sweep->stream, entry->place.block);
    return storage_part(storage, entry, &reader, error) &&
           add_totals(sweep, reader, entry->place.time, error);
}

static bool allocate_groups(TimelineSweep *sweep, Error *error) {
    return (sweep->groups = memory_new(sweep->count, sizeof *sweep->groups, error)) &&
           (sweep->bases = memory_new(sweep->count, sizeof *sweep->bases, error)) &&
           (sweep->last = memory_new(sweep->count, sizeof *sweep->last, error));
}

static void free_groups(TimelineSweep *sweep) {
    free(sweep->groups);
    free(sweep->bases);
    free(sweep->last);
}

static bool advance_sweep(TimelineSweep *sweep, Nanos until, Error *error) {
    StorageEntry entry;
    if (!storage_find(sweep->stream.storage, sweep->series, until, &entry, error) ||
        (stream_should_skip(&sweep->stream, &entry) && !load_totals(sweep, &entry, error)))
        return false;
    const Change *change;
    Next next;
    while ((next = stream_next(&sweep->stream, until, &change, error)) == NEXT_ITEM) {
        uint32_t rank = running_totals_rank(change), group = (rank >> sweep->shift) - sweep->first;
        if (rank < sweep->rank_count && group < sweep->count)
            running_totals_apply(&sweep->groups[group], change);
    }
    return next == NEXT_END;
}

bool summary_rank_times(const Index *index, TimeRange range, ActivityTimes *by_rank, Error *error) {
    uint32_t count = index->model->placement.rank_count;
    TimelineSweep sweep = {.rank_count = count,
                           .series = SERIES_RANK_TOTALS,
                           .count = count,
                           .stream = {.storage = &index->storage}};
    bool ok = allocate_groups(&sweep, error);
    for (int end = 0; ok && end < 2; end++) {
        Nanos time = LESSER(end ? range.to : range.from, trace_info(index->trace)->duration);
        ok = advance_sweep(&sweep, time, error);
        for (uint32_t rank = 0; ok && rank < count; rank++) {
            TotalsAtEdge growth = growth_since(&sweep.groups[rank], time, &sweep.last[rank]);
            for (size_t i = 0; i < ACTIVITY_COUNT; i++)
                by_rank[rank][i] = (Nanos)growth.time[i];
        }
    }
    free_groups(&sweep);
    return ok;
}

static uint32_t row_start(const TimelineRequest *request, uint32_t row) {
    return request->first_rank + (uint32_t)((uint64_t)row * request->rank_count / request->rows);
}

/* A group that two rows share is divided between them by its ranks. `cells` is the column's top. */
static void fill_column(TimelineSweep *sweep, Nanos time, double width, TimelineCell *cells) {
    const TimelineRequest *request = sweep->request;
    uint32_t rank = request->first_rank, group_end = 0;
    TotalsAtEdge growth = {0};
    double group_size = 1;
    for (uint32_t row = 0; row < request->rows; row++) {
        uint32_t row_end = row_start(request, row + 1);
        double scale = 1 / (width * GREATER(row_end - rank, 1)), sums[ACTIVITY_COUNT] = {0};
        double messages = 0, active = 0;
        while (rank < row_end) {
            if (rank >= group_end) {
                uint32_t group = rank >> sweep->shift;
                uint32_t i = request->order ? (uint32_t)request->order[rank] : group - sweep->first;
                growth = growth_since(&sweep->groups[i], time, &sweep->last[i]);
                group_end = LESSER((group + 1) << sweep->shift, sweep->rank_count);
                group_size = group_end - (group << sweep->shift);
            }
            uint32_t end = LESSER(group_end, row_end);
            double part = (end - rank) / group_size;
            for (size_t i = ACTIVITY_COMPUTE; i < ACTIVITY_COUNT; i++)
                sums[i] += part * (double)(int64_t)growth.time[i];
            messages += part * (double)growth.messages;
            rank = end;
        }
        TimelineCell *cell = &cells[(size_t)row * request->columns];
        for (size_t i = ACTIVITY_COMPUTE; i < ACTIVITY_COUNT; i++) {
            cell->share[i] = (float)CLAMPED(sums[i] * scale, 0, 1);
            active += sums[i] * scale;
        }
        cell->share[ACTIVITY_NONE] = active < 1 - 1e-12 ? (float)LESSER(1 - active, 1) : 0;
        cell->messages = (float)messages;
    }
}

static bool sweep_columns(TimelineSweep *sweep, TimelineCell *cells, Error *error) {
    const TimelineRequest *request = sweep->request;
    Nanos last_time = 0;
    for (uint32_t i = 0; i <= request->columns; i++) {
        SliceEdge edge = edge_at(request->range, i, request->columns);
        if (!advance_sweep(sweep, edge.until, error))
            return false;
        for (uint32_t group = 0; i == 0 && group < sweep->count; group++)
            growth_since(&sweep->groups[group], edge.time, &sweep->last[group]);
        if (i > 0 && edge.time > last_time)
            fill_column(sweep, edge.time, (double)(edge.time - last_time), &cells[i - 1]);
        last_time = edge.time;
    }
    for (uint32_t i = GREATER(request->columns, 1U) - 1; i-- > 0;) {
        uint32_t rows = is_instant(request->range, i, request->columns) ? request->rows : 0;
        for (uint32_t row = 0; row < rows; row++) {
            TimelineCell *cell = &cells[(size_t)row * request->columns + i];
            *cell = cell[1];
            cell->messages = 0;
        }
    }
    return true;
}

uint32_t summary_most_rows(uint32_t rank_count) {
    unsigned shift = running_totals_group_shift(rank_count);
    return shift <= 1 ? rank_count : rank_count >> shift;
}

bool summary_timeline(const Index *index, const TimelineRequest *request, TimelineCell *cells,
                      Error *error) {
    uint32_t rank_count = index->model->placement.rank_count;
    if (request->rows == 0 || request->columns == 0)
        return true;
    if (request->rows > request->rank_count ||
        (uint64_t)request->first_rank + request->rank_count > rank_count)
        return FAIL(error, "a timeline was asked for ranks that the trace does not have");
    TimelineSweep sweep = {request, rank_count, SERIES_RANK_TOTALS,
                           .stream = {.storage = &index->storage}};
    unsigned shift = running_totals_group_shift(rank_count);
    if (shift > 0 && !request->order && request->rank_count / request->rows >= 1U << shift) {
        sweep.series = SERIES_GROUP_TOTALS;
        sweep.shift = shift;
    }
    sweep.first = request->first_rank >> sweep.shift;
    sweep.count =
        ((request->first_rank + request->rank_count - 1) >> sweep.shift) - sweep.first + 1;
    if (request->order) {
        sweep.first = 0;
        sweep.count = rank_count;
    }
    bool filled = allocate_groups(&sweep, error) && sweep_columns(&sweep, cells, error);
    free_groups(&sweep);
    return filled;
}
