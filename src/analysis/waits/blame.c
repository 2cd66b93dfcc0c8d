/* The second pass over a stretch's events. A rank is charged for the time since its tree or its
 * region last changed, by the stretch in which that time ends. */
#include "analysis/waits/blame.h"

#include "analysis/sums.h"
#include "analysis/waits/wait_trees.h"

typedef struct {
    Walk *walk;
    const WaitIntervals *intervals;
    uint32_t rank_count;
    TimeRange range;
    WaitTrees trees;
    PathTime *path;
    BlameTotals *totals;
} Blame;

typedef struct {
    Rank rank;
    NameId region;
    unsigned kind;
    SourceLine source; /* no part of the key; may be empty */
} CauseKey;

/* Of equal charges, the one that a single pass would make first counts as the worst. */
static bool add_cause(BlameTotals *totals, const CauseTotal *more, Error *error) {
    CauseTotal *cause = keyed_totals_open(&totals->causes, more->time.key, error);
    if (!cause)
        return false;
    sum_add(&cause->time.amount, (uint64_t)more->time.amount);
    if (more->worst > cause->worst ||
        (more->worst == cause->worst && more->worst_in < cause->worst_in))
        *cause =
            (CauseTotal){cause->time, more->worst, more->worst_at, more->worst_in, more->source};
    return true;
}

static bool charge(Blame *self, CauseKey where, TimeRange time, int32_t ranks, Error *error) {
    _Static_assert(BLOCKED_KIND_COUNT <= 1 << CAUSE_KIND_BITS, "a kind must fit in a cause's key");
    int64_t amount = 0;
    sum_add_times(&amount, time_within(self->range, time.from, time.to), (uint64_t)ranks);
    if (amount == 0)
        return true;
    uint64_t number = rank_number(where.rank, self->rank_count);
    CauseTotal cause = {{(number << CAUSE_KIND_BITS | where.kind) << 32 | where.region, amount},
                        amount,
                        GREATER(time.from, self->range.from),
                        self->intervals->stretch.from,
                        where.source};
    sum_add(&self->totals->by_kind[where.kind], (uint64_t)amount);
    return add_cause(self->totals, &cause, error);
}

static bool charge_until(void *context, WaitTreeNode *node, Nanos time, Error *error) {
    Blame *self = context;
    uint32_t number = (uint32_t)(node - self->trees.nodes);
    TimeRange stretch = {node->since, time};
    node->since = time;
    if (time < self->intervals->stretch.from)
        return true;
    for (size_t label = 0; label < FOREST_LABELS && stretch.to > stretch.from; label++) {
        int32_t ranks = node->direct.of[label] + node->below.of[label];
        if (ranks == 0)
            continue;
        CauseKey where = {rank_of_number(number, self->rank_count),
                          location_name(self->walk->ranks[number].location), late_kinds[label],
                          self->walk->ranks[number].source};
        if (activity_blocks(self->walk->ranks[number].activity))
            sum_add_times(&self->totals->passed_on[where.kind],
                          time_within(self->range, stretch.from, stretch.to), (uint64_t)ranks);
        if (!charge(self, where, stretch, ranks, error))
            return false;
    }
    return true;
}

static bool reach(void *context, Nanos time, Error *error) {
    return walk_until(((Blame *)context)->walk, time, error);
}

static bool charge_part(Blame *self, CauseKey where, TimeRange time, Error *error) {
    self->totals->waits[where.kind] += time_within(self->range, time.from, time.to) > 0;
    return charge(self, where, time, 1, error);
}

static WaitKind kind_of_rest(const WaitInterval *interval) {
    if (interval->endless)
        return WAIT_BLOCKED;
    return interval->receiving ? WAIT_RECEIVING : WAIT_UNEXPLAINED;
}

/* An interval is counted by the stretch in which it begins, or else by the first. */
static bool take_interval(Blame *self, const WaitInterval *interval, Error *error) {
    TimeRange stretch = self->intervals->stretch;
    bool counts =
        interval->rank >= 0 && (interval->from >= stretch.from || stretch.from <= self->range.from);
    if (wait_interval_is_late(self->intervals, interval)) {
        self->totals->waits[wait_interval_lateness(interval)] += counts;
        if (!wait_trees_add(&self->trees, interval, error))
            return false;
    }
    if (!counts)
        return true;
    Nanos ready = GREATER(interval->from, interval->ready);
    if (interval->activity == ACTIVITY_SEND)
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
    if (!path_time_visit(self->path, event, error))
        return false;
    bool blocked = activity_blocks(walk_rank(self->walk, event->rank)->activity);
    bool turns =
        event->kind == EVENT_STATE && activity_blocks((Activity)event->activity) != blocked;
    return (event->kind != EVENT_ENTER && event->kind != EVENT_LEAVE && !turns) ||
           charge_until(self, &self->trees.nodes[rank_number(event->rank, self->rank_count)],
                        event->time, error);
}

bool blame_stretch(const WaitIntervals *intervals, Walk *walk, Nanos from, PathTime *path,
                   BlameTotals *totals, Error *error) {
    TimeRange range = intervals->facts->span.range;
    Nanos end = LESSER(intervals->stretch.to, range.to);
    Blame self = {walk,
                  intervals,
                  intervals->info->rank_count,
                  range,
                  {intervals, reach, charge_until, &self},
                  path,
                  totals};
    uint64_t checkpoint;
    walk->visit = visit_event;
    walk->context = &self;
    bool ok = wait_trees_begin(&self.trees, error) &&
              event_checkpoint_before(walk->index, GREATER(from, range.from), &checkpoint, error) &&
              walk_restart(walk, checkpoint, error);
    for (size_t i = 1; ok && i <= wait_intervals_count(intervals); i++) {
        const WaitInterval *interval = wait_intervals_get(intervals, i);
        if (activity_blocks((Activity)interval->activity) && interval->from <= end)
            ok = take_interval(&self, interval, error);
    }
    ok = ok && wait_trees_advance(&self.trees, end, error);
    walk->context = NULL;
    wait_trees_end(&self.trees);
    return ok;
}

bool blame_add(BlameTotals *totals, const BlameTotals *more, Error *error) {
    for (size_t kind = 0; kind < BLOCKED_KIND_COUNT; kind++) {
        sum_add(&totals->by_kind[kind], (uint64_t)more->by_kind[kind]);
        sum_add(&totals->passed_on[kind], (uint64_t)more->passed_on[kind]);
        totals->waits[kind] += more->waits[kind];
    }
    for (size_t i = 0; i < more->causes.count; i++)
        if (!add_cause(totals, keyed_totals_at(&more->causes, i), error))
            return false;
    return true;
}
