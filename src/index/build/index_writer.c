#include "index/build/index_writer.h"

#include "index/build/segment_log.h"
#include "index/build/value_stats.h"
#include "index/format/checkpoint.h"

#include <stdlib.h>
#include <string.h>

/* Stored states are spaced by their size, so that they are a bounded share of the index and
 * replaying from one costs a few times as much as loading it, on any network. A change is one unit
 * of work, and so is each hop of a route. Running totals are spaced by CHANGES_PER_GROUP changes
 * for each rank, or for each group where ranks are grouped. In a long trace both are spaced
 * further, since a seek that replays some thousand changes still takes no time to speak of. */
enum {
    WORK_PER_ITEM = 3,
    WORK_PER_UNCACHED_ITEM = 1, /* there a change waits for memory, and loading does not */
    LEAST_CHECKPOINT_WORK = 4096,
    CHANGES_PER_GROUP = 12,
    LEAST_TOTALS_CHANGES = 1024,
    EVENTS_PER_STRETCH = 1 << 20, /* for each so many, the two least spacings count once more */
    MOST_STRETCH = 6,
};

typedef struct {
    PartSeries series;
    unsigned shift;
    uint32_t count;
    RunningTotals *groups;
    uint64_t written_at; /* in changes */
} TotalsSeries;

struct IndexWriter {
    const TraceInfo *info;
    const FlightBasis *basis;
    StorageWriter *storage;
    Scratch *log;
    bool resumes; /* its changes are not part of the index */
    StreamPlace place;
    uint64_t changes, stretch;
    MachineTotals totals;
    Cursor cursor;
    SampleClock clock;
    ChangeCounts *counts;
    ValueStats *stats; /* NULL with a log */
    TotalsSeries series[2];
    size_t series_count;
    uint64_t checkpoint_changes, checkpoint_work; /* when the last was written */
    uint64_t checkpoint_items;                    /* when they were last counted */
};

static bool add_series(IndexWriter *self, PartSeries series, unsigned shift, Error *error) {
    uint32_t count = (self->cursor.model->placement.rank_count + (1U << shift) - 1) >> shift;
    RunningTotals *groups = pages_new(count, sizeof *groups, self->cursor.expected_uses, error);
    self->series[self->series_count++] = (TotalsSeries){series, shift, count, groups};
    return groups != NULL;
}

IndexWriter *index_writer_new(const TraceInfo *info, const Model *model, const FlightBasis *basis,
                              StorageWriter *storage, Scratch *log, Error *error) {
    IndexWriter *self = memory_new(1, sizeof *self, error);
    if (!self)
        return NULL;
    unsigned shift = running_totals_group_shift(model->placement.rank_count);
    *self = (IndexWriter){info, basis, storage, log, .clock = sample_clock_of(model)};
    self->stretch = LESSER(1 + info->event_count / EVENTS_PER_STRETCH, MOST_STRETCH);
    if (cursor_init(&self->cursor, info, model, error) &&
        cursor_follow_bytes(&self->cursor, error) &&
        add_series(self, SERIES_RANK_TOTALS, 0, error) &&
        (shift == 0 || add_series(self, SERIES_GROUP_TOTALS, shift, error)) &&
        (self->counts = change_counts_new(model, error)) &&
        (log || (self->stats = value_stats_new(&self->cursor, &basis->speed, error)))) {
        self->cursor.may_defer = true;
        return self;
    }
    index_writer_free(self);
    return NULL;
}

void index_writer_free(IndexWriter *self) {
    if (!self)
        return;
    for (size_t i = 0; i < self->series_count; i++)
        free(self->series[i].groups);
    value_stats_free(self->stats);
    cursor_free(&self->cursor);
    change_counts_free(self->counts);
    free(self);
}

static bool write_totals(IndexWriter *self, TotalsSeries *running, Error *error) {
    running->written_at = self->changes;
    return totals_write(self->storage, running->series, self->place, running->groups,
                        running->count, error);
}

static bool write_totals_if_due(IndexWriter *self, TotalsSeries *running, Error *error) {
    uint64_t spacing = (uint64_t)running->count * CHANGES_PER_GROUP;
    return self->changes - running->written_at <
               GREATER(spacing, LEAST_TOTALS_CHANGES * self->stretch) ||
           write_totals(self, running, error);
}

