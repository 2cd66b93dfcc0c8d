/* The second pass over the events, which charges waiting to its cause. At any time the ranks that
 * wait for late ranks form trees. The waiting of a whole tree is charged to its root, the rank that
 * is not itself waiting for a late rank, in the region where that rank then is. */
#include "analysis/waits/passes.h"

#include "analysis/sums.h"
#include "analysis/waits/forest.h"
#include "analysis/waits/path_time.h"
#include "base/event_queue.h"
#include "base/memory.h"

#include <stdlib.h>

enum { KIND_BITS = 4 };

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

/* The kinds of waiting that are passed along a chain, indexed by the label of an edge. */
static const WaitKind late_kinds[FOREST_LABELS] = {WAIT_LATE_SENDER, WAIT_LATE_RECEIVER,
                                                   WAIT_LATE_MEMBER, WAIT_HELD_IN_SEND};

/* One rank in the trees of waiting. They are indexed by rank_number. */
typedef struct WaitTreeNode {
    ForestNode node;               /* first, so that a ForestNode pointer can be cast back */
    struct WaitTreeNode *directly; /* whom it waits for, where an edge would close a cycle */
    LabelCounts wait;              /* its own wait; all 0 for the front end */
    LabelCounts below;             /* the waits in its tree, if it is the root */
    LabelCounts direct;            /* the waits of ranks that wait `directly` for it */
    Nanos since;                   /* it has been charged up to here */
} WaitTreeNode;

typedef struct {
    KeyedTotal time; /* by rank number, kind and region, from the highest bits down */
    int64_t worst;
    Nanos worst_at;
    SourceLine source; /* where the rank was then */
} CauseTotal;

typedef struct {
    Walk walk;
    const WaitIntervals *intervals;
    uint32_t rank_count;
    TimeRange range;
    WaitTreeNode *nodes;
    EventQueue releases;
    KeyedTotals causes;
    PathTime path;
    WaitTotals *totals;
    int64_t waits[BLOCKED_KIND_COUNT]; /* how many there were of each kind */
} Blame;

typedef struct {
    Rank rank;
    NameId region;
    unsigned kind;
    SourceLine source; /* no part of the key; may be empty */
} CauseKey;

static bool charge(Blame *self, CauseKey where, TimeRange time, int32_t ranks, Error *error) {
    int64_t amount = 0;
    sum_add_times(&amount, time_within(self->range, time.from, time.to), (uint64_t)ranks);
    if (amount == 0)
        return true;
    uint64_t number = rank_number(where.rank, self->rank_count);
    CauseTotal *cause = keyed_totals_open(
        &self->causes, (number << KIND_BITS | where.kind) << 32 | where.region, error);
    if (!cause)
        return false;
    sum_add(&cause->time.amount, (uint64_t)amount);
    sum_add(&self->totals->by_kind[where.kind], (uint64_t)amount);
    if (amount > cause->worst)
        *cause =
            (CauseTotal){cause->time, amount, GREATER(time.from, self->range.from), where.source};
    return true;
}

static bool charge_until(Blame *self, WaitTreeNode *node, Nanos time, Error *error) {
    uint32_t number = (uint32_t)(node - self->nodes);
    TimeRange stretch = {node->since, time};
    node->since = time;
    for (size_t label = 0; label < FOREST_LABELS && stretch.to > stretch.from; label++) {
        int32_t ranks = node->direct.of[label] + node->below.of[label];
        if (ranks == 0)
            continue;
        CauseKey where = {rank_of_number(number, self->rank_count),
                          location_name(self->walk.ranks[number].location), late_kinds[label],
                          self->walk.ranks[number].source};
        if (activity_blocks(self->walk.ranks[number].activity))
            sum_add_times(&self->totals->passed_on[where.kind],
                          time_within(self->range, stretch.from, stretch.to), (uint64_t)ranks);
        if (!charge(self, where, stretch, ranks, error))
            return false;
    }
    return true;
}

static void wait_directly(const WaitTreeNode *waiter, int32_t sign) {
    for (size_t label = 0; label < FOREST_LABELS; label++)
        waiter->directly->direct.of[label] += sign * waiter->wait.of[label];
}

static WaitTreeNode *root_of(WaitTreeNode *node) {
    return (WaitTreeNode *)forest_root(&node->node);
}

