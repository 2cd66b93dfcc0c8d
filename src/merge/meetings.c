/* The k-th collective call of each rank on one communicator belongs to one meeting. */
#include "merge/clocks.h"
#include "trace/collective.h"

/* The meetings on one communicator. */
typedef struct {
    uint32_t lane, calls; /* the last lane that called, plus 1, and how often it has */
    uint32_t first, count;
    uint32_t most_members;
} Series;

/* NULL if the members of the communicator are unknown: one id may then stand for several. */
static Series *series_of(const TraceInfo *info, Series *all, uint32_t id) {
    const Communicator *comm = trace_info_comm(info, id);
    if (!comm && id != 0)
        return NULL;
    Series *series = &all[comm ? (size_t)(comm - info->comms) : info->comm_count];
    series->most_members = comm ? comm->size : info->rank_count;
    return series;
}

/* Leaves in each call's `meeting` its position in its series. */
static bool list_calls(Clocks *clocks, Series *all, Error *error) {
    const Merger *merger = clocks->merger;
    Call *open = NULL;
    for (uint32_t at = 0; at < merger->first_step[merger->info.rank_count]; at++) {
        const Step *step = &merger->steps[at];
        if (!merger_pass(clocks->merger, "Finding collectives", at, merger->step_count, error))
            return false;
        if (step->kind != EVENT_STATE)
            continue;
        if (open && merger->steps[open->entry].lane == step->lane)
            open->exit = at;
        open = NULL;
        Envelope *envelope =
            step->activity == ACTIVITY_COLLECTIVE ? merger_envelope(merger, at) : NULL;
        Series *series = envelope ? series_of(&merger->info, all, envelope->comm) : NULL;
        if (!series)
            continue;
        if (series->lane != step->lane + 1U)
            series->calls = 0;
        series->lane = step->lane + 1U;
        merger_set_link(merger, at, clocks->call_count);
        open = &clocks->calls[clocks->call_count++];
        *open = (Call){.entry = at, .exit = NOWHERE, .meeting = series->calls++};
        series->count = GREATER(series->count, series->calls);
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
    for (uint32_t i = meeting->first; i != NOWHERE; i = clocks->calls[i].next) {
        Call *call = &clocks->calls[i];
        bool root = (from_root || to_root) && (Rank)merger->steps[call->entry].lane == agreed->peer;
        call->gives = !from_root || root;
        call->takes = (!to_root || root) && call->exit != NOWHERE;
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
    bool ok =
        all && scratch_resize(&clocks->call_store, info->collective_count * sizeof(Call), error);
    clocks->calls = clocks->call_store.bytes;
    ok = ok && list_calls(clocks, all, error);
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
        if (all[i].count > 0)
            judge_series(clocks, &all[i]);
    free(all);
    return ok;
}

bool clocks_meeting_is_backwards(const Clocks *clocks, const Meeting *meeting, Times times) {
    Nanos last_entry = INT64_MIN, first_exit = INT64_MAX;
    for (uint32_t i = meeting->first; meeting->binds && i != NOWHERE; i = clocks->calls[i].next) {
        const Call *call = &clocks->calls[i];
        if (call->gives)
            last_entry = GREATER(last_entry, time_at(times, call->entry));
        if (call->takes)
            first_exit = LESSER(first_exit, time_at(times, call->exit));
    }
    return first_exit < last_entry;
}