static bool is_checkpoint_due(const IndexWriter *self) {
    uint64_t work = self->changes + self->cursor.hops_walked - self->checkpoint_work;
    uint64_t per_item = cursor_is_cached(&self->cursor) ? WORK_PER_ITEM : WORK_PER_UNCACHED_ITEM;
    return work >= LEAST_CHECKPOINT_WORK * self->stretch + self->checkpoint_items * per_item &&
           self->changes - self->checkpoint_changes >= self->checkpoint_items;
}

static bool write_checkpoint(IndexWriter *self, Error *error) {
    self->checkpoint_changes = self->changes;
    self->checkpoint_work = self->changes + self->cursor.hops_walked;
    return checkpoint_write(self->storage, self->place, &self->cursor, error);
}

static bool write_checkpoint_if_due(IndexWriter *self, Error *error) {
    if (!is_checkpoint_due(self))
        return true;
    cursor_settle(&self->cursor, NULL, NULL);
    /* The state may have grown since it was last counted. */
    self->checkpoint_items = checkpoint_items(&self->cursor);
    return !is_checkpoint_due(self) || write_checkpoint(self, error);
}

/* For a change of activity or a send, of a rank that is not the front end. */
INLINED void count_for_rank(IndexWriter *self, uint32_t rank, const Change *change) {
    const TotalsSeries *series = self->series;
    running_totals_apply(&series[0].groups[rank], change);
    if (self->series_count > 1)
        running_totals_apply(&series[1].groups[rank >> series[1].shift], change);
}

/* No sample is due between these changes. */
static bool apply(IndexWriter *self, const Change *changes, size_t count, Error *error) {
    Cursor *cursor = &self->cursor;
    uint32_t rank_count = cursor->model->placement.rank_count;
    ChangeList list;
    changes_select(changes, count, KINDS_ACTIVITY, &list);
    cursor_apply_activities(cursor, &list);
    for (size_t i = 0; i < list.count; i++) {
        const Change *change = list.changes[i];
        if (change->subject < rank_count) {
            count_for_rank(self, change->subject, change);
            running_totals_apply(&self->totals.running, change);
            self->storage->activities |= UINT64_C(1) << change->activity.after;
        }
    }
    changes_select(changes, count, KINDS_REGION, &list);
    cursor_apply_regions(cursor, &list);
    if (!self->resumes && !change_counts_add_regions(self->counts, &list, error))
        return false;
    changes_select(changes, count, KINDS_MESSAGE, &list);
    for (size_t i = 0; i < list.count; i++) {
        const Change *change = list.changes[i];
        if (cursor_apply_message(cursor, change, error) != APPLIED)
            return false;
        machine_totals_apply(&self->totals, change, rank_count);
        if (change->kind == CHANGE_SEND && change->departure.source < rank_count)
            count_for_rank(self, change->departure.source, change);
        if (change->kind <= CHANGE_LAUNCH && !self->resumes &&
            !change_counts_add_message(self->counts, cursor, change, error))
            return false;
    }
    return true;
}

static bool sample_before(IndexWriter *self, Nanos time, Error *error) {
    for (; self->clock.time < time; sample_clock_advance(&self->clock)) {
        Bitset *senders = change_counts_senders(self->counts);
        if (self->stats)
            value_stats_sample(self->stats, &self->clock, senders);
        else if (!segment_log_sample(self->log, &self->cursor, &self->clock, senders, error))
            return false;
        if (!change_counts_sample_regions(self->counts, &self->cursor, error))
            return false;
    }
    return true;
}

static bool apply_and_sample(IndexWriter *self, const Change *changes, size_t count, Error *error) {
    while (self->clock.time < changes[count - 1].time) {
        size_t before = 0;
        while (changes[before].time <= self->clock.time)
            before++;
        if (!apply(self, changes, before, error) ||
            !sample_before(self, changes[before].time, error))
            return false;
        changes += before;
        count -= before;
    }
    return apply(self, changes, count, error);
}

static void prefetch(const IndexWriter *self, const Change *changes, size_t count) {
    const TotalsSeries *ranks = &self->series[0];
    for (size_t i = 0; i < count && self->series_count > 1; i++)
        if (running_totals_rank(&changes[i]) < ranks->count)
            PREFETCH_ITEM(&ranks->groups[running_totals_rank(&changes[i])]);
    cursor_prefetch(&self->cursor, changes, count);
}

