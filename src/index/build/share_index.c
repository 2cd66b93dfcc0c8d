#include "index/build/share_index.h"

#include "base/minmax.h"
#include "index/build/call_counts.h"
#include "index/build/change_queue.h"
#include "index/build/index_writer.h"

#include <string.h>

enum {
    MODELLED_PER_REPORT = 1 << 15,
    EVENTS_PER_RELEASE = 1 << 19,

    /* Rank checkpoints are spaced by their size, so that they are a small share of the index. */
    LEAST_EVENTS_PER_CHECKPOINT = 1 << 14,
    EVENTS_PER_CHECKPOINT_ITEM = 64,
};

typedef struct {
    const ShareInput *input;
    const TraceInfo *info;
    MessageReader *messages;
    uint64_t position; /* of the next event */
    Nanos latest;      /* the time of the one before */
    size_t modelled_done;
    Nanos next_modelled;      /* its send, or NANOS_NEVER */
    uint64_t next_checkpoint; /* the number of the event from which one is due */
    RegionTree *regions;
    CallCounts calls;
    StorageWriter *storage;
    IndexWriter *writer;
    ChangeQueue *queue; /* only for a whole trace */
    ChangeBuilder *builder;
} IndexPass;

bool share_put_ranks(const RankCheckpoint *ranks, uint32_t rank_count, Scratch *state,
                     Error *error) {
    size_t start = state->size, size;
    uint8_t *out =
        scratch_extend(state, sizeof size + rank_checkpoint_most_bytes(ranks, rank_count), error);
    if (!out)
        return false;
    size =
        (size_t)(rank_checkpoint_put(out + sizeof size, ranks, rank_count) - (out + sizeof size));
    memcpy(out, &size, sizeof size);
    state->size = start + sizeof size + size;
    return true;
}

bool share_take_ranks(const TraceShare *share, Parcel *state, RegionTree *regions, Error *error) {
    if (state->size == 0)
        return true;
    TraceCut cut = trace_share_start(share);
    RankCheckpoint ranks = region_tree_state(regions, cut.event, cut.time);
    Parcel bytes = parcel_take_bytes(state);
    VarintReader reader = {bytes.bytes, (const uint8_t *)bytes.bytes + bytes.size};
    return rank_checkpoint_get(&reader, trace_info(share->trace), &ranks, error) &&
           (!reader.overrun ||
            FAIL(error, "the merged trace is damaged: its events do not fit its summary"));
}

/* Adds the modelled messages that are sent before `time`. */
static bool add_modelled(IndexPass *self, Nanos time, Error *error) {
    const ShareInput *input = self->input;
    uint64_t start = trace_share_start(input->share).event;
    size_t next = self->modelled_done;
    for (; next < input->modelled_count && input->modelled[next].send < time; next++) {
        Message message = collectives_message(&input->modelled[next]);
        message.region = region_tree_shown(self->regions)[message.source].name;
        if (!change_builder_add_message(self->builder, self->info, &message, error) ||
            (next % MODELLED_PER_REPORT == 0 &&
             !progress_step(input->share->progress, "Indexing", self->position - start,
                            trace_share_end(input->share).event - start, error)))
            return false;
    }
    self->modelled_done = next;
    self->next_modelled = next < input->modelled_count ? input->modelled[next].send : NANOS_NEVER;
    return true;
}

/* Removes and returns the events of a run that are at or before `time`. Some must be later. */
static EventRun take_until(EventRun *run, Nanos time) {
    EventRun before = *run;
    for (before.count = 0; run->events[before.count].time <= time;)
        before.count++;
    run->events += before.count;
    run->first += before.count;
    run->count -= before.count;
    return before;
}

/* Merges in the messages of modelled collectives, each after the events of its time. */
static bool add_run(IndexPass *self, EventRun run, Error *error) {
    if (self->info->collective_count > 0 &&
        !call_counts_add(&self->calls, run.events, run.count, error))
        return false;
    while (run.count > 0 && self->next_modelled < run.events[run.count - 1].time)
        if (!change_builder_add_run(self->builder, take_until(&run, self->next_modelled),
                                    self->messages, error) ||
            !add_modelled(self, run.events[0].time, error))
            return false;
    return change_builder_add_run(self->builder, run, self->messages, error);
}

static uint64_t checkpoint_spacing(const IndexPass *self) {
    RankCheckpoint ranks = region_tree_state(self->regions, 0, 0);
    uint64_t items = rank_checkpoint_items(&ranks, self->info->rank_count);
    return GREATER(items * EVENTS_PER_CHECKPOINT_ITEM, LEAST_EVENTS_PER_CHECKPOINT);
}

static bool add_events(void *context, const Event *events, size_t count, Error *error) {
    IndexPass *self = context;
    EventRun run = {self->info, events, count, self->position, self->input->ends};
    Nanos time = self->latest;
    self->latest = events[count - 1].time;
    self->position += count;
    if (run.first / EVENTS_PER_RELEASE != self->position / EVENTS_PER_RELEASE)
        planner_release(self->input->planner);
    if (run.first >= self->next_checkpoint && self->latest > time) {
        if (!add_run(self, take_until(&run, time), error) ||
            !region_tree_save(self->regions, run.first, time, error) ||
            !call_counts_save(&self->calls, time, error))
            return false;
        self->next_checkpoint = run.first + checkpoint_spacing(self);
    }
    return add_run(self, run, error);
}

