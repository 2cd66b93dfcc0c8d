/* The tables and totals of the blame. */
#include "analysis/waits/blame.h"

#include "analysis/sums.h"
#include "analysis/waits/wait_trees.h"

static const char *const wait_kind_names[BLOCKED_KIND_COUNT] = {
    [WAIT_LATE_SENDER] = "late sender",
    [WAIT_IN_TRANSIT] = "in transit",
    [WAIT_LATE_RECEIVER] = "late receiver",
    [WAIT_LATE_MEMBER] = "late to a collective",
    [WAIT_IN_COLLECTIVE] = "in a collective",
    [WAIT_RECEIVING] = "receiving",
    [WAIT_BLOCKED] = "never ended",
    [WAIT_UNEXPLAINED] = "unexplained",
    [WAIT_HELD_IN_SEND] = "late receiver of a send",
    [WAIT_SENDING] = "sending",
};

typedef struct {
    Rank rank;
    NameId region;
    unsigned kind;
} RankCause;

typedef struct {
    const WaitFacts *facts;
    BlameTotals *blame;
    WaitTotals *totals;
} BlameList;

static bool is_lateness(unsigned kind) {
    for (size_t label = 0; label < FOREST_LABELS; label++)
        if (late_kinds[label] == kind)
            return true;
    return false;
}

static bool list_kinds(const BlameList *self, Table *table, Error *error) {
    WaitTotals *totals = self->totals;
    for (unsigned kind = 0; kind < BLOCKED_KIND_COUNT; kind++) {
        totals->by_kind[kind] = self->blame->by_kind[kind];
        totals->passed_on[kind] = self->blame->passed_on[kind];
        uint64_t time = (uint64_t)totals->by_kind[kind];
        sum_add(&totals->blocked_time, time);
        sum_add(&totals->lateness, is_lateness(kind) ? time : 0);
    }
    for (unsigned kind = 0; kind < BLOCKED_KIND_COUNT; kind++) {
        Datum cells[] = {TEXT_DATUM(wait_kind_names[kind]), TIME_DATUM(totals->by_kind[kind]),
                         datum_share((double)totals->by_kind[kind], (double)totals->blocked_time),
                         COUNT_DATUM(self->blame->waits[kind])};
        if (totals->by_kind[kind] > 0 && !table_add_row(table, cells, NO_LINK, error))
            return false;
    }
    return true;
}

static RankCause key_of(const BlameList *self, const CauseTotal *cause) {
    uint64_t key = cause->time.key;
    return (RankCause){
        rank_of_number((uint32_t)(key >> 32 >> CAUSE_KIND_BITS), self->facts->info->rank_count),
        (NameId)key, key >> 32 & ((1U << CAUSE_KIND_BITS) - 1)};
}

static bool list_causes(const BlameList *self, size_t limit, Table *table, Error *error) {
    const Placement *placement = &self->facts->model->placement;
    keyed_totals_sort(&self->blame->causes);
    size_t count = table_limit(table, self->blame->causes.count, limit);
    for (size_t i = 0; i < count; i++) {
        const CauseTotal *cause = keyed_totals_at(&self->blame->causes, i);
        RankCause where = key_of(self, cause);
        NodeId node = placement_node(placement, where.rank);
        Datum cells[] = {
            datum_node(placement->network, node),
            datum_name(self->facts->info->names, where.region),
            TEXT_DATUM(wait_kind_names[where.kind]),
            TIME_DATUM(cause->time.amount),
            datum_share((double)cause->time.amount, (double)self->totals->blocked_time),
            TIME_DATUM(cause->worst_at),
            datum_rank(where.rank),
            SOURCE_CELLS(self->facts->info->names, cause->source),
        };
        if (!table_add_row(table, cells, (RowLink){{TARGET_NODE, node}, cause->worst_at}, error))
            return false;
    }
    return true;
}

typedef struct {
    KeyedTotal lateness; /* its key is the rank's number */
    NameId region;
} RankLateness;

/* The causes are ranked, so going from the last leaves each rank with the region of its largest. */
static bool find_late_ranks(const BlameList *self, Error *error) {
    WaitTotals *totals = self->totals;
    KeyedTotals ranks = {sizeof(RankLateness)};
    bool ok = true;
    for (size_t i = self->blame->causes.count; ok && i-- > 0;) {
        const CauseTotal *cause = keyed_totals_at(&self->blame->causes, i);
        RankCause where = key_of(self, cause);
        if (!is_lateness(where.kind))
            continue;
        RankLateness *late = keyed_totals_open(
            &ranks, rank_number(where.rank, self->facts->info->rank_count), error);
        ok = late != NULL;
        if (ok) {
            sum_add(&late->lateness.amount, (uint64_t)cause->time.amount);
            late->region = where.region;
        }
    }
    keyed_totals_sort(&ranks);
    totals->late_rank_count = (uint32_t)LESSER(ranks.count, WAITS_LATE_RANKS);
    for (uint32_t i = 0; i < totals->late_rank_count; i++) {
        const RankLateness *late = keyed_totals_at(&ranks, i);
        totals->late_ranks[i] =
            (LateRank){rank_of_number((uint32_t)late->lateness.key, self->facts->info->rank_count),
                       late->lateness.amount, late->region};
    }
    keyed_totals_free(&ranks);
    return ok;
}

bool blame_list(const WaitFacts *facts, BlameTotals *blame, size_t limit, BlameOutput output,
                Error *error) {
    BlameList self = {facts, blame, output.totals};
    return list_kinds(&self, output.kinds, error) &&
           list_causes(&self, limit, output.causes, error) && find_late_ranks(&self, error);
}