static bool add_block(IndexWriter *self, const Change *changes, size_t count, Error *error) {
    Nanos end = changes[count - 1].time;
    if (self->resumes)
        return apply(self, changes, count, error);
    if (!stream_write_block(self->storage, self->place, &self->totals, changes, count, error))
        return false;
    prefetch(self, changes, count);
    if (!apply_and_sample(self, changes, count, error))
        return false;
    self->changes += count;
    self->place = (StreamPlace){end, self->place.block + 1};
    for (size_t i = 0; i < self->series_count; i++)
        if (!write_totals_if_due(self, &self->series[i], error))
            return false;
    return write_checkpoint_if_due(self, error);
}

bool index_writer_add(void *self, const Change *changes, size_t count, Error *error) {
    for (size_t done = 0; done < count; done += BLOCK_CHANGES)
        if (!add_block(self, changes + done, LESSER(count - done, BLOCK_CHANGES), error))
            return false;
    return true;
}

void index_writer_resume(IndexWriter *self, Nanos time, const Volume *lost) {
    Cursor *cursor = &self->cursor;
    cursor->may_defer = false;
    cursor_settle(cursor, NULL, NULL);
    cursor->may_defer = true;
    cursor_reset(cursor);
    cursor_add_lost(cursor, lost);
    cursor->peak = (Volume){0};
    for (size_t i = 0; i < self->series_count; i++)
        memset(self->series[i].groups, 0, self->series[i].count * sizeof(RunningTotals));
    self->totals = (MachineTotals){0};
    self->place.time = time;
    self->resumes = true;
    while (self->clock.time <= time)
        sample_clock_advance(&self->clock);
}

static SegmentTotals totals_at(IndexWriter *self, Nanos time) {
    return (SegmentTotals){time, &self->cursor, &self->totals, self->series[0].groups};
}

bool index_writer_begin_segment(IndexWriter *self, uint32_t number, Error *error) {
    self->resumes = false;
    self->storage->segment = number;
    cursor_settle(&self->cursor, NULL, NULL);
    self->checkpoint_items = checkpoint_items(&self->cursor);
    for (size_t i = 0; i < self->series_count; i++)
        if (!write_totals(self, &self->series[i], error))
            return false;
    return write_checkpoint(self, error) &&
           segment_log_start(self->log, totals_at(self, self->place.time), error);
}

bool index_writer_end_segment(IndexWriter *self, RegionTree *regions, Nanos time, Error *error) {
    if (!sample_before(self, time == NANOS_LIMIT ? NANOS_NEVER : time + 1, error))
        return false;
    cursor_settle(&self->cursor, NULL, NULL);
    return region_tree_write_checkpoints(regions, self->storage, error) &&
           segment_log_end(self->log, totals_at(self, self->place.time), self->counts, regions,
                           error);
}

static bool write_trailer(IndexWriter *self, const RegionTree *regions, Nanos end,
                          StorageWriter *trailer, Error *error) {
    return change_counts_complete(self->counts, self->cursor.peak, &self->totals, end, error) &&
           value_stats_write(self->stats, self->counts, trailer, error) &&
           frames_write(region_tree_frames(regions), trailer, error);
}

bool index_writer_finish(IndexWriter *self, RegionTree *regions, Error *error) {
    return sample_before(self, NANOS_NEVER, error) &&
           region_tree_write_checkpoints(regions, self->storage, error) &&
           write_trailer(self, regions, self->place.time, self->storage, error) &&
           storage_finish(self->storage, storage_source(self->info, self->cursor.model),
                          self->basis, value_stats_busiest_time(self->stats), error);
}

void index_writer_set_window(IndexWriter *self, Nanos window) {
    self->clock.window = window;
}

bool index_writer_snapshot(IndexWriter *self, const RegionTree *regions, Index *index,
                           Error *error) {
    StorageSource source = storage_source(trace_info(index->trace), index->model);
    StorageWriter trailer = {.activities = self->storage->activities,
                             .digest = self->storage->digest};
    Nanos present = trace_info(index->trace)->duration;
    const char *name = index->storage.name = trace_name(index->trace);
    bool ok = sample_before(self, present, error);
    value_stats_sample_totals(self->stats, present);
    ok = ok && write_trailer(self, regions, present, &trailer, error) &&
         storage_finish(&trailer, source, self->basis,
                        LESSER(value_stats_busiest_time(self->stats), present), error);
    index->built = storage_take_bytes(&trailer);
    ok = ok && storage_open(&index->trailer, index->built.bytes, index->built.size, name, error) &&
         storage_snapshot(self->storage, source, &index->views, &index->storage, error);
    index->whole = index->trailer;
    storage_writer_free(&trailer);
    return ok;
}
