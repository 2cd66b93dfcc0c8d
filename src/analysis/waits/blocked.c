#include "analysis/waits/blocked.h"

#include "base/memory.h"
#include "model/collective_matcher.h"

#include <stdlib.h>

#define NOBODY UINT32_MAX

typedef struct {
    const WaitInterval *stint; /* NULL unless it is blocked */
    uint32_t awaited;
    uint32_t reached_from; /* 1 more than the rank whose search first came here */
    uint32_t cycle;        /* from 1 */
    bool listed;
} BlockedRank;

typedef struct {
    WaitIntervals *stints;
    BlockedRank *sleepers;
    uint32_t count; /* with the host */
    size_t limit;
    Table *table;
    WaitTotals *totals;
} Standstill;

static const WaitInterval *endless_stint(const WaitIntervals *stints, Rank rank) {
    const WaitInterval *stint = wait_intervals_get(stints, wait_intervals_rank(stints, rank)->last);
    return stint && stint->endless ? stint : NULL;
}

/* One that is blocked itself is preferred, since it may close a cycle. */
static Rank absent_member(const WaitIntervals *stints, Meeting *meeting) {
    if (meeting->absent != RANK_NONE || meeting->entered >= meeting->size)
        return meeting->absent;
    const Communicator *comm = trace_info_comm(stints->info, meeting->comm);
    for (uint32_t i = 0; i < meeting->size; i++) {
        Rank rank = comm ? comm->members[i] : (Rank)i;
        if (rank < 0 || (uint32_t)rank >= stints->info->rank_count ||
            collective_matcher_has(&stints->ordinals, meeting->comm, rank, meeting->ordinal))
            continue;
        if (endless_stint(stints, rank))
            return meeting->absent = rank;
        if (meeting->absent == RANK_NONE)
            meeting->absent = rank;
    }
    return meeting->absent;
}

static bool examine(WaitIntervals *stints, Rank rank, BlockedRank *sleeper, Error *error) {
    const RankNote *note = wait_intervals_rank(stints, rank);
    const WaitInterval *stint = endless_stint(stints, rank);
    *sleeper = (BlockedRank){stint, NOBODY};
    if (!stint)
        return true;
    const Message *sent =
        note->sent ? message_reader_get(stints->reader, note->sent - 1, error) : NULL;
    if (note->sent && !sent)
        return false;
    Rank unreceived =
        sent && sent->receive == NANOS_NEVER && !(stints->info->flags & TRACE_NO_RECEIVES)
            ? sent->destination
            : RANK_NONE;
    Rank awaited = note->awaited;
    if (stint->activity == ACTIVITY_COLLECTIVE || (stint->meeting && awaited == RANK_NONE))
        awaited = rank < 0 ? RANK_NONE
                           : absent_member(stints, wait_intervals_meeting(stints, stint->meeting));
    else if (stint->activity == ACTIVITY_WAIT && awaited == RANK_NONE)
        awaited = note->posted != RANK_NONE ? note->posted
                  : note->send_blocks       ? RANK_NONE
                                            : unreceived;
    else if (awaited == RANK_NONE)
        awaited = unreceived;
    if (awaited == RANK_HOST || (awaited >= 0 && (uint32_t)awaited < stints->info->rank_count))
        sleeper->awaited = rank_number(awaited, stints->info->rank_count);
    return true;
}

static void find_cycles(Standstill *self) {
    BlockedRank *sleepers = self->sleepers;
    for (uint32_t start = 0, cycles = 0; start < self->count; start++) {
        uint32_t at = start;
        for (; at != NOBODY && !sleepers[at].reached_from; at = sleepers[at].awaited)
            sleepers[at].reached_from = start + 1;
        if (at == NOBODY || sleepers[at].reached_from != start + 1)
            continue;
        for (cycles++; !sleepers[at].cycle; at = sleepers[at].awaited) {
            sleepers[at].cycle = cycles;
            self->totals->cycle_ranks++;
        }
    }
}

static Datum name_rank(const Standstill *self, uint32_t number) {
    return number == NOBODY ? NO_DATUM : datum_rank(rank_of_number(number, self->count - 1));
}

static bool list_sleeper(Standstill *self, uint32_t number, Error *error) {
    const BlockedRank *sleeper = &self->sleepers[number];
    const WaitInterval *stint = sleeper->stint;
    const Placement *placement = &self->stints->model->placement;
    self->totals->blocked_ranks++;
    if (!table_has_room(self->table, self->limit))
        return true;
    NodeId node = placement_node(placement, stint->rank);
    Datum cells[] = {
        name_rank(self, number),
        datum_node(&placement->network, node),
        TEXT_DATUM(activity_names[stint->activity]),
        datum_name(self->stints->info->names, stint->region),
        TIME_DATUM(stint->from),
        name_rank(self, sleeper->awaited),
        sleeper->awaited == NOBODY
            ? NO_DATUM
            : TEXT_DATUM(self->sleepers[sleeper->awaited].stint ? "is blocked"
                                                                : "has no more events"),
        sleeper->cycle ? ID_DATUM(sleeper->cycle) : NO_DATUM,
    };
    return table_add_row(self->table, cells, (RowLink){{TARGET_NODE, node}, stint->to}, error);
}

/* Each rank is followed by the one that it waits for, unless that is listed already. */
static bool list_chains(Standstill *self, bool cycles_only, Error *error) {
    BlockedRank *sleepers = self->sleepers;
    for (uint32_t start = 0; start < self->count; start++) {
        if (cycles_only && !sleepers[start].cycle)
            continue;
        for (uint32_t at = start; at != NOBODY && sleepers[at].stint && !sleepers[at].listed;
             at = sleepers[at].awaited) {
            sleepers[at].listed = true;
            if (!list_sleeper(self, at, error))
                return false;
        }
    }
    return true;
}

bool blocked_list(WaitIntervals *stints, size_t limit, Table *table, WaitTotals *totals,
                  Error *error) {
    const TraceInfo *info = stints->info;
    if (stints->model->range.to < info->duration)
        return true;
    Standstill self = {stints, NULL, info->rank_count + 1, limit, table, totals};
    self.sleepers = memory_new(self.count, sizeof *self.sleepers, error);
    bool ok = self.sleepers != NULL;
    for (uint32_t i = 0; ok && i < self.count; i++)
        ok = examine(stints, rank_of_number(i, info->rank_count), &self.sleepers[i], error);
    if (ok)
        find_cycles(&self);
    ok = ok && list_chains(&self, true, error) && list_chains(&self, false, error);
    free(self.sleepers);
    return ok;
}
