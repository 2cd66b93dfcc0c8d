#include "index/build/share_build.h"

#include "base/group/chain.h"
#include "base/minmax.h"
#include "base/parallel.h"
#include "base/task.h"
#include "index/build/call_history.h"
#include "index/build/segment_joiner.h"
#include "index/build/share_start.h"
#include "model/collectives/collective_calls.h"
#include "model/collectives/collectives.h"

#include <stdlib.h>
#include <string.h>

enum { EVENTS_PER_BACKWARD_STEP = 1 << 13, BACKWARD_STEPS_PER_RELEASE = 1 << 5 };
enum { SHARE_HEAP_LIMIT = 4 << 20 }; /* for its parts, and for its log */

typedef struct {
    TraceShare share;
    ShareInput input;
    Planner *planner;
    RankSummary *summary;  /* NULL in the last share */
    CollectiveSieve sieve; /* zeroed if it is not used */
    uint64_t *ends;
    ModelledCollectives modelled; /* in the leader */
    Mailbox modelled_mail;
    StorageWriter storage;
    Scratch log;
} ShareBuild;

/* Reads backwards until it has seen an event of every rank, which is seldom far. */
static bool find_last_events(ShareBuild *self, Error *error) {
    const TraceShare *share = &self->share;
    const TraceInfo *info = trace_info(share->trace);
    uint64_t missing = (uint64_t)info->rank_count + (info->flags & TRACE_HAS_FRONT_END ? 1 : 0);
    uint64_t first = trace_share_start(share).event, steps = 0;
    EventReader *reader = event_reader_new(share->trace, error);
    bool ok = reader != NULL;
    for (uint64_t end = trace_share_end(share).event, start; ok && end > first && missing > 0;
         end = start) {
        start = GREATER((end - 1) / EVENTS_PER_BACKWARD_STEP * EVENTS_PER_BACKWARD_STEP, first);
        ok = progress_step(share->progress, "Indexing", 0, 1, error) &&
             event_reader_seek(reader, start, error);
        const Event *event;
        for (uint64_t next = start + 1; ok && next <= end; next++) {
            if (!(ok = event_reader_next(reader, &event, error) == NEXT_ITEM))
                break;
            uint64_t *known = &self->ends[rank_number(event->rank, info->rank_count)];
            missing -= *known == 0 && missing > 0;
            *known = GREATER(*known, next);
        }
        if (++steps % BACKWARD_STEPS_PER_RELEASE == 0)
            trace_release(share->trace);
    }
    event_reader_free(reader);
    return ok &&
           group_greatest(share->group, (int64_t *)self->ends, (size_t)info->rank_count + 1, error);
}

/* Appends the other holders' bytes to the leader's. */
static bool gather_in_order(const TraceShare *share, Scratch *bytes, Error *error) {
    bool ok = true;
    for (uint32_t member = 1; ok && member < share->holders; member++)
        ok = group_append(share->group, member, bytes, error);
    return ok;
}

/* The leader models them all, and each member gets those that are sent in its share. */
static bool deal_modelled_messages(ShareBuild *self, Error *error) {
    const TraceShare *share = &self->share;
    Mailbox *mailbox = &self->modelled_mail;
    Scratch *sifted = self->sieve.is_outside ? &self->sieve.events : NULL;
    if (!mailbox_init(mailbox, share->group, error) ||
        (sifted && !gather_in_order(share, sifted, error)) ||
        (group_leads(share->group) &&
         !collectives_model(share->trace, sifted, self->input.model,
                            planner_basis(self->planner)->speed.bandwidth, share->progress,
                            &self->modelled, error)))
        return false;
    collective_sieve_free(&self->sieve);
    const ModelledMessage *messages = self->modelled.messages.bytes;
    size_t count = self->modelled.messages.size / sizeof *messages, first = 0, end = 0;
    for (uint32_t member = 0; member < share->group->size; member++, first = end) {
        while (end < count && messages[end].send <= trace_share_start_of(share, member + 1).time)
            end++;
        mailbox->in[member] = end > first
                                  ? (Parcel){messages + first, (end - first) * sizeof *messages}
                                  : (Parcel){0};
    }
    if (!mailbox_deliver(mailbox, error))
        return false;
    self->input.modelled = mailbox->in[0].bytes;
    self->input.modelled_count = mailbox->in[0].size / sizeof *messages;
    return true;
}

static bool write_collectives(ShareBuild *self, Error *error) {
    if (!self->modelled.accounted_for)
        return true;
    size_t size = accounted_bits_size(trace_info(self->share.trace));
    uint8_t *out = storage_begin_part(&self->storage, 1 + size, error);
    if (!out)
        return false;
    *out++ = self->modelled.summed;
    memcpy(out, self->modelled.accounted_for, size);
    return storage_end_part(&self->storage, out + size, SERIES_COLLECTIVES, (StreamPlace){0},
                            error);
}

