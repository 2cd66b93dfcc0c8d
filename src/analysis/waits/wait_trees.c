#include "analysis/waits/wait_trees.h"

#include "base/memory.h"

#include <stdlib.h>

const WaitKind late_kinds[FOREST_LABELS] = {WAIT_LATE_SENDER, WAIT_LATE_RECEIVER, WAIT_LATE_MEMBER,
                                            WAIT_HELD_IN_SEND};

bool wait_trees_begin(WaitTrees *trees, Error *error) {
    trees->nodes =
        memory_new((size_t)trees->intervals->info->rank_count + 1, sizeof *trees->nodes, error);
    return trees->nodes != NULL;
}

void wait_trees_end(WaitTrees *trees) {
    event_queue_free(&trees->releases);
    free(trees->nodes);
}

static bool reach(const WaitTrees *trees, Nanos time, Error *error) {
    return !trees->reach || trees->reach(trees->context, time, error);
}

static bool touch(const WaitTrees *trees, WaitTreeNode *waiter, WaitTreeNode *charged, Nanos time,
                  Error *error) {
    return !trees->touch || (trees->touch(trees->context, waiter, time, error) &&
                             trees->touch(trees->context, charged, time, error));
}

static void wait_directly(WaitTrees *trees, const WaitTreeNode *waiter, int32_t sign) {
    trees->direct_count += (uint32_t)sign;
    for (size_t label = 0; label < FOREST_LABELS; label++)
        waiter->directly->direct.of[label] += sign * waiter->wait.of[label];
}

static WaitTreeNode *root_of(WaitTreeNode *node) {
    return (WaitTreeNode *)forest_root(&node->node);
}

static bool release(WaitTrees *trees, WaitTreeNode *waiter, Nanos time, Error *error) {
    WaitTreeNode *charged = waiter->directly ? waiter->directly : root_of(waiter);
    if (!touch(trees, waiter, charged, time, error))
        return false;
    if (waiter->directly) {
        wait_directly(trees, waiter, -1);
        waiter->directly = NULL;
        return true;
    }
    forest_cut(&waiter->node);
    waiter->below = forest_count(&waiter->node);
    charged->below = forest_count(&charged->node);
    return true;
}

bool wait_trees_advance(WaitTrees *trees, Nanos time, Error *error) {
    while (event_queue_next_time(&trees->releases) <= time) {
        QueueEntry due = event_queue_take(&trees->releases);
        if (!reach(trees, due.time, error) ||
            !release(trees, &trees->nodes[due.subject], due.time, error))
            return false;
    }
    return reach(trees, time, error);
}

bool wait_trees_add(WaitTrees *trees, const WaitInterval *interval, Error *error) {
    uint32_t rank_count = trees->intervals->info->rank_count;
    uint32_t number = rank_number(interval->rank, rank_count);
    WaitTreeNode *waiter = &trees->nodes[number];
    WaitTreeNode *cause = &trees->nodes[rank_number(interval->cause, rank_count)];
    if (!wait_trees_advance(trees, interval->from, error))
        return false;
    WaitTreeNode *root = root_of(cause);
    if (!touch(trees, waiter, root == waiter ? cause : root, interval->from, error))
        return false;
    for (size_t label = 0; label < FOREST_LABELS; label++)
        waiter->wait.of[label] =
            interval->rank >= 0 && late_kinds[label] == wait_interval_lateness(interval);
    if (root == waiter) {
        waiter->directly = cause;
        wait_directly(trees, waiter, 1);
    } else {
        forest_link(&waiter->node, &cause->node, waiter->wait);
        waiter->below = (LabelCounts){0};
        root->below = forest_count(&root->node);
    }
    QueueEntry due = {LESSER(interval->ready, trees->intervals->facts->span.range.to),
                      .subject = number};
    return event_queue_add(&trees->releases, due, error);
}

/* Which edge of a cycle is left out of the trees depends on the edges before it. So a wait that
 * begins beside a cycle, while any edge is unsure, is unsure too. */
bool wait_trees_find_start(const WaitIntervals *intervals, Nanos *start, Error *error) {
    TimeRange range = intervals->facts->span.range;
    Nanos cut = intervals->stretch.from, unsure = intervals->unsure_until;
    *start = cut;
    if (cut <= range.from || cut > range.to)
        return true;
    WaitTrees trees = {intervals};
    bool ok = wait_trees_begin(&trees, error);
    for (size_t i = 1; ok && i <= wait_intervals_count(intervals); i++) {
        const WaitInterval *interval = wait_intervals_get(intervals, i);
        if (!wait_interval_is_late(intervals, interval))
            continue;
        if (interval->from >= cut)
            break;
        if (interval->ready >= cut)
            *start = LESSER(*start, GREATER(interval->from, range.from));
        if (interval->from > unsure)
            continue;
        ok = wait_trees_add(&trees, interval, error);
        if (interval->from <= intervals->unsure_until || trees.direct_count > 0)
            unsure = GREATER(unsure, interval->ready);
    }
    wait_trees_end(&trees);
    if (intervals->unsure_until > range.from && unsure > *start)
        *start = NANOS_NEVER;
    return ok;
}
