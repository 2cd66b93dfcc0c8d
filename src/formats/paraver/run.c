#include "formats/paraver/run.h"

#include "base/memory.h"
#include "base/minmax.h"
#include "formats/mpi/collective_bytes.h"
#include "formats/mpi/threads.h"

#include <stdlib.h>

bool paraver_run_begin(ParaverRun *run, uint64_t rank_count, Error *error) {
    if (!reader_rank_count(run->intake, rank_count, error) ||
        !(run->ranks = memory_new(rank_count, sizeof *run->ranks, error)))
        return false;
    for (; run->rank_count < rank_count; run->rank_count++)
        run->ranks[run->rank_count].life = (TimeRange){NANOS_NEVER, 0};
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
    TimeRange *life = &run->ranks[rank].life;
    *life = (TimeRange){LESSER(life->from, time), GREATER(life->to, time)};
}

bool paraver_run_add(ParaverRun *run, const ParaverRecord *deed, Error *error) {
    paraver_run_note_time(run, deed->rank, deed->time);
    run->ranks[deed->rank].deed_count++;
    return scratch_append(&run->deeds, deed, sizeof *deed, error);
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

void paraver_run_describe_collective(const ParaverRun *run, ParaverRecord *deed, uint64_t sent,
                                     uint64_t received, bool is_flagged_root) {
    const Call *call = &run->labels->calls[deed->call];
    const uint64_t *position = map_find(&run->comm_positions, deed->comm);
    RecordedCollective recorded = {.kind = (CollectiveKind)call->blocking_kind,
                                   .is_irregular = (call->traits & CALL_IRREGULAR) != 0,
                                   .members = position ? run->comms[*position].size : 0,
                                   .sent = sent,
                                   .received = received};
    deed->bytes = collective_bytes_of_extrae(&recorded);
    deed->root = (uint8_t)root_claim(&recorded, is_flagged_root);
    deed->only_receives = recorded.is_irregular && !collective_has_root(recorded.kind) && sent == 0;
}

static int precedence(const ParaverRecord *deed) {
    return deed->kind == DEED_LEAVE ? DEED_ENTER : deed->kind;
}

static int compare_deeds(const void *left, const void *right) {
    const ParaverRecord *a = left, *b = right;
    if (a->time != b->time)
        return COMPARED(a->time, b->time);
    return precedence(a) != precedence(b) ? precedence(a) - precedence(b)
                                          : COMPARED(a->order, b->order);
}

static bool sort_deeds(ParaverRun *run, Error *error) {
    Scratch sorted = {0};
    size_t *next = memory_new(run->rank_count, sizeof *next, error);
    if (!next || !scratch_resize(&sorted, run->deeds.size, error)) {
        free(next);
        return false;
    }
    for (uint32_t rank = 1; rank < run->rank_count; rank++)
        next[rank] = next[rank - 1] + run->ranks[rank - 1].deed_count;
    const ParaverRecord *from = run->deeds.bytes;
    ParaverRecord *to = sorted.bytes;
    for (size_t i = 0; i < run->deeds.size / sizeof *from; i++)
        to[next[from[i].rank]++] = from[i];
    scratch_free(&run->deeds);
    run->deeds = sorted;
    for (uint32_t rank = 0; rank < run->rank_count; rank++) {
        size_t count = run->ranks[rank].deed_count;
        if (count > 1)
            qsort(to + next[rank] - count, count, sizeof *to, compare_deeds);
    }
    free(next);
    return true;
}

/* The communicator of a deed that enters a collective, with that call counted; else NULL. */
static ParaverComm *count_collective(ParaverRun *run, const ParaverRecord *deed) {
    if (deed->kind != DEED_ENTER || run->labels->calls[deed->call].activity != ACTIVITY_COLLECTIVE)
        return NULL;
    const uint64_t *position = map_find(&run->comm_positions, deed->comm);
    if (!position)
        return NULL;
    ParaverComm *comm = &run->comms[*position];
    comm->call_count = comm->caller == deed->rank ? comm->call_count + 1 : 1;
    comm->caller = deed->rank;
    return comm;
}

/* Only a root says that it is one, so the others learn it here. */
static bool add_member(ParaverComm *comm, const Call *call, const ParaverRecord *deed,
                       Error *error) {
    if (!lockstep_enter(&comm->calls, comm->call_count - 1, call, deed->time, error))
        return false;
    Rank *root = &comm->calls.steps[comm->call_count - 1].root;
    if (deed->root == ROOT_CERTAIN || (deed->root == ROOT_FLAGGED && *root == RANK_NONE))
        *root = deed->rank;
    return !(call->traits & CALL_IRREGULAR) || deed->only_receives ||
           map_put(&comm->sent_in, comm->call_count, 1, error);
}

static bool line_up_collectives(ParaverRun *run, Error *error) {
    const ParaverRecord *deeds = run->deeds.bytes, *entry = NULL;
    ParaverComm *open = NULL;
    for (size_t i = 0; i < run->deeds.size / sizeof *deeds; i++) {
        const ParaverRecord *deed = &deeds[i];
        ParaverComm *comm = count_collective(run, deed);
        if (comm) {
            if (!add_member(comm, &run->labels->calls[deed->call], deed, error))
                return false;
            open = comm;
            entry = deed;
        } else if (open && deed->kind == DEED_LEAVE && deed->is_mpi && deed->rank == entry->rank &&
                   deed->thread == entry->thread) {
            lockstep_leave(&open->calls, open->call_count - 1, deed->time);
            open = NULL;
        }
    }
    return true;
}

/* A cut may fall between two ranks' parts of a call, and then the calls no longer pair up. */
static bool settle_comm(ParaverRun *run, ParaverComm *comm, Error *error) {
    if (comm->calls.count == 0)
        return true;
    reader_flags(run->intake, run->is_cut ? TRACE_GUESSED_COMMS : 0);
    comm->caller = RANK_NONE;
    comm->is_sound = lockstep_agrees(&comm->calls, comm->size) &&
                     (!run->is_cut || lockstep_overlaps(&comm->calls));
    for (uint32_t i = 0; i < comm->size; i++)
        comm->is_sound &= comm->members[i] != RANK_NONE;
    if (comm->is_sound)
        return reader_comm(run->intake, comm->id, comm->members, comm->size, error);
    return reader_tally(run->intake, FINDING_NOTE, "Communicators whose collectives do not line up",
                        "Those are shown, but bind no clocks and cannot be modelled.", 0, error);
}

/* The innermost open call of MPI's, or else of the program's. */
static const Call *open_call(const Thread *thread, bool of_mpi) {
    const Call *call;
    for (size_t out = 0; out < 16 && (call = thread_call(thread, out)); out++)
        if (((call->traits & CALL_MPI) != 0) == of_mpi)
            return call;
    return NULL;
}

static bool enter_call(ParaverRun *run, Thread *thread, const ParaverRecord *deed, Error *error) {
    Call call = run->labels->calls[deed->call];
    if (deed->place != PARAVER_NO_PLACE) {
        call.file = run->labels->calls[deed->place].file;
        call.line = run->labels->calls[deed->place].line;
    }
    /* MPI calls do not nest: a new value replaces the old. */
    const Call *open = deed->is_mpi ? open_call(thread, true) : NULL;
    if ((open && !thread_leave(thread, deed->time, open->name, error)) ||
        (deed->is_mpi && !thread_set_activity(thread, deed->time, ACTIVITY_COMPUTE, error)) ||
        !thread_enter(thread, deed->time, &call, error))
        return false;
    const ParaverComm *comm = count_collective(run, deed);
    Event *state = thread_collective(thread);
    if (state && call.activity == ACTIVITY_COLLECTIVE) {
        state->bytes = deed->bytes;
        if (comm && comm->is_sound) {
            state->comm = comm->id;
            state->peer = comm->calls.steps[comm->call_count - 1].root;
            /* A call is in place for all members or for none. */
            if (deed->only_receives && map_find(&comm->sent_in, comm->call_count))
                state->bytes = 0;
        }
    }
    return !(call.traits & CALL_ONE_SIDED) || thread_note_transfer(thread, deed->bytes, error);
}

/* A call that we know says more than a state. Outside MPI, other threads only wait for each other.
 */
static Activity activity_of_state(const Thread *thread, const ParaverRecord *deed) {
    const Call *call = open_call(thread, true);
    bool overruled = call ? call->activity != ACTIVITY_COMPUTE : deed->thread > 0;
    return overruled ? ACTIVITY_COMPUTE : (Activity)deed->activity;
}

static bool deliver_deed(ParaverRun *run, Thread *thread, const ParaverRecord *deed, Error *error) {
    if (deed->kind == DEED_ENTER)
        return enter_call(run, thread, deed, error);
    if (deed->kind == DEED_STATE || deed->kind == DEED_STATE_END)
        return thread_set_activity(thread, deed->time, activity_of_state(thread, deed), error);
    const Call *call = open_call(thread, deed->kind != DEED_LEAVE || deed->is_mpi);
    /* Paraver's cutter ends every type of event, open or not. */
    if (deed->kind == DEED_LEAVE)
        return !call || thread_leave(thread, deed->time, call->name, error);
    Event event = {.time = deed->time,
                   .bytes = deed->bytes,
                   .id = deed->order,
                   .peer = deed->peer,
                   .tag = deed->tag,
                   .file = call ? call->file : NAME_NONE,
                   .line = call ? call->line : 0,
                   .kind = deed->kind == DEED_SEND      ? EVENT_SEND
                           : deed->kind == DEED_ARRIVAL ? EVENT_ARRIVE
                           : deed->kind == DEED_POST    ? EVENT_POST
                                                        : EVENT_RECV,
                   .flags = deed->kind == DEED_POST ? 0 : EVENT_HAS_ID};
    if (deed->is_posted) {
        event.request = deed->order;
        event.flags |= EVENT_HAS_REQUEST;
    }
    return thread_record(thread, &event, error);
}

/* The first rank to start idles from the start of the trace, so that times read as in Paraver. */
static bool deliver_rank(ParaverRun *run, Threads *threads, Rank rank, const ParaverRecord *deeds,
                         bool is_first, Error *error) {
    const ParaverRank *own = &run->ranks[rank];
    Thread *main = threads_get(threads, rank, 0, error);
    if (!main ||
        (is_first && run->start < own->life.from &&
         !(thread_set_activity(main, run->start, ACTIVITY_IDLE, error) &&
           thread_set_activity(main, own->life.from, ACTIVITY_COMPUTE, error))) ||
        !thread_touch(main, own->life.from, error))
        return false;
    for (size_t i = 0; i < own->deed_count; i++) {
        Thread *thread =
            deeds[i].thread ? threads_get(threads, rank, deeds[i].thread, error) : main;
        if (!thread || !deliver_deed(run, thread, &deeds[i], error))
            return false;
    }
    return thread_touch(main, own->life.to, error) && threads_finish(threads, error);
}

bool paraver_run_deliver(ParaverRun *run, Error *error) {
    bool ok = sort_deeds(run, error) && line_up_collectives(run, error);
    for (size_t i = 0; ok && i < run->comm_count; i++)
        ok = settle_comm(run, &run->comms[i], error);
    uint32_t first = 0;
    for (uint32_t rank = 1; rank < run->rank_count; rank++)
        first = run->ranks[rank].life.from < run->ranks[first].life.from ? rank : first;

    Threads threads = {.intake = run->intake, .comm = COMM_UNKNOWN};
    const ParaverRecord *deeds = run->deeds.bytes;
    size_t done = 0;
    for (uint32_t rank = 0; ok && rank < run->rank_count; done += run->ranks[rank++].deed_count)
        ok = run->ranks[rank].life.from == NANOS_NEVER ||
             (deliver_rank(run, &threads, (Rank)rank, deeds ? deeds + done : NULL, rank == first,
                           error) &&
              reader_progress(run->intake, 1, 1, error));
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
    scratch_free(&run->deeds);
    free(run->ranks);
}
