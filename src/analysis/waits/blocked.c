/* Finds who waits for whom at the end of a trace. Ranks are numbered as by rank_number. */
#include "analysis/waits/passes.h"

#include "base/memory.h"
#include "model/collective_matcher.h"

#include <stdlib.h>

#define NOBODY UINT32_MAX

typedef struct {
    const WaitInterval *interval; /* NULL unless it is blocked */
    uint32_t awaited;
    uint32_t reached_from; /* 1 + the rank whose search first came here */
    uint32_t cycle;        /* from 1 */
    bool listed;
} BlockedRank;

typedef struct {
    WaitIntervals *intervals;
    BlockedRank *ranks;
    uint32_t count; /* with the front end */
    size_t limit;
    Table *table;
    WaitTotals *totals;
} BlockedList;

static const WaitInterval *endless_interval(const WaitIntervals *intervals, Rank rank) {
    const WaitInterval *interval =
        wait_intervals_get(intervals, wait_intervals_rank(intervals, rank)->last);
    return interval && interval->endless ? interval : NULL;
}

/* Returns a member that never enters. One that is blocked is preferred, as it may close a cycle. */
static Rank absent_member(const WaitIntervals *intervals, CollectiveTiming *instance) {
    if (instance->absent != RANK_NONE || instance->entered >= instance->size)
        return instance->absent;
    const Communicator *comm = trace_info_comm(intervals->info, instance->comm);
    for (uint32_t i = 0; i < instance->size; i++) {
        Rank rank = comm ? comm->members[i] : (Rank)i;
        if (rank < 0 || (uint32_t)rank >= intervals->info->rank_count ||
            collective_matcher_has(&intervals->ordinals, instance->comm, rank, instance->ordinal))
            continue;
        if (endless_interval(intervals, rank))
            return instance->absent = rank;
        if (instance->absent == RANK_NONE)
            instance->absent = rank;
    }
    return instance->absent;
}

static bool examine(WaitIntervals *intervals, Rank rank, BlockedRank *blocked, Error *error) {
    const RankWaits *note = wait_intervals_rank(intervals, rank);
    const WaitInterval *interval = endless_interval(intervals, rank);
    *blocked = (BlockedRank){interval, NOBODY};
    if (!interval)
        return true;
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
    else if (interval->activity == ACTIVITY_WAIT && awaited == RANK_NONE)
        awaited = note->posted_peer != RANK_NONE ? note->posted_peer
                  : note->send_blocks            ? RANK_NONE
                                                 : unreceived;
    else if (awaited == RANK_NONE)
        awaited = unreceived;
    if (awaited == RANK_FRONT_END ||
        (awaited >= 0 && (uint32_t)awaited < intervals->info->rank_count))
        blocked->awaited = rank_number(awaited, intervals->info->rank_count);
    return true;
}

static void find_cycles(BlockedList *self) {
    BlockedRank *ranks = self->ranks;
    for (uint32_t start = 0, cycles = 0; start < self->count; start++) {
        uint32_t at = start;
        for (; at != NOBODY && !ranks[at].reached_from; at = ranks[at].awaited)
            ranks[at].reached_from = start + 1;
        if (at == NOBODY || ranks[at].reached_from != start + 1)
            continue;
        for (cycles++; !ranks[at].cycle; at = ranks[at].awaited) {
            ranks[at].cycle = cycles;
            self->totals->cycle_ranks++;
        }
    }
}

static Datum name_rank(const BlockedList *self, uint32_t number) {
    return number == NOBODY ? NO_DATUM : datum_rank(rank_of_number(number, self->count - 1));
}

static bool list_rank(BlockedList *self, uint32_t number, Error *error) {
    const BlockedRank *blocked = &self->ranks[number];
    const WaitInterval *interval = blocked->interval;
    const Placement *placement = &self->intervals->model->placement;
    self->totals->blocked_ranks++;
    if (!table_has_room(self->table, self->limit))
        return true;
    NodeId node = placement_node(placement, interval->rank);
    Datum cells[] = {
        name_rank(self, number),
        datum_node(placement->network, node),
        TEXT_DATUM(activity_names[interval->activity]),
        datum_name(self->intervals->info->names, interval->region),
        TIME_DATUM(interval->from),
        name_rank(self, blocked->awaited),
        blocked->awaited == NOBODY
            ? NO_DATUM
            : TEXT_DATUM(self->ranks[blocked->awaited].interval ? "is blocked"
                                                                : "has no more events"),
        blocked->cycle ? ID_DATUM(blocked->cycle) : NO_DATUM,
    };
    return table_add_row(self->table, cells, (RowLink){{TARGET_NODE, node}, interval->to}, error);
}

/* Each rank is followed by the one that it waits for, unless that is listed already. */
static bool list_chains(BlockedList *self, bool cycles_only, Error *error) {
    BlockedRank *ranks = self->ranks;
    for (uint32_t start = 0; start < self->count; start++) {
        if (cycles_only && !ranks[start].cycle)
            continue;
        for (uint32_t at = start; at != NOBODY && ranks[at].interval && !ranks[at].listed;
             at = ranks[at].awaited) {
            ranks[at].listed = true;
            if (!list_rank(self, at, error))
                return false;
        }
    }
    return true;
}

bool blocked_list(WaitIntervals *intervals, size_t limit, Table *table, WaitTotals *totals,
                  Error *error) {
    const TraceInfo *info = intervals->info;
    if (intervals->model->range.to < info->duration)
        return true;
    BlockedList self = {intervals, NULL, info->rank_count + 1, limit, table, totals};
    self.ranks = memory_new(self.count, sizeof *self.ranks, error);
    bool ok = self.ranks != NULL;
    for (uint32_t i = 0; ok && i < self.count; i++)
        ok = examine(intervals, rank_of_number(i, info->rank_count), &self.ranks[i], error);
    if (ok)
        find_cycles(&self);
    ok = ok && list_chains(&self, true, error) && list_chains(&self, false, error);
    free(self.ranks);
    return ok;
}
