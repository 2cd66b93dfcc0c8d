#include "base/memory.h"
#include "base/minmax.h"

#ifdef SEECUBE_WITH_OTF2
#include "formats/otf2/collectives.h"

#include <stdlib.h>

/* By OTF2_CollectiveOp, the names of the non-blocking forms. Without the "i" they are those of the
 * blocking ones. Later operations make and free handles. */
static const char *const operation_names[] = {"ibarrier",
                                              "ibcast",
                                              "igather",
                                              "igatherv",
                                              "iscatter",
                                              "iscatterv",
                                              "iallgather",
                                              "iallgatherv",
                                              "ialltoall",
                                              "ialltoallv",
                                              "ialltoallw",
                                              "iallreduce",
                                              "ireduce",
                                              "ireduce_scatter",
                                              "iscan",
                                              "iexscan",
                                              "ireduce_scatter_block"};

bool otf2_is_collective(OTF2_CollectiveOp operation) {
    return operation < COUNT_OF(operation_names);
}

static Span operation_name(OTF2_CollectiveOp operation, bool is_blocking) {
    return span_of(operation_names[operation] + is_blocking);
}

/* The name of the call tells the operation where there is one: the record of a neighbourhood
 * collective has the operation of its plain form. */
static RecordedCollective recorded_of(const CallInfo *call, const Otf2Collective *record) {
    RecordedCollective recorded = {.sent = record->sent, .received = record->received};
    if (call && call->operation != NAME_NONE) {
        recorded.kind = (CollectiveKind)call->blocking_kind;
        recorded.is_irregular = (call->traits & CALL_IRREGULAR) != 0;
    } else {
        recorded.kind = collective_kind(operation_name(record->operation, true));
        recorded.is_irregular = collective_is_irregular(operation_name(record->operation, true));
    }
    return recorded;
}

static bool convert_bytes(Otf2Collectives *collectives, const Thread *thread,
                          const RecordedCollective *recorded, uint64_t *bytes, Error *error) {
    const Otf2Definitions *definitions = collectives->definitions;
    if (definitions->tracer != OTF2_BY_SCORE_P) {
        *bytes = definitions->tracer == OTF2_BY_EZTRACE ? collective_bytes_of_eztrace(recorded)
                                                        : collective_bytes_as_recorded(recorded);
        return true;
    }
    const CallInfo *caller = thread_call(thread, 1);
    ScorePBytes result;
    if (!collective_bytes_of_score_p(recorded, caller ? caller->name : NAME_NONE,
                                     &collectives->history, &result, error))
        return false;
    *bytes = result.bytes;
    return !result.is_guess ||
           reader_tally(definitions->reader, FINDING_NOTE,
                        "Collective calls that may or may not have been in place",
                        "Score-P's sizes fit both, so the bytes may be off by one member's share.",
                        0, error);
}

/* Fills in the state's communicator, root and bytes, and its name if it has none. */
static bool describe(Otf2Collectives *collectives, const Thread *thread, Rank rank,
                     const Otf2Collective *record, bool is_blocking, Event *state, Error *error) {
    Otf2Definitions *definitions = collectives->definitions;
    if (state->name == NAME_NONE &&
        !reader_intern(definitions->reader, operation_name(record->operation, is_blocking),
                       &state->name, error))
        return false;
    RecordedCollective recorded = recorded_of(thread_call(thread, 0), record);
    Otf2Comm *comm = otf2_comm(definitions, record->comm, rank);
    if (comm && !otf2_list_comm(definitions, record->comm, comm, error))
        return false;
    if (comm && comm->is_listed) {
        state->comm = record->comm;
        state->peer = collective_has_root(recorded.kind)
                          ? otf2_world_rank(definitions, comm, record->root)
                          : RANK_NONE;
        recorded.is_root = state->peer == rank;
        recorded.members = comm->peers->size > 0 ? comm->peers->size : definitions->rank_count;
    }
    return convert_bytes(collectives, thread, &recorded, &state->bytes, error);
}

bool otf2_collectives_end(Otf2Collectives *collectives, Thread *thread, Rank rank,
                          const Otf2Collective *record, Error *error) {
    Event *state = thread_collective(thread);
    return !state || !otf2_is_collective(record->operation) ||
           describe(collectives, thread, rank, record, true, state, error);
}

static int compare_completions(const void *left, const void *right) {
    const Otf2Completion *a = left, *b = right;
    return a->request != b->request ? COMPARED(a->request, b->request)
                                    : COMPARED(a->ticks, b->ticks);
}

static bool read_ahead(Otf2Collectives *collectives, Error *error) {
    collectives->has_read_ahead = true;
    if (!collectives->read_ahead(collectives->context, error))
        return false;
    if (collectives->completions.size > 0)
        qsort(collectives->completions.bytes,
              collectives->completions.size / sizeof(Otf2Completion), sizeof(Otf2Completion),
              compare_completions);
    return true;
}

/* The request's first completion from that time on, or NULL. A request may be used again. */
static const Otf2Collective *find_completion(const Otf2Collectives *collectives, uint64_t request,
                                             OTF2_TimeStamp ticks) {
    const Otf2Completion *all = collectives->completions.bytes, key = {request, ticks};
    size_t count = collectives->completions.size / sizeof *all, low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (compare_completions(&all[middle], &key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low < count && all[low].request == request ? &all[low].collective : NULL;
}

bool otf2_collectives_start(Otf2Collectives *collectives, Thread *thread, Rank rank,
                            OTF2_TimeStamp ticks, Event *post, Error *error) {
    if (!collectives->has_read_ahead && !read_ahead(collectives, error))
        return false;
    const Otf2Collective *record = find_completion(collectives, post->request, ticks);
    if (!record || !otf2_is_collective(record->operation))
        return true;
    /* Outside any MPI call, it stands for a call that takes no time and has no region. */
    static const CallInfo instant = {.activity = ACTIVITY_SEND, .traits = CALL_PLAIN};
    const CallInfo *call = thread_call(thread, 0);
    bool is_bare = !call || !(call->traits & CALL_MPI);
    Event state = {
        .peer = RANK_NONE, .comm = COMM_UNKNOWN, .name = is_bare ? NAME_NONE : call->operation};
    return (!is_bare || thread_enter(thread, post->time, &instant, error)) &&
           describe(collectives, thread, rank, record, false, &state, error) &&
           thread_start_collective(thread, &state, error) && thread_record(thread, post, error) &&
           (!is_bare || thread_leave(thread, post->time, NAME_NONE, error));
}

void otf2_collectives_reset(Otf2Collectives *collectives) {
    collectives->has_read_ahead = false;
    scratch_free(&collectives->completions);
    in_place_history_free(&collectives->history);
}

#endif
