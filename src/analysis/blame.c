/* The second pass over the events, which charges waiting to its cause. At any time the ranks that
 * wait for latecomers form trees, and the waiting of a whole tree is charged to its root: the rank
 * that waits for no latecomer itself, in the region where it then is. */
#include "analysis/path_time.h"
#include "analysis/sums.h"
#include "base/memory.h"
#include "state/agenda.h"

#include <stdlib.h>

enum { KINDS = HELD_IN_SEND + 1, KIND_BITS = 4, LONGEST_CHAIN = 1024 };

/* Ranks are numbered as by rank_number. */
typedef struct Debtor {
    struct Debtor *awaited;  /* its parent in the tree */
    struct Debtor *directly; /* in its place, where that would close a cycle or a very long chain */
    int32_t below[KINDS];    /* the ranks in its subtree, by the kind of their waits */
    int32_t direct[KINDS];   /* those that wait `directly` for it */
    int32_t weight;          /* of its own wait: 1, or 0 for the host */
    uint32_t kind;
    Nanos since; /* it has been charged up to here */
} Debtor;

typedef struct {
    Account time; /* by node, kind and region, from the highest bits down */
    int64_t worst;
    Nanos worst_at;
} Cause;

typedef struct {
    Walk walk;
    const Stints *stints;
    TimeRange range;
    Debtor *debtors;
    Agenda releases;
    Ledger causes;
    PathTime path;
    int64_t time[KINDS], waits[KINDS];
} Blame;

typedef struct {
    Rank rank;
    NameId region;
    unsigned kind;
} Culprit;

static bool charge(Blame *self, Culprit culprit, TimeRange time, int32_t ranks, Error *error) {
    int64_t amount = 0;
    sum_add_times(&amount, time_within(self->range, time.from, time.to), (uint64_t)ranks);
    if (amount == 0)
        return true;
    uint64_t node = placement_node(&self->stints->model->placement, culprit.rank);
    Cause *cause = ledger_open(&self->causes,
                               (node << KIND_BITS | culprit.kind) << 32 | culprit.region, error);
    if (!cause)
        return false;
    sum_add(&cause->time.amount, (uint64_t)amount);
    sum_add(&self->time[culprit.kind], (uint64_t)amount);
    if (amount > cause->worst)
        *cause = (Cause){cause->time, amount, GREATER(time.from, self->range.from)};
    return true;
}

static bool settle(Blame *self, Debtor *debtor, Nanos time, Error *error) {
    uint32_t number = (uint32_t)(debtor - self->debtors);
    TimeRange stretch = {debtor->since, time};
    debtor->since = time;
    for (unsigned kind = 0; kind < KINDS && stretch.to > stretch.from; kind++) {
        int32_t ranks = debtor->direct[kind] + (debtor->awaited ? 0 : debtor->below[kind]);
        if (ranks == 0)
            continue;
        Culprit culprit = {rank_of_number(number, self->stints->info->rank_count),
                           place_name(self->walk.walkers[number].place), kind};
        if (!charge(self, culprit, stretch, ranks, error))
            return false;
    }
    return true;
}

/* Adds a rank and its subtree to all above it, or with a `sign` of -1 takes them away. */
static bool weigh(Blame *self, const Debtor *waiter, int32_t sign, Nanos time, Error *error) {
    if (waiter->directly) {
        bool ok = settle(self, waiter->directly, time, error);
        waiter->directly->direct[waiter->kind] += sign * waiter->weight;
        return ok;
    }
    for (Debtor *above = waiter->awaited; above; above = above->awaited) {
        if (!above->awaited && !settle(self, above, time, error))
            return false;
        for (unsigned kind = 0; kind < KINDS; kind++)
            above->below[kind] += sign * waiter->below[kind];
        above->below[waiter->kind] += sign * waiter->weight;
    }
    return true;
}

static bool release_until(Blame *self, Nanos time, Error *error) {
    while (agenda_next_time(&self->releases) <= time) {
        Appointment due = agenda_take(&self->releases);
        Debtor *waiter = &self->debtors[due.subject];
        if (!walk_until(&self->walk, due.time, error) || !settle(self, waiter, due.time, error) ||
            !weigh(self, waiter, -1, due.time, error))
            return false;
        waiter->awaited = waiter->directly = NULL;
    }
    return walk_until(&self->walk, time, error);
}

static bool can_hang_from(const Debtor *waiter, const Debtor *cause) {
    for (int length = 0; cause && cause != waiter && length < LONGEST_CHAIN; length++)
        cause = cause->awaited;
    return !cause;
}

static bool begin_lateness(Blame *self, const Stint *stint, unsigned kind, Error *error) {
    uint32_t rank_count = self->stints->info->rank_count;
    uint32_t number = rank_number(stint->rank, rank_count);
    Debtor *waiter = &self->debtors[number];
    Debtor *cause = &self->debtors[rank_number(stint->cause, rank_count)];
    if (!release_until(self, stint->from, error) || !settle(self, waiter, stint->from, error))
        return false;
    *(can_hang_from(waiter, cause) ? &waiter->awaited : &waiter->directly) = cause;
    waiter->kind = kind;
    waiter->weight = stint->rank >= 0;
    Appointment release = {LESSER(stint->ready, self->range.to), .subject = number};
    return weigh(self, waiter, 1, stint->from, error) &&
           agenda_add(&self->releases, release, error);
}

