/* Finds who waits for whom at the end of a trace. Ranks are numbered as by rank_number. */
#include "analysis/waits/passes.h"

#include "analysis/waits/gather/collective_instances.h"
#include "base/memory.h"

#include <stdlib.h>

enum { MOST_NAMED_IN_CYCLE = 12 };

/* Returns a member that never enters. One that is blocked is preferred, as it may close a cycle. */
static Rank absent_member(const WaitIntervals *intervals, CollectiveTiming *instance) {
    if (instance->absent != RANK_NONE || instance->entered >= instance->size)
        return instance->absent;
    const Communicator *comm = trace_info_comm(intervals->info, instance->comm);
    for (uint32_t i = 0; i < instance->size; i++) {
        Rank rank = comm ? comm->members[i] : (Rank)i;
        if (rank < 0 || (uint32_t)rank >= intervals->info->rank_count ||
            instances_has_entered(intervals, instance, rank))
            continue;
        if (wait_intervals_endless(intervals, rank))
            return instance->absent = rank;
        if (instance->absent == RANK_NONE)
            instance->absent = rank;
    }
    return instance->absent;
}

static bool needs_requests(const WaitIntervals *intervals, Rank rank) {
    const WaitInterval *interval = wait_intervals_endless(intervals, rank);
    return interval && interval->activity == ACTIVITY_WAIT && !interval->instance &&
           wait_intervals_rank(intervals, rank)->awaited == RANK_NONE;
}

static bool examine(WaitIntervals *intervals, Rank rank, WaitEdge *edge, Error *error) {
    const RankWaits *note = wait_intervals_rank(intervals, rank);
    const WaitInterval *interval = wait_intervals_endless(intervals, rank);
    *edge = (WaitEdge){EDGE_NONE, WAITS_FOR_NOBODY};
    if (!interval)
        return true;
    *edge = (WaitEdge){EDGE_NONE, WAITS_FOR_NOBODY, true, true, interval->region, interval->from};
    const Message *sent =
        note->sent ? message_reader_get(intervals->reader, note->sent - 1, error) : NULL;
    if (note->sent && !sent)
        return false;
    Rank unreceived =
        sent && sent->receive == NANOS_NEVER && !(intervals->info->flags & TRACE_NO_RECEIVES)
            ? sent->destination
            : RANK_NONE;
    Rank awaited = note->awaited;
    if (interval->activity == ACTIVITY_COLLECTIVE || (interval->instance && awaited == RANK_NONE))
        awaited = rank < 0 ? RANK_NONE
                           : absent_member(intervals,
                                           wait_intervals_instance(intervals, interval->instance));
    else if (needs_requests(intervals, rank))
        awaited = note->request_peer;
    else if (awaited == RANK_NONE)
        awaited = unreceived;
    if (awaited == RANK_FRONT_END ||
        (awaited >= 0 && (uint32_t)awaited < intervals->info->rank_count)) {
        edge->kind = EDGE_ENDLESS;
        edge->awaited = rank_number(awaited, intervals->info->rank_count);
    }
    return true;
}

bool blocked_find(WaitIntervals *intervals, const Progress *progress, WaitSnapshot *end,
                  Error *error) {
    uint32_t rank_count = end->rank_count = intervals->info->rank_count;
    bool reads_requests = false;
    for (uint32_t i = 0; i <= rank_count; i++)
        reads_requests |= needs_requests(intervals, rank_of_number(i, rank_count));
    bool ok = ARRAY_RESERVE(end->edges, end->edge_capacity, (size_t)rank_count + 1, error) &&
              (!reads_requests || open_requests_examine(intervals, progress, error));
    for (uint32_t i = 0; ok && i <= rank_count; i++)
        ok = examine(intervals, rank_of_number(i, rank_count), &end->edges[i], error);
    return ok && wait_snapshot_group(end, error);
}

