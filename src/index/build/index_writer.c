#include "index/build/index_writer.h"

#include "index/build/value_stats.h"
#include "index/format/checkpoint.h"

#include <stdlib.h>
#include <string.h>

/* Stored states are spaced by their size, so that they are a bounded share of the index and
 * replaying from one costs a few times as much as loading it, on any network. A change is one unit
 * of work, and so is each hop of a route. Running totals are spaced by CHANGES_PER_GROUP changes
 * for each rank, or for each group where ranks are grouped. */
enum {
    WORK_PER_ITEM = 3,
    WORK_PER_UNCACHED_ITEM = 1, /* there a change waits for memory, and loading does not */
    LEAST_CHECKPOINT_WORK = 4096,
    CHANGES_PER_GROUP = 12,
    LEAST_TOTALS_CHANGES = 1024,
    INDEX_BYTES_PER_EVENT = 8, /* about */
    MOST_INDEX_HEAP = 64 << 20,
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
    StorageWriter writer;
    StreamPlace place;
    uint64_t changes;
    MachineTotals totals;
    Cursor cursor;
    ValueStats *stats;
    TotalsSeries series[2];
    size_t series_count;
    uint64_t checkpoint_changes, checkpoint_work; /* when the last was written */
    uint64_t checkpoint_items;                    /* when they were last counted */
    Nanos busiest_time; /* NANOS_NEVER until the statistics have been written */
};

static bool add_series(IndexWriter *self, PartSeries series, unsigned shift, Error *error) {
    uint32_t count = (self->cursor.model->placement.rank_count + (1U << shift) - 1) >> shift;
    RunningTotals *groups = pages_new(count, sizeof *groups, self->cursor.expected_uses, error);
    self->series[self->series_count++] = (TotalsSeries){series, shift, count, groups};
    return groups != NULL;
}

static bool reserve_storage(IndexWriter *self, Error *error) {
    const TraceInfo *info = self->info;
    uint64_t size = info->event_count * INDEX_BYTES_PER_EVENT;
    return info->growing || size == 0 || size > 2 * (uint64_t)MOST_INDEX_HEAP ||
           scratch_expect(&self->writer.bytes, (size_t)LESSER(size, MOST_INDEX_HEAP), error);
}

IndexWriter *index_writer_new(const TraceInfo *info, const Model *model, const FlightBasis *basis,
                              Error *error) {
    IndexWriter *self = memory_new(1, sizeof *self, error);
    if (!self)
        return NULL;
    unsigned shift = running_totals_group_shift(model->placement.rank_count);
    self->info = info;
    self->basis = basis;
    self->busiest_time = NANOS_NEVER;
    if (reserve_storage(self, error) && cursor_init(&self->cursor, info, model, error) &&
        cursor_follow_bytes(&self->cursor, error) &&
        add_series(self, SERIES_RANK_TOTALS, 0, error) &&
        (shift == 0 || add_series(self, SERIES_GROUP_TOTALS, shift, error)))
        self->stats = value_stats_new(&self->cursor, &basis->speed, error);
    self->cursor.may_defer = true;
    if (self->stats)
        return self;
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
    storage_writer_free(&self->writer);
    free(self);
}

bool index_writer_note_collectives(IndexWriter *self, const ModelledCollectives *modelled,
                                   Error *error) {
    size_t size = accounted_bits_size(self->info);
    uint8_t *out = storage_begin_part(&self->writer, 1 + size, error);
    if (!out)
        return false;
    *out++ = modelled->summed;
    memcpy(out, modelled->accounted_for, size);
    return storage_end_part(&self->writer, out + size, SERIES_COLLECTIVES, self->place, error);
}

static bool write_totals_if_due(IndexWriter *self, TotalsSeries *running, Error *error) {
    uint64_t spacing = (uint64_t)running->count * CHANGES_PER_GROUP;
    if (self->changes - running->written_at < GREATER(spacing, LEAST_TOTALS_CHANGES))
        return true;
    running->written_at = self->changes;
    uint8_t *out = storage_begin_part(&self->writer,
                                      (size_t)running->count * RUNNING_TOTALS_MOST_BYTES, error);
    if (!out)
        return false;
    for (uint32_t group = 0; group < running->count; group++)
        out = running_totals_put(out, &running->groups[group], self->place.time);
    return storage_end_part(&self->writer, out, running->series, self->place, error);
}

static bool is_checkpoint_due(const IndexWriter *self) {
    uint64_t work = self->changes + self->cursor.hops_walked - self->checkpoint_work;
    uint64_t per_item = cursor_is_cached(&self->cursor) ? WORK_PER_ITEM : WORK_PER_UNCACHED_ITEM;
    return work >= LEAST_CHECKPOINT_WORK + self->checkpoint_items * per_item &&
           self->changes - self->checkpoint_changes >= self->checkpoint_items;
}

