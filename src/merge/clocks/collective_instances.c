/* The k-th collective call of each rank on one communicator belongs to one meeting. */
#include "merge/clocks/clocks.h"
#include "trace/collective.h"

/* The meetings on one communicator. */
typedef struct {
    uint32_t lane, calls; /* the last lane that called, plus 1, and how often it has */
    uint32_t first, count;
    uint32_t most_members;
    uint32_t last_call; /* of that lane */
    bool concurrent;    /* threads were in two calls at once, so the id stands for several */
} Series;

/* The collective call that a thread made last. */
typedef struct {
    Call *call;     /* NULL once the thread has had another state */
    uint32_t depth; /* of the regions that it has entered since */
} ThreadCall;

/* NULL if the members of the communicator are unknown: one id may then stand for several. */
static Series *series_of(const TraceInfo *info, Series *all, uint32_t id) {
    const Communicator *comm = trace_info_comm(info, id);
    if (!comm && id != 0)
        return NULL;
    Series *series = &all[comm ? (size_t)(comm - info->comms) : info->comm_count];
    series->most_members = comm ? comm->size : info->rank_count;
    return series;
}

/* A call ends at its thread's next state. But states are the rank's, so while other threads
 * communicate this one may get none; the end of the call's region then counts. */
static void follow_call(ThreadCall *thread, const Step *steps, uint32_t at, uint32_t last_state) {
    Call *call = thread->call;
    if (steps[call->entry].lane != steps[at].lane) {
        thread->call = NULL;
    } else if (steps[at].kind == EVENT_STATE) {
        if (call->exit == NOWHERE || last_state == call->entry)
            call->exit = at;
        thread->call = NULL;
    } else if (steps[at].kind == EVENT_ENTER) {
        thread->depth++;
    } else if (call->exit == NOWHERE && thread->depth-- == 0) {
        call->exit = at;
    }
}

static Call *add_call(Clocks *clocks, Series *series, uint32_t at) {
    uint32_t lane = clocks->merger->steps[at].lane;
    if (series->lane != lane + 1)
        series->calls = 0;
    else if (clocks->calls[series->last_call].exit == NOWHERE)
        series->concurrent = true;
    series->lane = lane + 1;
    series->last_call = clocks->call_count;
    merger_set_link(clocks->merger, at, clocks->call_count);
    Call *call = &clocks->calls[clocks->call_count++];
    *call = (Call){.entry = at, .exit = NOWHERE, .meeting = series->calls++};
    series->count = GREATER(series->count, series->calls);
    return call;
}

/* Leaves in each call's `meeting` its position in its series. `threads` is zeroed room. */
static bool list_calls(Clocks *clocks, Series *all, ThreadCall *threads, Error *error) {
    const Merger *merger = clocks->merger;
    uint32_t last_state = NOWHERE, open_count = 0;
    for (uint32_t at = 0; at < merger->first_step[merger->info.rank_count]; at++) {
        const Step *step = &merger->steps[at];
        if (!merger_pass(clocks->merger, "Finding collectives", at, merger->step_count, error))
            return false;
        bool is_state = step->kind == EVENT_STATE;
        if (open_count > 0 &&
            (is_state || step->kind == EVENT_ENTER || step->kind == EVENT_LEAVE)) {
            ThreadCall *thread = &threads[merger_extra(merger, step).thread];
            if (thread->call) {
                follow_call(thread, merger->steps, at, last_state);
                open_count -= !thread->call;
            }
        }
        if (!is_state)
            continue;
        last_state = at;
        Series *series = step->activity == ACTIVITY_COLLECTIVE
                             ? series_of(&merger->info, all, merger_envelope(merger, at)->comm)
                             : NULL;
        if (series) {
            threads[merger_extra(merger, step).thread] = (ThreadCall){add_call(clocks, series, at)};
            open_count++;
        }
    }
    return true;
}

static void join_meetings(Clocks *clocks, Series *all) {
    const Merger *merger = clocks->merger;
    for (uint32_t i = clocks->call_count; i-- > 0;) {
        Call *call = &clocks->calls[i];
        const Series *series =
            series_of(&merger->info, all, merger_envelope(merger, call->entry)->comm);
        call->meeting += series ? series->first : 0;
        Meeting *meeting = &clocks->meetings[call->meeting];
        call->next = meeting->size++ > 0 ? meeting->first : NOWHERE;
        meeting->first = meeting->anchor = i;
    }
}

