#include "index/build/segment_log.h"

#include "index/format/checkpoint.h"

#include <string.h>

/* `*start` is for end_record. */
static bool begin_record(Scratch *log, size_t *start, Error *error) {
    *start = log->size;
    return scratch_append(log, &(SegmentRecord){0}, sizeof(SegmentRecord), error);
}

static void end_record(Scratch *log, size_t start, SegmentRecord record) {
    record.size = log->size - start - sizeof record;
    memcpy((char *)log->bytes + start, &record, sizeof record);
    scratch_release(log);
}

static void end_bytes(Scratch *log, const uint8_t *end) {
    log->size = (size_t)(end - (const uint8_t *)log->bytes);
}

static bool put_cursor(Scratch *log, CursorTotals totals, Error *error) {
    uint8_t *out = scratch_extend(log, cursor_totals_most_bytes(totals), error);
    if (out)
        end_bytes(log, cursor_totals_put(out, totals));
    return out != NULL;
}

static bool put_backlogs(Scratch *log, Cursor *cursor, const Bitset *channels, Nanos time,
                         Error *error) {
    Rows rows;
    BitsetIterator walk = {channels};
    cursor->time = time;
    for (bool more = true; more;) {
        more = rows_take_members(&walk, &rows, BACKLOG_CHANNEL);
        for (size_t row = 0; row < rows.count; row++) {
            ChannelId id = (ChannelId)rows.cells[BACKLOG_CHANNEL][row];
            rows.cells[BACKLOG_BYTES][row] =
                (uint64_t)(fine_bytes(cursor->channels[id].total_bytes) >> BACKLOG_SHIFT) -
                (uint64_t)(cursor_carried(cursor, id) >> BACKLOG_SHIFT);
        }
        uint8_t *out = scratch_extend(
            log, ROWS_MOST_OVERHEAD + rows.count * BACKLOG_COLUMNS * sizeof(uint64_t), error);
        if (!out)
            return false;
        end_bytes(log, rows_put(out, &rows, BACKLOG_COLUMNS));
    }
    return true;
}

static bool put_totals(Scratch *log, SegmentTotals totals, Error *error) {
    const Cursor *cursor = totals.cursor;
    uint32_t rank_count = cursor->model->placement.rank_count;
    uint8_t *out = scratch_extend(
        log, MACHINE_TOTALS_MOST_BYTES + (size_t)rank_count * RUNNING_TOTALS_MOST_BYTES, error);
    if (!out)
        return false;
    out = machine_totals_put(out, totals.machine, totals.time);
    for (uint32_t rank = 0; rank < rank_count; rank++)
        out = running_totals_put(out, &totals.ranks[rank], totals.time);
    end_bytes(log, out);
    return put_cursor(
        log, (CursorTotals){cursor, &cursor->used_nodes, &cursor->used_channels, totals.time},
        error);
}

bool segment_log_start(Scratch *log, SegmentTotals totals, Error *error) {
    size_t start;
    if (!begin_record(log, &start, error) || !put_totals(log, totals, error))
        return false;
    end_record(log, start, (SegmentRecord){SEGMENT_START, totals.time});
    return true;
}

/* Adds the nodes that a sample looks at whether or not they have sent. */
static void add_sampled_nodes(const Cursor *cursor, const SampleClock *clock, Bitset *nodes) {
    uint32_t node, step = sample_clock_takes_totals(clock) ? 1 : sampling_step(cursor->model);
    for (BitsetIterator walk = {&cursor->used_nodes}; bitset_next(&walk, &node);)
        if (node % step == 0)
            bitset_add(nodes, node);
}

bool segment_log_sample(Scratch *log, Cursor *cursor, const SampleClock *clock, Bitset *senders,
                        Error *error) {
    Bitset *channels = &cursor->changed_channels;
    cursor_settle(cursor, NULL, NULL);
    add_sampled_nodes(cursor, clock, senders);
    size_t start;
    if (!begin_record(log, &start, error) ||
        !put_cursor(log, (CursorTotals){cursor, senders, channels, clock->time}, error) ||
        !put_backlogs(log, cursor, channels, clock->time, error))
        return false;
    end_record(log, start, (SegmentRecord){SEGMENT_SAMPLE, clock->time});
    bitset_clear(senders);
    ChannelId id;
    for (BitsetIterator walk = {channels}; bitset_next(&walk, &id);)
        if (cursor->channels[id].flights.level == 0)
            bitset_remove(channels, id);
    return true;
}

bool segment_log_end(Scratch *log, SegmentTotals totals, ChangeCounts *counts, RegionTree *regions,
                     Error *error) {
    Cursor *cursor = totals.cursor;
    size_t start;
    if (!begin_record(log, &start, error) || !put_totals(log, totals, error) ||
        !put_backlogs(log, cursor, &cursor->changed_channels, totals.time, error) ||
        !change_counts_export(counts, log, error) || !region_tree_end_segment(regions, log, error))
        return false;
    end_record(log, start, (SegmentRecord){SEGMENT_END, totals.time, cursor->peak});
    bitset_clear(change_counts_senders(counts));
    return true;
}