/* A segment does not know when the last checkpoint was written. So its first is at a multiple of
 * the spacing, and a segment that is shorter than that may have none. */
static bool add_segment_events(IndexPass *self, uint32_t segment, Error *error) {
    const TraceShare *share = self->input->share;
    TraceCut start = share->segments->cuts[segment], end = share->segments->cuts[segment + 1];
    uint64_t spacing = UINT64_C(1) << (63 - __builtin_clzll(checkpoint_spacing(self)));
    self->position = start.event;
    self->latest = GREATER(start.time, 0);
    self->next_checkpoint = (GREATER(start.event, 1) + spacing - 1) / spacing * spacing;
    return add_modelled(self, 0, error) &&
           trace_share_visit(share, start.event, end.event, "Indexing", add_events, self, error) &&
           add_modelled(self, end.time + 1, error);
}

static bool write_call_counts(IndexPass *self, uint32_t segment, Error *error) {
    return call_counts_write(&self->calls, planner_evidence(self->input->planner),
                             self->info->rank_count, self->input->share->segments->cuts + segment,
                             self->latest, self->storage, error);
}

static bool begin_pass(IndexPass *self, StorageWriter *storage, Scratch *log, Error *error) {
    const ShareInput *input = self->input;
    self->storage = storage;
    self->info = trace_info(input->share->trace);
    return (self->messages = message_reader_new(input->share->trace, error)) &&
           (self->regions = region_tree_new(self->info->rank_count, error)) &&
           (self->writer = index_writer_new(self->info, input->model, planner_basis(input->planner),
                                            storage, log, error));
}

static void end_pass(IndexPass *self) {
    change_builder_free(self->builder);
    change_queue_free(self->queue);
    index_writer_free(self->writer);
    region_tree_free(self->regions);
    call_counts_free(&self->calls);
    message_reader_free(self->messages);
}

bool share_index_whole(const ShareInput *input, StorageWriter *storage, Error *error) {
    IndexPass self = {input};
    bool ok = begin_pass(&self, storage, NULL, error) &&
              (self.queue = change_queue_new(index_writer_add, self.writer, error)) &&
              (self.builder = change_builder_new(input->model, input->planner, self.regions,
                                                 change_queue_add, self.queue, error)) &&
              add_segment_events(&self, 0, error) &&
              change_builder_flush(self.builder, NANOS_LIMIT, error) &&
              change_queue_finish(self.queue, error) && write_call_counts(&self, 0, error) &&
              index_writer_finish(self.writer, self.regions, error);
    end_pass(&self);
    return ok;
}

/* `carried` has the messages that are under way before the segment, and gets those after it. */
static bool index_segment(IndexPass *self, uint32_t segment, Scratch *carried, Error *error) {
    const TraceCut *cuts = self->input->share->segments->cuts + segment;
    if (segment > 0) {
        index_writer_resume(self->writer, cuts[0].time, change_builder_lost(self->builder));
        if (!change_builder_resume(self->builder, cuts[0].time,
                                   (Parcel){carried->bytes, carried->size}, error) ||
            !index_writer_begin_segment(self->writer, segment, error))
            return false;
    }
    carried->size = 0;
    return add_segment_events(self, segment, error) &&
           change_builder_end_segment(self->builder, cuts[1].time, carried, error) &&
           write_call_counts(self, segment, error) &&
           index_writer_end_segment(self->writer, self->regions, cuts[1].time, error);
}

bool share_index_segments(const ShareInput *input, Parcel start, Scratch *end,
                          StorageWriter *storage, Scratch *log, Error *error) {
    const TraceShare *share = input->share;
    IndexPass self = {input};
    Scratch carried = {0};
    bool ok = begin_pass(&self, storage, log, error) &&
              (self.builder = change_builder_new(input->model, input->planner, self.regions,
                                                 index_writer_add, self.writer, error)) &&
              share_take_ranks(share, &start, self.regions, error);
    size_t lost_size = ((size_t)self.info->rank_count + 1) * sizeof(Volume);
    if (ok && start.size > 0)
        parcel_take(&start, change_builder_lost(self.builder), lost_size);
    ok = ok && scratch_append(&carried, start.bytes, start.size, error);
    for (uint32_t segment = share->first; ok && segment < share->end; segment++)
        ok = index_segment(&self, segment, &carried, error);
    if (ok && end) {
        TraceCut cut = trace_share_end(share);
        RankCheckpoint ranks = region_tree_state(self.regions, cut.event, cut.time);
        ok = share_put_ranks(&ranks, self.info->rank_count, end, error) &&
             scratch_append(end, change_builder_lost(self.builder), lost_size, error) &&
             scratch_append(end, carried.bytes, carried.size, error);
    }
    scratch_free(&carried);
    end_pass(&self);
    return ok;
}