/* What the calls of a meeting say of it. False if they contradict each other. */
static bool agree_on(const Clocks *clocks, const Meeting *meeting, Envelope *agreed) {
    *agreed = *merger_envelope(clocks->merger, clocks->calls[meeting->first].entry);
    for (uint32_t i = meeting->first; i != NOWHERE; i = clocks->calls[i].next) {
        const Envelope *own = merger_envelope(clocks->merger, clocks->calls[i].entry);
        if (agreed->peer == RANK_NONE)
            agreed->peer = own->peer;
        if (own->name != agreed->name || (own->peer != RANK_NONE && own->peer != agreed->peer))
            return false;
        agreed->bytes |= own->bytes;
    }
    return true;
}

static void assign_roles(const Clocks *clocks, Meeting *meeting, const Envelope *agreed) {
    const Merger *merger = clocks->merger;
    Span name = span_of(names_text(merger->info.names, agreed->name));
    CollectiveKind kind = collective_kind(name);
    if (kind == COLLECTIVE_UNKNOWN || kind == COLLECTIVE_SCAN || meeting->size < 2 ||
        (kind != COLLECTIVE_BARRIER && (agreed->bytes == 0 || collective_is_irregular(name))))
        return;
    bool from_root = kind == COLLECTIVE_BROADCAST || kind == COLLECTIVE_SCATTER;
    bool to_root = kind == COLLECTIVE_REDUCE || kind == COLLECTIVE_GATHER;
    meeting->binds = !from_root && !to_root;
    meeting->shortest_call = NANOS_LIMIT;
    for (uint32_t i = meeting->first; i != NOWHERE; i = clocks->calls[i].next) {
        Call *call = &clocks->calls[i];
        bool root = (from_root || to_root) && (Rank)merger->steps[call->entry].lane == agreed->peer;
        call->gives = !from_root || root;
        call->takes = (!to_root || root) && call->exit != NOWHERE;
        if (call->takes)
            meeting->shortest_call =
                LESSER(meeting->shortest_call, bounded_sum(merger->steps[call->exit].time,
                                                           -merger->steps[call->entry].time));
        meeting->anchor = root ? i : meeting->anchor;
        meeting->binds |= root;
    }
}

/* After the first meeting whose calls disagree, the ranks are out of step for good. */
static void judge_series(const Clocks *clocks, const Series *series) {
    Meeting *first = clocks->meetings + series->first, *end = first + series->count;
    bool doubtful = end[-1].size != first->size;
    Meeting *meeting = first;
    for (Envelope agreed; meeting < end && meeting->size <= series->most_members &&
                          agree_on(clocks, meeting, &agreed);
         meeting++)
        assign_roles(clocks, meeting, &agreed);
    doubtful |= meeting < end;
    for (meeting = first; meeting < end; meeting++)
        meeting->doubtful = doubtful;
}

bool clocks_find_meetings(Clocks *clocks, Error *error) {
    const TraceInfo *info = &clocks->merger->info;
    if (info->collective_count == 0)
        return true;
    Series *all = memory_new(info->comm_count + 1, sizeof *all, error);
    ThreadCall *threads = memory_new(UINT16_MAX + 1, sizeof *threads, error);
    bool ok = all && threads &&
              scratch_resize(&clocks->call_store, info->collective_count * sizeof(Call), error);
    clocks->calls = clocks->call_store.bytes;
    ok = ok && list_calls(clocks, all, threads, error);
    free(threads);
    for (size_t i = 0; ok && i <= info->comm_count; i++) {
        all[i].first = clocks->meeting_count;
        clocks->meeting_count += all[i].count;
    }
    ok = ok &&
         scratch_resize(&clocks->meeting_store, clocks->meeting_count * sizeof(Meeting), error);
    clocks->meetings = clocks->meeting_store.bytes;
    if (ok)
        join_meetings(clocks, all);
    for (size_t i = 0; ok && i <= info->comm_count; i++)
        if (all[i].count > 0 && !all[i].concurrent)
            judge_series(clocks, &all[i]);
    free(all);
    return ok;
}

Nanos clocks_meeting_violation(const Clocks *clocks, const Meeting *meeting, Times times) {
    Nanos last_entry = INT64_MIN, first_exit = INT64_MAX;
    for (uint32_t i = meeting->first; meeting->binds && i != NOWHERE; i = clocks->calls[i].next) {
        const Call *call = &clocks->calls[i];
        if (call->gives)
            last_entry = GREATER(last_entry, time_at(times, call->entry));
        if (call->takes)
            first_exit = LESSER(first_exit, time_at(times, call->exit));
    }
    return first_exit < last_entry ? bounded_sum(last_entry, -first_exit) : 0;
}
