#include "formats/paraver/run.h"

#include "base/memory.h"
#include "base/minmax.h"
#include "formats/mpi/collective_bytes.h"
#include "formats/mpi/threads.h"

#include <stdlib.h>

bool paraver_run_begin(ParaverRun *run, uint64_t rank_count, Error *error) {
    if (!reader_declare_ranks(run->reader, rank_count, error) ||
        !(run->ranks = memory_new(rank_count, sizeof *run->ranks, error)))
        return false;
    for (; run->rank_count < rank_count; run->rank_count++)
        run->ranks[run->rank_count].lifetime = (TimeRange){NANOS_NEVER, 0};
    run->start = NANOS_NEVER;
    return true;
}

bool paraver_run_add_comm(ParaverRun *run, uint32_t id, Rank *members, uint32_t size,
                          Error *error) {
    if (!ARRAY_RESERVE(run->comms, run->comm_capacity, run->comm_count + 1, error) ||
        !map_put(&run->comm_positions, id, run->comm_count, error)) {
        free(members);
        return false;
    }
    run->comms[run->comm_count++] = (ParaverComm){.id = id, .size = size, .members = members};
    return true;
}

void paraver_run_note_time(ParaverRun *run, Rank rank, Nanos time) {
    TimeRange *lifetime = &run->ranks[rank].lifetime;
    *lifetime = (TimeRange){LESSER(lifetime->from, time), GREATER(lifetime->to, time)};
}

bool paraver_run_add(ParaverRun *run, const ParaverRecord *record, Error *error) {
    paraver_run_note_time(run, record->rank, record->time);
    run->ranks[record->rank].record_count++;
    return scratch_append(&run->records, record, sizeof *record, error);
}

/* Extrae flags the root of a gather or a scatter by its rank in the world, where MPI means that in
 * the communicator. But only the true root has a size for the whole buffer. */
static RootClaim root_claim(const RecordedCollective *call, bool is_flagged) {
    if (call->kind != COLLECTIVE_GATHER && call->kind != COLLECTIVE_SCATTER)
        return is_flagged && collective_has_root(call->kind) ? ROOT_CERTAIN : ROOT_NO;
    if ((call->kind == COLLECTIVE_GATHER ? call->received : call->sent) > 0)
        return ROOT_CERTAIN;
    return is_flagged ? ROOT_FLAGGED : ROOT_NO;
}

void paraver_run_describe_collective(const ParaverRun *run, ParaverRecord *record, uint64_t sent,
                                     uint64_t received, bool is_flagged_root) {
    const CallInfo *call = &run->labels->calls[record->call];
    const uint64_t *position = map_find(&run->comm_positions, record->comm);
    RecordedCollective recorded = {.kind = (CollectiveKind)call->blocking_kind,
                                   .is_irregular = (call->traits & CALL_IRREGULAR) != 0,
                                   .members = position ? run->comms[*position].size : 0,
                                   .sent = sent,
                                   .received = received};
    record->bytes = collective_bytes_of_extrae(&recorded);
    record->root = (uint8_t)root_claim(&recorded, is_flagged_root);
    record->only_receives =
        recorded.is_irregular && !collective_has_root(recorded.kind) && sent == 0;
}

static int precedence(const ParaverRecord *record) {
    return record->kind == RECORD_LEAVE ? RECORD_ENTER : record->kind;
}

static int compare_records(const void *left, const void *right) {
    const ParaverRecord *a = left, *b = right;
    if (a->time != b->time)
        return COMPARED(a->time, b->time);
    return precedence(a) != precedence(b) ? precedence(a) - precedence(b)
                                          : COMPARED(a->order, b->order);
}

static bool sort_records(ParaverRun *run, Error *error) {
    Scratch sorted = {0};
    size_t *next = memory_new(run->rank_count, sizeof *next, error);
    if (!next || !scratch_resize(&sorted, run->records.size, error)) {
        free(next);
        return false;
    }
    for (uint32_t rank = 1; rank < run->rank_count; rank++)
        next[rank] = next[rank - 1] + run->ranks[rank - 1].record_count;
    const ParaverRecord *from = run->records.bytes;
    ParaverRecord *to = sorted.bytes;
    for (size_t i = 0; i < run->records.size / sizeof *from; i++)
        to[next[from[i].rank]++] = from[i];
    scratch_free(&run->records);
    run->records = sorted;
    for (uint32_t rank = 0; rank < run->rank_count; rank++) {
        size_t count = run->ranks[rank].record_count;
        if (count > 1)
            qsort(to + next[rank] - count, count, sizeof *to, compare_records);
    }
    free(next);
    return true;
}