static bool release(Blame *self, WaitTreeNode *waiter, Nanos time, Error *error) {
    WaitTreeNode *charged = waiter->directly ? waiter->directly : root_of(waiter);
    if (!charge_until(self, waiter, time, error) || !charge_until(self, charged, time, error))
        return false;
    if (waiter->directly) {
        wait_directly(waiter, -1);
        waiter->directly = NULL;
        return true;
    }
    forest_cut(&waiter->node);
    waiter->below = forest_count(&waiter->node);
    charged->below = forest_count(&charged->node);
    return true;
}

static bool release_until(Blame *self, Nanos time, Error *error) {
    while (event_queue_next_time(&self->releases) <= time) {
        QueueEntry due = event_queue_take(&self->releases);
        if (!walk_until(&self->walk, due.time, error) ||
            !release(self, &self->nodes[due.subject], due.time, error))
            return false;
    }
    return walk_until(&self->walk, time, error);
}

static bool begin_lateness(Blame *self, const WaitInterval *interval, WaitKind kind, Error *error) {
    uint32_t number = rank_number(interval->rank, self->rank_count);
    WaitTreeNode *waiter = &self->nodes[number];
    WaitTreeNode *cause = &self->nodes[rank_number(interval->cause, self->rank_count)];
    if (!release_until(self, interval->from, error))
        return false;
    WaitTreeNode *root = root_of(cause);
    if (!charge_until(self, waiter, interval->from, error) ||
        !charge_until(self, root == waiter ? cause : root, interval->from, error))
        return false;
    for (size_t label = 0; label < FOREST_LABELS; label++)
        waiter->wait.of[label] = interval->rank >= 0 && late_kinds[label] == kind;
    if (root == waiter) {
        waiter->directly = cause;
        wait_directly(waiter, 1);
    } else {
        forest_link(&waiter->node, &cause->node, waiter->wait);
        waiter->below = (LabelCounts){0};
        root->below = forest_count(&root->node);
    }
    QueueEntry due = {LESSER(interval->ready, self->range.to), .subject = number};
    return event_queue_add(&self->releases, due, error);
}

static bool charge_part(Blame *self, CauseKey where, TimeRange time, Error *error) {
    self->waits[where.kind] += time_within(self->range, time.from, time.to) > 0;
    return charge(self, where, time, 1, error);
}

static WaitKind kind_of_rest(const WaitInterval *interval) {
    if (interval->endless)
        return WAIT_BLOCKED;
    return interval->receiving ? WAIT_RECEIVING : WAIT_UNEXPLAINED;
}

static bool take_interval(Blame *self, const WaitInterval *interval, Error *error) {
    Activity activity = (Activity)interval->activity;
    if (!activity_blocks(activity))
        return true;
    WaitKind late = activity == ACTIVITY_SEND ? WAIT_HELD_IN_SEND : (WaitKind)interval->lateness;
    if (time_within(self->range, interval->from, interval->ready) > 0) {
        self->waits[late] += interval->rank >= 0;
        if (!begin_lateness(self, interval, late, error))
            return false;
    }
    if (interval->rank < 0)
        return true;
    Nanos ready = GREATER(interval->from, interval->ready);
    if (activity == ACTIVITY_SEND)
        return charge_part(self, (CauseKey){interval->rank, interval->region, WAIT_SENDING},
                           (TimeRange){ready, interval->to}, error);
    CauseKey transfer = {interval->rank, interval->region, WAIT_IN_COLLECTIVE};
    CauseKey rest = {interval->rank, interval->region, kind_of_rest(interval)};
    if (interval->message != MESSAGE_NONE) {
        const MessageWaits *note = wait_intervals_message(self->intervals, interval->message);
        transfer = (CauseKey){note->source, note->region, WAIT_IN_TRANSIT};
    }
    return charge_part(self, transfer, (TimeRange){ready, interval->done}, error) &&
           charge_part(self, rest, (TimeRange){interval->done, interval->to}, error);
}

static bool visit_event(void *context, const Event *event, Error *error) {
    Blame *self = context;
    if (!path_time_visit(&self->path, event, error))
        return false;
    bool blocked = activity_blocks(walk_rank(&self->walk, event->rank)->activity);
    bool turns =
        event->kind == EVENT_STATE && activity_blocks((Activity)event->activity) != blocked;
    return (event->kind != EVENT_ENTER && event->kind != EVENT_LEAVE && !turns) ||
           charge_until(self, &self->nodes[rank_number(event->rank, self->rank_count)], event->time,
                        error);
}

static bool is_lateness(unsigned kind) {
    for (size_t label = 0; label < FOREST_LABELS; label++)
        if (late_kinds[label] == kind)
            return true;
    return false;
}