static bool write_checkpoint_if_due(IndexWriter *self, Error *error) {
    if (!is_checkpoint_due(self))
        return true;
    cursor_settle(&self->cursor, NULL, NULL);
    /* The state may have grown since it was last counted. */
    self->checkpoint_items = checkpoint_items(&self->cursor);
    if (!is_checkpoint_due(self))
        return true;
    self->checkpoint_changes = self->changes;
    self->checkpoint_work = self->changes + self->cursor.hops_walked;
    return checkpoint_write(&self->writer, self->place, &self->cursor, error);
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
            self->writer.activities |= UINT64_C(1) << change->activity.after;
        }
    }
    changes_select(changes, count, KINDS_REGION, &list);
    cursor_apply_regions(cursor, &list);
    if (!value_stats_note_regions(self->stats, &list, error))
        return false;
    changes_select(changes, count, KINDS_MESSAGE, &list);
    for (size_t i = 0; i < list.count; i++) {
        const Change *change = list.changes[i];
        if (cursor_apply_message(cursor, change, error) != APPLIED)
            return false;
        machine_totals_apply(&self->totals, change, rank_count);
        if (change->kind == CHANGE_SEND) {
            if (change->departure.source < rank_count)
                count_for_rank(self, change->departure.source, change);
            value_stats_note_send(self->stats, change);
        }
        if (change_starts_flight(change) && !value_stats_note_start(self->stats, change, error))
            return false;
    }
    return true;
}

static bool apply_and_sample(IndexWriter *self, const Change *changes, size_t count, Error *error) {
    while (value_stats_next_time(self->stats) < changes[count - 1].time) {
        size_t before = 0;
        while (changes[before].time <= value_stats_next_time(self->stats))
            before++;
        if (!apply(self, changes, before, error) ||
            !value_stats_sample_before(self->stats, changes[before].time, error))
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
    if (!stream_write_block(&self->writer, self->place, &self->totals, changes, count, error))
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

bool index_writer_end_changes(IndexWriter *self, Error *error) {
    if (self->busiest_time != NANOS_NEVER)
        return true;
    if (!value_stats_sample_before(self->stats, NANOS_NEVER, error))
        return false;
    self->busiest_time = value_stats_busiest_time(self->stats);
    return value_stats_write(self->stats, &self->totals, self->place.time, &self->writer, error);
}

bool index_writer_export(IndexWriter *self, Scratch *out, Error *error) {
    return scratch_append(out, &self->writer.activities, sizeof self->writer.activities, error) &&
           scratch_append(out, &self->busiest_time, sizeof self->busiest_time, error) &&
           storage_export_parts(&self->writer, out, error);
}

bool index_writer_import(IndexWriter *self, Parcel exported, Error *error) {
    parcel_take(&exported, &self->writer.activities, sizeof self->writer.activities);
    parcel_take(&exported, &self->busiest_time, sizeof self->busiest_time);
    return storage_import_parts(&self->writer, exported, error);
}

bool index_writer_finish(IndexWriter *self, const RegionTree *regions, Scratch *storage,
                         Error *error) {
    StorageWriter *writer = &self->writer;
    return index_writer_end_changes(self, error) && region_tree_write(regions, writer, error) &&
           storage_finish(writer, storage_source(self->info, self->cursor.model), self->basis,
                          self->busiest_time, storage, error);
}

void index_writer_set_window(IndexWriter *self, Nanos window) {
    storage_writer_share(&self->writer);
    value_stats_set_window(self->stats, window);
}

bool index_writer_snapshot(IndexWriter *self, const RegionTree *regions, Index *index,
                           Error *error) {
    StorageSource source = storage_source(trace_info(index->trace), index->model);
    StorageWriter trailer = {.activities = self->writer.activities, .digest = self->writer.digest};
    Nanos present = trace_info(index->trace)->duration;
    const char *name = index->storage.name = trace_name(index->trace);
    bool ok = value_stats_sample_before(self->stats, present, error);
    value_stats_sample_totals(self->stats, present);
    ok = ok && value_stats_write(self->stats, &self->totals, present, &trailer, error) &&
         region_tree_write(regions, &trailer, error) &&
         storage_finish(&trailer, source, self->basis,
                        LESSER(value_stats_busiest_time(self->stats), present), &index->built,
                        error) &&
         storage_open(&index->trailer, index->built.bytes, index->built.size, name, error) &&
         storage_snapshot(&self->writer, source, &index->views, &index->storage, error);
    index->whole = index->trailer;
    storage_writer_free(&trailer);
    return ok;
}