/* If the record enters a collective, counts the call and returns its communicator. Otherwise
 * returns NULL. */
static ParaverComm *count_collective(ParaverRun *run, const ParaverRecord *record) {
    if (record->kind != RECORD_ENTER ||
        run->labels->calls[record->call].activity != ACTIVITY_COLLECTIVE)
        return NULL;
    const uint64_t *position = map_find(&run->comm_positions, record->comm);
    if (!position)
        return NULL;
    ParaverComm *comm = &run->comms[*position];
    comm->call_count = comm->caller == record->rank ? comm->call_count + 1 : 1;
    comm->caller = record->rank;
    return comm;
}

/* Only a root says that it is one, so the others learn it here. */
static bool add_member(ParaverComm *comm, const CallInfo *call, const ParaverRecord *record,
                       Error *error) {
    if (!lockstep_enter(&comm->calls, comm->call_count - 1, call, record->time, error))
        return false;
    Rank *root = &comm->calls.steps[comm->call_count - 1].root;
    if (record->root == ROOT_CERTAIN || (record->root == ROOT_FLAGGED && *root == RANK_NONE))
        *root = record->rank;
    return !(call->traits & CALL_IRREGULAR) || record->only_receives ||
           map_put(&comm->sent_in, comm->call_count, 1, error);
}

static bool line_up_collectives(ParaverRun *run, Error *error) {
    const ParaverRecord *records = run->records.bytes, *entry = NULL;
    ParaverComm *open = NULL;
    for (size_t i = 0; i < run->records.size / sizeof *records; i++) {
        const ParaverRecord *record = &records[i];
        ParaverComm *comm = count_collective(run, record);
        if (comm) {
            if (!add_member(comm, &run->labels->calls[record->call], record, error))
                return false;
            open = comm;
            entry = record;
        } else if (open && record->kind == RECORD_LEAVE && record->is_mpi &&
                   record->rank == entry->rank && record->thread == entry->thread) {
            lockstep_leave(&open->calls, open->call_count - 1, record->time);
            open = NULL;
        }
    }
    return true;
}

/* A cut may fall between two ranks' parts of a call, and then the calls no longer pair up. */
static bool check_comm(ParaverRun *run, ParaverComm *comm, Error *error) {
    if (comm->calls.count == 0)
        return true;
    reader_add_flags(run->reader, run->is_cut ? TRACE_GUESSED_COMMS : 0);
    comm->caller = RANK_NONE;
    comm->is_consistent = lockstep_agrees(&comm->calls, comm->size) &&
                          (!run->is_cut || lockstep_overlaps(&comm->calls));
    for (uint32_t i = 0; i < comm->size; i++)
        comm->is_consistent &= comm->members[i] != RANK_NONE;
    if (comm->is_consistent)
        return reader_add_comm(run->reader, comm->id, comm->members, comm->size, error);
    return reader_tally(run->reader, FINDING_NOTE, "Communicators whose collectives do not line up",
                        "Those are shown, but bind no clocks and cannot be modelled.", 0, error);
}

/* The innermost open call of MPI's, or else of the program's. */
static const CallInfo *open_call(const Thread *thread, bool of_mpi) {
    const CallInfo *call;
    for (size_t out = 0; out < 16 && (call = thread_call(thread, out)); out++)
        if (((call->traits & CALL_MPI) != 0) == of_mpi)
            return call;
    return NULL;
}

static bool enter_call(ParaverRun *run, Thread *thread, const ParaverRecord *record, Error *error) {
    CallInfo call = run->labels->calls[record->call];
    if (record->location != PARAVER_NO_LOCATION) {
        call.file = run->labels->calls[record->location].file;
        call.line = run->labels->calls[record->location].line;
    }
    /* MPI calls do not nest: a new value replaces the old. */
    const CallInfo *open = record->is_mpi ? open_call(thread, true) : NULL;
    if ((open && !thread_leave(thread, record->time, open->name, error)) ||
        (record->is_mpi && !thread_set_activity(thread, record->time, ACTIVITY_COMPUTE, error)) ||
        !thread_enter(thread, record->time, &call, error))
        return false;
    const ParaverComm *comm = count_collective(run, record);
    Event *state = thread_collective(thread);
    if (state && call.activity == ACTIVITY_COLLECTIVE) {
        state->bytes = record->bytes;
        if (comm && comm->is_consistent) {
            state->comm = comm->id;
            state->peer = comm->calls.steps[comm->call_count - 1].root;
            /* A call is in place for all members or for none. */
            if (record->only_receives && map_find(&comm->sent_in, comm->call_count))
                state->bytes = 0;
        }
    }
    return !(call.traits & CALL_ONE_SIDED) || thread_note_transfer(thread, record->bytes, error);
}