static bool list_kinds(const Blame *self, Table *table, Error *error) {
    WaitTotals *totals = self->totals;
    for (unsigned kind = 0; kind < BLOCKED_KIND_COUNT; kind++) {
        uint64_t time = (uint64_t)totals->by_kind[kind];
        sum_add(&totals->blocked_time, time);
        sum_add(&totals->lateness, is_lateness(kind) ? time : 0);
    }
    for (unsigned kind = 0; kind < BLOCKED_KIND_COUNT; kind++) {
        Datum cells[] = {TEXT_DATUM(wait_kind_names[kind]), TIME_DATUM(totals->by_kind[kind]),
                         datum_share((double)totals->by_kind[kind], (double)totals->blocked_time),
                         COUNT_DATUM(self->waits[kind])};
        if (totals->by_kind[kind] > 0 && !table_add_row(table, cells, NO_LINK, error))
            return false;
    }
    return true;
}

static CauseKey key_of(const Blame *self, const CauseTotal *cause) {
    uint64_t key = cause->time.key;
    return (CauseKey){rank_of_number((uint32_t)(key >> 32 >> KIND_BITS), self->rank_count),
                      (NameId)key, key >> 32 & ((1U << KIND_BITS) - 1)};
}

static bool list_causes(Blame *self, size_t limit, Table *table, Error *error) {
    const Placement *placement = &self->intervals->model->placement;
    keyed_totals_sort(&self->causes);
    size_t count = table_limit(table, self->causes.count, limit);
    for (size_t i = 0; i < count; i++) {
        const CauseTotal *cause = keyed_totals_at(&self->causes, i);
        CauseKey where = key_of(self, cause);
        NodeId node = placement_node(placement, where.rank);
        Datum cells[] = {
            datum_node(placement->network, node),
            datum_name(self->intervals->info->names, where.region),
            TEXT_DATUM(wait_kind_names[where.kind]),
            TIME_DATUM(cause->time.amount),
            datum_share((double)cause->time.amount, (double)self->totals->blocked_time),
            TIME_DATUM(cause->worst_at),
            datum_rank(where.rank),
            SOURCE_CELLS(self->intervals->info->names, cause->source),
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
static bool find_late_ranks(const Blame *self, WaitTotals *totals, Error *error) {
    KeyedTotals ranks = {sizeof(RankLateness)};
    bool ok = true;
    for (size_t i = self->causes.count; ok && i-- > 0;) {
        const CauseTotal *cause = keyed_totals_at(&self->causes, i);
        CauseKey where = key_of(self, cause);
        if (!is_lateness(where.kind))
            continue;
        RankLateness *late =
            keyed_totals_open(&ranks, rank_number(where.rank, self->rank_count), error);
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
            (LateRank){rank_of_number((uint32_t)late->lateness.key, self->rank_count),
                       late->lateness.amount, late->region};
    }
    keyed_totals_free(&ranks);
    return ok;
}

bool blame_assign(const WaitIntervals *intervals, const CriticalPath *path, size_t limit,
                  const Progress *progress, BlameOutput output, Error *error) {
    _Static_assert(BLOCKED_KIND_COUNT <= 1 << KIND_BITS, "a kind must fit in a cause's key");
    Blame self = {
        .walk = {intervals->index, progress, "Charging waits", visit_event, NULL, &self},
        .intervals = intervals,
        .rank_count = intervals->info->rank_count,
        .range = intervals->span.range,
        .nodes = memory_new((size_t)intervals->info->rank_count + 1, sizeof(WaitTreeNode), error),
        .totals = output.totals,
        .causes = {sizeof(CauseTotal)},
        .path = path_time_begin(intervals, &self.walk, path),
    };
    bool ok =
        self.nodes &&
        event_parts_find(intervals->index, self.range, &self.walk.part, &(size_t){1}, error) &&
        walk_begin(&self.walk, error);
    for (size_t i = 1; ok && i <= wait_intervals_count(intervals); i++)
        ok = take_interval(&self, wait_intervals_get(intervals, i), error);
    ok = ok && release_until(&self, self.range.to, error) &&
         list_kinds(&self, output.kinds, error) &&
         list_causes(&self, limit, output.causes, error) &&
         find_late_ranks(&self, output.totals, error) &&
         path_time_list(&self.path, limit, output.path, error);
    walk_end(&self.walk);
    path_time_end(&self.path);
    keyed_totals_free(&self.causes);
    event_queue_free(&self.releases);
    free(self.nodes);
    return ok;
}
