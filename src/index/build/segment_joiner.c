/* A segment's base is the true totals at its start, less its own at its start. Adding its own at
 * any later time gives the true ones then. At its end they are those at the next segment's start.
 */
#include "index/build/segment_joiner.h"

#include "index/build/segment_log.h"
#include "index/build/value_stats.h"
#include "index/format/checkpoint.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const Model *model;
    StorageWriter *storage;

    /* The base of the current segment or, between two, the true totals. */
    Cursor base;
    MachineTotals machine;
    RunningTotals *ranks, *groups;

    Cursor sampled; /* the true state of the objects that the next sample looks at */
    SampleClock clock;
    ValueStats *stats;
    ChangeCounts *counts;
    FrameJoiner frames;
    Volume peak;
    Nanos last_change;
} SegmentJoiner;

static bool joiner_init(SegmentJoiner *self, const JoinJob *job, Error *error) {
    const Model *model = job->model;
    uint32_t ranks = model->placement.rank_count, groups = running_totals_group_count(ranks);
    *self = (SegmentJoiner){model, job->storage, .clock = sample_clock_of(model)};
    return cursor_init(&self->base, job->info, model, error) &&
           cursor_init(&self->sampled, job->info, model, error) &&
           cursor_follow_bytes(&self->sampled, error) &&
           (self->ranks = memory_new(ranks, sizeof *self->ranks, error)) &&
           (self->groups = memory_new(groups, sizeof *self->groups, error)) &&
           (self->stats = value_stats_new(&self->sampled, &job->basis->speed, error)) &&
           (self->counts = change_counts_new(model, error));
}

static void joiner_free(SegmentJoiner *self) {
    cursor_free(&self->base);
    cursor_free(&self->sampled);
    free(self->ranks);
    free(self->groups);
    value_stats_free(self->stats);
    change_counts_free(self->counts);
    frame_joiner_free(&self->frames);
}

static void add_running_totals(SegmentJoiner *self, VarintReader *reader, Nanos time,
                               uint64_t sign) {
    unsigned shift = running_totals_group_shift(self->model->placement.rank_count);
    MachineTotals machine;
    machine_totals_get(reader, &machine, time);
    machine_totals_add(&self->machine, &machine, sign);
    for (uint32_t rank = 0; rank < self->model->placement.rank_count; rank++) {
        RunningTotals own;
        running_totals_get(reader, &own, time);
        running_totals_add(&self->ranks[rank], &own, sign);
        running_totals_add(&self->groups[rank >> shift], &own, sign);
    }
}

static bool start_segment(SegmentJoiner *self, VarintReader reader, Nanos time, Error *error) {
    uint32_t ranks = self->model->placement.rank_count;
    add_running_totals(self, &reader, time, UINT64_MAX);
    cursor_totals_get(&reader, time, (TotalsSum){&self->base, UINT64_MAX, &self->base});
    BlockBase base = {frame_joiner_base(&self->frames), self->machine};
    return stream_write_base(self->storage, &base, error) &&
           checkpoint_write_base(self->storage, &self->base, error) &&
           totals_write(self->storage, SERIES_RANK_TOTALS_BASES, (StreamPlace){0}, self->ranks,
                        ranks, error) &&
           (running_totals_group_shift(ranks) == 0 ||
            totals_write(self->storage, SERIES_GROUP_TOTALS_BASES, (StreamPlace){0}, self->groups,
                         running_totals_group_count(ranks), error));
}

/* Brings the objects in the record up to date. Their backlogs are taken to stand still. */
static void update_sampled(SegmentJoiner *self, VarintReader *reader, Nanos time) {
    cursor_totals_get(
        reader, time,
        (TotalsSum){&self->base, 1, &self->sampled, change_counts_senders(self->counts)});
    for (Rows rows; rows_get(reader, &rows, BACKLOG_COLUMNS) > 0;)
        for (size_t row = 0; row < rows.count; row++)
            self->sampled.backlogs[rows.cells[BACKLOG_CHANNEL][row]] =
                (Backlog){0, (FineBytes)rows.cells[BACKLOG_BYTES][row] << BACKLOG_SHIFT};
}

static bool end_segment(SegmentJoiner *self, VarintReader reader, const SegmentRecord *record,
                        Error *error) {
    add_running_totals(self, &reader, record->time, 1);
    VarintReader again = reader;
    update_sampled(self, &reader, record->time);
    cursor_totals_get(&again, record->time, (TotalsSum){&self->base, 1, &self->base});
    self->peak = (Volume){GREATER(self->peak.messages, record->peak.messages),
                          GREATER(self->peak.bytes, record->peak.bytes)};
    self->last_change = record->time;
    Parcel rest = {reader.at, (size_t)(reader.end - reader.at)};
    return change_counts_import(self->counts, &rest, error) &&
           frame_joiner_add(&self->frames, &rest, error);
}

static bool take_record(SegmentJoiner *self, const SegmentRecord *record, const uint8_t *bytes,
                        Error *error) {
    VarintReader reader = {bytes, bytes + record->size};
    if (record->kind == SEGMENT_START)
        return start_segment(self, reader, record->time, error);
    if (record->kind == SEGMENT_END)
        return end_segment(self, reader, record, error);
    update_sampled(self, &reader, record->time);
    value_stats_sample(self->stats, &self->clock, change_counts_senders(self->counts));
    sample_clock_advance(&self->clock);
    return true;
}

static bool take_logs(SegmentJoiner *self, const JoinJob *job, Error *error) {
    enum { BYTES_PER_RELEASE = 1 << 20 };
    const uint8_t *logs = job->logs->bytes;
    for (size_t at = 0, next; at < job->logs->size; at = next) {
        SegmentRecord record;
        memcpy(&record, logs + at, sizeof record);
        next = at + sizeof record + record.size;
        if (!progress_step(job->progress, "Writing the index", at, job->logs->size, error) ||
            !take_record(self, &record, logs + at + sizeof record, error))
            return false;
        if (at / BYTES_PER_RELEASE != next / BYTES_PER_RELEASE)
            scratch_release(job->logs);
    }
    return true;
}

bool segments_join(void *context, Error *error) {
    JoinJob *job = context;
    SegmentJoiner self;
    bool ok =
        joiner_init(&self, job, error) && take_logs(&self, job, error) &&
        change_counts_complete(self.counts, self.peak, &self.machine, self.last_change, error) &&
        value_stats_write(self.stats, self.counts, self.storage, error) &&
        frames_write(&self.frames.frames, self.storage, error);
    job->busiest_time = ok ? value_stats_busiest_time(self.stats) : 0;
    joiner_free(&self);
    return ok;
}