static bool charge_part(Blame *self, Culprit culprit, TimeRange time, Error *error) {
    self->waits[culprit.kind] += time_within(self->range, time.from, time.to) > 0;
    return charge(self, culprit, time, 1, error);
}

static WaitKind kind_of_rest(const Stint *stint) {
    if (stint->endless)
        return WAIT_BLOCKED;
    return stint->receiving ? WAIT_RECEIVING : WAIT_UNEXPLAINED;
}

static bool take_stint(Blame *self, const Stint *stint, Error *error) {
    Activity activity = (Activity)stint->activity;
    if (!activity_blocks(activity))
        return true;
    unsigned late = activity == ACTIVITY_SEND ? HELD_IN_SEND : stint->lateness;
    if (time_within(self->range, stint->from, stint->ready) > 0) {
        self->waits[late] += stint->rank >= 0;
        if (!begin_lateness(self, stint, late, error))
            return false;
    }
    if (activity == ACTIVITY_SEND || stint->rank < 0)
        return true;
    Culprit transfer = {stint->rank, stint->region, WAIT_IN_COLLECTIVE};
    Culprit rest = {stint->rank, stint->region, kind_of_rest(stint)};
    if (stint->message != MESSAGE_NONE) {
        const MessageNote *note = stints_message(self->stints, stint->message);
        transfer = (Culprit){note->source, note->region, WAIT_IN_TRANSIT};
    }
    return charge_part(self, transfer, (TimeRange){GREATER(stint->from, stint->ready), stint->done},
                       error) &&
           charge_part(self, rest, (TimeRange){stint->done, stint->to}, error);
}

static bool visit_event(void *context, const Event *event, Error *error) {
    Blame *self = context;
    if (!path_time_visit(&self->path, event, error))
        return false;
    return (event->kind != EVENT_ENTER && event->kind != EVENT_LEAVE) ||
           settle(self, &self->debtors[rank_number(event->rank, self->stints->info->rank_count)],
                  event->time, error);
}

static Datum name_kind(unsigned kind) {
    return TEXT_DATUM(kind == HELD_IN_SEND ? "late receiver of a send" : wait_kind_names[kind]);
}

static Datum share_of_waiting(const WaitTotals *totals, unsigned kind, Nanos time) {
    return kind == HELD_IN_SEND ? NO_DATUM : datum_share((double)time, (double)totals->wait_time);
}

static bool list_kinds(const Blame *self, Waits *waits, Error *error) {
    WaitTotals *totals = &waits->totals;
    totals->held_in_send = self->time[HELD_IN_SEND];
    for (unsigned kind = 0; kind < WAIT_KIND_COUNT; kind++) {
        totals->by_kind[kind] = self->time[kind];
        sum_add(&totals->wait_time, (uint64_t)self->time[kind]);
    }
    for (unsigned kind = 0; kind < KINDS; kind++) {
        Datum cells[] = {name_kind(kind), TIME_DATUM(self->time[kind]),
                         share_of_waiting(totals, kind, self->time[kind]),
                         COUNT_DATUM(self->waits[kind])};
        if (self->time[kind] > 0 &&
            !table_add_row(&waits->tables[WAITS_KINDS], cells, NO_LINK, error))
            return false;
    }
    return true;
}

static bool list_causes(Blame *self, size_t limit, Waits *waits, Error *error) {
    Table *table = &waits->tables[WAITS_CAUSES];
    ledger_rank(&self->causes);
    size_t count = table_limit(table, self->causes.count, limit);
    for (size_t i = 0; i < count; i++) {
        const Cause *cause = ledger_at(&self->causes, i);
        NodeId node = (NodeId)(cause->time.key >> 32 >> KIND_BITS);
        unsigned kind = cause->time.key >> 32 & ((1U << KIND_BITS) - 1);
        Datum cells[] = {
            datum_node(&self->stints->model->placement.network, node),
            datum_name(self->stints->info->names, (NameId)cause->time.key),
            name_kind(kind),
            TIME_DATUM(cause->time.amount),
            share_of_waiting(&waits->totals, kind, cause->time.amount),
            TIME_DATUM(cause->worst_at),
        };
        if (!table_add_row(table, cells, (RowLink){{TARGET_NODE, node}, cause->worst_at}, error))
            return false;
    }
    return true;
}

bool blame_assign(const Index *index, const Stints *stints, size_t limit, const Progress *progress,
                  Waits *waits, Error *error) {
    _Static_assert(KINDS <= 1 << KIND_BITS, "a kind must fit in a cause's key");
    Blame self = {
        .walk = {index, progress, "Charging waits", visit_event, NULL, &self},
        .stints = stints,
        .range = stints->model->range,
        .debtors = memory_new((size_t)stints->info->rank_count + 1, sizeof(Debtor), error),
        .causes = {sizeof(Cause)},
        .path = path_time_begin(stints, &self.walk, &waits->path),
    };
    bool ok = self.debtors && walk_begin(&self.walk, error);
    for (size_t i = 1; ok && i <= stints_count(stints); i++)
        ok = take_stint(&self, stints_get(stints, i), error);
    ok = ok && release_until(&self, self.range.to, error) && list_kinds(&self, waits, error) &&
         list_causes(&self, limit, waits, error) && path_time_list(&self.path, limit, waits, error);
    walk_end(&self.walk);
    path_time_end(&self.path);
    ledger_free(&self.causes);
    agenda_free(&self.releases);
    free(self.debtors);
    return ok;
}