/* A known MPI call overrides a state. Outside MPI, the states of worker threads are ignored,
 * because they only wait for each other. */
static Activity activity_of_state(const Thread *thread, const ParaverRecord *record) {
    const CallInfo *call = open_call(thread, true);
    bool overruled = call ? call->activity != ACTIVITY_COMPUTE : record->thread > 0;
    return overruled ? ACTIVITY_COMPUTE : (Activity)record->activity;
}

static bool deliver_record(ParaverRun *run, Thread *thread, const ParaverRecord *record,
                           Error *error) {
    if (record->kind == RECORD_ENTER)
        return enter_call(run, thread, record, error);
    if (record->kind == RECORD_STATE || record->kind == RECORD_STATE_END)
        return thread_set_activity(thread, record->time, activity_of_state(thread, record), error);
    const CallInfo *call = open_call(thread, record->kind != RECORD_LEAVE || record->is_mpi);
    /* Paraver's cutter ends every type of event, open or not. */
    if (record->kind == RECORD_LEAVE)
        return !call || thread_leave(thread, record->time, call->name, error);
    Event event = {.time = record->time,
                   .bytes = record->bytes,
                   .id = record->order,
                   .peer = record->peer,
                   .tag = record->tag,
                   .file = call ? call->file : NAME_NONE,
                   .line = call ? call->line : 0,
                   .kind = record->kind == RECORD_SEND      ? EVENT_SEND
                           : record->kind == RECORD_ARRIVAL ? EVENT_ARRIVE
                           : record->kind == RECORD_POST    ? EVENT_POST
                                                            : EVENT_RECV,
                   .flags = record->kind == RECORD_POST ? 0 : EVENT_HAS_ID};
    if (record->is_posted) {
        event.request = record->order;
        event.flags |= EVENT_HAS_REQUEST;
    }
    return thread_record(thread, &event, error);
}

/* The first rank to start idles from the start of the trace, so that times read as in Paraver. */
static bool deliver_rank(ParaverRun *run, Threads *threads, Rank rank, const ParaverRecord *records,
                         bool is_first, Error *error) {
    const ParaverRank *own = &run->ranks[rank];
    Thread *main = threads_get(threads, rank, 0, error);
    if (!main ||
        (is_first && run->start < own->lifetime.from &&
         !(thread_set_activity(main, run->start, ACTIVITY_IDLE, error) &&
           thread_set_activity(main, own->lifetime.from, ACTIVITY_COMPUTE, error))) ||
        !thread_touch(main, own->lifetime.from, error))
        return false;
    for (size_t i = 0; i < own->record_count; i++) {
        Thread *thread =
            records[i].thread ? threads_get(threads, rank, records[i].thread, error) : main;
        if (!thread || !deliver_record(run, thread, &records[i], error))
            return false;
    }
    return thread_touch(main, own->lifetime.to, error) && threads_finish(threads, error);
}

bool paraver_run_deliver(ParaverRun *run, Error *error) {
    bool ok = sort_records(run, error) && line_up_collectives(run, error);
    for (size_t i = 0; ok && i < run->comm_count; i++)
        ok = check_comm(run, &run->comms[i], error);
    uint32_t first = 0;
    for (uint32_t rank = 1; rank < run->rank_count; rank++)
        first = run->ranks[rank].lifetime.from < run->ranks[first].lifetime.from ? rank : first;

    Threads threads = {.reader = run->reader, .comm = COMM_UNKNOWN};
    const ParaverRecord *records = run->records.bytes;
    size_t done = 0;
    for (uint32_t rank = 0; ok && rank < run->rank_count; done += run->ranks[rank++].record_count)
        ok = run->ranks[rank].lifetime.from == NANOS_NEVER ||
             (deliver_rank(run, &threads, (Rank)rank, records ? records + done : NULL,
                           rank == first, error) &&
              reader_progress(run->reader, 1, 1, error));
    threads_free(&threads);
    return ok;
}

void paraver_run_free(ParaverRun *run) {
    for (size_t i = 0; i < run->comm_count; i++) {
        free(run->comms[i].members);
        map_free(&run->comms[i].sent_in);
        lockstep_free(&run->comms[i].calls);
    }
    free(run->comms);
    map_free(&run->comm_positions);
    scratch_free(&run->records);
    free(run->ranks);
}