typedef struct {
    const WaitIntervals *intervals;
    WaitSnapshot end;
    bool *listed; /* by rank */
    size_t limit;
    BlockedOutput output;
} BlockedList;

static Datum name_rank(const BlockedList *self, uint32_t number) {
    return number == WAITS_FOR_NOBODY ? NO_DATUM
                                      : datum_rank(rank_of_number(number, self->end.rank_count));
}

static RowLink link_to(const BlockedList *self, uint32_t number) {
    const Placement *placement = &self->intervals->model->placement;
    NodeId node = placement_node(placement, rank_of_number(number, self->end.rank_count));
    return (RowLink){{TARGET_NODE, node}, self->intervals->info->duration};
}

/* `cycle` is from 1, or 0 for none. */
static bool list_rank(const BlockedList *self, uint32_t number, size_t cycle, Error *error) {
    const WaitEdge *edge = &self->end.edges[number];
    const WaitInterval *interval =
        wait_intervals_endless(self->intervals, rank_of_number(number, self->end.rank_count));
    self->output.totals->blocked_ranks++;
    if (!table_has_room(self->output.ranks, self->limit))
        return true;
    RowLink link = link_to(self, number);
    Datum cells[] = {
        name_rank(self, number),
        datum_node(self->intervals->model->placement.network, link.target.node),
        TEXT_DATUM(activity_names[interval->activity]),
        datum_name(self->intervals->info->names, edge->region),
        TIME_DATUM(edge->since),
        name_rank(self, edge->awaited),
        edge->kind == EDGE_NONE
            ? NO_DATUM
            : TEXT_DATUM(self->end.edges[edge->awaited].is_blocked ? "is blocked"
                                                                   : "has no more events"),
        cycle ? ID_DATUM((int64_t)cycle) : NO_DATUM,
    };
    return table_add_row(self->output.ranks, cells, link, error);
}

/* Each rank is followed by the one that it waits for, unless that is listed already. */
static bool list_chain(const BlockedList *self, uint32_t start, size_t cycle, Error *error) {
    const WaitEdge *edges = self->end.edges;
    for (uint32_t at = start; at != WAITS_FOR_NOBODY && edges[at].is_blocked && !self->listed[at];
         at = edges[at].awaited) {
        self->listed[at] = true;
        if (!list_rank(self, at, cycle, error))
            return false;
    }
    return true;
}

static bool list_cycle(const BlockedList *self, size_t cycle, Error *error) {
    const WaitGroup *group = &self->end.groups[cycle - 1];
    Table *table = self->output.cycles;
    self->output.totals->cycle_ranks += group->cycle_length;
    if (!list_chain(self, group->head, cycle, error))
        return false;
    if (!table_has_room(table, self->limit))
        return true;
    const char *order = table_keep_text(
        table,
        wait_chain_text(&self->end, group->head, group->cycle_length, MOST_NAMED_IN_CYCLE).text,
        error);
    Datum cells[] = {ID_DATUM((int64_t)cycle), TEXT_DATUM(order), COUNT_DATUM(group->cycle_length),
                     TIME_DATUM(group->since), COUNT_DATUM(group->behind)};
    return order && table_add_row(table, cells, link_to(self, group->head), error);
}

bool blocked_list(WaitIntervals *intervals, size_t limit, const Progress *progress,
                  BlockedOutput output, Error *error) {
    const TraceInfo *info = intervals->info;
    BlockedList self = {intervals, .limit = limit, .output = output};
    self.listed = memory_new((size_t)info->rank_count + 1, sizeof *self.listed, error);
    bool ok = self.listed && blocked_find(intervals, progress, &self.end, error);
    for (size_t i = 0; ok && i < self.end.group_count && self.end.groups[i].cycle_length; i++)
        ok = list_cycle(&self, i + 1, error);
    for (uint32_t i = 0; ok && i <= info->rank_count; i++)
        ok = list_chain(&self, i, 0, error);
    wait_snapshot_free(&self.end);
    free(self.listed);
    return ok;
}