static bool note_events(void *context, const Event *events, size_t count, Error *error) {
    ShareBuild *self = context;
    return (!self->summary || rank_summary_add(self->summary, events, count, error)) &&
           (!self->sieve.is_outside || collective_sieve_add(&self->sieve, events, count, error));
}

/* Its pass over the events also serves the summary and the sieve. */
static bool plan_flights(ShareBuild *self, Error *error) {
    const TraceShare *share = &self->share;
    const TraceInfo *info = trace_info(share->trace);
    bool sifts = self->input.model->model_collectives && collective_sieve_suits(info);
    self->input.planner = self->planner = planner_new(self->input.model, error);
    return self->planner && (!sifts || collective_sieve_init(&self->sieve, info, error)) &&
           (!trace_share_is_followed(share) ||
            (self->summary = rank_summary_new(info->rank_count, error))) &&
           planner_plan_share(self->planner, share, self->summary || sifts ? note_events : NULL,
                              self, error);
}

static bool complete_input(ShareBuild *self, Error *error) {
    const TraceShare *share = &self->share;
    size_t ranks = (size_t)trace_info(self->share.trace)->rank_count + 1;
    self->input.ends = self->ends = memory_new(ranks, sizeof *self->ends, error);
    return self->ends && find_last_events(self, error) &&
           (!self->input.model->model_collectives || deal_modelled_messages(self, error)) &&
           write_collectives(self, error) &&
           (!group_leads(share->group) ||
            call_history_write(share->trace, self->modelled.accounted_for, share->progress,
                               &self->storage, error));
}

static bool index_share(void *context, Parcel start, Scratch *end, Error *error) {
    ShareBuild *self = context;
    if (start.size > 0) {
        storage_writer_free(&self->storage);
        scratch_free(&self->log);
    }
    return share_index_segments(&self->input, start, end, &self->storage, &self->log, error);
}

/* If the leader has a second core, it joins the logs there while the others' parts come in. */
static bool join_segments(ShareBuild *self, const FlightBasis *basis, Error *error) {
    const TraceShare *share = &self->share;
    const TraceInfo *info = trace_info(share->trace);
    if (!gather_in_order(share, &self->log, error))
        return false;
    if (!group_leads(share->group))
        return storage_gather(share->group, &self->storage, share->progress, error);
    StorageWriter joined = {0};
    JoinJob job = {info, self->input.model, basis, share->progress, &self->log, &joined};
    Task task = {0};
    bool has_core = parallel_workers() > 1;
    if (has_core)
        task_start(&task, segments_join, &job);
    self->storage.segment = 0;
    bool ok = storage_gather(share->group, &self->storage, share->progress, error) &&
              (has_core ? task_wait(&task, error) : segments_join(&job, error)) &&
              storage_move_parts(&self->storage, &joined, error) &&
              storage_finish(&self->storage, storage_source(info, job.model), basis,
                             job.busiest_time, error);
    task_end(&task);
    storage_writer_free(&joined);
    return ok;
}

static void free_input(ShareBuild *self) {
    planner_free(self->planner);
    rank_summary_free(self->summary);
    collective_sieve_free(&self->sieve);
    free(self->ends);
    scratch_free(&self->modelled.messages);
    free(self->modelled.accounted_for);
    mailbox_free(&self->modelled_mail);
}

bool share_build(void *context, Group *members, Error *error) {
    ShareJob *job = context;
    const IndexRequest *request = job->request;
    ShareBuild self = {{request->trace, job->segments, members, request->progress},
                       {&self.share, request->model}};
    trace_share_divide(&self.share, members->size, members->self);
    self.storage.sink = group_leads(members) ? request->sink : (IndexSink){0};
    if (job->segments->count > 1)
        self.storage.bytes.heap_limit = self.log.heap_limit = SHARE_HEAP_LIMIT;
    bool has_segments = job->segments->count > 1, ok = plan_flights(&self, error);
    if (ok && planner_has_busy_cuts(self.planner)) {
        free_input(&self);
        if (group_leads(members))
            job->gave_up = true;
        return true;
    }
    ok = ok && complete_input(&self, error);
    Scratch guess = {0};
    if (has_segments)
        ok = ok && share_guess_end(&self.input, self.summary, &guess, error) &&
             chain_run(members, self.share.holders, &guess, index_share, &self, error);
    else
        ok = ok && share_index_whole(&self.input, &self.storage, error);
    FlightBasis basis = ok ? *planner_basis(self.planner) : (FlightBasis){0};
    scratch_free(&guess);
    free_input(&self);
    ok = ok && (!has_segments || join_segments(&self, &basis, error));
    if (ok && group_leads(members) && !request->sink.write)
        *job->storage = storage_take_bytes(&self.storage);
    storage_writer_free(&self.storage);
    scratch_free(&self.log);
    return ok;
}
